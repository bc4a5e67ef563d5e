"""The choice between two solutions that fit a trial's markers."""

import json

from ...core.errors import OsteorigError
from ...core.progress import Steps
from ..common.types import Collection
from ..rig.build import rig_of
from ..rig.handle import Rig
from .solving import solving

NO_RIVAL = "No other solution fits about as well in this frame."


def flipping(collection: Collection) -> Steps[None]:
    """Solve the trial on screen again, with the other solution around the current frame."""
    rig = rig_of(collection)
    stretch, before = ambiguous_stretch(rig), rig.trial.flipped
    if stretch is None:
        raise OsteorigError(NO_RIVAL)
    frames = json.loads(before or "[]")
    others = [frame for frame in frames if not stretch[0] <= frame <= stretch[1]]
    rig.trial.flipped = json.dumps(others if others != frames else [*frames, rig.frame])
    try:
        yield from solving(collection)
    except BaseException:
        rig_of(collection).trial.flipped = before
        raise


def ambiguous_stretches(rig: Rig) -> list[list[int]]:
    """The first and last frame of each run in which another solution fitted about as well."""
    is_solved = rig.trial.method != "bodies" and not rig.trial.live
    return list(json.loads(rig.trial.ambiguous or "[]")) if is_solved else []


def ambiguous_stretch(rig: Rig) -> list[int] | None:
    """The one of those that holds the current frame."""
    return next((own for own in ambiguous_stretches(rig) if own[0] <= rig.frame <= own[1]), None)
