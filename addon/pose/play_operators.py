"""The operator that declares a joint's play."""

from typing import Any

from bpy.props import BoolVectorProperty, FloatVectorProperty, StringProperty

from ...core.anatomy.labels import dof_name, listed_dofs, title_of
from ...core.anatomy.play import held, joint_play
from ...core.geometry.transforms import DOFS
from ..common.numbers import as_typed
from ..common.panels import paragraph
from ..common.types import Context, Event
from ..scene import store
from ..scene.operators import NeedsAxes
from . import poses


class OSTEORIG_OT_edit_play(NeedsAxes):
    """Say how far the values that this joint holds stray in the living animal"""

    bl_idname = "osteorig.edit_play"
    bl_label = "Play"
    bl_options = {"UNDO", "INTERNAL"}

    joint: StringProperty(options={"HIDDEN"})
    declared: BoolVectorProperty(size=6, description="Let the solver move this value that far")
    play: FloatVectorProperty(size=6, min=0.0, precision=3, description="One standard deviation")

    def invoke(self, context: Context, event: Event) -> set[Any]:
        specimen = store.specimen_of(store.active(context))
        joint = specimen.joint(self.joint)
        sizes = joint_play(specimen, joint)
        for i, dof in enumerate(DOFS):
            self.declared[i], self.play[i] = dof in joint.play, sizes.get(dof, 0.0)
        title = f"Play of the {title_of(specimen, self.joint).lower()}"
        return context.window_manager.invoke_props_dialog(self, width=360, title=title)

    def draw(self, context: Context) -> None:
        layout, specimen = self.layout, store.specimen_of(store.active(context))
        joint = specimen.joint(self.joint)
        for dof in (dof for dof in listed_dofs(joint) if dof in held(joint)):
            index, split = DOFS.index(dof), layout.split(factor=0.55)
            split.prop(self, "declared", index=index, text=dof_name(joint, dof))
            row = split.row()
            row.enabled = self.declared[index]
            unit = "°" if dof[0] == "r" else specimen.unit
            row.prop(self, "play", index=index, text=f"SD ({unit})")
        paragraph(
            layout,
            "A ticked value is declared: the solver lets it stray that far. An unticked one is "
            "assumed, and widens the uncertainty only. Once any joint declares play, no "
            "translation is assumed.",
        )

    def run(self, context: Context) -> None:
        play = {dof: as_typed(self.play[i]) for i, dof in enumerate(DOFS) if self.declared[i]}
        poses.set_play(store.active(context), self.joint, play)
