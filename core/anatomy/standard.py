"""A standard: what each segment needs, and how that makes coordinate systems, joints and limbs.

It is the user's data. `standard_file` reads it, and it drives the build and the checklist.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from .joint import Joint
from .rules import AxesRule, Direction

SIDES = ("right", "left")
PICTURES = (
    *(f"crocodylian {own}" for own in ("socket", "centra", "head", "condyles", "plateau")),
    *(f"crocodylian {own}" for own in ("rollers", "metatarsals", "medial", "lateral")),
    *(f"crocodylian {own}" for own in ("toe bases", "toe condyles")),
    *(f"bird {own}" for own in ("socket", "centra", "head", "condyles", "plateau", "rollers")),
    *(f"bird {own}" for own in ("cotyles", "trochlea", "toe base", "toe condyles")),
    *(f"mammal {own}" for own in ("socket", "head", "condyles", "medial facet", "lateral facet")),
    *(f"mammal {own}" for own in ("cochlea", "talus", "jaw condyle")),
)
"""What a standard may show beside a patch's advice. `synthetic.gallery` draws them."""


@dataclass(frozen=True)
class Cue:
    """Evidence for the end of a cylinder's axis: that something `lies` in an anatomical direction.

    It votes with the distance that way over `scale`, up to `most`.

    Attributes:
        what: "patch", from the fit's centre, in radii; "centre", the fit's, from the mean of
            `origin`, in the segment's lengths; "child", the next segment's shaft; or "shaft", the
            bone's surface `between` two shares of its length, from the line along it.
        gives_way: How much `scale` grows with the vote of the cue before this one.
    """

    says: str
    what: str
    lies: str
    scale: float = 1.0
    most: float = 1.0
    origin: tuple[str, ...] = ()
    between: tuple[float, ...] = (0.0, 1.0)
    gives_way: float = 0.0


@dataclass(frozen=True)
class Checks:
    """What an anatomist would expect of a patch. A value that is left empty is not checked.

    Attributes:
        radius, width: The least and the most, as shares of the segment's length.
        across: A direction to which a cylinder's axis is square, within `skew` degrees.
        end: "proximal" or "distal": the end of a long bone at which the patch lies.
        apart_from: Another patch of the segment, which it must not overlap.
        socket: The patch of the parent segment in which this head lies, and `socket_share` the
            least and the most of its radius over the socket's.
    """

    radius: tuple[float, ...] = ()
    width: tuple[float, ...] = ()
    across: str = ""
    skew: float = 30.0
    end: str = ""
    apart_from: str = ""
    socket: str = ""
    socket_share: tuple[float, ...] = (0.45, 1.3)


@dataclass(frozen=True)
class FeatureSpec:
    """A joint surface or, with no `shape`, a landmark.

    Attributes:
        include: What to select; `advice` adds to that for each group of animals.
        toward: Where a cylinder's axis must point, such as "right"; empty if that is unused.
        cues: The evidence for that end, beyond the parent segment's.
        majority: Whether two cues that agree settle the end against a third.
        hollow: Whether the surface is a socket, or else convex, if known. Grow prefers that.
        pictures: The name of the patch's picture, by group of animals; "" for all of them.
    """

    name: str
    label: str
    shape: str = ""
    include: str = ""
    advice: Mapping[str, str] = field(default_factory=dict)
    toward: str = ""
    cues: tuple[Cue, ...] = ()
    majority: bool = False
    hollow: bool | None = None
    checks: Checks = Checks()
    pictures: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Form:
    """One way to build a segment, such as the fused foot.

    Attributes:
        directions: Some of "right", "distal", "cranial" and "dorsal". Two give the rest.
        groups: The groups of animals for which it is the usual form.
    """

    name: str
    label: str
    needs: tuple[str, ...]
    axes: Mapping[str, AxesRule]
    directions: Mapping[str, Direction]
    groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class SegmentSpec:
    """One segment. `side` is empty in the midline; `hints` are words seen in its files' names."""

    name: str
    label: str
    side: str
    hints: tuple[str, ...]
    patches: Mapping[str, FeatureSpec]
    landmarks: Mapping[str, FeatureSpec]
    forms: Mapping[str, Form]
    optional: bool = False

    @property
    def features(self) -> dict[str, FeatureSpec]:
        """Its patches, then its landmarks."""
        return {**self.patches, **self.landmarks}

    def hollow(self, patch: str) -> bool | None:
        """Whether a patch is a socket, or else convex; None if that is not known."""
        return self.patches[patch].hollow if patch in self.patches else None

    def reads_axis(self, patch: str) -> bool:
        """Whether any of its forms is built on that patch's axis or normal."""
        rules = (rule for form in self.forms.values() for rule in form.axes.values())
        return any(patch in rule.directions for rule in rules)

    def nearest_form(self, present: Collection[str], group: str = "") -> Form:
        """The form that the features at hand come nearest to completing, or else the group's."""

        def nearness(form: Form) -> tuple[bool, int, bool]:
            needs = set(form.needs)
            return needs <= set(present), len(needs & set(present)), group in form.groups

        return max(self.forms.values(), key=nearness)


@dataclass(frozen=True)
class LimbSpec:
    """A ball, a hinge and the joint that ends them, which IK poses together.

    `stance` is each joint's rz in a standing animal, counted from straight. A drawn-in walk starts
    there, and keeps the second and the third joint in that proportion.
    """

    joints: tuple[str, ...]
    stance: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class UsualPlay:
    """The play that is assumed where a specimen declares none. Each figure is one SD.

    Angles are in degrees. A standard has no unit, so lengths are shares of the specimen's size.

    Attributes:
        long_axis: Of a held last rotation; `rotation` is of the other two.
        joints: By joint and value, in place of those.
    """

    source: str = "Osteorig's round figures, not measurements of any animal"
    rotation: float = 5.0
    long_axis: float = 10.0
    translation: float = 0.02
    beads: float = 0.005
    joints: Mapping[str, Mapping[str, float]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Standard:
    """A description of a skeleton: the midline first, then the right side, then the left.

    Attributes:
        groups: The kinds of animal for which it gives advice; the first is the default.
        table: What its file holds, which specimens embed.
        sides: How far left may differ from right: in "size" as a share, and in "skew" in degrees.
    """

    name: str = "custom"
    title: str = "Custom"
    source: str = ""
    groups: tuple[str, ...] = ()
    segments: Mapping[str, SegmentSpec] = field(default_factory=dict)
    joints: Mapping[str, Joint] = field(default_factory=dict)
    limbs: Mapping[str, LimbSpec] = field(default_factory=dict)
    table: Mapping[str, Any] = field(default_factory=lambda: {"title": "Custom"})
    sides: Mapping[str, float] = field(default_factory=dict)
    play: UsualPlay = field(default_factory=UsualPlay)


def split_side(name: str) -> tuple[str, str]:
    """A segment's, joint's or patch's name without its side, and the side; "" in the midline."""
    stem, _, side = name.rpartition("_")
    return (stem, side) if stem and side in SIDES else (name, "")


def other_side(name: str) -> str | None:
    """The name of a segment's, joint's or patch's mirror image; None in the midline."""
    stem, side = split_side(name)
    return f"{stem}_{SIDES[1 - SIDES.index(side)]}" if side else None
