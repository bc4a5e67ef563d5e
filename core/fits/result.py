"""What a fit returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..geometry.arrays import Floats
from ..geometry.transforms import line_angle

SHAPES = ("sphere", "cylinder", "plane")


@dataclass(frozen=True, eq=False)
class Regrown:
    """A fit's centroid and axis when its patch is grown again, from other seeds or tolerance."""

    centroid: Floats
    axis: Floats | None


@dataclass(frozen=True, eq=False)
class Fit:
    """A shape fitted to a patch, in the patch's coordinates and unit.

    Attributes:
        shape: "sphere", "cylinder" or "plane".
        centroid: A sphere's centre; the point of a cylinder's axis midway along the patch; the
            area-weighted centroid of a plane's patch.
        axis: A cylinder's unit axis or a plane's unit normal; None for a sphere.
        radius: None for a plane.
        rms: The area-weighted root mean square distance from the patch to the shape.
        area: The patch's area.
        patch_centre: The patch's area-weighted centroid.
        extent: A cylinder's length; for the other shapes, the patch's width.
        centroid_sd: One standard deviation of the centroid along its worst direction.
        axis_sd: One standard deviation of the axis or normal, in degrees.
        radius_sd: One standard deviation of the radius.
        warnings: Why the patch may not pin the shape down, with the remedy.
        regrown: Empty unless the patch, or the template that it came from, was grown from seeds.
    """

    shape: str
    centroid: Floats
    axis: Floats | None
    radius: float | None
    rms: float
    area: float
    patch_centre: Floats
    extent: float
    centroid_sd: float = 0.0
    axis_sd: float | None = None
    radius_sd: float | None = None
    warnings: tuple[str, ...] = ()
    regrown: tuple[Regrown, ...] = ()

    @property
    def centroid_spread(self) -> float | None:
        """How far the centroid moves when the patch is regrown; None if it was not."""
        return spread([np.linalg.norm(own.centroid - self.centroid) for own in self.regrown])

    @property
    def axis_spread(self) -> float | None:
        """The same for the axis or normal, in degrees."""
        axes = [own.axis for own in self.regrown if own.axis is not None]
        return spread([line_angle(own, np.asarray(self.axis)) for own in axes])


def spread(changes: Sequence[Any]) -> float | None:
    """The second largest of the changes from regrowing, since one click may be plainly astray."""
    return float(sorted(changes)[-2:][0]) if len(changes) else None
