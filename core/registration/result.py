"""From the frames' fits to an ordinary trial, in which each pose says whether it is measured."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..anatomy.play import Play, declared_play
from ..geometry.arrays import Bools, Floats, Ints
from ..geometry.runs import runs
from ..geometry.tracks import BodyTracks, JointTracks
from ..geometry.transforms import rigid
from ..geometry.twists import adjoint
from ..kinematics.angles import joint_angles, with_zero
from ..kinematics.budget import Budget, LazyBudget
from ..kinematics.measures import marker_residuals
from ..kinematics.spans import in_words, spans_of
from ..kinematics.trial import Source
from ..progress import Steps
from ..tracking.marionette.bases import bases_of
from ..tracking.marionette.descent import blocks, descend
from ..tracking.marionette.layout import moving
from ..tracking.marionette.linear import whole_chain
from ..tracking.marionette.precision import WIDEST
from ..tracking.marionette.solution import Solution
from ..tracking.marionette.terms import segment_poses
from ..tracking.marionette.total import Evidence, budget_of, placed_parts
from ..xray.outlines import Outlined
from .bias import Floors
from .deviations import PoseErrors, value_variances
from .fitter import Fit
from .setting import Setting
from .snapping import Found

_VAGUEST = np.radians(10.0)  # The SD of a turn that still counts as measured.
_OPEN_TWIST = np.radians(30.0)
_OPEN_SHARE = 0.3  # Of an open twist, that leaves a joint's angle open too.


@dataclass(frozen=True, eq=False)
class Tracking(Solution):
    """A trial that X-ray images gave, with any markers. `status` says what is a measurement.

    Its `uncertainty` is from marker noise and the images.

    Attributes:
        scores: How well each segment matches the images (F, S), from 0 to 1; NaN where it was not
            sought.
        floors: By bone, the least SD of its turn in degrees and of its place.
        least_sure: The frames in which a key would help most, the worst first.
        pictures: Each camera's image of the worst frame that has a pose, with the outlines.
    """

    scores: Floats = field(kw_only=True)
    floors: Mapping[str, Floats] = field(kw_only=True)
    least_sure: tuple[int, ...] = field(kw_only=True)
    pictures: tuple[Outlined, ...] = field(default=(), kw_only=True, repr=False)

    @property
    def worst_frame(self) -> int:
        """The first of `least_sure`."""
        return self.least_sure[0]

    @property
    def is_tracked(self) -> bool:
        """True, even if beads pose every bone."""
        return True


def concluding(
    setting: Setting, found: Mapping[int, Found], floors: Floors, play: Play, zero: str
) -> Steps[Tracking]:
    """Solve all frames at once from their terms, and judge every pose.

    `play` is what the images show in joints. It takes the place of what would be assumed.
    """
    specimen, fitter, tracks = setting.specimen, setting.fitter, setting.beads.tracks
    chain, frames, scatter = fitter.chain, setting.recording.frames, setting.scatter
    found = {**_unfilmed(setting, found), **found}
    order = sorted(found)
    rows, matches = np.array([*map(setting.row, order)]), [found[f].fit.matches for f in order]
    state = np.hstack([found[frame].fit.state for frame in order])
    goal = replace(setting.goal.at(rows), bones=fitter.terms(matches))
    state = yield from descend(chain, state, goal)
    noise = np.broadcast_to(scatter.white**2 / scatter.shares[:, None], goal.weights.shape)
    evidence = Evidence(
        chain, state, goal.weights, noise, scatter.straying, rays=goal.rays, bones=goal.bones
    )
    poses, names = segment_poses(chain, state), tuple(specimen.segments)
    matched = {name: np.array([name in own for own in matches]) for name in poses}
    rivalled = {name: _rivalled(name, [found[f] for f in order], matched[name]) for name in poses}
    sources = np.full((len(frames), len(names)), Source.GAP)
    sources[:, [name in fitter.models for name in names]] = Source.LOST
    values = np.full((len(frames), len(names), 4, 4), np.nan)
    parts = {
        part: np.zeros((len(frames), len(specimen.jcs), 6)) for part in ("noise", "beads", "images")
    }
    whole, scatters = whole_chain(chain), fitter.scatters(matches)
    for block in blocks(whole, len(rows)):
        yield 0.5, "Estimating the uncertainty"
        sizes, own = (np.sqrt(noise[:, 0]), scatter.straying), rows[block]
        errors = PoseErrors.of(evidence.linearised(whole, block), *sizes, scatters[block])
        by_beads = PoseErrors.of(
            replace(evidence, bones=None).linearised(whole, block), *sizes, None
        )
        for name, pose in poses.items():
            judged = _sources(setting, name, own, matched[name][block], errors, by_beads)
            judged[(judged == Source.TRACKED) & rivalled[name][block]] = Source.TWIST_OPEN
            sources[own, names.index(name)] = judged
            posed = ~np.isin(judged, (Source.GAP, Source.LOST))
            values[own[posed], names.index(name)] = pose[block][posed]
        placed, kinds = (
            dict(zip(names, np.moveaxis(a[own], 1, 0), strict=True)) for a in (values, sources)
        )
        for part, variances in _variances(setting, placed, kinds, errors, floors.twists).items():
            parts[part][own] = variances
    bodies = BodyTracks.on(tracks, names, values)
    angles = joint_angles(specimen, bodies)
    spread = np.sqrt(parts["noise"] + parts["images"])
    spread[..., 3:][spread[..., 3:] > np.degrees(WIDEST)] = np.inf
    spread[np.isnan(angles.values)] = np.inf
    uncertainty = JointTracks.on(angles, angles.names, spread)
    scores = np.full(sources.shape, np.nan)
    for frame, fit in found.items():
        for name in fit.fit.matches.keys() | fit.failed.keys():
            scores[setting.row(frame), names.index(name)] = fit.fit.score(name) or fit.failed.get(
                name, 0.0
            )
    return Tracking(
        bodies=bodies,
        sources=sources,
        angles=with_zero(specimen, replace(angles, warnings=()), zero),
        uncertainty=uncertainty,
        lazy_budget=LazyBudget(
            partial(_budget, setting, uncertainty, rows, evidence, parts, floors.basis, play)
        ),
        tracks=tracks,
        residuals=marker_residuals(specimen, bodies, tracks),
        noise=scatter.noise if chain.markers else np.nan,
        warnings=(*_status_warnings(bodies, sources), *angles.warnings),
        solved=tuple(link.joint.name for link in chain.links),
        faults=setting.beads.faults,
        scores=scores,
        floors={name: own * [np.degrees(1.0), 1.0] for name, own in floors.sizes.items()},
        least_sure=_least_sure(frames, sources, scores),
    )


def _unfilmed(setting: Setting, found: Mapping[int, Found]) -> dict[int, Found]:
    """The markers' own fit, in the frames that have some of them but no images."""
    marked = setting.recording.frames[(setting.goal.weights > 0).any(axis=0)].tolist()
    return {
        frame: Found(Fit(setting.state_of(None, setting.beads.poses(frame, guesses=True))))
        for frame in marked
        if frame not in found
    }


def _rivalled(bone: str, found: list[Found], matched: Bools) -> Bools:
    """The frames (N,) in which a bone has a rival, or had one when last or next put to the test."""
    rivalled = np.zeros(len(found), bool)
    for run in runs(matched):
        tests = [row for row in range(run.start, run.stop) if bone in found[row].open]
        doubts = [float(found[row].open[bone]) for row in tests]
        if tests:
            rivalled[run] = np.interp(np.arange(run.start, run.stop), tests, doubts) > 0
    return rivalled


def _sources(
    setting: Setting,
    bone: str,
    rows: Ints,
    matched: Bools,
    errors: PoseErrors,
    by_beads: PoseErrors,
) -> Ints:
    """Where a segment's pose comes from in some frames (N,), its rivals apart."""

    def settled(own: PoseErrors) -> Bools:
        return (own.open_count[bone] == 0) & (own.widest_turn(bone) < _VAGUEST)

    modelled, placed = bone in setting.fitter.models, errors.open_count[bone] <= 1
    choices = {
        Source.FITTED: setting.beads.posed(bone)[rows],
        Source.TRACKED: matched & settled(errors),
        # What its neighbours' images imply is no measure of a bone that its own images contradict.
        Source.SOLVED: settled(by_beads if modelled else errors),
        Source.TWIST_OPEN: placed & (matched | (not modelled)),
    }
    return np.select([*choices.values()], [*choices], Source.LOST if modelled else Source.GAP)


def _variances(
    setting: Setting,
    poses: Mapping[str, Floats],
    sources: Mapping[str, Ints],
    errors: PoseErrors,
    floors: Mapping[str, Floats],
) -> dict[str, Floats]:
    """By part, the variances (N, J, 6) of all the joints and measures."""
    specimen, lasting, twists = setting.specimen, {}, {}
    for name, model in setting.fitter.models.items():
        about = adjoint(rigid(np.eye(3), model.centre))
        imaged = np.isin(sources[name], (Source.TRACKED, Source.TWIST_OPEN))[:, None, None]
        lasting[name] = imaged * (about @ floors[name])
        twist = _OPEN_TWIST * about[:, :3] @ model.axes[:1].T
        twists[name] = (sources[name] == Source.TWIST_OPEN)[:, None, None] * twist
    parts: dict[str, list[Floats]] = {"noise": [], "beads": [], "images": []}
    for joint in specimen.jcs.values():
        of = partial(value_variances, specimen, joint, specimen.values(joint, poses))
        twisted, moves = of(twists, apart=True), moving(joint) | (joint.name in specimen.measures)
        images = of(errors.images) + of(lasting, apart=True) + twisted
        scales = np.repeat([setting.fitter.chain.scale, np.degrees(1.0)], 3)
        images[of(errors.loose) > (0.03 * scales) ** 2] = np.inf
        images[:, 3:][twisted[:, 3:] > np.degrees(_OPEN_SHARE * _OPEN_TWIST) ** 2] = np.inf
        for part, own in zip(parts, (of(errors.noise), of(errors.beads), images), strict=True):
            parts[part].append(np.where(moves, own, 0.0))
    return {part: np.stack(own, axis=1) for part, own in parts.items()}


def _budget(
    setting: Setting,
    uncertainty: JointTracks,
    rows: Ints,
    evidence: Evidence,
    own: Mapping[str, Floats],
    basis: str,
    play: Play,
) -> Budget:
    specimen, chain, noise = setting.specimen, evidence.chain, setting.scatter.least
    joints = {n: replace(j, play={**j.play, **play.get(n, {})}) for n, j in specimen.joints.items()}
    chain = chain.with_play(declared_play(specimen), noise, replace(specimen, joints=joints))
    evidence, bases = replace(evidence, chain=chain), bases_of(chain, setting.scatter, given=False)
    if any(play.values()):
        bases["joints"] = bases["joints"].replace(
            "declared or calibrated", "declared or seen in the images"
        )
    if not evidence.chain.markers:
        bases |= dict.fromkeys(("noise", "beads"), "none: there are no markers")
    parts = placed_parts(uncertainty, rows, evidence)
    parts |= {part: np.nan_to_num(variances, posinf=0.0) for part, variances in own.items()}
    return budget_of(uncertainty, parts, {**bases, "images": basis})


def _least_sure(frames: Ints, sources: Ints, scores: Floats) -> tuple[int, ...]:
    """The middle of each stretch that is lost, then open, longest first; then the poorest match."""
    ranked = [
        (source != Source.LOST, run.start - run.stop, int(frames[(run.start + run.stop) // 2]))
        for source in (Source.LOST, Source.TWIST_OPEN)
        for own in (sources == source).T
        for run in runs(own & np.isfinite(scores).any(axis=1))
    ]
    tracked = np.where(sources == Source.TRACKED, scores, np.inf)
    best = np.where(sources == Source.TRACKED, scores, 1e-9).max(axis=0)
    poorest = int(frames[(tracked / best).min(axis=1).argmin()])
    return tuple(dict.fromkeys([*(frame for *_, frame in sorted(ranked)), poorest]))


def _status_warnings(bodies: BodyTracks, sources: Ints) -> list[str]:
    texts = {
        Source.LOST: "{} is lost in {}, and has no pose there. Pose it in one of those frames, "
        "and track again.",
        Source.TWIST_OPEN: "The twist of {} is open in {}, so the angles that depend on it are not "
        "measured there. A bead off its axis, or a tracked bone beyond it, would settle it.",
    }
    return [
        text.format(name, in_words(spans_of(bodies.frames, own)))
        for source, text in texts.items()
        for name, own in zip(bodies.names, (sources == source).T, strict=True)
        if own.any()
    ]
