"""Finding the bead layouts that give chosen angles with the least variance (A-optimal design).

Few sites are tried in every combination. Among many, beads are exchanged one at a time for the
best free site, from several starts, until no exchange helps (Fedorov's method).
"""

import heapq
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from math import comb

import numpy as np

from ..geometry.arrays import Bools, Floats
from ..progress import Steps
from ..tracking.marionette.batched_linalg import cholesky, inverse_factor
from .sensitivity import Dof, Sensitivity

Layout = tuple[int, ...]

_MOST_COMBINATIONS = 5000
_STARTS = 12
# A weak prior keeps the cost of an open angle finite, so that the search can find its way to a
# layout that closes it. It is fixed against a typical noise: the ranking holds for any noise.
_PRIOR = (0.002 / np.radians(90.0)) ** 2


class LayoutSearch:
    """The search for `count` beads that include `kept`, no two of which `clash` (S, S).

    A `robust` search minimises the variance that is left after the worst loss of one bead.
    """

    def __init__(
        self,
        model: Sensitivity,
        angles: Sequence[Dof],
        count: int,
        kept: Layout,
        clash: Bools,
        robust: bool,
    ) -> None:
        self._model, self._kept, self._clash = model, kept, clash
        self._columns = np.ascontiguousarray(model.jacobian.transpose(0, 3, 2, 1))
        self._targets = [model.dofs.index(angle) for angle in angles]
        self._free = [site for site in range(len(model.sites)) if site not in kept]
        self._places = count - len(kept)
        self._robust, self._costs = robust, lru_cache(maxsize=5000)(self._costs_after)
        self._found: dict[Layout, float] = {}
        self.exhaustive = comb(len(self._free), max(self._places - 1, 0)) <= _MOST_COMBINATIONS

    def steps(self, most: int) -> Steps[list[Layout]]:
        """Up to `most` layouts, the best first."""
        if not self._places:
            return [tuple(sorted(self._kept))]
        if self.exhaustive:
            bases = list(combinations(self._free[:-1], self._places - 1))
            for done, base in enumerate(bases):
                if not np.triu(self._clash[np.ix_(base, base)], 1).any() and self._allowed(base):
                    self._complete(base, most)
                yield done / len(bases), "Trying layouts"
        else:
            random = np.random.default_rng(0)
            for start in range(_STARTS):
                for _ in self._exchange(random, most):
                    yield start / _STARTS, "Trying layouts"
        return heapq.nsmallest(most, self._found, key=self._found.__getitem__)

    def _allowed(self, beads: Sequence[int]) -> bool:
        return not self._clash[np.ix_(beads, self._kept)].any()

    def _exchange(self, random: np.random.Generator, most: int) -> Iterator[None]:
        beads: list[int] = []
        for site in random.permutation(self._free):
            if len(beads) < self._places and not self._clash[site, [*self._kept, *beads]].any():
                beads.append(int(site))
        settled, least = 0, np.inf
        while len(beads) == self._places and settled < self._places:
            leaving = beads.pop(0)
            costs = self._complete(beads, most)
            # Only a new least counts, so that rounding cannot lead round in a circle.
            better = costs.min() < min(least, costs[leaving]) * (1 - 1e-4)
            least = min(least, float(costs.min()))
            beads.append(int(costs.argmin()) if better else leaving)
            settled = 1 if better else settled + 1
            yield

    def _complete(self, beads: Sequence[int], most: int) -> Floats:
        """The cost (S,) of adding each site to these beads. The best are noted."""
        base = tuple(sorted([*self._kept, *beads]))
        without, costs = self._costs(base)
        if self._robust:
            others = [self._costs(base[:i] + base[i + 1 :])[1] for i in range(len(base))]
            losses = np.array([np.full_like(costs, without), *others])
            # The mean gives the search a slope where the worst loss alone would give none.
            costs = losses.max(axis=0) + 0.02 * losses.mean(axis=0)
        costs = np.where(self._clash[list(base)].any(axis=0), np.inf, costs)
        for site in np.argsort(costs)[:most].tolist():
            if np.isfinite(costs[site]):
                self._found[tuple(sorted([*base, site]))] = costs[site]
        return costs

    def _costs_after(self, base: Layout) -> tuple[float, Floats]:
        """The targets' summed variance, and the same (S,) with each site added (Woodbury)."""
        frames, size, _, sites = self._columns.shape
        covariance = np.linalg.inv(self._model.information(base) + _PRIOR * np.eye(size))
        spread = (covariance @ self._columns.reshape(frames, size, -1)).reshape(self._columns.shape)
        inner = np.einsum("fpis,fpjs->ijfs", spread, self._columns) + np.eye(3)[..., None, None]
        root = inverse_factor(cholesky(inner.reshape(3, 3, -1), 0.0)).reshape(3, 3, frames, sites)
        shrinkage = np.einsum("kifs,fpis->fpks", root, spread[:, self._targets])
        gains = np.einsum("fpks,fpks->s", shrinkage, shrinkage)
        total = float(covariance[:, self._targets, self._targets].sum())
        return total, total - gains
