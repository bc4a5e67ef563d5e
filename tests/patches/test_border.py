import numpy as np
import pytest

from osteorig.core.patches.border import moved_border
from support.stick import grid


@pytest.mark.parametrize("share", [0.2, -0.2])
def test_a_discs_border_moves_by_the_share_of_its_radius(share):
    x, y = np.meshgrid(*[np.linspace(-2, 2, 161)] * 2)
    sheet = grid(np.dstack([x, y, 0 * x]))
    disc = np.flatnonzero(np.linalg.norm(sheet.centres, axis=1) < 1)
    radius = np.sqrt(sheet.areas[moved_border(sheet, disc, share)].sum() / np.pi)
    assert radius == pytest.approx(1 + share, abs=0.04)
