"""The choice among separate solutions, made once for the whole trial.

A sample of frames, the anchors, is solved from many starts. One solution of each is then chosen
so that the series as a whole fits the markers, keeps near the keys, bends its joints the
anatomical way and moves smoothly.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import Bools, Floats, Ints
from ...progress import Steps, share_of
from .batched_linalg import wrap
from .chain import Chain
from .descent import ROUGH, Goal, descend, squared_residuals
from .keys import interpolate
from .layout import Layouts, unit_variances
from .noise import residual_noise
from .path import path_costs
from .starts import first_guesses, procrustes_start, random_starts

_STRIDE = 0.15  # How far markers travel between anchors, over the size of the specimen.
_MOST_FRAMES = 12
_SHORT_GAP = 5.0  # Strides.
_RANDOM_STARTS = 12
_KEPT = 5
_ROUNDS = 3
_SAME = 0.03
_OPEN_SHARE = 0.05
_POOR_FIT = 0.1
_RULED_OUT = 25.0
_FINEST_NOISE = 2e-5
_SCAN_SPREAD = np.radians(100.0)  # Wide, as every anchor repeats this one piece of evidence.
_POSE_SPREAD = np.radians(40.0)
_KEY_SPREAD = np.radians(12.0)
_OVERSTRETCH = np.radians(8.0)


@dataclass(frozen=True, eq=False)
class Frames:
    """The N tracked frames of a trial.

    Attributes:
        times: Their numbers (N,).
        keyed: The state (P, N) that the keys give; NaN where there are none.
    """

    times: Floats
    goal: Goal
    layouts: Layouts
    keyed: Floats

    def at(self, frames: Ints) -> Frames:
        """Some of the frames."""
        goal, layouts = self.goal.at(frames), self.layouts.at(frames)
        return Frames(self.times[frames], goal, layouts, self.keyed[:, frames])


@dataclass(frozen=True, eq=False)
class Branch:
    """The chosen solution.

    Attributes:
        start: A state (P, N) near it in every frame.
        anchors: The frames (A,) that were searched.
        rival: For each, the next best state (P, A).
        margin: By how much that is less likely over the whole trial, as a log ratio (A,).
        tied: (A,) whether only anatomy and smoothness, and not the markers, speak against it.
    """

    start: Floats
    anchors: Ints
    rival: Floats
    margin: Floats
    tied: Bools


def choose_branch(chain: Chain, frames: Frames, *, thorough: bool = False) -> Steps[Branch]:
    """Search the anchors and interpolate between them. `thorough` trusts no layout to be unique."""
    anchors = _anchors(frames)
    sample, random = frames.at(anchors), np.random.default_rng(0)
    guesses = np.repeat(first_guesses(chain)[:, None], len(anchors), axis=1)
    guesses[..., 0] = np.where(np.isfinite(sample.keyed), sample.keyed, guesses[..., 0])
    pool = yield from share_of(_solved(chain, sample, guesses), 0.0, 0.2)
    pool, costs, path, margins = _ranked(chain, sample, pool)
    squares = squared_residuals(chain, pool[..., 0], sample.goal).max(axis=0)
    doubtful = np.flatnonzero(~sample.layouts.unique | (squares > _POOR_FIT**2) | thorough)
    everyone = np.arange(len(anchors))
    for turn in range(_ROUNDS if len(doubtful) else 0):
        chosen = pool[:, everyone, path]
        unsure = sample.at(doubtful)
        if turn == 0:
            starts = random_starts(chain, (len(doubtful), _RANDOM_STARTS), random)
        else:
            starts = _varied(chain, chosen[:, doubtful], random)
        starts = _procrustes_starts(chain, unsure, starts)
        if turn > 0:
            beside = [np.clip(doubtful + side, 0, len(anchors) - 1) for side in (-1, 1)]
            starts = np.concatenate([starts, *(pool[:, near, :3] for near in beside)], axis=2)
        found = np.repeat(chosen[..., None], starts.shape[2], axis=2)
        work = _descended(chain, unsure, starts)
        found[:, doubtful] = yield from share_of(work, 0.2 + 0.26 * turn, 0.46 + 0.26 * turn)
        pool, costs, path, margins = _ranked(chain, sample, np.concatenate([pool, found], axis=2))
        moved = _gaps(chain, sample, chosen[..., None], pool[:, everyone, path, None])
        if turn > 0 and moved.max() < _SAME:
            break
    margins[everyone, path] = np.inf
    second = margins.argmin(axis=1)
    margin = margins[everyone, second]
    tied = (margin < _RULED_OUT) & (costs[everyone, second] < costs[everyone, path] + 2.0)
    start = interpolate(chain, sample.times, pool[:, everyone, path], frames.times)
    return Branch(start, anchors, pool[:, everyone, second], margin, tied)


def _anchors(frames: Frames) -> Ints:
    """Frames spaced evenly along the markers' travel, avoiding brief losses of markers."""
    points, seen = frames.goal.points, frames.goal.weights > 0
    steps = np.diff(points, axis=-1)
    travel = np.sqrt((np.einsum("min,min->mn", steps, steps) * (seen[:, 1:] & seen[:, :-1])).max(0))
    stretch = np.maximum(travel / _STRIDE, np.diff(frames.times) / _MOST_FRAMES)
    unique, marked = frames.layouts.unique, frames.layouts.marked
    way = np.r_[0.0, np.cumsum(stretch)]
    stretch[unique[1:] | unique[:-1]] /= 2
    stretch[(marked[:, 1:] != marked[:, :-1]).any(axis=0)] = 1.0
    group = np.floor(np.r_[0.0, np.cumsum(stretch)] + 1e-9)
    group[-1] += 1
    rank = 2 * frames.layouts.missing + ~unique
    order = np.lexsort((-seen.sum(axis=0), rank, group))
    anchors = order[np.r_[True, np.diff(group[order]) > 0]]
    keep = np.ones(len(anchors), bool)
    way, rank = way[anchors], rank[anchors]
    for level in np.unique(rank)[1:]:
        better = np.r_[-np.inf, way[rank < level], np.inf]
        after = np.searchsorted(better, way[rank == level])
        keep[rank == level] = better[after] - better[after - 1] > _SHORT_GAP
    return anchors[keep]


def _repeated(frames: Frames, count: int) -> Frames:
    return frames.at(np.repeat(np.arange(len(frames.times)), count))


def _procrustes_starts(chain: Chain, frames: Frames, starts: Floats) -> Floats:
    goal = _repeated(frames, starts.shape[2]).goal
    return procrustes_start(chain, starts.reshape(chain.size, -1), goal).reshape(starts.shape)


def _solved(chain: Chain, frames: Frames, starts: Floats) -> Steps[Floats]:
    return (yield from _descended(chain, frames, _procrustes_starts(chain, frames, starts)))


def _descended(chain: Chain, frames: Frames, starts: Floats) -> Steps[Floats]:
    """The minima (P, A, K) below starts (P, A, K), with what is open drawn to the keys or rest."""
    frames = _repeated(frames, starts.shape[2])
    state = starts.reshape(chain.size, -1).copy()
    loose = np.flatnonzero(frames.layouts.missing)
    if len(loose):
        keyed = frames.keyed[:, loose]
        held = np.isfinite(keyed) | ~chain.rooted[:, None]
        held &= frames.layouts.unobservable[chain.link_of, chain.dof_of][:, loose]
        target = np.where(np.isfinite(keyed), keyed, chain.neutral)
        goal = frames.goal.at(loose).with_prior(target, 3e-3 * held)
        work = descend(chain, state[:, loose], goal, ROUGH)
        state[:, loose] = yield from share_of(work, 0.0, 0.5)
    work = descend(chain, state, frames.goal, ROUGH)
    return (yield from share_of(work, 0.5 * bool(len(loose)), 1.0)).reshape(starts.shape)


def _varied(chain: Chain, chosen: Floats, random: np.random.Generator) -> Floats:
    """Copies (P, A, K) of states (P, A), each with one joint set at random or bent over."""
    links = [link for link in chain.links if link.parent >= 0 and link.rows]
    starts = np.repeat(chosen[..., None], 2 * len(links), axis=2)
    fresh = random_starts(chain, starts.shape[1:], random)
    for i, link in enumerate(links):
        starts[link.span, :, 2 * i : 2 * i + 2] = fresh[link.span, :, 2 * i : 2 * i + 2]
        if link.folds:
            starts[link.rows[5], :, 2 * i] = link.bent(-link.flexion(chosen[link.rows[5]]))
    return starts


def _gaps(chain: Chain, frames: Frames, first: Floats, second: Floats) -> Floats:
    """The largest difference (A, K) between states (P, A, K). Open values count for little."""
    steps = chain.toward(first.reshape(chain.size, -1), second.reshape(chain.size, -1))
    share = np.where(frames.layouts.unobservable[chain.link_of, chain.dof_of], _OPEN_SHARE, 1.0)
    return (np.abs(steps).reshape(first.shape) * share[..., None]).max(axis=0)


def _ranked(chain: Chain, frames: Frames, pool: Floats) -> tuple[Floats, Floats, Ints, Floats]:
    """The best distinct states (P, A, K), their misfits, the path and each state's margin.

    Misfits and margins are negative log likelihoods. A place that no state fills has an
    infinite margin.
    """
    _, count, width = pool.shape
    repeated, states = _repeated(frames, width), pool.reshape(chain.size, -1)
    costs = squared_residuals(chain, states, repeated.goal).sum(axis=0) + chain.strain(states)
    costs = costs.reshape(count, width)
    noise = max(
        residual_noise(costs.min(axis=1), frames.layouts.residual_dof) or 1e-3, _FINEST_NOISE
    )
    least = costs.min(axis=1, keepdims=True)
    variance = np.maximum(noise**2, least / (frames.layouts.residual_dof[:, None] + 10))
    # Where bones show their own poses, a misfit is no accident of noise: least squares decides.
    variance[frames.layouts.unique] /= 100.0
    costs = (costs - least) / (2 * variance)
    scores = costs + _negative_log_prior(chain, states, repeated).reshape(count, width)
    scores[scores > scores.min(axis=1, keepdims=True) + 60.0] = np.inf
    same = np.where(frames.layouts.missing, _SAME, min(_SAME, 150 * noise))
    picks: list[Ints] = []
    everyone, kept = np.arange(count), []
    while len(picks) < _KEPT and np.isfinite(scores).any():
        picks.append(scores.argmin(axis=1))
        kept.append(scores[everyone, picks[-1]])
        best = np.repeat(pool[:, everyone, picks[-1], None], width, axis=2)
        scores[_gaps(chain, frames, pool, best) < same[:, None]] = np.inf
    scores = np.array(kept).T
    columns = np.where(np.isfinite(scores), np.array(picks).T, picks[0][:, None])
    pool = pool[:, everyone[:, None], columns]
    path, margins = _path(chain, frames, pool, scores, noise)
    return pool, costs[everyone[:, None], columns], path, margins


def _path(
    chain: Chain, frames: Frames, pool: Floats, scores: Floats, noise: float
) -> tuple[Ints, Floats]:
    """The cheapest path, given that an animal tends to return to its trial's usual pose."""
    if pool.shape[2] == 1:
        return np.zeros(len(scores), int), np.zeros(scores.shape)
    axes = np.array(chain.pose(pool.reshape(chain.size, -1)).axes)
    features = axes.reshape(-1, *pool.shape[1:]).transpose(1, 2, 0) / np.sqrt(2.0)
    blur = np.minimum(unit_variances(chain, pool[..., 0], frames.goal.weights)[1] * noise**2, 0.1)
    totals, everyone = path_costs(frames.times, features, scores, blur), np.arange(len(scores))
    # The runner-up is judged about its own usual pose, or the leader would confirm itself.
    rounds = []
    for path in totals.argsort(axis=1).T[:2]:
        away = np.sum((features - np.median(features[everyone, path], axis=0)) ** 2, axis=-1)
        strange = 2.0 * np.log1p(away / _POSE_SPREAD**2)
        rounds.append(path_costs(frames.times, features, scores + strange, blur))
    totals = np.minimum(*rounds)
    return totals.argmin(axis=1), totals - totals.min(axis=1, keepdims=True)


def _negative_log_prior(chain: Chain, states: Floats, frames: Frames) -> Floats:
    """How unlikely each pose (N,) is before the markers are seen, as a negative log."""
    keyed = np.isfinite(frames.keyed)
    away = chain.toward(states, np.where(keyed, frames.keyed, chain.neutral))
    rest = np.where(chain.rooted, 0.0, _SCAN_SPREAD**-2)[:, None]
    squares = np.where(keyed, chain.angular[:, None] / _KEY_SPREAD**2, rest) * away**2
    total = 4.0 * np.log1p(squares / 8.0).sum(axis=0)
    for link in chain.links:
        if link.folds:
            bend = wrap(link.flexion(states[link.rows[5]]), np.radians(10.0))
            past = np.maximum(np.maximum(-bend, bend - np.pi), 0.0) / _OVERSTRETCH
            total += np.where(keyed[link.rows[5]], 0.0, np.minimum(past**2, 8.0))
    return total
