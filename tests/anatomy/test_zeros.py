"""The three zeros, against where the bones are."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from osteorig.core.anatomy.build import build_specimen
from osteorig.core.anatomy.joint import Joint
from osteorig.core.anatomy.posing import ZEROS, joint_values, pose_specimen, read_pose
from osteorig.core.anatomy.recipe_file import read_recipe
from osteorig.core.anatomy.specimen import Segment, Specimen
from osteorig.core.cli import main
from osteorig.core.errors import OsteorigError
from osteorig.core.files.joints import read_joint_table
from osteorig.core.geometry.tracks import JointTracks
from osteorig.core.geometry.transforms import apply
from osteorig.core.kinematics.angles import with_zero
from osteorig.core.kinematics.motion import full_values
from support.ostrich import ostrich_specimen
from support.paper_limb import UP, Limb, pose, save_points, unit

SIDES = ("right", "left")
NOUGHT = {"rx": 0.0, "ry": 0.0, "rz": 0.0}
LIMB = Limb(sides=SIDES, depth=3, skew=25)


@pytest.fixture(scope="module")
def skewed(tmp_path_factory):
    return build_specimen(read_recipe(LIMB.write(tmp_path_factory.mktemp("limb"))))


def leans(specimen, zero):
    """Each long bone's degrees from hanging down, by its fitted ends, with all rotations 0."""
    poses = pose_specimen(specimen, dict.fromkeys(specimen.joints, NOUGHT), zero=zero)
    ends = {"femur": "head condyles", "crus": "plateau condyles", "foot": "proximal condyle"}
    found = {}
    for side in SIDES:
        for bone, patches in ends.items():
            name = f"{bone}_{side}"
            fits = specimen.segments[name].fits
            top, end = (apply(poses[name], fits[patch].centroid) for patch in patches.split())
            down = unit(end - top) @ specimen.ground[:3, :3]
            found[name] = np.degrees(np.arctan2(np.hypot(*down[:2]), -down[2]))
    return found


def bending(specimen):
    """Each joint's six values as its rz goes from 100 to 140."""
    rz = {"rz": np.linspace(100, 140, 5)}
    values = [joint_values(specimen, joint, rz) for joint in specimen.joints.values()]
    return JointTracks(tuple(specimen.joints), np.stack(values, axis=1), np.arange(5) + 1)


def test_a_skewed_limb_is_vertical_only_at_the_vertical_zero(skewed):
    assert max(leans(skewed, "vertical").values()) < 1e-6
    straight = leans(skewed, "straight")
    assert [straight["femur_left"], straight["crus_left"]] == pytest.approx([0, 25], abs=1e-3)


def test_the_ostrich_is_vertical_only_at_the_vertical_zero(data):
    assert max(leans(ostrich_specimen(data), "vertical").values()) < 1e-6
    assert leans(ostrich_specimen(data), "straight")["crus_right"] == pytest.approx(43, abs=1)


def test_both_sides_read_alike_and_only_the_skew_is_taken(skewed):
    straight, vertical = (read_pose(skewed, zero=zero) for zero in ZEROS[1:])
    for side in SIDES:
        assert vertical[f"hip_{side}"] == straight[f"hip_{side}"]
        knee = straight[f"knee_{side}"]
        assert vertical[f"knee_{side}"] == pytest.approx(knee | {"ry": knee["ry"] - 25}, abs=1e-3)


@pytest.mark.parametrize("negated", [(), ("rx", "ry", "tz"), ("rz",)])
@pytest.mark.parametrize(("order", "straight"), [("zxy", 0), ("zyx", 0), ("zyx", 170)])
def test_any_order_and_signs_continue_a_root_bone(order, straight, negated):
    axes = {"top": pose((20, 30, 40)), "knee": pose((20, 30, 40)) @ pose((15, -20, 25), 9 * UP)}
    segments = {"a": Segment("a", axes=axes), "b": Segment("b", axes={"knee": pose((5, 60, 7))})}
    knee = Joint("knee", "a", "b", "knee", "knee", straight=straight, flexion="-rz")
    knee = replace(knee, order=order, negated=negated)
    joints = {"a": Joint("a", None, "a", "", "top"), "knee": knee}
    specimen = Specimen("two", "mm", "custom", segments, joints)
    poses = pose_specimen(specimen, {"knee": NOUGHT}, zero="vertical")
    upper, lower = poses["a"] @ axes["top"], poses["b"] @ segments["b"].axes["knee"]
    long = "xyz".index(order[-1])
    assert lower[:3, long] == pytest.approx(upper[:3, long] * (-1 if straight else 1))
    assert read_pose(specimen, poses)["knee"][f"r{order[-1]}"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("first", "second"), list(permutations(ZEROS, 2)))
def test_round_trips_and_the_wrong_zero_is_named(skewed, first, second):
    angles = bending(skewed)
    there = with_zero(skewed, angles, first)
    back = with_zero(skewed, with_zero(skewed, there, second), "reference")
    assert back.values == pytest.approx(angles.values)
    assert full_values(skewed, there).values == pytest.approx(angles.values)
    poses = pose_specimen(skewed, read_pose(skewed, zero=first), zero=first)
    assert poses["foot_left"] == pytest.approx(skewed.placements["foot_left"])
    with pytest.raises(OsteorigError, match=rf"Choose the zero '{first}'\.$"):
        full_values(skewed, replace(there, zero=second))


@pytest.mark.parametrize("zero", ZEROS[:2])
def test_without_translations_the_bend_tells_reference_from_straight(skewed, zero):
    angles = with_zero(skewed, bending(skewed), zero)
    rotations = angles.values * np.repeat([np.nan, 1], 3)
    with pytest.raises(OsteorigError, match=rf"Choose the zero '{zero}'\.$"):
        full_values(skewed, replace(angles, values=rotations, zero="vertical"))


def test_the_command_counts_from_the_vertical_limb(tmp_path):
    specimen = str(tmp_path / "s.json")
    assert main(["build", str(LIMB.write(tmp_path)), "--out", specimen]) == 0
    tracks, truth = LIMB.walk(12)
    flags = ["--rate", "100", "--zero", "vertical", "--workers", "1", "--out", str(tmp_path / "o")]
    assert main(["solve", specimen, str(save_points(tmp_path / "w.csv", tracks)), *flags]) == 0
    knee = read_joint_table(tmp_path / "o" / "w.angles.csv")["knee_left"]
    assert knee[:, 3:] == pytest.approx(truth["knee_left"][:, 3:] - [0, 25, 180], abs=0.01)
    assert "from the vertical limb" in (tmp_path / "o" / "report.html").read_text("utf-8")
