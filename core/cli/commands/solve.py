"""Joint angles and their uncertainty from marker trials, on all cores.

Each trial gives <stem>.angles.csv, <stem>.total_uncertainty.csv, <stem>.uncertainty.csv (from
marker noise alone) and a record of its inputs and settings; summary.csv and report.html cover them
all. Nothing is filtered unless asked. A bad trial is reported and the rest finish. Run the same
command again to resume: what is finished and unchanged is skipped. An earlier result that differs
is kept in DIR/replaced.
"""

import argparse
import sys
from pathlib import Path

from ...errors import OsteorigError, listing
from ...study.solving import Study, StudySettings, solve_study
from ...study.summary import TrialResult
from ..batch_options import add_batch_options
from ..solver_options import add_solver_options, solver_settings
from ..terminal import aligned, show, warn
from ..xromm_options import add_camera_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("specimen", type=Path, metavar="SPECIMEN.json")
    add("trials", nargs="+", metavar="TRIAL", help="marker files, folders or patterns")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add("--no-report", action="store_true", help="write the tables only, which is much faster")
    add("--no-bone-check", action="store_true", help="do not look for bones that collide")
    add(
        "--keys",
        type=Path,
        metavar="FILE",
        help="keyed poses, laid out like angles.csv; or a folder of <stem>.keys.csv",
    )
    add_camera_option(parser, "each camera's calibration, in order, for undistorted 2D points")
    add_solver_options(parser)
    add_batch_options(parser)


def run(arguments: argparse.Namespace) -> None:
    """Solve the trials, and show what became of each."""
    settings = StudySettings(
        solver=solver_settings(arguments),
        rate=arguments.rate,
        unit=arguments.unit,
        keys=arguments.keys,
        report=not arguments.no_report,
        resume=arguments.resume,
        check_bones=not arguments.no_bone_check,
        cameras=arguments.camera,
    )
    study = solve_study(
        arguments.specimen,
        arguments.trials,
        arguments.out,
        settings,
        workers=arguments.workers,
        cluster=arguments.cluster,
    )
    if study.summary is not None:
        show(*aligned([(trial.stem, trial.status, _figures(trial)) for trial in study.trials]))
        written = [str(arguments.out / path.name) for path in (study.summary, study.report) if path]
        show(f"{study.tally}. Wrote {' and '.join(written)}")
    warn(_grouped([(t.stem, text) for t in study.trials for text in t.warnings]))
    warn(study.warnings)
    _raise_failures(study)


def _figures(trial: TrialResult) -> str:
    if not trial.figures:
        return trial.message if trial.status == "skipped" else ""
    text = "{frames_solved} of {frames} frames, {markers} markers, RMS {residual_rms:.2g} {unit}"
    if trial.figures["open_angles"]:
        text += ", some angles NOT DETERMINED"
    elif trial.figures.get("least_certain_in_total"):
        text += ", largest total SD {its_total_sd_deg:.2g} deg ({least_certain_in_total})"
    return text.format_map(trial.figures)


def _grouped(notes: list[tuple[str, str]]) -> list[str]:
    """Each text once, after the names of all the trials that it concerns."""
    trials: dict[str, list[str]] = {}
    for name, text in notes:
        trials.setdefault(text, []).append(name)
    return [f"{listing(names)}: {text}" for text, names in trials.items()]


def _raise_failures(study: Study) -> None:
    failed = study.having("failed")
    for traceback in dict.fromkeys(trial.traceback for trial in failed if trial.traceback):
        print(traceback, file=sys.stderr)
    named = [(trial.stem + trial.path.suffix, trial.message) for trial in failed]
    causes = [text for name, text in named if text.startswith(name)]
    causes += _grouped([(name, text) for name, text in named if not text.startswith(name)])
    if failed and len(study.trials) == 1:
        raise OsteorigError(causes[0])
    if failed:
        total = len(study.trials) - len(study.having("skipped"))
        raise OsteorigError("\n  ".join([f"{len(failed)} of {total} trials failed.", *causes]))
