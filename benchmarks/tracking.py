"""Tracking in X-ray images, against real and simulated truth.

Run: python benchmarks/tracking.py DATA_FOLDER pig
     python benchmarks/tracking.py DATA_FOLDER long FRAMES
     python benchmarks/tracking.py DATA_FOLDER wrist [STARTS]
     python benchmarks/tracking.py DATA_FOLDER limb SIMULATED.npz...
     python benchmarks/tracking.py DATA_FOLDER disturbed STARTS SIMULATED.npz...

A simulated clip holds images[frame, camera], K, R, t, poses[frame, bone], beads and scale of the
ostrich, from a ray-marching simulator that shares no image model with the tracker. Times are CPU
seconds of the whole call, with its start, its checks and its reading of images.
"""

import resource
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import combinations, cycle
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from osteorig import core
from osteorig.core.geometry.transforms import wrapped
from osteorig.core.registration.result import Tracking
from osteorig.core.registration.rivals import challenge

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import xrays  # type: ignore[import-not-found]

GOOD = 5.0, 1.5  # degrees and mm
NO_POSE = np.full((4, 4), np.nan)


def timed(*arguments: Any) -> tuple[Tracking, float]:
    """The result of `track`, and its seconds a frame."""
    begun = time.process_time()
    result = core.track(*arguments)
    return result, (time.process_time() - begun) / len(result.bodies.frames)


def misses(specimen: Any, result: Tracking, truth: core.BodyTracks) -> tuple[Any, Any]:
    """The errors (F, J, 6) of the joints' values, and their SDs from noise and the images."""
    errors = result.angles.values - core.joint_angles(specimen, truth).values
    errors[..., 3:] = wrapped(errors[..., 3:])
    return np.abs(errors), result.uncertainty.values


def covered(specimen: Any, result: Tracking, truth: core.BodyTracks) -> str:
    """The share of the measured values that lie within two SDs: of all, and of the worst one."""
    errors, sizes = misses(specimen, result, truth)
    claimed = np.isfinite(sizes) & (sizes > 0)
    within = (errors <= 2 * sizes) & claimed
    each = within.sum(axis=0)[claimed.any(axis=0)] / claimed.sum(axis=0)[claimed.any(axis=0)]
    return f"{within.sum() / claimed.sum():.0%} ({each.min():.0%})"


def pig(data: Path) -> None:
    """The jaw from its images with none, one or two beads, or with all five in one frame."""
    jaw = xrays.Pig(data)
    start, known = xrays.one_frame(1, Jaw=jaw.truth[0]), jaw.markers.values.copy()
    known[1:] = np.nan
    cases = {
        "Images": None,
        "One bead": jaw.beads(0),
        "One known frame": replace(jaw.markers, values=known),
    }
    cases |= {f"Beads {a + 1} and {b + 1}": jaw.beads(a, b) for a, b in combinations(range(5), 2)}
    for a, b in ((0, 3), (1, 4)):
        cases[f"Beads {a + 1} and {b + 1} in camera 1"] = xrays.in_one_camera(
            jaw.beads(a, b), jaw.videos[0].camera
        )
    core.snap(jaw.specimen, jaw.videos, 1, {"Jaw": jaw.truth[0]})  # This loads the libraries.
    print("| Evidence | Measured | Degrees | mm | Within 2 SD | s a frame |\n" + "|---" * 6 + "|")
    for title, markers in cases.items():
        result, seconds = timed(jaw.specimen, jaw.videos, start, markers)
        turn, shift = np.nanmedian(
            xrays.errors(result.bodies["Jaw"], jaw.truth, jaw.centre), axis=1
        )
        within = covered(jaw.specimen, result, replace(result.bodies, values=jaw.truth[:, None]))
        count = result.status("Jaw").count("measured")
        print(
            f"| {title} | {count} | {turn:.2f} | {10 * shift:.2f} | {within} | {seconds:.3f} |",
            flush=True,
        )


def long(data: Path, frames: str) -> None:
    """The process's peak memory, with the pig's video played back and forth to some length."""
    jaw = xrays.Pig(data)
    rows = np.resize(np.r_[0:49, 49:0:-1], int(frames))

    def looped(video: core.Video) -> core.Video:
        return replace(
            video, frames=range(1, len(rows) + 1), read=lambda f: video.read(int(rows[f - 1]) + 1)
        )

    start = xrays.one_frame(1, Jaw=jaw.truth[0])
    result, seconds = timed(jaw.specimen, [*map(looped, jaw.videos)], start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{dict(Counter(result.status('Jaw')))}, {seconds:.3f} s a frame, {peak:.0f} MB")


def wrist(data: Path, starts: str = "12") -> None:
    """How many disturbed starts of the radius and ulna return to the undisturbed fit."""
    bones, random = xrays.Wrist(data), np.random.default_rng(1)
    solids = {name: stack.surface() for name, stack in bones.stacks.items()}
    kinds = {
        "CT stack": core.TrackSettings(stacks=bones.stacks),
        "Mesh": core.TrackSettings(meshes=solids),
    }
    for kind, settings in kinds.items():
        fits = {
            f: core.snap(bones.specimen, bones.videos, f, own, None, settings).bodies
            for f, own in bones.poses.items()
        }
        apart = np.max(
            [
                xrays.errors(fits[f][n][0], own[n], bones.centres[n])
                for f, own in bones.poses.items()
                for n in own
            ],
            axis=0,
        )
        print(f"{kind}: within {apart[0]:.1f} degrees and {apart[1]:.2f} mm of the prototype")
        for size in ((4, 10), (8, 20)):
            ends = []
            for frame, _ in zip(cycle(fits), range(int(starts)), strict=False):
                poses = {
                    n: xrays.disturbed(fits[frame][n][0], at, *size, random)
                    for n, at in bones.centres.items()
                }
                found = core.snap(bones.specimen, bones.videos, frame, poses, None, settings).bodies
                ends += [
                    xrays.errors(found[n][0], fits[frame][n][0], at)[1]
                    for n, at in bones.centres.items()
                ]
            back, lost = np.sum(np.array(ends) < 0.3), np.isnan(ends).sum()
            print(
                f"  from {size} mm, degrees: {back} of {len(ends)} within 0.3 mm, {lost} lost",
                flush=True,
            )


def limb(data: Path, *clips: str) -> None:
    """The simulated limb as a chain with two beads on two bones, and then with none."""
    print(
        "| Clip | Evidence | "
        + " | ".join(xrays.LIMB)
        + " | Within 2 SD | s a frame |\n"
        + "|---" * 8
        + "|"
    )
    for clip in clips:
        for title, chain in (
            ("Chain, 2 + 2 beads", True),
            ("Chain", True),
            ("Separate bones", False),
        ):
            leg = xrays.Limb(data, clip, chain)
            markers, settings = (
                leg.markers if "beads" in title else None,
                core.TrackSettings(meshes=leg.meshes),
            )
            result, seconds = timed(
                leg.specimen, leg.videos, leg.start(1, 2.0, 5.0), markers, settings
            )
            cells = []
            for name, centre in leg.centres.items():
                turns = xrays.errors(result.bodies[name], leg.truth[name], centre)[0]
                turns = turns[np.array(result.status(name)) == "measured"]
                cells.append(
                    f"{np.median(turns):.2f}, {turns.max():.1f} ({len(turns)})"
                    if len(turns)
                    else "none"
                )
            within = covered(leg.specimen, result, leg.truth)
            print(
                f"| {Path(clip).stem} | {title} | {' | '.join(cells)} | {within} | {seconds:.2f} |",
                flush=True,
            )


def disturbed(data: Path, starts: str, *clips: str) -> None:
    """What becomes of bones that start up to 15 mm and 45 degrees off, or twisted right round."""
    for title, cases in (("Simulated limb", _limb_starts(data, clips)), ("Pig", _pig_starts(data))):
        verdicts = []
        for _, (specimen, videos, frame, poses, markers, settings, truth, centres) in zip(
            range(int(starts)), cases, strict=False
        ):
            result = None
            with suppress(core.OsteorigError), _judged_poses() as judged:
                result = core.snap(specimen, videos, frame, poses, markers, settings)
            for name, centre in centres.items():
                lost = result is None or result.status(name) == ["lost"]
                pose = result.bodies[name][0] if result and not lost else judged.get(name, NO_POSE)
                turn, shift = xrays.errors(pose, truth[name], centre)
                good = turn < GOOD[0] and shift < (GOOD[1] if specimen.unit == "mm" else 0.25)
                if lost or result is None:
                    verdicts.append(f"lost, {'good' if good else 'off'}")
                    continue
                size = np.linalg.norm(result.uncertainty[specimen.joint_of(name).name][0, 3:])
                wrong = turn > max(GOOD[0], 3 * size)
                kind = "good" if good else "WRONG" if wrong else "off, within 3 SD"
                verdicts.append(f"{result.status(name)[0]}, {kind}")
        print(f"{title}: {dict(Counter(verdicts))}", flush=True)


@contextmanager
def _judged_poses() -> Iterator[dict[str, Any]]:
    """Each bone's best pose in a snap, which the result withholds if the bone is lost."""
    poses = {}

    def watched(fitter: Any, shot: Any, fit: Any, bone: str, **options: bool) -> Any:
        verdict = yield from challenge(fitter, shot, fit, bone, **options)
        poses[bone] = fitter.of_mesh(bone, verdict.fit.matches[bone][0])
        return verdict

    with patch("osteorig.core.registration.snapping.challenge", watched):
        yield poses


def _limb_starts(data: Path, clips: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    random = np.random.default_rng(5)
    legs = [
        (xrays.Limb(data, clip, chain), beads)
        for clip in clips
        for chain, beads in ((True, True), (True, False), (False, False))
    ]
    sizes = ((3, 10, 0), (8, 25, 0), (3, 5, 180), (15, 45, 0), (3, 5, 90))
    for (leg, beads), (length, degrees, twist) in zip(cycle(legs), cycle(sizes), strict=False):
        frame = int(random.choice(leg.truth.frames))
        start, truth = (
            leg.start(frame, length, degrees, random, twist),
            {n: leg.truth[n][frame - 1] for n in leg.centres},
        )
        poses, settings = (
            {name: start[name][0] for name in truth},
            core.TrackSettings(meshes=leg.meshes),
        )
        yield (
            leg.specimen,
            leg.videos,
            frame,
            poses,
            leg.markers if beads else None,
            settings,
            truth,
            leg.centres,
        )


def _pig_starts(data: Path) -> Iterator[tuple[Any, ...]]:
    jaw, random = xrays.Pig(data), np.random.default_rng(5)
    for size in cycle(((0.5, 6), (1.0, 15), (1.5, 45))):
        frame = int(random.integers(1, 51))
        truth = jaw.truth[frame - 1]
        poses = {"Jaw": xrays.disturbed(truth, jaw.centre, *size, random)}
        yield (
            jaw.specimen,
            jaw.videos,
            frame,
            poses,
            None,
            core.TrackSettings(),
            {"Jaw": truth},
            {"Jaw": jaw.centre},
        )


if __name__ == "__main__":
    parts: dict[str, Any] = {part.__name__: part for part in (pig, long, wrist, limb, disturbed)}
    parts[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:])
