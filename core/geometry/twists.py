"""Small rigid motions. A twist is an angular velocity, then the velocity at the origin."""

import numpy as np

from .arrays import Floats
from .transforms import invert, rigid


def adjoint(pose: Floats) -> Floats:
    """What carries twists (..., 6, 6) as transforms (..., 4, 4) carry points."""
    rotation, matrix = pose[..., :3, :3], np.zeros((*pose.shape[:-2], 6, 6))
    matrix[..., :3, :3] = matrix[..., 3:, 3:] = rotation
    matrix[..., 3:, :3] = np.cross(pose[..., :3, 3:], rotation, axis=-2)
    return matrix


def rigid_motions(points: Floats) -> Floats:
    """How points (M, 3) move (3M, 6) with each part of a twist."""
    turns = np.cross(np.eye(3)[:, None], points).reshape(3, -1).T
    return np.hstack([turns, np.tile(np.eye(3), (len(points), 1))])


def twist_between(first: Floats, second: Floats) -> Floats:
    """The turn and shift (..., 6) from one pose (..., 4, 4) to another, in the first's axes."""
    from scipy.spatial.transform import Rotation

    motion = invert(first) @ second
    turns = Rotation.from_matrix(motion[..., :3, :3].reshape(-1, 3, 3)).as_rotvec()
    return np.concatenate([turns.reshape(*motion.shape[:-2], 3), motion[..., :3, 3]], axis=-1)


def twisted(pose: Floats, twist: Floats) -> Floats:
    """The reverse of `twist_between`, for one twist (6,)."""
    from scipy.spatial.transform import Rotation

    return pose @ rigid(Rotation.from_rotvec(twist[:3].copy()).as_matrix(), twist[3:])
