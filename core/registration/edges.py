"""A bone as X-rays see it: a cloud of the places where its density changes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, dots
from ..geometry.mesh import Mesh

_INNER_SHARE = 0.8  # Of a cortex's density, which is lost again at its inner face.
_SCATTER = np.array([0.7548776662, 0.5698402910])  # Its multiples cover a square evenly.
_MOST_SAMPLES = 1_500_000


@dataclass(frozen=True, eq=False)
class Edges:
    """Places (N, 3) in mesh coordinates, and the density's gradient times volume (N, 3)."""

    places: Floats
    gradients: Floats

    @property
    def sizes(self) -> Floats:
        """The length (N,) of each gradient."""
        return np.sqrt(dots(self.gradients, self.gradients))

    def merged(self, cell: float) -> Edges:
        """One point for each cube of this side, and for each of the six ways that edges face."""
        axis, sizes = np.abs(self.gradients).argmax(axis=1), self.sizes
        facing = 2 * axis + (self.gradients[np.arange(len(axis)), axis] > 0)
        cubes = ((self.places - self.places.min(axis=0)) / cell).astype(np.int64)
        keys = np.ravel_multi_index((*cubes.T, facing), (*(cubes.max(axis=0) + 1), 6))
        which = np.unique(keys, return_inverse=True)[1]
        places = np.transpose([np.bincount(which, sizes * own) for own in self.places.T])
        gradients = np.transpose([np.bincount(which, own) for own in self.gradients.T])
        return Edges(places / np.bincount(which, sizes)[:, None], gradients)

    def walled(self, inset: float, cortex: Floats) -> Edges:
        """A surface's edges moved inward by `inset`, around a cavity if it has a `cortex` (N,)."""
        inward = self.gradients / np.maximum(self.sizes, 1e-300)[:, None]
        outer = self.places + inset * inward
        if not cortex.any():
            return Edges(outer, self.gradients)
        return Edges(
            np.concatenate([outer, outer + cortex[:, None] * inward]),
            np.concatenate([self.gradients, -_INNER_SHARE * self.gradients]),
        )


def surface_edges(mesh: Mesh, spacing: float) -> Edges:
    """The edges of a solid of density 1, about `spacing` apart. Its mesh need not be closed."""
    mesh = mesh.subset(mesh.areas > 0)
    spacing = max(spacing, float(np.sqrt(mesh.areas.sum() / _MOST_SAMPLES)))
    counts = np.ceil(np.maximum(mesh.areas / spacing**2, mesh.radii / spacing)).astype(int)
    face = np.repeat(np.arange(len(counts)), counts)
    along = np.arange(len(face))[:, None] * _SCATTER % 1.0
    along = np.where(along.sum(axis=1, keepdims=True) > 1, 1 - along, along)
    along[counts[face] == 1] = 1 / 3
    a, b, c = (mesh.vertices[corner[face]] for corner in mesh.faces.T)
    middle = mesh.areas @ mesh.centres / mesh.areas.sum()
    outward = np.sign(dots(mesh.centres - middle, mesh.vector_areas).sum()) or 1.0
    gradients = -outward * (mesh.vector_areas / counts[:, None])[face]
    return Edges(a + along[:, :1] * (b - a) + along[:, 1:] * (c - a), gradients)


def volume_edges(density: Floats, voxel: Floats, spacing: float) -> Edges:
    """The edges of a masked CT volume (X, Y, Z) whose voxels have these three sides.

    Where the bone runs out of the volume, that face is no edge.
    """
    from scipy.ndimage import zoom

    density = density / np.percentile(density[density > 0], 90)
    shape = np.array(density.shape)
    spacing = max(spacing, float(np.cbrt(np.count_nonzero(density) * voxel.prod() / _MOST_SAMPLES)))
    finer = np.maximum(np.ceil((shape - 1) * voxel / spacing) + 1, shape)
    density, voxel = zoom(density, finer / shape, order=1), voxel * (shape - 1) / (finer - 1)
    slopes = np.gradient(density, *voxel)
    where = np.nonzero(sum(np.abs(own) for own in slopes) > 1e-6 / voxel.max())
    gradients = np.transpose([own[where] for own in slopes]) * voxel.prod()
    return Edges(np.transpose(where) * voxel, gradients)
