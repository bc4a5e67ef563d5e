"""A CT stack as a bone's model."""

import numpy as np
import pytest
from PIL import Image

from osteorig import core
from support.boxes import box
from support.xrays import write_stack


def block():
    """Bone in columns 4 to 9, rows 2 to 5 and pages 3 to 10, denser in its last column."""
    grey = np.zeros((16, 10, 14), np.uint16)
    grey[4:10, 2:6, 3:11] = 1500 + 100 * np.arange(6)[:, None, None]
    return grey


@pytest.mark.parametrize("way", [1, -1])
def test_a_voxel_lies_where_its_indices_say(tmp_path, way):
    path = write_stack(tmp_path / "bone.tif", block())
    stack = core.read_ct_stack(path, (0.5 * way, 1, 2), origin=(10, 0, 0), flesh=1000)
    corners = stack.surface().vertices
    ends = np.sort([10 + way * 1.75, 10 + way * 4.75])
    assert np.allclose(
        [corners.min(axis=0), corners.max(axis=0)], [[ends[0], 1.5, 5], [ends[1], 5.5, 21]]
    )
    densest = stack.origin + stack.voxel * np.argwhere(stack.density == 1000).mean(axis=0)
    assert np.allclose(densest, [10 + way * 4.5, 3.5, 13])
    stack.check_against("bone", box([3, 4, 16], [10 + way * 3.25, 3.5, 13]))
    with pytest.raises(core.OsteorigError, match="does not lie where the mesh of bone does"):
        stack.check_against("bone", box([3, 4, 16], [30, 3.5, 13]))


def test_what_is_no_masked_stack_is_refused(tmp_path):
    noise = np.random.default_rng(0).integers(0, 2000, (8, 8, 8)).astype(np.uint16)
    Image.new("L", (8, 8)).save(tmp_path / "one.tif")
    for path, voxel, words in (
        (write_stack(tmp_path / "noise.tif", noise), (1, 1, 1), "not masked"),
        (write_stack(tmp_path / "blank.tif", 0 * noise), (1, 1, 1), "is blank"),
        (tmp_path / "one.tif", (1, 1, 1), "not a CT stack"),
        (tmp_path / "none.tif", (1, 1, 1), "does not exist"),
        (write_stack(tmp_path / "bone.tif", block()), (1, 0, 1), "size of a voxel"),
    ):
        with pytest.raises(core.OsteorigError, match=words):
            core.read_ct_stack(path, voxel)


def test_metal_in_a_stack_is_named(tmp_path):
    grey = block()
    grey[6, 3, 5] = 30_000
    assert (
        "metal" in core.read_ct_stack(write_stack(tmp_path / "a.tif", grey), (1, 1, 1)).warnings[0]
    )
