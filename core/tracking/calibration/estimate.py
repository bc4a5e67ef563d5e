"""The geometry and the play that make a sample of frames likeliest.

Every held value is given play. In turn, the poses are fitted, the geometry takes a Gauss-Newton
step, and each variance is scaled by what it explains over what it should (Förstner's estimate of
variance components).
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...anatomy.joint_fields import MOST_PLAY
from ...anatomy.play import assumed_bead_play, assumed_play, held
from ...anatomy.specimen import Specimen
from ...geometry.arrays import Bools, Floats
from ...geometry.transforms import DOFS
from ...progress import Steps, result_of
from ..marionette.chain import Chain
from ..marionette.descent import Goal, Tolerances, descend
from ..marionette.linear import Linearised, whole_chain
from ..marionette.reporting import state_from
from .geometry import BEAD, Geometry
from .sample import Sample

# The rounds in which the beads' shapes are known; the geometry stops explaining all that it can
# (lest play hide its errors); what the motion does not show is put back; and only play is fitted.
_SHAPED, _BOLD, _SETTLED, _FIXED, _ROUNDS = 4, 12, 18, 26, 36
_LEAST_RANGE = np.radians(5.0)
_LONGEST_STEP = 1.0
_FITTING = Tolerances(1e-5, 1e-6, 12)
_INDEPENDENT = 6.0  # Lasting errors repeat with the pose, so any trial holds only so many of them.
_TELLING = 3.0  # How many times as much as the anatomy the motion must say, to move anything.
_UNSEEN = 0.1
_SEEN_JOINT, _SEEN_BEAD = 0.3, 0.1
_LEAST_PLAY = 1e-3  # Of the default.
_MOST = np.radians(MOST_PLAY) ** 2
_CONFOUNDED = 10.0


@dataclass(frozen=True, eq=False)
class Estimate:
    """What a calibration finds.

    Attributes:
        values: The parameters (K,) of `geometry`.
        doubt: Their covariance (K, K).
        misplacing: By marker, one SD of the error in its place in the scan.
        still: The joints that hardly moved.
        play: By joint and held value, one SD; None where the motion does not determine it.
        marker_play: Likewise, by marker.
    """

    geometry: Geometry
    values: Floats
    doubt: Floats
    misplacing: dict[str, float]
    still: list[str]
    play: dict[tuple[str, str], float | None]
    marker_play: dict[str, float | None]


def estimating(sample: Sample) -> Steps[Estimate]:
    """Calibrate, starting from the sample's specimen and poses."""
    chain, geometry = sample.chain, Geometry(sample.chain)
    moved = {link.joint.name for link in chain.links}
    starts = {key: size for key, size in starting_play(chain.specimen).items() if key[0] in moved}
    units = np.array([chain.units[DOFS.index(dof)] for _, dof in starts])
    usual = (np.array(list(starts.values())) / units) ** 2
    white = (sample.white / chain.scale) ** 2
    play = usual.copy()
    beads: Floats = np.full(
        len(chain.markers), white + (assumed_bead_play(chain.specimen) / chain.scale) ** 2
    )
    values: Floats = np.zeros(geometry.size)
    kept, state = np.ones(geometry.size, bool), sample.state
    moving = _moving(chain, state)
    for block in geometry.blocks:
        kept[block.columns] = moving[block.link] or not block.side
    for turn in range(_ROUNDS):
        yield turn / _ROUNDS, "Calibrating"
        sizes = dict(zip(starts, np.sqrt(play) * units, strict=True))
        least = float(np.sqrt(beads.min())) * chain.scale
        loose = chain.with_play(by_joint(sizes), least, geometry.specimen(geometry.prior @ values))
        state = state if turn else state_from(loose, chain, state)
        fit = _Round(loose, sample, state, beads)
        state, seen = fit.state, fit.visibility(play, usual)
        lasting = max(
            1.0 - white / float(beads.mean()), float(np.max(play * fit.play_costs, initial=0.0))
        )
        count = 1 / ((1 - lasting) / state.shape[1] + lasting / _INDEPENDENT)
        worth, telling = (count, _TELLING) if turn >= _BOLD else (10.0 * count, 0.0)
        if turn == _SHAPED:
            geometry.loosen(values)
        if turn < _FIXED:
            wanted, resolution = fit.geometry_step(geometry, values, kept, worth, telling)
            longest = np.abs(wanted - values).max(initial=0.0)
            values = kept * (values + (wanted - values) / max(longest / _LONGEST_STEP, 1.0))
        for block in geometry.blocks if turn == _SETTLED else ():
            own = resolution[block.columns, block.columns]
            least = _UNSEEN * (_UNSEEN if block.kind == "cluster" else 1.0)
            kept[block.columns] = np.linalg.eigvalsh(own).max(initial=0.0) > least
        if turn > 1:
            play = play * fit.play_ratios(play, centred=turn < _BOLD) ** np.minimum(
                seen / _SEEN_JOINT, 1.0
            )
            play = np.clip(play, _LEAST_PLAY**2 * usual, _MOST)
            beads = _evened(chain, np.maximum(beads * fit.bead_ratios(), white))
    known = (seen > _SEEN_JOINT) & (fit.told_apart(play) | (play < usual / 4))
    known &= moving[loose.link_of[loose.held]]
    # No play is known to be less than its standard error, nor told from the beads' lasting errors.
    blur = max(np.sqrt(0.5 / count), 1.0 - white / beads.mean())
    play = play + blur / np.maximum(fit.sharpness(play), 1 / usual)
    joints = np.where(known, np.sqrt(np.minimum(play, _MOST)) * units, np.nan)
    straying = np.where(
        (fit.bead_shares > _SEEN_BEAD) & moving.any(), np.sqrt(beads - white) * chain.scale, np.nan
    )
    found, doubt = geometry.prior @ values, np.eye(geometry.size) - resolution
    return Estimate(
        geometry,
        found,
        geometry.prior @ doubt @ geometry.prior.T,
        dict(zip(chain.markers, geometry.misplacing(found) * BEAD * chain.scale, strict=True)),
        [
            link.joint.name
            for link, own in zip(chain.links, moving, strict=True)
            if link.parent >= 0 and not own
        ],
        {key: _figure(size) for key, size in zip(starts, joints, strict=True)},
        {name: _figure(size) for name, size in zip(chain.markers, straying, strict=True)},
    )


def starting_play(specimen: Specimen) -> dict[tuple[str, str], float]:
    """The larger of the declared and the default play of each held value that has either."""
    sizes = {
        (name, dof): max(joint.play.get(dof, 0.0), assumed_play(specimen, joint, dof))
        for name, joint in specimen.joints.items()
        for dof in held(joint)
    }
    return {key: size for key, size in sizes.items() if size}


def by_joint(sizes: Mapping[tuple[str, str], float | None]) -> dict[str, dict[str, float]]:
    """The known ones of some sizes, by joint and then by value."""
    play: dict[str, dict[str, float]] = {}
    for (name, dof), size in sizes.items():
        play.setdefault(name, {}).update({} if size is None else {dof: size})
    return play


def _moving(chain: Chain, state: Floats) -> Bools:
    """Which links (L,) turn enough to show their play. A root or a fixed joint goes by the rest."""
    turns = chain.toward(np.repeat(state[:, :1], state.shape[1], axis=1), state)
    ranges = np.ptp(np.percentile(turns, [5, 95], axis=1), axis=0)
    own = chain.angular & ~chain.held & ~chain.rooted
    turning = np.isin(np.arange(len(chain.links)), chain.link_of[own])
    moved = np.isin(np.arange(len(chain.links)), chain.link_of[own & (ranges > _LEAST_RANGE)])
    return np.where(turning, moved, moved.any() or not turning.any())


def _evened(chain: Chain, variances: Floats) -> Floats:
    """Few distances can lay all of a bone's play to some beads, so none gets far less than most."""
    usual = [np.median(variances[chain.owner == own]) for own in chain.owner]
    return np.maximum(variances, 0.5 * np.array(usual))


def _figure(size: float) -> float | None:
    return None if np.isnan(size) else float(f"{size:.3g}")


class _Round:
    """The poses of a sample for one geometry and set of variances, and what they leave over."""

    def __init__(self, chain: Chain, sample: Sample, start: Floats, beads: Floats) -> None:
        self._unit, self._beads = beads.min(), beads
        goal = Goal(sample.points, sample.seen * self._unit / beads[:, None])
        self.state = result_of(descend(chain, start, goal, _FITTING))
        self._fit = fit = Linearised(chain, whole_chain(chain), self.state, goal.weights)
        self._gaps = (goal.points - fit.posed.shifts - fit.posed.points) * sample.seen[:, None]
        self._slack = chain.slack(self.state)
        moves = fit.jacobian[..., (6 * chain.link_of + chain.dof_of)[chain.held]]
        self._overlaps = moves.swapaxes(1, 2) @ fit.misfit @ moves / self._unit
        self.play_costs = np.einsum("nhh->h", self._overlaps) / len(moves)
        shares = fit.marker_costs.sum(axis=0) * beads / self._unit
        self.bead_shares = shares / np.maximum(3 * sample.seen.sum(axis=1), 1)
        self._expected = shares * beads

    def visibility(self, play: Floats, usual: Floats) -> Floats:
        """How much (H,) of each held value's straying would show, at its usual size."""
        alone = self.sharpness(play)
        return usual * alone / (1.0 + usual * alone)

    def sharpness(self, play: Floats) -> Floats:
        """The inverse variance (H,) with which one frame's markers alone show each held value."""
        return self.play_costs / np.maximum(1.0 - play * self.play_costs, 1e-9)

    def play_ratios(self, play: Floats, *, centred: bool) -> Floats:
        """Each held value's mean square (H,) about rest or its mean, over what is expected."""
        squares = np.var(self._slack, axis=1) if centred else np.mean(self._slack**2, axis=1)
        return np.clip(squares / np.maximum(play**2 * self.play_costs, 1e-300), 0.1, 10.0)

    def bead_ratios(self) -> Floats:
        """The same (M,) of each marker's miss; 1 where it would hardly show."""
        ratios = np.einsum("min,min->m", self._gaps, self._gaps) / np.maximum(
            self._expected, 1e-300
        )
        return np.where(self.bead_shares > _SEEN_BEAD, np.clip(ratios, 0.1, 10.0), 1.0)

    def told_apart(self, play: Floats) -> Bools:
        """Which held values (H,) disturb the markers otherwise than the others together do."""
        information = np.mean(self._overlaps**2, axis=0) * np.outer(play, play)
        doubts = np.diag(np.linalg.inv(information + 0.01 * np.eye(len(play))))
        return doubts * np.diag(information) < _CONFOUNDED

    def geometry_step(
        self, geometry: Geometry, values: Floats, kept: Bools, count: float, least: float
    ) -> tuple[Floats, Floats]:
        """The next errors of the anatomy, in SDs, if the frames are worth `count` others.

        Also how much (K, K) of a true change in them that would show.
        Any combination of them of which the motion says under `least` times as much as the anatomy
        is left at 0.
        """
        fit, frames = self._fit, self.state.shape[1]
        moves, worth = (
            geometry.jacobian(fit, geometry.prior @ values) @ geometry.prior,
            count / frames / self._unit,
        )
        flat = moves.reshape(-1, geometry.size) if geometry.size else np.zeros((0, 0))
        information = worth * flat.T @ (fit.misfit @ moves).reshape(flat.shape)
        forces = self._gaps.reshape(-1, frames).T * fit.weights
        pull = worth * np.einsum("nik,ni->k", moves, forces) + information @ values
        strengths, ways = np.linalg.eigh(information * np.outer(kept, kept))
        shown = (strengths > least) / (1.0 + np.abs(strengths))
        return kept * (ways @ (shown * (pull @ ways))), (ways * shown * strengths) @ ways.T
