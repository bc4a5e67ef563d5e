"""The real bones and their model-labelled patches, as the benchmarks have them."""

import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from osteorig.core import read_mesh

bones = SimpleNamespace(
    **runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/real_bones.py"))
)


@cache
def femur(data, person, side):
    """A person's femur, the faces of its labelled condyles, and STAPLE's knee (4, 4)."""
    mesh = read_mesh(data / "human-legs" / person / f"femur_{side}.ply")
    knee = bones.staple_frames(data, person)[f"knee_{side} in femur_{side}"]
    return mesh, bones.condyles(mesh, knee).nonzero()[0], knee


def rex(data, name):
    return read_mesh(data / "tyrannosaurus" / "meshes" / f"{name}.ply")
