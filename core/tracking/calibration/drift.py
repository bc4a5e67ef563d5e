"""What a calibration cannot show: where a bone lies against its own beads and joints."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...anatomy.specimen import Specimen
from ...geometry.arrays import Floats
from ...geometry.twists import rigid_motions

_FINEST = 1e-6  # Of the specimen's size, and in degrees.


def with_drift(specimen: Specimen, misplacing: Mapping[str, float]) -> Specimen:
    """The specimen with each calibrated joint's `drift`, given one SD of each used bead's place."""
    joints = dict(specimen.joints)
    for name, joint in joints.items():
        if joint.functional and joint.parent:
            ends = [_drift(specimen, end, misplacing) for end in (joint.parent, joint.child)]
            joints[name] = replace(
                joint, functional=replace(joint.functional, drift=np.array(ends))
            )
    return replace(specimen, joints=joints)


def _drift(specimen: Specimen, name: str, misplacing: Mapping[str, float]) -> Floats:
    """A bone is held by its beads, and by its joints to within the standard's default play."""
    usual, size = specimen.definition.play, specimen.size
    ends = [j for j in specimen.joints.values() if j.parent and name in (j.parent, j.child)]
    holds = [
        (
            (specimen.mobile if joint.child == name else specimen.fixed)(joint)[:3, 3],
            usual.translation * size,
        )
        for joint in ends
    ]
    beads = specimen.segments[name].markers
    holds += [(at, misplacing[bead]) for bead, at in beads.items() if bead in misplacing]
    rows = [rigid_motions(point[None]) / max(sd, _FINEST * size) for point, sd in holds]
    rows.append(np.eye(6)[:3] / np.radians(max(usual.rotation, _FINEST)))
    return np.linalg.inv(np.linalg.qr(np.vstack(rows), mode="r"))
