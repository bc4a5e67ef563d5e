"""What a report shows of tracking in X-ray images."""

import numpy as np

from ..geometry.runs import runs
from ..kinematics.trial import STATUS_COLOURS, Source, Trial
from ..registration.result import Tracking
from ..xray.outlines import Outlined
from .page import Html, joined, note, number, table
from .plots import COLOURS, PAGE_WIDTH, label, picture, plotting

AID = (
    "Tracking in X-ray images is an aid that fills in what beads leave open. No real limb with "
    "bead truth has been tested. Check the outlines against the images."
)
_STATUSES = ("measured", "twist open", "lost")


def tracking_parts(trial: Trial, unit: str) -> Html:
    """Each bone's status over time and in sum, and the worst frame's images if there are any."""
    names = [n for n, own in zip(trial.bodies.names, trial.sources.T, strict=True) if own.any()]
    statuses = {name: np.array(trial.status(name)) for name in names}
    header: tuple[str, ...] = ("Segment", "Frames measured", "Twist open", "Lost")
    rows: list[list[object]] = [
        [name, *(int(np.sum(own == word)) for word in _STATUSES)] for name, own in statuses.items()
    ]
    parts = [note(AID), _strips(trial, statuses)]
    if not isinstance(trial, Tracking):
        return joined([*parts, table(header, rows)])
    for row, name in zip(rows, names, strict=True):
        column = trial.bodies.names.index(name)
        scores = trial.scores[trial.sources[:, column] == Source.TRACKED, column]
        row.append(number(float(np.median(scores)), 2) if len(scores) else None)
        row += [number(size, 2) if size else None for size in trial.floors.get(name, (0, 0))]
    header += ("Median score", "Least SD (°)", f"Least SD ({unit})")
    return joined([*parts, table(header, rows), _images(trial.pictures, names)])


def _strips(trial: Trial, statuses: dict[str, np.ndarray]) -> Html:
    from matplotlib.patches import Patch

    frames = trial.bodies.frames
    used = [
        w for w in STATUS_COLOURS if w in _STATUSES or any(w in own for own in statuses.values())
    ]
    with plotting(PAGE_WIDTH, 0.85 + 0.22 * len(statuses)) as figure:
        axes = figure.subplots()
        for row, own in enumerate(statuses.values()):
            for word in used:
                bars = [
                    (frames[run.start] - 0.5, run.stop - run.start) for run in runs(own == word)
                ]
                axes.broken_barh(bars, (row - 0.4, 0.8), color=STATUS_COLOURS[word])
        axes.set_yticks(range(len(statuses)), [*map(label, statuses)])
        axes.set(xlabel="frame", xlim=(frames[0] - 0.5, frames[-1] + 0.5))
        axes.locator_params(axis="x", integer=True)
        axes.invert_yaxis()
        keys = [Patch(color=STATUS_COLOURS[word], label=word) for word in used]
        figure.legend(handles=keys, loc="outside upper right", ncols=len(keys))
        return picture(figure, "Status of each bone in each frame. A lost bone has no pose.")


def _images(pictures: tuple[Outlined, ...], names: list[str]) -> Html:
    from matplotlib.lines import Line2D

    if not pictures:
        return Html()
    shown = [name for name in names if name in pictures[0].outlines]
    colours = {name: COLOURS[1:-1][index % 5] for index, name in enumerate(shown)}
    with plotting(PAGE_WIDTH, 0.5 + PAGE_WIDTH / len(pictures)) as figure:
        for axes, own in zip(figure.subplots(1, len(pictures)), pictures, strict=True):
            axes.imshow(np.sqrt(np.maximum(own.grey, 0.0)), cmap="gray")
            axes.autoscale(False)
            for name, lines in own.outlines.items():
                for line in lines:
                    axes.plot(*line.T, color=colours[name], linewidth=0.9)
            axes.set_title(label(own.title, 60))
            axes.set_axis_off()
        keys = [Line2D([], [], color=colour, label=label(name)) for name, colour in colours.items()]
        figure.legend(handles=keys, loc="outside lower center", ncols=min(len(keys), 6))
        return picture(figure, "The frame that matches worst. Each outline should hug its bone.")
