"""Other poses of a bone that the images might show: the search for them, and the verdict."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.transforms import apply, normalised
from ..geometry.twists import twist_between, twisted
from ..progress import Steps
from .fitter import COARSE, FINE, MIDDLE, Fit, Fitter, Shot

RIVAL = 0.9
"""A pose that has this share of another's score is about as good."""
SURE = 0.4
"""Chance can reach a lower score than this, so such a fit has to stand out more."""
_RIVAL_ELSEWHERE = 0.65  # Likewise, for a pose in another place, against a fit that is not sure.
_FARTHEST = 2 * COARSE
_WIDE_STARTS, _WIDE_TURN, _WIDE_SHIFT = 30, np.radians(22.0), 0.2  # The last is of a bone's radius.
_FINALISTS = 3
_TWISTS = (15, -15, 90, -90, 180)  # degrees
_MORE_TWISTS = (45, -45, 135, -135)
_TILTS = (15, -15, 180)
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
    pose, score = best.matches[bone][0], best.score(bone)
    ends = model.radius * np.outer([1, -1], model.axes[0])
    # A twist about any line within the bone may move its axis by the bone's own thickness.
    across = np.linalg.norm(np.cross(model.probes, model.axes[0]), axis=1).mean()
    reach = max(_SAME_AXIS * model.grain, min(across, 0.3 * model.radius))
    twist = elsewhere = False
    for fit in fits:
        other, share = fit.matches[bone][0], fit.score(bone) / max(score, 1e-9)
        if np.linalg.norm(apply(other, ends) - apply(pose, ends), axis=1).max() > reach:
            elsewhere |= share > (RIVAL if score > SURE else _RIVAL_ELSEWHERE)
        twist |= share > RIVAL and differs(fitter, bone, pose, other)
    return Verdict(best, twist, elsewhere)


def challenge(
    fitter: Fitter, shot: Shot, fit: Fit, bone: str, *, thorough: bool = False
) -> Steps[Verdict]:
    """Refit a bone from twists and slides, and go on from any that does better."""
    fits, leader = [fit], fit
    for _ in range(_ROUNDS):
        starts = _placed(fitter, shot, leader, bone, _starts(fitter, shot, bone, thorough))
        finalists = _FINALISTS * (thorough and leader.score(bone) < SURE)
        fits += yield from _raced(fitter, shot, leader, bone, starts, finalists)
        best = max(fits, key=lambda own: own.score(bone))
        if RIVAL * best.score(bone) <= leader.score(bone):
            break
        leader = best
    verdict = judged(fitter, bone, fits)
    moved = differs(fitter, bone, fit.matches[bone][0], verdict.fit.matches[bone][0])
    return Verdict(verdict.fit if moved else fit, verdict.twisted, verdict.elsewhere, moved)


def searched(fitter: Fitter, shot: Shot, start: Fit, fit: Fit, bone: str) -> Steps[Fit]:
    """The best of a fit and of those from many poses, far around the `start` that it came from."""
    sizes = np.repeat([_WIDE_TURN, _WIDE_SHIFT * fitter.models[bone].radius], 3) / np.sqrt(2)
    twists = sizes * np.random.default_rng(0).normal(size=(_WIDE_STARTS, 6))
    starts = [start, *_placed(fitter, shot, start, bone, twists)]
    for index, own in enumerate(starts[::2]):
        yield 0.0, f"Searching for {bone}"
        starts[2 * index] = fitter.fit(shot, own, [bone], _FARTHEST, 10)
    fits = yield from _raced(fitter, shot, fit, bone, starts, _FINALISTS)
    return max([fit, *fits], key=lambda own: own.score(bone))


def _placed(fitter: Fitter, shot: Shot, fit: Fit, bone: str, twists: Iterable[Floats]) -> list[Fit]:
    """Starts with a bone moved by each twist, as far as its joints and beads let it go."""
    poses, model, twists = fitter.poses(fit.state), fitter.models[bone], [*twists]
    wanted = {name: poses[name] for name in fit.matches}
    wanted[bone] = np.array([twisted(poses[bone], twist) for twist in twists])
    fits = []
    for twist, state in zip(twists, fitter.place(shot, fit.state, wanted).T, strict=True):
        start = Fit(state[:, None].copy(), fit.matches)
        gone = twist_between(poses[bone], fitter.poses(start.state)[bone])
        if model.travel(gone) > (0.2 if twist[:3].any() else 0.7) * model.travel(twist):
            fits.append(start)
    return fits


def _raced(
    fitter: Fitter, shot: Shot, leader: Fit, bone: str, fits: list[Fit], finalists: int
) -> Steps[list[Fit]]:
    """Where other starts end. One drops out if it joins another, or falls behind the finalists."""
    for level, most, hopeful in _STAGES:
        if not fits:
            break
        kept = [fitter.fit(shot, leader, [bone], level, most) if hopeful else leader]
        for start in fits:
            yield 0.0, f"Trying other poses of {bone}"
            end = fitter.fit(shot, start, [bone], level, most)
            others = (own.matches[bone][0] for own in kept)
            if all(differs(fitter, bone, end.matches[bone][0], own, level) for own in others):
                kept.append(end)
        least = hopeful * max(own.score(bone) for own in kept)
        ranked = sorted(kept[1:], key=lambda own: -own.score(bone))
        fits = [
            own for place, own in enumerate(ranked) if own.score(bone) > least or place < finalists
        ]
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
        turns += [np.radians(size) * way for way in model.axes[1:] for size in _TILTS]
    for turn in turns:
        swung = twisted(np.eye(4), np.r_[turn, 0, 0, 0])[:3, :3]
        yield np.r_[turn, pivot - swung @ pivot]
    for way in model.axes[: 0 if len(beads) else 3 if thorough else 1]:
        for size in (1, -1, 2.5, -2.5)[: 4 if thorough else 2]:
            yield np.r_[0, 0, 0, size * _SLIDE * model.grain * way]
