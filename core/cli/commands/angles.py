"""Joint angles from rigid-body transforms, with a specimen's axes or your own.

The table is laid out like Maya's oRel export: translations along the fixed axes, then rx, ry, rz in
degrees, turning about z, then y, then x.
"""

import argparse
from functools import partial
from pathlib import Path

from ...anatomy.posing import ZEROS
from ...anatomy.storage import load_specimen
from ...errors import OsteorigError
from ...files.bodies import ROTATION_ORDERS, read_axes, read_bodies
from ...files.joints import write_joint_table
from ...files.points import read_points
from ...geometry.tracks import side_by_side
from ...kinematics.bodies import AxesPair, angles_between, specimen_angles
from ...study.provenance import recording
from ..terminal import warn
from ..xromm_options import add_angle_unit_option, check_outputs, named_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("bodies", type=Path, nargs="+", metavar="BODIES", help="one trial's transforms")
    axes = parser.add_mutually_exclusive_group(required=True)
    axes.add_argument(
        "--specimen",
        type=Path,
        metavar="SPECIMEN.json",
        help="measure its joints; the bodies must be named after its segments",
    )
    axes.add_argument(
        "--joint",
        nargs=3,
        action="append",
        metavar=("NAME", "FIXED=ACS.csv", "MOBILE=ACS.csv"),
        help="a joint's name, then its proximal and distal body, each with its axes in the scan",
    )
    add("--out", type=Path, required=True, metavar="ANGLES.csv")
    add("--rate", type=float, metavar="HZ", help="frames a second, for the time column")
    add("--zero", choices=ZEROS, help="with --specimen: the pose that angles count from")
    add("--markers", type=Path, metavar="POINTS", help="with --specimen: tracked foot points")
    add("--rotation-order", choices=ROTATION_ORDERS, help="of axes given as six values; jAx: zyx")
    add_angle_unit_option(parser)


def run(arguments: argparse.Namespace) -> None:
    """Measure the joints."""
    try:
        joints = [(name, named_file(a), named_file(b)) for name, a, b in arguments.joint or ()]
    except argparse.ArgumentTypeError as error:
        raise OsteorigError(f"--joint: {error}.") from error
    files = [file for _, *ends in joints for _, file in ends]
    check_outputs([arguments.out], [*arguments.bodies, *files, arguments.markers])
    read = partial(read_bodies, rate=arguments.rate, angle_unit=arguments.angle_unit)
    bodies = side_by_side([read(path) for path in arguments.bodies])
    specimen = None
    if arguments.specimen:
        specimen = load_specimen(arguments.specimen)
        markers = read_points(arguments.markers) if arguments.markers else None
        angles = specimen_angles(specimen, bodies, zero=arguments.zero or ZEROS[0], markers=markers)
    elif arguments.zero or arguments.markers:
        raise OsteorigError("--zero and --markers go with --specimen. Leave them out.")
    else:
        axes = {file: read_axes(file, arguments.rotation_order) for file in files}
        warn([note for _, notes in axes.values() for note in notes])
        pairs = [
            AxesPair(name, fixed, axes[fixed_file][0], mobile, axes[mobile_file][0])
            for name, (fixed, fixed_file), (mobile, mobile_file) in joints
        ]
        angles = angles_between(bodies, pairs)
    warn([*bodies.warnings, *angles.warnings])
    used = {"zero": angles.zero, "rate": arguments.rate, "joints": arguments.joint}
    inputs = (*arguments.bodies, *files, arguments.markers, arguments.specimen)
    with recording([arguments.out], "osteorig angles", specimen, used, inputs):
        write_joint_table(arguments.out, angles)
    print(f"Wrote {arguments.out}: {', '.join(angles.names)}, {len(angles.frames)} frames")
