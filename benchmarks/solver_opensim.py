"""The solver beside OpenSim's on one core: marker error on the same hinge chain, then speed.

Run: python benchmarks/solver_opensim.py [FOLDER OF PUBLIC DATA]
"""

import os

os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from opensim_peer import ACCURACY, opensim_ik, walking_human  # type: ignore[import-not-found]

from osteorig.core.anatomy.specimen import Specimen
from osteorig.core.files.points import read_points
from osteorig.core.geometry.arrays import Floats
from osteorig.core.geometry.tracks import BodyTracks, MarkerTracks
from osteorig.core.synthetic.motion import walking_trial
from osteorig.core.synthetic.specimen import synthetic_specimen
from osteorig.core.tracking.marionette.settings import SolveSettings
from osteorig.core.tracking.marionette.solve import solve
from osteorig.core.units import metres_per

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import marionettes  # type: ignore[import-not-found]

FRAMES = 5000


def first_pose(bodies: BodyTracks) -> dict[str, Floats]:
    """The first frame's poses, of the segments that have one."""
    return {name: bodies[name][0] for name in bodies.names if np.isfinite(bodies[name][0]).all()}


def compare_errors(
    label: str, specimen: Specimen, tracks: MarkerTracks, weights: Mapping[str, float]
) -> None:
    """Print each solver's weighted RMS marker error in mm. OpenSim starts from our first pose."""
    ours = solve(specimen, tracks, SolveSettings(weights=weights))
    start, residuals = first_pose(ours.bodies), [ours.residuals]
    for accuracy in (ACCURACY, 1e-9):
        peer = opensim_ik(specimen, ours.tracks, start, weights=weights, accuracy=accuracy)
        residuals.append(peer.residuals)
    shares = np.array([weights.get(name, 1.0) for name in ours.markers])
    errors = np.sqrt(np.mean(np.square(residuals) @ shares, axis=1) / shares.sum())
    cells = (f"{error * 1000 * metres_per(specimen.unit):.6f}" for error in errors)
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def _chains() -> Iterator[tuple[str, str, Specimen, MarkerTracks]]:
    """Two chains, each with the paper's layouts and with gaps: the walk, and a livelier limb."""
    walker, limb = synthetic_specimen().truth, marionettes.random_limb(3)
    motion = marionettes.random_motion(limb, 3, FRAMES)
    for layout, gaps in (("six", 0.0), ("five", 0.0), ("four", 0.0), ("six", 0.05)):
        label = f"{layout} markers" + f", {gaps:.0%} gaps" * bool(gaps)
        walk = walking_trial(walker, frames=FRAMES, noise=0.1, markers=layout, gaps=gaps)
        yield "built-in walk", label, walker, walk.markers
        tracks = marionettes.tracked(limb, motion, layout, noise=0.1)
        hidden = np.random.default_rng(0).random((FRAMES // 20, len(tracks.names))) < gaps
        hidden[0] = False  # OpenSim needs a whole first frame.
        tracks.values[np.repeat(hidden, 20, axis=0)] = np.nan
        yield "random limb", label, limb, tracks


def compare_speed() -> None:
    """Print the least CPU time of three runs of each."""
    print(
        f"| {FRAMES:,} frames | Chain | Solve, s | With the total, s | OpenSim's loop, s | Times |"
    )
    print("|---|---|---|---|---|---|")
    for chain, label, specimen, tracks in _chains():
        times = []
        for _ in range(3):
            before = time.process_time()
            solution = solve(specimen, tracks)
            solved = time.process_time()
            assert solution.total_uncertainty is not None
            whole = time.process_time() - before
            peer = opensim_ik(specimen, tracks, first_pose(solution.bodies))
            times.append((solved - before, whole, peer.seconds))
        own, whole, other = np.min(times, axis=0)
        ratios = f"{other / own:.1f} ({other / whole:.1f})"
        print(
            f"| {label} | {chain} | {own:.3f} | {whole:.3f} | {other:.2f} | {ratios} |", flush=True
        )


def main() -> None:
    specimen = synthetic_specimen().truth
    print("| RMS marker error, mm | Osteorig | OpenSim | OpenSim at accuracy 1e-9 |")
    print("|---|---|---|---|")
    for layout in ("six", "five", "four"):
        for soft in (0.0, 1.0):
            trial = walking_trial(specimen, frames=300, noise=0.1, soft_tissue=soft, markers=layout)
            compare_errors(
                f"{layout} markers, {soft:g} mm soft tissue", specimen, trial.markers, {}
            )
    data = sys.argv[1] if len(sys.argv) > 1 else os.environ.get("OSTEORIG_DATA")
    if data:
        folder = Path(data) / "opensim-walk"
        human, weights = walking_human(folder)
        tracks = read_points(folder / "subject01_walk1.trc")
        compare_errors("real walk, equal weights", human, tracks, {})
        compare_errors("real walk, the example's weights", human, tracks, weights)
    compare_speed()


if __name__ == "__main__":
    main()
