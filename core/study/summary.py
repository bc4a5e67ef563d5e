"""The summary table of a study: one row for each trial in a folder of results."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ..anatomy.specimen import Specimen
from ..batch.locking import locked
from ..batch.publishing import publishing
from ..batch.records import Record, describe, intact_outputs, read_record
from ..errors import listing
from ..files.writing import write_table
from ..tracking.marionette.solution import Solution
from ..units import significant
from .provenance import RECORD, SOLVE, TRACK, angle_records, in_words, natural_order, trial_of

_FIGURES = (
    *("frames", "frames_solved", "rate_hz", "markers", "unit", "noise", "residual_rms"),
    *("residual_worst", "worst_frame", "least_certain_angle", "its_median_sd_deg"),
    *("open_angles", "faulty_beads", "least_certain_in_total", "its_total_sd_deg"),
)
_ORIGIN = ("specimen", "specimen_id", "zero", "settings", "osteorig")


@dataclass(frozen=True)
class TrialResult:
    """What became of one trial.

    Attributes:
        stem: What the names of its results begin with.
        status: "solved", "unchanged" (finished by an earlier run), "failed", or "skipped" (a file
            of a folder or pattern that holds something else).
        figures: Its cells in the summary table, by column.
        message: Why it failed or was skipped. A fault in Osteorig also has a `traceback`.
    """

    path: Path
    stem: str
    status: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    outputs: tuple[Path, ...] = ()
    message: str = ""
    traceback: str | None = None


def figures_of(specimen: Specimen, solution: Solution) -> dict[str, Any]:
    """A solved trial's cells. An angle is open if it is undetermined in most of its frames."""
    typical = {}
    for joint in solution.solved:
        for dof in set(specimen.joints[joint].free) & {"rx", "ry", "rz"}:
            known = np.isfinite(solution.angles.column(joint, dof))
            sizes = solution.uncertainty.column(joint, dof)[known]
            typical[f"{joint}_{dof}"] = float(np.median(sizes)) if known.any() else np.inf
    held = {name: size for name, size in sorted(typical.items()) if size < np.inf}
    least = max(held, key=held.__getitem__, default=None)
    widest, posed = solution.least_certain, solution.bodies.values[..., 0, 0]
    misses = solution.noise, solution.rms, np.fmax.reduce(solution.residuals, None, initial=np.nan)
    cells = (
        len(solution.angles.frames),
        int(np.isfinite(posed if solution.is_tracked else solution.residuals).any(axis=1).sum()),
        solution.angles.rate,
        len(solution.markers),
        specimen.unit,
        *(_rounded(float(size)) if np.isfinite(size) else None for size in misses),
        solution.worst_frame,
        least,
        least and _rounded(held[least]),
        " ".join(sorted(set(typical) - set(held))),
        " ".join(dict.fromkeys(name for fault in solution.faults for name in fault.markers)),
        widest and "_".join(widest[:2]),
        widest and _rounded(widest[2]),
    )
    return dict(zip(_FIGURES, cells, strict=True))


def write_summary(folder: Path, results: Iterable[TrialResult]) -> tuple[Path, list[str]]:
    """Write `summary.csv`, of every result in a folder and this run's failures. Give warnings."""
    failed = (result for result in results if result.status == "failed")
    failures = {result.stem: [result.message, str(result.path)] for result in failed}
    return _write(own_place(folder / "summary.csv", is_summary), failures)


def refresh_summary(folder: Path) -> list[str]:
    """Keep a study's summary, if the folder has one, true to the tables there. Give warnings."""
    with locked(folder):
        path = own_place(folder / "summary.csv", is_summary)
        if not path.exists():
            return []
        return _write(path, (read_record(_hidden_record(path)) or {}).get("summary") or {})[1]


def _write(path: Path, failures: Mapping[str, list[str]]) -> tuple[Path, list[str]]:
    records, rows = angle_records(path.parent), {}
    for stem, record in records.items():
        with suppress(LookupError, TypeError, AttributeError):  # Its run was killed.
            summary, trial = record["summary"], trial_of(record)
            figures = [summary.get("figures", {}).get(name) for name in _FIGURES]
            whole = len(intact_outputs(path.parent, record)) == len(record["outputs"])
            kind = "tracked" if record.get("made_by") == TRACK else "exported"
            status = ("solved" if trial else kind) if whole else "changed since"
            rows[stem] = [stem, status, *figures, " ".join(summary["warnings"]), trial]
    for stem, (message, trial) in failures.items():
        rows[stem] = [stem, "failed", *[None] * len(_FIGURES), message, trial]
    ordered = [rows[stem] + _origin(records.get(stem)) for stem in sorted(rows, key=natural_order)]
    with rewriting(path, failures) as kept:
        write_table(path, ["trial", "status", *_FIGURES, "messages", "file", *_ORIGIN], ordered)
    return path, [*_mixtures(records), *(f"{path.name}: {text}" for text in kept)]


def own_place(path: Path, is_ours: Callable[[Path], bool]) -> Path:
    """The path, or the same with a number if a user's file or another result has that name."""
    records = filter(None, map(read_record, path.parent.glob(f"*{RECORD}")))
    others = {name for record in records for name in record["outputs"]}
    numbered = (path.with_stem(f"{path.stem}_{n}") if n > 1 else path for n in count(1))
    return next(
        place
        for place in numbered
        if not place.exists() or (place.name not in others and is_ours(place))
    )


def rewriting(path: Path, summary: Any = None) -> AbstractContextManager[list[str]]:
    """Publish a file that every run writes afresh. The last one is kept if it has been edited."""
    record = _hidden_record(path)
    unedited = path in intact_outputs(path.parent, read_record(record))
    return publishing(record, [path], describe(SOLVE, {}, {}), summary=summary, replace=unedited)


def _hidden_record(path: Path) -> Path:
    return path.with_name(f".{path.name}.json")


def is_summary(path: Path) -> bool:
    """Whether a file is a summary table, even after a spreadsheet has saved it."""
    if re.fullmatch(r"summary(_\d+)?\.csv", path.name):
        with suppress(OSError), path.open("rb") as file:
            head = file.read(200).replace(b"\0", b"")
            return bool(re.search(rb"trial\W+status\W+frames\W+frames_solved", head))
    return False


def _origin(record: Record | None) -> list[Any]:
    """The cells of `_ORIGIN`. Of the settings, only those that were given are listed."""
    if record is None:
        return [None] * len(_ORIGIN)
    settings = dict(record["settings"])
    specimen, zero = settings.pop("specimen"), settings.pop("zero", None)
    settings.pop("bones", None)
    settings.pop("images", None)
    settings["keys"] = bool(settings.get("keys")) or "keys" in record["inputs"]
    given = "; ".join(f"{name}={in_words(value)}" for name, value in settings.items() if value)
    return [specimen["name"], f"sha256:{specimen['sha256']!s:.8}", zero, given, record["osteorig"]]


def _mixtures(records: Mapping[str, Record]) -> list[str]:
    """A warning for each way in which a folder's angles cannot simply be pooled."""
    kinds: dict[str, dict[str, list[str]]] = {"specimens": {}, "zeros": {}, "versions": {}}
    digests: dict[object, set[str]] = {}
    for stem, record in records.items():
        name, digest, zero, _, version = _origin(record)
        # Each release words a specimen in its own way, so only its own digests compare.
        digests.setdefault((version, "made_by" in record), set()).add(digest)
        for kind, value in zip(kinds.values(), (f"{name}, {digest}", zero, version), strict=True):
            kind.setdefault(str(value), []).append(stem)
    names = {str(record["settings"]["specimen"]["name"]) for record in records.values()}
    if len(names) == 1 and all(len(own) == 1 for own in digests.values()):
        del kinds["specimens"]
    return [
        f"This folder holds results with different {title}: "
        + "; ".join(f"{value} ({listing(stems, 4)})" for value, stems in kind.items())
        + ". The summary says which is which."
        for title, kind in kinds.items()
        if len(kind) > 1
    ]


def _rounded(value: float) -> float:
    return significant(value, 4)
