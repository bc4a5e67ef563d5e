"""Checks of the set-up: a few frames are refitted another way, to see whether they match better."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..anatomy.play import Play, held
from ..errors import listing
from ..geometry.arrays import Floats
from ..geometry.sampling import sample_rows
from ..geometry.transforms import DOFS, normalised, wrapped
from ..geometry.twists import twist_between
from ..progress import Steps
from ..tracking.marionette.chain import Chain
from .fitter import FINE, MIDDLE, Fit, Fitter, Shot
from .setting import Setting
from .snapping import Found

_FRAMES = 3
_MOST_STEPS = 5
_RISE = 0.03  # Of the mean score.
_RISE_ON_BEADS, _RISE_OF_A_BONE = 0.08, 0.06
_SHIFTS = (2, 4, 8, 16)  # In the finest working pixels.


@dataclass(frozen=True, eq=False)
class Doubt:
    """A warning, and by bone the turn in radians and the shift (2,) that heeding it would bring."""

    warning: str
    changes: Mapping[str, Floats]


@dataclass(frozen=True, eq=False)
class Checked:
    """What the checks found.

    Attributes:
        doubt: What is wrong with the set-up, if anything.
        play: What the images show in the joints' held values.
        unsettled: By bone, its twists (K, 6) from the finest resolution to the one before.
    """

    doubt: Doubt | None
    play: Play
    unsettled: Mapping[str, Floats] = field(default_factory=dict)


def checking(setting: Setting, found: Mapping[int, Found]) -> Steps[Checked]:
    """Look for a camera that is late or shifted, and for joints that hold bones off the images."""
    most = max(len(own.fit.matches) for own in found.values())
    fits = {f: own.fit for f, own in sorted(found.items()) if 2 * len(own.fit.matches) > most}
    frames = [[*fits][row] for row in sample_rows(len(fits), _FRAMES)]
    usual = [(shot, fits[shot.frame]) for shot in filter(None, map(setting.shot, frames))]
    doubt = yield from _late(setting, fits)
    doubt = doubt or (yield from _shifted(setting.fitter, usual))
    jointed = yield from _jointed(setting, usual)
    coarser = yield from _refitted(setting.fitter, usual)
    unsettled = _twists([fit for _, fit in usual], coarser)
    return Checked(doubt or jointed.doubt, jointed.play, unsettled)


def _late(setting: Setting, fits: Mapping[int, Fit]) -> Steps[Doubt | None]:
    """Whether a camera matches better a frame off, where the bones move fastest."""
    fitter, recording = setting.fitter, setting.recording
    speeds = {
        f: _speed(fitter, fits[f - 1], fits[f + 1]) for f in fits if {f - 1, f + 1} <= fits.keys()
    }
    frames: list[int] = []
    for frame in sorted((f for f in speeds if speeds[f] > 1), key=lambda f: -speeds[f]):
        frames += [frame] * all(abs(frame - other) > 3 for other in frames)
        if len(frames) == _FRAMES:
            break
    shots = {f: setting.shot(f) for frame in frames for f in (frame - 1, frame, frame + 1)}
    views, trials = range(len(recording.videos)), []
    for moved in [*([view] for view in views[1:]), *[views] * bool(fitter.chain.markers)]:
        scores = {}
        for by in (0, -1, 1) if frames else ():
            pairs = []
            for frame in frames:
                shot, other = shots[frame], shots[frame + by]
                assert shot and other
                images = [(other if view in moved else shot).images[view] for view in views]
                shot = replace(shot, images=images)
                pairs.append((shot if moved is views else shot.without_markers(), fits[frame]))
            scores[by] = yield from _refitted(fitter, pairs)
        rise = _RISE_ON_BEADS if moved is views else _RISE
        trials += [
            (gain, moved, by, scores)
            for by in (-1, 1)
            if scores and (gain := _mean(scores[by]) / _mean(scores[0])) > 1 + rise
        ]
        if trials:
            break
    if not trials:
        return None
    _, moved, by, scores = max(trials, key=lambda own: own[0])
    names = [video.camera.name for video in recording.videos]
    whose, against = (
        ("the cameras", "the markers")
        if moved is views
        else (f"'{names[moved[0]]}'", f"'{names[0]}'")
    )
    return Doubt(
        f"The images of {whose} seem to be one frame {'late' if by > 0 else 'early'} against "
        f"{against}: the bones match better with the {'next' if by > 0 else 'previous'} ones. "
        "Check how they are numbered, or their First Frame, and track again.",
        _changes(scores[0], scores[by]),
    )


def _speed(fitter: Fitter, before: Fit, after: Fit) -> float:
    """How far the fastest bone's centre moves in a frame, in its finest working pixels."""
    return max(
        (
            float(np.linalg.norm((pose - after.matches[name][0])[:3, 3]))
            / 2
            / fitter.models[name].grain
            for name, (pose, _) in before.matches.items()
            if name in after.matches
        ),
        default=0.0,
    )


def _shifted(fitter: Fitter, usual: Sequence[tuple[Shot, Fit]]) -> Steps[Doubt | None]:
    """Whether a camera matches better when it is moved across the plane of the two sources.

    A shift within that plane only moves the whole animal.
    """
    usual = [(shot.without_markers(), fit) for shot, fit in usual]
    if not usual:
        return None
    cameras, step = (
        [own.camera for own in usual[0][0].images],
        min(m.step for m in fitter.models.values()),
    )
    place = np.mean([pose[:3, 3] for pose, _ in usual[0][1].matches.values()], axis=0)
    best = first = yield from _refitted(fitter, usual)
    for view, camera in list(enumerate(cameras))[1:]:
        up = np.cross(place - cameras[0].centre, place - camera.centre)
        way, shift = normalised(camera.rotation[:2] @ up) * step, 0
        for sign in (1, -1):
            for size in _SHIFTS if not shift else ():
                lens = camera.intrinsics.copy()
                lens[:2, 2] += sign * size * way
                moved = replace(camera, intrinsics=lens)
                pairs = [
                    (shot.through(view, moved), fit)
                    for (shot, _), fit in zip(usual, best, strict=True)
                ]
                tried = yield from _refitted(fitter, pairs)
                if _mean(tried) <= _mean(best):
                    break
                best, shift = tried, size * step
        if _mean(best) > (1 + _RISE) * _mean(first):
            return Doubt(
                f"The cameras '{cameras[0].name}' and '{camera.name}' disagree: the bones match "
                f"better with one of them shifted by about {shift} pixels. A camera may have been "
                "bumped since it was calibrated, or its images cropped or not undistorted.",
                _changes(first, best),
            )
    return None


def _jointed(setting: Setting, usual: Sequence[tuple[Shot, Fit]]) -> Steps[Checked]:
    """Whether bones match better when no joint holds them, and how far the joints then give."""
    fitter, chain = setting.fitter, setting.fitter.chain
    if all(link.joint.free == DOFS and not link.joint.limits for link in chain.links):
        return Checked(None, {})
    joints = {
        name: replace(joint, free=DOFS, limits={}, play={})
        for name, joint in setting.specimen.joints.items()
    }
    names = [link.joint.name for link in chain.links]
    free = Chain(
        replace(setting.specimen, joints=joints), chain.markers, joints=names, scale=chain.scale
    )
    loose = replace(setting, fitter=Fitter(free, fitter.models, fitter.noise))
    starts = []
    for shot, fit in usual:
        poses = {name: fitter.of_mesh(name, pose) for name, pose in fitter.poses(fit.state).items()}
        starts.append((shot, replace(fit, state=loose.state_of(None, poses))))
    after = yield from _refitted(loose.fitter, starts, (MIDDLE, FINE))
    before = [fit for _, fit in usual]
    off = [
        name
        for name in fitter.models
        if sum(own.score(name) for own in after)
        > (1 + _RISE_OF_A_BONE) * sum(own.score(name) for own in before)
    ]
    play = _play(loose, chain, after)
    if not off:
        return Checked(None, play)
    changes = _changes(before, after)
    doubt = Doubt(
        f"The joints hold {listing(off)} off the images, by up to "
        f"{np.degrees(max(changes[name][0] for name in off)):.0f} degrees and "
        f"{max(changes[name][1] for name in off):.2g} {setting.specimen.unit}. Free more of their "
        "values or declare their play, and track again.",
        {name: changes[name] for name in off},
    )
    return Checked(doubt, play)


def _play(loose: Setting, chain: Chain, fits: Sequence[Fit]) -> Play:
    """By how much the held values of a chain's joints stray in free fits of both their bones."""
    play = {}
    for link, free in zip(chain.links, loose.fitter.chain.links, strict=True):
        joint = link.joint
        states = [fit.state for fit in fits if {joint.parent, joint.child} <= fit.matches.keys()]
        if states and held(joint):
            values = np.hstack(states)[free.span]
            if joint.rolls:
                values[:2] = joint.rolled(values[0], values[1], link.rest[5] - values[5])
            away = (values.T - link.rest) * chain.units
            away[:, 3:] = wrapped(away[:, 3:])
            sizes = dict(zip(DOFS, np.sqrt(np.mean(away**2, axis=0)).tolist(), strict=True))
            play[joint.name] = {dof: sizes[dof] for dof in held(joint) if dof not in joint.play}
    return play


def _refitted(
    fitter: Fitter, pairs: Iterable[tuple[Shot, Fit]], levels: Sequence[int] = (MIDDLE,)
) -> Steps[list[Fit]]:
    fits = []
    for shot, start in pairs:
        yield 0.0, "Checking the cameras and the joints"
        fit = start
        for level in levels:
            fit = fitter.fit(shot, fit, start.matches, level, _MOST_STEPS)
        fits.append(fit)
    return fits


def _mean(fits: Iterable[Fit]) -> float:
    """The mean score of all bones in all views."""
    scores = [match.scores for fit in fits for _, match in fit.matches.values()]
    return max(float(np.nan_to_num(scores).mean()), 1e-9)


def _twists(before: Sequence[Fit], after: Sequence[Fit]) -> dict[str, Floats]:
    """Each bone's twists (K, 6) between two sets of fits."""
    twists: dict[str, list[Floats]] = {}
    for one, other in zip(before, after, strict=True):
        for name, (pose, _) in one.matches.items():
            twists.setdefault(name, []).append(twist_between(pose, other.matches[name][0]))
    return {name: np.array(own) for name, own in twists.items()}


def _changes(before: Sequence[Fit], after: Sequence[Fit]) -> dict[str, Floats]:
    """The root mean square of those turns and of those shifts (2,)."""
    return {
        name: np.sqrt(np.square(own).reshape(-1, 2, 3).sum(axis=2).mean(axis=0))
        for name, own in _twists(before, after).items()
    }
