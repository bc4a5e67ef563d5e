"""Marker trajectories in any format. A `.csv` file has XMALab's layout for 3D points."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import listing
from ..geometry.tracks import MarkerTracks, side_by_side
from .atomic import PathLike
from .c3d_points import read_c3d
from .cameras import Camera
from .image_points import holds_image_points, markers_in_images
from .kinds import open_table
from .layouts import KINDS, XYZ, find_groups, is_listed, kind_of, name_column, wrong_kind
from .mot import MOT_SUFFIXES, Coordinates, write_mot
from .series import at_rate, blank_partial, stated_rate, to_tracks, warn_of_untracked
from .trc import write_trc
from .writing import check_motion, write_tracks
from .xma import read_xma

_ONE_MARKER = re.compile(r"(?i)marker\d+_.*points([23])d.*\.csv")


def read_points(
    path: PathLike,
    *,
    rate: float | None = None,
    trial: str | None = None,
    cameras: Sequence[Camera] = (),
) -> MarkerTracks:
    """Marker positions from a table, an XMALab project or a C3D file, in the file's own unit.

    `path` may be a folder of XMALab's files for each marker. `rate`, in Hz, overrides the file's.
    `trial` chooses among a project's trials. `cameras`, in order, are for XMALab's undistorted 2D
    points, in which a bead that one camera sees still counts.
    """
    path = Path(path)
    files = sorted(path.glob("*")) if path.is_dir() else []
    if files := [file for file in files if _ONE_MARKER.fullmatch(file.name)]:
        files = [file for file in files if "points3d" in file.name.lower()] or files
        return side_by_side([read_points(file, rate=rate, cameras=cameras) for file in files])
    if path.suffix.lower() == ".xma":
        tracks = at_rate(read_xma(path, trial=trial).markers, rate, path.name)
    elif path.suffix.lower() == ".c3d":
        tracks = at_rate(read_c3d(path), rate, path.name)
    else:
        tracks = _read_text_points(path, rate, cameras)
    if tracks.rays:
        return tracks
    return warn_of_untracked(_warn_of_zeros(tracks, path.name), path.name)


def trials_among(paths: Iterable[Path]) -> list[list[Path]]:
    """Files of points by trial. XMALab's files for each marker are one trial for each folder."""
    trials: dict[Path, list[Path]] = {}
    for path in paths:
        own = _ONE_MARKER.fullmatch(path.name)
        trials.setdefault(path.parent / own[1] if own else path, []).append(path)
    return list(trials.values())


def write_points(path: PathLike, tracks: MarkerTracks) -> Path:
    """Write marker positions as `.csv`, `.trc`, `.mot` or `.sto`. The numbers keep their unit."""
    suffix = Path(path).suffix.lower()
    check_motion(path, tracks, (".csv", ".trc", *MOT_SUFFIXES))
    if suffix == ".trc":
        return write_trc(path, tracks)
    if suffix == ".csv":
        return write_tracks(path, tracks, XYZ, tracks.values)
    stated_rate(tracks, f"A {suffix} file")
    titles = tuple(f"{name}_{axis}" for name in tracks.names for axis in XYZ)
    flat = tracks.values.reshape(len(tracks.frames), -1)
    return write_mot(
        path, Coordinates(titles, tracks.times, flat), unit=tracks.unit, warnings=tracks.warnings
    )


def _read_text_points(
    path: PathLike, rate: float | None, cameras: Sequence[Camera]
) -> MarkerTracks:
    table = open_table(path, "points")
    if holds_image_points(table):
        return markers_in_images(table, cameras, rate)
    groups, doubt = find_groups(table, "points"), ""
    if kind_of(table) == "joints":
        if len(table) == 1:
            raise wrong_kind(table.source, KINDS["joints"], "points")
        doubt = (
            "has rotations too. Its translations were read as markers, which is wrong for joints"
        )
    names = name_column(table, groups) if is_listed(table, groups) else None
    if names is not None and len(set(table.texts(names))) > 1:
        if names == table.find("name", "marker", "bead"):
            raise wrong_kind(table.source, "one row for each point, as a CT file does", "points")
        doubt = "names its rows, as a CT bead file does. They were read as one marker's frames"
    if doubt:
        groups = replace(groups, warnings=(f"{table.source} {doubt}.", *groups.warnings))
    values = table.numbers(groups.flat).reshape(len(table), -1, 3)
    return to_tracks(MarkerTracks, table, blank_partial(values, table, groups), values, rate)


def _warn_of_zeros(tracks: MarkerTracks, source: str) -> MarkerTracks:
    """Some programs write 0, 0, 0 for a lost marker. Only the user can tell that from data."""
    at_origin = (tracks.values == 0).all(axis=2).sum(axis=0)
    names = [name for name, count in zip(tracks.names, at_origin, strict=True) if count > 1]
    note = (
        f"{source}: {listing(names)} is at exactly 0, 0, 0 in several frames. If that stands for "
        "a gap, write NaN there."
    )
    return replace(tracks, warnings=(*tracks.warnings, note)) if names else tracks
