"""Finding each bone for the first time, or the reason why it cannot be found."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ..errors import OsteorigError
from ..geometry.arrays import Floats
from ..progress import Steps, share_of
from .causes import check_images, metal_warning, mirror_warning, not_found
from .fitter import Fit, Shot
from .rivals import SURE
from .setting import Setting
from .snapping import Found, snapping

_EXPLAINED = 0.7  # A score at which a steep edge is the bone's own.
_MOST_TRIES = 5  # Keys at which a bone is sought in vain before it is given up.


def first_keys(setting: Setting) -> Steps[tuple[dict[int, Found], dict[str, float]]]:
    """Snap each bone at the first of its keys where it can be found, and give its score there.

    A bone that is never found loses its keys.

    Raises:
        OsteorigError: If that is so of all.
    """
    snapped, scores = dict[int, Found](), dict[str, float]()
    causes: dict[str, list[str]] = {name: [] for name in setting.fitter.models}
    for frame, key in setting.keys.items():
        fresh = [name for name in key if name not in scores and len(causes[name]) < _MOST_TRIES]
        if not fresh or not (shot := setting.shot(frame)):
            continue
        span = len(scores) / len(causes), (len(scores) + len(fresh)) / len(causes)
        found, reasons = yield from share_of(_snapped(setting, shot, key, fresh), *span)
        for name, reason in reasons.items():
            causes[name].append(reason)
        scores |= {name: found.fit.score(name) for name in fresh if name not in reasons}
        if found.fit.matches:
            snapped[frame] = found
    notes = [own[0] for name, own in causes.items() if own and name not in scores]
    if not snapped:
        raise OsteorigError(" ".join(notes[:2] or setting.recording.warnings[-1:]))
    setting.recording.warn(*notes)
    for key in setting.keys.values():
        for name in key.keys() - scores.keys():
            del key[name]
    return snapped, scores


def _snapped(
    setting: Setting, shot: Shot, key: Mapping[str, Floats], fresh: Collection[str]
) -> Steps[tuple[Found, dict[str, str]]]:
    """One key's bones, and why each of the `fresh` ones that is not among them was refused."""
    fitter, reasons = setting.fitter, {}
    state = setting.state_of(None, setting.beads.poses(shot.frame, guesses=True) | {**key})
    rough = {name: fitter.centred(name, pose) for name, pose in key.items()}
    # Three beads would hold a bone off its shadow by the very offset that is yet to be learnt.
    posed = setting.beads.poses(shot.frame)
    rough |= {name: fitter.centred(name, posed[name]) for name in key.keys() & posed.keys()}
    shot = setting.loosened(shot, key.keys() & posed.keys())
    found = yield from snapping(fitter, shot, Fit(state), rough, fresh)
    poor = all(found.fit.score(name) < SURE for name in key)
    for name in fresh:
        held, score = name in found.fit.matches, found.failed.get(name, found.fit.score(name))
        start = Fit(fitter.place(shot, state, {name: rough[name]}))
        in_view = not fitter.blind(shot, name, rough[name])
        if poor and in_view:
            check_images(fitter, shot, start, name, score)
        if in_view and (score < SURE or fitter.models[name].wall is None):
            work = mirror_warning(fitter, shot, start, name, score)
            if mirrored := (yield from work):
                reasons[name], found = mirrored, found.losing([name] if held else [])
        if not held and name not in reasons:
            reasons[name] = not_found(fitter, shot, found, name, rough[name])
    unexplained = [name for name in fresh if 0 < found.fit.score(name) < _EXPLAINED]
    poses = {name: found.fit.matches[name][0] for name in unexplained}
    setting.recording.warn(*filter(None, [metal_warning(fitter, shot, poses)]))
    return found, reasons
