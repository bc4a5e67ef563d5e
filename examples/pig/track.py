"""A minipig chewing: the jaw from two of its beads and the X-ray video, against XMALab's poses.

python examples/pig/track.py DATA_FOLDER [--out FOLDER]
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import tomli_w

from osteorig import core
from osteorig.core.files.atomic import write_text

RATE = 250.0
ASIDE = ("LowerJawAnt02", "LowerRtCanine03", "LowerLeftMolar05")
# The jaw in frame 1, turned about 15 degrees from where XMALab has it.
ROUGH = [[0.96, -0.28, 0.0, 12.5], [-0.28, -0.96, 0.0, 12.5], [0.0, 0.0, -1.0, 5.5], [0, 0, 0, 1]]


def write_recipe(pig: Path, path: Path) -> Path:
    """The skull has beads alone. The jaw has its mesh too, and is free in all six values."""
    segments = {
        bone: {
            "markers": str(pig / f"CT_Markers_{bone}.csv"),
            "axes": {"jaw": core.read_matrix(pig / f"{name}_acs_tm.csv").tolist()},
        }
        for bone, name in (("Skull", "Cranium"), ("Jaw", "Mandible"))
    }
    joint = {"parent": "Skull", "child": "Jaw", "free": ["tx", "ty", "tz", "rx", "ry", "rz"]}
    recipe = {
        "name": "minipig",
        "standard": "custom",
        "unit": "cm",
        "segments": segments | {"Jaw": {**segments["Jaw"], "meshes": [str(pig / "LowerJaw.obj")]}},
        "joints": {"jaw": joint},
    }
    return write_text(path, tomli_w.dumps(recipe))


def run(data: Path, out: Path) -> None:
    """Track the jaw, write the tables and the report to `out`, and compare with XMALab."""
    pig, video = data.absolute() / "pig", data / "pig-video"
    specimen = core.build_specimen(core.read_recipe(write_recipe(pig, out / "pig.toml")))
    start = core.BodyTracks(("Jaw",), np.array([[ROUGH]]), np.array([1]))
    trial = core.XrayFiles(
        "chewing",
        [(pig / f"Calibration_cam{n}_MayaCam{n}.txt", video / f"cam{n}.0001.png") for n in (1, 2)],
        core.write_bodies(out / "start.csv", start),
        pig / "3dpts.csv",
        RATE,
    )
    settings = core.TrackSettings(solver=core.SolveSettings(set_aside=ASIDE))
    study = core.track_study(core.save_specimen(out / "pig.json", specimen), [trial], out, settings)
    (result,) = study.trials
    if result.status == "failed":
        raise core.OsteorigError(result.message)
    print(*result.warnings, f"Wrote {study.report}", sep="\n")

    ours, sizes = (
        core.read_joint_table(out / f"chewing.{table}.csv")["jaw"]
        for table in ("angles", "total_uncertainty")
    )
    xmalab = core.read_bodies(pig / "rbt.csv")
    xmalab = replace(xmalab, values=xmalab.values[: len(ours)], frames=xmalab.frames[: len(ours)])
    misses = np.abs(ours - core.joint_angles(specimen, xmalab)["jaw"])
    for title, values in (("difference from XMALab", misses), ("total SD", sizes)):
        rx, ry, rz = np.median(values, axis=0)[3:]
        print(f"Median {title} in rz, ry, rx: {rz:.2f}, {ry:.2f}, {rx:.2f} degrees")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds pig and pig-video")
    parser.add_argument("--out", type=Path, default=Path("pig-tracked"))
    arguments = parser.parse_args()
    try:
        run(arguments.data, arguments.out)
    except core.OsteorigError as error:
        sys.exit(str(error))
