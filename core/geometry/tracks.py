"""Markers, bones and joints over time. Time is the first axis, and NaN means untracked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from ..errors import OsteorigError, unknown
from ..units import UNSTATED
from .arrays import Floats, Ints
from .transforms import DOFS


def check_rate(rate: float | None) -> None:
    """Refuse a rate that is neither unknown nor a positive number."""
    if rate is not None and not 0 < rate < np.inf:
        raise OsteorigError(f"The frame rate is {rate:g}. Give a positive rate in Hz.")


DRAWN_IN = "Drawn in, not measured or predicted: the joint angles, swing paths and track width."
"""The warning that a predicted walk's tracks carry."""


@dataclass(frozen=True, eq=False)
class _Tracks:
    """Named series that share their frames.

    `frames` (F,) are the source's own numbers, rising by one: a skipped frame is a row of NaN.
    `rate` is in Hz. It and `unit` are None where the source does not state them. `start` is the
    time of frame 1, in seconds.
    """

    names: tuple[str, ...]
    values: Floats
    frames: Ints
    rate: float | None = None
    unit: str | None = None
    warnings: tuple[str, ...] = ()
    start: float = field(default=0.0, kw_only=True)

    @classmethod
    def on(cls, clock: "_Tracks", names: Iterable[str], values: Floats, **changes: Any) -> Self:
        """Other series on the frames, times and unit of `clock`, unless `changes` say otherwise."""
        shared = {"rate": clock.rate, "unit": clock.unit, "start": clock.start}
        return cls(tuple(names), values, clock.frames, **{**shared, **changes})

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(self.names))
        object.__setattr__(self, "values", np.asarray(self.values, float))
        object.__setattr__(self, "frames", np.asarray(self.frames, np.int64))
        object.__setattr__(self, "unit", None if self.unit == UNSTATED else self.unit)
        if self.values.shape[:2] != (len(self.frames), len(self.names)):
            raise OsteorigError(
                f"{len(self.frames)} frames of {len(self.names)} names do not match values of "
                f"shape {self.values.shape}. Put time first, then names."
            )
        check_rate(self.rate)

    def __getitem__(self, name: str) -> Floats:
        if name not in self.names:
            raise unknown("name", name, self.names)
        return self.values[:, self.names.index(name)]

    def only(self, names: Iterable[str]) -> Self:
        """The named series alone, in that order."""
        names = tuple(names)
        for name in set(names) - set(self.names):
            raise unknown("name", name, self.names)
        return replace(self, names=names, values=self.values[:, [*map(self.names.index, names)]])

    def from_frame(self, first: int) -> Self:
        """The same rows at the same times, numbered from another frame."""
        shift = first - int(self.frames[0])
        start = self.start - shift / self.rate if self.rate else 0.0
        return replace(self, frames=self.frames + shift, start=start)

    @property
    def times(self) -> Floats:
        """Seconds (F,); NaN without a rate."""
        return self.start + (self.frames - 1) / (self.rate or np.nan)


class RayTracks(_Tracks):
    """Markers where one camera alone sees them: `values` is (F, M, 2, 3).

    Each is a point of its ray, at a guessed depth, and then the ray's unit direction.
    """


@dataclass(frozen=True, eq=False)
class MarkerTracks(_Tracks):
    """Marker positions in the world: `values` is (F, M, 3) and `tracks["bead"]` is (F, 3).

    `rays` go with them by name and frame number, and count only where a position is NaN.
    """

    rays: RayTracks | None = field(default=None, kw_only=True)

    def ray_values(self) -> Floats:
        """The rays (F, M, 2, 3) of these markers in these frames; NaN where there is none."""
        values = np.full((*self.values.shape[:2], 2, 3), np.nan)
        if self.rays is not None:
            _, ours, theirs = np.intersect1d(self.frames, self.rays.frames, return_indices=True)
            for name in set(self.names) & set(self.rays.names):
                values[ours, self.names.index(name)] = self.rays[name][theirs]
            values[np.isfinite(self.values).all(axis=2)] = np.nan
        return values

    def with_rays(self, values: Floats) -> Self:
        """The same markers with these rays (F, M, 2, 3)."""
        rays = RayTracks.on(self, self.names, values) if np.isfinite(values).any() else None
        return replace(self, rays=rays)

    def renamed(self, names: Iterable[str]) -> Self:
        """The same markers under other names."""
        tracks = replace(self, names=tuple(names))
        return tracks.with_rays(self.ray_values()) if self.rays else tracks

    def scaled(self, scale: float) -> Self:
        """The markers with every length multiplied."""
        rays = self.rays and replace(self.rays, values=self.rays.values * [[scale], [1.0]])
        return self if scale == 1.0 else replace(self, values=self.values * scale, rays=rays)

    def from_frame(self, first: int) -> Self:
        """The same rows at the same times, numbered from another frame."""
        tracks = super().from_frame(first)
        return tracks.with_rays(self.ray_values()) if self.rays else tracks


class BodyTracks(_Tracks):
    """`world_from_mesh` of rigid bodies: `values` is (F, B, 4, 4)."""


@dataclass(frozen=True, eq=False)
class JointTracks(_Tracks):
    """Joint values `tx, ty, tz, rx, ry, rz`: `values` is (F, J, 6), rotations in degrees.

    `zero` is the pose from which the rotations count, or None where the source does not say.
    """

    zero: str | None = field(default=None, kw_only=True)

    def column(self, joint: str, dof: str) -> Floats:
        """One value's series (F,), such as `column("knee_right", "rz")`."""
        if dof not in DOFS:
            raise unknown("degree of freedom", dof, DOFS)
        return self[joint][:, DOFS.index(dof)]


Placed = TypeVar("Placed", MarkerTracks, BodyTracks)


def side_by_side(parts: Sequence[Placed]) -> Placed:
    """The markers or bodies of one trial's files, on the frames that any of them covers."""
    names = [name for part in parts for name in part.names]
    for name in names:
        if names.count(name) > 1:
            what = "body" if isinstance(parts[0], BodyTracks) else "marker"
            raise OsteorigError(f"Two files hold a {what} called '{name}'. Give each {what} once.")
    units = sorted({part.unit for part in parts if part.unit})
    if units[1:]:
        raise OsteorigError(f"The files are in {' and '.join(units)}. Export them in one unit.")
    first = min(part.frames[0] for part in parts)
    frames = np.arange(first, max(part.frames[-1] for part in parts) + 1)
    values = np.full((len(frames), len(names), *parts[0].values.shape[2:]), np.nan)
    for part in parts:
        values[np.ix_(part.frames - first, [names.index(n) for n in part.names])] = part.values
    warnings = [warning for part in parts for warning in part.warnings]
    if any(len(part.frames) != len(frames) for part in parts):
        warnings.append("The files cover different frames. Check that they are of one trial.")
    timed = next((part for part in parts if part.rate), parts[0])
    whole = replace(timed, names=tuple(names), values=values, frames=frames)
    seen = [part.rays for part in parts if isinstance(part, MarkerTracks) and part.rays]
    if isinstance(whole, MarkerTracks) and seen:
        rays = [replace(whole, rays=own).ray_values() for own in seen]
        whole = whole.with_rays(np.fmax.reduce(rays))
    if any(clocks_differ(part, whole) for part in parts):
        warnings.append("The files give one frame different times. They were matched by frame.")
    return replace(whole, unit=next(iter(units), None), warnings=tuple(warnings))


def clocks_differ(one: _Tracks, other: _Tracks) -> bool:
    """Whether both have times, and these are over half a frame apart in a frame of `one`."""
    if not (one.rate and other.rate):
        return False
    apart = one.times - other.start - (one.frames - 1) / other.rate
    return bool((np.abs(apart) * one.rate > 0.5).any())
