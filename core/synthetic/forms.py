"""A bird's and a mammal's joint surfaces, shaped from the built-in specimen's tubes and bones.

They are schematic, and show what a patch takes and what it leaves. Each is of the right side, with
X cranial, Y to the left and Z up, and comes with the faces of its patches by name.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..geometry.arrays import Bools, Floats
from ..geometry.mesh import Mesh, join_meshes
from ..geometry.transforms import normalised, rigid
from . import girdle, limb
from .lofting import Cap, Shell, Tube, loft
from .parts import CAUDAL, CRANIAL, DOWN, LEFT, RIGHT, UP

Bone = tuple[Mesh, dict[str, Bools]]


def bird_pelvis() -> Bone:
    """An open ring with an antitrochanter, in a long ilium."""
    tube = Tube(96, along=LEFT, across=CRANIAL)
    turns = np.radians(np.linspace(-12.0, 50.0, 9))
    wall = [tube.ring(5.0 * np.sin(a) * LEFT, 5.0 * np.cos(a), 5.0 * np.cos(a)) for a in turns]
    wide = np.linspace(1.0, 0.0, 30) ** 1.5
    blade = [
        tube.ring((2.5 * np.sqrt(s) - 1.1) * LEFT + 3.0 * s * UP, 5.1 + 26 * s, 5.1 + 7 * s)
        for s in wide
    ]
    mesh = _open([*blade, *wall, wall[-1] * [1.6, 1.1, 1.6]])
    socket = np.abs(np.linalg.norm(mesh.centres, axis=1) - 5.0) < 0.04
    return _swollen(mesh, (-5.6, -1.0, 5.2), (2.0, 9.0, 1.7), 3.5 * RIGHT), {"socket": socket}


def bird_synsacrum() -> Bone:
    """A fused rod of centra, between struts that reach the ilia."""
    tube, places = Tube(36, along=CRANIAL), np.linspace(-24.0, 24.0, 97)
    radii = (
        3.0 - 1.7 * np.clip(np.abs(places) / 12 - 1, 0, 1) + 0.1 * np.cos(places / 4 * np.pi) ** 8
    )
    rod = tube.stack([tube.ring(x * CRANIAL, r, r) for x, r in zip(places, radii, strict=True)])
    struts = [_blob((x, 0, 2.2), (0.7, 9.0 - abs(x) / 6, 0.9)) for x in np.arange(-20, 21, 4.0)]
    mesh = join_meshes([rod, *struts, _blob((0, 0, 4.6), (25, 10.5, 1.6))])
    own = np.arange(len(mesh.faces)) < len(rod.faces)
    return mesh, {"centra": own & (np.abs(mesh.centres[:, 0]) < 8) & (mesh.centres[:, 2] < 0.6)}


def femur(*, bird: bool) -> Bone:
    """A head with a pit, a trochanter and a groove for the patella; a bird's has a crest too."""
    part = limb.femur()
    mesh = part.meshes["femur_right"]
    head, condyles = (
        _mask(mesh, np.concatenate([area.faces for area in part.patches[name]]))
        for name in ("head", "condyles")
    )
    knee, pit = limb.FEMUR * DOWN, limb.HEAD_RADIUS * normalised([-0.25, 0.85, 0.5])
    axes = part.fixed["knee_right"][:3, :3]
    up, back, right = ((mesh.centres - knee) @ axes).T
    shaped = _swollen(mesh, pit, 0.9, -0.25 * pit)
    shaped = _swollen(shaped, (0.0, -8.0, -1.0), (3.5, 3.0, 3.5), (0.0, -1.0, 4.5 if bird else 3.0))
    for side in (-2.2, 2.2):
        ridge = knee + axes @ [1.5, -4.2, side]
        shaped = _swollen(shaped, ridge, (2.0, 1.2, 4.0), 1.6 * CRANIAL)
    condyles &= back > (-2.0 if bird else -0.5)
    if bird:
        shaped = _swollen(shaped, knee + axes @ [0.3, 4.4, 3.2], (2.0, 0.9, 2.2), 2.2 * CAUDAL)
        condyles &= ~((np.abs(right - 3.2) < 1.5) & (back > 2.4) & (up > -3.2))
    head &= np.linalg.norm(mesh.centres - pit, axis=1) > 1.4
    return shaped, {"head": head, "condyles": condyles}


def tibiotarsus() -> Bone:
    """Cnemial crests and an eminence above, a fibular head beside them, and two rollers below."""
    tube, ankle = Tube(144), 46.0 * DOWN
    rollers = tube.roller(ankle, 3.6, 3.8, groove=True)
    shell = _shaft(tube, tube.flat((0, 0, 0), 5.4, 5.8), 5.4, 5.8, rollers, ankle, 3.6)
    slim = Tube(48)
    head = np.array([-1.0, -7.6, 0.0])
    rings = [slim.ring(head + z * DOWN + 0.14 * z * LEFT, w, 1.9 * w) for z, w in _FIBULA]
    fibula = loft(slim.flat(head, 1.6, 3.4), rings, slim.tip(rings[-1] + DOWN), 24)
    mesh = join_meshes([shell.mesh, fibula.mesh])
    top = _mask(mesh, shell.start[0]) & _inside(mesh, (-1.0, 2.4, 0.0), (3.9, 2.7, 1.0))
    plateau = top | _mask(mesh, len(shell.mesh.faces) + fibula.start[0])
    mesh = _swollen(mesh, (-1.0, -2.0, 0.0), (2.0, 1.1, 2.0), 1.9 * UP)
    mesh = _swollen(mesh, (5.6, 1.0, -0.5), (1.5, 1.4, 6.0), (4.5, 0.0, 3.6))
    mesh = _swollen(mesh, (4.0, -4.0, -0.5), (1.2, 1.2, 3.0), (1.8, -2.6, 2.2))
    return mesh, {"plateau": plateau, "rollers": _mask(mesh, np.concatenate(shell.end))}


def tarsometatarsus() -> Bone:
    """Two cotyles with an eminence between them, and three trochleae."""
    tube, end = Tube(144), 34.0 * DOWN
    roller = tube.roller(end, 2.3, 1.8, groove=True)
    shell = _shaft(tube, tube.flat((0, 0, 0), 6.0, 3.6), 6.0, 3.6, roller, end, 2.3)
    outer = [
        limb.small_bone(48, 22 * DOWN + way * LEFT, 30.5 * DOWN + 4.9 * way * LEFT, 1.9, 1.4).mesh
        for way in (-1.0, 1.0)
    ]
    mesh = join_meshes([shell.mesh, *outer])
    hollows = [(0.0, way * 3.4, 0.0) for way in (-1, 1)]
    cotyles = np.any([_inside(mesh, at, (2.7, 2.2, 1.0)) for at in hollows], axis=0)
    cotyles &= _mask(mesh, shell.start[0])
    for hollow in hollows:
        mesh = _swollen(mesh, hollow, (2.0, 1.6, 1.0), 0.7 * DOWN)
    mesh = _swollen(mesh, (1.9, 0.0, 0.0), (1.5, 0.8, 1.5), 2.2 * UP)
    mesh = _swollen(mesh, (-3.9, 0.0, -1.5), (1.0, 1.7, 3.5), 3.0 * CAUDAL)
    return mesh, {"cotyles": cotyles, "trochlea": _mask(mesh, np.concatenate(shell.end))}


def phalanx() -> Bone:
    """A socket and a grooved roller."""
    tube, end = Tube(96), 13.0 * DOWN
    roller = tube.roller(end, 1.7, 1.9, groove=True)
    shell = _shaft(tube, tube.flat((0, 0, 0), 2.6, 2.5), 2.6, 2.5, roller, end, 1.7)
    mesh = _swollen(shell.mesh, (0, 0, 0), (1.8, 2.0, 0.6), 0.9 * DOWN)
    own = {"base": shell.start[0], "condyles": np.concatenate(shell.end)}
    return mesh, {name: _mask(mesh, faces) for name, faces in own.items()}


def mammal_pelvis() -> Bone:
    """A socket with a pit in its floor, which opens toward the belly."""
    part = girdle.pelvis()
    whole, floor = part.meshes["pelvis"], (0.0, girdle.SOCKET_RADIUS - girdle.HALF_WIDTH, -1.2)
    half = whole.subset(whole.centres[:, 1] < 0)
    socket = _mask(half, part.patches["acetabulum_right"][0].faces)
    socket &= ~_inside(half, floor, (2.3, 9.0, 2.8)) & ~_inside(half, (0, -12, -4.5), (1.5, 9, 3))
    return _swollen(half, floor, (1.9, 1.5, 2.4), 0.8 * LEFT), {"socket": socket}


def tibia() -> Bone:
    """Two facets with an eminence between them, and below, a cochlea beside the malleolus."""
    tube, end = Tube(144), 50.0 * DOWN
    girths = (
        (1, 7.9, 5.4),
        (4, 7.2, 5.0),
        (11, 3.0, 3.2),
        (38, 2.2, 2.2),
        (46, 4.4, 3.6),
        (49, 4.7, 3.9),
    )
    guides = [tube.ring(z * DOWN, *size) for z, *size in girths]
    shell = loft(tube.flat((0, 0, 0), 7.4, 5.0), guides, tube.flat(end, 4.4, 3.6), 50)
    mesh = shell.mesh
    patches = {
        name: _mask(mesh, shell.start[0]) & _inside(mesh, (0, way * 4.3, 0), (3.7, 2.7, 1.0))
        for name, way in (("medial", 1), ("lateral", -1))
    }
    patches["cochlea"] = _mask(mesh, shell.end[0]) & (mesh.centres[:, 1] < 1.8)
    mesh = _swollen(mesh, (0, 0, 0), (2.0, 0.9, 1.0), 1.8 * UP)
    mesh = _swollen(mesh, (5.2, 0, -4.0), (1.5, 2.0, 3.0), 1.5 * CRANIAL)
    return _swollen(mesh, end + 4.2 * LEFT, (2.6, 1.3, 1.5), 3.5 * DOWN), patches


def talus() -> Bone:
    """A grooved roller on a body, with a head in front and the heel behind."""
    tube = Tube(96, along=UP)
    roller = tube.roller(np.zeros(3), 3.5, 3.2)
    rings = [tube.ring(5 * DOWN, 3.6, 3.6), *tube.shoulders(roller, np.zeros(3), 3.5)]
    shell = loft(tube.flat(5.5 * DOWN, 3.2, 3.2), rings, roller, 14)
    body = _swollen(shell.mesh, 3.5 * UP, (3.5, 1.5, 2.5), 0.6 * DOWN)
    mesh = join_meshes(
        [body, _blob((5, 0.6, -3.4), (4, 2.6, 2.2)), _blob((-4, -1, -7), (9, 2.6, 2.6))]
    )
    return mesh, {"trochlea": _mask(mesh, shell.end[0]) & (mesh.centres[:, 2] > 0.8)}


def ramus() -> Bone:
    """The back of a lower jaw: the condyle on its neck, behind the coronoid process."""
    tube = Tube(60)
    girths = (
        (1.6, 0, 1.7, 1.5),
        (4, 0.6, 0.9, 1.3),
        (8, 3, 0.9, 4.5),
        (16, 4, 1.1, 6),
        (20, 5, 1, 5),
    )
    guides = [tube.ring(z * DOWN + x * CRANIAL, *size) for z, x, *size in girths]
    shell = loft(tube.dome((0, 0, 0), 2.2, UP, 100.0), guides, tube.tip(guides[-1] + DOWN), 30)
    mesh = join_meshes(
        [shell.mesh, _blob((8, 0, -7), (2.2, 0.6, 8)), _blob((17, 0, -17), (14, 1.3, 3.6))]
    )
    return mesh, {"condyle": _mask(mesh, shell.start[0]) & (mesh.centres[:, 2] > 0.3)}


_FIBULA = ((0.7, 2.0), (2.5, 1.8), (7.0, 0.8), (20.0, 0.5), (30.0, 0.2))


def _shaft(
    tube: Tube, top: Cap, width: float, depth: float, roller: Cap, end: Floats, radius: float
) -> Shell:
    girths = ((0.02, 1.08), (0.07, 1.0), (0.22, 0.5), (0.75, 0.42))
    guides = [tube.ring(share * end, by * width, by * depth) for share, by in girths]
    return loft(top, [*guides, *tube.shoulders(roller, end, radius)], roller, 56)


def _open(rings: list[Floats]) -> Mesh:
    """The skin over some rings, without the caps at its ends."""
    tube = Tube(len(rings[0]))
    mesh = tube.stack(rings)
    return mesh.subset(np.arange(tube.sides, len(mesh.faces) - tube.sides))


def _blob(centre: ArrayLike, sizes: ArrayLike) -> Mesh:
    """An ellipsoid with those half sizes."""
    return (
        Tube(36)
        .dome((0, 0, 0), 1.0, UP, 179.0)
        .mesh.transformed(rigid(np.diag(np.asarray(sizes, float)), centre))
    )


def _swollen(mesh: Mesh, centre: ArrayLike, sizes: ArrayLike, push: ArrayLike) -> Mesh:
    """The mesh with a smooth bump or pit of those half sizes."""
    share = np.exp(-np.sum((np.subtract(mesh.vertices, centre) / np.asarray(sizes)) ** 2, axis=1))
    return Mesh(mesh.vertices + np.outer(share, np.asarray(push)), mesh.faces)


def _inside(mesh: Mesh, centre: ArrayLike, sizes: ArrayLike) -> Bools:
    return np.linalg.norm(np.subtract(mesh.centres, centre) / np.asarray(sizes), axis=1) < 1


def _mask(mesh: Mesh, faces: ArrayLike) -> Bools:
    return np.isin(np.arange(len(mesh.faces)), faces)
