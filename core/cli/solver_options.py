"""The flags that say how a trial is read and solved."""

import argparse
import re

from ..anatomy.posing import ZEROS
from ..geometry.transforms import DOFS
from ..kinematics.spans import Span
from ..tracking.marionette.settings import SolveSettings
from ..units import METRES_PER_UNIT


def add_solver_options(parser: argparse.ArgumentParser, *, angles: bool = True) -> None:
    """Add `rate`, `unit` and the flags that `solver_settings` reads.

    Without `angles`, those that only shape a table of angles are left out.
    """
    add = parser.add_argument_group("trial and solver").add_argument
    add("--rate", type=float, metavar="HZ", help="frames a second, unless the file states it")
    add("--unit", choices=METRES_PER_UNIT, help="the trial's unit, if it is not the specimen's")
    add("--noise", type=float, metavar="SD", help="in the specimen's unit (default: estimated)")
    parser.set_defaults(cutoff=None, zero=ZEROS[0], flip=[])
    if angles:
        add("--cutoff", type=float, metavar="HZ", help="low-pass the markers (default: none)")
        add("--zero", choices=ZEROS, help="the pose that angles count from")
        add(
            "--flip",
            type=int,
            action="append",
            metavar="FRAME",
            help="take the other solution in the ambiguous stretch at this frame; may be repeated",
        )
    add(
        "--weight",
        type=_weight,
        action="append",
        default=[],
        metavar="MARKER=W",
        help="a marker's weight, where the others have 1; may be repeated",
    )
    add(
        "--set-aside",
        type=_aside,
        action="append",
        default=[],
        metavar="MARKER[=FIRST-LAST]",
        help="leave a marker out, or only those frames of it; may be repeated",
    )
    add("--set-aside-faults", action="store_true", help="leave out each bead found to be faulty")
    add_freedom_option(parser)


def add_freedom_option(parser: argparse.ArgumentParser) -> None:
    """Add `free`, a list of joints with their degrees of freedom."""
    parser.add_argument(
        "--free",
        type=_freedom,
        action="append",
        default=[],
        metavar="JOINT=DOF,...",
        help="a joint's freedom, such as knee_right=rx,rz, or =all or =none; may be repeated",
    )


def solver_settings(arguments: argparse.Namespace) -> SolveSettings:
    """The settings that the flags give."""
    spans: dict[str, list[Span]] = {}
    for name, span in arguments.set_aside:
        if span is not None:
            spans.setdefault(name, []).append(span)
    return SolveSettings(
        noise=arguments.noise,
        weights=dict(arguments.weight),
        set_aside=[name for name, span in arguments.set_aside if span is None],
        set_aside_frames=spans,
        set_aside_faults=arguments.set_aside_faults,
        cutoff=arguments.cutoff,
        zero=arguments.zero,
        free=dict(arguments.free),
        flipped=arguments.flip,
    )


def names(text: str) -> list[str]:
    """The value of a flag that lists names between commas."""
    return [name.strip() for name in text.split(",") if name.strip()]


def _weight(text: str) -> tuple[str, float]:
    name, _, weight = text.rpartition("=")
    try:
        return name, float(weight if name else "")
    except ValueError:
        raise argparse.ArgumentTypeError(f"write '{text}' like fibula=0.5") from None


def _aside(text: str) -> tuple[str, Span | None]:
    match = re.fullmatch(r"(.+)=(\d+)(?:-(\d+))?", text)
    return (match[1], (int(match[2]), int(match[3] or match[2]))) if match else (text, None)


def _freedom(text: str) -> tuple[str, list[str]]:
    joint, _, dofs = text.rpartition("=")
    if not joint or not dofs:
        raise argparse.ArgumentTypeError(f"write '{text}' like knee_right=rx,rz")
    return joint, {"all": list(DOFS), "none": []}.get(dofs, names(dofs))
