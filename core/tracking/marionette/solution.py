"""What a solve returns."""

from dataclasses import dataclass, field

from ...geometry.tracks import JointTracks
from ...kinematics.spans import Span
from ...kinematics.trial import Trial
from .faults import Fault


@dataclass(frozen=True, eq=False)
class Solution(Trial):
    """A trial that markers gave.

    A joint has no values if it has neither a tracked marker at or below it nor a key.

    Attributes:
        solved: The joints that markers drive. The others are the user's to pose by hand.
        faults: The beads found to be swapped, jumping or migrating.
        misread: The warning that the whole trial seems mirrored, of the other side or misnamed.
        ambiguous: The runs of frames in which another solution fits about as well.
    """

    uncertainty: JointTracks
    solved: tuple[str, ...]
    faults: tuple[Fault, ...]
    misread: str = field(default="", kw_only=True)
    ambiguous: tuple[Span, ...] = field(default=(), kw_only=True)
