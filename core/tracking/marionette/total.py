"""Total uncertainty: marker noise, the play of beads and joints, and the axes, through the fit."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...anatomy.play import held, holds_translations, joint_play
from ...anatomy.specimen import Specimen
from ...anatomy.wobble import axes_errors, drift, fit_errors
from ...errors import listing
from ...geometry.arrays import Floats, Ints
from ...geometry.tracks import JointTracks
from ...geometry.transforms import DOFS
from ...geometry.twists import adjoint
from ...kinematics.budget import PARTS, Budget
from .chain import Chain
from .descent import blocks
from .linear import Linearised, whole_chain
from .noise import chi_square
from .rates import pose_of, value_rates
from .reporting import reported
from .scatter import Scatter

_WIDEST = 180.0  # degrees


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the total uncertainty of N poses follows from.

    Attributes:
        weights: Each marker's in the fit (M, N).
        noise: The variance (M, N) that noise leaves in a coordinate, in the specimen's unit.
        straying: Each bead's lasting error (M,), as an SD.
        costs: The fit's cost (N,), and `residual_dof` its spare equations; None for a prediction.
        least: SDs (N, L, 6) that reach another solution.
    """

    chain: Chain
    state: Floats
    weights: Floats
    noise: Floats
    straying: Floats
    costs: Floats | None = None
    residual_dof: Ints | None = None
    least: Floats | float = 0.0


def part_variances(evidence: Evidence) -> dict[str, Floats]:
    """By part, the variance (N, L, 6) of each value, in the specimen's unit and degrees.

    Where the markers miss by more than noise and play explain, play is taken to be that much
    larger, and the excess is the part "misfit".
    """
    chain, count = evidence.chain, evidence.state.shape[1]
    whole = whole_chain(chain)
    play, wobble = held_variances(whole), _Wobble(whole)
    lasting = (evidence.straying / chain.scale) ** 2
    parts: dict[str, Floats] = {part: np.zeros((count, len(chain.links), 6)) for part in PARTS}
    expected = np.zeros((2, count))
    for block in blocks(whole, count):
        fit = Linearised(chain, whole, evidence.state[:, block], evidence.weights[:, block])
        noise = evidence.noise[:, block].T / chain.scale**2
        gains = fit.reported(fit.gain) ** 2
        parts["noise"][block] = (gains @ np.repeat(noise, 3, axis=1)[:, None, :, None])[..., 0]
        parts["beads"][block] = gains @ np.repeat(lasting, 3)
        parts["joints"][block] = fit.reported(fit.misled) ** 2 @ play
        parts["axes"][block] = wobble.variances(fit)
        if evidence.costs is not None:
            expected[0, block] = np.einsum("nm,nm->n", fit.marker_costs, noise)
            expected[1, block] = fit.marker_costs @ lasting + fit.play_costs @ play
    if evidence.costs is not None and evidence.residual_dof is not None:
        excess = _excess(evidence.costs, evidence.residual_dof, *expected)
        parts["misfit"] = excess[:, None, None] * (parts["beads"] + parts["joints"])
    parts = {part: own * chain.units**2 for part, own in parts.items()}
    parts["misfit"] += np.maximum(evidence.least**2 - sum(parts.values()), 0.0)
    return parts


def held_variances(whole: Chain) -> Floats:
    """The variance (H,) of each held row of a `whole_chain`, declared or assumed."""
    play = (joint_play(whole.specimen, link.joint) for link in whole.links)
    sizes = [size / whole.units[DOFS.index(dof)] for own in play for dof, size in own.items()]
    return np.square(sizes)


def placed_parts(
    uncertainty: JointTracks, rows: Ints, evidence: Evidence, links: slice = slice(None)
) -> dict[str, Floats]:
    """`part_variances` of some of the links, laid out (F, J, 6) as a trial's values are."""
    names = [link.joint.name for link in evidence.chain.links[links]]
    where = np.ix_(rows, [uncertainty.names.index(name) for name in names])
    parts: dict[str, Floats] = {part: np.zeros(uncertainty.values.shape) for part in PARTS}
    for part, own in part_variances(evidence).items():
        parts[part][where] = own[:, links]
    return parts


def budget_of(
    uncertainty: JointTracks, parts: Mapping[str, Floats], bases: Mapping[str, str]
) -> Budget:
    """The budget of the parts' variances (F, J, 6), never below a trial's `uncertainty`.

    Where that is inf or NaN, so is the total.
    """
    lacking = np.maximum(uncertainty.values**2 - np.sum(list(parts.values()), axis=0), 0.0)
    budget = Budget.of(uncertainty, {**parts, "misfit": parts["misfit"] + lacking}, bases)
    turns = budget.total.values[..., 3:]
    turns[np.isfinite(turns) & (turns > _WIDEST)] = _WIDEST
    return budget


def solved_budget(
    uncertainty: JointTracks, rows: Ints, evidence: Evidence, bases: Callable[[], dict[str, str]]
) -> Budget:
    """The budget of a marionette whose poses are some rows of a trial."""
    return budget_of(uncertainty, placed_parts(uncertainty, rows, evidence), bases())


def bases_of(chain: Chain, scatter: Scatter, *, given: bool) -> dict[str, str]:
    """Where each part's figures came from, in words. `given` is whether the noise was."""
    specimen, declared = chain.specimen, np.isfinite(scatter.play)
    groups = {
        "declared or calibrated": declared,
        "estimated from the distances between beads": scatter.estimated,
        "assumed": ~declared & ~scatter.estimated,
    }
    beads = [
        f"{words}: {_span(scatter.straying[own])} {specimen.unit} for "
        + ("every bead" if own.all() else listing(np.array(chain.markers)[own].tolist(), 4))
        for words, own in groups.items()
        if own.any()
    ]
    joints = [link.joint for link in chain.links]
    return {
        "noise": f"{'given' if given else 'estimated'}: {scatter.white:.2g} {specimen.unit}",
        "beads": "; ".join(beads),
        "joints": _joint_basis(specimen, [joint.name for joint in joints]),
        "axes": axes_basis(specimen, [joint.child for joint in joints]),
        "misfit": "estimated from the residuals, and from other poses that fit",
    }


def axes_basis(specimen: Specimen, segments: list[str]) -> str:
    """Which of these segments' axes have an uncertainty, in words."""
    patched = [
        n for n in segments if any(e.any() for e in fit_errors(specimen.segments[n]).values())
    ]
    others = [name for name in segments if name not in patched]
    adrift = [name for name in segments if len(drift(specimen, name).T)]
    parts = {
        "estimated from the patches of": patched,
        "not included, for want of fitted patches, for": others,
        "with what a calibration leaves open of the place of": adrift,
    }
    return "; ".join(f"{words} {listing(own, 4)}" for words, own in parts.items() if own)


def _joint_basis(specimen: Specimen, names: list[str]) -> str:
    groups: dict[bool, list[str]] = {True: [], False: []}
    for joint in map(specimen.joint, names):
        for declared, group in groups.items():
            sizes = [
                f"{dof} {size:.2g}{'°' if dof[0] == 'r' else f' {specimen.unit}'}"
                for dof, size in joint_play(specimen, joint).items()
                if (dof in joint.play) == declared and (declared or size)
            ]
            group += [f"{joint.name} ({', '.join(sizes)})"] if sizes else []
    titles = {True: "declared or calibrated", False: f"assumed ({specimen.definition.play.source})"}
    found = [f"{titles[key]}: {', '.join(own)}" for key, own in groups.items() if own]
    found += ["any other translation is taken as held exactly"] * holds_translations(specimen)
    return "; ".join(found) or "none: no value is held"


def _span(sizes: Floats) -> str:
    return " to ".join(dict.fromkeys(f"{size:.2g}" for size in (sizes.min(), sizes.max())))


def _excess(costs: Floats, residual_dof: Ints, noise: Floats, lasting: Floats) -> Floats:
    """By what share (N,) the lasting variances fall short of each frame's cost, or of most."""
    spare = (residual_dof > 0) & (lasting > 1e-6 * noise)
    excess = np.zeros(len(costs))
    if spare.any():
        costs, dof, noise, lasting = costs[spare], residual_dof[spare], noise[spare], lasting[spare]
        middle, high = ((costs * dof / chi_square(dof, z) - noise) / lasting for z in (0.0, 1.5))
        excess[:] = usual = max(float(np.median(middle)) - 1.0, 0.0)
        excess[spare] = np.maximum(high - 1.0, usual)
    return excess


class _Wobble:
    """The errors that come of doubt in the ACSs.

    An ACS that is out changes the values that are read between two bones. It also misplaces the
    joint, so that the animal's held values are not quite the marionette's.
    """

    def __init__(self, whole: Chain) -> None:
        self._whole, specimen = whole, whole.specimen
        errors = [axes_errors(specimen, link.joint.child) for link in whole.links]
        edges = np.cumsum([0, *(next(iter(own.values())).shape[1] for own in errors)])
        twists = np.zeros((len(errors), 2, 6, edges[-1]))
        for i, link in enumerate(whole.links):
            ends = [(1, i, link.joint.mobile_axes), (0, link.parent, link.joint.fixed_axes)]
            for side, end, name in ends[: 1 + (link.parent >= 0)]:
                twists[i, side, :, edges[end] : edges[end + 1]] = errors[end][name]
        twists[:, :, 3:] /= whole.scale
        self._twists = twists[..., twists.any(axis=(0, 1, 2))]
        at_rest = Linearised(whole, whole, whole.rest, np.zeros((len(whole.markers), 1)))
        self._rest = self._changes(at_rest)[1]

    def variances(self, fit: Linearised) -> Floats:
        """The variance (N, L, 6) of each reported value."""
        values, rows = self._changes(fit)
        errors = fit.reported(fit.misled @ (self._rest - rows)) - values
        return np.einsum("nlvk,nlvk->nlv", errors, errors)

    def _changes(self, fit: Linearised) -> tuple[Floats, Floats]:
        """What each error does to the values (N, L, 6, K) and to the held rows (N, H, K)."""
        changes = []
        for link, (fixed, mobile) in zip(self._whole.links, self._twists, strict=True):
            values = reported(self._whole, link, fit.state).T
            twists = adjoint(pose_of(link.joint, values)) @ mobile - fixed
            changes.append(value_rates(link.joint, values) @ twists)
        stacked = np.stack(changes, axis=1)
        rows = np.zeros_like(stacked)
        for i, link in enumerate(self._whole.links):
            if held(link.joint) and link.offsets is None:
                rows[:, i] = np.linalg.inv(fit.reporting[:, i]) @ stacked[:, i]
        shape = (len(rows), self._whole.size, stacked.shape[-1])
        return stacked, rows.reshape(shape)[:, self._whole.held]
