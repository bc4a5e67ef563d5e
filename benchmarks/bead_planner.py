"""The bead planner's predictions beside the errors of noisy solves, and its speed.

Run: python benchmarks/bead_planner.py
"""

import time

import numpy as np

from osteorig.core.geometry.mesh import join_meshes
from osteorig.core.geometry.transforms import wrapped
from osteorig.core.study.planner import PlanSettings, Prediction, plan_beads
from osteorig.core.synthetic.motion import walking_trial
from osteorig.core.synthetic.specimen import LAYOUTS, synthetic_specimen
from osteorig.core.tracking.marionette.solve import solve

NOISE = 0.1


def main() -> None:
    made = synthetic_specimen()
    motion = walking_trial(made.truth).angles
    sites = {
        f"{segment}.{index}": (segment, point)
        for segment in ("pelvis", "crus_right")
        for index, point in enumerate(join_meshes(made.meshes[segment].values()).vertices)
    }
    cases = {}
    for word in ("six", "five", "four"):
        beads = {name: made.truth.markers[name] for name in LAYOUTS[word]}
        cases[f"The paper's {word}"] = PlanSettings(noise=NOISE, sites=beads)
    for title, robust in (("Best six", False), ("Best robust six", True)):
        settings = PlanSettings(noise=NOISE, sites=sites, beads=6, robust=robust)
        cases[f"{title} of {len(sites):,} vertices"] = settings
    print("| Layout | Overall SD | From noise | RMS error of a solve | CPU time to plan |")
    print("|---|---|---|---|---|")
    for title, settings in cases.items():
        before = time.process_time()
        plan = plan_beads(made.truth, motion, settings)
        seconds, best = time.process_time() - before, plan.layouts[0].prediction
        specimen = made.truth.with_markers({n: plan.specimen.markers[n] for n in best.beads})
        trial = walking_trial(specimen, frames=5000, noise=NOISE, seed=1)
        solved = solve(specimen, trial.markers).angles
        errors = wrapped([solved.column(*a) - trial.angles.column(*a) for a in plan.angles])
        rms = np.sqrt(np.mean(errors**2))
        alone = Prediction(best.beads, best.from_noise, best.from_noise).overall
        print(f"| {title} | {best.overall:.1f}° | {alone:.2f}° | {rms:.2f}° | {seconds:.1f} s |")


if __name__ == "__main__":
    main()
