"""Fit a recipe's patches, and build its coordinate systems and joints.

The specimen file that it writes is what `solve` reads.
"""

import argparse
from pathlib import Path

from ...anatomy.build import build_specimen
from ...anatomy.crossing import abductions, crossing_note
from ...anatomy.features import about
from ...anatomy.recipe_file import read_recipe
from ...anatomy.storage import save_specimen
from ...batch.publishing import keeping
from ...errors import OsteorigError
from ...fits.display import fit_summary, spread_summary
from ..terminal import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("recipe", type=Path, metavar="RECIPE.toml")
    parser.add_argument("--out", type=Path, required=True, metavar="SPECIMEN.json")


def run(arguments: argparse.Namespace) -> None:
    """Build the specimen, and report each fit and axis sign."""
    if arguments.out.suffix.lower() != ".json":
        raise OsteorigError(f"--out is {arguments.out}. Give a file name that ends in .json.")
    recipe = read_recipe(arguments.recipe)
    with about(str(arguments.recipe)):
        specimen = build_specimen(recipe)
    with keeping([arguments.out]) as kept:
        save_specimen(arguments.out, specimen)
    for segment in specimen.segments.values():
        print(segment.name + ", mirrored" * segment.mirrored)
        for name, fit in segment.fits.items():
            print(f"  {name}, {fit.shape}: {fit_summary(fit, specimen.unit)}")
            if fit.regrown:
                print(f"    {spread_summary(fit, specimen.unit)}")
            if name in segment.signs and fit.axis is not None:
                sign, axis = segment.signs[name], (fit.axis.round(2) + 0.0).tolist()
                print(f"    axis {axis} points toward {sign.toward} ({sign.reason})")
    spaced = {name for name, joint in recipe.joints.items() if joint.spacing is not None}
    if crossed := {name: by for name, by in abductions(specimen).items() if name in spaced}:
        print(crossing_note(crossed))
    warn([*specimen.warnings, *kept])
    print(f"Wrote {arguments.out}")
