"""Each bone's status through the trial on screen, for panels and overlays."""

import json

import numpy as np

from ...core.geometry.arrays import Ints
from ...core.kinematics.trial import STATUS_COLOURS, Source
from ..rig.handle import Rig
from ..rig.keys import tracked_sources
from ..rig.meshes import moved_by_hand

COLOURS = {
    word: tuple(own / 255 for own in bytes.fromhex(colour[1:]))
    for word, colour in STATUS_COLOURS.items()
}
WORDS = np.array([source.status for source in Source])
"""The status of each `Source`."""


def matched_sources(rig: Rig) -> dict[str, Ints]:
    """The `Source` (F,) of each bone that was sought in the images, with later edits marked."""
    sources, moved = tracked_sources(rig, rig.frames), moved_by_hand(rig)
    return {
        name: np.where((name in moved) & (own != Source.LOST), Source.KEYED, own)
        for name, own in sources.items()
        if (own >= Source.TRACKED).any()
    }


def status_now(rig: Rig) -> dict[str, str]:
    """Those bones' status in the current frame."""
    row = rig.frame - rig.trial.first
    return {
        name: Source(own[row] if 0 <= row < len(own) else Source.LOST).status
        for name, own in matched_sources(rig).items()
    }


def least_sure(rig: Rig) -> list[int]:
    """The frames in which a key would help most, the worst first."""
    return json.loads(rig.trial.tracked)["least_sure"] if rig.trial.tracked else []
