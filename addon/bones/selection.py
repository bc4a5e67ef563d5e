"""What the user has selected, in world coordinates."""

from typing import Any

import numpy as np

from ...core.errors import OsteorigError
from ...core.geometry.arrays import Floats
from ...core.geometry.mesh import Mesh, join_meshes
from ...core.geometry.transforms import apply
from ...core.patches.beads import middle_of
from ..common.objects import gather, read_triangles, selected_faces, world_matrix
from ..common.types import Context


def selected_meshes(context: Context) -> list[Any]:
    """The selected mesh objects."""
    return [obj for obj in context.view_layer.objects.selected if obj and obj.type == "MESH"]


def selected_bones(context: Context) -> list[Any]:
    """The meshes with selected faces in edit mode; otherwise the selected ones."""
    edited = _edited(context)
    return (
        [obj for obj in edited if obj.data.total_face_sel] if edited else selected_meshes(context)
    )


def selected_surface(context: Context) -> Mesh:
    """The selected faces in edit mode; otherwise all of the selected meshes."""
    parts = []
    for obj in _edited(context) or selected_meshes(context):
        chosen = selected_faces(obj)
        mesh, face_of = read_triangles(obj.data)
        part = mesh.subset(chosen[face_of]) if obj.mode == "EDIT" else mesh
        parts.append(part.transformed(world_matrix(obj)))
    return join_meshes(parts)


def selected_point(context: Context) -> Floats:
    """The middle of the selected faces or meshes, or else of the selected vertices or objects."""
    surface = selected_surface(context)
    if surface.areas.sum() > 0:
        return middle_of(surface)
    points: list[Floats] = [np.empty((0, 3))]
    for obj in _edited(context):
        vertices = obj.data.vertices
        chosen = gather(vertices, "co", np.float32, 3)[gather(vertices, "select", bool)]
        points.append(apply(world_matrix(obj), chosen))
    if not _edited(context):
        points += [world_matrix(obj)[None, :3, 3] for obj in context.view_layer.objects.selected]
    if not sum(map(len, points)):
        raise OsteorigError("Nothing is selected. Select the bead's faces, a vertex or an object.")
    return np.concatenate(points).mean(axis=0)


def _edited(context: Context) -> list[Any]:
    return [obj for obj in context.view_layer.objects if obj.type == "MESH" and obj.mode == "EDIT"]
