"""Selecting many faces quickly, in edit mode and out of it."""

from typing import Any

import bmesh
import numpy as np

from ...core.geometry.arrays import Bools
from ..scene.members import Member


def is_selected(member: Member, faces: Bools | None) -> bool:
    """Whether a bone in edit mode seems to have just those faces selected, by a quick count."""
    if faces is None or member.object.mode != "EDIT":
        return False
    counts = len(bmesh.from_edit_mesh(member.mesh).faces), member.mesh.total_face_sel
    return counts == (len(faces), np.count_nonzero(faces))


def select_faces(mesh: Any, faces: Bools | None) -> None:
    """Select just these faces of a mesh that is not in edit mode."""
    # On a large scan, these attributes are far quicker to write than each element's `select`.
    for name in (".select_vert", ".select_edge", ".select_poly"):
        if name in mesh.attributes:
            flags = mesh.attributes[name].data
            flags.foreach_set("value", np.zeros(len(flags), bool))
    if faces is not None:
        mesh.polygons.foreach_set("select", faces)


def reselect(obj: Any, before: Bools, after: Bools) -> None:
    """Change an object's selection, touching only the faces that differ."""
    if obj.mode != "EDIT":
        select_faces(obj.data, after)
        return
    edited = bmesh.from_edit_mesh(obj.data)
    edited.faces.ensure_lookup_table()
    faces = edited.faces
    for state, changed in ((False, before & ~after), (True, after & ~before)):
        for index in np.flatnonzero(changed).tolist():
            faces[index].select_set(state)
    bmesh.update_edit_mesh(obj.data, loop_triangles=False, destructive=False)
