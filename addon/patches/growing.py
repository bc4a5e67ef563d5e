"""Grow in the sidebar: seeds, keep-out seeds and retouching, kept from one try to the next."""

from dataclasses import dataclass, field

import numpy as np

from ...core.errors import OsteorigError
from ...core.fits.result import Fit
from ...core.fits.shapes import fit_shape
from ...core.geometry.arrays import Bools, Floats
from ...core.patches.grow import Growth
from ...core.patches.regrow import grown_fit, rough_fit, tidied
from ...core.patches.seeds import MOST_SEEDS, faces_at
from ...core.patches.surfels import Scan
from ..common.types import Collection
from .surface import SegmentSurface

Masks = dict[str, Bools]
Settings = tuple[float, float | None]
"""The tolerance, and the reach in the segment's unit."""


@dataclass(eq=False)
class Growing:
    """One patch's growth. Faces are masks by bone.

    Attributes:
        keep_out: Points in the segment's coordinates.
        result: What was selected last, with what the user had `added` and `erased` by then.
    """

    seeds: Masks = field(default_factory=dict)
    keep_out: list[Floats] = field(default_factory=list)
    result: Masks = field(default_factory=dict)
    added: Masks = field(default_factory=dict)
    erased: Masks = field(default_factory=dict)
    settings: Settings = (0.0, None)
    _scanned: tuple[object, SegmentSurface, Scan] | None = None
    _growth: Growth | None = None
    _regrown: Fit | None = None

    @property
    def anchors(self) -> Floats:
        """Where the seeds are (S, 3), in the segment's coordinates."""
        return self._growth.ground.anchors if self._growth else np.empty((0, 3))

    def scan(self, collection: Collection, segment: str, bones: list[str], state: object) -> None:
        """Have these bones ready to grow on, unless they are and their `state` is the same."""
        if self._scanned is None or self._scanned[0] != (bones, state):
            surface = SegmentSurface(collection, segment, bones)
            self._scanned, self._growth = ((bones, state), surface, Scan(surface.mesh)), None

    def take(self, selected: Masks) -> None:
        """Take in the selection: new seeds, unless it is the last result, retouched.

        A few faces more are further seeds. Other retouching outlasts the next growth.
        """
        alike = {b: len(own) for b, own in self.result.items()} == {
            b: len(own) for b, own in selected.items()
        }
        kept = {b: own & self.result[b] for b, own in selected.items()} if alike else {}
        if not alike or _count(kept) <= max(0.5 * _count(self.result), _count(self.seeds)):
            self.seeds, self.result, self._growth = selected, {}, None
            self.added, self.erased = (
                {b: np.zeros_like(own) for b, own in selected.items()} for _ in "ae"
            )
            return
        new = {bone: own & ~self.result[bone] for bone, own in selected.items()}
        clicked = _count(new) <= MOST_SEEDS
        for bone, own in selected.items():
            seeds = (self.seeds[bone] & own) | (new[bone] & clicked)
            if not np.array_equal(seeds, self.seeds[bone]):
                self.seeds[bone], self._growth = seeds, None
            self.added[bone] = (self.added[bone] | new[bone]) & own & ~seeds
            self.erased[bone] = (self.erased[bone] | self.result[bone]) & ~own
        self.result = selected

    def set_keep_out(self, points: list[Floats]) -> None:
        """Keep these points out from now on."""
        self.keep_out, self._growth = points, None

    def grow(self, shape: str, hollow: bool | None, settings: Settings, *, quickly: bool) -> Fit:
        """Make the `result`, and return its fit: a rough one with no spread, if `quickly`."""
        assert self._scanned is not None
        _, surface, scan = self._scanned
        if self._growth is None:
            exclude = faces_at(scan.mesh, self.keep_out)
            self._growth = Growth(scan, surface.triangles(self.seeds), shape, exclude, hollow)
        self._regrown = None
        if quickly:
            triangles = self._growth.faces(*settings)
        else:
            triangles, self._regrown = grown_fit(self._growth, *settings)
        grown, self.settings = surface.faces(triangles), settings
        self.result = {
            bone: (grown.get(bone, own) | self.added[bone]) & ~self.erased[bone]
            for bone, own in self.seeds.items()
        }
        chosen = surface.triangles(self.result)
        if self._regrown and np.array_equal(chosen, triangles):
            return self._regrown
        if quickly:
            return rough_fit(scan.mesh, chosen, shape)
        return self.amended(fit_shape(shape, scan.mesh.subset(chosen)))

    def amended(self, fit: Fit) -> Fit:
        """The fit of a selection, with the spread of the growth that it came from, if it did."""
        if self._growth is None or not self.result:
            return fit
        try:
            self._regrown = self._regrown or grown_fit(self._growth, *self.settings)[1]
        except OsteorigError:
            return fit
        same = np.isclose(fit.area, self._regrown.area, rtol=1e-9, atol=0)
        return self._regrown if same else tidied(fit, self._regrown)


def _count(masks: Masks) -> int:
    return sum(int(np.count_nonzero(own)) for own in masks.values())
