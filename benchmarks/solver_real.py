"""Whether the total uncertainty holds on real animals, when beads are dropped.

Run: python benchmarks/solver_real.py DATA_FOLDER [walk] [pig] [ostrich]

A trial is cut into stretches. The marionette is calibrated on every other one, from all the beads.
The trial is then solved with fewer, and the stretches that were held back are scored against rigid
bodies fitted to all the beads. The two halves then change places.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from osteorig.core import (
    MarkerTracks,
    calibrate,
    fit_bodies,
    joint_angles,
    read_beads,
    read_matrix,
    read_points,
    solve,
)
from osteorig.core.anatomy.joint import Joint
from osteorig.core.anatomy.posing import placed
from osteorig.core.anatomy.specimen import Segment, Specimen
from osteorig.core.geometry.arrays import Bools, Floats
from osteorig.core.geometry.transforms import DOFS, wrapped
from osteorig.core.study.evaluation import proposed_layouts
from osteorig.core.tracking.matching import match_markers

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import ostrich  # type: ignore[import-not-found]

STRETCHES = 10


@dataclass(frozen=True, eq=False)
class Case:
    """A specimen with the tracks of all its beads, the joints to score and the layouts to try."""

    title: str
    specimen: Specimen
    tracks: MarkerTracks
    joints: Sequence[str]
    layouts: Mapping[str, Sequence[str]]


def limb_case(title: str, specimen: Specimen, tracks: MarkerTracks, hip: str, knee: str) -> Case:
    """One limb down to its shank, with the layouts of Wiseman et al. (2022)."""
    bones = (specimen.joints[hip].parent, specimen.joints[hip].child, specimen.joints[knee].child)
    names = [name for name in tracks.names if specimen.markers.get(name, [""])[0] in bones]
    layouts = proposed_layouts(specimen, names)
    del layouts["three markers"]
    return Case(title, specimen, tracks.only(names), (hip, knee), layouts)


def walk(data: Path) -> Iterator[Case]:
    """Each leg of OpenSim's walking example, whose markers are on the skin."""
    from opensim_peer import walking_human  # type: ignore[import-not-found]

    human, _ = walking_human(data / "opensim-walk")
    tracks = read_points(data / "opensim-walk" / "subject01_walk1.trc")
    for side in ("right", "left"):
        yield limb_case(
            f"Walk, {side} leg", human, tracks, f"to_femur_{side[0]}", f"to_tibia_{side[0]}"
        )


def pig(data: Path) -> Iterator[Case]:
    """The minipig's jaw as a hinge and as a ball, articulated as in the first frame."""
    folder, segments = data / "pig", {}
    for bone, axes in (("Skull", "Cranium"), ("Jaw", "Mandible")):
        beads, acs = read_beads(folder / f"CT_Markers_{bone}.csv"), folder / f"{axes}_acs_tm.csv"
        segments[bone] = Segment(bone, markers=beads, axes={"jaw": read_matrix(acs)})
    known = {name: segment.markers for name, segment in segments.items()}
    tracks = match_markers(read_points(folder / "3dpts.csv", rate=250.0), known).tracks
    bodies, (skull, jaw) = fit_bodies(tracks, known).bodies, map(list, known.values())
    for kind, free, counts in (
        ("hinge", ("rz",), [(3, 2), (3, 1), (2, 2)]),
        ("ball", DOFS[3:], [(3, 2)]),
    ):
        joints = {
            "skull": Joint("skull", None, "Skull", "", "jaw"),
            "jaw": Joint("jaw", "Skull", "Jaw", "jaw", "jaw", free),
        }
        specimen = Specimen("minipig", "cm", "custom", segments, joints)
        specimen = placed(specimen, {name: bodies[name][0] for name in segments})
        layouts = {
            f"{a} + {b} markers, {end}": [*skull[::way][:a], *jaw[::way][:b]]
            for a, b in counts
            for way, end in ((1, "first"), (-1, "last"))
        }
        yield Case(f"Pig, jaw as a {kind}", specimen, tracks, ("jaw",), layouts)


def bird(data: Path) -> Iterator[Case]:
    """The ostrich's clips: a knee that twists, with virtual beads and 0.5 mm of noise added."""
    specimen = ostrich.ostrich_specimen(data)
    for clip in ostrich.CLIPS:
        tracks = read_points(data / "ostrich" / "trials" / f"{clip}_points.csv", rate=ostrich.RATE)
        noise = np.random.default_rng(0).normal(0, 5e-4, tracks.values.shape)
        tracks = replace(tracks, values=tracks.values + noise)
        yield limb_case(f"Ostrich, {clip}", specimen, tracks, "hip_right", "knee_right")


def scores(case: Case, specimen: Specimen, layout: Sequence[str], rows: Bools) -> Floats:
    """Each rotation's error, total SD and SD from noise alone (3, F, A), in some frames."""
    beads = {
        name: own
        for name, segment in specimen.segments.items()
        if (own := {bead: at for bead, at in segment.markers.items() if bead in case.tracks.names})
    }
    truth = joint_angles(specimen, fit_bodies(case.tracks, beads, unit=specimen.unit).bodies)
    solution = solve(specimen, case.tracks.only(layout))
    assert solution.total_uncertainty is not None
    angles, true, total, noise = (
        np.hstack([tracks[name][rows, 3:] for name in case.joints])
        for tracks in (solution.angles, truth, solution.total_uncertainty, solution.uncertainty)
    )
    return np.array([np.abs(wrapped(angles - true)), total, noise])


def report(case: Case) -> None:
    """Print each layout's row: the share of errors within two SDs, for the worst angle."""
    count = len(case.tracks.frames)
    halves = [np.arange(count) * STRETCHES // count % 2 == half for half in (0, 1)]
    calibrated = []
    for half in halves:
        values = np.where(half[:, None, None], case.tracks.values, np.nan)
        calibrated.append(calibrate(case.specimen, replace(case.tracks, values=values)).specimen)
    for name, layout in case.layouts.items():
        plain = scores(case, case.specimen, layout, np.ones(count, bool))
        parts = (
            scores(case, own, layout, ~half) for own, half in zip(calibrated, halves, strict=True)
        )
        cells = [f"{_worst_share(plain[0], plain[2]):.0%}"]
        for errors, total, _ in (plain, np.concatenate([*parts], axis=1)):
            worst = np.median(errors, axis=0).argmax()
            sizes = f"{np.median(errors[:, worst]):.1f} at {np.median(total[:, worst]):.1f}"
            cells += [f"{_worst_share(errors, total):.0%}", sizes]
        print(f"| {case.title} | {name} | {' | '.join(cells)} |", flush=True)


def _worst_share(errors: Floats, sizes: Floats) -> float:
    """Of the frames that claim an SD. A value that the model holds claims none from noise."""
    claimed = np.isfinite(sizes) & (sizes > 0)
    shares = ((errors < 2 * sizes) & claimed).sum(axis=0) / np.maximum(claimed.sum(axis=0), 1)
    return float(shares[claimed.any(axis=0)].min(initial=1.0))


if __name__ == "__main__":
    animals = {"walk": walk, "pig": pig, "ostrich": bird}
    print(
        "Within two SDs for the worst angle; the largest median error, at its median SD (degrees)"
    )
    print(
        "| Trial | Layout | Noise alone | Default play | Error at SD | Calibrated | Error at SD |"
    )
    print("|---|---|---|---|---|---|---|")
    for animal in sys.argv[2:] or animals:
        for each in animals[animal](Path(sys.argv[1])):
            report(each)
