"""Find a template bone's patch on another bone of its kind.

The two bones may differ in size, unit and orientation. The patch is written as the matching faces
of the other bone, in that bone's coordinates. A bone that is not alike is refused.
"""

import argparse
import json
from pathlib import Path

from ...anatomy.features import about
from ...batch.publishing import keeping
from ...batch.records import among
from ...errors import OsteorigError
from ...files.meshes import read_mesh, write_mesh
from ...patches.matching import OtherSideError, match_bones
from ...patches.transfer import faces_under, matching_faces
from ..terminal import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("from_bone", type=Path, metavar="FROM_BONE", help="the template bone")
    parser.add_argument("from_patch", type=Path, metavar="FROM_PATCH", help="a patch cut from it")
    parser.add_argument("to_bone", type=Path, metavar="TO_BONE", help="the other bone")
    parser.add_argument("--mirror", action="store_true", help="the bones are of opposite sides")
    parser.add_argument("--out", type=Path, required=True, metavar="PATCH.obj")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    """Write the patch, and say how well the template fitted."""
    paths = arguments.from_bone, arguments.from_patch, arguments.to_bone
    if among([arguments.out], paths):
        raise OsteorigError(f"--out is {arguments.out}, one of the inputs. Give a new name.")
    source, patch, target = map(read_mesh, paths)
    with about(str(arguments.from_patch)):
        faces = faces_under(source, patch)
    with about(str(arguments.to_bone)):
        try:
            match = match_bones(source, target, mirror=arguments.mirror)
        except OtherSideError as error:
            remedy = "Leave out --mirror." if arguments.mirror else "Add --mirror."
            raise OsteorigError(f"{error} {remedy}") from error
        found = matching_faces(source, faces, target, match)
    with keeping([arguments.out]) as kept:
        write_mesh(arguments.out, target.subset(found.faces))
    warnings = [*found.warnings, *kept]
    if arguments.json:
        figures = {"scale": match.scale, "misfit": match.misfit, "gap": found.gap}
        print(
            json.dumps(
                figures
                | {"coverage": found.coverage, "faces": found.faces.tolist(), "warnings": warnings}
            )
        )
        return
    print(f"Size      {match.scale:.3g} times the template's")
    print(f"Misfit    {match.misfit:.0%} of the bone's half thickness")
    print(f"Gap       {found.gap:.2g} round the patch (RMS)")
    print(f"Coverage  {found.coverage:.0%} of the template's patch")
    warn(warnings)
    print(f"Wrote {len(found.faces)} faces to {arguments.out}")
