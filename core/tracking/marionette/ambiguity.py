"""The doubt that a second, separate solution casts on the chosen one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import Bools, Floats, Ints
from ...geometry.runs import runs
from .batched_linalg import wrap
from .branches import CLOSE, Branch
from .chain import Chain
from .frames import Frames
from .reporting import reported

_SEPARATE = np.radians(10.0)


@dataclass(frozen=True, eq=False)
class Ambiguity:
    """Where another solution is about as likely as the chosen one.

    Attributes:
        least: The least SDs (N, L, 6), in the specimen's unit and degrees, such that two of them
            reach a close rival, or reach the chosen branch from a frame that has left that.
        wider: The same, with a share of the distance to any other rival.
        frames: Those (N,) of each stretch in which it is ever a distant one.
        links: Those that it then moves.
    """

    least: Floats
    wider: Floats
    frames: Bools
    links: Ints


def branch_ambiguity(chain: Chain, frames: Frames, branch: Branch, state: Floats) -> Ambiguity:
    """Compare the chosen branch with its rival, in the values that are not left open.

    A rival touches every frame up to the anchors on either side of its own.
    """
    closed = ~frames.layouts.unobservable
    gaps = apart(chain, branch.rival, branch.start[:, branch.anchors])
    gaps *= closed[..., branch.anchors]
    distant = (gaps[:, 3:] > _SEPARATE).any(axis=1)
    place = np.interp(frames.times, frames.times[branch.anchors], np.arange(len(branch.anchors)))
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    least = np.zeros((2, *closed.shape))
    near = np.flatnonzero(gaps.any(axis=(0, 1))[[before, after]].any(axis=0))
    sizes = gaps * np.array([branch.reach * (branch.reach == CLOSE), branch.reach])[:, None, None]
    least[..., near] = np.maximum(sizes[..., before[near]], sizes[..., after[near]])
    ambiguous = np.flatnonzero(~frames.layouts.unique)
    moved = np.abs(wrap(state[:, ambiguous] - branch.start[:, ambiguous])).max(axis=0, initial=0.0)
    ambiguous = ambiguous[moved > _SEPARATE / 2]
    left = np.abs(chain.toward(state[:, ambiguous], branch.start[:, ambiguous]))
    left *= closed[chain.link_of, chain.dof_of][:, ambiguous]
    ambiguous = ambiguous[left.max(axis=0, initial=0.0) > _SEPARATE]
    away = apart(chain, state[:, ambiguous], branch.start[:, ambiguous])
    least[..., ambiguous] = np.maximum(least[..., ambiguous], away / 2)
    rivalled = branch.reach > 0
    for stretch in runs(rivalled):
        rivalled[stretch] = distant[:, stretch].any()
    touched = rivalled[[before, after]].any(axis=0)
    close, wider = np.moveaxis(least, -1, 1) * chain.units
    return Ambiguity(close, wider, touched, np.flatnonzero(distant.any(axis=1)))


def apart(chain: Chain, first: Floats, second: Floats, other: Chain | None = None) -> Floats:
    """How far apart each link's values (L, 6, N) are in two states, the second of `other`."""
    one, two = (
        np.array([reported(own, link, state) for link in own.links])
        for own, state in ((chain, first), (other or chain, second))
    )
    gaps = one - two
    gaps[:, 3:] = wrap(gaps[:, 3:])
    return np.where(np.abs(gaps) > 1e-9, np.abs(gaps), 0.0)
