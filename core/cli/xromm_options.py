"""What the `bodies`, `angles` and `distances` commands share."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..batch.records import refuse_overwriting
from ..errors import OsteorigError
from ..files.bead_files import read_bead_file
from ..files.bodies import ANGLE_UNITS
from ..geometry.arrays import Floats
from .terminal import warn


def named_file(text: str) -> tuple[str, Path]:
    """An argument of the form NAME=FILE."""
    name, _, file = text.partition("=")
    if not name.strip() or not file:
        raise argparse.ArgumentTypeError(f"'{text}' must be NAME=FILE, such as jaw=jaw.csv")
    return name.strip(), Path(file).expanduser()


def add_ct_option(parser: argparse.ArgumentParser, text: str) -> None:
    """Declare `--ct NAME=CT.csv...`."""
    parser.add_argument(
        "--ct",
        type=named_file,
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=CT.csv",
        help=text,
    )


def add_camera_option(parser: argparse.ArgumentParser, text: str) -> None:
    """Declare `--camera MAYACAM...`."""
    parser.add_argument(
        "--camera", type=Path, nargs="+", action="extend", default=[], metavar="MAYACAM", help=text
    )


def add_angle_unit_option(parser: argparse.ArgumentParser) -> None:
    """Declare `--angle-unit`."""
    parser.add_argument("--angle-unit", choices=ANGLE_UNITS, help="of a .tra's yaw, pitch and roll")


def read_ct_files(files: Sequence[tuple[str, Path]]) -> dict[str, dict[str, Floats]]:
    """The beads of each `--ct` file, by body."""
    beads = {}
    for name, path in files:
        if name in beads:
            raise OsteorigError(f"--ct names the body '{name}' twice. Give each body one file.")
        file = read_bead_file(path)
        beads[name] = file.points
        warn(file.warnings)
    return beads


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse results that are not `.csv`, or that would replace an input or each other."""
    wanted = list(filter(None, outputs))
    for path in wanted:
        if path.suffix.lower() != ".csv":
            raise OsteorigError(f"Cannot write a table as {path}. End the name in .csv.")
        if [other.resolve() for other in wanted].count(path.resolve()) > 1:
            raise OsteorigError(f"{path} is named for two results. Give each its own name.")
    refuse_overwriting(filter(None, inputs), wanted)
