"""Named poses, the articulated pose, and posing one joint at a time."""

from collections.abc import Iterable, Mapping

import numpy as np

from ...core.anatomy.crossing import uncrossed
from ...core.anatomy.joint import Joint, ordered_dofs
from ...core.anatomy.posing import articulate, named_pose
from ...core.errors import OsteorigError
from ...core.geometry.arrays import Floats
from ...core.geometry.transforms import DOFS, wrapped
from ...core.rigging.channels import articulated_channels, values_from_channels
from ...core.rigging.limbs import find_limbs
from ..common.types import Collection
from ..rig import limbs, live
from ..rig.build import build_rig, rig_of
from ..rig.curves import remove_arrays
from ..rig.handle import Rig, find_rig
from ..rig.keys import (
    clear_hand_keys,
    hand_keys,
    key_joint,
    record_of,
    show_gaps,
    unkeyed,
    unkeyed_values,
)
from ..rig.readback import current_poses, read_pose
from ..rig.trials import put_pose, visit
from ..scene import edits, store
from ..scene.watch import current_specimen, posed_specimen
from .ik import key_limb


def show_pose(collection: Collection, name: str) -> None:
    """Put the bones in the "scan", "articulated", "reference", "straight" or a stored pose.

    The marionette leaves its trial for posing by hand, so that the trial is not disturbed.
    """
    rig = rig_of(collection)
    put_by_hand(rig, named_pose(posed_specimen(collection), name))


def put_by_hand(rig: Rig, poses: Mapping[str, Floats]) -> None:
    """Leave the trial for posing by hand, and put the segments at these `world_from_mesh`."""
    visit(rig, 0)
    for limb in limbs.engaged(rig):
        if not len(limbs.control_frames(rig, limb)):
            limbs.forget_held(rig.action, limb)
    put_pose(rig, poses)
    rig.settle()


def articulate_joints(collection: Collection, spacing: Mapping[str, float]) -> None:
    """Put the named joints together, straight and this far apart, as the articulated pose."""
    specimen = articulate(current_specimen(collection), spacing)
    _set_articulated(collection, named_pose(specimen, "articulated"))


def uncross(collection: Collection, abductions: dict[str, float]) -> None:
    """Abduct these joints by so many degrees in the articulated pose."""
    _set_articulated(collection, uncrossed(current_specimen(collection), abductions).placements)


def take_as_articulated(collection: Collection) -> None:
    """Make the pose on screen the articulated one, whose offsets and held angles all poses keep."""
    current_specimen(collection)
    if rig := find_rig(collection):
        _set_articulated(collection, read_pose(rig))


def read_values(collection: Collection, names: Iterable[str] | None = None) -> dict[str, Floats]:
    """The six values (6,) of these joints, or all, as their bones stand now, rigged or not.

    It changes nothing, so a panel may call it.
    """
    specimen = store.specimen_of(collection)
    joints = [specimen.joint(name) for name in (specimen.jcs if names is None else names)]
    poses = current_poses(collection, {end for j in joints for end in (j.parent, j.child) if end})
    return {joint.name: specimen.values(joint, poses) for joint in joints}


def set_values(rig: Rig, name: str, **values: float) -> None:
    """Set some of a joint's free values, such as `rz=120`, within its limits."""
    joint = rig.specimen.joint(name)
    dofs = ordered_dofs(values, f"joint '{name}'")
    for dof in dofs:
        if reason := value_blocker(rig, joint, dof):
            raise OsteorigError(f"Cannot set {name} {dof}. {reason}")
        if not np.isfinite(values[dof]):
            raise OsteorigError(f"{name} {dof} is {values[dof]}. Give a number.")
    channels = rig.read(joint)
    # Rotations go first: about a pivot, they change the translations.
    for dof in reversed(dofs):
        index, usual = (
            DOFS.index(dof),
            (-90, 90) if dof == joint.rotations[1] else (-np.inf, np.inf),
        )
        value = float(np.clip(values[dof], *joint.limits.get(dof, usual)))
        now = values_from_channels(joint, channels)[index]
        keyed = dof[0] == "r" and rig.channels(joint)[index].curve(rig.action)
        channels[index] += joint.signs[index] * ((wrapped(value, now) if keyed else value) - now)
    rig.write(joint, channels)


def value_blocker(rig: Rig, joint: Joint, dof: str) -> str:
    """Why a value cannot be set by hand now; empty if it can."""
    if joint.name not in rig.specimen.joints:
        return "This joint is only measured. Move its bones by their own joints."
    if dof not in joint.free:
        return "The joint holds it as articulated. Free it under Freedom and Limits."
    if any(joint in limb.joints for limb in limbs.engaged(rig)):
        return "The IK controls move this joint. Turn IK off to use the sliders."
    driven = rig.trial.live and joint in live.layout_of(rig).joints
    if driven and (joint.name, dof) not in live.left_open(rig):
        return "The markers move this joint. Turn off Follow Markers in the Trials step."
    return ""


def set_freedom(
    collection: Collection,
    name: str,
    free: Iterable[str],
    *,
    limits: Mapping[str, tuple[float, float]] | None = None,
) -> None:
    """Choose which of a joint's six values the sliders and the solver may change.

    Args:
        limits: The lowest and highest of each value, counted from the reference pose. They replace
            all of the joint's limits; by default those stay.
    """
    joint = store.specimen_of(collection).joint(name)
    limits = joint.limits if limits is None else limits
    edits.set_joint(collection, name, free=ordered_dofs(free, f"joint '{name}'"), limits=limits)
    if find_rig(collection):
        rig_of(collection)


def set_play(collection: Collection, name: str, play: Mapping[str, float]) -> None:
    """Declare one SD of some of a joint's held values, in place of all that it declared before."""
    edits.set_joint(collection, name, play=play)
    if find_rig(collection):
        rig_of(collection)


def key_pose(rig: Rig, names: Iterable[str] | None = None) -> list[str]:
    """Key these joints in the current frame, and return what was keyed.

    By default, key the IK controls in use and every joint that is being posed by hand. In a solved
    trial those are the joints that were changed, or that have hand-set keys where nothing is baked.
    """
    specimen, now = rig.specimen, np.array([rig.frame])
    joints = _posed_by_hand(rig) if names is None else [specimen.joint(name) for name in names]
    keyed = []
    with rig.holding():
        for joint in joints:
            if dofs := [dof for dof in joint.free if not value_blocker(rig, joint, dof)]:
                # A held value changes when a mesh is placed by hand.
                dofs += [dof for dof in unkeyed_values(rig, joint) if dof not in joint.free]
                key_joint(rig, joint, dofs, now, rig.read(joint)[None])
                keyed.append(joint.name)
        for limb in limbs.engaged(rig):
            if names is None or set(limb.joints) & set(joints):
                key_limb(rig, limb)
                keyed.append(limbs.foot_key(limb))
        show_gaps(rig)
    if not keyed:
        raise OsteorigError("There is nothing to key. Move a joint first.")
    return keyed


def delete_keys(rig: Rig, frame: int | None) -> int:
    """Remove the hand-set keys of one frame, or of the whole trial; return how many there were."""
    count = 0
    for limb in find_limbs(rig.specimen):
        for channel in limbs.control_channels(rig, limb):
            frames = channel.keys(rig.action)[0]
            count += len(frames) if frame is None else int((frames == frame).sum())
            channel.clear(rig.action, frame)
    return count + clear_hand_keys(rig, rig.specimen.joints.values(), frame)


def _posed_by_hand(rig: Rig) -> list[Joint]:
    record, joints = record_of(rig.action), list(rig.specimen.joints.values())
    if record is None:
        return joints
    changed = unkeyed(rig)

    def rotoscoped(joint: Joint) -> bool:
        started = any(len(frames) for frames, _ in hand_keys(rig, joint, record))
        moved = not np.allclose(
            rig.read(joint), articulated_channels(rig.specimen, joint), atol=0.01
        )
        return joint.name not in record[0] and (started or moved)

    return [joint for joint in joints if joint in changed or rotoscoped(joint)]


def _set_articulated(collection: Collection, poses: Mapping[str, Floats]) -> None:
    edits.set_articulated(collection, poses)
    if collection.osteorig_rig.document:
        rig = build_rig(collection)
        visit(rig, 0)
        for trial in rig.state.trials:
            remove_arrays(trial.action, "pose")
            for limb in find_limbs(rig.specimen):
                limbs.forget_held(trial.action, limb)
        show_pose(collection, "articulated")
