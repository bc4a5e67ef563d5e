"""What a mirror copy remembers of its original."""

import json
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...core.anatomy.standard import other_side
from ...core.geometry.arrays import Floats
from ..common.types import Collection
from .properties import OSTEORIG_PG_segment, to_text

_COPY, _ORIGINAL = "osteorig_mirror_copy", "osteorig_mirror_original"


@dataclass(frozen=True, eq=False)
class Mirror:
    """A segment's mirror copies. One that came from a file knows only that it is mirrored.

    Attributes:
        of: The original segment; a half girdle's is its own.
        matrix: From the original's coordinates to the copy's.
        bones: The name of each copy's original, by `Member.name`.
        tag: What the meshes of both carry, so that a scan which takes one's name is not mistaken.
    """

    of: str = ""
    matrix: Floats = field(default_factory=lambda: np.eye(4))
    bones: Mapping[str, str] = field(default_factory=dict)
    tag: str = ""


def note_copies(
    collection: Collection,
    segment: str,
    mirror: Mirror,
    copies: Iterable[Any],
    originals: Iterable[Any] = (),
) -> None:
    """Record that some of a segment's mesh objects are mirror copies, and of which."""
    tag = uuid.uuid4().hex
    for key, objects in ((_COPY, copies), (_ORIGINAL, originals)):
        for obj in objects:
            obj.data[key] = tag
    collection.osteorig.segments[segment].mirror = to_text(replace(mirror, tag=tag))


def mirror_of(segment: OSTEORIG_PG_segment) -> Mirror | None:
    """What a segment is a copy of; None if it is not, or if real scans have replaced the copies."""
    if not segment.mirror:
        return None
    stored = json.loads(segment.mirror)
    found = Mirror(**stored | {"matrix": np.array(stored["matrix"])})
    return found if _holds(segment, _COPY, found.tag) or not (segment.members or found.of) else None


def copy_of(collection: Collection, segment: str) -> tuple[str, Mirror] | None:
    """The name of the segment whose mirror copies follow a segment, and its record of them."""
    segments = collection.osteorig.segments
    for name, mirror in ((own.name, mirror_of(own)) for own in segments):
        if mirror and mirror.of == segment and _holds(segments[segment], _ORIGINAL, mirror.tag):
            return name, mirror
    return None


def original_of(collection: Collection, segment: str) -> str:
    """The other segment whose axis signs this one follows; empty if there is none."""
    twin = other_side(segment) or ""
    copy = copy_of(collection, twin) if twin in collection.osteorig.segments else None
    return twin if copy and copy[0] == segment else ""


def _holds(segment: OSTEORIG_PG_segment, key: str, tag: str) -> bool:
    """Whether a segment has a mesh with that tag. A deleted one may be restored, and counts."""
    return any(own.object is None or own.object.data.get(key) == tag for own in segment.members)
