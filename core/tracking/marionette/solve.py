"""Solve a marker trial: the marionette's pose in every frame, and how well that is known."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ...anatomy.specimen import Specimen
from ...geometry.arrays import Floats, Ints
from ...geometry.tracks import BodyTracks, JointTracks, MarkerTracks, clocks_differ
from ...kinematics.angles import gimbal_warnings, ground_warnings, with_zero
from ...kinematics.budget import LazyBudget
from ...kinematics.filtering import lowpass
from ...kinematics.motion import poses_of
from ...kinematics.spans import Span
from ...kinematics.trial import Source, sources_of
from ...progress import Steps, result_of, share_of
from .ambiguity import branch_ambiguity
from .chain import joints_above
from .descent import ROUGH, descend, squared_residuals
from .faults import Fault, find_faults
from .fitting import Fitted, fit_frames, settle_open
from .inputs import collinear_warnings, usable_tracks, without
from .keys import read_keys
from .level import NoiseLevel, noise_level
from .outputs import angles_of_state
from .precision import WIDEST, deviations, undetermined
from .problem import Problem
from .settings import SolveSettings
from .smoothing import Filtered, filtered_errors
from .solution import Solution
from .total import Evidence, bases_of, solved_budget
from .warnings import leap_warnings, limit_warnings, open_warnings, rival_warnings

_DEFAULTS = SolveSettings()


def solve(
    specimen: Specimen,
    tracks: MarkerTracks,
    settings: SolveSettings = _DEFAULTS,
    *,
    progress: Callable[[float], object] | None = None,
) -> Solution:
    """Fit the marionette to a trial's markers by least squares. No starting pose is needed.

    Args:
        tracks: Marker positions in the world. They are matched to the specimen's beads by name,
            then by the distances between them.
        progress: Called often with the share that is done, from 0 to 1.
    """
    return result_of(solve_steps(specimen, tracks, settings), progress)


def solve_steps(
    specimen: Specimen, tracks: MarkerTracks, settings: SolveSettings = _DEFAULTS
) -> Steps[Solution]:
    """`solve` in short chunks, for a modal operator. Closing the generator cancels it."""
    specimen = specimen.with_freedom(settings.free)
    keys = read_keys(specimen, settings.keys, settings.zero)
    tracks = usable_tracks(specimen, tracks, settings)
    keyed = bool(keys.values)
    warnings = [*tracks.warnings, *collinear_warnings(specimen, tracks.names, keyed=keyed)]
    if isinstance(settings.keys, JointTracks) and clocks_differ(settings.keys, tracks):
        warnings.append("The keys' times are not the trial's. They were matched by frame number.")
    problem = Problem.of(specimen, tracks, settings, keys)
    fitted = yield from share_of(fit_frames(problem.chain, problem.frames), 0.0, 0.6)
    level = noise_level(problem, fitted.costs, settings.noise)
    misfit = partial(_misfit_without, problem, fitted.state, float(level.by_frame.min()))
    costs = problem.spread(fitted.costs, np.nan)
    faults = find_faults(tracks, problem.distances, specimen.size, costs, misfit)
    outcome = " It was set aside in this solve." if settings.set_aside_faults else ""
    warnings += [fault.message(specimen.unit) + outcome for fault in faults]
    if faults and settings.set_aside_faults:
        problem = Problem.of(specimen, without(tracks, _bad_spans(faults)), settings, keys)
        fitted = yield from share_of(fit_frames(problem.chain, problem.frames), 0.6, 0.7)
        level = noise_level(problem, fitted.costs, settings.noise)
    warnings += level.warnings
    filtered = Filtered()
    if settings.cutoff is not None:
        raw, problem = problem.tracks, problem.following(lowpass(problem.tracks, settings.cutoff))
        fitted = yield from share_of(fit_frames(problem.chain, problem.frames), 0.7, 0.8)
        filtered = filtered_errors(problem, fitted.costs, raw, settings, level.overall)
        warnings += filtered.warnings
    fitted = yield from share_of(
        settle_open(problem.chain, problem.frames, keys, fitted), 0.8, 0.95
    )
    yield 0.95, "Estimating the uncertainty"
    uncertainty, evidence, notes = _uncertainty(problem, fitted, level, filtered)
    yield 0.98, "Placing the bones"
    angles = angles_of_state(problem, fitted.state)
    weights = problem.frames.goal.weights
    residuals = np.sqrt(fitted.squares / np.where(weights > 0, weights, np.nan)) * specimen.size
    bodies = poses_of(specimen, angles)
    measured = replace(angles, values=np.where(np.isfinite(uncertainty), angles.values, np.nan))
    notes += ground_warnings(specimen, measured)
    solved = tuple(link.joint.name for link in problem.chain.links)
    driven = {specimen.joints[name].child for name in solved}
    if specimen.measures:
        angles, uncertainty = _with_measures(specimen, bodies, angles, uncertainty)
    spread = replace(angles, values=uncertainty)
    bases = partial(bases_of, problem.chain, problem.scatter, given=settings.noise is not None)
    yield 1.0, "Placing the bones"
    return Solution(
        bodies=bodies,
        sources=sources_of(
            bodies, [Source.SOLVED if n in driven else Source.KEYED for n in bodies.names]
        ),
        angles=with_zero(specimen, angles, settings.zero),
        uncertainty=spread,
        lazy_budget=LazyBudget(partial(solved_budget, spread, problem.rows, evidence, bases)),
        tracks=problem.tracks,
        residuals=problem.spread(residuals.T, np.nan),
        noise=level.overall,
        solved=solved,
        faults=faults,
        warnings=(*warnings, *notes, *gimbal_warnings(specimen.jcs, angles)),
    )


def _with_measures(
    specimen: Specimen, bodies: BodyTracks, angles: JointTracks, uncertainty: Floats
) -> tuple[JointTracks, Floats]:
    """The joints' values and standard deviations, followed by those of the measures.

    A measure's is not estimated, except that it is inf where a joint between its ends is open.
    """
    poses, spreads = {name: bodies[name] for name in bodies.names}, []
    values = [
        joint.unwrapped(specimen.values(joint, poses)) for joint in specimen.measures.values()
    ]
    for joint in specimen.measures.values():
        first, second = (
            set(joints_above(specimen, [end])) for end in (str(joint.parent), joint.child)
        )
        between = [angles.names.index(name) for name in first ^ second]
        spreads.append(np.where(np.isinf(uncertainty[:, between]).any(axis=(1, 2)), np.inf, np.nan))
    added = np.repeat(np.transpose(spreads)[..., None], 6, axis=2)
    whole = np.concatenate([angles.values, np.stack(values, axis=1)], axis=1)
    return JointTracks.on(angles, specimen.jcs, whole), np.concatenate([uncertainty, added], axis=1)


def _misfit_without(
    problem: Problem, state: Floats, noise: float, column: int, frames: Ints
) -> float:
    """The mean cost of some frames, in noise variances, when one marker is left out."""
    chosen = np.flatnonzero(np.isin(problem.rows, frames))
    goal = problem.frames.goal.at(chosen)
    goal.weights[column] = 0.0
    state = result_of(descend(problem.chain, state[:, chosen], goal, ROUGH))
    cost = squared_residuals(problem.chain, state, goal).sum(axis=0)
    return float((cost + problem.chain.strain(state)).mean() / (noise / problem.chain.scale) ** 2)


def _bad_spans(faults: tuple[Fault, ...]) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = defaultdict(list)
    for fault in faults:
        for name in fault.markers:
            spans[name] += fault.spans
    return spans


def _uncertainty(
    problem: Problem, fitted: Fitted, level: NoiseLevel, filtered: Filtered
) -> tuple[Floats, Evidence, list[str]]:
    """The SDs (F, J, 6) from marker noise, what the total follows from, and warnings on both."""
    chain, frames, state, scatter = problem.chain, problem.frames, fitted.state, problem.scatter
    weights, spread = frames.goal.weights, None
    if problem.declares_play or np.ndim(filtered.left):
        spread = np.maximum(filtered.left, filtered.slow) * scatter.noisy[:, None]
        spread = spread + filtered.lost * weights / level.by_frame.min() ** 2
    sizes = deviations(chain, state, weights, frames.layouts, level.by_frame / chain.scale, spread)
    notes: list[str] = []
    least: Floats | float = 0.0
    if not frames.layouts.unique.all():
        ambiguity = branch_ambiguity(chain, frames, fitted.branch, state)
        least, notes = ambiguity.wider, rival_warnings(problem, ambiguity.frames, ambiguity.links)
        beyond = ambiguity.least > WIDEST * chain.units
        sizes = np.maximum(sizes, np.where(beyond, np.inf, ambiguity.least))
    white = min(scatter.white, level.overall) ** 2 / scatter.shares[:, None]
    noise = np.broadcast_to(white * filtered.left + filtered.lost, weights.shape)
    spare = frames.layouts.residual_dof
    evidence = Evidence(chain, state, weights, noise, scatter.straying, fitted.costs, spare, least)
    values = undetermined(chain.specimen.joints.values(), len(problem.tracks.frames))
    values[np.ix_(problem.rows, chain.columns)] = sizes
    notes += leap_warnings(problem, state) + limit_warnings(problem, state)
    return values, evidence, open_warnings(problem, sizes) + notes
