"""The buttons that take patches from a template or from the other side."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty

from ...core.errors import OsteorigError, unknown
from ...core.progress import Steps
from ..common.operators import LongOperator
from ..common.types import Context, Event
from ..scene import store
from .templates import Template, is_finished, read_template, template_of
from .transferring import Outcome, mirrorable, proposing, transferring


def templates_in_scene(context: Context) -> list[Any]:
    """The scene's other specimens that could be the active one's template."""
    own = store.active(context)
    return [
        other
        for other in context.scene.osteorig.specimens()
        if other != own and other.osteorig.standard == own.osteorig.standard and is_finished(other)
    ]


class _Transfer(LongOperator):
    bl_options = {"UNDO"}

    def told(self, outcome: Outcome, verb: str) -> str:
        """Keep an outcome's warnings, and return its summary."""
        self.warn([*outcome.warnings, *outcome.problems])
        return f"{verb} {len(outcome.made)} patches and landmarks. Look at each one."


class OSTEORIG_OT_propose_patches(_Transfer):
    """Find each missing patch and landmark from its twin on the other side"""

    bl_idname = "osteorig.propose_patches"
    bl_label = "Propose Other Side"

    @classmethod
    def blocker(cls, context: Context) -> str:
        collection = store.active(context)
        if collection is None:
            return store.NO_SPECIMEN
        return "" if mirrorable(collection) else "No missing patch has a finished twin."

    def steps(self, context: Context) -> Steps[str]:
        return self.told((yield from proposing(store.active(context))), "Proposed")


class OSTEORIG_OT_transfer_patches(_Transfer):
    """Take every missing patch, landmark and axis sign from a finished specimen of this kind"""

    bl_idname = "osteorig.transfer_patches"
    bl_label = "Transfer from Template"

    template: StringProperty(
        description="The name of another specimen in the scene", options={"HIDDEN", "SKIP_SAVE"}
    )
    filepath: StringProperty(
        description="Or a saved scene or a recipe", subtype="FILE_PATH", options={"SKIP_SAVE"}
    )
    filter_glob: StringProperty(default="*.blend;*.toml", options={"HIDDEN"})

    @classmethod
    def blocker(cls, context: Context) -> str:
        collection = store.active(context)
        if collection is None:
            return store.NO_SPECIMEN
        return (
            ""
            if any(own.members for own in collection.osteorig.segments)
            else "Add the bones first."
        )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if self.template or self.filepath:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, context: Context) -> Steps[str]:
        outcome = yield from transferring(store.active(context), self._template(context))
        return self.told(outcome, "Transferred")

    def _template(self, context: Context) -> Template:
        if self.filepath:
            return read_template(Path(bpy.path.abspath(self.filepath)))
        others = {
            own.name: own
            for own in context.scene.osteorig.specimens()
            if own != store.active(context)
        }
        if not self.template:
            raise OsteorigError("Name the template: another specimen of the scene, or a file.")
        if self.template not in others:
            raise unknown("template", self.template, others)
        return template_of(others[self.template])
