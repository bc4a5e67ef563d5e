"""The ostrich, the Tyrannosaurus and two people's legs as recipes, with model-labelled patches.

No label comes from growing. The ostrich's are its example's face lists. The others are the faces
within some distance of a point that face some way; each rule was checked in a render, and no
anatomist has seen them. The people's points are placed in STAPLE's frames.
"""

import json
import runpy
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from osteorig.core import Mesh, fit_shape, read_mesh, read_recipe
from osteorig.core.anatomy.recipe import Recipe, SegmentInput
from osteorig.core.geometry.arrays import Bools, Floats, Ints
from osteorig.core.geometry.mesh import join_meshes
from osteorig.core.geometry.topology import neighbours, pieces
from osteorig.core.geometry.transforms import invert, normalised

SIDES = {"right": 1.0, "left": -1.0}
PEOPLE = ("TLEM2_MRI", "ICL_MRI")
X, Y, Z = np.eye(3)


def within(bone: Mesh, point: ArrayLike, reach: ArrayLike) -> Bools:
    """The faces in an ellipsoid."""
    return np.linalg.norm((bone.centres - point) / reach, axis=1) < 1


def outward(bone: Mesh, point: ArrayLike, axis: Floats | None = None) -> Floats:
    """How squarely each face looks away from a point, or from a line through it: -1 to 1."""
    offsets = bone.centres - point
    if axis is not None:
        offsets -= np.outer(offsets @ axis, axis)
    return np.sum(normalised(offsets) * bone.normals, axis=1)


def ostrich(data: Path) -> Recipe:
    example = Path(__file__).parents[1] / "examples" / "ostrich" / "ostrich_recipe.py"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ostrich.toml"
        text = runpy.run_path(str(example))["recipe_text"](data / "ostrich")
        path.write_text(text, encoding="utf-8")
        recipe = read_recipe(path)
    right = {name: given for name, given in recipe.segments.items() if "left" not in name}
    return replace(recipe, segments=right, joints={})


def tyrannosaurus(data: Path) -> Recipe:
    """The pelvis and the right limb. X is forward, Y up and Z right, in metres."""

    def bones(*names: str) -> Mesh:
        return join_meshes(read_mesh(data / "tyrannosaurus/meshes" / f"{n}.ply") for n in names)

    def segment(bone: Mesh, **patches: Bools) -> SegmentInput:
        return SegmentInput({n: [bone.subset(p)] for n, p in patches.items()}, surface=bone)

    girdle = [f"{name}_{side}" for side in SIDES for name in ("ilium", "pubis", "ischium")]
    pelvis, femur = bones(*girdle, "vertebrae_sacral"), bones("femur_right")
    crus, foot = bones("tibia_right", "fibula_right"), bones("tarsometatarsus_right")
    toe = bones("toe_03_a_right")
    sacral = np.arange(len(pelvis.faces)) >= len(bones(*girdle).faces)
    sockets = {
        f"acetabulum_{side}": ~sacral
        & within(pelvis, (0.12, -0.26, 0.2 * sign), (0.23, 0.23, 0.13))
        & (outward(pelvis, (0.12, -0.26, 0.22 * sign)) < -0.7)
        for side, sign in SIDES.items()
    }
    spine, head, knee = (0, -0.17, 0), (0.07, -0.25, 0.28), (0.31, -1.27, 0.48)
    ankle, ball, tip = (-0.02, -2.29, 0.47), (-0.2, -2.88, 0.48), (-0.27, -3.11, 0.49)
    segments = {
        "pelvis": segment(
            pelvis,
            **sockets,
            sacrum=sacral
            & within(pelvis, (0, -0.26, 0), (0.6, 0.12, 0.2))
            & (outward(pelvis, spine, X) > 0.8),
        ),
        "femur_right": segment(
            femur,
            head=within(femur, (0.07, -0.22, 0.2), 0.16) & (outward(femur, head) > 0.8),
            # The lateral condyle is without the tibiofibular crest behind it, as the advice says.
            condyles=(outward(femur, knee, Z) > 0.8)
            & (
                within(femur, (0.3, -1.4, 0.39), (0.16, 0.12, 0.075))
                | within(femur, (0.37, -1.38, 0.57), (0.115, 0.12, 0.075))
            ),
        ),
        "crus_right": segment(
            crus,
            plateau=within(crus, (0.22, -1.35, 0.5), (0.19, 0.08, 0.25))
            & (crus.normals @ Y > 0.75),
            condyles=within(crus, (-0.02, -2.38, 0.47), (0.13, 0.1, 0.3))
            & (outward(crus, ankle, Z) > 0.8),
        ),
        "foot_right": segment(
            foot,
            proximal=(foot.centres[:, 1] > -2.42) & (foot.normals @ Y > 0.85),
            condyle=within(foot, (-0.2, -2.94, 0.48), (0.09, 0.075, 0.075))
            & (outward(foot, ball, Z) > 0.8),
        ),
        "toes_right": segment(
            toe,
            base=(toe.centres[:, 1] > -3.0) & (toe.normals @ normalised([0.45, 0.9, 0]) > 0.7),
            condyles=(toe.centres[:, 1] < -3.105) & (outward(toe, tip, Z) > 0.8),
        ),
    }
    return Recipe("archosaur-hindlimb", "m", segments, name="Tyrannosaurus")


def staple_frames(data: Path, person: str) -> dict[str, Floats]:
    """STAPLE's frames (4, 4) by names such as "knee_r in femur_r": X forward, Y up, Z right."""
    text = (data / "human-legs" / "reference_frames.json").read_text("utf-8")
    return {title: np.array(pose) for title, pose in json.loads(text)[person].items()}


def human(data: Path, person: str) -> Recipe:
    """A pelvis and the legs that were scanned with it, in millimetres."""
    folder, frames, segments = data / "human-legs" / person, staple_frames(data, person), {}
    pelvis = read_mesh(folder / "pelvis_no_sacrum.ply")
    for side, sign in SIDES.items():
        s = side[0]
        if (folder / f"femur_{s}.ply").exists():
            femur, tibia = (read_mesh(folder / f"{name}_{s}.ply") for name in ("femur", "tibia"))
            hip, knee = (frames[f"{joint}_{s} in femur_{s}"] for joint in ("hip", "knee"))
            patches = {"head": _head(femur, hip, sign), "condyles": condyles(femur, knee)}
            segments[f"femur_{side}"] = _segment(femur, patches)
            segments[f"crus_{side}"] = _segment(
                tibia, _facets(tibia, frames[f"knee_{s} in tibia_{s}"], sign)
            )
    return Recipe(
        "mammal-hindlimb", "mm", {"pelvis": _pelvis(pelvis, frames), **segments}, name=person
    )


def condyles(femur: Mesh, knee: Floats) -> Bools:
    """The back and the bottom of both condyles, without the notch."""
    bone = femur.transformed(invert(knee))
    forward, up, right = bone.centres.T
    behind = (forward < 3) & (up < 0.6 * -forward) & (np.abs(right) > 10)
    return behind & within(bone, (0, 0, 0), (32, 32, 90)) & (outward(bone, (0, 0, 0), Z) > 0.85)


def patellar_groove(femur: Mesh, knee: Floats) -> Bools:
    bone = femur.transformed(invert(knee))
    return within(bone, (30, -8, 0), (22, 16, 12)) & (outward(bone, (10, 0, 0), Z) > 0.6)


def to_keep_out(data: Path, recipe: Recipe, segment: str, patch: str) -> list[Ints]:
    """The faces of each surface that a person's patch is advised to keep out."""
    given, s = recipe.segments[segment], segment.partition("_")[2][:1]
    bone = given.surface
    if recipe.name not in PEOPLE or bone is None:
        return []
    if patch == "condyles":
        knee = staple_frames(data, recipe.name)[f"knee_{s} in femur_{s}"]
        return [np.flatnonzero(patellar_groove(bone, knee))]
    if not patch.startswith("facet"):
        return []
    facets = {name: own for name, (own,) in given.patches.items() if name.startswith("facet")}
    middle = np.mean([own.areas @ own.centres / own.areas.sum() for own in facets.values()], axis=0)
    up = staple_frames(data, recipe.name)[f"knee_{s} in tibia_{s}"][:3, 1]
    eminence = within(bone, middle + 6 * up, 9) & (bone.normals @ up > 0)
    return [np.flatnonzero(eminence), *(bone.faces_of(facets[n]) for n in facets if n != patch)]


def clicks(bone: Mesh, faces: Ints, random: np.random.Generator) -> list[int]:
    """One face on each sizeable part of a patch, drawn by area from those off its border."""
    pairs, areas = neighbours(bone.faces[faces]), bone.areas[faces]
    part = pieces(len(faces), pairs)
    odds = areas * ((np.bincount(pairs.ravel(), minlength=len(faces)) >= 3) + 1e-9)
    each = [
        odds * (part == n) for n in np.flatnonzero(np.bincount(part, areas) > 0.08 * areas.sum())
    ]
    return [int(random.choice(faces, p=own / own.sum())) for own in each]


def _segment(bone: Mesh, patches: dict[str, Bools]) -> SegmentInput:
    return SegmentInput({name: [bone.subset(own)] for name, own in patches.items()}, surface=bone)


def _head(femur: Mesh, hip: Floats, sign: float) -> Bools:
    bone = femur.transformed(invert(hip))
    cap = bone.centres @ normalised([0, 0.6, -0.8 * sign]) > -5
    return cap & within(bone, (0, 0, 0), 30) & (outward(bone, (0, 0, 0)) > 0.9)


def _facets(tibia: Mesh, knee: Floats, sign: float) -> dict[str, Bools]:
    """The level faces at each end, without the middle of the plateau."""
    bone = tibia.transformed(invert(knee))
    heights, facing = bone.centres[:, 1], bone.normals[:, 1]
    top = (heights > heights.max() - 20) & (facing > 0.9)
    lateral = sign * (bone.centres[:, 2] - bone.centres[top, 2].mean())
    return {
        "facet_medial": _largest(bone, top & (lateral < -10)),
        "facet_lateral": _largest(bone, top & (lateral > 10)),
        "cochlea": _largest(bone, (heights < heights.min() + 35) & (facing < -0.85)),
    }


def _largest(bone: Mesh, chosen: Bools) -> Bools:
    """The largest connected piece of some faces."""
    pairs = neighbours(bone.faces)
    piece = pieces(len(chosen), pairs[chosen[pairs].all(axis=1)])
    return piece == np.argmax(np.bincount(piece, bone.areas * chosen))


def _pelvis(pelvis: Mesh, frames: dict[str, Floats]) -> SegmentInput:
    """The sockets face the right hip and its mirror image. The spines are the ilia's extremes."""
    middle = frames["ground_pelvis in pelvis"]
    bone, patches, landmarks = pelvis.transformed(invert(middle)), {}, {}
    hip = (invert(middle) @ frames["hip_r in pelvis"])[:3, 3]
    for side, sign in SIDES.items():
        centre = hip * [1, 1, sign]
        for _ in range(5):
            socket = within(bone, centre, 33) & (outward(bone, centre) < -0.88)
            centre = fit_shape("sphere", bone.subset(socket)).centroid
        patches[f"acetabulum_{side}"] = _largest(bone, socket)
        ilium = np.flatnonzero((sign * bone.vertices[:, 2] > 0) & (bone.vertices[:, 1] > -15))
        ends = ilium[np.argsort(bone.vertices[ilium, 0])[[-1, 0]]]
        landmarks[f"ventral_spine_{side}"], landmarks[f"dorsal_spine_{side}"] = pelvis.vertices[
            ends
        ]
    return replace(_segment(pelvis, patches), landmarks=landmarks)


def recipes(data: Path) -> list[Recipe]:
    return [ostrich(data), tyrannosaurus(data), *(human(data, person) for person in PEOPLE)]
