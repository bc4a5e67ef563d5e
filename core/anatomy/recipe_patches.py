"""A recipe's patches: whole files, listed faces, or faces grown from seed points."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import OsteorigError, listing
from ..fits.result import Fit
from ..geometry.arrays import Floats, Ints
from ..geometry.mesh import Mesh, join_meshes
from ..patches.grow import Growth
from ..patches.regrow import grown_fit
from ..patches.seeds import nearest_face
from ..patches.surfels import Scan
from . import fields
from .features import about

_GROWING = ("seeds", "exclude", "tolerance", "reach")
FAR = 0.1  # from a seed to the surface, as a share of the mesh's size
ReadMesh = Callable[[str, str], Mesh]


@dataclass(frozen=True, eq=False)
class Patch:
    """A patch's parts; its fit, if it was grown as a whole; and any doubts about its seeds."""

    parts: list[Mesh]
    fit: Fit | None
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class _Seeded:
    """One entry's meshes, seeds (S, 3), keep-out seeds (K, 3) and stated settings."""

    meshes: list[Mesh]
    seeds: Floats
    exclude: Floats
    settings: dict[str, float]


def read_patch(
    value: Any, where: str, shape: str, hollow: bool | None, read: ReadMesh, bones: Sequence[str]
) -> Patch:
    """One entry or a list of them. All that have seeds grow together, as in the sidebar.

    Args:
        bones: The segment's mesh files, for seeds that name no mesh.
    """
    entries = [
        _entry(own, where, read, bones) for own in (value if isinstance(value, list) else [value])
    ]
    seeded = [entry for entry in entries if isinstance(entry, _Seeded)]
    stated = {item for entry in seeded for item in entry.settings.items()}
    # Entries that ask for different settings cannot be one growth.
    groups = [seeded] if len(stated) == len(dict(stated)) else [[entry] for entry in seeded]
    grown: dict[_Seeded, list[Mesh]] = {}
    fit, warnings = None, []
    for group in filter(None, groups):
        with about(where):
            parts, fit, far = _grown(group, shape, hollow)
        grown |= parts
        warnings += [f"{where}: {text}" for text in far]
    parts_in_order = [
        part
        for entry in entries
        for part in (grown[entry] if isinstance(entry, _Seeded) else [entry])
    ]
    return Patch(parts_in_order, fit if groups == [entries] else None, warnings)


def _entry(value: Any, where: str, read: ReadMesh, bones: Sequence[str]) -> Mesh | _Seeded:
    if not isinstance(value, Mapping):
        return read(fields.text(value, where), where)
    source = fields.table(value, where, ("mesh", "faces", *_GROWING))
    if ("faces" in source) == ("seeds" in source):
        raise OsteorigError(f"{where} needs either 'faces' or 'seeds'.")
    if "faces" in source:
        if idle := [key for key in ("exclude", "reach") if key in source]:
            raise OsteorigError(f"{where}: {listing(idle)} can only go with 'seeds'.")
        return _listed(source, where, read)
    named = (
        list(bones) if bones and "mesh" not in source else fields.required(source, "mesh", where)
    )
    points = {key: _points(source.get(key, []), f"{where}.{key}") for key in ("seeds", "exclude")}
    if not len(points["seeds"]) or not named:
        raise OsteorigError(f"{where} needs a mesh, and at least one seed on it: [[x, y, z]].")
    return _Seeded(
        [read(name, where) for name in fields.names(named, f"{where}.mesh")],
        **points,
        settings={
            key: fields.number(source[key], f"{where}.{key}")
            for key in ("tolerance", "reach")
            if key in source
        },
    )


def _points(value: Any, where: str) -> Floats:
    """A list of points (N, 3), or one point by itself."""
    if value == []:
        return np.empty((0, 3))
    rows = value if isinstance(value, list) and isinstance(value[0], list) else [value]
    return fields.numbers(rows, (len(rows), 3), where)


def _listed(source: Mapping[str, Any], where: str, read: ReadMesh) -> Mesh:
    mesh = read(fields.text(fields.required(source, "mesh", where), f"{where}.mesh"), where)
    faces = source["faces"]
    if not isinstance(faces, list) or not all(
        type(face) is int and 0 <= face < len(mesh.faces) for face in faces
    ):
        raise OsteorigError(
            f"{where}.faces must list whole numbers from 0 to {len(mesh.faces) - 1}. Check "
            f"that {source['mesh']} is the mesh on which they were chosen."
        )
    return mesh.subset(np.unique(np.array(faces, np.int64)))


def _grown(
    entries: list[_Seeded], shape: str, hollow: bool | None
) -> tuple[dict[_Seeded, list[Mesh]], Fit, list[str]]:
    """Each entry's share of the patch, by mesh; the fit; and a warning for seeds off the bone."""
    seeds = [(entry, *_landing(entry.meshes, point)) for entry in entries for point in entry.seeds]
    meshes = list(dict.fromkeys(mesh for _, mesh, _, _ in seeds))
    whole = join_meshes(meshes)
    first = dict(zip(meshes, np.cumsum([0, *(len(own.faces) for own in meshes)]), strict=False))
    numbers = np.array([first[mesh] + face for _, mesh, face, _ in seeds])
    outside = [nearest_face(whole, point) for entry in entries for point in entry.exclude]
    exclude = [face for face, _ in outside]
    settings = {key: own for entry in entries for key, own in entry.settings.items()}
    faces, fit = grown_fit(Growth(Scan(whole), numbers, shape, exclude, hollow), **settings)
    parts: dict[_Seeded, list[Mesh]] = {entry: [] for entry in entries}
    for mesh in meshes:
        own: Ints = faces[(faces >= first[mesh]) & (faces < first[mesh] + len(mesh.faces))]
        here = [index for index, seed in enumerate(seeds) if seed[1] is mesh]
        gaps = np.linalg.norm(whole.centres[own, None] - whole.centres[numbers[here]], axis=2)
        nearest = np.array([entries.index(seeds[index][0]) for index in here])[gaps.argmin(axis=1)]
        for index in np.unique(nearest):
            parts[entries[index]].append(whole.subset(own[nearest == index]))
    gap = max(*(seed[3] for seed in seeds), *(gap for _, gap in outside), 0.0)
    far = f"A seed lies {gap:.3g} from its mesh. Give seeds in the mesh's own coordinates and unit."
    return parts, fit, [far] * bool(gap > FAR * np.ptp(whole.vertices, axis=0).max())


def _landing(meshes: list[Mesh], point: Floats) -> tuple[Mesh, int, float]:
    """The mesh and the face nearest to a point, and how far away it is."""
    return min(((mesh, *nearest_face(mesh, point)) for mesh in meshes), key=lambda at: at[2])
