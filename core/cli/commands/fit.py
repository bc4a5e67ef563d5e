"""Fit a sphere, cylinder or plane to a patch of joint surface.

The patch is one or more mesh files in the same coordinates. Lengths keep their unit.
"""

import argparse
import json
from dataclasses import asdict

import numpy as np

from ...anatomy.features import about
from ...errors import listing
from ...files.meshes import read_mesh
from ...fits.result import SHAPES
from ...fits.shapes import fit_shape
from ...geometry.mesh import join_meshes
from ..terminal import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("meshes", nargs="+", metavar="PATCH_MESH", help="the patch's faces")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    patch = join_meshes(read_mesh(path) for path in arguments.meshes)
    with about(listing(arguments.meshes)):
        fit = fit_shape(arguments.shape, patch)
    line = "normal" if fit.shape == "plane" else "axis"
    values = {
        name.replace("axis", line): np.asarray(value).tolist()
        for name, value in asdict(fit).items()
        if value is not None and name != "regrown"
    }
    if arguments.json:
        print(json.dumps(values, allow_nan=False))
        return
    for name in ("centroid", "radius", line, "rms", "area", "extent"):
        if name in values:
            numbers = " ".join(f"{number:.7g}" for number in np.atleast_1d(values[name]))
            sd = f"  (SD {values[name + '_sd']:.2g}" if f"{name}_sd" in values else ""
            print(f"{name:9}{numbers}{sd and sd + (' degrees)' if name == line else ')')}")
    warn(fit.warnings)
