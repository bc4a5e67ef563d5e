from pathlib import Path

import pytest

from support.window import Blender


@pytest.mark.slow
def test_the_steps_draw_and_escape_cancels_a_solve(tmp_path):
    shots = Blender(tmp_path).window(Path(__file__).with_name("window_steps.py"))
    assert set(shots) == {"marionette", "pose", "articulate", "salvage", "solved"}


@pytest.mark.slow
def test_play_the_other_solution_and_calibration_draw(tmp_path):
    shots = Blender(tmp_path).window(Path(__file__).with_name("uncertainty_steps.py"))
    assert {"play", "bead", "total", "flipped", "calibrated"} <= set(shots)
