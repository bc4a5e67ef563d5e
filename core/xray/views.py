"""Seeing through a calibrated camera: its lens, where its image hangs, and which frame is which."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import OsteorigError
from ..files.atomic import PathLike
from ..files.cameras import Camera
from ..geometry.arrays import Floats

STILLS = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp")
MOVIES = (".avi", ".mp4", ".mov", ".mkv", ".mpg", ".mpeg", ".webm")


@dataclass(frozen=True)
class Lens:
    """K in a renderer's terms. Lengths are in image widths, with y up, and pixels may be oblong."""

    focal: float
    shift: tuple[float, float]
    pixel_aspect: tuple[float, float]


def lens_of(camera: Camera) -> Lens:
    """The settings with which a render of `camera.size` has the camera's own pixels."""
    (fx, _, cx), (_, fy, cy), _ = camera.intrinsics.tolist()
    x, y = (-in_frame(camera, np.array([cx, cy]))).tolist()
    return Lens(fx / camera.size[0], (x, y), (max(1.0, fy / fx), max(1.0, fx / fy)))


def in_frame(camera: Camera, pixels: Floats) -> Floats:
    """Pixels (..., 2) as offsets from the image's middle, in image widths, with y up."""
    middle = (np.array(camera.size) - 1) / 2
    tall = camera.intrinsics[0, 0] / camera.intrinsics[1, 1]
    return (pixels - middle) * np.array([1.0, -tall]) / camera.size[0]


def image_plane(camera: Camera, distance: float) -> tuple[Floats, Floats]:
    """The centre (3,) and the width and height (2,) of the image, hung `distance` from the source.

    The centre is in the axes of `camera.pose`.
    """
    lens = lens_of(camera)
    centre = np.array([*lens.shift, -lens.focal]) * distance / lens.focal
    return centre, np.array(camera.size) * distance / np.diag(camera.intrinsics)[:2]


def check_image_size(camera: Camera, size: tuple[int, int], source: str) -> list[str]:
    """Refuse images of another shape than the calibration's, and warn of resized ones."""
    if size == camera.size:
        return []
    found = (
        f"{source} is {size[0]} by {size[1]} pixels, but '{camera.name}' was calibrated at "
        f"{camera.size[0]} by {camera.size[1]}."
    )
    if abs(size[0] * camera.size[1] / camera.size[0] - size[1]) > 1:
        raise OsteorigError(f"{found} Use that camera's undistorted export, uncropped.")
    return [f"{found} It is scaled to fit, which is right only if it was resized, not cropped."]


@dataclass(frozen=True)
class Footage:
    """A movie, or a run of numbered images.

    Attributes:
        numbers: The numbers in the images' names, rising; empty for a movie or a lone still.
        files: Every file, in that order.
    """

    files: tuple[Path, ...]
    numbers: tuple[int, ...] = ()

    @property
    def path(self) -> Path:
        """The movie, or the first image."""
        return self.files[0]

    @property
    def first_frame(self) -> int:
        """The trial's frame for the first image: its number, but 1 where the count starts at 0."""
        return max(self.numbers[0], 1) if self.numbers else 1

    @property
    def warnings(self) -> list[str]:
        """What could put the images out of step with a trial."""
        if not self.numbers:
            return []
        notes = []
        if self.numbers[0] != 1:
            notes.append(
                f"The first image is {self.path.name}, and is shown at frame {self.first_frame}. "
                "If that is wrong, change First Frame."
            )
        if missing := self.numbers[-1] - self.numbers[0] + 1 - len(self.numbers):
            notes.append(f"The sequence lacks {missing} images. Their frames stay blank.")
        return notes


def find_footage(path: PathLike) -> Footage:
    """The footage of a movie file, of any one image of a sequence, or of a folder of images."""
    path = Path(path)
    if path.is_dir():
        stills = (p for p in path.iterdir() if p.suffix.lower() in STILLS and p.name[0] != ".")
        path = min(stills, default=path)
    if not path.is_file() or path.suffix.lower() not in STILLS + MOVIES:
        raise OsteorigError(
            f"{path} is no image or movie that Blender can show. In XMALab, export the undistorted "
            f"trial images, then choose one of them ({', '.join(STILLS)}) or a movie."
        )
    parts = re.fullmatch(r"(.*?)([0-9]{1,7})([^0-9]*)", path.stem)
    if path.suffix.lower() in MOVIES or not parts:
        return Footage((path,))
    if len(parts[2]) == 1 and re.search(r"(?i)cam(era)?[_ -]?$", parts[1]):
        if (
            re.search(r"[0-9]{3}", parts[1])
            and len([*path.parent.glob(f"*{parts[2]}{path.suffix}")]) > 1
        ):
            raise OsteorigError(
                f"The last number in {path.name} is the camera's. Rename the images so that the "
                "frame's comes last, as in cam1.0001.tif."
            )
        return Footage((path,))
    pattern = re.compile(f"{re.escape(parts[1])}([0-9]{{1,7}}){re.escape(parts[3] + path.suffix)}")
    found = {int(m[1]): p for p in path.parent.iterdir() if (m := pattern.fullmatch(p.name))}
    numbers = tuple(sorted(found)) if len(found) > 1 else ()
    return Footage(tuple(found[number] for number in numbers) or (path,), numbers)
