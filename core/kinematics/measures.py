"""What is measured from moving bones: relative motion and distances."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..anatomy.specimen import Specimen
from ..errors import OsteorigError, unknown
from ..files.atomic import PathLike
from ..files.writing import csv_line, write_numbers
from ..geometry.arrays import Floats
from ..geometry.tracks import BodyTracks, MarkerTracks
from ..geometry.transforms import apply, invert
from .bodies import body_named

Beads = Mapping[str, Mapping[str, Floats]]
"""Bead positions (3,) by bone, then by bead name."""

REST_LENGTHS = ("first", "mean")
"""The length in the first frame that shows both points, and the mean over the trial."""

Tracks = TypeVar("Tracks", MarkerTracks, BodyTracks)


def relative_to(tracks: Tracks, reference: Floats) -> Tracks:
    """Markers or bodies in the coordinates of a bone whose poses are `reference` (F, 4, 4).

    Where that bone has no pose, nothing has.
    """
    back = invert(reference)[:, None]
    if isinstance(tracks, BodyTracks):
        return replace(tracks, values=back @ tracks.values)
    return replace(tracks, values=apply(back, tracks.values))


def carried_points(bodies: BodyTracks, points: Beads) -> MarkerTracks:
    """The paths of points that are fixed in bodies, given by body and name in mesh coordinates."""
    names = [name for held in points.values() for name in held]
    poses = {body: bodies[body_named(bodies, body)] for body in points}
    paths = [apply(poses[body], point) for body in points for point in points[body].values()]
    if len(set(names)) < len(names):
        names = [f"{body}_{name}" for body in points for name in points[body]]
    return MarkerTracks.on(bodies, names, np.stack(paths, axis=1), warnings=bodies.warnings)


def distance(tracks: MarkerTracks, first: str, second: str) -> Floats:
    """The distance (F,) between two points; NaN where either is untracked."""
    return np.linalg.norm(tracks[first] - tracks[second], axis=-1)


def write_distances(
    path: PathLike,
    tracks: MarkerTracks,
    pairs: Sequence[Sequence[str]],
    *,
    strain: str | float | None = None,
) -> Path:
    """Write `frame`, `time` and the distance between each two named points.

    Args:
        strain: Also write each `(length - rest) / rest`, with this rest length: a number, or one
            of `REST_LENGTHS`.
    """
    series = {f"{first}_to_{second}": distance(tracks, first, second) for first, second in pairs}
    if strain is not None:
        series |= {f"{name}_strain": own / _rest(own, strain) - 1.0 for name, own in series.items()}
    return write_series(path, tracks, list(series), np.stack(list(series.values()), axis=1))


def _rest(lengths: Floats, rest: str | float) -> float:
    if not isinstance(rest, str):
        if not 0 < rest < np.inf:
            raise OsteorigError(f"The rest length is {rest:g}. Give a length above 0.")
        return rest
    if rest not in REST_LENGTHS:
        raise unknown("rest length", rest, REST_LENGTHS)
    known = lengths[np.isfinite(lengths)]
    return float(known[0] if rest == "first" else known.mean()) if known.any() else np.nan


def write_series(
    path: PathLike, clock: MarkerTracks | BodyTracks, titles: Sequence[str], values: Floats
) -> Path:
    """Write values (F, N) beside the frames and times of `clock`."""
    header = csv_line(["frame", "time", *titles])
    return write_numbers(path, header, [clock.frames.astype(float), clock.times, values])


def beads_off_mesh(beads: Floats, vertices: Floats) -> bool:
    """Whether most beads (M, 3) lie far from a bone's vertices (V, 3), as no implant does."""
    sample = vertices[:: len(vertices) // 20_000 + 1]
    gaps = [np.linalg.norm(sample - bead, axis=1).min() for bead in beads]
    return bool(np.median(gaps) > 0.06 * np.linalg.norm(np.ptp(sample, axis=0)))


def marker_residuals(specimen: Specimen, bodies: BodyTracks, tracks: MarkerTracks) -> Floats:
    """Each marker's distance (F, M) from its bead on the posed bones."""
    beads = [specimen.markers[name] for name in tracks.names]
    if not beads:
        return np.empty((len(tracks.frames), 0))
    placed = np.stack([apply(bodies[segment], point) for segment, point in beads], axis=1)
    seen = tracks.values
    if tracks.rays:
        seen = np.where(np.isnan(seen), nearest_on_rays(tracks.ray_values(), placed), seen)
    return np.linalg.norm(placed - seen, axis=2)


def nearest_on_rays(rays: Floats, points: Floats) -> Floats:
    """Where rays (..., 2, 3) pass nearest to points (..., 3)."""
    start, way = np.moveaxis(rays, -2, 0)
    return start + way * np.sum((points - start) * way, axis=-1, keepdims=True)
