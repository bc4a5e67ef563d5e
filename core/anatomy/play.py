"""Play: how far a held value of a joint, or a bead on its bone, strays. Each figure is one SD.

What a specimen declares enters the fit. Where it declares nothing, its standard's default is
assumed, which widens the total uncertainty and changes no angle.
"""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import OsteorigError, unknown
from ..geometry.transforms import DOFS
from .fields import deviation, each
from .joint import Joint
from .joint_fields import read_play
from .specimen import Specimen

Play = Mapping[str, Mapping[str, float]]
"""By joint and held value, in degrees and the specimen's unit."""


def held(joint: Joint) -> list[str]:
    """The values that a joint does not free."""
    return [dof for dof in DOFS if dof not in joint.free]


def declared_play(specimen: Specimen) -> dict[str, dict[str, float]]:
    """The play that enters the fit: of each held value that has been given more than 0."""
    found = {
        name: {dof: joint.play[dof] for dof in held(joint) if joint.play.get(dof)}
        for name, joint in specimen.joints.items()
    }
    return {name: own for name, own in found.items() if own}


def assumed_play(specimen: Specimen, joint: Joint, dof: str) -> float:
    """The standard's default for a held value. A root is held by the apparatus, and has none."""
    usual = specimen.definition.play
    if joint.parent is None:
        return 0.0
    general = usual.long_axis if dof == joint.rotations[2] else usual.rotation
    own = usual.joints.get(joint.name, {})
    if dof[0] == "t":
        return own.get(dof, usual.translation) * specimen.size
    return own.get(dof, general)


def holds_translations(specimen: Specimen) -> bool:
    """Whether the specimen describes its joints' play itself, so that no translation is assumed.

    A calibration does not: it lists what the motion showed, and leaves the rest to be assumed.
    """
    joints = specimen.joints.values()
    return bool(declared_play(specimen)) and not any(joint.functional for joint in joints)


def joint_play(specimen: Specimen, joint: Joint) -> dict[str, float]:
    """The play of each of a joint's held values, declared or else assumed."""
    sizes = {dof: assumed_play(specimen, joint, dof) for dof in held(joint)}
    if holds_translations(specimen):
        sizes |= {dof: 0.0 for dof in sizes if dof[0] == "t"}
    return {dof: joint.play.get(dof, size) for dof, size in sizes.items()}


def assumed_bead_play(specimen: Specimen) -> float:
    """The standard's default for a bead, along each axis."""
    return specimen.definition.play.beads * specimen.size


def bead_play(specimen: Specimen) -> dict[str, float]:
    """The play that is declared for beads, by marker."""
    return {
        name: size
        for segment in specimen.segments.values()
        for name, size in segment.marker_play.items()
        if name in segment.markers
    }


def with_play(
    specimen: Specimen, joints: Play | None = None, markers: Mapping[str, float] | None = None
) -> Specimen:
    """A copy with more play declared, as a recipe's `play` and `marker_play` declare it.

    Args:
        joints: One SD of held values, such as `{"knee_right": {"rx": 8, "ry": 4}}`, in degrees and
            the specimen's unit. 0 says that a value is held exactly.
        markers: One SD of each bead's motion on its bone, along each axis.
    """
    changed = dict(specimen.joints)
    for name, own in (joints or {}).items():
        if name not in changed:
            raise unknown("joint", name, changed)
        play = read_play(own, f"{name}.play")
        check_held(replace(changed[name], play=play))
        changed[name] = replace(changed[name], play={**changed[name].play, **play})
    sizes = each(markers or {}, "marker_play", deviation)
    for name in sizes.keys() - specimen.markers.keys():
        raise unknown("marker", name, specimen.markers, "marker_play")
    segments = {
        name: replace(
            segment,
            marker_play={
                **segment.marker_play,
                **{bead: size for bead, size in sizes.items() if bead in segment.markers},
            },
        )
        for name, segment in specimen.segments.items()
    }
    return replace(specimen, joints=changed, segments=segments)


def check_held(joint: Joint) -> None:
    """Refuse play on a value that is free."""
    for dof in joint.play.keys() & set(joint.free):
        raise OsteorigError(
            f"{dof} of joint '{joint.name}' is free, so it cannot have play. Drop it from 'play', "
            "or from 'free'."
        )
