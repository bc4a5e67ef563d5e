"""CPU time to grow and fit a patch on a femur of two million faces, and to fit beside scipy.

The femur is the built-in one, subdivided and roughened.
"""

import time

import numpy as np
import trimesh
from scipy.optimize import least_squares

from osteorig.core.fits.shapes import fit_shape
from osteorig.core.geometry.arrays import Floats
from osteorig.core.geometry.mesh import Mesh
from osteorig.core.patches.grow import grow_patch
from osteorig.core.patches.seeds import faces_at
from osteorig.core.synthetic.specimen import synthetic_specimen

FACES = 2_000_000


def dense(mesh: Mesh) -> Mesh:
    """The mesh with just over `FACES` triangles, and noise of a tenth of their size."""
    vertices, faces = mesh.vertices, mesh.faces
    while len(faces) < FACES:
        largest = np.argsort(-Mesh(vertices, faces).areas)[: (FACES - len(faces)) // 3 + 1]
        vertices, faces = trimesh.remesh.subdivide(vertices, faces, largest)[:2]
    size = np.sqrt(np.median(Mesh(vertices, faces).areas))
    return Mesh(vertices + np.random.default_rng(0).normal(0, 0.1 * size, vertices.shape), faces)


def scipy_sphere(patch: Mesh) -> Floats:
    """The centre from scipy's least squares on the vertices, started at their mean."""

    def errors(values: Floats) -> Floats:
        return np.linalg.norm(patch.vertices - values[:3], axis=1) - values[3]

    start = [*patch.vertices.mean(axis=0), np.ptp(patch.vertices, axis=0).max() / 2]
    return least_squares(errors, start).x[:3]


def main() -> None:
    """Print the times, and how far each fit is from that of the true patch."""
    made = synthetic_specimen()
    femur = dense(made.meshes["femur_right"]["femur_right"])
    print(f"{len(femur.faces):,} faces")
    for name, true in made.specimen.segments["femur_right"].fits.items():
        seeds = faces_at(femur, made.seeds["femur_right"][name]["femur_right"])
        start = time.process_time()
        faces = grow_patch(Mesh(femur.vertices, femur.faces), seeds, true.shape)
        grown = time.process_time()
        patch = femur.subset(faces)
        fit = fit_shape(true.shape, patch)
        print(
            f"{name}: {len(faces):,} faces, grow {grown - start:.2f} s, fit "
            f"{time.process_time() - grown:.2f} s, centroid off by "
            f"{np.linalg.norm(fit.centroid - true.centroid):.3f} mm"
        )
        if true.shape == "sphere":
            start = time.process_time()
            gap = np.linalg.norm(scipy_sphere(patch) - fit.centroid)
            print(f"  scipy's fit: {time.process_time() - start:.2f} s, {gap:.3f} mm from ours")


if __name__ == "__main__":
    main()
