"""Why a bone was not found, or may be found wrongly: in words."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import OsteorigError, listing
from ..geometry.arrays import Floats
from ..geometry.transforms import apply
from ..progress import Steps
from .filters import clear_around
from .fitter import COARSE, MIDDLE, Fit, Fitter, Shot
from .radiograph import Radiograph
from .rivals import RIVAL, SURE, challenge
from .snapping import LEAST_SCORE, Found, capture, solid_or_hollow

_OPAQUE, _STEEP = 0.2, 3.0  # A share of white, and a ratio of brightness across an edge.
_LONGEST_BEAD = 10  # Working pixels at the middle resolution.


def not_found(fitter: Fitter, shot: Shot, found: Found, bone: str, rough: Floats) -> str:
    """Why a bone was not found from its rough pose, and what to do."""
    opening = f"{bone} was not found in frame {shot.frame}"
    if blind := fitter.blind(shot, bone, rough):
        return (
            f"{opening}: as posed, it is outside the view of {listing(blind)}. Pose it over its "
            "shadow. If it is far off, check that the cameras and the bones are in one unit."
        )
    if metal := metal_warning(fitter, shot, {bone: rough}):
        return f"{opening}. {metal}"
    score = found.failed.get(bone, 0.0)
    if not score:
        return f"{opening}: there the images are black or burnt out. Key another frame."
    why = (
        f"it scores {max(score, 0):.2f}, and needs {LEAST_SCORE}"
        if score < LEAST_SCORE
        else "no one place matches clearly"
    )
    return (
        f"{opening}: {why}. Pose it closer in both views, in a frame where it shows clearly. Check "
        "that the images are undistorted, that the mesh is of this bone, and that its joints and "
        "beads allow the pose."
    )


def check_images(fitter: Fitter, shot: Shot, start: Fit, bone: str, score: float) -> None:
    """Refuse images that a bone matches far better than `score` as negatives, or exchanged."""
    model, pairs = fitter.models[bone], zip(shot.images, shot.images[::-1], strict=True)
    readings = {
        "These images show bone bright. Export them with bone dark, as it is filmed.": [
            image.negative() for image in shot.images
        ],
        "Each camera seems to have the other's images. Exchange them.": [
            replace(theirs, camera=ours.camera) for ours, theirs in pairs
        ],
    }
    for message, images in readings.items():
        other = replace(shot, images=images)
        fit = (
            solid_or_hollow(fitter, other, start, bone)
            if model.wall
            else capture(fitter, other, start, [bone])
        )
        fitter.models[bone] = model
        if fit.score(bone) > max(1.5 * score, SURE):
            raise OsteorigError(message)


def metal_warning(fitter: Fitter, shot: Shot, poses: dict[str, Floats]) -> str:
    """A warning if something opaque and larger than a bead lies over any of these bones."""
    bones = [
        name
        for name, pose in poses.items()
        if any(_has_metal(image, fitter, name, pose) for image in shot.images)
    ]
    text = (
        f"Something opaque, such as metal, lies over {listing(bones)}. It does not fit the model "
        "of a bone, and can put the match off by several degrees. Use beads there, or pose by eye."
    )
    return text * bool(bones)


def _has_metal(image: Radiograph, fitter: Fitter, bone: str, pose: Floats) -> bool:
    """Whether a long, steep edge of something nearly black lies within the field, on a bone."""
    from scipy import ndimage

    model = fitter.models[bone]
    step = MIDDLE * model.step
    light = image.light(step, image.extent(step))
    dark, _ = ndimage.label(light < _OPAQUE / _STEEP)
    outside = np.isin(dark, np.r_[dark[[0, -1]].ravel(), dark[:, [0, -1]].ravel()]) & (dark > 0)
    low, high = ndimage.minimum_filter(light, 3), ndimage.maximum_filter(light, 3)
    steep = (low < _OPAQUE) & (high > _STEEP * low + 0.02) & ~ndimage.maximum_filter(outside, 9)
    places = apply(pose, model.cloud(COARSE * model.step).places.T)
    x, y = (image.camera.project(places[image.camera.sees(places)]) / step).astype(int).T
    near = np.zeros(np.add(light.shape, 1), bool)
    near[y, x] = True
    beads = [*fitter.chain.specimen.segments[bone].markers.values()]
    beads_at = image.camera.project(apply(fitter.of_mesh(bone, pose), np.reshape(beads, (-1, 3))))
    clear_around(near, beads_at / step, _LONGEST_BEAD / 2 + 2)
    edges, _ = ndimage.label(steep & ndimage.maximum_filter(near[:-1, :-1], 5))
    spans = (own.stop - own.start for box in ndimage.find_objects(edges) for own in box or ())
    return max(spans, default=0) > _LONGEST_BEAD


def mirror_warning(fitter: Fitter, shot: Shot, start: Fit, bone: str, score: float) -> Steps[str]:
    """A warning if a bone's mirror image does better from a start than the bone's `score`."""
    model = fitter.models[bone]
    try:
        fitter.models[bone] = model.mirrored()
        verdict = yield from challenge(
            fitter, shot, capture(fitter, shot, start, [bone]), bone, thorough=True
        )
    finally:
        fitter.models[bone] = model
    better = RIVAL**0.5 * verdict.fit.score(bone)
    # A symmetrical bone is its own mirror image.
    if better < max(score, SURE) or better < capture(fitter, shot, verdict.fit, [bone]).score(bone):
        return ""
    return (
        f"The mirror image of {bone} matches the X-rays better than {bone} does, so it is not "
        "tracked. Check its side, and the order of a CT stack's pages: a negative voxel size "
        "reverses them."
    )
