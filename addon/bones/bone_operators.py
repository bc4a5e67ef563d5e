"""The operators of the Bones step."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, StringProperty

from ...core.errors import OsteorigError, listing
from ...core.files.meshes import MESH_SUFFIXES
from ...core.progress import Steps
from ..checklist.starting import StartsSpecimen
from ..common.objects import select_only, to_object_mode
from ..common.operators import LongOperator
from ..common.types import Context, Event
from ..scene import store
from ..scene.members import assign, restore, segment_holding, unassign
from ..scene.operators import SpecimenOperator
from . import importing
from .selection import selected_meshes

_SIDES = [
    ("none", "Leave Unsorted", "Choose their segments afterwards"),
    ("right", "Right", ""),
    ("left", "Left", ""),
]


class OSTEORIG_OT_import_bones(StartsSpecimen, LongOperator):
    """Add OBJ, STL, PLY, VTP or Inventor scans as they lie, sorted into segments by name"""

    bl_idname = "osteorig.import_bones"
    bl_label = "Import Bones"
    bl_options = {"UNDO"}

    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: CollectionProperty(
        type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"}
    )
    filter_glob: StringProperty(default="*" + ";*".join(MESH_SUFFIXES), options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if not self.files:
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        if store.active(context) is None:
            return context.window_manager.invoke_props_dialog(self, confirm_text="Import")
        return self.execute(context)

    def draw(self, context: Context) -> None:
        if store.active(context) is None:
            self.draw_questions(self.layout)

    def steps(self, context: Context) -> Steps[str]:
        paths = [Path(self.directory) / file.name for file in self.files if file.name]
        bones = yield from importing.reading(paths)
        scene: Any = bpy.context.scene
        collection = scene.osteorig.active() or self.start_specimen(paths[0].parent.name)
        objects = importing.add_bones(collection, bones)
        scene.osteorig.step = "bones"
        placed = sum(segment_holding(collection, obj) is not None for obj in objects)
        return f"Imported {len(objects)}, of which {placed} went to segments by name."


class _OnMeshes(SpecimenOperator):
    """An operator on one object, named by its row in the panel, or else on the selected meshes."""

    bl_options = {"UNDO"}

    bone: StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    def meshes(self, context: Context) -> list[Any]:
        objects = context.scene.objects
        found = [objects[self.bone]] if self.bone in objects else []
        if not (found := found if self.bone else selected_meshes(context)):
            raise OsteorigError("No mesh is selected. Click a bone in the 3D view first.")
        return found


class OSTEORIG_OT_assign_bones(_OnMeshes):
    """Put the selected meshes in this segment"""

    bl_idname = "osteorig.assign_bones"
    bl_label = "Assign to Segment"

    segment: StringProperty(name="Segment")

    def run(self, context: Context) -> str:
        collection, meshes = store.active(context), self.meshes(context)
        assign(collection, self.segment, meshes)
        return f"{store.segment_label(collection, self.segment)}: {listing(o.name for o in meshes)}"


class OSTEORIG_OT_unassign_bones(_OnMeshes):
    """Take the mesh out of its segment. It stays in the scene, and keeps its patches"""

    bl_idname = "osteorig.unassign_bones"
    bl_label = "Remove from Segment"

    def run(self, context: Context) -> None:
        to_object_mode()
        unassign(store.active(context), self.meshes(context))
        store.rebuild(store.active(context))


class OSTEORIG_OT_select_bone(_OnMeshes):
    """Select this mesh in the 3D view"""

    bl_idname = "osteorig.select_bone"
    bl_label = "Select Bone"

    def run(self, context: Context) -> None:
        to_object_mode()
        select_only(self.meshes(context))


class OSTEORIG_OT_sort_bones(SpecimenOperator):
    """Put the unsorted and the selected meshes in the segments that their names suggest"""

    bl_idname = "osteorig.sort_bones"
    bl_label = "Sort by Name"
    bl_options = {"UNDO"}

    side: EnumProperty(name="Side, if unnamed", items=_SIDES)

    def run(self, context: Context) -> str:
        collection = store.active(context)
        meshes = {*importing.loose_objects(collection), *selected_meshes(context)}
        loose = [obj for obj in meshes if segment_holding(collection, obj) is None]
        side = "" if self.side == "none" else self.side
        placed = importing.assign_by_names(collection, sorted(loose, key=str), side=side)
        if not placed:
            raise OsteorigError(
                "No name suggests a segment. Select a mesh, and press + beside its segment."
            )
        return f"Sorted {listing(obj.name for obj in placed)}."


class OSTEORIG_OT_restore_bones(SpecimenOperator):
    """Bring back this segment's deleted bones, with their patches and markers"""

    bl_idname = "osteorig.restore_bones"
    bl_label = "Restore"
    bl_options = {"UNDO"}

    segment: StringProperty(name="Segment")

    def run(self, context: Context) -> str:
        to_object_mode()
        return f"Restored {listing(o.name for o in restore(store.active(context), self.segment))}."


class OSTEORIG_OT_forget_bones(SpecimenOperator):
    """Let this segment's deleted bones go, with the faces of their patches"""

    bl_idname = "osteorig.forget_bones"
    bl_label = "Forget Deleted Bones"
    bl_options = {"UNDO"}

    segment: StringProperty(name="Segment")

    def run(self, context: Context) -> None:
        to_object_mode()
        importing.forget_deleted(store.active(context), self.segment)
