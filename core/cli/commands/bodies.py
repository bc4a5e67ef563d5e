"""Rigid-body transforms from three or more beads a bone, in XMALab's layout.

Give a CT bead file for each bone, or an XMALab project (.xma), which holds its own beads and
cameras. With cameras, the poses are refined in them as XMALab does. No filter is used unless asked.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from ...errors import OsteorigError
from ...files.bodies import write_bodies
from ...files.cameras import read_camera
from ...files.points import read_points
from ...files.series import at_rate
from ...files.virtual import read_virtual_point
from ...files.xma import read_xma
from ...kinematics.bodies import body_named
from ...kinematics.measures import relative_to
from ...tracking.precision import precision
from ...tracking.rigid_bodies import BodyFit, fit_bodies, fit_project
from ...units import METRES_PER_UNIT
from ..results import write_result
from ..terminal import warn
from ..xromm_options import add_camera_option, add_ct_option, check_outputs, read_ct_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add(
        "points",
        type=Path,
        metavar="POINTS",
        help="3D or undistorted 2D points, or an XMALab project",
    )
    add_ct_option(parser, "a body's name and its beads' positions in the scan")
    add_camera_option(parser, "each camera's calibration, in order")
    add("--out", type=Path, required=True, metavar="BODIES.csv")
    add(
        "--virtual",
        nargs=3,
        action="append",
        default=[],
        metavar=("BODY", "SOURCE", "POINT.csv"),
        help="a point of BODY that SOURCE carries; the file has it in BODY's scan, then SOURCE's",
    )
    add("--rate", type=float, metavar="HZ", help="frames a second; needed for filtering")
    add("--cutoff", type=hertz, metavar="HZ", help="low-pass cutoff, or 'project' for a .xma's own")
    add("--unit", choices=METRES_PER_UNIT, help="the trial's unit, if it differs from the scan's")
    add("--ct-unit", choices=METRES_PER_UNIT, help="the scan's unit, which the result then has")
    add("--relative-to", metavar="BODY", help="give the motion in this body's coordinates")
    add("--errors", type=Path, metavar="FILE.csv", help="write each body's error in each frame")
    add("--precision", type=Path, metavar="FILE.csv", help="write the spread of bead distances")
    add("--trial", metavar="NAME", help="which trial of a project")
    add("--no-refine", action="store_true", help="do not refine in a project's cameras")


def hertz(text: str) -> float | str:
    """The value of `--cutoff`."""
    return text if text == "project" else float(text)


def run(arguments: argparse.Namespace) -> None:
    """Pose the bodies, and show the match, the errors and the precision."""
    files = [*(file for _, file in arguments.ct), *(Path(file) for *_, file in arguments.virtual)]
    inputs = [arguments.points, *files, *arguments.camera]
    check_outputs([arguments.out, arguments.errors, arguments.precision], inputs)
    fit = _fit(arguments)
    bodies = fit.bodies
    if arguments.relative_to:
        bodies = relative_to(bodies, bodies[body_named(bodies, arguments.relative_to)])
    steadiness = precision(fit.match)
    print(*fit.match.lines(), *fit.lines(), *steadiness.lines(), sep="\n")
    warn(bodies.warnings)
    for path, write in (
        (arguments.out, lambda path: write_bodies(path, bodies)),
        (arguments.errors, fit.write_errors),
        (arguments.precision, steadiness.write),
    ):
        if path:
            write_result(path, write, arguments, inputs)
            print(f"Wrote {path}")


def _fit(arguments: argparse.Namespace) -> BodyFit:
    cameras = tuple(read_camera(path) for path in arguments.camera)
    virtual = tuple(read_virtual_point(file, body, by) for body, by, file in arguments.virtual)
    cutoff, is_project = arguments.cutoff, arguments.points.suffix.lower() == ".xma"
    if cutoff == "project" and (arguments.ct or not is_project):
        raise OsteorigError("--cutoff project is for a .xma's own bodies. Give the cutoff in Hz.")
    if is_project:
        trial = read_xma(arguments.points, trial=arguments.trial)
        tracks = at_rate(trial.markers, arguments.rate, arguments.points.name)
        cameras = cameras or (trial.cameras if len(trial.cameras) > 1 else ())
    elif arguments.trial:
        raise OsteorigError("--trial chooses among the trials of a .xma project. Leave it out.")
    else:
        tracks = read_points(arguments.points, rate=arguments.rate, cameras=cameras)
    tracks = replace(tracks, unit=arguments.unit or tracks.unit)
    cameras = () if arguments.no_refine else cameras
    if arguments.ct:
        beads = read_ct_files(arguments.ct)
        return fit_bodies(
            tracks, beads, unit=arguments.ct_unit, virtual=virtual, cameras=cameras, cutoff=cutoff
        )
    if not is_project:
        raise OsteorigError("Give each body's CT bead file, such as --ct jaw=jaw_beads.csv.")
    if arguments.ct_unit:
        raise OsteorigError("A project's own beads are in its trial's unit. Leave out --ct-unit.")
    if cutoff == "project" and not trial.cutoffs:
        raise OsteorigError(f"Trial '{trial.name}' sets no usable cutoff. Give one in Hz.")
    trial = replace(trial, markers=tracks, cameras=cameras, virtual=trial.virtual + virtual)
    return fit_project(trial, cutoff=trial.cutoffs if cutoff == "project" else cutoff)
