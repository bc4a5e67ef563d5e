"""Showing what became of a batch of trials."""

import sys
from pathlib import Path

from ..errors import OsteorigError, listing
from ..study.outcomes import Study
from ..study.summary import TrialResult
from .terminal import aligned, show, warn


def show_study(study: Study, out: Path) -> None:
    """Print each trial's figures and warnings, and raise an error if any failed."""
    if study.summary is not None:
        show(*aligned([(trial.stem, trial.status, _figures(trial)) for trial in study.trials]))
        written = [str(out / path.name) for path in (study.summary, study.report) if path]
        show(f"{study.tally}. Wrote {' and '.join(written)}")
    warn(_grouped([(t.stem, text) for t in study.trials for text in t.warnings]))
    warn(study.warnings)
    _raise_failures(study)


def _figures(trial: TrialResult) -> str:
    if not trial.figures:
        return trial.message if trial.status == "skipped" else ""
    text = "{frames_solved} of {frames} frames, {markers} markers"
    text += ", RMS {residual_rms:.2g} {unit}" * bool(trial.figures["markers"])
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
