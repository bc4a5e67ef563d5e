"""Making the missing side of a specimen from the side that is preserved."""

from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.anatomy.standard import other_side
from ...core.errors import OsteorigError
from ...core.geometry.arrays import Floats
from ...core.geometry.mesh import Mesh
from ...core.geometry.transforms import apply, invert
from ...core.patches.mirror import Plane, half_girdle, midline_planes, midplane_doubts, reflection
from ...core.patches.naming import other_side_name
from ..common.objects import new_mesh_object, set_world_matrix, to_object_mode
from ..common.types import Collection, Context
from ..scene import store
from ..scene.edits import carried_axis, pass_sign_on, set_landmark
from ..scene.members import Member, assign, members, seen_pose, segment_holding, sync_segment
from ..scene.mirrors import Mirror, copy_of, note_copies
from ..scene.patches import add_record, mirrored_faces, patch_of, store_patch, stored_faces
from ..scene.properties import array, matrix
from .selection import selected_bones, selected_surface

SELECT_MIDLINE = (
    "Select a flat surface in the midline in edit mode, such as the cut through a half pelvis; or "
    "something whole and symmetrical, such as the sacrum."
)


def lone_segments(collection: Collection) -> list[str]:
    """The segments that have bones while their twins on the other side have none."""
    segments = collection.osteorig.segments
    twins = {s.name: segments.get(other_side(s.name) or "") for s in segments if s.members}
    return [name for name, twin in twins.items() if twin is not None and not twin.members]


def midline_segments(collection: Collection) -> list[str]:
    """The unpaired segments that have bones."""
    return [s.name for s in collection.osteorig.segments if s.members and not other_side(s.name)]


def plane_between_sockets(collection: Collection) -> Plane | None:
    """A world point and normal midway between a girdle's paired fits; None if it has no pair."""
    for name in midline_segments(collection):
        patches = store.segment_of(collection, name).patches
        for patch in patches:
            own, twin = store.fit_of(patch), store.fit_of(patches.get(other_side(patch.name) or ""))
            if own and twin:
                ends = apply(seen_pose(collection, name), [own.centroid, twin.centroid])
                return ends.mean(axis=0), ends[0] - ends[1]
    return None


def midplane_doubts_of(
    collection: Collection, point: ArrayLike, normal: ArrayLike, *, on_girdle: bool = False
) -> list[str]:
    """Why a plane in the world does not look like the midplane of the bones as they are seen.

    One that was taken `on_girdle` may cut the limbs, which can have been scanned apart.
    """
    girdles, joints = midline_segments(collection), store.standard_of(collection).joints.values()
    lone = lone_segments(collection)
    lower = {joint.child for joint in joints if joint.parent in lone}
    girdle = {
        bone.object.name: _seen(bone) for name in girdles for bone in members(collection, name)
    }
    limbs = {
        store.segment_label(collection, name): _seen(bone)
        for name in lone
        for bone in members(collection, name)[:1]
        if name not in lower and not on_girdle
    }
    return midplane_doubts(girdle, limbs, np.asarray(point, float), np.asarray(normal, float))


def plane_from_selection(context: Context, collection: Collection) -> Plane:
    """The midplane that the selected faces or bones give, if the specimen bears it out."""
    held = {obj: segment_holding(collection, obj) or "" for obj in selected_bones(context)}
    for obj, name in held.items():
        if other_side(name):
            raise OsteorigError(
                f"'{obj.name}' belongs to the {store.segment_label(collection, name).lower()}, "
                "which is not in the midline. Select the sacrum, or a flat cut through it."
            )
    surface = selected_surface(context)
    if not len(surface.faces):
        raise OsteorigError(SELECT_MIDLINE)
    doubts = []
    for plane in midline_planes(surface):
        against = midplane_doubts_of(collection, *plane, on_girdle=all(held.values()))
        if not against:
            return plane
        doubts += against
    raise OsteorigError(f"The selection gives no midplane. {doubts[0]} {SELECT_MIDLINE}")


def to_copy(collection: Collection, point: ArrayLike, normal: ArrayLike) -> dict[str, list[Member]]:
    """The bones that lack a twin across a plane, by segment, with the girdles first."""
    halves = {name: _half(collection, name, point, normal) for name in midline_segments(collection)}
    limbs = {name: members(collection, name) for name in lone_segments(collection)}
    return {name: bones for name, bones in (halves | limbs).items() if bones}


def mirror_bones(collection: Collection, point: ArrayLike, normal: ArrayLike) -> list[Any]:
    """Give every limb segment that lacks a twin its mirror image, and complete a half girdle.

    Patches, landmarks and axis signs come too; markers do not, since a bead has no twin. Returns
    the new objects.

    Args:
        point, normal: The body's midplane in the world, as the bones are seen now.
    """
    to_object_mode()
    limbs, girdles = lone_segments(collection), midline_segments(collection)
    mirror = reflection(point, normal)
    for name in (*girdles, *limbs):
        sync_segment(collection, name, place=True)
    lone = to_copy(collection, point, normal)
    if not lone:
        raise OsteorigError(
            "Nothing is missing a twin: every limb bone has one, and no girdle lies on just one "
            "side of the plane. Check the plane, or remove the bones that are to be replaced."
        )
    # A rig may hold the bones in some pose. The twins are made for the articulated one.
    for root in (*girdles, *limbs)[:1]:
        back = _articulated(collection, root) @ np.linalg.inv(seen_pose(collection, root))
        mirror = back @ mirror @ np.linalg.inv(back)
    made = [obj for name, bones in lone.items() for obj in _copy(collection, name, bones, mirror)]
    _match_signs(collection, list(lone))
    return made


def _match_signs(collection: Collection, originals: list[str]) -> None:
    """Pin each copy's axis where its original's was given, or where it is inferred otherwise."""
    for name in originals:
        built = store.built_segments(collection)
        twin, mirror = copy_of(collection, name) or (name, Mirror())
        for patch in store.segment_of(collection, name).patches:
            axis = array(patch.toward)
            if axis is None and twin != name and twin in built and patch.name in built[twin].signs:
                own, copied = (
                    np.asarray(built[each].fits[patch.name].axis) for each in (name, twin)
                )
                wanted = carried_axis(collection, name, patch.name, mirror.matrix, own)
                axis = own if wanted @ copied < 0 else None
            if axis is not None:
                pass_sign_on(collection, name, patch.name, axis)
        store.rebuild(collection)


def _articulated(collection: Collection, segment: str) -> Floats:
    stored = store.segment_of(collection, segment)
    return matrix(stored.articulated or stored.placement)


def _seen(member: Member) -> Mesh:
    return member.triangles().transformed(member.world_from_segment())


def _half(
    collection: Collection, segment: str, point: ArrayLike, normal: ArrayLike
) -> list[Member]:
    bones = members(collection, segment)
    return list(compress(bones, half_girdle(map(_seen, bones), point, normal)))


def _copy(collection: Collection, segment: str, bones: list[Member], mirror: Floats) -> list[Any]:
    twin, pose = other_side(segment) or segment, _articulated(collection, segment)
    local = invert(pose) @ mirror @ pose
    copies = {}
    for bone in bones:
        name = other_side_name(bone.object.name)
        copies[bone] = new_mesh_object(name, bone.triangles().transformed(local), collection)
        set_world_matrix(copies[bone], seen_pose(collection, twin) if twin == segment else pose)
    assign(collection, twin, copies.values())
    originals = {copy.name: bone.name for bone, copy in copies.items()}
    record = Mirror(segment, local, originals)
    note_copies(collection, twin, record, copies.values(), (bone.object for bone in bones))
    source, form = store.segment_of(collection, segment), store.form_of(collection, segment)
    store.segment_of(collection, twin).form = form.name if form else ""
    for name in [patch.name for patch in source.patches if patch.fit]:
        _copy_patch(collection, segment, name)
    for name, point in [(landmark.name, array(landmark.point)) for landmark in source.landmarks]:
        new_name = other_side(name) or name
        if new_name not in store.segment_of(collection, twin).landmarks:
            set_landmark(collection, twin, new_name, apply(local, point))
    return list(copies.values())


def _copy_patch(collection: Collection, segment: str, name: str) -> None:
    twin, new_name, faces = mirrored_faces(collection, segment, name)
    if not faces:
        return
    if (twin, new_name) == (segment, name):  # half of a sacrum gains its other half
        faces |= stored_faces(collection, segment, name)
    shape, patches = (
        patch_of(collection, segment, name).shape,
        store.segment_of(collection, twin).patches,
    )
    if new_name not in patches:
        add_record(patches, new_name, shape)
    store_patch(collection, twin, new_name, faces)
