"""Automatic rotoscoping: snapping bones to the X-ray images, and tracking them through a trial."""

from typing import Any

import bpy

from ..common.classes import classes_in
from . import operators, outlines, panels, timeline

CLASSES = classes_in(operators, panels)
_handles: list[tuple[Any, Any]] = []


def register() -> None:
    """Start drawing the outlines and the timeline's strips."""
    types: Any = bpy.types
    for space, function, stage in (
        (types.SpaceView3D, outlines.draw, "POST_VIEW"),
        (types.SpaceDopeSheetEditor, timeline.draw, "POST_PIXEL"),
    ):
        _handles.append((space, space.draw_handler_add(function, (), "WINDOW", stage)))


def unregister() -> None:
    """Undo `register`."""
    while _handles:
        space, handle = _handles.pop()
        space.draw_handler_remove(handle, "WINDOW")
    outlines.forget()
