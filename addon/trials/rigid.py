"""Trials of rigid bodies: each segment fitted to its own beads, or moved as a file has it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import astuple, replace

import bpy
import numpy as np

from ...core.errors import OsteorigError, listing
from ...core.files.cameras import Camera
from ...core.geometry.tracks import BodyTracks, MarkerTracks
from ...core.kinematics.gaps import on_frames
from ...core.kinematics.trial import Source
from ...core.tracking.precision import BeadPair, Precision, precision
from ...core.tracking.rigid_trial import RigidSolution, fit_trial
from ...core.units import stated
from ..common.types import Collection
from ..rig.curves import Channel
from ..rig.handle import Rig
from ..rig.keys import baked_sources
from ..rig.markers import read_tracks
from ..rig.readback import read_motion
from ..rig.state import OSTEORIG_PG_trial
from ..scene.cameras import calibrations, trial_cameras

NO_RATE = "The file does not give this trial's frame rate. Type it under the list of trials."


def fit_shown(rig: Rig) -> RigidSolution:
    """Fit the bodies of the trial on screen to its markers, as it is set."""
    trial, tracks = rig.trial, read_tracks(rig)
    if trial.cutoff and not trial.rate:
        raise OsteorigError(NO_RATE)
    return fit_trial(
        rig.specimen,
        _in_use(tracks, trial),
        cameras=cameras_for(trial.refine, trial.scale),
        cutoff=trial.cutoff or json.loads(trial.cutoffs or "null"),
        noise=trial.noise or None,
        through_joints=trial.through_joints,
    )


def cameras_for(refine: bool, scale: float) -> list[Camera]:
    """The cameras to refine in, for markers that were multiplied by `scale`."""
    cameras = trial_cameras() if refine else []
    scaled = [camera.scaled(scale) for camera in cameras]
    return scaled if len(scaled) > 1 else []


def note_fit(rig: Rig, solution: RigidSolution) -> None:
    """Keep what the sidebar shows of a fit, and call each marker after the bead that it is."""
    trial, fit = rig.trial, solution.fit
    names = {pair.marker: pair.bead for pair in fit.match.pairs if pair.marker != pair.bead}
    for track in [track for track in trial.tracks if track.name in names]:
        track.name = names[track.name]
    if names or not trial.match:
        trial.match = "\n".join(fit.match.lines())
    for name, errors in zip(fit.bodies.names, fit.errors.T, strict=True):
        key, known = f"{name[:40]} error", np.isfinite(errors)
        rig.armature[key] = 0.0
        channel = Channel(f'["{bpy.utils.escape_identifier(key)}"]', 0, "Mean bead error")
        channel.write(rig.action, fit.bodies.frames[known], errors[known])
    trial.fits = "\n".join(fit.lines())
    trial.precision = json.dumps([astuple(pair) for pair in precision(fit.match).pairs])


def precision_of(rig: Rig) -> Precision | None:
    """The precision of the beads that the trial on screen was last fitted to."""
    pairs = tuple(BeadPair(*pair) for pair in json.loads(rig.trial.precision or "[]"))
    return Precision(pairs, stated(rig.specimen.unit)) if pairs else None


def with_others(
    rig: Rig, bodies: BodyTracks, sources: Mapping[str, Source], others: BodyTracks | None = None
) -> tuple[BodyTracks, dict[str, Source]]:
    """A motion and its sources, completed for baking.

    A segment that it leaves without a pose moves with its first bone that has one, or else as
    in `others`. By default those are the imported bodies of the trial on screen.
    """
    poses = {name: bodies[name] for name in bodies.names if np.isfinite(bodies[name]).any()}
    found = {name: sources[name] for name in poses}
    for part in rig.collection.osteorig.segments:
        if part.name in poses and part.part_of in rig.specimen.segments.keys() - poses.keys():
            poses[part.part_of], found[part.part_of] = poses[part.name], found[part.name]
    if others is None:
        imported = [name for name, own in baked_sources(rig).items() if own == Source.IMPORTED]
        others = read_motion(rig).only(imported) if set(imported) - set(poses) else None
    for name in [name for name in others.names if name not in poses] if others else ():
        assert others is not None
        poses[name] = on_frames(others[name], int(others.frames[0]), bodies.frames)
        found[name] = Source.IMPORTED
    if not poses:
        return bodies, dict(sources)
    return BodyTracks.on(bodies, poses, np.stack(list(poses.values()), axis=1)), found


def part_warnings(collection: Collection, posed: Mapping[str, Source]) -> list[str]:
    """A warning for each segment whose bones are rigid bodies of their own."""
    parts: dict[str, list[str]] = {}
    for segment in collection.osteorig.segments:
        if segment.part_of and segment.name in posed:
            parts.setdefault(segment.part_of, []).append(segment.body)
    return [
        f"On screen, {whole} moves as one. The motion of {listing(own)} is kept apart from it."
        for whole, own in parts.items()
    ]


def pose_digest(collection: Collection, trial: OSTEORIG_PG_trial) -> str:
    """A digest of all that decides where a trial's rigid bodies are, which joints do not."""
    segments = [own for own in collection.osteorig.segments if own.markers or own.virtual]
    beads = [(own.name, [m.point for m in own.markers], own.virtual) for own in segments]
    used = [track.name for track in trial.tracks if track.use]
    filtering = (trial.cutoff or trial.cutoffs) and (trial.cutoff, trial.cutoffs, trial.rate)
    state = collection.osteorig_rig
    shown = trial == state.trials[state.index]
    cameras = calibrations() if shown else [view.calibration for view in trial.views]
    cameras = cameras if trial.refine and len(cameras) > 1 else []
    return hashlib.sha256(
        repr((beads, used, filtering, cameras, trial.through_joints)).encode()
    ).hexdigest()[:16]


def _in_use(tracks: MarkerTracks, trial: OSTEORIG_PG_trial) -> MarkerTracks:
    """A bead that is set aside stays in the table, so that no other marker is taken for it."""
    values, rays = tracks.values.copy(), tracks.ray_values()
    aside = [not track.use for track in trial.tracks]
    values[:, aside] = rays[:, aside] = np.nan
    return replace(tracks, values=values).with_rays(rays)
