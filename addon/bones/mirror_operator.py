"""Mirror Missing Side, with its preview of the plane."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.props import EnumProperty

from ...core.errors import OsteorigError, listing
from ...core.geometry.mesh import Mesh, join_meshes
from ...core.patches.mirror import Plane, reflection
from ..common.objects import frame_objects
from ..common.operators import redraw
from ..common.panels import paragraph
from ..common.types import Context, Event
from ..scene import store
from ..scene.operators import SpecimenOperator
from . import mirroring

_PLANES = [
    ("sockets", "Between the Sockets", "Midway between the girdle's two fitted sockets"),
    ("selection", "From the Selection", "A flat surface in the midline, or a whole sacrum"),
    *((axis, f"Across {axis.upper()}, at the 3D Cursor", "") for axis in "xyz"),
]
_MOST_SHOWN = 400_000  # faces


@dataclass(frozen=True, eq=False)
class Preview:
    """The plane that the dialog offers, with the copies that it would make, in the world.

    Without a plane, `doubts` says why there is none.
    """

    source: str
    plane: Plane | None = None
    doubts: list[str] = field(default_factory=list)
    copied: list[str] = field(default_factory=list)
    copies: Mesh | None = None


class OSTEORIG_OT_mirror_bones(SpecimenOperator):
    """Make the missing limb or half girdle as a mirror image, with its patches"""

    bl_idname = "osteorig.mirror_bones"
    bl_label = "Mirror Missing Side"
    bl_options = {"UNDO"}

    plane: EnumProperty(name="Midplane", items=_PLANES)

    @classmethod
    def blocker(cls, context: Context) -> str:
        collection = store.active(context)
        if collection is not None and not any(s.members for s in collection.osteorig.segments):
            return "Put the preserved side's bones in their segments first."
        return super().blocker(context)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        fitted = mirroring.plane_between_sockets(store.active(context))
        self.plane = "sockets" if fitted and context.mode != "EDIT_MESH" else "selection"
        _show(context, _preview(context, self.plane))
        return context.window_manager.invoke_props_dialog(self, confirm_text="Mirror")

    def check(self, context: Context) -> bool:
        if shown and shown[0].source != self.plane:
            _show(context, _preview(context, self.plane))
        return True

    def cancel(self, context: Context) -> None:
        _show(context, None)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.column().prop(self, "plane", expand=True)
        for preview in shown:
            for doubt in preview.doubts:
                paragraph(layout, doubt, "ERROR" if preview.plane else "INFO")
            if preview.plane:
                copied = listing(preview.copied) if preview.copied else "nothing"
                paragraph(layout, f"The midplane is yellow. To be copied: {copied}.")

    def run(self, context: Context) -> str:
        collection = store.active(context)
        _show(context, None)
        plane, doubts = _midplane(context, self.plane)
        made = mirroring.mirror_bones(collection, *plane)
        frame_objects(obj for obj in collection.all_objects if obj.type == "MESH")
        self.warn(f"{doubt} Undo if it is not the body's midplane." for doubt in doubts)
        return f"Made {listing(obj.name for obj in made)}."


shown: list[Preview] = []
"""What the overlay draws while the dialog is open."""


def _show(context: Context, preview: Preview | None) -> None:
    shown[:] = filter(None, [preview])
    redraw(context)


def _midplane(context: Context, source: str) -> tuple[Plane, list[str]]:
    """A plane in the world, and any doubts about it."""
    collection = store.active(context)
    if source == "selection":
        return mirroring.plane_from_selection(context, collection), []
    if source == "sockets":
        if plane := mirroring.plane_between_sockets(collection):
            return plane, []
        raise OsteorigError("Fit both sockets of the girdle first, in the Patches step.")
    plane = np.array(context.scene.cursor.location), np.eye(3)["xyz".index(source)]
    return plane, mirroring.midplane_doubts_of(collection, *plane)


def _preview(context: Context, source: str) -> Preview:
    try:
        plane, doubts = _midplane(context, source)
    except OsteorigError as error:
        return Preview(source, doubts=[str(error)])
    collection = store.active(context)
    lone = mirroring.to_copy(collection, *plane)
    bones = [bone for each in lone.values() for bone in each]
    copies = join_meshes(
        bone.triangles().transformed(reflection(*plane) @ bone.world_from_segment())
        for bone in bones
    )
    few = copies if len(copies.faces) <= _MOST_SHOWN else copies.sketch(_MOST_SHOWN // 10)
    labels = [store.segment_label(collection, name) for name in lone]
    return Preview(source, plane, doubts, labels, few)
