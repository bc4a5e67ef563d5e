"""The total uncertainty on simulated animals that are not quite their marionettes.

Run: python benchmarks/solver_play.py [coverage] [bad] [FIRST_SEED]
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np

from osteorig.core import OsteorigError, solve

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import loose  # type: ignore[import-not-found]

TRIALS, EACH_FAULT, CLEAN = 60, 84, 600


def coverage(first: int) -> None:
    """Loose knees and beads in flesh, with that play declared and with the standard's defaults."""
    print(f"The lowest and highest of the six hip and knee angles, over {TRIALS} trials")
    print("| Limb | Markers | Play | Within two SDs | Median SD over median error |", end="")
    print(" Undeclared: trials wrong |\n|---|---|---|---|---|---|")
    for kind, layout, normal in product(("walk", "limb"), ("six", "five", "four"), (True, False)):
        results, wrong = [], 0
        for seed in range(first, first + TRIALS):
            specimen, motion, layouts, *joints = loose.animal(kind, seed)
            motion = loose.loosened(motion, joints[1], loose.KNEE, seed, normal)
            names = layouts[layout]
            tracks = loose.tracked(specimen, motion, names, seed, flesh=loose.FLESH, normal=normal)
            declared = solve(loose.declared(specimen, joints[1], names), tracks)
            results.append(loose.angle_errors(declared, motion, joints))
            wrong += loose.is_wrong(*loose.angle_errors(solve(specimen, tracks), motion, joints))
        errors, sizes = np.concatenate(results, axis=1)
        claimed = np.isfinite(sizes)
        within = ((errors < 2 * sizes) & claimed).sum(axis=0) / claimed.sum(axis=0)
        ratios = np.median(sizes, axis=0) / np.median(errors, axis=0)
        print(
            f"| {kind} | {layout} | {'normal' if normal else 'sine'} | "
            f"{100 * within.min():.1f}-{within.max():.1%} | {ratios.min():.1f}-{ratios.max():.1f} "
            f"| {wrong} |",
            flush=True,
        )


def bad(first: int) -> None:
    """Trials with one kind of fault each, and clean ones."""
    print("| Fault | Trials | Cause named | Refused | Wrong | Wrong, cause not named | Any alarm |")
    print("|---|---|---|---|---|---|---|")
    for kind, (_, causes) in loose.SPOILERS.items():
        counts, trials = np.zeros(5, int), CLEAN if kind == "clean" else EACH_FAULT
        for seed in range(first, first + trials):
            specimen, tracks, motion, joints = loose.spoilt(kind, seed)
            try:
                solution = solve(specimen, tracks)
            except OsteorigError:
                counts[1] += 1
                continue
            named = any(words in text for text in solution.warnings for words in causes)
            wrong = loose.is_wrong(*loose.angle_errors(solution, motion, joints))
            counts += [named, False, wrong, wrong and not named, bool(loose.alarms(solution))]
        print(f"| {kind} | {trials} | {' | '.join(map(str, counts))} |", flush=True)


if __name__ == "__main__":
    parts = {"coverage": coverage, "bad": bad}
    start = next((int(word) for word in sys.argv[1:] if word.isdigit()), 0)
    for part in [word for word in sys.argv[1:] if word in parts] or parts:
        parts[part](start)
