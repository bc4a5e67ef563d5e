"""The image filters that a bone's shadow and the radiograph share. They work on (..., H, W)."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import Floats

Pixels = NDArray[np.float32]
FLESH = 11
"""The width of the local mean that is taken from gradients, in working pixels."""


class Window(NamedTuple):
    """Rows from `top` to `bottom` and columns from `left` to `right`, the last of each left out."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def shape(self) -> tuple[int, int]:
        """Its height and width."""
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    def grown(self, margin: int) -> Window:
        """The window with a margin all round."""
        top, left, bottom, right = self
        return Window(top - margin, left - margin, bottom + margin, right + margin)

    def within(self, other: Window) -> Window:
        """The part that lies in another."""
        return Window(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def of(self, array: Pixels, whole: Window) -> Pixels:
        """Its part of an array that covers the `whole`."""
        rows = slice(self.top - whole.top, self.bottom - whole.top)
        return array[..., rows, self.left - whole.left : self.right - whole.left]


def blurred(images: Pixels) -> Pixels:
    """Smoothed by about a pixel, with weights of 1, 4, 6, 4, 1. Two pixels go from each side."""
    for _ in range(4):
        images = images[..., 1:, :] + images[..., :-1, :]
        images = images[..., 1:] + images[..., :-1]
    return images * np.float32(1 / 256)


def local_mean(images: Pixels, width: int) -> Pixels:
    """The mean over a square around each pixel, with 0 beyond the edges."""
    from scipy.ndimage import uniform_filter

    return uniform_filter(images, (0,) * (images.ndim - 2) + (width, width), mode="constant")


def clear_around(image: NDArray[Any], places: Floats, reach: float) -> None:
    """Set a square around each of some places (M, 2) to 0."""
    low, high = (np.maximum(np.ceil(places + own), 0).astype(int) for own in (-reach, reach))
    for (left, top), (right, bottom) in zip(low, high, strict=True):
        image[top:bottom, left:right] = 0
