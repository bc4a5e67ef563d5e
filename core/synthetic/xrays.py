"""Simulated biplanar X-ray video of the built-in specimen's walk, for learning to rotoscope."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..files.atomic import PathLike, replacing
from ..files.bodies import write_bodies
from ..files.cameras import Camera, write_camera
from ..files.points import write_points
from ..geometry.arrays import Floats
from ..geometry.mesh import Mesh, join_meshes
from ..geometry.transforms import apply, normalised
from ..xray.radiograph import radiograph
from .motion import SimulatedTrial, walking_trial
from .specimen import synthetic_specimen

RATE = 30.0
FRAMES = 33
IMAGE_SIZE = (720, 720)

# From the animal toward each X-ray source: two oblique views of its right side.
_SOURCES = ((-0.55, 1.0, 0.1), (0.8, 0.8, 0.6))
_DISTANCE = 900.0


@dataclass(frozen=True, eq=False)
class XrayTrial:
    """One stride, in millimetres, and the two cameras that film it."""

    trial: SimulatedTrial
    cameras: tuple[Camera, ...]

    def image(self, camera: int, row: int) -> Floats:
        """Brightness (H, W) from 0 to 1 of the trial's row of that index, top row first."""
        bodies = self.trial.bodies
        bones = join_meshes(mesh.transformed(bodies[name][row]) for name, mesh in _bones().items())
        return radiograph(
            self.cameras[camera],
            bones,
            self.trial.markers.values[row],
            synthetic_specimen().specimen.size,
            np.random.default_rng([camera, row]),
        )

    def write(self, folder: PathLike) -> Iterator[float]:
        """Write the files that a lab would have, yielding the share done after each image.

        Each camera gets a MayaCam file and a folder of images, as `paths` names them. The beads'
        tracks go in `points.csv` and the true poses in `true_bodies.csv`.
        """
        from matplotlib.image import imsave

        write_points(Path(folder) / "points.csv", self.trial.markers)
        write_bodies(Path(folder) / "true_bodies.csv", self.trial.bodies)
        frames = self.trial.bodies.frames
        for index, camera in enumerate(self.cameras):
            write_camera(self.paths(folder, index)[0], camera)
            for row, frame in enumerate(frames):
                grey = (255 * self.image(index, row)).round().astype(np.uint8)
                encoded = io.BytesIO()
                imsave(encoded, np.dstack([grey] * 3), format="jpeg", pil_kwargs={"quality": 90})
                with replacing(self.paths(folder, index, frame)[1]) as scratch:
                    scratch.write_bytes(encoded.getvalue())
                yield (index + (row + 1) / len(frames)) / len(self.cameras)

    def paths(self, folder: PathLike, camera: int, frame: int = 1) -> tuple[Path, Path]:
        """A camera's MayaCam file, and one frame's image."""
        name = self.cameras[camera].name
        return Path(folder) / f"{name}.txt", Path(folder) / name / f"{name}_UND.{frame:04d}.jpg"


@lru_cache(maxsize=1)
def xray_trial(*, frames: int = FRAMES, size: tuple[int, int] = IMAGE_SIZE) -> XrayTrial:
    """The built-in specimen's walk, seen whole by two cameras with images of `size` pixels."""
    trial = walking_trial(frames=frames, rate=RATE)
    points = np.concatenate(
        [
            apply(trial.bodies[name][:, None], mesh.vertices[::20]).reshape(-1, 3)
            for name, mesh in _bones().items()
        ]
    )
    cameras = (aimed_camera(f"cam{n}", way, points, size) for n, way in enumerate(_SOURCES, 1))
    return XrayTrial(trial, tuple(cameras))


@cache
def _bones() -> dict[str, Mesh]:
    return {name: join_meshes(held.values()) for name, held in synthetic_specimen().meshes.items()}


def aimed_camera(
    name: str, toward: tuple[float, ...], points: Floats, size: tuple[int, int]
) -> Camera:
    """An upright camera whose round field just holds `points` (N, 3)."""
    forward = -normalised(toward)
    right = normalised(np.cross(forward, (0.0, 0.0, 1.0)))
    rotation = np.array([right, np.cross(forward, right), forward])
    centre = (points.min(axis=0) + points.max(axis=0)) / 2 - _DISTANCE * forward
    seen = (points - centre) @ rotation.T
    focal = 0.48 / np.linalg.norm(seen[:, :2] / seen[:, 2:] / size, axis=1).max()
    intrinsics = np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]])
    return Camera(name, size, intrinsics, rotation, -rotation @ centre)
