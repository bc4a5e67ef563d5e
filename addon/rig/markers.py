"""Marker objects, and the keys that carry them through a trial."""

from typing import Any

import bpy
import numpy as np

from ...core.geometry.arrays import Floats, Ints
from ...core.geometry.tracks import MarkerTracks
from ...core.kinematics.gaps import on_frames
from .. import compat
from ..common.objects import in_scene
from . import looks
from .bones import drive
from .curves import Channel, load_arrays, store_arrays
from .handle import Rig

TRACKED = '["tracked"]'
_RAYS = "rays"
_LOCATION = [Channel("location", axis, "position") for axis in range(3)]
_TRACKED = Channel(TRACKED, 0, "gaps")


def store_tracks(rig: Rig, tracks: MarkerTracks) -> None:
    """Give the trial on screen these markers, named after their beads. A gap has no keys.

    Where one camera alone sees a marker it has none either, and its rays are kept with its keys.
    """
    trial = rig.trial
    trial.tracks.clear()
    for name, rays in zip(tracks.names, tracks.ray_values().swapaxes(0, 1), strict=True):
        seen, by_one = np.isfinite(tracks[name]).all(axis=1), np.isfinite(rays).any()
        if seen.any() or by_one:
            track = trial.tracks.add()
            track.name, track.residual = name, -1.0
            track.action = bpy.data.actions.new(f"{trial.name}: {name}")
            for channel, series in zip(_LOCATION, tracks[name][seen].T, strict=True):
                channel.write(track.action, tracks.frames[seen], series)
            if by_one:
                store_arrays(track.action, _RAYS, {_RAYS: rays}, first=int(tracks.frames[0]))
    show_markers(rig)


def read_tracks(rig: Rig) -> MarkerTracks:
    """The markers of the trial on screen as they are keyed now. A frame with no key is a gap."""
    trial, frames = rig.trial, rig.frames
    paths = [_path(track.action, frames) for track in trial.tracks]
    values = np.stack(paths, axis=1) if paths else np.empty((len(frames), 0, 3))
    unit = rig.specimen.unit
    tracks = MarkerTracks(trial.tracks.keys(), values, frames, rig.rate, unit, start=rig.start)
    rays = np.full((*values.shape[:2], 2, 3), np.nan)
    for column, track in enumerate(trial.tracks):
        stored, notes = load_arrays(track.action, _RAYS)
        if stored:
            rays[:, column] = on_frames(stored[_RAYS], notes["first"], frames)
    return tracks.with_rays(rays)


def marker_object(rig: Rig, name: str) -> Any:
    """The object that shows a marker; None if there is none."""
    bead = rig.state.beads.get(name)
    return bead.object if bead and in_scene(bead.object) else None


def tracked_now(rig: Rig) -> list[str]:
    """The markers in use that are tracked in the current frame."""
    used = (track.name for track in rig.trial.tracks if track.use)
    return [name for name in used if (item := marker_object(rig, name)) and item["tracked"] > 0.5]


def show_markers(rig: Rig) -> None:
    """Put the markers of the trial on screen in the scene, and all others out of sight."""
    tracks, frames = rig.trial.tracks, np.arange(rig.frames[0] - 1, rig.frames[-1] + 2)
    for name in dict.fromkeys([*tracks.keys(), *rig.state.beads.keys()]):
        item = _ensure(rig, name) if name in tracks else marker_object(rig, name)
        if item is None:
            continue
        action = tracks[name].action if name in tracks else None
        if action:
            _TRACKED.write_steps(action, frames, np.isfinite(_path(action, frames)).all(axis=1))
        item["tracked"] = 0.0
        compat.assign_action(item, action)
        item.hide_viewport = action is None
        item.update_tag()


def _path(action: Any, frames: Ints) -> Floats:
    path = np.full((len(frames), 3), np.nan)
    for axis, channel in enumerate(_LOCATION):
        keyed, values, _ = channel.keys(action)
        rows = np.rint(keyed).astype(int) - frames[0]
        inside = (rows >= 0) & (rows < len(frames))
        path[rows[inside], axis] = values[inside]
    path[~np.isfinite(path).all(axis=1)] = np.nan
    return path


def _radius(rig: Rig) -> float:
    if rig.specimen.markers:
        return 0.022 * rig.specimen.size
    keyed = ([own.keys(track.action)[1] for own in _LOCATION] for track in rig.trial.tracks)
    starts = [[values[0] for values in own] for own in keyed if len(own[0])] or [[0.0] * 3]
    return 0.012 * float(np.linalg.norm(np.ptp(starts, axis=0))) or 0.1


def _ensure(rig: Rig, name: str) -> Any:
    beads = rig.state.beads
    if name not in beads:
        beads.add().name = name
    item = beads[name].object
    if item is None:
        label = f"{name} marker" if name in bpy.data.objects else name
        item = beads[name].object = bpy.data.objects.new(label, looks.bead())
        item.show_in_front = True
        item.lock_rotation = item.lock_scale = (True,) * 3
        item["tracked"] = 0.0
        size = f"{_radius(rig):.4g}*tracked"
        for axis in range(3):
            drive(item, "scale", size, axis, tracked=(item, TRACKED))
    if not in_scene(item):
        rig.collection.objects.link(item)
    item.parent = rig.armature
    item.matrix_parent_inverse.identity()
    return item
