import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from osteorig.core.geometry.tracks import JointTracks
from osteorig.core.kinematics.angles import with_zero
from osteorig.core.report.report import write_report
from osteorig.core.report.trial import TrialDigest, digest
from osteorig.core.synthetic.motion import walking_trial
from osteorig.core.synthetic.specimen import synthetic_specimen
from osteorig.core.tracking.marionette.solve import solve
from support.pages import Page

PINK = (249, 211, 214)


@pytest.fixture(scope="module")
def specimen():
    return synthetic_specimen().specimen


@pytest.fixture(scope="module")
def solution(specimen):
    trial = walking_trial(frames=200, rate=50.0, noise=0.1, markers="six", variation=0.0)
    return solve(specimen, trial.markers)


@pytest.fixture(scope="module")
def digested(specimen, solution):
    return digest(specimen, solution)


def read(path):
    return Page(path.read_text(encoding="utf-8"))


def hip_only(values):
    return JointTracks(("hip_right",), np.array(values)[:, None], np.arange(len(values)) + 1)


def test_the_report_holds_everything_and_needs_nothing_else(tmp_path, specimen, digested):
    stored = TrialDigest(**json.loads(json.dumps(asdict(digested))))
    trials = {"<b>one": digested, "two": replace(stored, warnings=["A bead slipped."])}
    page = read(write_report(tmp_path / "r.html", specimen, trials, failures={"3": "No rows."}))
    for words in (
        "This specimen is synthetic",
        "Only the noise shrinks by filtering or averaging",
        "two: A bead slipped.",
        "3 has no result: No rows.",
        "Not measured in this trial: ankle_right",
    ):
        assert words in page.text
    assert page.row("<b>one")[2:4] == ["200", "6"]
    assert float(page.row("<b>one")[5]) == pytest.approx(0.1, rel=0.15)
    assert page.row("femur_right", "head")[2:4] == ["sphere", "4.60"]
    assert page.row("crus_right", "condyles", "the animal's left")[3] == "inferred"
    assert page.row("knee_left", "femur_left")[4:] == [
        "rz ry rx",
        "extension",
        "adduction",
        "external rotation",
    ]
    assert page.row("femur length (mm)")[1:] == ["58.0", "58.0", "0"]
    assert ["hip_right", "4", "2"] in page.rows
    assert len(page.images) == 4
    assert all(address.startswith(("#", "data:")) for address in page.addresses)


def test_a_real_specimen_alone_has_its_fits_and_warnings(tmp_path, specimen):
    real = replace(specimen, name="Emu", synthetic=False, warnings=("The head is flat.",))
    page = read(write_report(tmp_path / "r.html", real, {}))
    assert "synthetic" not in page.text.lower()
    assert "The head is flat." in page.text
    assert "Fits" in page.text
    assert "Summary" not in page.text


def test_what_is_undetermined_is_flagged_and_kept_out_of_the_averages(specimen, solution, digested):
    sd, values = solution.uncertainty.values.copy(), solution.angles.values.copy()
    sd[100:110, 1, 3], values[100:110, 1, 3] = np.inf, 77.0
    open_ = replace(
        solution,
        angles=replace(solution.angles, values=values),
        uncertainty=replace(solution.uncertainty, values=sd),
    )
    flagged = digest(specimen, open_)
    assert (flagged.undetermined, digested.undetermined) == (["hip_right"], [])
    assert np.max(flagged.poses["hip_right"], axis=0)[2] < 15
    assert np.nanmax(flagged.strides["hip_right"]["rx"]) < 15
    page = Page(flagged.markup)
    assert page.row("hip_right", "rx (°)")[3] == "190"
    assert float(page.row("hip_right", "rx (°)")[6]) < 15
    assert (np.abs(page.images["Joint values"] - np.array(PINK)).max(axis=2) < 6).sum() > 2000
    # Nothing of one trial's plot is left in the next.
    assert digest(specimen, solution).markup == digested.markup


def test_pose_space_is_cosine_corrected_from_the_reference_pose(specimen):
    angles = hip_only([[0, 0, 0, 10.0, 60.0, 80.0], [np.nan] * 6])
    straight = with_zero(specimen, angles, "straight")
    assert digest(specimen, straight, zero="straight").poses == {"hip_right": [[40.0, 60.0, 10.0]]}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [[[np.nan] * 6] * 3, [[0, 0, 0, 1.0, 2.0, 3.0]]])
def test_an_empty_or_single_frame_trial_is_reported(tmp_path, specimen, values):
    page = read(write_report(tmp_path / "r.html", specimen, {"t": hip_only(values)}))
    assert page.row("t") == ["t", str(len(values)), "0"]
