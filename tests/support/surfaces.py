"""Patches of known shapes, for the tests of fits and patch growing."""

import numpy as np
from scipy.spatial.transform import Rotation

from osteorig.core.geometry.mesh import Mesh, join_meshes
from osteorig.core.geometry.transforms import rigid


def sheet(points):
    """The mesh of a grid of points (U, V, 3)."""
    index = np.arange(points[..., 0].size).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return Mesh(points, np.stack([a, b, c, a, c, d], axis=-1))


def roller(length=1.0, arc=180.0, *, cells=(30, 20), noise=0.0, jitter=0.0, barrel=0.0, seed=0):
    """Part of the unit cylinder about Z, centred on the origin. `barrel` narrows its ends."""
    rng = np.random.default_rng(seed)
    u, v = np.meshgrid(*(np.linspace(-0.5, 0.5, count + 1) for count in cells), indexing="ij")
    u[1:-1] += jitter * rng.uniform(-0.5, 0.5, u[1:-1].shape) / cells[0]
    v[:, 1:-1] += jitter * rng.uniform(-0.5, 0.5, v[:, 1:-1].shape) / cells[1]
    radius, turn = 1 - barrel * 4 * v**2 + rng.normal(0, noise, u.shape), np.radians(arc) * u
    return sheet(np.stack([radius * np.cos(turn), radius * np.sin(turn), length * v], axis=-1))


def condyles(arc=150.0, width=0.5, gap=0.8, **options):
    """Two separate rollers on the Z axis."""
    shifts = [rigid(np.eye(3), [0, 0, side * (width + gap) / 2]) for side in (-1, 1)]
    return join_meshes(roller(width, arc, **options).transformed(shift) for shift in shifts)


def cap(half_angle=60.0, *, cells=24, noise=0.0, seed=0):
    """Part of the unit sphere around +Z."""
    u, v = np.meshgrid(*[np.linspace(-1, 1, cells + 1)] * 2, indexing="ij")
    x, y = u * np.sqrt(1 - v**2 / 2), v * np.sqrt(1 - u**2 / 2)
    tilt, turn = np.radians(half_angle) * np.hypot(x, y), np.arctan2(y, x)
    points = np.stack([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], -1)
    return sheet(points * (1 + np.random.default_rng(seed).normal(0, noise, (*u.shape, 1))))


def subdivided(mesh, chosen):
    """The same surface with the chosen triangles cut in four."""
    import trimesh

    return Mesh(*trimesh.remesh.subdivide(mesh.vertices, mesh.faces, np.flatnonzero(chosen)))


def anywhere(seed, scale=1.0, distance=5.0):
    """A random turn and shift (4, 4), scaled."""
    rng = np.random.default_rng(seed)
    turn = Rotation.from_quat(rng.normal(size=4)).as_matrix()
    return rigid(scale * turn, scale * distance * rng.normal(size=3))


def degrees_between(first, second):
    """The angle between two lines."""
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second)), abs(first @ second)))


def ball(centre=(0, 0, 0), radius=1.0, subdivisions=2):
    """A closed sphere with its faces pointing out."""
    import trimesh

    made = trimesh.creation.icosphere(subdivisions, radius)
    return Mesh(made.vertices + centre, made.faces)


def shuffled(mesh, pose, seed=0):
    """The mesh carried by a matrix and renumbered, and each old face's new number."""
    order, moved = np.random.default_rng(seed).permutation(len(mesh.faces)), mesh.transformed(pose)
    return Mesh(moved.vertices, np.roll(moved.faces[order], 1, axis=1)), np.argsort(order)


def overlap(found, truth):
    """The share of the faces in either set that are in both."""
    return len(np.intersect1d(found, truth)) / len(np.union1d(found, truth))
