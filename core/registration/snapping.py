"""From rough poses to the bones' shadows, in one frame."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.transforms import DOFS
from ..progress import Steps
from .fitter import FINE, LEVELS, Fit, Fitter, Shot
from .models import Wall
from .rivals import SURE, Verdict, challenge, searched

LEAST_SCORE = 0.25
"""A bone that scores less at a key is not found."""
# In the finest working pixels.
_CORTICES, _INSETS, _THINNEST = (0.0, 1.2, 2.0, 3.2, 5.0), (0.0, 0.25, 0.5, 0.75), 0.8
_USUAL_CORTEX = 2.0
_MOST_STEPS = 14


@dataclass(frozen=True, eq=False)
class Found:
    """What became of the bones in one frame. The fit holds those that were found.

    Attributes:
        open: For each bone whose rivals were tried, whether one did about as well.
        failed: The best score of each bone that was sought in vain.
        jumped: The bones that are not where the track led them.
    """

    fit: Fit
    open: Mapping[str, bool] = field(default_factory=dict)
    failed: Mapping[str, float] = field(default_factory=dict)
    jumped: frozenset[str] = frozenset()

    def after(self, bone: str, verdict: Verdict, least: float) -> Found:
        """With the verdict on a bone, which is lost if it scores under `least`."""
        score, rest = verdict.fit.score(bone), self.losing([bone])
        if score < least or verdict.elsewhere:
            return replace(rest, failed={**rest.failed, bone: score})
        failed = {name: own for name, own in self.failed.items() if name != bone}
        jumped = self.jumped | {bone} if verdict.moved else self.jumped
        return Found(verdict.fit, {**self.open, bone: verdict.twisted}, failed, jumped)

    def losing(self, bones: Collection[str]) -> Found:
        """Without some bones."""
        failed = {name: self.fit.score(name) for name in bones}
        still = {name: own for name, own in self.open.items() if name not in bones}
        return Found(self.fit.without(bones), still, {**self.failed, **failed}, self.jumped)


def capture(
    fitter: Fitter,
    shot: Shot,
    fit: Fit,
    bones: Collection[str],
    levels: Sequence[int] = LEVELS,
    most: int = _MOST_STEPS,
) -> Fit:
    """Match bones at one resolution after another, in up to `most` steps at each."""
    for level in levels:
        fit = fitter.fit(shot, fit, bones, level, most)
    return fit


def snapping(
    fitter: Fitter, shot: Shot, fit: Fit, rough: Mapping[str, Floats], unwalled: Collection[str]
) -> Steps[Found]:
    """Find bones near their rough poses, parents first, among those that `fit` holds.

    The models of the `unwalled` get the cortex and inset that match best.
    """
    found, bones = Found(fit.without(rough)), [name for name in fitter.models if name in rough]
    unwalled = [name for name in unwalled if fitter.models[name].wall is not None]
    for bone in bones:
        found = yield from _sought(fitter, shot, found, rough, bone, bone in unwalled)
    joints = [link.joint for link in fitter.chain.links if link.joint.free != DOFS]
    tied = {end for joint in joints if joint.parent for end in (joint.parent, joint.child)}
    # Its neighbours may have settled what a bone left open by itself.
    for bone in [name for name in bones if name in tied and name in found.failed]:
        if found.fit.matches.keys() - bones[: bones.index(bone)]:
            found = yield from _sought(fitter, shot, found, rough, bone, bone in unwalled)
    if len(held := found.fit.matches) > 1:
        found = replace(found, fit=fitter.fit(shot, found.fit, held, FINE, _MOST_STEPS))
        for bone in [name for name in bones if name in tied and found.open.get(name)]:
            verdict = yield from challenge(fitter, shot, found.fit, bone, thorough=True)
            found = found.after(bone, verdict, LEAST_SCORE)
    return found.losing([n for n in bones if n in held and found.fit.score(n) < LEAST_SCORE])


def _sought(
    fitter: Fitter, shot: Shot, found: Found, rough: Mapping[str, Floats], bone: str, unwalled: bool
) -> Steps[Found]:
    """With one more bone found, or failed."""
    yield 0.0, f"Finding {bone}"
    if fitter.blind(shot, bone, rough[bone]):
        return found.losing([bone])
    held = found.fit.held
    state = fitter.place(shot, found.fit.state, {**rough, **held})
    start = Fit(fitter.place(shot, state, {bone: rough[bone], **held}), found.fit.matches)
    fit = (
        solid_or_hollow(fitter, shot, start, bone)
        if unwalled
        else capture(fitter, shot, start, [bone])
    )
    if fit.score(bone) < SURE:
        fit = yield from searched(fitter, shot, start, fit, bone)
    fit = _walled(fitter, shot, fit, bone) if unwalled else fit
    verdict = yield from challenge(fitter, shot, fit, bone, thorough=True)
    if unwalled and (verdict.moved or LEAST_SCORE < verdict.fit.score(bone) < SURE):
        fit = _walled(fitter, shot, solid_or_hollow(fitter, shot, verdict.fit, bone), bone)
        verdict = yield from challenge(fitter, shot, fit, bone, thorough=True)
    return found.after(bone, verdict, LEAST_SCORE)


def solid_or_hollow(fitter: Fitter, shot: Shot, start: Fit, bone: str) -> Fit:
    """The capture of a hollow bone or, if that does poorly and this better, of a solid one."""
    model, tried = fitter.models[bone], []
    for wall in (Wall(0.0, _USUAL_CORTEX * model.grain, _THINNEST * model.grain), Wall()):
        fitter.models[bone] = replace(model, wall=wall)
        tried.append((capture(fitter, shot, start, [bone]), fitter.models[bone]))
        if tried[0][0].score(bone) > SURE:
            break
    fit, fitter.models[bone] = max(tried, key=lambda own: own[0].score(bone))
    return fit


def _walled(fitter: Fitter, shot: Shot, fit: Fit, bone: str) -> Fit:
    """The fit with the wall that scores best in the images alone, which the bone's model keeps."""
    model, images = fitter.models[bone], shot.without_markers()
    alone = fitter.fit(images, fit, [bone], FINE, _MOST_STEPS) if shot.goal.weights.any() else fit
    poses = alone.held

    @cache
    def score(wall: Wall) -> float:
        fitter.models[bone] = replace(model, wall=wall)
        return float(np.nan_to_num(fitter.match(images, poses, [bone], FINE)[bone].scores).mean())

    thin = _THINNEST * model.grain
    wall = max((Wall(0.0, n * model.grain, thin * bool(n)) for n in _CORTICES), key=score)
    wall = max((wall, wall._replace(ends=wall.middle)), key=score)
    wall = max((wall._replace(inset=size * model.grain) for size in _INSETS), key=score)
    fitter.models[bone] = replace(model, wall=wall)
    return fitter.fit(shot, fit, [bone], FINE, _MOST_STEPS)
