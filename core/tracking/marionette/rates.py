"""How a joint's six values follow small motions of its bones.

Twists are in the ACSf. Angles count in radians, and lengths in any one unit.
"""

import numpy as np

from ...anatomy.joint import Joint
from ...geometry.arrays import Floats


def value_twists(joint: Joint, values: Floats) -> Floats:
    """The child's twist (N, 6, 6) for a unit change in each of the values (N, 6), by column."""
    axes, offset = _axes(joint, values), values[:, :3] * joint.signs[:3]
    twists = np.zeros((len(values), 6, 6))
    twists[:, 3:, :3] = np.eye(3)
    twists[:, :3, 3:], twists[:, 3:, 3:] = axes, np.cross(offset[..., None], axes, axis=1)
    return twists * joint.signs


def value_rates(joint: Joint, values: Floats) -> Floats:
    """The inverse (N, 6, 6) of `value_twists`. It is huge at gimbal lock, but finite."""
    axes, offset = _axes(joint, values), values[:, :3] * joint.signs[:3]
    duals = np.cross(axes[..., [1, 2, 0]], axes[..., [2, 0, 1]], axis=1)
    volume = np.einsum("ni,ni->n", duals[..., 0], axes[..., 0])
    rates = np.zeros((len(values), 6, 6))
    rates[:, :3, :3], rates[:, :3, 3:] = np.cross(np.eye(3), offset[..., None], 0, 1, 1), np.eye(3)
    rates[:, 3:, :3] = duals.swapaxes(1, 2)
    rates[:, 3:, :3] /= np.copysign(np.maximum(np.abs(volume), 1e-9), volume)[:, None, None]
    return rates * joint.signs[:, None]


def pose_of(joint: Joint, values: Floats) -> Floats:
    """`Joint.pose` (N, 4, 4) of values (N, 6) whose angles are in radians."""
    return joint.pose(values * np.repeat([1.0, np.degrees(1.0)], 3))


def _axes(joint: Joint, values: Floats) -> Floats:
    """The axes of rx, ry and rz as columns (N, 3, 3), before any is negated."""
    first, middle, last = map("xyz".index, joint.order)
    turn, unit = values[:, 3 + first, None] * joint.signs[3 + first], np.eye(3)
    axes = np.empty((len(values), 3, 3))
    axes[..., first], axes[..., last] = unit[first], pose_of(joint, values)[:, :3, last]
    axes[..., middle] = np.cos(turn) * unit[middle] + np.sin(turn) * np.cross(
        *unit[[first, middle]]
    )
    return axes
