"""Bringing marker trials onto the marionette."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.anatomy.specimen import Specimen
from ...core.errors import OsteorigError
from ...core.files.atomic import PathLike
from ...core.geometry.tracks import MarkerTracks
from ...core.progress import Steps, result_of, share_of
from ...core.rigging.layout import marker_layout, usual_markers
from ...core.study.solving import read_trial
from ...core.tracking.marionette.inputs import usable_tracks
from ...core.tracking.marionette.settings import SolveSettings
from ...core.tracking.marionette.solution import Solution
from ...core.tracking.marionette.solve import solve_steps
from ..common.objects import hide_default_cube, to_object_mode
from ..common.types import Collection
from ..rig import live
from ..rig.build import rig_of
from ..rig.curves import store_arrays
from ..rig.handle import Rig
from ..rig.markers import store_tracks
from ..rig.operators import hide_relationships
from ..rig.trials import add_trial, frame_trial, on_timeline
from ..scene.cameras import trial_cameras
from ..scene.watch import current_specimen
from .solving import apply_solution

Source = PathLike | MarkerTracks


@dataclass(frozen=True, eq=False)
class _Read:
    """A trial that is ready for the scene. It is solved if live IK could not start otherwise."""

    name: str
    path: str
    tracks: MarkerTracks
    start: Solution | None


def import_trial(
    collection: Collection,
    source: Source,
    *,
    rate: float | None = None,
    unit: str | None = None,
    name: str | None = None,
) -> Any:
    """Add a trial, show it and return it. Its markers become objects that drive the bones live.

    The marionette is built if need be.

    Args:
        source: A file of marker positions, or the tracks themselves.
        rate: A file's frames per second, where it does not state them.
        unit: A file's length unit, where it is neither stated nor the specimen's.
        name: By default, the file's.
    """
    specimen = current_specimen(collection)
    _add(collection, [result_of(_reading(specimen, source, rate, unit, name))])
    return rig_of(collection).trial


def importing(
    collection: Collection, paths: Sequence[PathLike], rate: float | None, unit: str | None
) -> Steps[list[str]]:
    """Import several files in short pieces, and return why each bad one was left out."""
    specimen, trials, failures = current_specimen(collection), [], []
    if not specimen.markers:
        raise OsteorigError("Place markers first, in the Markers step.")
    for done, path in enumerate(paths):
        try:
            work = _reading(specimen, path, rate, unit, None)
            trials.append((yield from share_of(work, done / len(paths), (done + 1) / len(paths))))
        except OsteorigError as error:
            name = Path(path).name
            failures.append(str(error) if name in str(error) else f"{name}: {error}")
    if not trials:
        raise OsteorigError(failures[0] if failures else "Choose a file of marker positions.")
    _add(collection, trials)
    present(rig_of(collection))
    return failures


def present(rig: Rig) -> None:
    """Turn the sidebar and the view to the trial that was just opened."""
    rig.scene.osteorig.step = "trials"
    to_object_mode()
    hide_default_cube()
    hide_relationships()
    rig.replay()
    frame_trial(rig)


def _reading(
    specimen: Specimen, source: Source, rate: float | None, unit: str | None, name: str | None
) -> Steps[_Read]:
    path = "" if isinstance(source, MarkerTracks) else str(Path(source).absolute())
    name = name or Path(path).stem or "Trial"
    yield 0.0, f"Reading {name}"
    tracks = (
        source
        if isinstance(source, MarkerTracks)
        else read_trial(source, rate, unit, trial_cameras())
    )
    tracks = on_timeline(name, tracks)
    tracks, start = usable_tracks(specimen, tracks, SolveSettings()), None
    if marker_layout(specimen, usual_markers(tracks)).needs_start:
        start = yield from share_of(solve_steps(specimen, tracks), text=f"Solving {name}")
    return _Read(name, path, tracks, start)


def _add(collection: Collection, trials: Sequence[_Read]) -> None:
    rig = rig_of(collection)
    for read in trials:
        trial = add_trial(rig, read.name, read.tracks.frames, read.tracks.rate, read.tracks.start)
        trial.source, trial.notes = read.path, "\n".join(read.tracks.warnings)
        store_tracks(rig, read.tracks)
        store_arrays(rig.action, "baked", {}, first=trial.first)
        if read.start:
            apply_solution(rig, read.start, SolveSettings())
        live.follow(rig, usual_markers(read.tracks))
