"""Exchanged beads, mirrored trials, frames that fit badly, and the other solution."""

from dataclasses import replace

import numpy as np
import pytest

from osteorig.core import SolveSettings, fit_trial, solve, synthetic_specimen, walking_trial
from osteorig.core.geometry.transforms import wrapped
from osteorig.core.synthetic.specimen import LAYOUTS
from support import loose
from support.marionettes import edited, keys_every, said

SPECIMEN = synthetic_specimen().specimen
SHANK = ("tibia_proximal_right", "tibia_distal_right")
GIRDLE = ("ilium_cranial", "ilium_caudal", "ilium_left")


def walk(markers, **options):
    return walking_trial(SPECIMEN, frames=400, noise=0.1, markers=markers, **options)


def exchanged(tracks, pair, start, gap):
    tracks = edited(tracks, pair[0], slice(start, None), swap=pair[1])
    for name in pair:
        tracks = edited(tracks, name, slice(start - gap, start))
    return tracks


@pytest.mark.parametrize("girdle", [3, 2])
@pytest.mark.parametrize(("start", "gap"), [(240, 3), (80, 1), (200, 70)])
def test_a_bones_only_two_beads_exchanged_across_a_gap(girdle, start, gap):
    trial = walk([*GIRDLE[:girdle], *SHANK])
    tracks = exchanged(trial.markers, SHANK, start, gap)
    solution = solve(SPECIMEN, tracks)
    assert [(f.kind, f.markers, f.spans) for f in solution.faults] == [
        ("swap", SHANK, ((start + 1, 400),))
    ]
    assert solution.total_uncertainty["hip_right"][start:, 3:].min() >= 90


def test_a_real_turn_across_a_long_gap_is_no_exchange():
    first, second = (walk("four", heading=heading).markers for heading in (0.0, 180.0))
    values = np.concatenate([first.values[:150], np.full((100, 4, 3), np.nan), second.values[250:]])
    assert not loose.alarms(solve(SPECIMEN, replace(first, values=values)))


def test_two_beads_with_each_others_names_throughout():
    tracks = edited(walk([*GIRDLE, *SHANK]).markers, SHANK[0], slice(None), swap=SHANK[1])
    assert "swapped in the whole trial" in solve(SPECIMEN, tracks).misread


@pytest.mark.parametrize(
    ("layout", "words"),
    [
        ("six", "seems to be a mirror"),
        ("five", "seems to be a mirror"),
        ("four", "may be a mirror"),
    ],
)
def test_a_mirrored_trial_is_named(layout, words):
    tracks = walk(layout).markers
    assert said(solve(SPECIMEN, replace(tracks, values=tracks.values * [1, -1, 1])), words)
    assert not said(solve(SPECIMEN, tracks), "mirror")


def test_mirrored_rigid_bodies_are_named():
    femur = SPECIMEN.segments["femur_right"].fits["condyles"].centroid
    beads = {f"femur{i}": ("femur_right", femur + 8 * row) for i, row in enumerate(np.eye(3))}
    specimen = SPECIMEN.with_markers(
        {name: SPECIMEN.markers[name] for name in LAYOUTS["six"]} | beads
    )
    tracks = walking_trial(specimen, frames=30, noise=0.1).markers
    assert said(fit_trial(specimen, replace(tracks, values=-tracks.values)), "mirror image")
    assert not said(fit_trial(specimen, tracks), "mirror image")


def test_the_other_limb_under_this_ones_names_is_named():
    tracks = walk([name.replace("_right", "_left") for name in LAYOUTS["six"]]).markers
    assert "other side" in solve(SPECIMEN, replace(tracks, names=LAYOUTS["six"])).misread


@pytest.mark.parametrize("last", [180, 380])
def test_frames_that_fit_badly_are_named_even_if_they_are_most(last):
    """The whole shank glides away from its knee, so no bead is at fault."""
    trial = walk("six")
    motion, frames = trial.angles, np.arange(400)
    motion["knee_right"][:, 2] += 15 * np.clip(np.minimum(frames - 110, last - frames) / 20, 0, 1)
    (text,) = said(
        solve(SPECIMEN, loose.tracked(SPECIMEN, motion, LAYOUTS["six"], 0)), "fits badly"
    )
    first, end = map(int, text.partition("frames ")[2].partition(":")[0].split(",")[0].split("-"))
    assert 110 <= first < 130 and last - 20 < end <= last


def test_the_other_solution_is_named_widened_flipped_and_settled():
    trial = walk("four")
    chosen = solve(SPECIMEN, trial.markers)
    first, last = max(chosen.ambiguous, key=np.ptp)
    other = solve(SPECIMEN, trial.markers, SolveSettings(flipped=[(first + last) // 2]))
    apart = np.abs(wrapped(other.angles["hip_right"] - chosen.angles["hip_right"]))[:, 3:]
    touched = np.flatnonzero(apart.max(axis=1) > 0.1) + 1
    assert (
        first <= touched.min() and touched.max() <= last and np.median(apart[touched - 1, 1]) > 20
    )
    assert other.rms == pytest.approx(chosen.rms, rel=0.02) and other.ambiguous == chosen.ambiguous
    assert said(chosen, "another pose")
    assert not loose.is_wrong(*loose.angle_errors(other, trial.angles, ("hip_right", "knee_right")))
    keys = keys_every(trial.angles, 200, ("pelvis", "hip_right", "knee_right"))
    assert not solve(SPECIMEN, trial.markers, SolveSettings(keys=keys)).ambiguous


def test_flipping_where_there_is_no_other_solution_says_so():
    assert said(
        solve(SPECIMEN, walk("six").markers, SolveSettings(flipped=[7])), "nothing was flipped"
    )


@pytest.mark.parametrize("seed", range(200, 212))
def test_clean_trials_raise_no_alarm(seed):
    specimen, tracks, _, _ = loose.spoilt("clean", seed)
    assert not loose.alarms(solve(specimen, tracks))
