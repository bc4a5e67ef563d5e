"""What fewer markers would have given: the evaluation of Wiseman et al. (2022), on any trial.

A trial is solved with all its markers, and again with each layout's. The differences show what
the dropped markers are worth. They are not errors: the full solve has its own, and shares the
noise of the markers that remain.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..anatomy.features import about
from ..anatomy.specimen import Specimen
from ..errors import OsteorigError, listing, unknown
from ..geometry.arrays import Floats
from ..geometry.tracks import JointTracks, MarkerTracks
from ..geometry.transforms import apply, invert, wrapped
from ..progress import Steps, finish, share_of
from ..tracking.marionette.chain import joints_above
from ..tracking.marionette.inputs import check_markers, usable_tracks
from ..tracking.marionette.layout import open_freedom
from ..tracking.marionette.settings import SolveSettings
from ..tracking.marionette.solution import Solution
from ..tracking.marionette.solve import solve_steps
from .sensitivity import Dof

KEY_EVERY = 25
MOST_LAYOUTS = 30

_DEFAULTS = SolveSettings()
_PAPERS = {"six": (3, 3), "five": (2, 3), "four": (2, 2), "three": (1, 2)}


@dataclass(frozen=True, eq=False)
class Comparison:
    """One layout against the full solve.

    Attributes:
        differences: This layout's value less the full solve's (F,), in degrees or the specimen's
            unit, for each free value that the layout reaches and the full solve determines. NaN
            where either has none.
        deviations: This layout's total uncertainty (F,) of each of those values.
        open: Those values that the layout's markers do not determine in most frames.
        keyed: The frames at which the full solve's pose was given as a key.
    """

    name: str
    markers: tuple[str, ...]
    differences: Mapping[Dof, Floats]
    deviations: Mapping[Dof, Floats]
    open: frozenset[Dof]
    keyed: tuple[int, ...]
    warnings: tuple[str, ...]

    def worst(self) -> tuple[Dof, float] | None:
        """The rotation with the largest median absolute difference, and that median."""
        sizes = {
            value: float(np.nanmedian(np.abs(series)))
            for value, series in self.differences.items()
            if value[1].startswith("r")
        }
        return max(sizes.items(), key=lambda item: item[1], default=None)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The `full` solve and each layout's comparison with it.

    Translations are tabled as a share of `length`, that of `length_of`, such as the femur.
    """

    specimen: Specimen
    full: Solution
    comparisons: tuple[Comparison, ...]
    key_every: int
    length: float
    length_of: str


def evaluate_layouts(
    specimen: Specimen,
    tracks: MarkerTracks,
    layouts: Mapping[str, Sequence[str]] | None = None,
    settings: SolveSettings = _DEFAULTS,
    *,
    key_every: int = KEY_EVERY,
) -> Evaluation:
    """Solve a trial with fewer markers, and compare each result with the solve that has them all.

    Args:
        layouts: By name, the markers to keep. By default, those of `proposed_layouts`.
        key_every: A layout that leaves freedom open is given the full solve's pose as a key
            every so many frames, in place of keys set by eye. 0 gives it none.
    """
    steps = evaluation_steps(specimen, tracks, layouts, settings, key_every=key_every)
    return finish(steps, "Evaluating")


def evaluation_steps(
    specimen: Specimen,
    tracks: MarkerTracks,
    layouts: Mapping[str, Sequence[str]] | None = None,
    settings: SolveSettings = _DEFAULTS,
    *,
    key_every: int = KEY_EVERY,
) -> Steps[Evaluation]:
    """`evaluate_layouts` step by step."""
    if key_every < 0:
        raise OsteorigError(f"Keys cannot come every {key_every} frames. Give 1 or more, or 0.")
    specimen = specimen.with_freedom(settings.free)
    tracks = usable_tracks(specimen, tracks, settings)
    layouts = layouts or proposed_layouts(specimen, tracks.names)
    _check(specimen, tracks.names, layouts)
    share = 1 / (len(layouts) + 1)
    full = yield from share_of(solve_steps(specimen, tracks, settings), 0.0, share)
    comparisons: list[Comparison] = []
    for name, markers in layouts.items():
        markers = tuple(dict.fromkeys(markers))
        rows = _key_rows(full, key_every) if open_freedom(specimen, markers).controls else []
        keys = np.full_like(full.angles.values, np.nan)
        keys[rows] = full.angles.values[rows]
        aside = [marker for marker in specimen.markers if marker not in markers]
        own = replace(settings, set_aside=aside, flipped=(), keys=replace(full.angles, values=keys))
        kept = np.stack([tracks[marker] for marker in markers], axis=1)
        work = solve_steps(specimen, replace(tracks, names=markers, values=kept, warnings=()), own)
        start = share * (len(comparisons) + 1)
        with about(f"Layout '{name}'"):
            solution = yield from share_of(work, start, start + share)
        comparisons.append(_compared(specimen, name, full, solution, rows))
    if not any(comparison.differences for comparison in comparisons):
        raise OsteorigError(
            f"All the trial's markers ({listing(tracks.names)}) determine no joint value, so there "
            "is nothing to compare with. Use a trial with three markers on both girdle and shank."
        )
    return Evaluation(
        specimen, full, tuple(comparisons), key_every, *_length(specimen, comparisons)
    )


def proposed_layouts(specimen: Specimen, markers: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The paper's layouts of six, five, four and three, so far as they drop any of `markers`.

    They lie on a girdle and on the best-marked segment two joints below it, such as the shank. As
    in the paper, the girdle first loses the marker farthest from that limb, and the shank keeps
    the two that are farthest apart. Where there is no such limb, each marker is dropped in turn.
    """
    on = {s.name: [m for m in markers if m in s.markers] for s in specimen.segments.values()}
    paths = [list(map(specimen.joint, joints_above(specimen, [segment]))) for segment in on]
    limbs = [p for p in paths if len(p) == 3 and on[p[0].child] and len(on[p[2].child]) > 1]
    layouts = {}
    if limbs:
        root, hip, knee = max(limbs, key=lambda path: len(on[path[2].child]))
        girdle, shank = (
            {name: specimen.markers[name][1] for name in on[joint.child]} for joint in (root, knee)
        )
        to_hip = invert(specimen.fixed(hip))
        near = sorted(_widest(girdle, 3), key=lambda n: np.linalg.norm(apply(to_hip, girdle[n])))
        for word, (upper, lower) in _PAPERS.items():
            if upper <= len(near) and lower <= len(shank) and upper + lower < len(markers):
                kept = {*near[:upper], *_widest(shank, lower)}
                layouts[f"{word} markers"] = tuple(name for name in markers if name in kept)
    return layouts or without_each(markers)


def without(markers: Sequence[str], lost: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The one layout, by its name, that lacks these of the markers."""
    for name in lost:
        if name not in markers:
            raise unknown("marker", name, markers, "those to drop")
    return {f"without {', '.join(lost)}": tuple(name for name in markers if name not in lost)}


def without_each(markers: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The layouts that each lack one of the markers."""
    return {name: kept for lost in markers for name, kept in without(markers, [lost]).items()}


def _widest(points: Mapping[str, Floats], count: int) -> tuple[str, ...]:
    """The two points farthest apart, or the three that span the largest triangle."""
    if len(points) <= count:
        return tuple(points)

    def extent(names: tuple[str, ...]) -> float:
        edges = np.diff([points[name] for name in names], axis=0)
        return float(np.linalg.det(edges @ edges.T))

    return max(combinations(points, count), key=extent)


def _check(
    specimen: Specimen, tracked: Sequence[str], layouts: Mapping[str, Sequence[str]]
) -> None:
    if len(layouts) > MOST_LAYOUTS:
        raise OsteorigError(f"There are {len(layouts)} layouts. Name at most {MOST_LAYOUTS}.")
    for name, markers in layouts.items():
        check_markers(specimen, markers, f"layout '{name}'")
        if absent := [marker for marker in markers if marker not in tracked]:
            raise OsteorigError(
                f"Layout '{name}' needs {listing(absent)}, which this trial lacks or sets aside. "
                f"Choose from: {listing(tracked, 20)}."
            )
        if not markers:
            raise OsteorigError(f"Layout '{name}' has no marker left. Keep at least one.")


def _key_rows(full: Solution, every: int) -> list[int]:
    """Every so many of the frames that the full solve determines best, and the last of them."""
    known = np.isfinite(full.uncertainty.values).sum(axis=(1, 2))
    rows = np.flatnonzero(known >= np.median(known[np.isfinite(full.residuals).any(axis=1)]))
    if not every:
        return []
    first_in_block = np.unique((rows - rows[0]) // every, return_index=True)[1]
    return sorted({*rows[first_in_block].tolist(), int(rows[-1])})


def _compared(
    specimen: Specimen, name: str, full: Solution, own: Solution, keyed: list[int]
) -> Comparison:
    def column(tracks: JointTracks) -> Floats:
        return tracks.column(joint, dof)

    differences, left_open = {}, set()
    for joint in own.solved:
        for dof in specimen.joints[joint].free:
            series = column(own.angles) - column(full.angles)
            series[np.isinf(column(full.uncertainty))] = np.nan
            known = np.isfinite(series)
            if known.any():
                differences[joint, dof] = wrapped(series) if dof.startswith("r") else series
                if np.isinf(column(own.uncertainty)[known]).mean() > 0.5:
                    left_open.add((joint, dof))
    warnings = tuple(text for text in own.warnings if text not in full.warnings)
    frames = tuple(full.angles.frames[keyed].tolist())
    total = own.total_uncertainty or own.uncertainty
    deviations = {value: total.column(*value) for value in differences}
    return Comparison(
        name, own.markers, differences, deviations, frozenset(left_open), frames, warnings
    )


def _length(specimen: Specimen, comparisons: Sequence[Comparison]) -> tuple[float, str]:
    """The length of the first limb segment that is compared; or else the specimen's size.

    Unless its standard measures it, that is from its own joint to the farthest that it carries.
    """
    compared = {joint for comparison in comparisons for joint, _ in comparison.differences}
    for joint in specimen.joints.values():
        segment, start = specimen.segments[joint.child], specimen.mobile(joint)[:3, 3]
        below = (own for own in specimen.joints.values() if own.parent == segment.name)
        spans = [float(np.linalg.norm(specimen.fixed(own)[:3, 3] - start)) for own in below]
        spec = specimen.definition.segments.get(segment.name)
        measured = spec and any(form.directions for form in spec.forms.values())
        length = segment.length if measured else max(spans, default=0.0) or segment.length
        if joint.name in compared and joint.parent is not None and length:
            return length, segment.name
    return specimen.size, "the longest segment"
