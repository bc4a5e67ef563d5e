"""A bone's shadow in one view, and how that changes as the bone moves. No ray is cast.

The gradient of a radiograph is the projection of the density's gradient g. A small twist (w, v)
changes the density by -(g . v + (x cross g) . w), so the same projection gives the Jacobian.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Ints
from .edges import Edges
from .filters import FLESH, Pixels, Window, blurred, local_mean
from .radiograph import Radiograph

_MARGIN = 5


@dataclass(frozen=True, eq=False)
class Cloud:
    """Edges made ready for one resolution: their places (3, N) and their wrenches (N, 6).

    Both count from the bone's `centre`, in its mesh coordinates.
    """

    centre: Floats
    places: Pixels
    wrenches: Pixels

    @classmethod
    def of(cls, edges: Edges, centre: Floats) -> Cloud:
        """The cloud of merged edges."""
        places = edges.places - centre
        wrenches = np.hstack([np.cross(places, edges.gradients), edges.gradients])
        return cls(centre, places.T.astype(np.float32, order="C"), wrenches.astype(np.float32))


@dataclass(frozen=True, eq=False)
class Shadow:
    """A cloud, projected and blurred in a window.

    Attributes:
        slopes: The radiograph's gradient (2, H, W) that the bone would cause, less its local mean.
        images: Its six wrenches (6, H + 2, W + 2), if it is to be moved.
        inside: The share of the cloud that falls in the image.
    """

    window: Window
    slopes: Pixels
    images: Pixels
    inside: float

    def jacobian(self, rows: Ints, columns: Ints) -> Pixels:
        """How the two slopes change (6, 2, N) at some pixels with a twist in mesh coordinates."""
        width = self.images.shape[2]
        at = (rows + 1) * width + columns + 1 + np.array([[1], [width]])
        flat, back = self.images.reshape(6, -1), np.array([[2], [2 * width]])
        return (flat.take(at - back, axis=1) - flat.take(at, axis=1)) * np.float32(0.5)


def shadow_of(
    cloud: Cloud, pose: Floats, image: Radiograph, step: int, *, movable: bool
) -> Shadow | None:
    """The shadow of a bone at `world_from_mesh`, in working pixels; None if it is out of view."""
    from scipy.sparse import csc_array

    camera = image.camera
    turn = camera.rotation @ pose[:3, :3]
    centre = camera.rotation @ (pose[:3, :3] @ cloud.centre + pose[:3, 3]) + camera.translation
    lens = camera.intrinsics / [[step], [step], [1]]
    lens[:2, 2] += 0.5 / step - 0.5
    seen = (lens @ turn).astype(np.float32) @ cloud.places
    seen += (lens @ centre).astype(np.float32)[:, None]
    if not seen[2].min() > 0:
        return None
    x, y = seen[:2] / seen[2]
    bounds = Window(int(y.min()), int(x.min()), int(y.max()) + 2, int(x.max()) + 2)
    window = bounds.grown(_MARGIN).within(image.extent(step))
    if min(window.shape) < FLESH:
        return None
    canvas = window.grown(3)
    height, width = canvas.shape
    x, y = x - canvas.left, y - canvas.top
    kept = (x >= 0) & (y >= 0) & (x < width - 1) & (y < height - 1)
    x, y = x * kept, y * kept
    left, top = np.floor(x), np.floor(y)
    x, y, gain = x - left, y - top, kept * np.float32(lens[0, 0] * lens[1, 1]) / seen[2] ** 2
    shares, cells = np.empty((len(x), 4), np.float32), np.empty((len(x), 4), np.int32)
    first = top.astype(np.int32) * width + left.astype(np.int32)
    for row, down in enumerate(((1 - y) * gain, y * gain)):
        for column, along in enumerate((1 - x, x)):
            shares[:, 2 * row + column] = down * along
            cells[:, 2 * row + column] = first + (row * width + column)
    starts = np.arange(0, shares.size + 1, 4, dtype=np.int32)
    spread = csc_array((shares.ravel(), cells.ravel(), starts), shape=(height * width, len(x)))
    across = (turn[:2] * centre[2] / np.diag(lens)[:2, None]).astype(np.float32)
    spots = spread @ (cloud.wrenches if movable else cloud.wrenches[:, 3:] @ across.T)
    images = blurred(np.ascontiguousarray(spots.T).reshape(-1, height, width))
    slopes = (np.tensordot(across, images[3:], 1) if movable else images)[:, 1:-1, 1:-1]
    return Shadow(window, slopes - local_mean(slopes, FLESH), images, float(kept.mean()))
