"""The built-in specimen's right thigh and crus on film.

The images come from the lengths of rays in the meshes, which is not how the tracker models them.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from osteorig import core
from osteorig.core.files.cameras import write_camera
from osteorig.core.files.meshes import write_mesh
from osteorig.core.geometry.mesh import join_meshes
from osteorig.core.geometry.transforms import apply
from osteorig.core.synthetic.xrays import aimed_camera
from osteorig.core.xray.radiograph import radiograph
from support.xrays import disturbed, errors, separate_bones

MADE = core.synthetic_specimen()
THIGH, CRUS = BONES = ("femur_right", "crus_right")
MESHES = {name: join_meshes(MADE.meshes[name].values()) for name in BONES}
CENTRES = {name: mesh.vertices.mean(axis=0) for name, mesh in MESHES.items()}
SETTINGS = core.TrackSettings(meshes=MESHES, binning=1)
TRIAL = core.walking_trial(frames=12, rate=120.0)
APART = separate_bones("mm", **{n: {"markers": MADE.specimen.segments[n].markers} for n in BONES})
_POINTS = np.vstack([apply(at, MESHES[n].vertices[::20]) for n in BONES for at in TRIAL.bodies[n]])
CAMERAS = [
    aimed_camera(f"cam{n}", way, _POINTS, (320, 320))
    for n, way in enumerate(((-0.55, 1.0, 0.1), (0.8, 0.8, 0.3)), 1)
]


def picture(view, meshes):
    random, size = np.random.default_rng(view), MADE.specimen.size
    light = radiograph(CAMERAS[view], join_meshes(meshes), np.empty((0, 3)), size, random)
    return np.rint(255 * light).astype(np.uint8)


@cache
def image(view, frame):
    return picture(view, [MESHES[n].transformed(TRIAL.bodies[n][frame - 1]) for n in BONES])


def videos(frames=range(1, 13), change=lambda view, frame: image(view, frame)):
    return [
        core.Video(camera, list(frames), lambda frame, view=view: change(view, frame))
        for view, camera in enumerate(CAMERAS)
    ]


def keys(*frames, bones=BONES, length=1.5, degrees=4.0):
    """Rough poses in some frames."""
    random, truth = np.random.default_rng(0), TRIAL.bodies.only(bones)
    values = np.full(truth.values.shape, np.nan)
    for frame in frames:
        for column, name in enumerate(bones):
            pose = truth[name][frame - 1]
            values[frame - 1, column] = disturbed(pose, CENTRES[name], length, degrees, random)
    return replace(truth, values=values)


def off(bodies, bone):
    """Degrees and millimetres from the truth, in each frame."""
    return errors(bodies[bone], TRIAL.bodies[bone][bodies.frames - 1], CENTRES[bone])


def write_views(folder, frames=range(1, 7), shift=0):
    """Each camera's MayaCam file and first image."""
    folder.mkdir(exist_ok=True)
    for view, camera in enumerate(CAMERAS):
        for frame in frames:
            Image.fromarray(image(view, frame)).save(
                folder / f"{camera.name}.{frame + shift:04d}.png"
            )
    return [
        (
            write_camera(folder / f"{c.name}.txt", c),
            folder / f"{c.name}.{frames[0] + shift:04d}.png",
        )
        for c in CAMERAS
    ]


def write_lab(folder):
    """The files that the manual's page on tracking names."""
    film, beads = folder / "film", APART.segments[CRUS].markers
    write_views(film, range(1, 3))
    mesh = write_mesh(folder / "crus.ply", MESHES[CRUS])
    specimen = separate_bones("mm", **{CRUS: {"meshes": (str(mesh),), "markers": beads}})
    core.save_specimen(folder / "leg.json", specimen)
    core.write_bodies(film / "start.csv", keys(1, bones=[CRUS]))
    core.write_points(film / "beads.csv", TRIAL.markers.only(list(beads)[:2]))
    (film / "trials.csv").write_text(
        "trial,camera1,image1,camera2,image2,start,rate\n"
        "walk,cam1.txt,cam1.0001.png,cam2.txt,cam2.0001.png,start.csv,120\n"
    )
