"""The brush: Blender's circle selection with X-ray off, so that it takes only visible faces."""

from typing import Any

import bpy

from ..common.objects import views

_BOX, _CIRCLE = "builtin.select_box", "builtin.select_circle"
_MODES = {"paint": "ADD", "erase": "SUB"}


def use_tool(name: str) -> None:
    """Make the mouse "paint", "erase" or "click" faces in edit mode."""
    context: Any = bpy.context
    if bpy.app.background or context.mode != "EDIT_MESH" or tool_in_use() == name:
        return
    bpy.ops.wm.tool_set_by_id(name=_CIRCLE if name in _MODES else _BOX, space_type="VIEW_3D")
    if name in _MODES:
        brush().mode = _MODES[name]
        for view in views():
            view.shading.show_xray = view.shading.show_xray_wireframe = False


def tool_in_use() -> str:
    """What the mouse does to faces, by the name that `use_tool` takes."""
    tool = _tool()
    if tool is None or tool.idname != _CIRCLE:
        return "click"
    return "erase" if brush().mode == "SUB" else "paint"


def brush() -> Any:
    """The brush's properties, with its `radius`."""
    return _tool().operator_properties("view3d.select_circle")


def _tool() -> Any:
    workspace: Any = bpy.context.workspace
    return workspace.tools.from_space_view3d_mode("EDIT_MESH") if workspace else None
