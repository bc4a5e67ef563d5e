"""Grow a patch from a few seed faces over the surface that fits a sphere, cylinder or plane."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import OsteorigError, unknown
from ..fits.result import SHAPES
from ..geometry.arrays import Bools, Ints
from ..geometry.mesh import Mesh
from .guess import FEWEST, Guess, fitting, refitted, uncrossed
from .search import DEFAULT_TOLERANCE, SETTLE_CELLS, at_tolerance, rivals, winner
from .seeds import Ground, Site, checked_faces, ground_of
from .surfels import Scan

BORDER_CELLS = 24  # to the shape's size
TIGHTEN, LEAST_SHARE = 50.0, 0.05


def grow_patch(
    mesh: Mesh,
    seeds: ArrayLike,
    shape: str,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    exclude: ArrayLike | None = None,
    reach: float | None = None,
) -> Ints:
    """The sorted numbers of the seeds, and of the faces around them that lie on one shape.

    The shape's size need not be known. The patch spreads only through shared edges and over faces
    that face the way the shape does, so it stays off inner shells and the far side of a thin wall.
    It stops at ridges and grooves. A turned, scaled or mirrored mesh gives the same faces.

    Args:
        mesh: A bone, or several joined where a patch spans them.
        seeds: Face numbers, at least one on each separate part: one on each condyle, say.
        shape: "sphere", "cylinder" or "plane".
        tolerance: How far a face may lie from the shape, as a share of its radius (of half the
            patch's width, for a plane), from 0.005 to 0.5. On a surface much truer than that, the
            limit tightens by itself, still in proportion to this value.
        exclude: Faces to keep away from. The patch takes nothing that is nearer to one of them,
            over the surface, than to a seed.
        reach: How far from the nearest seed it may go, in the mesh's unit.

    Raises:
        OsteorigError: If there is no seed, or the surface around the seeds is not of that shape.
    """
    return Growth(Scan(mesh), seeds, shape, exclude).faces(tolerance, reach)


@dataclass(frozen=True, eq=False)
class Grown:
    """Which faces (T,) lie on a shape, whether or not the seeds do, and the shape's size."""

    chosen: Bools
    size: float


class Growth:
    """The search from one set of seeds, after which any tolerance and reach are quick to try.

    `hollow` says whether the surface is a socket or convex, if that is known.
    """

    def __init__(
        self,
        scan: Scan,
        seeds: ArrayLike,
        shape: str,
        exclude: ArrayLike | None = None,
        hollow: bool | None = None,
    ) -> None:
        if shape not in SHAPES:
            raise unknown("shape", shape, SHAPES)
        self.scan, self.shape = scan, shape
        self.seeds = checked_faces(scan.mesh, seeds, "seed")
        self.exclude = checked_faces(scan.mesh, () if exclude is None else exclude, "keep-out seed")
        if not len(self.seeds):
            raise OsteorigError("There is no seed. Select a face or two on the joint surface.")
        if len(np.intersect1d(self.seeds, self.exclude)):
            raise OsteorigError("A face is both a seed and kept out. Move one of the two.")
        self.ground = ground_of(scan, self.seeds, self.exclude, hollow)
        self._rivals: dict[int, list[Guess]] = {}

    def faces(self, tolerance: float = DEFAULT_TOLERANCE, reach: float | None = None) -> Ints:
        """The sorted numbers of the patch's faces. See `grow_patch`."""
        return self.with_seeds(self.surface(self.ground, tolerance, reach))

    def with_seeds(self, grown: Grown) -> Ints:
        """The sorted numbers of the faces that grew, and of the seeds."""
        chosen = grown.chosen.copy()
        chosen[self.seeds] = True
        return np.flatnonzero(chosen)

    def surface(self, ground: Ground, tolerance: float, reach: float | None) -> Grown:
        """What grows from the seeds' own ground, or from that of seeds near them."""
        _check(tolerance, reach)
        chosen, size = np.zeros(len(self.scan.mesh.faces), bool), 0.0
        # The facets of one plane's patch seldom lie in one plane, so each grows by itself.
        count = len(ground.faces)
        for part in [[n] for n in range(count)] if self.shape == "plane" else [list(range(count))]:
            if chosen[self.ground.faces[part[0]]]:
                continue
            if part[0] not in self._rivals:
                self._rivals[part[0]] = rivals(self.ground.of(part), self.shape)
            own, known = replace(ground.of(part), reach=reach or np.inf), self._rivals[part[0]]
            same = ground is self.ground and reach is None
            best = next(iter(known), None) if same else winner(known, own)
            if best := best and at_tolerance(best, own, tolerance):
                chosen[_faces_on(best, own, tolerance)], size = True, max(size, best.size)
        chosen[self.exclude] = False
        if np.count_nonzero(chosen) < FEWEST:
            wider = "raise the tolerance" if reach is None else "raise the tolerance or the reach"
            raise OsteorigError(
                f"The surface around the seeds is not like a {self.shape}. Put the seeds near the "
                f"middle of the joint surface, {wider}, or select the faces by hand."
            )
        return Grown(chosen, size)


def _check(tolerance: float, reach: float | None) -> None:
    if not 0.005 <= tolerance <= 0.5:
        raise OsteorigError(
            f"The tolerance is {tolerance:g}. Give a share of the radius from 0.005 to 0.5, such "
            f"as {DEFAULT_TOLERANCE:g}."
        )
    if reach is not None and not reach > 0:
        raise OsteorigError(f"The reach is {reach:g}. Give a length above 0, or leave it out.")


def _faces_on(guess: Guess, ground: Ground, tolerance: float) -> Ints:
    """The mesh's faces on the shape: coarse surfels find the creases, and fine ones the border."""
    scan, size = ground.scan, guess.size
    finest = max(size / BORDER_CELLS, min(scan.whole.cell, size / SETTLE_CELLS))
    coarse, fine = (
        ground.site(scan.around(guess.centre[None], 1.2 * guess.reach, cell))
        for cell in (size / SETTLE_CELLS, finest)
    )
    fits = fitting(guess, coarse, tolerance)[0]
    if not fits.any():
        return np.empty(0, np.int64)
    reached = uncrossed(guess, coarse, fits, guess.creased(coarse.part, fits))
    reached = coarse.part.widened(reached) & (reached | ~fits)
    within = fine.part.among(coarse.part, reached)
    fits, distance, tilt, _ = fitting(guess, fine, tolerance)
    chosen = fine.joined(fits & within, size) & (np.abs(distance) < tolerance * size) & (tilt < 0.8)
    return fine.part.faces(_tightened(guess, fine, chosen, tolerance))


def _tightened(guess: Guess, site: Site, chosen: Bools, tolerance: float) -> Bools:
    """A surface that is much truer than the tolerance ends where it stops being so."""
    if np.count_nonzero(chosen) < FEWEST:
        return chosen
    points, areas = site.part.points[chosen], site.part.areas[chosen]
    for _ in range(8):
        off = np.abs(guess.surface.distances(points))
        tight = tolerance * (TIGHTEN * np.median(off) + LEAST_SHARE * guess.size)
        if tight >= tolerance * guess.size or np.count_nonzero(off < tight) < FEWEST:
            return chosen
        kept = areas * np.maximum(1.0 - (off / tight) ** 2, 0.0) ** 2
        guess = replace(guess, surface=refitted(guess, points, kept))
    return site.joined(
        chosen & (np.abs(guess.surface.distances(site.part.points)) < tight), guess.size
    )
