"""Each bone's status through the trial on screen, for panels and overlays."""

import json

import numpy as np

from ...core.geometry.arrays import Ints
from ...core.kinematics.trial import STATUS_COLOURS, Source
from ..rig.handle import Rig
from ..rig.keys import tracked_sources

COLOURS = {
    word: tuple(own / 255 for own in bytes.fromhex(colour[1:]))
    for word, colour in STATUS_COLOURS.items()
}


def matched_sources(rig: Rig) -> dict[str, Ints]:
    """The `Source` (F,) of each bone that was sought in the images, with later edits marked."""
    sources = tracked_sources(rig, rig.frames)
    return {name: own for name, own in sources.items() if (own >= Source.TRACKED).any()}


def status_now(rig: Rig) -> dict[str, str]:
    """Those bones' status in the current frame."""
    sources = tracked_sources(rig, np.array([rig.frame]))
    return {name: Source(sources[name][0]).status for name in matched_sources(rig)}


def least_sure(rig: Rig) -> list[int]:
    """The frames in which a key would help most, the worst first."""
    return json.loads(rig.trial.tracked)["least_sure"] if rig.trial.tracked else []
