"""How far a segment's ACSs may be from where its patches put them."""

from collections.abc import Iterator

import numpy as np

from ..fits.result import Fit
from ..geometry.arrays import Floats
from ..geometry.transforms import invert, normalised, rigid
from ..geometry.twists import adjoint, rigid_motions
from .features import axes_of, points_of
from .specimen import Segment, Specimen

_STEP = 1e-4  # Of one SD.


def axes_errors(specimen: Specimen, name: str) -> dict[str, Floats]:
    """By ACS of a segment, its twist (6, K) in its own frame for one SD of each of K errors.

    The errors are independent, and the same K for every ACS. Turns are in radians.
    """
    segment, moves = specimen.segments[name], drift(specimen, name)
    return {
        axes: np.hstack([own, adjoint(invert(segment.axes[axes])) @ moves])
        for axes, own in fit_errors(segment).items()
    }


def drift(specimen: Specimen, name: str) -> Floats:
    """The twists (6, K), in mesh coordinates, by which a bone may lie off its calibrated joints.

    A calibration places joints against beads, and cannot show a motion of the bone that moves none
    of its own. Only the anatomy limits that: each joint's centre and axis are taken to be right to
    within the standard's default play.
    """
    from scipy.linalg import null_space

    segment, usual, size = specimen.segments[name], specimen.definition.play, specimen.size
    ends = [j for j in specimen.joints.values() if j.parent and name in (j.parent, j.child)]
    used = [joint.functional.markers for joint in ends if joint.functional]
    if not used:
        return np.zeros((6, 0))
    centres = np.array(
        [(specimen.mobile if j.child == name else specimen.fixed)(j)[:3, 3] for j in ends]
    )
    twists = adjoint(rigid(np.eye(3), centres.mean(axis=0))) * np.repeat([1.0, size], 3)
    if beads := [at for bead, at in segment.markers.items() if any(bead in own for own in used)]:
        twists = twists @ null_space(rigid_motions(np.array(beads)) @ twists, 1e-3)
    shifts = rigid_motions(centres) / max(usual.translation * size, 1e-9 * size)
    limits = np.vstack([shifts, np.eye(6)[:3] / np.radians(max(usual.rotation, 1e-6))]) @ twists
    return twists @ np.linalg.cholesky(np.linalg.inv(limits.T @ limits))


def fit_errors(segment: Segment) -> dict[str, Floats]:
    """The part of `axes_errors` that is of the fits' centroids and axes; 0 for other ACSs."""
    points, directions = points_of(segment), axes_of(segment)
    errors = [(name, *each) for name, fit in segment.fits.items() for each in _errors(fit, segment)]
    for name in {name for name, _, _ in errors}:
        shifts, tilts = np.stack([np.multiply(own, n == name) for n, *own in errors], axis=1)
        points[name] = points[name] + _STEP * shifts
        if name in directions:
            directions[name] = directions[name] + _STEP * tilts
    found: dict[str, Floats] = {name: np.zeros((6, len(errors))) for name in segment.axes}
    for name, rule in segment.rules.items():
        if (rule.points | rule.directions) & {name for name, _, _ in errors}:
            before = rule.evaluate(points_of(segment), axes_of(segment))
            change = invert(before) @ rule.evaluate(points, directions) / _STEP
            found[name] = change[:, [2, 0, 1, 0, 1, 2], [1, 2, 0, 3, 3, 3]].T
    return found


def _errors(fit: Fit, segment: Segment) -> Iterator[tuple[Floats, Floats]]:
    """Shifts of the centroid and changes of the axis: the fit's own SD, and that of regrowing."""
    shift = min(np.hypot(fit.centroid_sd, fit.centroid_spread or 0.0), segment.length / 2)
    for along in np.eye(3):
        yield shift * along, np.zeros(3)
    if fit.axis is not None:
        tilt = np.radians(min(np.hypot(fit.axis_sd or 0.0, fit.axis_spread or 0.0), 45.0))
        across = normalised(np.cross(fit.axis, np.eye(3)[np.abs(fit.axis).argmin()]))
        for way in (across, np.cross(fit.axis, across)):
            yield np.zeros(3), tilt * way
