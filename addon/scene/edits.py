"""Changes to a specimen's markers, landmarks, joints, ground and articulated pose.

Each function stores the change and rebuilds the specimen. Points are in the segment's
coordinates: `to_segment` brings a point there from the world.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.anatomy.fields import deviation
from ...core.anatomy.joint_fields import read_joint_fields
from ...core.anatomy.signs import axis_image
from ...core.anatomy.standard import other_side
from ...core.anatomy.storage import plain
from ...core.errors import OsteorigError, unknown
from ...core.files.names import distinct
from ...core.files.virtual import VirtualPoint
from ...core.geometry.arrays import Floats
from ...core.geometry.scaling import split_scale
from ...core.geometry.transforms import apply
from ..common.objects import set_world_matrix
from ..common.types import Collection
from .members import is_driven, members, seen_pose, sync_segment
from .mirrors import copy_of, original_of
from .properties import array, to_text
from .store import has_axes, rebuild, segment_of, specimen_of, standard_of


def to_segment(collection: Collection, segment: str, world_points: ArrayLike) -> Floats:
    """World points (..., 3) in a segment's coordinates, as the segment is seen now."""
    sync_segment(collection, segment, place=False)
    return apply(np.linalg.inv(seen_pose(collection, segment)), world_points)


def markers_of(collection: Collection) -> dict[str, tuple[str, Floats]]:
    """Each marker's segment and position, also on segments that have no axes yet."""
    segments = collection.osteorig.segments
    return {m.name: (segment.name, array(m.point)) for segment in segments for m in segment.markers}


def set_markers(collection: Collection, segment: str, markers: Mapping[str, ArrayLike]) -> None:
    """Add markers to a segment, or move those of its own that have these names."""
    stored = segment_of(collection, segment).markers
    for name in markers:
        if name not in stored:
            _check_free(collection, name)
    for name, position in markers.items():
        _set_point(stored, name, position)
    rebuild(collection)


def set_marker_play(collection: Collection, play: Mapping[str, float | None]) -> None:
    """Declare one SD of each named bead's motion on its bone. None leaves it to be assumed."""
    for name, size in play.items():
        text = "" if size is None else to_text(deviation(size, f"The play of '{name}'"))
        _segment_with(collection, name).markers[name].play = text
    rebuild(collection)


def rename_marker(collection: Collection, name: str, new_name: str) -> None:
    """Give a marker the name that it has in the trial files."""
    segment = _segment_with(collection, name)
    if new_name.casefold() != name.casefold():
        _check_free(collection, new_name)
    segment.markers[name].name = new_name
    for landmark in segment.landmarks:
        if landmark.marker == name:
            landmark.marker = new_name
    rebuild(collection)


def add_virtual_point(collection: Collection, point: VirtualPoint) -> None:
    """Let another segment carry one of a segment's points, to make up for a missing bead."""
    if point.source == point.body:
        raise OsteorigError(f"{point.body} cannot carry its own point. Choose another bone.")
    segment_of(collection, point.source)
    segment = segment_of(collection, point.body)
    points = json.loads(segment.virtual or "{}")
    points[distinct([*points, point.name])[-1]] = {
        "position": point.position.tolist(),
        "source": point.source,
        "source_position": point.source_position.tolist(),
    }
    segment.virtual = json.dumps(points)
    rebuild(collection)


def remove_marker(collection: Collection, name: str) -> None:
    """Remove a marker."""
    stored = _segment_with(collection, name).markers
    stored.remove(stored.find(name))
    rebuild(collection)


def set_landmark(
    collection: Collection, segment: str, name: str, position: ArrayLike | str
) -> None:
    """Add or move a landmark. A marker's name makes it follow that marker in every pose."""
    stored = segment_of(collection, segment)
    if not name.strip():
        raise OsteorigError("Give the landmark a name.")
    if isinstance(position, str):
        if position not in stored.markers:
            raise unknown("marker", position, stored.markers.keys(), segment)
        _set_point(stored.landmarks, name, array(stored.markers[position].point)).marker = position
    else:
        _set_point(stored.landmarks, name, position).marker = ""
    rebuild(collection)


def set_joint(collection: Collection, name: str, **settings: Any) -> None:
    """Change a joint's `Joint` attributes, such as `free` or `limits`; or add one with `child`."""
    joints = collection.osteorig.joints
    merged = json.loads(joints[name].settings) if name in joints else {}
    if name not in standard_of(collection).joints and "child" not in {**merged, **settings}:
        # The root joint of a loose segment is implied until it has settings of its own.
        joint = specimen_of(collection).joint(name)
        merged = {"child": joint.child, "mobile_axes": joint.mobile_axes}
    merged |= plain(settings)
    read_joint_fields(merged, name)
    if name not in joints:
        joints.add().name = name
    joints[name].settings = json.dumps(merged)
    rebuild(collection)


def set_axis_sign(collection: Collection, segment: str, patch: str, *, flip: bool) -> None:
    """Settle which way a cylinder's axis points: as it does now, or flipped.

    A mirror copy follows its original, and is only brought in line with it.
    """
    built = specimen_of(collection).segments
    signed = {f"{name}: {key}": s.fits[key].axis for name, s in built.items() for key in s.signs}
    if f"{segment}: {patch}" not in signed:
        raise unknown("axis", f"{segment}: {patch}", signed)
    original = original_of(collection, segment)
    if f"{original}: {patch}" in signed:
        segment, flip = original, False
    axis = np.asarray(signed[f"{segment}: {patch}"]) * (-1 if flip else 1)
    segment_of(collection, segment).patches[patch].toward = to_text(axis)
    pass_sign_on(collection, segment, patch, axis)
    rebuild(collection)


def pass_sign_on(collection: Collection, segment: str, patch: str, axis: Floats) -> None:
    """Make a patch's mirror copy point as this signed axis (3,) does. The caller rebuilds."""
    twin, mirror = copy_of(collection, segment) or (segment, None)
    name = other_side(patch) or patch
    if mirror and (twin, name) != (segment, patch) and name in segment_of(collection, twin).patches:
        point_axis(collection, twin, name, mirror.matrix, axis)


def point_axis(
    collection: Collection, segment: str, patch: str, matrix: Floats, axis: Floats
) -> None:
    """Point a patch's axis as another bone's, which `matrix` lays on this. The caller rebuilds."""
    image = carried_axis(collection, segment, patch, matrix, axis)
    segment_of(collection, segment).patches[patch].toward = to_text(image)


def carried_axis(
    collection: Collection, segment: str, patch: str, matrix: Floats, axis: Floats
) -> Floats:
    """Where such a patch's axis must point on a bone that `matrix` lays its own on."""
    spec = standard_of(collection).segments.get(segment)
    toward = spec.patches[patch].toward if spec and patch in spec.patches else ""
    return axis_image(matrix, axis, segment_of(collection, segment).patches[patch].shape, toward)


def set_ground(collection: Collection, world_from_ground: Floats) -> None:
    """Set the ground ACS, whose Z is up."""
    collection.osteorig.ground = to_text(split_scale(world_from_ground)[0])
    rebuild(collection)


def set_articulated(collection: Collection, poses: Mapping[str, Floats]) -> None:
    """Make `world_from_segment` poses the articulated pose, and move undriven bones there."""
    if has_axes(collection):
        for name in specimen_of(collection).segments:
            sync_segment(collection, name, place=True)
    for name, pose in poses.items():
        rigid_pose = split_scale(pose)[0]
        segment_of(collection, name).articulated = to_text(rigid_pose)
        for member in members(collection, name):
            if not is_driven(member.object):
                set_world_matrix(member.object, rigid_pose @ member.segment_from_object)
    rebuild(collection)


def _set_point(points: Any, name: str, position: ArrayLike) -> Any:
    if name not in points:
        points.add().name = name
    points[name].point = to_text(np.asarray(position, float).reshape(3))
    return points[name]


def _segment_with(collection: Collection, marker: str) -> Any:
    markers = markers_of(collection)
    if marker not in markers:
        raise unknown("marker", marker, markers)
    return segment_of(collection, markers[marker][0])


def _check_free(collection: Collection, name: str) -> None:
    if not name.strip():
        raise OsteorigError("Give the marker a name: the one that it has in the trial files.")
    for other, (segment, _) in markers_of(collection).items():
        if other.casefold() == name.casefold():
            raise OsteorigError(f"{segment} has a marker named '{other}'. Choose another name.")
