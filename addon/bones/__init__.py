"""The Bones and Markers steps: bringing in scans, sorting them into segments, finding beads."""

from typing import Any

import bpy

from ..common.classes import classes_in
from ..common.types import Context
from . import bone_operators, marker_operators, mirror_operator, panels

CLASSES = classes_in(bone_operators, marker_operators, mirror_operator, panels)


def _import_entry(menu: Any, _context: Context) -> None:
    menu.layout.operator("osteorig.import_bones", text="Osteorig Bones (.obj/.stl/.ply/.vtp/.iv)")


HOOKS = ((bpy.types.TOPBAR_MT_file_import, _import_entry),)
