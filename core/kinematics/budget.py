"""Total uncertainty, and what it is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.tracks import JointTracks
from ..geometry.transforms import DOFS


@dataclass(frozen=True)
class Part:
    """One source of error: its name in words, and what would reduce it."""

    title: str
    remedy: str


PARTS = {
    "noise": Part("Marker noise", "Filter the markers, or track more beads, farther apart."),
    "beads": Part("Bead play", "Fix beads in bone, or declare or calibrate their play."),
    "joints": Part(
        "Joint play", "Track three beads on each bone, or declare or calibrate the joints' play."
    ),
    "axes": Part("Axes", "Give the patches more of each joint surface."),
    "misfit": Part("Misfit", "Heed any warning. Then calibrate, or track more beads."),
    "images": Part("X-ray images", "Track two beads on the bone, or three in a few frames."),
}
"""All but the first persist through a trial, so neither filtering nor averaging reduces them."""
CAVEAT = (
    "The total uncertainty is one standard deviation from marker noise, the play of beads and "
    "joints, the axes, and any X-ray images. Only the noise shrinks by filtering or averaging. "
    "Where play is assumed, the animal's may be more or less."
)


@dataclass(frozen=True, eq=False)
class Budget:
    """One standard deviation of every value from all sources of error together.

    Attributes:
        total: In each frame. It is inf or NaN where a trial's `uncertainty` is.
        shares: By part, its mean share (J, 6) of each value's variance over the frames.
        bases: By part, whether it was given, declared, estimated or assumed, in words. A part
            that is not here does not apply.
    """

    total: JointTracks
    shares: Mapping[str, Floats]
    bases: Mapping[str, str]

    @classmethod
    def of(
        cls, like: JointTracks, variances: Mapping[str, Floats], bases: Mapping[str, str]
    ) -> "Budget":
        """The sum of each part's variances (F, J, 6)."""
        whole = np.sum(list(variances.values()), axis=0)
        known = np.isfinite(whole) & (whole > 0)
        shares = {
            part: np.divide(own, whole, out=np.zeros_like(whole), where=known).sum(axis=0)
            / np.maximum(known.sum(axis=0), 1)
            for part, own in variances.items()
        }
        return cls(JointTracks.on(like, like.names, np.sqrt(whole)), shares, bases)

    def shares_of(self, joint: str, dof: str) -> dict[str, float]:
        """Each part's share of one value's variance."""
        place = self.total.names.index(joint), DOFS.index(dof)
        return {part: float(own[place]) for part, own in self.shares.items()}

    def typical(self, angles: JointTracks) -> dict[tuple[str, str], float]:
        """The median total of each rotation that has one, over the frames that have an angle."""
        found = {}
        for joint, dof in product(angles.names, ("rz", "ry", "rx")):
            sizes = self.total.column(joint, dof)[np.isfinite(angles.column(joint, dof))]
            if (sizes > 0).any():
                found[joint, dof] = float(np.nanmedian(sizes))
        return found


@dataclass(frozen=True, eq=False)
class LazyBudget:
    """A budget that is worked out when it is first read: it costs as much as the solve."""

    work: Callable[[], Budget]

    @cached_property
    def value(self) -> Budget:
        """The budget."""
        return self.work()
