"""Choosing a few of many."""

import numpy as np

from .arrays import Floats, Ints, squared_distances


def spread_out(points: Floats, most: int, apart: float = 0.0, fewest: int = 1) -> Ints:
    """The numbers of up to `most` points (N, D), each the farthest from those before it.

    Once there are `fewest`, it stops when every point is within `apart` of one of them.
    """
    if len(points) <= (fewest if apart else most):
        return np.arange(len(points))
    distances = squared_distances(points, points.mean(axis=0))
    chosen: list[int] = []
    while len(chosen) < most and (
        not chosen or distances.max() > apart**2 * (len(chosen) >= fewest)
    ):
        chosen.append(int(distances.argmax()))
        to_last = squared_distances(points, points[chosen[-1]])
        distances = to_last if len(chosen) == 1 else np.minimum(distances, to_last)
    return np.array(chosen, int)


def sample_rows(count: int, most: int) -> Ints:
    """Up to `most` rows from all over a series, at steps that no stride can keep time with."""
    if count <= most:
        return np.arange(count)
    places = np.arange(most) + np.arange(most) * (np.sqrt(5) - 1) / 2 % 1
    return np.unique((places * count / most).astype(int))
