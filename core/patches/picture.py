"""A shaded picture of a patch on its bone, drawn with no graphics card."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..geometry.arrays import Ints
from ..geometry.mesh import Mesh
from ..geometry.transforms import normalised

Colour = tuple[float, float, float]
BONE, PATCH = (0.9, 0.86, 0.76), (1.0, 0.1, 0.85)
_LIGHT = normalised([-0.35, 0.5, 0.8])
_OVERSAMPLING = 3


def patch_picture(
    bone: Mesh,
    faces: Ints,
    coloured: Sequence[tuple[Ints, Colour]],
    *,
    eye: ArrayLike | None = None,
    up: ArrayLike | None = None,
    margin: float = 1.6,
    pixels: int = 256,
) -> NDArray[np.uint8]:
    """RGBA (pixels, pixels, 4), top row first, of some faces and the bone around them.

    Args:
        coloured: Sets of faces, each with its colour.
        eye, up: Rough directions (3,). By default the faces are seen square on, lying lengthwise.
        margin: How many times as wide as the faces the picture is.
    """
    from PIL import Image, ImageDraw

    areas, centres = bone.areas[faces], bone.centres[faces]
    centre = areas @ centres / areas.sum()
    toward = normalised(areas @ bone.normals[faces] if eye is None else eye)
    right = (
        np.linalg.eigh(np.cov(centres.T))[1][:, 2]
        if up is None
        else np.cross(np.asarray(up), toward)
    )
    above = normalised(np.cross(toward, right))
    width = 2.0 * margin * np.linalg.norm(centres - centre, axis=1).max()
    view = np.array([np.cross(above, toward), above, toward])
    corners = ((bone.vertices - centre) @ view.T / width)[bone.faces]
    colours = np.tile(BONE, (len(corners), 1))
    for own, colour in coloured:
        colours[own] = colour
    light = 0.35 + 0.65 * np.abs(bone.normals @ view.T @ _LIGHT)
    shades = (255 * colours * light[:, None]).astype(int).tolist()
    depths = corners[..., 2].mean(axis=1)
    # What stands well in front of the faces would hide them.
    seen = (np.abs(corners[..., :2]) < 0.6).all(axis=2).any(axis=1) & (depths < 0.5)
    side = _OVERSAMPLING * pixels
    places = (side * (0.5 + corners[..., :2] * [1, -1])).reshape(-1, 6).tolist()
    image = Image.new("RGBA", (side, side))
    pen = ImageDraw.Draw(image)
    for face in np.flatnonzero(seen)[np.argsort(depths[seen])].tolist():
        pen.polygon(places[face], (*shades[face], 255))
    return np.asarray(image.reduce(_OVERSAMPLING))
