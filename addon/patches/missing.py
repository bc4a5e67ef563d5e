"""What a specimen's bones still lack."""

from ..common.types import Collection
from ..scene import store
from ..scene.patches import landmark_names, patch_names


def missing_patches(collection: Collection, *, optional: bool = True) -> list[tuple[str, str]]:
    """The segment and name of each patch that a bone in the scene still needs.

    Args:
        optional: Include the toes or fingers even if none of their patches is stored.
    """
    segments = collection.osteorig.segments
    spare = {name for name, spec in store.standard_of(collection).segments.items() if spec.optional}
    begun = any(p.fit for s in segments if s.name in spare for p in s.patches)
    return [
        (segment.name, name)
        for segment in segments
        if segment.members and (optional or begun or segment.name not in spare)
        for name in patch_names(collection, segment.name)
        if not store.fit_of(segment.patches.get(name)) and name not in segment.landmarks
    ]


def missing_landmarks(collection: Collection) -> list[tuple[str, str]]:
    """The segment and name of each landmark that a bone still needs."""
    return [
        (segment.name, name)
        for segment in collection.osteorig.segments
        if segment.members
        for name in landmark_names(collection, segment.name)
        if name not in segment.landmarks
    ]
