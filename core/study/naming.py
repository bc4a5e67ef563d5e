"""Naming each trial's results, so that they displace no other trial's and nobody's file."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ..batch.records import Record, among, content_hash
from ..errors import OsteorigError
from ..files.names import safe_stem
from .provenance import ANGLES, RECORD, TOTAL, UNCERTAINTY, angle_records, trial_of

ENDINGS = (ANGLES, UNCERTAINTY, TOTAL, RECORD)


@dataclass(frozen=True)
class TrialFile:
    """A trial's file and the `stem` of its results, with a warning if its own stem was taken.

    One that was `named` must be a trial. One that a folder or pattern gave may be another table.
    """

    path: Path
    stem: str
    named: bool
    warnings: tuple[str, ...] = ()


def name_results(
    trials: Mapping[Path, bool], out: Path, specimen: str, inputs: Iterable[Path]
) -> list[TrialFile]:
    """Give each of `find_trials`' files the stem of its earlier results, or else a free one.

    Earlier results are a trial's own if they are of the same content, or of the same file and a
    specimen of the same name. A stem is free if only `inputs` are named after it in the folder.
    """
    records = {stem: record for stem, record in angle_records(out).items() if trial_of(record)}
    sources = {stem: str(trial_of(record)) for stem, record in records.items()}
    stems: dict[Path, str] = {}
    for in_place in (True, False):
        for path in trials:
            for stem in _former_stems(path, sources):
                if path in stems or stem in stems.values():
                    continue
                if in_place and sources[stem] != str(path.resolve()):
                    continue
                of_specimen = records[stem]["settings"]["specimen"]["name"] == specimen
                if (in_place and of_specimen) or _of_same_content(path, records[stem]):
                    stems[path] = stem

    present = set(out.iterdir())
    present -= set(among(present, inputs))
    holders = {
        path.name.casefold().removesuffix(ending): path
        for ending in reversed(ENDINGS)
        for path in present
        if path.name.casefold().endswith(ending)
    }
    rivals = Counter(stem for path in trials for stem in {s.casefold() for s in _choices(path)})
    files = []
    for path, named in trials.items():
        warnings = []
        if path not in stems:
            taken = {*holders, *map(str.casefold, stems.values())}
            choices = (stem for stem in _every_choice(path) if rivals[stem.casefold()] <= 1)
            stems[path] = next(stem for stem in choices if stem.casefold() not in taken)
            if holder := holders.get(safe_stem(path.stem).casefold()):
                warnings.append(
                    f"{holder.name} was not solved from this trial, and is left as it is. "
                    f"This trial's angles are in {stems[path]}{ANGLES}."
                )
        files.append(TrialFile(path, stems[path], named, tuple(warnings)))
    return files


def _choices(path: Path) -> list[str]:
    """The plain stem, then ones that also tell the folder, the format and the whole path."""
    tag = hashlib.sha256(os.fsencode(path)).hexdigest()[:8]
    names = (path.stem, f"{path.parent.name}_{path.stem}", f"{path.stem}_{path.suffix[1:]}")
    return [*map(safe_stem, names), f"{safe_stem(path.stem)}_{tag}"]


def _every_choice(path: Path) -> Iterator[str]:
    choices = _choices(path)
    yield from choices
    yield from (f"{choices[-1]}_{number}" for number in count(2))


def _former_stems(path: Path, sources: Mapping[str, str]) -> list[str]:
    """The stems among `sources` that a file of this name may have had, wherever it was."""
    ends = (f"/{path.name}", f"\\{path.name}")
    own = [stem for stem in _choices(path) if stem in sources]
    return own + [stem for stem, source in sources.items() if source.endswith(ends)]


def _of_same_content(path: Path, record: Record) -> bool:
    with suppress(OsteorigError):
        return content_hash(path) == record["inputs"]["trial"]["sha256"]
    return False
