"""Tables of keys that were cut from angles with another zero."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from osteorig.core.anatomy.posing import ZEROS
from osteorig.core.errors import OsteorigError
from osteorig.core.files.joints import read_joint_table, write_joint_table
from osteorig.core.geometry.transforms import DOFS
from osteorig.core.kinematics.angles import with_zero
from osteorig.core.synthetic.specimen import LAYOUTS
from osteorig.core.tracking.marionette.keys import read_keys
from support.studies import walk, worst_error, write_walk

THREE = " ".join(f"--set-aside {name}" for name in LAYOUTS["six"] if name not in LAYOUTS["three"])
HIP = [("hip_right", dof) for dof in DOFS[3:]]


def cut(angles, only=None):
    """Every fifth frame, rounded as in a spreadsheet, and with no word of its zero."""
    keys = replace(angles, values=np.full_like(angles.values, np.nan), zero=None)
    for joint, dof in only or [(joint, dof) for joint in angles.names for dof in DOFS]:
        keys.column(joint, dof)[::5] = angles.column(joint, dof)[::5].round(2)
    return keys


@pytest.mark.parametrize(("made", "read"), list(permutations(ZEROS, 2)))
def test_whole_rows_are_refused_unless_they_mean_the_same(specimen, made, read):
    angles = walk().angles
    keys = cut(with_zero(specimen, angles, made))
    if "reference" in (made, read):
        with pytest.raises(OsteorigError, match=f"Choose the zero '{made}', or"):
            read_keys(specimen, keys, read)
    for zero in [made] if "reference" in (made, read) else [made, read]:
        knee = read_keys(specimen, keys, zero).values["knee_right"][5]
        assert knee == pytest.approx(angles.column("knee_right", "rz")[::5], abs=0.01)


def test_the_command_refuses_them_and_takes_them_with_their_zero(solve, specimen):
    trial = write_walk("w.csv")
    straight = with_zero(specimen, trial.angles, "straight")
    write_joint_table("k.csv", cut(straight))
    code, _, err = solve(f"w.csv --keys k.csv {THREE}")
    assert code == 1 and "Choose the zero 'straight'" in err
    code, _, err = solve(f"w.csv --keys k.csv {THREE} --zero straight")
    assert code == 0 and "zero" not in err
    assert worst_error("out/w.angles.csv", replace(trial, angles=straight)) < 5


@pytest.mark.parametrize(("keys", "out"), [("k.csv", "first"), ("first/w.keys.csv", "second")])
def test_a_record_gives_away_even_one_keyed_angle(solve, keys, out):
    trial = write_walk("w.csv")
    solve("w.csv --zero straight", out="first")
    write_joint_table(keys, cut(read_joint_table("first/w.angles.csv"), HIP[2:]))
    code, _, err = solve(f"w.csv --keys {keys}", out=out)
    assert code == 1 and "w.angles.csv, whose record gives the zero 'straight'" in err
    write_joint_table(keys, cut(trial.angles, HIP[2:]))
    assert solve(f"w.csv --keys {keys}", out=out)[0] == 0


@pytest.mark.parametrize(
    ("only", "flags", "words"),
    [
        (HIP, "", "misses the keys by 90 degrees"),
        (HIP, THREE, "misses the keys"),
        ([("ankle_right", "rz")], "", "bend ankle_right the wrong way"),
        ([("mtp_right", "rz")], "", "bend mtp_right the wrong way"),
    ],
)
@pytest.mark.parametrize(("made", "read"), list(permutations(ZEROS[:2])))
def test_some_values_alone_bring_a_warning(solve, specimen, only, flags, words, made, read):
    write_joint_table("k.csv", cut(with_zero(specimen, write_walk("w.csv").angles, made), only))
    code, _, err = solve(f"w.csv --keys k.csv {flags} --zero {read}")
    assert code == 0 and words in err and f"choose that zero: '{made}'" in err
    code, _, err = solve(f"w.csv --keys k.csv {flags} --zero {made}")
    assert code == 0 and "choose that zero" not in err


def test_a_freed_knee_tells_straight_from_vertical(solve, specimen):
    angles = with_zero(
        specimen, write_walk("w.csv", markers=list(specimen.markers)).angles, "vertical"
    )
    write_joint_table("k.csv", cut(angles, [("knee_right", "ry")]))
    err = solve("w.csv --keys k.csv --free knee_right=ry,rz --zero straight")[2]
    assert "choose that zero: 'vertical'." in err


def test_keys_in_metres_are_converted(specimen, tmp_path):
    angles = replace(walk().angles, unit=specimen.unit)
    table = read_joint_table(write_joint_table(tmp_path / "k.mot", angles))
    assert (
        pytest.approx(angles["pelvis"], abs=1e-3)
        == read_keys(specimen, table, "reference").values["pelvis"].T
    )
