"""The fit, linearised about its poses: how every source of error reaches the state and the cost.

Arrays here have frames first, for matrix products, and are in the state's units.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ...anatomy.play import held
from ...geometry.arrays import Floats
from .batched_linalg import cross
from .chain import Chain
from .layout import RIDGE
from .reporting import reported_steps, state_from


def whole_chain(chain: Chain) -> Chain:
    """The chain with a row for all six values of every link."""
    play = {link.joint.name: dict.fromkeys(held(link.joint), 1.0) for link in chain.links}
    return chain.with_play(play, 0.0)


class Linearised:
    """A chain's least-squares fit in N frames, with marker weights (M, N).

    Attributes:
        whole: The chain's `whole_chain`, whose Q rows are six for each link.
        state, posed: The poses, as `whole` has them.
        jacobian: How the markers move (N, 3M, Q) with each of those rows.
        gain: How the fitted rows follow (N, Q, 3M) a shift of the markers. The others stay.
    """

    def __init__(self, chain: Chain, whole: Chain, state: Floats, weights: Floats) -> None:
        self.whole, self.state = whole, state_from(whole, chain, state)
        self.posed = whole.pose(self.state)
        self.jacobian = self.motions(self.posed.twists, whole.link_of)
        self.weights = np.repeat(weights.T, 3, axis=1)
        rows = 6 * chain.link_of + chain.dof_of
        own = self.jacobian[..., rows]
        weighted = own.swapaxes(1, 2) * self.weights[:, None]
        matrix = weighted @ own + np.diag(chain.stiffness[:, 0] + RIDGE)
        self.gain = np.zeros((state.shape[1], whole.size, self.weights.shape[1]))
        self.gain[:, rows] = np.linalg.inv(matrix) @ weighted

    def motions(self, twists: Floats, links: np.ndarray) -> Floats:
        """How the markers move (N, 3M, K) with twists (K, 6, N) of some links (K,)."""
        moved = cross(twists[:, None, :3], self.posed.points) + twists[:, None, 3:]
        moved *= self.whole.below[links][..., None, None]
        return np.ascontiguousarray(moved.reshape(len(twists), -1, moved.shape[-1]).T)

    @cached_property
    def misled(self) -> Floats:
        """The error (N, Q, H) in every row when each of the animal's held values strays by 1."""
        strays = self.whole.held
        return self.gain @ self.jacobian[..., strays] - np.eye(self.whole.size)[:, strays]

    @cached_property
    def misfit(self) -> Floats:
        """The matrix (N, 3M, 3M) of the cost that is left of a shift of the markers."""
        left = np.eye(self.weights.shape[1]) - self.jacobian @ self.gain
        return self.weights[..., None] * left

    @cached_property
    def marker_costs(self) -> Floats:
        """The mean cost (N, M) of a unit variance in each marker's three coordinates."""
        return np.einsum("nii->ni", self.misfit).reshape(len(self.weights), -1, 3).sum(axis=2)

    @cached_property
    def play_costs(self) -> Floats:
        """The mean cost (N, H) of a unit variance in each held value."""
        moves = self.jacobian[..., self.whole.held]
        return np.einsum("nih,nih->nh", moves, self.misfit @ moves)

    @cached_property
    def reporting(self) -> Floats:
        """How each link's reported values follow (N, L, 6, 6) its six rows."""
        unit = np.broadcast_to(
            np.tile(np.eye(6), len(self.whole.links))[..., None], (6, *self.state.shape)
        )
        rates = [reported_steps(self.whole, link, self.state, unit).T for link in self.whole.links]
        return np.stack(rates, axis=1)

    def reported(self, errors: Floats) -> Floats:
        """The errors (N, L, 6, K) in the reported values from errors (N, Q, K) in the rows."""
        return self.reporting @ errors.reshape(len(errors), len(self.whole.links), 6, -1)
