"""Operators that pose the marionette and key it."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, StringProperty

from ...core.errors import listing
from ..common.objects import to_object_mode
from ..common.types import Context
from ..rig import limbs
from ..rig.build import rig_of
from ..rig.operators import NeedsRig
from ..rig.selecting import chosen_joint, grab_handles
from ..scene import store
from ..scene.operators import NeedsAxes
from . import ik, poses

POSES = [
    ("scan", "Scan", "Each bone as it lay in the scanner"),
    ("articulated", "Articulated", "The pose from which the marionette takes its joint spacing"),
    ("reference", "Reference", "All six values at zero: folded, so the bones overlap"),
    ("straight", "Straight", "Every joint extended. Below a skewed hinge, the limb leans"),
]


class OSTEORIG_OT_show_pose(NeedsAxes):
    """Put the bones in a named pose. No trial is changed"""

    bl_idname = "osteorig.show_pose"
    bl_label = "Show Pose"

    pose: EnumProperty(name="Pose", items=POSES)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return next(text for name, _, text in POSES if name == properties.pose)

    def run(self, context: Context) -> None:
        poses.show_pose(store.active(context), self.pose)


class OSTEORIG_OT_grab_handles(NeedsRig):
    """Enter or leave pose mode. There, click a handle, then press R to turn it or G to move it"""

    bl_idname = "osteorig.grab_handles"
    bl_label = "Drag Handles"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        rig = rig_of(store.active(context))
        if rig.armature.mode == "POSE":
            to_object_mode()
        else:
            grab_handles(rig, [chosen_joint(rig.collection, rig.specimen).name])


class OSTEORIG_OT_use_ik(NeedsRig):
    """Pose this limb by its foot and knee controls, or by its joints again. No bone moves"""

    bl_idname = "osteorig.use_ik"
    bl_label = "Switch IK"

    limb: StringProperty(options={"HIDDEN"})
    on: BoolProperty(name="IK", default=True)

    def run(self, context: Context) -> None:
        rig = rig_of(store.active(context))
        ik.use_ik(rig, self.limb, self.on)
        if self.on:
            grab_handles(rig, [limbs.foot_key(ik.limb_named(rig, self.limb))])


class OSTEORIG_OT_key_pose(NeedsRig):
    """Store the pose in the current frame. Frames between keys are filled in"""

    bl_idname = "osteorig.key_pose"
    bl_label = "Key Pose"

    joint: StringProperty(
        description="One joint; by default all that are posed by hand",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def run(self, context: Context) -> str:
        rig = rig_of(store.active(context))
        keyed = poses.key_pose(rig, [self.joint] if self.joint else None)
        return f"Keyed {listing(keyed, 4)} in frame {rig.frame}."


class OSTEORIG_OT_delete_keys(NeedsRig):
    """Remove the keys that you set in this frame. What was solved stays"""

    bl_idname = "osteorig.delete_keys"
    bl_label = "Delete Keys"

    everywhere: BoolProperty(name="In every frame", options={"SKIP_SAVE"})

    def run(self, context: Context) -> str:
        rig = rig_of(store.active(context))
        count = poses.delete_keys(rig, None if self.everywhere else rig.frame)
        return f"Removed {count} keys." if count else "There are no hand-set keys here."
