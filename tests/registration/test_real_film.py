"""Real X-ray video: the minipig against XMALab's poses, and a human wrist."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from osteorig import core
from osteorig.core.geometry.transforms import invert, values_from_pose
from support.window import Blender
from support.xrays import Pig, Wrist, disturbed, errors, one_frame

pytestmark = pytest.mark.slow


def test_the_example_tracks_the_pig_from_its_images_and_two_beads(data, tmp_path):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/pig/track.py"))["run"](data, tmp_path)
    pig, jaw = Pig(data), core.read_bodies(tmp_path / "chewing.bodies.csv")["Jaw"]
    turn, shift = np.median(errors(jaw, pig.truth, pig.centre), axis=1)
    assert turn < 0.8 and shift < 0.08


def test_the_pig_from_its_images_and_one_known_frame(data):
    pig = Pig(data)
    known = pig.markers.values.copy()
    known[1:] = np.nan
    rough = disturbed(pig.truth[24], pig.centre, 0.4, 6.0, np.random.default_rng(0))
    markers = replace(pig.markers, values=known)
    result = core.track(pig.specimen, pig.videos, one_frame(25, Jaw=rough), markers)
    assert result.status("Jaw") == ["measured"] * 50 and not result.warnings
    truth = core.joint_angles(pig.specimen, replace(result.bodies, values=pig.truth[:, None]))
    assert (np.abs(result.angles["Jaw"] - truth["Jaw"]) < 2 * result.uncertainty["Jaw"])[1:].all()
    turn, shift = np.median(errors(result.bodies["Jaw"], pig.truth, pig.centre), axis=1)
    assert turn < 0.5 and shift < 0.03


def test_the_wrists_stacks_are_found_and_a_mirrored_one_is_refused(data):
    wrist, random = Wrist(data), np.random.default_rng(0)
    poses = {
        n: disturbed(own, wrist.centres[n], 4, 10, random) for n, own in wrist.poses[158].items()
    }
    settings = core.TrackSettings(stacks=wrist.stacks)
    result = core.snap(wrist.specimen, wrist.videos, 158, poses, None, settings)
    for name, pose in wrist.poses[158].items():
        assert errors(result.bodies[name][0], pose, wrist.centres[name])[1] < 0.3
    stack = wrist.stacks["rad"]
    settings = core.TrackSettings(stacks={"rad": replace(stack, density=stack.density[::-1])})
    with pytest.raises(core.OsteorigError, match="mirror image of rad"):
        core.snap(wrist.specimen, wrist.videos, 99, {"rad": wrist.poses[99]["rad"]}, None, settings)


def test_the_pig_is_tracked_in_a_window_from_its_files_to_a_report(data, tmp_path):
    assert "tracked" in Blender(tmp_path).window(Path(__file__).with_name("tracking_steps.py"))
    pig, results = data / "pig", tmp_path / "results"
    skull, jaw = (core.read_bodies(pig / "rbt.csv")[name][:50] for name in ("Skull", "Jaw"))
    fixed, mobile = (
        core.read_matrix(pig / f"{bone}_acs_tm.csv") for bone in ("Cranium", "Mandible")
    )
    misses = np.abs(
        core.read_joint_table(results / "3dpts tracked.angles.csv")["jaw"]
        - values_from_pose(invert(skull @ fixed) @ jaw @ mobile)
    )
    print("median difference from XMALab", np.median(misses, axis=0))
    assert np.median(misses[:, 3:], axis=0).max() < 0.8
    assert (
        misses < 2 * core.read_joint_table(results / "3dpts tracked.uncertainty.csv")["jaw"]
    ).all()
    assert (results / "3dpts tracked.status.csv").read_text().count("measured") == 100
    assert "Status of each bone" in (results / "3dpts tracked.report.html").read_text("utf-8")
