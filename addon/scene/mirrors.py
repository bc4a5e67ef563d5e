"""What a mirror copy remembers of its original."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...core.geometry.arrays import Floats
from ..common.types import Collection
from .properties import OSTEORIG_PG_segment


@dataclass(frozen=True, eq=False)
class Mirror:
    """A segment's mirror copies. One that came from a file knows only that it is mirrored.

    Attributes:
        of: The original segment; a half girdle's is its own.
        matrix: From the original's coordinates to the copy's.
        bones: The name of each copy's original, by `Member.name`.
    """

    of: str = ""
    matrix: Floats = field(default_factory=lambda: np.eye(4))
    bones: Mapping[str, str] = field(default_factory=dict)


def mirror_of(segment: OSTEORIG_PG_segment) -> Mirror | None:
    """What a segment is a copy of; None if it is not, or if real scans have replaced the copies."""
    if not segment.mirror:
        return None
    stored = json.loads(segment.mirror)
    found = Mirror(stored["of"], np.array(stored["matrix"]), stored["bones"])
    return found if not found.bones or any(own in segment.members for own in found.bones) else None


def copy_of(collection: Collection, segment: str) -> tuple[str, Mirror] | None:
    """The name of the segment that holds a segment's mirror copies, and its record of them."""
    known = ((own.name, mirror_of(own)) for own in collection.osteorig.segments)
    return next(((name, own) for name, own in known if own and own.of == segment), None)


def original_of(segment: OSTEORIG_PG_segment) -> str:
    """The other segment whose axis signs this one follows; empty if there is none."""
    mirror = mirror_of(segment)
    return mirror.of if mirror and mirror.of != segment.name else ""
