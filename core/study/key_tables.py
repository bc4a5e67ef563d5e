"""The tables of keys that go with a study's trials."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..anatomy.posing import ZEROS
from ..anatomy.specimen import Specimen
from ..batch.records import intact_outputs, read_record
from ..errors import OsteorigError
from ..files.atomic import PathLike
from ..files.joints import read_joint_table
from ..files.names import safe_stem
from ..tracking.marionette.key_zeros import are_cut_from
from ..tracking.marionette.settings import SolveSettings
from .finding import KEYS
from .naming import TrialFile
from .provenance import (
    ANGLES,
    record_of,
)


def with_keys(
    files: list[TrialFile], keys: PathLike | None
) -> tuple[list[TrialFile], list[dict[str, Path]]]:
    """The trials, warned of keys that they only nearly have, and each one's input "keys"."""
    if keys is None:
        return files, [{} for _ in files]
    keys = Path(keys).absolute()
    tables = [keys if keys.is_file() else keys / f"{file.stem}{KEYS}" for file in files]
    if not any(map(Path.is_file, tables)):
        raise OsteorigError(
            f"Cannot find keys at {keys}. Give a table, or a folder that holds tables named like "
            f"{files[0].stem}{KEYS}."
        )
    warned = []
    for file, table in zip(files, tables, strict=True):
        near = keys / f"{safe_stem(file.path.stem)}{KEYS}"
        if not table.is_file() and near not in tables and near.is_file():
            note = f"{near.name} is not used. If it is for this trial, rename it {table.name}."
            file = replace(file, warnings=(*file.warnings, note))
        warned.append(file)
    return warned, [{"keys": table} if table.is_file() else {} for table in tables]


def other_zero(
    specimen: Specimen, settings: SolveSettings, keys: Path | None, file: TrialFile, out: Path
) -> str:
    """Why the keys will not do, if a record shows that they are cut from angles with another zero.

    Those are the table itself, or have its stem or the trial's and lie beside it or in `out`.
    """
    if keys is None:
        return ""
    specimen, own = specimen.with_freedom(settings.free), settings.zero
    stems = (keys.name.removesuffix(KEYS), file.stem)
    near = (folder / f"{stem}{ANGLES}" for folder in (keys.parent, out) for stem in stems)
    for path in dict.fromkeys([keys, *near]):
        record = read_record(record_of(path))
        # A result that had keys may have their numbers because it misread them.
        if not record or (path != keys and "keys" in record["inputs"]):
            continue
        zero = record["settings"].get("zero")
        if zero != own and zero in ZEROS and path in intact_outputs(path.parent, record):
            with suppress(OsteorigError):  # The trial's own job reports a table that is unreadable.
                table, angles = replace(read_joint_table(keys), zero=own), read_joint_table(path)
                if are_cut_from(specimen, table, replace(angles, zero=zero)):
                    return (
                        f"The keys are values of {path.name}, whose record gives the zero "
                        f"'{zero}', not '{own}'. Choose the zero '{zero}', or make the keys again."
                    )
    return ""
