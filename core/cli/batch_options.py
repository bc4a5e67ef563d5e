"""The flags that every command which runs a batch shares."""

import argparse


def add_batch_options(parser: argparse.ArgumentParser, *, cluster: bool = True) -> None:
    """Add the flags that set `workers`, `cluster` and `resume`."""
    group = parser.add_argument_group("batch")
    group.add_argument(
        "--workers", type=int, metavar="N", help="processes to use (default: one for each core)"
    )
    if cluster:
        group.add_argument(
            "--dask",
            dest="cluster",
            metavar="ADDRESS",
            help="run on the Dask cluster whose scheduler is at tcp://HOST:PORT",
        )
    group.add_argument(
        "--redo",
        dest="resume",
        action="store_false",
        help="do everything again, even what is finished and unchanged",
    )
