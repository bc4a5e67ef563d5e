"""Telling what a file holds, by its content where its extension does not say."""

from pathlib import Path

import numpy as np

from ..errors import OsteorigError
from .atomic import PathLike
from .deeplabcut import parse_deeplabcut
from .image_points import holds_image_points
from .layouts import (
    KINDS,
    QUATERNION,
    Groups,
    also_holds_points,
    find_groups,
    is_listed,
    is_square,
    kind_of,
    name_column,
    share_named,
    with_usual_titles,
    wrong_kind,
)
from .meshes import MESH_SUFFIXES
from .mot import MOT_SUFFIXES, is_mot, parse_mot, with_markers_named
from .motive import parse_motive
from .slicer import is_markups
from .table import Table, parse_table, text_lines
from .trc import parse_trc
from .vicon import parse_vicon

_BY_SUFFIX = {".c3d": "points", ".xma": "project", **dict.fromkeys(MESH_SUFFIXES, "mesh")}
_FEW_ROWS = 10


def identify(path: PathLike) -> str:
    """Which of `layouts.KINDS` a file holds, or most likely holds."""
    return possible_kinds(path)[0]


def possible_kinds(path: PathLike) -> tuple[str, ...]:
    """Each of `layouts.KINDS` that a file can be read as, the likeliest first.

    There are several where only the user can tell. A file that is none of them is an error.
    """
    path = Path(path)
    table = _open(path)
    if isinstance(table, str):
        return (table,)
    kind = "axes" if is_square(table) else kind_of(table)
    if path.suffix.lower() == ".tra":
        return ("bodies",)
    if holds_image_points(table):
        return ("points",)
    if kind is None:
        raise OsteorigError(
            f"{path.name} holds no 3D points, rigid-body transforms, joint values or camera. "
            "Check that its header has titles such as bead_X, femur_R11 or knee_rz."
        )
    if kind == "axes" or path.suffix.lower() in (".trc", *MOT_SUFFIXES):
        return (kind,)
    groups = find_groups(table, kind)
    if kind == "points":
        return _kinds_of_points(table, groups)
    markers = also_holds_points(table)
    if kind == "bodies" and markers:
        return ("points", kind) if len(groups.columns[0]) == len(QUATERNION) else (kind, "points")
    fixed = len(groups.names) == 1 and not table.rate and _repeats_one_row(table, groups)
    if kind == "bodies":
        return ("axes", kind) if fixed else (kind,)
    points = "points" if len(table) > 1 else "beads"
    return (kind, *["axes"] * fixed, *[points] * markers)


def open_table(path: PathLike, wanted: str) -> Table:
    """The table in a CSV, TRC, `.tra` or `.mot` file, which should hold the `wanted` kind."""
    path = Path(path)
    table = _open(path)
    if isinstance(table, str):
        raise wrong_kind(path.name, KINDS[table], wanted)
    if path.suffix.lower() == ".tra" and wanted not in ("bodies", "axes"):
        raise wrong_kind(path.name, KINDS["bodies"], wanted)
    return table


def _open(path: Path) -> Table | str:
    """A file's table, or its kind if it is not a table."""
    suffix = path.suffix.lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if is_markups(path):
        return "beads"
    lines = text_lines(path)
    if any(line.strip('\t ,;"').casefold() == "camera matrix" for line in lines[:_FEW_ROWS]):
        return "camera"
    for parse in (parse_trc, parse_motive, parse_vicon, parse_deeplabcut):
        if (table := parse(lines, path.name)) is not None:
            return table
    if is_mot(lines):
        table = with_markers_named(parse_mot(lines, path.name))
        return table if share_named(table) > 0.4 else "coordinates"
    table = with_usual_titles(parse_table(lines, path.name))
    if suffix == ".trc" and kind_of(table) != "points":
        raise OsteorigError(
            f"{path.name} lacks a TRC file's 'DataRate' and 'Frame#' rows. Export it again."
        )
    return "camera" if _is_mayacam_1(table) else table


def _kinds_of_points(table: Table, groups: Groups) -> tuple[str, ...]:
    if table.rate:
        return ("points",)
    if len(table) == 1:
        return ("beads",)
    if is_listed(table, groups):
        names = name_column(table, groups)
        if names is not None and len(set(table.texts(names))) == len(table):
            return ("beads",) if table.header[names] else ("beads", "points")
        return ("beads", "points") if any(table.header) else ("points", "beads")
    return ("beads", "points") if _repeats_one_row(table, groups) else ("points",)


def _repeats_one_row(table: Table, groups: Groups) -> bool:
    """Maya exports a fixed thing as a few identical rows."""
    return len(table) <= _FEW_ROWS and not np.ptp(table.numbers(groups.flat), axis=0).any()


def _is_mayacam_1(table: Table) -> bool:
    """Five rows of three, with the image plane a tenth of the focal length away."""
    if any(table.header) or (len(table), len(table.header)) != (5, 3):
        return False
    values = table.numbers(range(3))
    return values[4, 0] == 0.1 and values[3, 2] < 0
