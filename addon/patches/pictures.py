"""The pictures beside the advice, as icons that are drawn when they are first shown."""

from typing import Any

import bpy.utils.previews
import numpy as np

from ...core.synthetic.gallery import picture

_held: list[Any] = []


def icon_of(name: str, *, left: bool) -> int:
    """The icon of one of a standard's pictures, mirrored for a left bone."""
    if not _held:
        _held.append(bpy.utils.previews.new())
    key = f"{name} {left}"
    if key not in _held[0]:
        pixels = picture(name)[::-1, :: -1 if left else 1] / np.float32(255)
        pixels[..., :3] *= pixels[..., 3:]
        preview = _held[0].new(key)
        preview.image_size = pixels.shape[1::-1]
        preview.image_pixels_float.foreach_set(pixels.ravel())
    return int(_held[0][key].icon_id)


def forget() -> None:
    """Free the icons."""
    while _held:
        bpy.utils.previews.remove(_held.pop())
