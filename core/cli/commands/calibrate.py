"""Joint centres, hinge axes, bead places and play, estimated from marker trials.

It starts from the specimen's anatomy, and leaves alone what the motion does not determine. The ACSs
stay as they are, and so does the meaning of the angles, unless you ask for functional axes. Beside
NEW.json go NEW.calibration.csv and the helical axes, NEW.helical.csv.
"""

import argparse
from pathlib import Path

from ...anatomy.storage import load_specimen
from ...batch.records import refuse_overwriting
from ...errors import OsteorigError
from ...files.names import distinct
from ...study import calibration_files as files
from ...study.finding import find_trials
from ...study.provenance import recording
from ...study.solving import holds_trial, read_trial
from ...tracking.calibration.calibrate import calibrate
from ..solver_options import add_solver_options, solver_settings
from ..terminal import aligned, show, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("specimen", type=Path, metavar="SPECIMEN.json")
    add("trials", nargs="+", metavar="TRIAL", help="marker files, folders or patterns")
    add("--out", type=Path, required=True, metavar="NEW.json", help="the calibrated specimen")
    add(
        "--functional-axes",
        action="store_true",
        help="measure the angles between the frames that are found, in place of the ACSs",
    )
    add_solver_options(parser, angles=False)


def run(arguments: argparse.Namespace) -> None:
    """Calibrate, and show what changed and what could not."""
    if arguments.out.suffix.lower() != ".json":
        raise OsteorigError(f"Cannot write a specimen as {arguments.out.name}. End it in .json.")
    found = find_trials(arguments.trials)
    paths = [path for path, named in found.items() if named or holds_trial(path)]
    inputs, outputs = [arguments.specimen, *paths], files.calibration_paths(arguments.out)
    refuse_overwriting(inputs, outputs)
    specimen, settings = load_specimen(arguments.specimen), solver_settings(arguments)
    trials = {
        name: read_trial(path, arguments.rate, arguments.unit)
        for name, path in zip(distinct([path.stem for path in paths]), paths, strict=True)
    }
    result = calibrate(specimen, trials, settings, functional_axes=arguments.functional_axes)
    given = {key: getattr(arguments, key) for key in ("rate", "unit", "functional_axes")}
    used, notes = vars(settings) | given, result.warnings
    with recording(outputs, "osteorig calibrate", specimen, used, inputs, warnings=notes):
        files.write_calibration(arguments.out, result)
    show(*aligned(files.findings_table(result)), "")
    if left := files.left_alone(result):
        show("Not determined by this motion, and left alone:", *(f"  {own}" for own in left), "")
    show(*aligned(files.helical_table(result)), "", files.verdict(result))
    warn(notes)
    show(*(f"Wrote {path}" for path in outputs))
