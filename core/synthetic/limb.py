"""The right hindlimb of the built-in specimen, drawn after a young crocodile's.

Each segment has its proximal joint's centre at the origin and its distal one straight below.
"""

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.transforms import rotation_from_angles
from .lofting import Shell, Tube, loft
from .parts import CAUDAL, CRANIAL, DOWN, LEFT, RIGHT, UP, Area, Part, acs, joined

FEMUR, CRUS, FOOT, TOES = 58.0, 43.0, 26.0, 15.0
HEAD_RADIUS, KNEE_RADIUS, ANKLE_RADIUS, KNUCKLE_RADIUS = 4.6, 4.4, 3.4, 1.6
KNEE_SKEW, ANKLE_SKEW = 15.0, -6.0

# Digits I to IV lie from medial to lateral: how far left of the foot's axis at either end.
_BASES = (5.1, 1.7, -1.7, -5.1)
_KNUCKLES = (7.8, 2.6, -2.6, -7.8)


def femur() -> Part:
    """A sigmoid shaft with an inturned head, a fourth trochanter and two skewed condyles."""
    tube = Tube(96)
    knee = FEMUR * DOWN
    up, right = _skewed(KNEE_SKEW)
    pole = np.array([0.0, 0.8, 0.6])
    head = tube.dome((0, 0, 0), HEAD_RADIUS, pole, 108.0)
    condyles = tube.roller(knee, KNEE_RADIUS, 6.2, -up, groove=True)
    trochanter = np.exp(-(((tube.angles - 1.9) / 0.55) ** 2))
    guides = [
        tube.ring(-1.9 * pole + 0.3 * RIGHT, 5.0, 4.7, -pole),
        tube.ring((0.0, -4.0, -3.2), 6.2, 4.2, (0, -0.6, -0.8)),
        tube.ring((0.2, -4.7, -8.5), 4.9, 3.1, (0, -0.15, -1)),
        tube.ring((0.9, -4.3, -14.0), 3.5, 2.7),
        tube.ring((1.6, -3.6, -19.0), 3.1 + 1.5 * trochanter, 2.7 + 2.8 * trochanter),
        tube.ring((2.4, -2.8, -24.0), 2.8, 2.6),
        tube.ring((3.2, -1.7, -34.0), 2.6, 2.5),
        tube.ring((2.6, -1.3, -44.0), 3.1, 2.6),
        tube.ring((1.2, -1.4, -50.0), 4.6, 3.0, DOWN - up),
        *tube.shoulders(condyles, knee, KNEE_RADIUS, -up),
    ]
    shell = loft(head, guides, condyles, 44)
    return Part(
        meshes={"femur_right": shell.mesh},
        patches={
            "head": [Area("femur_right", *shell.start)],
            "condyles": [Area("femur_right", faces) for faces in shell.end],
        },
        markers={},
        mobile={"hip_right": acs((0, 0, 0), DOWN, CAUDAL, LEFT)},
        fixed={"knee_right": acs(knee, up, CAUDAL, right)},
    )


def crus() -> Part:
    """A stout tibia and a slender fibula, each ending in its tarsal's share of one roller."""
    tube = Tube(54)
    ankle = CRUS * DOWN
    up, right = _skewed(ANKLE_SKEW)
    # The two tops balance about the origin: 4.2 * 4.5 * 1.5 = 1.8 * 3.0 * 5.25.
    # The two rollers reach equally far from the ankle's centre: 2.5 + 3.7 = 4.3 + 1.9.
    shapes = {
        "tibia_right": (1.5, 4.2, 4.5, -2.5, 3.7, (0.9, 2.9), 2.1),
        "fibula_right": (-5.25, 1.8, 3.0, 4.3, 1.9, (-0.6, -5.4), 1.15),
    }
    shells = {}
    for name, (left, width, depth, lateral, half, bow, waist) in shapes.items():
        top, bottom = left * LEFT, ankle + lateral * right
        roller = tube.roller(bottom, ANKLE_RADIUS, half, -up)
        middle = np.array([*bow, -0.55 * CRUS])
        guides = [
            tube.ring(top + 0.9 * DOWN, width + 0.5, depth + 0.5),
            tube.ring(top + 3.2 * DOWN, width + 0.2, depth + 0.2),
            tube.ring(0.65 * top + 0.35 * middle, 1.25 * waist, 1.45 * waist),
            tube.ring(middle, waist, waist),
            tube.ring(0.4 * middle + 0.6 * bottom, 1.1 * waist, 1.1 * waist),
            *tube.shoulders(roller, bottom, ANKLE_RADIUS, -up),
        ]
        shells[name] = loft(tube.flat(top, width, depth), guides, roller, 30)
    return Part(
        meshes={name: shell.mesh for name, shell in shells.items()},
        patches={
            "plateau": [Area(name, *shell.start) for name, shell in shells.items()],
            "condyles": [Area(name, *shell.end) for name, shell in shells.items()],
        },
        markers={
            "tibia_proximal_right": np.array([3.6, 1.2, -6.0]),
            "tibia_distal_right": np.array([2.4, 1.5, -34.5]),
            "fibula_right": np.array([-1.0, -6.5, -21.0]),
        },
        mobile={"knee_right": acs((0, 0, 0), DOWN, CRANIAL, RIGHT)},
        fixed={"ankle_right": acs(ankle, up, CRANIAL, -right)},
    )


def foot() -> Part:
    """Four free metatarsals that fan out from the ankle. The outer two make the axes."""
    names = [f"metatarsal_{digit}_right" for digit in (1, 2, 3, 4)]
    shells = [
        small_bone(36, base * LEFT, knuckle * LEFT + (FOOT + extra) * DOWN, KNUCKLE_RADIUS, 1.45)
        for base, knuckle, extra in zip(_BASES, _KNUCKLES, (0.0, 0.3, 0.3, 0.0), strict=True)
    ]
    return Part(
        meshes={name: shell.mesh for name, shell in zip(names, shells, strict=True)},
        patches={
            "proximal": [Area(names[i], *shells[i].start) for i in (0, 3)],
            "condyle_medial": [Area(names[0], *shells[0].end)],
            "condyle_lateral": [Area(names[3], *shells[3].end)],
        },
        markers={
            "foot_proximal_right": np.array([1.4, -1.9, -4.0]),
            "foot_medial_right": np.array([1.0, 7.3, -21.0]),
            "foot_lateral_right": np.array([1.0, -7.3, -21.0]),
        },
        mobile={"ankle_right": acs((0, 0, 0), DOWN, CAUDAL, LEFT)},
        fixed={"mtp_right": acs(FOOT * DOWN, UP, CAUDAL, RIGHT)},
    )


def toes() -> Part:
    """Four clawed digits as one unit. The outer bases and the inner condyles make the axes."""
    shells: list[Shell] = []
    bases, ends = [], []
    for knuckle, reach in zip(_KNUCKLES, (0.8, 1.0, 1.0, 0.85), strict=True):
        base = knuckle * LEFT
        span = reach * TOES * DOWN + 0.3 * base
        first, last = base + 0.5 * span, base + span
        bases.append(len(shells))
        ends.append(len(shells) + 1)
        shells += [
            small_bone(18, base, first, 1.25, 1.4),
            small_bone(30, first + 1.55 * span / np.linalg.norm(span), last, 1.05, 1.15),
            _claw(last + 1.3 * DOWN, 0.12 * base),
        ]
    mesh, shells = joined(shells)
    return Part(
        meshes={"toes_right": mesh},
        patches={
            "base": [Area("toes_right", *shells[bases[i]].start) for i in (0, 3)],
            "condyles": [Area("toes_right", *shells[ends[i]].end) for i in (1, 2)],
        },
        markers={},
        mobile={"mtp_right": acs((0, 0, 0), DOWN, CRANIAL, RIGHT)},
        fixed={},
    )


def _skewed(degrees: float) -> tuple[Floats, Floats]:
    """Up and right, turned so that a hinge's lateral end lies that much further down."""
    turn = rotation_from_angles((degrees, 0.0, 0.0))
    return turn @ UP, turn @ RIGHT


def small_bone(sides: int, top: Floats, bottom: Floats, radius: float, width: float) -> Shell:
    """A metatarsal or phalanx: a flat base, a waist, and a condyle about `bottom`."""
    tube = Tube(sides)
    condyle = tube.roller(bottom, radius, width)
    neck = bottom + 1.2 * radius * UP
    guides = [
        tube.ring(top + 0.35 * radius * DOWN, 1.15 * width, 1.4 * radius),
        tube.ring(top + 0.3 * (neck - top), 0.75 * width, 0.7 * radius),
        tube.ring(top + 0.85 * (neck - top), 0.65 * width, 0.55 * radius),
        *tube.shoulders(condyle, bottom, radius),
    ]
    return loft(tube.flat(top, width, 1.2 * radius), guides, condyle, sides // 2)


def _claw(top: Floats, splay: Floats) -> Shell:
    tube = Tube(12)
    rings = [
        tube.ring(top + s * (5.5 * DOWN + splay) + 1.1 * s**2 * CAUDAL, 1.1 * size, 1.2 * size)
        for s, size in ((0.0, 1.0), (0.25, 1.0), (0.65, 0.55), (1.0, 0.1))
    ]
    return tube.rod(rings, 10)
