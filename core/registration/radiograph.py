"""One camera's image in one frame, as gradients of attenuation at any working resolution."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..files.cameras import Camera
from .filters import FLESH, Pixels, Window, blurred, local_mean

_RIM = 5  # Working pixels, within which a black pixel spoils another.
_SPARE = 10
_BLACK = 1 / 255


@dataclass(frozen=True, eq=False)
class Radiograph:
    """An undistorted image (H, W) in which bone is dark, and the camera that took it.

    Pixels of 0 are outside the field, and those at `white` are burnt out.
    """

    camera: Camera
    grey: NDArray[np.number]
    white: float
    _prepared: dict[int, list[tuple[Window, Pixels]]] = field(default_factory=dict, repr=False)

    def extent(self, step: int) -> Window:
        """The whole image, in working pixels of `step` by `step` pixels."""
        return Window(0, 0, self.grey.shape[0] // step, self.grey.shape[1] // step)

    def slopes(self, step: int, window: Window) -> Pixels:
        """Within a window: the gradient across, the gradient down, and 1 where those count."""
        known = self._prepared.setdefault(step, [])
        wanted = window.grown(FLESH // 2).within(self.extent(step))
        for whole, prepared in known:
            if wanted.within(whole) == wanted:
                return window.of(prepared, whole)
        whole = wanted.grown(_SPARE).within(self.extent(step))
        known[:] = [(whole, self._prepare(step, whole)), *known[:7]]
        return window.of(known[0][1], whole)

    def light(self, step: int, window: Window) -> Pixels:
        """The brightness of a window's working pixels, from 0 to 1."""
        pixels = self.grey[window.top * step : window.bottom * step]
        pixels = pixels[:, window.left * step : window.right * step].astype(np.float32)
        rows = pixels.reshape(-1, step, pixels.shape[1]).sum(axis=1)
        return rows.reshape(len(rows), -1, step) @ np.full(step, step**-2 / self.white, np.float32)

    def negative(self) -> Radiograph:
        """The image with dark and bright exchanged."""
        return Radiograph(self.camera, self.white - self.grey, self.white)

    def _prepare(self, step: int, window: Window) -> Pixels:
        from scipy.ndimage import minimum_filter

        light = self.light(step, window)
        inside = minimum_filter(light, 2 * _RIM - 1, mode="constant") > _BLACK
        usable = (inside & (light < 0.999)).astype(np.float32)
        dense = blurred(np.pad(-np.log(np.maximum(light, _BLACK)), 3, mode="edge"))
        slopes = np.stack([dense[1:-1, 2:] - dense[1:-1, :-2], dense[2:, 1:-1] - dense[:-2, 1:-1]])
        slopes *= 0.5 * inside.astype(np.float32)
        return np.concatenate([slopes - local_mean(slopes, FLESH), usable[None]])
