"""The model of a bone that is matched to the images."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.mesh import Mesh
from ..geometry.sampling import sample_rows
from ..geometry.transforms import apply, rigid
from .edges import Edges, surface_edges, volume_edges
from .shadow import Cloud
from .stacks import Stack

_CELL = 1.3  # Working pixels.
_USUAL_AREA, _MOST_AREA = 32_000, 600_000  # Of a bone's surface, in working pixels.


class Wall(NamedTuple):
    """How far a bone lies inside its mesh, and its cortex at mid-length and at the ends, or 0."""

    inset: float = 0.0
    middle: float = 0.0
    ends: float = 0.0


@dataclass(frozen=True, eq=False)
class Model:
    """A bone's edges. Lengths are in the specimen's unit.

    Attributes:
        pixel: The size of an image's pixel at the bone.
        step: The width of its finest working pixel, in those.
        wall: None for a CT stack, which shows its own.
        offset: Where the images show the bone (4, 4), in its mesh coordinates.
    """

    name: str
    edges: Edges
    pixel: float
    step: int
    wall: Wall | None
    offset: Floats = field(default_factory=lambda: np.eye(4))
    _merged: dict[int, Edges] = field(default_factory=dict, repr=False)
    _clouds: dict[int, Cloud] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, name: str, shape: Mesh | Stack, pixel: float, step: int, *, fit: bool) -> Model:
        """The model for working pixels of `step` and more. With `fit`, a large bone's widen."""
        if isinstance(shape, Mesh):
            edges, wall = surface_edges(shape, 0.6 * step * pixel), Wall()
        else:
            edges, wall = volume_edges(shape.density, shape.voxel, step * pixel), None
            edges = replace(edges, places=edges.places + shape.origin)
        edges = edges.merged(_CELL * step * pixel)
        doublings = round(np.log2(np.sqrt(area_of(shape) / _USUAL_AREA) / (step * pixel)))
        return cls(name, edges, pixel, step << max(doublings, 0) * fit, wall, _merged={step: edges})

    @property
    def grain(self) -> float:
        """The size of its finest working pixel."""
        return self.step * self.pixel

    @cached_property
    def centre(self) -> Floats:
        """The mean place (3,) of its edges."""
        return np.average(self.edges.places, axis=0, weights=self.edges.sizes)

    @cached_property
    def probes(self) -> Floats:
        """A few of those places (N, 3), from the centre."""
        return self.edges.places[sample_rows(len(self.edges.places), 100)] - self.centre

    @cached_property
    def axes(self) -> Floats:
        """Its principal axes as rows (3, 3), the long one first."""
        return np.linalg.eigh(np.cov(self.edges.places.T, aweights=self.edges.sizes))[1].T[::-1]

    @cached_property
    def radius(self) -> float:
        """The root mean square distance of its edges from the centre."""
        return float(np.sqrt(np.mean(np.sum(self.probes**2, axis=1))))

    def travel(self, twist: Floats) -> float:
        """About how far a twist (6,) about the centre moves its farthest point."""
        return float(np.linalg.norm(np.cross(twist[:3], self.probes) + twist[3:], axis=1).max())

    def cloud(self, step: int) -> Cloud:
        """Its edges for working pixels of this size."""
        if step not in self._merged:
            self._merged[step] = self.edges.merged(_CELL * step * self.pixel)
        if step not in self._clouds:
            edges = self._merged[step]
            if self.wall is not None:
                along = edges.places @ self.axes[0]
                outward = (2 * (along - along.min()) / (np.ptp(along) or 1.0) - 1) ** 2
                cortex = self.wall.middle + (self.wall.ends - self.wall.middle) * outward
                edges = edges.walled(self.wall.inset, cortex)
            edges = Edges(apply(self.offset, edges.places), edges.gradients @ self.offset[:3, :3].T)
            self._clouds[step] = Cloud.of(edges, self.centre)
        return self._clouds[step]

    def mirrored(self) -> Model:
        """Its mirror image, in about the same place."""
        flip = np.eye(3) - 2 * np.outer(self.axes[2], self.axes[2])
        return replace(self, offset=rigid(flip, self.centre - flip @ self.centre))


def area_of(shape: Mesh | Stack) -> float:
    """The area of a bone's surface; roughly, for a stack."""
    if isinstance(shape, Mesh):
        return float(shape.areas.sum())
    return 8.0 * float(np.count_nonzero(shape.density) * shape.voxel.prod()) ** (2 / 3)


def middle_of(shape: Mesh | Stack) -> Floats:
    """A place (3,) within a bone."""
    if isinstance(shape, Mesh):
        return shape.vertices.mean(axis=0)
    return shape.origin + shape.voxel * shape.density.shape / 2


def working_step(areas: list[float], pixel: float) -> int:
    """How many pixels wide the finest working pixel is: enough of them show the smallest bone."""
    wanted = max(min(areas) / _USUAL_AREA, max(areas) / _MOST_AREA)
    return max(round(float(np.sqrt(wanted)) / pixel), 1)
