"""One trial's joint values and marker residuals over time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..anatomy.labels import listed_dofs
from ..anatomy.specimen import Specimen
from ..anatomy.standard import split_side
from ..geometry.arrays import Bools, Floats
from ..geometry.runs import runs
from ..geometry.tracks import JointTracks, MarkerTracks
from .page import Html
from .panels import Panel, add_legend, colour_of, panel_grid, panels_of
from .plots import PAGE_WIDTH, label, picture, plotting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BINS = 300
_FLAG, _FLAG_TEXT = "#f9d3d6", "#a4161a"


def shown_series(
    specimen: Specimen, angles: JointTracks, uncertainty: JointTracks | None
) -> list[tuple[str, str]]:
    """The (joint, degree of freedom) pairs worth a plot: those that were free to change.

    A hinge's offset is left out, as it merely follows from rz.
    """
    shown = []
    for joint in angles.names:
        dofs = [
            dof
            for dof in listed_dofs(specimen.joint(joint))
            if np.isfinite(angles.column(joint, dof)).any()
        ]
        if uncertainty is not None:
            dofs = [dof for dof in dofs if (uncertainty.column(joint, dof) != 0).any()]
            if specimen.joint(joint).rolls and "tz" not in dofs:
                dofs = [dof for dof in dofs if dof[0] == "r"]
        shown += [(joint, dof) for dof in dofs]
    return shown


def angle_plots(
    specimen: Specimen,
    angles: JointTracks,
    uncertainty: JointTracks | None,
    series: list[tuple[str, str]],
) -> Html:
    """Each of `series` over time, with its band and its undetermined stretches."""
    from matplotlib.patches import Patch

    panels, (times, x_label) = panels_of(specimen, series), _clock(angles)
    if not panels:
        return Html()
    caption = "Joint values. A break in a line is an untracked frame."
    keys = {}
    if uncertainty is not None:
        caption += " A band is two standard deviations of the total uncertainty each way."
        if any(np.isinf(uncertainty.column(*pair)).any() for pair in series):
            keys["not_determined"] = Patch(color=_FLAG)
            caption += " A dotted line on pink is not a measurement: the data do not determine it."
    with panel_grid(len(panels), x_label) as (figure, cells):
        for panel, axes in zip(panels, cells, strict=True):
            panel.decorate(axes, specimen.unit, _draw(axes, panel, times, angles, uncertainty))
        add_legend(figure, (joint for joint, _ in series), **keys)
        return picture(figure, caption)


def residual_plot(tracks: MarkerTracks, residuals: Floats, unit: str) -> Html:
    """Every marker's residual (F, M) over time, as colour."""
    import matplotlib

    (times, x_label), count = _clock(tracks), len(tracks.names)
    height = 0.55 + 0.16 * max(count, 5)
    with plotting(PAGE_WIDTH, height, fit=False) as figure:
        bottom, tall = 0.45 / height, 1.0 - 0.55 / height
        axes = figure.add_axes((0.17, bottom, 0.73, tall))
        image = axes.imshow(
            _binned(residuals, np.fmax).T,
            cmap=matplotlib.colormaps["viridis"].resampled(12).with_extremes(bad="white"),
            vmin=0.0,
            extent=(*_limits(times), count - 0.5, -0.5),
            aspect="auto",
            interpolation="nearest",
        )
        # Plain text is several times quicker to draw than a tick.
        axes.yaxis.set_visible(False)
        for row, name in enumerate(tracks.names):
            place = axes.get_yaxis_transform()
            axes.text(-0.006, row, label(name), transform=place, ha="right", va="center")
        axes.set_xlabel(x_label)
        scale = figure.add_axes((0.91, bottom, 0.012, tall))
        figure.colorbar(image, cax=scale, format="{x:.3g}", label=f"residual ({unit})")
        return picture(
            figure,
            "Marker residuals. Each is the distance from a tracked marker to its bead on the "
            "solved bone. White is untracked or set aside.",
        )


def _draw(
    axes: Axes, panel: Panel, times: Floats, angles: JointTracks, uncertainty: JointTracks | None
) -> list[float]:
    """Draw one panel, and return the values that it must reach."""
    middles = (_binned(times, np.fmin) + _binned(times, np.fmax)) / 2.0
    reach, flags = [], []
    for joint in panel.joints:
        values, colour = angles.column(joint.name, panel.dof), colour_of(joint.name)
        sd = uncertainty.column(joint.name, panel.dof) if uncertainty else np.zeros_like(values)
        unknown = np.isinf(sd) & np.isfinite(values)
        measured, sd = np.where(unknown, np.nan, values), np.where(unknown, np.nan, sd)
        dots = "." if len(times) < 30 else ""
        axes.plot(times, measured, color=colour, marker=dots)
        low, high = _binned(measured - 2.0 * sd, np.fmin), _binned(measured + 2.0 * sd, np.fmax)
        if uncertainty is not None:
            axes.fill_between(middles, low, high, color=colour, alpha=0.3, linewidth=0)
        if unknown.any():
            axes.plot(times, np.where(unknown, values, np.nan), ":", color=colour, marker=dots)
            _shade(axes, times, _binned(unknown * 1.0, np.fmax) > 0)
            share = max(unknown.sum() / np.isfinite(values).sum(), 0.01)
            flags.append(f"{split_side(joint.name)[1]} {share:.0%}".strip())
        typical = 2.0 * np.median(sd[np.isfinite(sd)]) if np.isfinite(sd).any() else 0.0
        reach += [np.nanmin(values) - typical, np.nanmax(values) + typical]
    axes.set_xlim(_limits(times))
    if flags:
        text = "not determined: " + ", ".join(flags)
        axes.set_title(text, loc="right", y=1.0, pad=4, size=7.5, color=_FLAG_TEXT)
    return [float(value) for value in reach]


def _shade(axes: Axes, times: Floats, flagged: Bools) -> None:
    """Tint the background of the flagged bins."""
    edges = np.linspace(*_limits(times), len(flagged) + 1)
    bars = [(edges[run.start], edges[run.stop] - edges[run.start]) for run in runs(flagged)]
    axes.broken_barh(bars, (0, 1), transform=axes.get_xaxis_transform(), color=_FLAG, zorder=0)


def _binned(values: Floats, extreme: np.ufunc) -> Floats:
    """The extreme of each pixel's worth of frames, so that no spike is lost."""
    starts = np.unique(np.linspace(0, len(values), _BINS, endpoint=False).astype(int))
    return extreme.reduceat(values, starts, axis=0)


def _clock(tracks: JointTracks | MarkerTracks) -> tuple[Floats, str]:
    return (tracks.times, "time (s)") if tracks.rate else (tracks.frames * 1.0, "frame")


def _limits(times: Floats) -> tuple[float, float]:
    half = (times[1] - times[0]) / 2.0 if len(times) > 1 else 0.5
    return times[0] - half, times[-1] + half
