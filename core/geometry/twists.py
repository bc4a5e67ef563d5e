"""Small rigid motions. A twist is an angular velocity, then the velocity at the origin."""

import numpy as np

from .arrays import Floats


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
