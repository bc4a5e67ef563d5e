"""One trial, reduced to what a report shows of it."""

from dataclasses import dataclass, replace

import numpy as np

from ..anatomy.joint import Joint
from ..anatomy.sides import compare_sides
from ..anatomy.specimen import Specimen
from ..errors import listing
from ..geometry.arrays import Floats
from ..geometry.tracks import JointTracks
from ..kinematics.angles import cosine_corrected, with_zero
from ..kinematics.trial import Trial
from ..tracking.marionette.chain import joints_above
from .budget import budget_tables
from .page import Html, folded, joined, number, paragraph, table, warning_list
from .specimen_tables import side_table
from .strides import find_strides, normalise
from .tracking import tracking_parts
from .trial_plots import angle_plots, residual_plot, shown_series

_MOST_POSES = 500
_ROTATIONS = ("rz", "ry", "rx")


@dataclass(frozen=True)
class TrialDigest:
    """A trial's part of a report. It is small and fit for JSON, so that a worker can make it.

    Attributes:
        markup: The trial's own plots and tables, as HTML.
        rms, noise: Of the marker residuals; NaN where there were no markers.
        undetermined: The joints with a value that the markers leave open in some frame.
        poses: By joint, a sample of its measured poses as `rz cos ry, ry, rx`, or likewise in
            its own order.
        widest: The measured angle with the largest median total SD, and that SD; or nothing.
        strides: By joint and rotation, each stride at 0 to 100 percent.
    """

    markup: str
    frames: int
    markers: int
    rms: float
    noise: float
    undetermined: list[str]
    warnings: list[str]
    poses: dict[str, list[list[float]]]
    strides: dict[str, dict[str, list[list[float]]]]
    widest: str = ""


def digest(
    specimen: Specimen,
    trial: Trial | JointTracks,
    *,
    zero: str = "reference",
    convert: bool = False,
) -> TrialDigest:
    """Draw and summarise a trial, or bare angles, whose rotations count from `zero`.

    With `convert`, they count from where the angles say, and are brought to `zero`.
    """
    solution = trial if isinstance(trial, Trial) else None
    angles = trial.angles if isinstance(trial, Trial) else trial
    angles = with_zero(specimen, angles, zero) if convert else replace(angles, zero=zero)
    uncertainty = solution.uncertainty if solution else None
    total = solution.total_uncertainty if solution else None
    if total and uncertainty:
        total = replace(total, values=np.maximum(total.values, uncertainty.values))
    series = shown_series(specimen, angles, uncertainty)
    values = angles.values
    if uncertainty is not None:
        values = np.where(np.isinf(uncertainty.values), np.nan, values)
    measured = replace(angles, values=values)
    messages = list(dict.fromkeys([*trial.warnings, *angles.warnings]))
    absent = [name for name in specimen.jcs if name not in {joint for joint, _ in series}]
    parts = [
        warning_list(messages),
        tracking_parts(solution, specimen.unit) if solution and solution.is_tracked else "",
        budget_tables(specimen, solution) if solution else "",
        angle_plots(specimen, angles, total or uncertainty, series),
        paragraph(f"Not measured in this trial: {listing(absent, 40)}.") if absent else "",
        table(("Segment", "Its pose is", "In"), solution.provenance()) if solution else "",
        _marker_parts(solution, specimen.unit) if solution and solution.markers else "",
        _folded(
            "Ranges and precision", _range_table(specimen, measured, total or uncertainty, series)
        ),
        _folded("Left and right in this trial", _sides(specimen, measured)),
    ]
    widest = solution.least_certain if solution else None
    return TrialDigest(
        markup=joined(parts).markup,
        frames=len(angles.frames),
        markers=len(solution.markers) if solution else 0,
        rms=solution.rms if solution else np.nan,
        noise=float(solution.noise) if solution else np.nan,
        undetermined=_undetermined(uncertainty, series),
        warnings=messages,
        poses=_poses(specimen, measured, series),
        strides=_strides(specimen, measured, series),
        widest="{} {}: {:.2g}°".format(*widest) if widest else "",
    )


def _folded(title: str, content: Html) -> Html:
    return folded(title, content) if content.markup else content


def _undetermined(uncertainty: JointTracks | None, series: list[tuple[str, str]]) -> list[str]:
    if uncertainty is None:
        return []
    return list(dict.fromkeys(j for j, dof in series if np.isinf(uncertainty.column(j, dof)).any()))


def _sides(specimen: Specimen, measured: JointTracks) -> Html:
    anatomy = {row.quantity for row in compare_sides(specimen)}
    return side_table(r for r in compare_sides(specimen, measured) if r.quantity not in anatomy)


def _marker_parts(solution: Trial, unit: str) -> Html:
    rows = []
    for name, residuals in zip(solution.markers, solution.residuals.T, strict=True):
        seen = residuals[np.isfinite(residuals)]
        if len(seen):
            worst = int(solution.tracks.frames[np.nanargmax(residuals)])
            rows.append((name, len(seen), np.sqrt(np.mean(seen**2)), seen.max(), worst))
    header = ("Marker", "Frames used", f"RMS ({unit})", f"Largest ({unit})", "In frame")
    plot = residual_plot(solution.tracks, solution.residuals, unit)
    return joined([plot, _folded("Residuals by marker", table(header, rows))])


def _range_table(
    specimen: Specimen,
    measured: JointTracks,
    uncertainty: JointTracks | None,
    series: list[tuple[str, str]],
) -> Html:
    rows = []
    for joint, dof in series:
        known = np.isfinite(measured.column(joint, dof))
        values = measured.column(joint, dof)[known]
        spread = [values.min(), values.mean(), values.max()] if known.any() else [np.nan] * 3
        sd: float = np.nan
        if uncertainty is not None:
            sd = float(np.median(uncertainty.column(joint, dof)[known])) if known.any() else np.inf
        rise = specimen.joint(joint).labels.get(dof, ("",))[0]
        unit = "°" if dof in _ROTATIONS else specimen.unit
        rows.append((joint, f"{dof} ({unit})", rise, len(values), *spread, number(sd, 2)))
    header = ("Joint", "Value", "A rise is", "Frames measured", "Least", "Mean", "Greatest")
    return table((*header, "Median total SD"), rows, digits=4)


def _poses(
    specimen: Specimen, measured: JointTracks, series: list[tuple[str, str]]
) -> dict[str, list[list[float]]]:
    """Cosine-corrected poses (Gatesy et al. 2022) of the joints that turn about several axes."""
    measured, poses = with_zero(specimen, measured, "reference"), {}
    for name in measured.names:
        joint = specimen.joint(name)
        if joint.parent is None or sum((name, dof) in series for dof in _ROTATIONS) < 2:
            continue
        points = cosine_corrected(joint, measured[name])
        points = points[np.isfinite(points).all(axis=1)]
        if len(points):
            poses[name] = _plain(points[:: -(-len(points) // _MOST_POSES)])
    return poses


def _strides(
    specimen: Specimen, measured: JointTracks, series: list[tuple[str, str]]
) -> dict[str, dict[str, list[list[float]]]]:
    """Each joint's rotations, cut into the cycles of the joint that leads it."""
    curves: dict[str, dict[str, list[list[float]]]] = {}
    for name, dof in series:
        first = _leader(specimen, specimen.joint(name))
        if dof in _ROTATIONS and first is not None and first.name in measured.names:
            strides = find_strides(measured.column(first.name, first.rotations[0]))
            cut = normalise(measured.column(name, dof), strides)
            if np.isfinite(cut).any():
                curves.setdefault(name, {})[dof] = _plain(cut[np.isfinite(cut).any(axis=1)])
    return curves


def _leader(specimen: Specimen, joint: Joint) -> Joint | None:
    """The joint whose cycles another shares; None for a root.

    It is the nearest `cycle` joint at or above it, or else the only one below it, or else the
    topmost joint of its chain. A measure leads itself.
    """
    if joint.parent is None or joint.name in specimen.measures:
        return joint if joint.parent else None
    above = [specimen.joints[name] for name in joints_above(specimen, [joint.child])[1:]]
    marked = [own for own in specimen.joints.values() if own.cycle]
    below = [own for own in marked if joint.name in joints_above(specimen, [own.child])]
    return next(
        (own for own in above[::-1] if own.cycle), below[0] if len(below) == 1 else above[0]
    )


def _plain(values: Floats) -> list[list[float]]:
    return np.round(values, 3).tolist()
