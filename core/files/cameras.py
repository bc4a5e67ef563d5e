"""Calibrated X-ray cameras, and the two MayaCam formats that XMALab exports them in."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import OsteorigError
from ..geometry.arrays import Bools, Floats
from ..geometry.transforms import is_rigid, nearest_rotation, rigid, rotation_from_angles
from .atomic import PathLike, write_text
from .cells import NumberReader, is_number
from .sniffing import find_delimiter, split
from .text import read_text
from .writing import csv_line

MAX_BYTES = 100_000
MAX_PIXELS = 65_536

_FLIP = np.diag([1.0, -1.0, -1.0])
_SECTIONS = {"image size": 2, "camera matrix": 9, "rotation": 9, "translation": 3}
_LENS = "undistortion"


@dataclass(frozen=True, eq=False)
class Camera:
    """A pinhole camera that shows the world point X at the pixel `K (R X + t)`.

    Its x axis points right, y down and z forward. Pixel (0, 0) is the centre of the top left pixel
    of the undistorted image.

    Attributes:
        size: Width and height in pixels.
        intrinsics: K (3, 3), in pixels.
        rotation: R (3, 3), from the world to the camera.
        translation: t (3,), in the calibration object's unit.
    """

    name: str
    size: tuple[int, int]
    intrinsics: Floats
    rotation: Floats
    translation: Floats
    warnings: tuple[str, ...] = ()

    @property
    def centre(self) -> Floats:
        """The X-ray source (3,) in the world."""
        return -self.rotation.T @ self.translation

    @property
    def pose(self) -> Floats:
        """`world_from_camera` (4, 4) for a camera that looks down -Z with Y up, as Blender's do."""
        return rigid(self.rotation.T @ _FLIP, self.centre)

    def scaled(self, scale: float) -> "Camera":
        """The camera in a world whose every length is multiplied."""
        return replace(self, translation=self.translation * scale)

    def depth(self, points: ArrayLike) -> Floats:
        """How far world points (..., 3) lie in front of the source, along the viewing axis."""
        return np.asarray(points, float) @ self.rotation[2] + self.translation[2]

    def project(self, points: ArrayLike) -> Floats:
        """The pixels (..., 2) of world points (..., 3)."""
        seen = (np.asarray(points, float) @ self.rotation.T + self.translation) @ self.intrinsics.T
        with np.errstate(divide="ignore", invalid="ignore"):
            return seen[..., :2] / seen[..., 2:]

    def place(self, pixels: Floats, depth: float) -> Floats:
        """The world points (..., 3) that pixels (..., 2) show at a `depth`."""
        back = np.linalg.inv(self.intrinsics @ self.rotation)
        return self.centre + depth * (pixels @ back[:, :2].T + back[:, 2])

    def sees(self, points: ArrayLike) -> Bools:
        """Whether world points (..., 3) fall inside the image."""
        pixels = self.project(points) + 0.5
        return (self.depth(points) > 0) & ((pixels >= 0) & (pixels <= self.size)).all(axis=-1)


def checked_camera(
    name: str,
    size: ArrayLike,
    intrinsics: Floats,
    rotation: Floats,
    translation: Floats,
    *notes: str,
) -> Camera:
    """A camera from numbers read in a file, unless they cannot be a calibration."""
    width, height = np.asarray(size, float)
    k = intrinsics
    if not all(np.isfinite(part).all() for part in (width, height, k, rotation, translation)):
        fault = "a number is missing"
    elif not all(1 <= side <= MAX_PIXELS and side == int(side) for side in (width, height)):
        fault = f"the image size is {width:g} by {height:g}"
    elif min(k[0, 0], k[1, 1]) <= 0 or k[0, 1] or k[1, 0] or tuple(k[2]) != (0, 0, 1):
        fault = "the camera matrix is not of the form fx,0,cx / 0,fy,cy / 0,0,1"
    elif not 0.5 < k[0, 0] / k[1, 1] < 2 or k[0, 0] < width / 20:
        fault = f"no lens has the focal lengths {k[0, 0]:g} and {k[1, 1]:g} pixels"
    elif np.abs(rotation).max() > 2 or not is_rigid(rigid(rotation), 5e-3):
        fault = "the rotation is not a rotation matrix"
    else:
        return Camera(
            name, (int(width), int(height)), k, nearest_rotation(rotation), translation, notes
        )
    raise OsteorigError(f"Camera '{name}': {fault}. Export the calibration from XMALab again.")


def read_camera(path: PathLike) -> Camera:
    """A MayaCam file of either version. The camera takes the file's name."""
    path = Path(path)
    sections = _sections(path)
    if not sections.keys() & _SECTIONS.keys():
        return _version_1(path, sections[""])
    for title, count in _SECTIONS.items():
        if len(sections.get(title, ())) != count:
            raise OsteorigError(
                f"{path.name} should have {count} numbers under '{title}', but has "
                f"{len(sections.get(title, ()))}. Export the MayaCam file from XMALab again."
            )
    size, intrinsics, rotation, translation = (np.array(sections[title]) for title in _SECTIONS)
    notes = lens_warning(path.stem, sections.get(_LENS, ()))
    return checked_camera(
        path.stem, size, intrinsics.reshape(3, 3), rotation.reshape(3, 3), translation, *notes
    )


def write_camera(path: PathLike, camera: Camera) -> Path:
    """Write a MayaCam 2 file."""
    blocks = (
        np.array([camera.size]),
        camera.intrinsics,
        camera.rotation,
        camera.translation[:, None],
    )
    parts = (
        "\n".join([title, *map(csv_line, rows)])
        for title, rows in zip(_SECTIONS, blocks, strict=True)
    )
    return write_text(path, "\n\n".join(parts) + "\n")


def lens_warning(name: str, coefficients: ArrayLike) -> list[str]:
    """A warning if a camera has lens distortion, which a pinhole cannot show."""
    if not np.any(coefficients):
        return []
    return [f"Camera '{name}' has lens distortion. It matches undistorted images only."]


def _sections(path: Path) -> dict[str, list[float]]:
    """The numbers under each known title; those before any title are under ''."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise OsteorigError(
            f"{path.name} is over the limit of {MAX_BYTES // 1000} kB, so it is no MayaCam. Choose "
            "the small calibration files that XMALab exports, one for each camera."
        )
    lines = read_text(path).split("\n")
    delimiter = find_delimiter([line for line in lines if line.strip()] or [""])
    rows = [[cell.strip() for cell in split(line, delimiter) if cell.strip()] for line in lines]
    number = NumberReader((cell for row in rows for cell in row), delimiter)
    sections: dict[str, list[float]] = {"": []}
    current = ""
    for line, row in enumerate(rows, 1):
        title = " ".join(" ".join(row).casefold().split())
        if title in (*_SECTIONS, _LENS):
            if title in sections:
                raise OsteorigError(
                    f"{path.name}, row {line}: '{title}' appears twice. Keep one camera to a file."
                )
            current = title
            sections[current] = []
        elif sum(map(is_number, row[:3])) >= (1 if current else 2 if len(row) == 3 else len(row)):
            for column, cell in enumerate(row, 1):
                try:
                    sections[current].append(number(cell))
                except ValueError as error:
                    raise OsteorigError(
                        f"{path.name}, row {line}, column {column}: {error}"
                    ) from None
    return sections


def _version_1(path: Path, numbers: list[float]) -> Camera:
    if len(numbers) != 15 or not numbers[11] < 0 or not np.isfinite(numbers).all():
        raise OsteorigError(
            f"{path.name} is not a MayaCam file: it has neither the titles of version 2 ('image "
            "size', 'camera matrix') nor the five rows of three numbers of version 1 (it has "
            f"{np.isfinite(numbers).sum()} numbers). In XMALab, export MayaCams 2.0."
        )
    centre, angles, _, (across, up, focal), (_, width, height) = np.reshape(numbers, (5, 3))
    notes = [
        f"{path.name} is a MayaCam 1 file, which keeps only the mean of the two focal lengths. "
        "Images may be off by a few pixels at their edges; MayaCam 2 is exact."
    ]
    if width == height == 0:
        width = height = 1024
        notes.append(f"{path.name} states no image size, so 1024 by 1024 is assumed, as in Maya.")
    intrinsics = np.array([[-focal, 0, across - 1], [0, -focal, height - up], [0, 0, 1]])
    rotation = _FLIP @ rotation_from_angles(angles).T
    return checked_camera(
        path.stem, (width, height), intrinsics, rotation, -rotation @ centre, *notes
    )
