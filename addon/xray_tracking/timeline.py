"""A strip for each tracked bone along the foot of the timeline, coloured by its status."""

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...core.anatomy.labels import title_of
from ...core.geometry.runs import runs
from ..rig.handle import find_rig
from ..scene import store
from .status import COLOURS, WORDS, matched_sources

_ROW, _FOOT, _HEAD = 13, 12, 26  # A strip's height, and the room of the scroll bar and the ruler.


def draw() -> None:
    """Draw the strips. Where there is no room for all, one shows the worst in each frame."""
    context: Any = bpy.context
    rig = find_rig(store.active(context))
    if not (rig and rig.trial.tracked and (sources := matched_sources(rig))):
        return
    region, scale = context.region, context.preferences.system.ui_scale
    rows = {title_of(rig.specimen, name): own for name, own in sources.items()}
    if len(rows) > 1 and (_FOOT + _HEAD + _ROW * len(rows)) * scale > region.height:
        rows = {"Tracked bones": np.stack(list(sources.values())).max(axis=0)}
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    blf.size(0, 10 * scale)
    for row, (title, own) in enumerate(reversed(rows.items())):
        low, high = (_FOOT + _ROW * row) * scale, (_FOOT + _ROW * (row + 1) - 1) * scale
        for word, colour in COLOURS.items():
            corners = []
            for run in runs(WORDS[own] == word):
                ends = rig.trial.first + np.array([run.start, run.stop]) - 0.5
                left, right = (region.view2d.view_to_region(end, 0, clip=False)[0] for end in ends)
                right = max(right, left + 2 * scale)
                corners += [
                    (left, low),
                    (right, low),
                    (left, high),
                    (left, high),
                    (right, low),
                    (right, high),
                ]
            if corners:
                shader.bind()
                shader.uniform_float("color", (*colour, 1.0))
                batch_for_shader(shader, "TRIS", {"pos": corners}).draw(shader)
        start, end = (
            region.view2d.view_to_region(f, 0, clip=False)[0] for f in rig.frames[[0, -1]]
        )
        start = start if end - start > 5 * blf.dimensions(0, title)[0] else end + 8 * scale
        blf.color(0, 1.0, 1.0, 1.0, 1.0)
        blf.position(0, max(start, 0) + 4 * scale, low + 2 * scale, 0)
        blf.draw(0, title)
