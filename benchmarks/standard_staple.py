"""How far frames on two people's legs lie from STAPLE's: labelled, transferred and grown.

python benchmarks/standard_staple.py DATA_FOLDER [--draws N]

The bones and frames are those of msk-STAPLE (Modenese and Renault 2021), and the patches those of
`real_bones`. Each femur's condyles are transferred to the other person's femora, turned and
scaled at random. They are also grown from random seeds, one on each condyle, with and without
one on the patellar groove to keep out.
"""

import argparse
import time
from itertools import permutations
from pathlib import Path

import numpy as np
import real_bones  # type: ignore[import-not-found]
from scipy.spatial.transform import Rotation

from osteorig.core import Mesh, build_specimen, fit_shape, grow_patch, transfer_patch
from osteorig.core.geometry.arrays import Floats, Ints
from osteorig.core.geometry.transforms import angle_between, line_angle, rigid


def labelled(data: Path, person: str) -> None:
    specimen = build_specimen(real_bones.human(data, person))
    for title, theirs in real_bones.staple_frames(data, person).items():
        joint, bone = title.split(" in ")
        if joint != "ground_pelvis":
            side = "right" if joint.endswith("_r") else "left"
            segment = {"p": "pelvis", "f": f"femur_{side}", "t": f"crus_{side}"}[bone[0]]
            ours = specimen.segments[segment].axes[f"{joint[:-2]}_{side}"]
            apart, turn = np.linalg.norm(ours[:3, 3] - theirs[:3, 3]), angle_between(ours, theirs)
            print(f"{person:10} {title:18} {apart:5.1f} mm {turn:5.1f} degrees")
    print(*specimen.warnings, sep="\n")


def femora(data: Path) -> dict[tuple[str, str], tuple[Mesh, Ints, Floats]]:
    """By person and side: the bone, its labelled condyles, and STAPLE's knee (4, 4)."""
    found = {}
    for person in real_bones.PEOPLE:
        frames = real_bones.staple_frames(data, person)
        for name, given in real_bones.human(data, person).segments.items():
            if name.startswith("femur") and given.surface:
                s = name.removeprefix("femur_")[0]
                faces = given.surface.faces_of(given.patches["condyles"][0])
                found[person, s] = given.surface, faces, frames[f"knee_{s} in femur_{s}"]
    return found


def from_knee(condyles: Mesh, knee: Floats) -> tuple[float, float]:
    """The distance to STAPLE's centre, and the angle to its axis."""
    fit = fit_shape("cylinder", condyles)
    apart = float(np.linalg.norm(fit.centroid - knee[:3, 3]))
    return apart, line_angle(knee[:3, 2], np.asarray(fit.axis))


def main(data: Path, draws: int) -> None:
    for person in real_bones.PEOPLE:
        labelled(data, person)
    bones, random = femora(data), np.random.default_rng(0)
    for first, second in permutations(bones, 2):
        (source, faces, _), (target, _, knee) = bones[first], bones[second]
        turn = Rotation.from_quat(random.normal(size=4)).as_matrix()
        moved = target.transformed(rigid(turn * 10 ** random.uniform(-3, 1), random.normal(size=3)))
        start = time.process_time()
        found = transfer_patch(source, faces, moved, mirror=first[1] != second[1])
        took, (apart, angle) = (
            time.process_time() - start,
            from_knee(target.subset(found.faces), knee),
        )
        print(
            f"{first} to {second}: {apart:.1f} mm, {angle:.1f} degrees, {took:.2f} s",
            *found.warnings,
        )
    for name, (bone, faces, knee) in bones.items():
        groove = np.flatnonzero(real_bones.patellar_groove(bone, knee))
        for keep_out in (True, False):
            errors = []
            for _ in range(draws):
                seeds = real_bones.clicks(bone, faces, random)
                exclude = real_bones.clicks(bone, groove, random) if keep_out else []
                errors.append(
                    from_knee(
                        bone.subset(grow_patch(bone, seeds, "cylinder", exclude=exclude)), knee
                    )
                )
            within = np.all(np.less(errors, (5, 2)), axis=1).sum()
            print(
                f"{name} grown{' with keep-out' * keep_out}: {within} of {draws} within 5 mm and",
                f"2 degrees; median {np.median(errors, 0).round(1)},",
                f"worst {np.max(errors, 0).round(1)}",
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=40)
    arguments = parser.parse_args()
    main(arguments.data, arguments.draws)
