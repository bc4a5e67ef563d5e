"""Animals that are not quite their marionettes: loose knees, beads in flesh, spoilt trials."""

from dataclasses import replace

import numpy as np

from osteorig.core.anatomy.play import held, with_play
from osteorig.core.anatomy.posing import forward
from osteorig.core.geometry.tracks import MarkerTracks
from osteorig.core.geometry.transforms import DOFS, apply, pose_from_values
from osteorig.core.synthetic.motion import walking_trial
from osteorig.core.synthetic.specimen import LAYOUTS, synthetic_specimen
from support import marionettes

KNEE = {"ry": 8.0, "rx": 15.0}
"""How far a loose knee swings each way, in degrees."""
FLESH = 0.5
"""One SD of a bead's motion in flesh along each axis, in mm."""
NOISE = 0.1


def animal(kind, seed, frames=400):
    """The built-in specimen's walk or a random limb's motion, with its layouts, hip and knee."""
    if kind == "walk":
        specimen = synthetic_specimen().specimen
        motion = walking_trial(specimen, frames=frames, heading=37.0 * seed, seed=seed).angles
        return specimen, motion, LAYOUTS, "hip_right", "knee_right"
    limb = marionettes.random_limb(seed)
    return limb, marionettes.random_motion(limb, seed, frames), marionettes.LAYOUTS, "hip", "knee"


def swing(motion, random, count=(), normal=False):
    """Smooth series (F, *count) with an SD of 1, nearly in step with the stride.

    They are sine waves, or else `normal`: two harmonics whose sum is normally distributed.
    """
    speeds, starts = random.uniform(0.8, 1.0, count), random.uniform(0, 1, count)
    turns = 2 * np.pi * (np.multiply.outer(motion.times, speeds) + starts)
    if not normal:
        return np.sqrt(2) * np.sin(turns)
    waves = [
        0.8 * np.sin(turns),
        0.8 * np.cos(turns),
        0.6 * np.sin(2 * turns),
        0.6 * np.cos(2 * turns),
    ]
    return sum(wave * random.normal(size=count) for wave in waves)


def loosened(motion, joint, reaches, seed, normal=False):
    """The motion with some values of a joint swinging this far each way, or with the same SD."""
    random, values = np.random.default_rng([seed, 11]), motion.values.copy()
    for dof, reach in reaches.items():
        column = motion.names.index(joint), DOFS.index(dof)
        values[:, *column] += reach / np.sqrt(2) * swing(motion, random, (), normal)
    return replace(motion, values=values)


def tracked(specimen, motion, names, seed, *, flesh=0.0, noise=NOISE, drift=0.0, normal=False):
    """Tracks of beads that swing on their bones with an SD of `flesh`, and drift (F, M, 3)."""
    random = np.random.default_rng([seed, 12])
    poses = forward(specimen, {name: motion[name] for name in motion.names})
    strays = flesh * swing(motion, random, (len(names), 3), normal) + drift
    beads = [specimen.markers[name] for name in names]
    points = [apply(poses[bone], at + strays[:, m]) for m, (bone, at) in enumerate(beads)]
    values = np.stack(points, axis=1) + random.normal(0, noise, strays.shape)
    return MarkerTracks(names, values, motion.frames, motion.rate, specimen.unit)


def misbuilt(limb):
    """A random limb whose hip centre is 2 mm out, and whose knee axis is 2 mm and 6 degrees out."""
    segments = dict(limb.segments)
    for bone, axes, values in (
        ("girdle", "hip", [2, -1, 1, 0, 0, 0]),
        ("thigh", "hip", [1, 1.5, 0, 0, 0, 0]),
        ("thigh", "knee", [1, 2, 0, 5, -4, 0]),
    ):
        own = segments[bone].axes
        segments[bone] = replace(
            segments[bone], axes={**own, axes: own[axes] @ pose_from_values(values)}
        )
    return replace(limb, segments=segments)


def declared(specimen, knee, names, *, flesh=FLESH, reaches=KNEE):
    """The specimen with the play that `loosened` and `tracked` give it."""
    play = {knee: {dof: reach / np.sqrt(2) for dof, reach in reaches.items()}}
    return with_play(specimen, play, dict.fromkeys(names, flesh))


def firm(specimen):
    """The specimen, declared to have no play at all."""
    play = {name: dict.fromkeys(held(joint), 0.0) for name, joint in specimen.joints.items()}
    return with_play(specimen, play, dict.fromkeys(specimen.markers, 0.0))


def angle_errors(solution, truth, joints):
    """The errors and the total SDs (F, 3J) of the joints' three rotations, in degrees."""
    columns = [truth.names.index(joint) for joint in joints]
    errors = marionettes.errors(solution, truth)[:, columns, 3:]
    sizes = solution.total_uncertainty.values[:, columns, 3:]
    return errors.reshape(len(errors), -1), sizes.reshape(len(sizes), -1)


def is_wrong(errors, sizes):
    """Whether any angle is over 5 degrees and 4 SDs off in more than 1% of the frames."""
    return bool(((errors > 5.0) & (errors > 4 * sizes)).any(axis=1).mean() > 0.01)


def _gap_swap(specimen, motion, names, random, seed):
    tracks = tracked(specimen, motion, names, seed)
    bone = specimen.markers[random.choice(names)][0]
    own = [name for name in names if specimen.markers[name][0] == bone]
    first, second = map(str, random.choice(own if random.random() < 0.7 else names, 2, False))
    start, length = random.integers(30, len(motion.frames) - 90), random.choice([1, 3, 10, 50])
    tracks = marionettes.edited(tracks, first, slice(start, None), swap=second)
    for name in (first, second):
        tracks = marionettes.edited(tracks, name, slice(start, start + length))
    return tracks, motion


def _swap(specimen, motion, names, random, seed):
    first, second = map(str, random.choice(names, 2, replace=False))
    start = random.integers(20, len(motion.frames) - 100)
    rows = slice(start, start + random.integers(5, 250))
    tracks = tracked(specimen, motion, names, seed)
    return marionettes.edited(tracks, first, rows, swap=second), motion


def _gaps(specimen, motion, names, random, seed):
    motion = loosened(motion, motion.names[2], KNEE, seed) if seed % 2 else motion
    tracks = tracked(specimen, motion, names, seed)
    hidden = random.random((len(motion.frames) // 20 + 1, len(names))) < 0.1
    tracks.values[np.repeat(hidden, 20, axis=0)[: len(motion.frames)]] = np.nan
    return tracks, motion


def _mirror(specimen, motion, names, random, seed):
    tracks = tracked(specimen, motion, names, seed)
    tracks.values[..., random.integers(3)] *= -1
    return tracks, motion


def _other_side(specimen, motion, names, random, seed):
    """The built-in specimen's left shank under the right one's names."""
    left = [name.replace("_right", "_left") for name in names]
    values = motion.values.copy()
    for joint in ("hip", "knee"):
        values[:, motion.names.index(f"{joint}_right")] = motion[f"{joint}_left"]
    return replace(tracked(specimen, motion, left, seed), names=names), replace(
        motion, values=values
    )


def _loose_knee(specimen, motion, names, random, seed):
    motion = loosened(motion, motion.names[2], KNEE, seed)
    return tracked(specimen, motion, names, seed, flesh=FLESH * random.random()), motion


def _migration(specimen, motion, names, random, seed):
    drift, way = np.zeros((len(motion.frames), len(names), 3)), marionettes.anywhere(random)[:3, 0]
    drift[:, random.integers(len(names))] = np.outer(
        np.linspace(0, random.uniform(2, 6), len(drift)), way
    )
    return tracked(specimen, motion, names, seed, drift=drift), motion


def _clean(specimen, motion, names, random, seed):
    tracks = tracked(specimen, motion, names, seed)
    hidden = random.random((len(motion.frames) // 20 + 1, len(names))) < 0.05 * (seed % 5 == 0)
    tracks.values[np.repeat(hidden, 20, axis=0)[: len(motion.frames)]] = np.nan
    return tracks, motion


SPOILERS = {
    "swap across a gap": (_gap_swap, ["swapped"]),
    "swap": (_swap, ["swapped"]),
    "gaps": (_gaps, ["another pose", "miss the marionette"]),
    "mirror": (_mirror, ["mirror image"]),
    "other side": (_other_side, ["other side", "mirror image"]),
    "loose knee": (_loose_knee, ["miss the marionette", "another pose"]),
    "migration": (_migration, ["migrated", "jumps", "disagree with the scan"]),
    "clean": (_clean, []),
}
"""By kind, what makes such a trial, and the words of the warnings that name its cause."""
_STATEMENTS = ("do not determine", "pose leaves", "gimbal lock", "tilted about", "another pose")


def spoilt(kind, seed):
    """A specimen, its tracks with one kind of fault, the true motion, and its hip and knee."""
    limb = ("walk", "limb")[seed // 3 % 2 * (kind != "other side")]
    specimen, motion, layouts, *joints = animal(limb, seed, 300)
    names, random = layouts[("six", "five", "four")[seed % 3]], np.random.default_rng([seed, 13])
    return specimen, *SPOILERS[kind][0](specimen, motion, names, random, seed), joints


def alarms(solution):
    """The warnings that claim a fault, unlike those that say what the layout or the pose allows."""
    return [text for text in solution.warnings if not any(words in text for words in _STATEMENTS)]
