"""The choice among separate solutions, made once for the whole trial.

A sample of frames, the anchors, is searched for solutions. One solution of each is then chosen so
that the series as a whole fits the markers, keeps near the keys, bends its joints the anatomical
way and moves smoothly.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import Bools, Floats, Ints
from ...geometry.runs import runs
from ...progress import Steps, share_of
from .candidates import SAME, Pool, distance, find_candidates, pool_of, solutions
from .chain import Chain
from .frames import Frames, anchors_of
from .keys import interpolate
from .layout import unit_variances
from .likelihood import REPEATS
from .path import Paths

_ROUNDS = 3
_POSE_SPREAD = np.radians(40.0)
# Rivals, from the closest. Each is less likely by under a margin, as a log, and by so much more for
# each anchor, since those repeat one piece of evidence. Last is the share of its distance that the
# SD reaches: near the root of how often such a rival is right in simulation.
CLOSE, NEAR = 1 / 2, 1 / 3
_MARGINS, _ALLOWANCES, _REACHES = np.array(
    [(1.2, 0.6 / REPEATS, CLOSE), (3.5, 0.0, NEAR), (3.5, 1.75 / REPEATS, 1 / 10)]
).T


@dataclass(frozen=True, eq=False)
class Branch:
    """The chosen solution.

    Attributes:
        start: A state (P, N) near it in every frame.
        anchors: The frames (A,) that were searched.
        rival: For each, another state (P, A); the chosen one where there is none about as likely.
        reach: The share (A,) of the distance to it that an SD should be; 0 where there is none.
    """

    start: Floats
    anchors: Ints
    rival: Floats
    reach: Floats


def choose_branch(
    chain: Chain, frames: Frames, *, thorough: bool = False, flipped: Sequence[int] = ()
) -> Steps[Branch]:
    """Search the anchors and interpolate between them.

    Args:
        thorough: Trust no layout to be unique.
        flipped: The numbers of frames in whose stretch the rival is taken instead.
    """
    anchors = anchors_of(frames)
    sample, everyone = frames.at(anchors), np.arange(len(anchors))
    pool = yield from share_of(find_candidates(chain, sample, thorough=thorough), 0.0, 0.7)
    series = _Series(chain, sample, pool)
    for turn in range(_ROUNDS):
        starts, wanted = _carried_on(chain, sample, pool, series.path)
        if not wanted.any():
            break
        work = solutions(chain, sample, starts, wanted)
        found = yield from share_of(work, 0.7 + 0.1 * turn, 0.8 + 0.1 * turn)
        if not _is_new(chain, sample, pool, *found):
            break
        pool = pool_of(chain, sample, (pool.states, pool.costs), found)
        series = _Series(chain, sample, pool)
    path, (other, reach) = series.path, series.rivals()
    for stretch in runs(path != other) if len(flipped) else ():
        # A rival touches every frame up to the anchors on either side of it.
        edges = np.r_[-np.inf, sample.times, np.inf][[stretch.start, stretch.stop + 1]]
        if any(edges[0] < frame < edges[1] for frame in flipped):
            path[stretch], other[stretch] = other[stretch].copy(), path[stretch].copy()
            reach[stretch] = CLOSE
    start = interpolate(chain, sample.times, pool.states[:, everyone, path], frames.times)
    return Branch(start, anchors, pool.states[:, everyone, other], reach)


def _carried_on(chain: Chain, frames: Frames, pool: Pool, path: Ints) -> tuple[Floats, Bools]:
    """Starts (P, A, 2) from the anchors before and after, and those (A, 2) worth a try.

    They are tried where the path takes a long step, or an anchor fits far worse than its neighbour.
    """
    rows = np.arange(len(path))
    chosen, costs = pool.states[:, rows, path], pool.costs[rows, path]
    beside: Ints = np.clip(rows[:, None] + np.array([-1, 1]), 0, len(path) - 1)
    turns = np.abs(chain.toward(chosen[:, :-1], chosen[:, 1:])[chain.angular])
    steps = np.r_[0.0, turns.max(axis=0, initial=0.0), 0.0]
    long = np.c_[steps[:-1], steps[1:]] > max(3.0 * np.median(steps), 3.0 * SAME)
    worse = costs[:, None] > 4.0 * costs[beside] + 30.0 * pool.noise**2
    return chosen[:, beside], long | worse


def _is_new(chain: Chain, frames: Frames, pool: Pool, states: Floats, costs: Floats) -> bool:
    """Whether any of some `solutions` is not in the pool, and fits about as well as its best."""
    rows, columns = np.nonzero(costs < 4.0 * pool.costs[:, :1] + 100.0 * pool.noise**2)
    found = states[:, rows, columns]
    gaps = [
        distance(chain, frames, rows, found, own[:, rows]) for own in pool.states.transpose(2, 0, 1)
    ]
    return bool((np.min(gaps, axis=0) > SAME).any())


class _Series:
    """The likeliest path through a pool, given that an animal tends to return to its usual pose."""

    def __init__(self, chain: Chain, frames: Frames, pool: Pool) -> None:
        count, width = pool.scores.shape
        self.path, self._paths = np.zeros(count, int), None
        if width == 1:
            return
        axes = np.array(chain.pose(pool.states.reshape(chain.size, -1)).axes)
        features = axes.reshape(-1, count, width).transpose(1, 2, 0) / np.sqrt(2.0)
        goal = frames.goal
        vague = unit_variances(chain, pool.states[..., 0], goal.weights, rays=goal.rays)[1]
        blur = np.minimum(vague * pool.noise**2, 0.1)
        self._paths, scores = Paths(frames.times, features, blur), []
        # The runner-up is judged about its own usual pose, or the leader would confirm itself.
        for path in self._paths.costs(pool.scores[None])[0].argsort(axis=1).T[:2]:
            usual = np.median(features[np.arange(count), path], axis=0)
            away = np.sum((features - usual) ** 2, axis=-1)
            scores.append(pool.scores + 2.0 * np.log1p(away / _POSE_SPREAD**2))
        self._scores = np.array(scores)
        self.path = self._paths.costs(self._scores).min(axis=0).argmin(axis=1)

    def rivals(self) -> tuple[Ints, Floats]:
        """Each anchor's candidate (A,) in a rival series, or the path's; and that rival's reach."""
        if self._paths is None:
            return self.path.copy(), np.zeros(len(self.path))
        count, width = self._scores.shape[1:]
        others = self.path[:, None] != np.arange(width)
        favoured = self._scores - others * _ALLOWANCES[:, None, None, None]
        totals = self._paths.costs(favoured.reshape(-1, count, width))
        totals = totals.reshape(favoured.shape).min(axis=1)
        own = totals[:, np.arange(count), self.path]
        totals[:, ~others] = np.inf
        found = totals.min(axis=2) < own + _MARGINS[:, None]
        reach = (found * _REACHES[:, None]).max(axis=0) * found[-1]
        return np.where(found[-1], totals[-1].argmin(axis=1), self.path), reach
