import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from osteorig.core.errors import OsteorigError
from osteorig.core.geometry.tracks import MarkerTracks
from osteorig.core.tracking.matching import match_markers
from support.xromm import BEADS, NAMES


def trial(names=NAMES, beads=BEADS, scale=1.0, noise=0.05, unit=None, seed=0, frames=60):
    random = np.random.default_rng(seed)
    columns = []
    for held in beads.values():
        turns = Rotation.from_rotvec(random.normal(size=(frames, 3))).as_matrix()
        world = np.einsum("fij,mj->fmi", turns, np.array(list(held.values()), float))
        columns.append(world + random.normal(0, 60, (frames, 1, 3)))
    values = np.concatenate(columns, axis=1)
    values = (values + random.normal(0, noise, values.shape)) * scale
    return MarkerTracks(names, values, np.arange(1, frames + 1), unit=unit)


def columns_of(match):
    return [pair.column for pair in match.pairs]


@pytest.mark.parametrize(
    "spell",
    [
        str.upper,
        "{}_50Hz".format,
        "{}_12.5Hz".format,
        "{}07".format,
        "03_{}".format,
        "Pig:{}".format,
        " {} ".format,
    ],
)
def test_other_spellings_match_by_name(spell):
    match = match_markers(trial([spell(name) for name in NAMES]), BEADS)
    assert columns_of(match) == list(range(7))
    assert {pair.by for pair in match.pairs} == {"similar name"}
    assert match.tracks.names == tuple(NAMES)
    assert not match.warnings


def test_a_changed_number_is_another_bead():
    beads = {"skull": BEADS["skull"], "femur": {"femur1": [0, 0, 0]}}
    match = match_markers(trial([*NAMES[:4], "femur2"], beads), beads)
    assert match.untracked == (("femur", "femur1"),)
    assert "Is 'femur2' meant to be 'femur1'?" in match.warnings[0]


@given(st.permutations(range(7)), st.integers(0, 99))
def test_nameless_markers_match_by_geometry(order, seed):
    values = trial(seed=seed).values[:, order]
    values[np.random.default_rng(seed).random(values.shape[:2]) < 0.2] = np.nan
    tracks = MarkerTracks([f"marker{n:03}" for n in range(7)], values, np.arange(60))
    match = match_markers(tracks, BEADS)
    assert [order[column] for column in columns_of(match)] == list(range(7))
    assert "not by name" in match.warnings[0]
    assert match.lines()[0].endswith("(by geometry)")


def test_bones_may_reuse_bead_names():
    beads = {bone: {f"m{n}": p for n, p in enumerate(b.values())} for bone, b in BEADS.items()}
    match = match_markers(trial([f"m{n}" for n in range(7)]), beads)
    assert columns_of(match) == list(range(7))


def test_an_untracked_bead_is_left_out():
    whole = trial()
    tracks = MarkerTracks(list("abcdef"), whole.values[:, 1:], whole.frames)
    match = match_markers(tracks, BEADS)
    assert columns_of(match) == list(range(6))
    assert match.lines()[-1] == "skull: nose is not in the trial"


def test_swapped_names_are_mended_aloud():
    match = match_markers(trial(["nose", "crest", "cheek", "brow", *NAMES[4:]]), BEADS)
    assert columns_of(match) == list(range(7))
    assert "swapped" in match.warnings[0]
    assert "crest is brow" in match.warnings[1]


def test_a_misplaced_bead_keeps_its_name_and_is_named():
    moved = {**BEADS, "jaw": {**BEADS["jaw"], "angle": [75, 0, 0]}}
    match = match_markers(trial(beads=moved), BEADS)
    assert columns_of(match) == list(range(7))
    assert "chin and angle are 75" in match.warnings[0]


def test_an_isosceles_triangle_is_refused():
    beads = {"jaw": {"a": [0, 30, 0], "b": [-10, 0, 0], "c": [10, 0, 0]}}
    with pytest.raises(OsteorigError, match=r"fit both jaw .* and jaw"):
        match_markers(trial(list("xyz"), beads), beads)


def test_mirrored_sides_need_four_beads():
    def sides(held):
        return {
            "right": held,
            "left": {f"{k}L": np.multiply(p, [1, 1, -1]) for k, p in held.items()},
        }

    four, three = sides(BEADS["skull"]), sides(BEADS["jaw"])
    assert columns_of(match_markers(trial(list("abcdefgh"), four), four)) == list(range(8))
    with pytest.raises(OsteorigError, match="fit both"):
        match_markers(trial(list("abc"), {"right": three["right"]}), three)


def test_a_mirrored_scan_is_named():
    flipped = {"skull": {k: np.multiply(p, [-1, 1, 1]) for k, p in BEADS["skull"].items()}}
    match = match_markers(trial(NAMES[:4], flipped), {"skull": BEADS["skull"]})
    assert "mirror image" in match.warnings[0]


@pytest.mark.parametrize("names", [NAMES, list("abcdefg")])
@pytest.mark.parametrize(("scale", "unit"), [(0.1, "cm"), (0.001, "m"), (1 / 25.4, "inches")])
def test_a_unit_mismatch_is_named(names, scale, unit):
    with pytest.raises(OsteorigError, match=f"trial is in {unit} and the beads are in mm"):
        match_markers(trial(names, scale=scale), BEADS, unit="mm")


def test_a_stated_unit_is_converted():
    match = match_markers(trial(scale=0.1, unit="cm"), BEADS, unit="mm")
    np.testing.assert_allclose(match.tracks.values, trial().values)
    assert match.tracks.unit == "mm"


def test_another_animal_is_refused_with_both_lists():
    other = {"bone": {"p": [0, 0, 0], "q": [200, 0, 0], "r": [30, 9, 0]}}
    with pytest.raises(OsteorigError, match=r"\(p, q, r\) matches a known bead \(nose, brow"):
        match_markers(trial(list("pqr"), other), BEADS)


def with_skin(count, seed):
    """The beads, and so many other points that ride on the skull."""
    skull = np.array(list(BEADS["skull"].values()), float)
    sites = skull.mean(axis=0) + np.random.default_rng(seed).uniform(-40, 40, (count, 3))
    skin = {f"skin{n}": site for n, site in enumerate(sites)}
    beads = {"skull": BEADS["skull"] | skin, "jaw": BEADS["jaw"]}
    return trial([*beads["skull"], *beads["jaw"]], beads, seed=seed, frames=20)


@pytest.mark.parametrize("count", [5, 20, 50])
def test_unknown_points_are_not_taken_for_untracked_beads(count):
    for seed in range(8):
        whole = with_skin(count, seed)
        tracks = MarkerTracks(whole.names[:-3], whole.values[:, :-3], whole.frames)
        match = match_markers(tracks, BEADS)
        assert columns_of(match) == list(range(4))
        assert len(match.unused) == count and "match no known bead" in match.warnings[-1]


def test_among_unknown_points_nameless_and_swapped_beads_are_still_found():
    whole = with_skin(10, 0)
    names = ["nose", "crest", "cheek", "brow", *whole.names[4:-3], "x", "y", "z"]
    match = match_markers(MarkerTracks(names, whole.values, whole.frames), BEADS)
    assert columns_of(match) == [0, 1, 2, 3, 14, 15, 16]


def test_leftovers_with_nothing_to_spare_may_fit_loosely():
    loose = {**BEADS, "jaw": {name: np.multiply(p, 1.03) for name, p in BEADS["jaw"].items()}}
    match = match_markers(trial([*NAMES[:4], *"xyz"], loose), BEADS)
    assert columns_of(match) == list(range(7))


def test_ambiguous_leftovers_are_left_unused():
    beads = {**BEADS, "jaw": {"a": [0, 30, 0], "b": [-10, 0, 0], "c": [10, 0, 0]}}
    match = match_markers(trial([*NAMES[:4], *"xyz"], beads), beads)
    assert match.unused == tuple("xyz") and "fit both" in match.warnings[0]
