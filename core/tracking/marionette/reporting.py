"""Between the solver's state and the values that joints report. Both are in the state's units."""

from __future__ import annotations

import numpy as np

from ...geometry.arrays import Floats
from ...geometry.transforms import invert
from ...geometry.twists import adjoint
from .chain import Chain, Link
from .rates import pose_of, value_rates, value_twists


def reported(chain: Chain, link: Link, state: Floats) -> Floats:
    """A link's six values (6, N) between its two ACSs."""
    values = chain.values(link, state)
    return _between(link, values, *link.offsets) if link.offsets else values


def rows_from(link: Link, values: Floats) -> Floats:
    """A link's rows (R, N) from the values (6, N) that it reports. NaN stays NaN."""
    if link.offsets:
        whole = np.where(
            np.isnan(values), _between(link, link.rest[:, None], *link.offsets), values
        )
        values = _between(link, whole, *map(invert, link.offsets)) + 0.0 * values
    return values[list(link.rows)]


def state_from(chain: Chain, other: Chain, state: Floats) -> Floats:
    """Another chain's state as this one's. The two differ only in their play and calibration."""
    own = np.repeat(chain.rest, state.shape[1], axis=1)
    for link, theirs in zip(chain.links, other.links, strict=True):
        for dof in link.rows.keys() & theirs.rows.keys():
            own[link.rows[dof]] = state[theirs.rows[dof]]
    return own


def reported_steps(chain: Chain, link: Link, state: Floats, steps: Floats) -> Floats:
    """The changes (K, 6, N) in a link's reported values for K small steps (K, P, N)."""
    changes = np.zeros((len(steps), 6, state.shape[1]))
    changes[:, list(link.rows)] = steps[:, link.span]
    if link.ball:
        (x, _, z), (rows, signs) = link.sources[3:], link.zyx
        changes[:, x] /= np.cos(state[rows[1]])
        changes[:, z] += changes[:, x] * (np.sin(state[rows[1]]) * signs.prod())
    if link.joint.rolls:
        values = chain.values(link, state)
        if 0 in link.rows or 1 in link.rows:
            turn = values[5] - link.rest[5]
            changes[:, 0], changes[:, 1] = link.joint.rolled(changes[:, 0], changes[:, 1], turn)
        sense = link.joint.signs[[0, 1, 5]].prod()
        changes[:, 0] -= sense * values[1] * changes[:, 5]
        changes[:, 1] += sense * values[0] * changes[:, 5]
    if link.offsets:
        twists = adjoint(link.offsets[0]) @ value_twists(link.joint, chain.values(link, state).T)
        rates = value_rates(link.joint, reported(chain, link, state).T) @ twists
        changes = (rates @ changes.T).T
    return changes


def _between(link: Link, values: Floats, before: Floats, after: Floats) -> Floats:
    moved = link.joint.values(invert(before), pose_of(link.joint, values.T) @ after)
    moved[:, 3:] = np.radians(moved[:, 3:])
    return moved.T
