"""Play in recipes, standards and specimen files."""

import pytest

from osteorig.core import (
    OsteorigError,
    build_specimen,
    read_recipe,
    save_standard,
    synthetic_specimen,
    with_play,
)
from osteorig.core.anatomy.library import load_standard
from osteorig.core.anatomy.play import declared_play, joint_play
from osteorig.core.anatomy.storage import specimen_from_json, specimen_to_json

STANDARD = """
title = "Lever"
[play]
source = "a guess"
beads = 0.01
[segments.base]
landmarks = { a = {}, b = {}, c = {} }
forms.whole.axes.pin = { origin = "a", exact = { axis = "z", from = "a", to = "b" }, near = { axis = "x", from = "a", to = "c" } }
[segments.arm]
[joints.pin]
parent = "base"
child = "arm"
free = ["rz"]
play = { ry = 2, tx = 0.1 }
"""  # noqa: E501
RECIPE = """
standard = "lever.toml"
unit = "mm"
[segments.base]
landmarks = { a = [0, 0, 0], b = [0, 0, 20], c = [10, 0, 0] }
markers.bead = [1, 2, 3]
marker_play.bead = 0.7
[segments.arm]
[joints.pin]
play = { rx = 8, tz = 0 }
"""


def built(folder, recipe=RECIPE, standard=STANDARD):
    (folder / "lever.toml").write_text(standard)
    (folder / "recipe.toml").write_text(recipe)
    return build_specimen(read_recipe(folder / "recipe.toml"))


def test_a_recipe_declares_and_a_standard_only_assumes(tmp_path):
    specimen = specimen_from_json(specimen_to_json(built(tmp_path)))
    assert declared_play(specimen) == {"pin": {"rx": 8.0}}
    assert specimen.segments["base"].marker_play == {"bead": 0.7}
    expected = {"tx": 0.0, "ty": 0.0, "tz": 0.0, "rx": 8.0, "ry": 2.0}
    assert joint_play(specimen, specimen.joints["pin"]) == expected
    silent = built(tmp_path, RECIPE.replace("rx = 8, ", ""))
    expected |= {"tx": 2.0, "ty": 0.4, "rx": 10.0}
    assert joint_play(silent, silent.joints["pin"]) == pytest.approx(expected)
    assert specimen.definition.play.source == "a guess"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("rx = 8", "rz = 8", "is free, so it cannot have play"),
        ("rx = 8", "rx = -8", "0 or more"),
        ("rx = 8", "rx = 80", "free that rotation"),
        ("rx = 8", "lar = 8", "Unknown key 'lar'"),
        ("rx = 8", 'rx = "8"', "must be a number"),
        ("play.bead = 0.7", "play.baed = 0.7", "Did you mean 'bead'"),
        ("tx = 0.1", "tx = 1.5", "a standard has no unit"),
    ],
)
def test_bad_play_is_refused(tmp_path, old, new, words):
    with pytest.raises(OsteorigError, match=words):
        built(tmp_path, RECIPE.replace(old, new), STANDARD.replace(old, new))


def test_declared_play_becomes_a_saved_standards_default(tmp_path):
    specimen = with_play(synthetic_specimen().specimen, {"knee_right": {"rx": 7.0, "tz": 2.9}})
    standard = load_standard(save_standard(tmp_path / "mine.toml", specimen))
    assert standard.play.joints["knee_right"] == pytest.approx({"rx": 7.0, "tz": 0.05}, rel=1e-3)
    assert not standard.joints["knee_right"].play


def test_a_specimen_with_no_play_is_stored_as_before():
    text = specimen_to_json(synthetic_specimen().specimen)
    assert '"marker_play"' not in text and '"functional"' not in text
