"""A specimen's calibrated joints, when its anatomy changes."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..geometry.transforms import angle_between, apply
from .specimen import Specimen

_SAME = 0.01  # Degrees, and percent of the specimen's size.


def outdated(specimen: Specimen) -> list[str]:
    """The calibrated joints whose bones have been articulated otherwise since."""
    names = []
    for name, joint in specimen.joints.items():
        if joint.functional:
            now, then = (
                specimen.parent_from_child(joint, specimen.articulated(joint)),
                joint.functional.placement,
            )
            shift = np.linalg.norm(apply(now - then, specimen.mobile(joint)[:3, 3]))
            if angle_between(now, then) > _SAME or 100 * shift / specimen.size > _SAME:
                names.append(name)
    return names


def without_calibration(specimen: Specimen, names: Collection[str]) -> Specimen:
    """A copy in which these joints turn about their ACSs again."""
    joints = {
        n: replace(j, functional=None) if n in names else j for n, j in specimen.joints.items()
    }
    return replace(specimen, joints=joints)
