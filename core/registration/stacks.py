"""A CT stack as the model of a bone."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import OsteorigError
from ..files.atomic import PathLike
from ..files.images import read_stack
from ..geometry.arrays import Floats
from ..geometry.mesh import Mesh

_LEAST_BLANK = 0.2
_METAL = 3.0
_LEAST_ON_MESH = 0.7


@dataclass(frozen=True, eq=False)
class Stack:
    """One bone's density (X, Y, Z) above that of flesh, with 0 around it.

    The voxel (i, j, k) lies at `origin + voxel * (i, j, k)` in the bone's mesh coordinates.
    """

    density: Floats
    voxel: Floats
    origin: Floats
    name: str = "The CT stack"
    warnings: tuple[str, ...] = ()

    def surface(self) -> Mesh:
        """The outer faces of the bone's voxels."""
        inside, quads = np.pad(self.density > 0, 1).astype(np.int8), []
        for axis, (u, v) in enumerate(np.eye(3)[[[1, 2], [2, 0], [0, 1]]]):
            steps = np.diff(inside, axis=axis)
            first = np.argwhere(steps) - 1.5 + np.eye(3)[axis]
            square = first[:, None] + [0 * u, u, u + v, v]
            quads.append(np.where(steps[steps != 0, None, None] < 0, square, square[:, ::-1]))
        corners = self.origin + self.voxel * np.concatenate(quads)
        return Mesh(corners, np.arange(corners.size // 3).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]])

    def check_against(self, segment: str, mesh: Mesh) -> None:
        """Refuse a stack that does not lie where its segment's mesh does."""
        from scipy.ndimage import maximum_filter

        spots = np.rint((mesh.sketch().centres - self.origin) / self.voxel).astype(int) + 2
        bone = maximum_filter(np.pad(self.density > 0, 2), 5)
        spots = spots[((spots >= 0) & (spots < bone.shape)).all(axis=1)]
        if bone[tuple(spots.T)].sum() < _LEAST_ON_MESH * len(mesh.sketch().faces):
            far = self.origin + self.voxel * self.density.shape
            ends = self.origin, far, mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
            words = ["({:.4g}, {:.4g}, {:.4g})".format(*end) for end in ends]
            raise OsteorigError(
                f"{self.name} does not lie where the mesh of {segment} does: its bone is between "
                f"{words[0]} and {words[1]}, and the mesh between {words[2]} and {words[3]}. Check "
                "the voxel's size and the origin. A negative size reverses that axis."
            )


def read_ct_stack(
    path: PathLike,
    voxel: ArrayLike,
    *,
    origin: ArrayLike = (0.0, 0.0, 0.0),
    flesh: float | None = None,
) -> Stack:
    """A TIFF stack in which all but one bone is blanked, as Autoscoper takes it.

    Args:
        voxel: From column to column, row to row and page to page, along the mesh's x, y and z and
            in the specimen's unit. A negative size runs against that axis.
        origin: The first voxel's centre in the mesh's coordinates.
        flesh: The grey level of soft tissue. By default, that below which 5% of the bone lies.
    """
    sides, corner, name = np.array(voxel, float), np.array(origin, float), Path(path).name
    if sides.shape != (3,) or corner.shape != (3,) or not np.isfinite(sides + corner).all():
        raise OsteorigError(f"The voxel's size and the origin of {name} need three numbers each.")
    if not sides.all():
        raise OsteorigError(f"Give the size of a voxel of {name}, along x, y and z.")
    grey = read_stack(path)
    corners = grey[np.ix_(*([0, -1],) * 3)]
    bone = grey != np.sort(corners, axis=None)[3]
    if not 0 < bone.mean() < 1 - _LEAST_BLANK:
        raise OsteorigError(
            f"{name} is {'not masked' if bone.any() else 'blank'}. Keep one bone in it, and set "
            "all other voxels to one value, such as 0."
        )
    held = [np.flatnonzero(bone.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    box = tuple(slice(max(own[0] - 2, 0), own[-1] + 3) for own in held)
    grey, bone = grey[box].astype(np.float32), bone[box]
    low = float(np.percentile(grey[bone], 5)) if flesh is None else flesh
    density = np.maximum(grey - low, 0) * bone if np.ptp(grey[bone]) else 1.0 * bone
    if not density.any():
        raise OsteorigError(f"No voxel of {name} is above the level of flesh, {low:g}. Lower that.")
    dense, notes = float(np.percentile(density[density > 0], 95)), []
    if density.max() > _METAL * dense:
        notes.append(
            f"{name} holds something far denser than bone, such as metal. Beads do no harm, but "
            "an implant spoils the match."
        )
    corner += sides * np.where(
        sides > 0, [s.start for s in box], [s.start for s in box] + np.array(grey.shape) - 1
    )
    density = np.flip(np.minimum(density, 1.5 * dense), tuple(np.flatnonzero(sides < 0).tolist()))
    return Stack(density, np.abs(sides), corner, name, tuple(notes))
