"""Opening any mix of a lab's files, each by the step that takes its kind."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import bpy

from ...core.errors import OsteorigError
from ...core.files.atomic import PathLike
from ...core.files.bodies import read_axes, read_bodies
from ...core.files.joints import read_joint_table
from ...core.files.kinds import possible_kinds
from ...core.files.layouts import KINDS
from ...core.files.points import trials_among
from ...core.files.xma import trial_names
from ...core.geometry.tracks import MarkerTracks, side_by_side
from ...core.kinematics.motion import full_values, poses_of
from ...core.progress import Steps, result_of
from ...core.study.provenance import ANGLES
from ...core.study.solving import read_trial
from ..bones.importing import import_bones
from ..bones.markers import import_beads
from ..common.numbers import given_rate
from ..common.types import Collection
from ..rig.build import rig_of
from ..rig.handle import find_rig
from ..rig.trials import bake_trial, on_timeline, visit
from ..scene import bodies, cameras, store
from ..scene.folders import state, trial_unit
from ..scene.properties import to_text
from ..scene.watch import current_specimen
from ..trials import opening as trials
from ..trials.importing import import_trial, importing, present

# What a file needs comes before it: cameras and beads pose the points.
ORDER = ("mesh", "camera", "beads", "project", "bodies", "points", "joints", "axes")

_ELSEWHERE = "Only a motion of a model that was exported from here can be played."


@dataclass(frozen=True)
class Choices:
    """What files may leave unsaid.

    Attributes:
        marionette: Whether points are solved through the joints, or each bone by itself.
        rate: Frames a second, in place of the files' own.
        unit: The unit of 3D points, in place of the files' own.
        zero: What a joint table's rotations count from.
        trial: Which trial of an XMALab project; by default, all.
        angle_unit: "degrees" or "radians", for Autoscoper's yaw, pitch and roll.
        filtered: Filter a project's poses at its own cutoffs.
        read_as: One of `ORDER`, for the files whose content could be more than one thing.
        rotation_order: As Maya names it, for axes that are given as six values.
    """

    marionette: bool = False
    rate: float | None = None
    unit: str | None = None
    zero: str = "reference"
    trial: str | None = None
    angle_unit: str | None = None
    filtered: bool = False
    read_as: str | None = None
    rotation_order: str | None = None


@dataclass
class Opened:
    """The files that were read, why each of the rest was not, and any warnings."""

    files: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def kinds_to_open(path: PathLike) -> tuple[str, ...]:
    """Which of `ORDER` a file may hold. Any other file is an error that says where it belongs."""
    kinds = possible_kinds(path)
    if kinds[0] not in ORDER:
        raise OsteorigError(f"{Path(path).name} holds {KINDS[kinds[0]]}. {_ELSEWHERE}")
    return kinds


def narrowed(kinds: tuple[str, ...], read_as: str | None) -> tuple[str, ...]:
    """The kinds that a file may still hold after the user's answer."""
    return tuple(kind for kind in kinds if kind == read_as) or kinds


def open_files(paths: Iterable[PathLike], choices: Choices) -> Opened:
    """Bring files into the scene. One that fails does not stop the rest, unless all fail."""
    return result_of(opening(paths, choices))


def opening(paths: Iterable[PathLike], choices: Choices) -> Steps[Opened]:
    """`open_files` in pieces. Cancelling keeps the files that are already open."""
    files, opened = [Path(path) for path in paths], Opened()
    by_kind: dict[str, list[Path]] = {kind: [] for kind in ORDER}
    doubts = {}
    for done, path in enumerate(files):
        yield done / len(files), f"Reading {path.name}"
        try:
            kind, *others = narrowed(kinds_to_open(path), choices.read_as)
        except OsteorigError as error:
            opened.failures.append(str(error))
            continue
        # Only axes have a rotation order to choose.
        if choices.rotation_order and "axes" in others:
            kind, others = "axes", []
        by_kind[kind].append(path)
        if others:
            doubts[path] = (
                f"{path.name} was taken for {KINDS[kind]}. If you meant "
                f"{' or '.join(KINDS[other] for other in others)}, open it again and set Read As."
            )
    rig = find_rig(store.active(bpy.context))
    if rig and by_kind["camera"] and (by_kind["points"] or by_kind["bodies"]):
        # Cameras that come with a trial are that trial's, not those of the one on screen.
        visit(rig, 0)
    for kind, own in by_kind.items():
        for group in _groups(kind, own):
            doubt = [doubts[path] for path in group if path in doubts]
            try:
                if kind == "points" and choices.marionette:
                    opened.warnings += yield from _solving(group, choices)
                else:
                    opened.warnings += _opener(kind, group, choices)()
                opened.files += group
                # Values under the names of the specimen's own joints leave no doubt.
                opened.warnings += doubt if kind != "joints" else []
            except OsteorigError as error:
                named = any(path.name in str(error) for path in group)
                cause = str(error) if named else f"{group[0].name}: {error}"
                opened.failures.append(" ".join([cause, *doubt]))
    if not opened.files:
        raise OsteorigError(opened.failures[0] if opened.failures else "Choose a file to open.")
    return opened


def play_joint_table(
    collection: Collection, path: PathLike, *, rate: float | None = None, zero: str = "reference"
) -> list[str]:
    """Make a marionette trial of a joint table or a `.mot` file, and return any warnings."""
    specimen, path = current_specimen(collection), Path(path)
    name = path.name.removesuffix(ANGLES) if path.name.endswith(ANGLES) else path.stem
    table = replace(read_joint_table(path, rate=rate), zero=zero)
    poses = on_timeline(name, poses_of(specimen, full_values(specimen, table)))
    bake_trial(rig_of(collection), name, poses)
    return list(poses.warnings)


def _groups(kind: str, paths: list[Path]) -> list[list[Path]]:
    """The files that open together. Each bone or marker of one trial may have its own."""
    if kind == "points":
        return trials_among(paths)
    return [paths] if kind == "bodies" and paths else [[path] for path in paths]


def _markers(paths: list[Path], rate: float | None, unit: str | None) -> tuple[MarkerTracks, str]:
    """One trial's markers, and its name: that of its file, or of its files' folder."""
    name = paths[0].absolute().parent.name if paths[1:] else paths[0].stem
    views = cameras.trial_cameras()
    return side_by_side([read_trial(path, rate, unit, views) for path in paths]), name


def _solving(paths: list[Path], choices: Choices) -> Steps[list[str]]:
    collection = store.active(bpy.context)
    if paths[1:]:
        tracks, name = _markers(paths, choices.rate, choices.unit)
        import_trial(collection, tracks, name=name)
        present(rig_of(collection))
    else:
        yield from importing(collection, paths, choices.rate, choices.unit)
    return list(rig_of(collection).trial.notes.splitlines())


def _opener(kind: str, group: list[Path], choices: Choices) -> Callable[[], list[str]]:
    collection, path = store.active(bpy.context), group[0]
    return {
        "mesh": partial(_open_mesh, path),
        "camera": partial(cameras.import_cameras, group),
        "beads": partial(_open_beads, collection, path, choices),
        "project": partial(_open_project, path, choices),
        "bodies": partial(_open_bodies, group, choices),
        "points": partial(_open_points, group, choices),
        "joints": partial(play_joint_table, collection, path, rate=choices.rate, zero=choices.zero),
        "axes": partial(_open_axes, path, choices),
    }[kind]


def _open_mesh(path: Path) -> list[str]:
    collection = bodies.host()
    import_bones(collection, [path])
    bodies.find_meshes(collection)
    if find_rig(collection) and not store.blocker(collection):
        rig_of(collection)
    return bodies.mesh_warnings(collection)


def _open_axes(path: Path, choices: Choices) -> list[str]:
    pose, notes = read_axes(path, choices.rotation_order)
    state().axes_files = to_text(json.loads(state().axes_files or "{}") | {path.name: pose})
    return [*notes, f"{path.name} holds axes. To use them, press New Joint in the Axes step."]


def _open_project(path: Path, choices: Choices) -> list[str]:
    notes = []
    for name in [choices.trial] if choices.trial else trial_names(path) or [""]:
        notes += trials.open_project(bodies.host(), path, name or None, filtered=choices.filtered)
    return list(dict.fromkeys(notes))


def _open_beads(collection: Collection, path: Path, choices: Choices) -> list[str]:
    if not choices.marionette:
        return bodies.import_ct_beads(bodies.host(), path)
    if collection is None:
        raise OsteorigError(store.NO_SPECIMEN)
    return list(import_beads(collection, path)[1])


def _open_bodies(paths: list[Path], choices: Choices) -> list[str]:
    each = [read_bodies(path, rate=choices.rate, angle_unit=choices.angle_unit) for path in paths]
    return trials.add_motion(bodies.host(), side_by_side(each), paths[0].stem)


def _open_points(paths: list[Path], choices: Choices) -> list[str]:
    settings = state()
    tracks, name = _markers(
        paths, choices.rate or given_rate(settings.rate), choices.unit or trial_unit()
    )
    settings.trial_unit = choices.unit or settings.trial_unit
    how = {"cutoff": settings.cutoff or None, "refine": settings.refine}
    return trials.add_markers(bodies.host(), tracks, name, **how)
