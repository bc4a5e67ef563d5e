"""The operators that calibrate the marionette and choose between its solutions."""

from typing import Any

from bpy.props import BoolProperty

from ...core.progress import Steps
from ...core.study.calibration_files import verdict
from ..common.operators import LongOperator
from ..common.panels import paragraph
from ..common.types import Context, Event
from ..rig.build import rig_of
from ..rig.handle import find_rig
from ..scene import store
from .calibrating import calibrating
from .flipping import NO_RIVAL, ambiguous_stretch, ambiguous_stretches, flipping
from .operators import NeedsMarkers


class OSTEORIG_OT_calibrate(NeedsMarkers, LongOperator):
    """Estimate joint centres, hinge axes, bead places and play from the markers' motion"""

    bl_idname = "osteorig.calibrate"
    bl_label = "Calibrate"
    bl_options = {"UNDO"}

    every: BoolProperty(
        name="From every trial", description="Not only the one on screen", default=True
    )
    functional_axes: BoolProperty(
        name="Functional axes",
        description="Measure the joints between the frames that are found, in place of the ACSs. "
        "This changes what the angles mean",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Calibrate")

    def draw(self, context: Context) -> None:
        paragraph(
            self.layout,
            "This changes the specimen's joints and beads, and solves the trials again. Ctrl-Z "
            "takes it back.",
        )
        self.layout.prop(self, "every")
        self.layout.prop(self, "functional_axes")

    def steps(self, context: Context) -> Steps[str]:
        result = yield from calibrating(
            store.active(context), every=self.every, functional_axes=self.functional_axes
        )
        return f"Calibrated. {verdict(result)}"


class OSTEORIG_OT_flip_solution(NeedsMarkers, LongOperator):
    """Show the other pose that fits the markers in this stretch. Press again to go back"""

    bl_idname = "osteorig.flip_solution"
    bl_label = "Flip to Other Solution"
    bl_options = {"UNDO"}

    @classmethod
    def blocker(cls, context: Context) -> str:
        rig = find_rig(store.active(context))
        return super().blocker(context) or ("" if rig and ambiguous_stretch(rig) else NO_RIVAL)

    def steps(self, context: Context) -> Steps[str]:
        yield from flipping(store.active(context))
        return "Flipped. Check the bones against the X-rays."


class OSTEORIG_OT_go_to_ambiguous(NeedsMarkers):
    """Go to the middle of the next stretch in which another solution fits about as well"""

    bl_idname = "osteorig.go_to_ambiguous"
    bl_label = "Next Stretch"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context) -> None:
        rig = rig_of(store.active(context))
        stretches = ambiguous_stretches(rig)
        for first, last in [*(own for own in stretches if own[0] > rig.frame), *stretches][:1]:
            context.scene.frame_set((first + last) // 2)
