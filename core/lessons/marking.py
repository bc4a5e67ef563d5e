"""Marking a student's work on the built-in specimen: what is off, by how much, and what to do."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ..anatomy.joint import Joint
from ..anatomy.library import load_standard
from ..anatomy.specimen import Specimen
from ..anatomy.standard import other_side
from ..fits.result import Fit
from ..geometry.arrays import Floats
from ..geometry.tracks import JointTracks
from ..geometry.transforms import DOFS, angle_between, wrapped
from ..rom.result import RomMap
from ..synthetic.specimen import synthetic_specimen
from .course import Lesson

Patch = tuple[str, str]
"""A segment's name and one of its patches'."""

_FIT_MM, _AXES_DEGREES = 0.5, 2.0
_ROTATIONS = ("rz", "ry", "rx")


@dataclass(frozen=True)
class Remark:
    """One line of the marking."""

    right: bool
    text: str


def mark_fits(fits: Mapping[Patch, Fit], needed: Collection[Patch]) -> list[Remark]:
    """Mark the patches that a lesson asks for, and any other that is wrong."""
    segments = synthetic_specimen().specimen.segments
    truth = {(name, patch): fit for name, s in segments.items() for patch, fit in s.fits.items()}
    remarks = []
    for key in truth:
        if key in fits:
            remark = _mark_fit(key, fits[key], truth)
            remarks += [remark] if key in needed or not remark.right else []
        elif key in needed:
            remarks.append(Remark(False, f"{_label(key)} is not stored yet."))
    return remarks


def mark_axes(specimen: Specimen) -> list[Remark]:
    """Mark every ACS against the true one."""
    true_axes, remarks, worst = synthetic_specimen().true_axes, [], 0.0
    for name in (name for name in specimen.segments if name in true_axes):
        own = specimen.segments[name].axes
        turn = max(
            float(angle_between(own[joint], pose)) for joint, pose in true_axes[name].items()
        )
        label, worst = load_standard(specimen.standard).segments[name].label, max(worst, turn)
        if turn > 120:
            advice = (
                "a cylinder's axis is flipped. In the Axes step, choose its joint and press Flip"
            )
            remarks.append(Remark(False, f"{label}: the axes are {turn:.0f}° off, so {advice}."))
        elif turn > _AXES_DEGREES:
            remarks.append(
                Remark(False, f"{label}: the axes are {turn:.1f}° off. Check its patches.")
            )
    return remarks or [Remark(True, f"All the axes are within {worst:.1f}° of the truth.")]


def mark_pose(
    specimen: Specimen, angles: JointTracks, goals: Mapping[str, Mapping[str, float]], within: float
) -> list[Remark]:
    """Mark one frame's joint angles against goals by joint and degree of freedom."""

    def misses(joint: str, goal: Mapping[str, float]) -> dict[str, float]:
        gaps = {dof: float(wrapped(angles.column(joint, dof)[0] - goal[dof])) for dof in goal}
        return {dof: gap for dof, gap in gaps.items() if not abs(gap) <= within}

    remarks = []
    for name, goal in goals.items():
        off, twin = misses(name, goal), other_side(name)
        if off and twin in angles.names and twin and not misses(twin, goal):
            remarks.append(
                Remark(False, f"The sides are swapped: {twin} has the pose meant for {name}.")
            )
        elif off:
            words = specimen.joints[name].labels
            needs = [
                f"{abs(gap):.0f}° more {words[dof][gap > 0]} ({dof})" for dof, gap in off.items()
            ]
            remarks.append(Remark(False, f"{name} needs {' and '.join(needs)}."))
        else:
            remarks.append(Remark(True, f"{name} is within {within:g}° of the goal."))
    return remarks


def mark_motion(
    angles: JointTracks, truth: JointTracks, joints: Collection[str], within: float, advice: str
) -> Remark:
    """Mark a trial by the largest median error of these joints' rotations."""
    errors = {}
    for joint in joints:
        for dof in _ROTATIONS:
            gaps = np.abs(wrapped(angles.column(joint, dof) - truth[joint][:, DOFS.index(dof)]))
            if np.isnan(gaps).mean() > 0.25:
                return Remark(
                    False, f"{joint} has no pose in {np.isnan(gaps).sum()} frames. {advice}"
                )
            errors[f"{joint} {dof}"] = float(np.nanmedian(gaps))
    worst = max(errors, key=errors.__getitem__)
    text = f"The largest median error is {errors[worst]:.1f}°, in {worst}."
    right = errors[worst] <= within
    return Remark(right, text if right else f"{text} Aim for {within:g}°. {advice}")


def mark_bone(label: str, pose: Floats, truth: Floats, within: float) -> Remark:
    """Mark a rotoscoped bone's orientation."""
    turn = float(angle_between(pose, truth))
    advice = "" if turn <= within else f" Aim for {within:g}°: match it in both views."
    return Remark(turn <= within, f"{label} is {turn:.1f}° from its true pose.{advice}")


def mark_tracking(by_eye: Floats, row: int, tracked: Floats, truth: Floats) -> list[Remark]:
    """Compare a bone as posed by eye in one row, and as tracked (F, 4, 4), with the truth."""
    turns = angle_between(tracked, truth)
    if np.isnan(turns).any():
        return [Remark(False, "The foot is lost in some frames. Snap it in one, and track again.")]
    return [
        Remark(True, f"By eye, the foot was {angle_between(by_eye, truth[row]):.1f}° off."),
        Remark(
            bool(turns.max() <= 3.0),
            f"Tracked, it is {turns[row]:.1f}° off there, and up to {turns.max():.1f}° in all "
            f"{len(turns)} frames. Real bones have no such answer, so always check the outlines.",
        ),
    ]


def mark_answer(lesson: Lesson, chosen: int) -> list[Remark]:
    """Mark the answer to a lesson's question, if it has one. `chosen` is -1 for none."""
    if not lesson.question:
        return []
    if chosen == lesson.answer:
        return [Remark(True, "Your answer is right.")]
    return [Remark(False, "Answer the question." if chosen < 0 else f"Think again. {lesson.hint}")]


def _label(key: Patch) -> str:
    spec = load_standard("archosaur-hindlimb").segments[key[0]]
    return f"{spec.label}, {spec.patches[key[1]].label}"


def _mark_fit(key: Patch, fit: Fit, truth: Mapping[Patch, Fit]) -> Remark:
    def away(other: Patch) -> float:
        return float(np.linalg.norm(fit.patch_centre - truth[other].patch_centre))

    goal, twin = truth[key], (other_side(key[0]) or key[0], other_side(key[1]) or key[1])
    miss = float(np.linalg.norm(fit.centroid - goal.centroid))
    if away(twin) < 0.5 * goal.extent < away(key):
        return Remark(
            False,
            f"{_label(key)}: the sides are swapped. This lies on the animal's other side. Left "
            "and right are the animal's own, not the screen's.",
        )
    if away(key) > 0.5 * goal.extent:
        return Remark(
            False,
            f"{_label(key)}: this is the wrong patch. It lies {away(key):.0f} mm from that joint "
            "surface. Read its description and select it again.",
        )
    # A plane's or a cylinder's centroid also moves with the patch's outline, which matters less.
    if miss > _FIT_MM * (1 if fit.shape == "sphere" else 2):
        return Remark(
            False,
            f"{_label(key)}: the centre is {miss:.1f} mm off. The patch spills past the joint "
            "surface, or covers only a part of it.",
        )
    return Remark(True, f"{_label(key)}: the centre is {miss:.2f} mm from the truth.")


def mark_map(found: RomMap, joint: Joint) -> list[Remark]:
    """Whether a map holds the pose that the specimen was drawn in, and the joint its limits."""
    if not found.chosen_island:
        return [Remark(False, "The map leaves out the standing pose. Map it with a spacing of 0.")]
    mapped = Remark(True, f"{found.summary['viable']['volume']:,.0f} deg³ is viable.")
    limits = found.limits(joint, found.chosen)[0]
    if any(joint.limits.get(dof) != ends for dof, ends in limits.items()):
        return [mapped, Remark(False, "Under Use the Map, press Take Limits.")]
    return [mapped, Remark(True, "The hip now stops where the map does.")]
