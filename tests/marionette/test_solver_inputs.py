"""Bad input is refused with its cause and remedy, and long work can be watched and cancelled."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from osteorig import core
from osteorig.core.errors import OsteorigError
from osteorig.core.tracking.marionette.settings import SolveSettings
from osteorig.core.tracking.marionette.solve import solve, solve_steps
from support.marionettes import LAYOUTS, errors, random_limb, random_motion, said, tracked

LIMB = random_limb(0)
TRUTH = random_motion(LIMB, 0, 40)
SIX = tracked(LIMB, TRUTH, "six")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"noise": 0.0}, "above 0"),
        ({"noise": np.nan}, "above 0"),
        ({"zero": "strait"}, "Did you mean 'straight'"),
        ({"weights": {"shank0": -1.0}}, "weight of 'shank0'"),
        ({"weights": {"shnk0": 1.0}}, "Did you mean 'shank0'"),
        ({"set_aside": ["shank9"]}, "Unknown marker 'shank9'"),
        ({"set_aside": "shank0"}, "as a list"),
        ({"set_aside": list(LIMB.markers)}, "Keep at least one"),
        ({"set_aside_frames": {"shank0": [(9, 2)]}}, "earlier frame first"),
        ({"set_aside_frames": dict.fromkeys(SIX.names, ((1, 40),))}, "No tracked frame is left"),
        ({"free": {"knee": ["rq"]}}, "degree of freedom 'rq'"),
        ({"free": dict.fromkeys(LIMB.joints, ())}, "is free to move"),
        ({"cutoff": 200.0}, "below 125 Hz"),
    ],
)
def test_bad_settings(options, words):
    with pytest.raises(OsteorigError, match=words):
        solve(LIMB, SIX, SolveSettings(**options))


@pytest.mark.parametrize(
    ("specimen", "tracks", "words"),
    [
        (LIMB.with_markers({}), SIX, "has no markers"),
        (LIMB, replace(SIX, values=SIX.values * np.nan), "no tracked marker"),
        (LIMB, replace(SIX, values=SIX.values[:0], frames=[]), "no tracked marker"),
        (LIMB, replace(SIX, values=SIX.values / 10, unit=None), "units differ"),
    ],
)
def test_bad_trials(specimen, tracks, words):
    with pytest.raises(OsteorigError, match=words):
        solve(specimen, tracks)


def test_other_units_spellings_and_order_solve_alike():
    names = [name.upper() for name in SIX.names[::-1]]
    tracks = replace(SIX, names=names, values=SIX.values[:, ::-1] / 10, unit="cm")
    tracks.values[5, 0, 1] = np.inf
    assert errors(solve(LIMB, tracks), TRUTH)[:, :3].max() < 0.01


def test_collinear_markers_are_named():
    markers = LIMB.markers
    middle = 0.3 * markers["girdle0"][1] + 0.7 * markers["girdle1"][1]
    specimen = LIMB.with_markers({**markers, "girdle2": ("girdle", middle)})
    solution = solve(specimen, tracked(specimen, TRUTH, "six"))
    assert said(solution, "girdle (girdle0, girdle1, girdle2) are collinear")
    assert errors(solution, TRUTH)[:, :3].max() < 0.01
    with pytest.raises(OsteorigError, match="add a marker off that line"):
        solve(specimen, tracked(specimen, TRUTH, LAYOUTS["six"][:3]))


@pytest.mark.parametrize("markers", [["shank0"], ["girdle0"], ["girdle0", "foot1"]])
def test_too_few_markers_claim_no_angle(markers):
    solution = solve(LIMB, tracked(LIMB, TRUTH, markers))
    sizes = solution.uncertainty.values[..., 3:]
    assert ((sizes == 0) | np.isinf(sizes)).all()
    assert solution.rms < 1e-3


def test_progress_rises_to_one_and_the_solution_pickles():
    shares = []
    settings = SolveSettings(cutoff=30.0)
    solution = solve(LIMB, tracked(LIMB, TRUTH, "four"), settings, progress=shares.append)
    assert len(shares) > 10
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] == 1
    assert pickle.loads(pickle.dumps(solution)).markers == LAYOUTS["four"]


def test_a_cancelled_solve_leaves_its_input_alone():
    before = SIX.values.copy()
    steps = solve_steps(LIMB, SIX)
    assert next(steps)[0] < 1
    steps.close()
    assert np.array_equal(SIX.values, before)


def test_a_bead_that_is_set_aside_under_its_scan_name_leaves_without_a_word():
    trial = core.walking_trial(frames=5)
    specimen = core.synthetic_specimen().specimen
    beads = {
        f"{name}07" if name == "ilium_left" else name: at for name, at in specimen.markers.items()
    }
    settings = core.SolveSettings(set_aside=["ilium_left07"])
    solution = core.solve(specimen.with_markers(beads), trial.markers, settings)
    assert not [warning for warning in solution.warnings if "ilium_left" in warning]
