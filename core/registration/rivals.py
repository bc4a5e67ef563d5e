"""Other poses of a bone that the images might show: the search for them, and the verdict."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.transforms import normalised
from ..geometry.twists import twist_between, twisted
from ..progress import Steps
from .fitter import COARSE, FINE, MIDDLE, Fit, Fitter, Shot

RIVAL = 0.9
"""A pose that has this share of another's score is about as good."""
_TWISTS = (15, -15, 90, -90, 180)  # degrees
_MORE_TWISTS = (45, -45, 135, -135)
_TILT = 15  # degrees
_SLIDE = 10  # This and the next two are in the finest working pixels.
_SAME_PLACE, _SAME_AXIS = 2.0, 6.0
_SAME_TURN = np.radians(3.0)
# A resolution, the most steps there, and the share of the leader's score that a start then needs.
_STAGES = ((COARSE, 3, 0.35), (COARSE, 6, 0.7), (MIDDLE, 6, 0.8), (FINE, 8, 0.0))
_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Verdict:
    """The best fit that was found, and whether its bone has a rival that is twisted or elsewhere.

    `moved` is whether it is another fit than the one that was put to the test.
    """

    fit: Fit
    twisted: bool = False
    elsewhere: bool = False
    moved: bool = False


def differs(fitter: Fitter, bone: str, one: Floats, other: Floats, level: int = 1) -> bool:
    """Whether two poses of a bone are more than a little apart."""
    turn, shift = np.linalg.norm(twist_between(one, other).reshape(2, 3), axis=1)
    return bool(turn > _SAME_TURN or shift > _SAME_PLACE * level * fitter.models[bone].grain)


def judged(fitter: Fitter, bone: str, fits: Collection[Fit]) -> Verdict:
    """The verdict among some fits at the finest resolution."""
    best, model = max(fits, key=lambda fit: fit.score(bone)), fitter.models[bone]
    pose = best.matches[bone][0]
    close = [fit.matches[bone][0] for fit in fits if fit.score(bone) > RIVAL * best.score(bone)]
    rivals = [other for other in close if differs(fitter, bone, pose, other)]
    ends = model.radius * np.outer([1, -1], model.axes[0])
    # A twist about any line within the bone may move its axis by the bone's own thickness.
    across = np.linalg.norm(np.cross(model.probes, model.axes[0]), axis=1).mean()
    reach = max(_SAME_AXIS * model.grain, min(across, 0.3 * model.radius))
    gaps = [ends @ (own - pose)[:3, :3].T + (own - pose)[:3, 3] for own in rivals]
    return Verdict(best, bool(rivals), any(np.linalg.norm(g, axis=1).max() > reach for g in gaps))


def challenge(
    fitter: Fitter, shot: Shot, fit: Fit, bone: str, *, thorough: bool = False
) -> Steps[Verdict]:
    """Refit a bone from twists and slides, and go on from any that does better."""
    fits, leader = [fit], fit
    for _ in range(_ROUNDS):
        fits += yield from _rivals(fitter, shot, leader, bone, thorough)
        best = max(fits, key=lambda own: own.score(bone))
        if RIVAL * best.score(bone) <= leader.score(bone):
            break
        leader = best
    verdict = judged(fitter, bone, fits)
    moved = differs(fitter, bone, fit.matches[bone][0], verdict.fit.matches[bone][0])
    return Verdict(verdict.fit if moved else fit, verdict.twisted, verdict.elsewhere, moved)


def _rivals(fitter: Fitter, shot: Shot, fit: Fit, bone: str, thorough: bool) -> Steps[list[Fit]]:
    """Where other starts end. One is given up once it falls behind, or joins another."""
    poses, model, fits = fitter.poses(fit.state), fitter.models[bone], []
    for twist in _starts(fitter, shot, bone, thorough):
        wanted = {name: poses[name] for name in fit.matches} | {bone: twisted(poses[bone], twist)}
        state = fitter.place(shot, fit.state, wanted)
        gone = twist_between(poses[bone], fitter.poses(state)[bone])
        if model.travel(gone) > (0.2 if twist[:3].any() else 0.7) * model.travel(twist):
            fits.append(Fit(state, fit.matches))
    for level, most, hopeful in _STAGES:
        if not fits:
            break
        kept = [fitter.fit(shot, fit, [bone], level, most) if hopeful else fit]
        for start in fits:
            yield 0.0, f"Trying other poses of {bone}"
            end = fitter.fit(shot, start, [bone], level, most)
            others = (own.matches[bone][0] for own in kept)
            if all(differs(fitter, bone, end.matches[bone][0], own, level) for own in others):
                kept.append(end)
        least = hopeful * max(own.score(bone) for own in kept)
        fits = [own for own in kept[1:] if own.score(bone) > least]
    return fits


def _starts(fitter: Fitter, shot: Shot, bone: str, thorough: bool) -> Iterator[Floats]:
    """Twists (6,) away from a pose, about whatever line the bone's beads leave free."""
    chain, model = fitter.chain, fitter.models[bone]
    own = chain.specimen.segments[bone].markers
    names = [n for n, placed in zip(chain.markers, shot.goal.placed[:, 0], strict=True) if placed]
    beads = np.reshape([own[name] for name in names if name in own], (-1, 3)) - model.centre
    pivot = beads[0] if len(beads) else np.zeros(3)
    axis = normalised(beads[1] - pivot) if len(beads) > 1 else model.axes[0]
    turns = [np.radians(size) * axis for size in _TWISTS + _MORE_TWISTS * thorough]
    if thorough and len(beads) < 2:
        turns += [np.radians(size) * way for way in model.axes[1:] for size in (_TILT, -_TILT)]
    for turn in turns:
        swung = twisted(np.eye(4), np.r_[turn, 0, 0, 0])[:3, :3]
        yield np.r_[turn, pivot - swung @ pivot]
    for way in model.axes[: 0 if len(beads) else 3 if thorough else 1]:
        for size in (1, -1, 2.5, -2.5)[: 4 if thorough else 2]:
            yield np.r_[0, 0, 0, size * _SLIDE * model.grain * way]
