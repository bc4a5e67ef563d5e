"""Cameras, moving beads and XMALab files, built from the formats' descriptions alone."""

import io
import zipfile
from xml.sax.saxutils import quoteattr

import numpy as np
from matplotlib.image import imsave
from scipy.spatial.transform import Rotation

from osteorig.core.files.cameras import Camera
from osteorig.core.geometry.tracks import MarkerTracks

BEADS = {
    "skull": {"nose": [0, 0, 0], "brow": [31, 2, 1], "cheek": [8, 19, -3], "crest": [20, 9, 42]},
    "jaw": {"chin": [0, 0, 0], "angle": [55, 0, 0], "molar": [17, 22, 0]},
}
NAMES = [name for held in BEADS.values() for name in held]


def camera(turn=(0.3, -0.4, 0.2), size=(1024, 768), focal=(3000.0, 3021.0), name="cam"):
    """An off-centre camera, 900 from the origin, with pixels that are not square."""
    k = np.array([[focal[0], 0, 0.45 * size[0]], [0, focal[1], 0.58 * size[1]], [0, 0, 1]])
    return Camera(name, size, k, Rotation.from_rotvec(turn).as_matrix(), np.array([4.0, -7, 900]))


def camera_pair():
    return camera(name="Camera 1"), camera((0.1, 1.1, 0.0), name="Camera 2")


def pixel(camera, point):
    seen = camera.intrinsics @ (camera.rotation @ point + camera.translation)
    return seen[:2] / seen[2]


def poses(frames=40, seed=0):
    """A smooth, tumbling motion (F, 4, 4) near the origin."""
    random = np.random.default_rng(seed)
    waves = np.sin(np.linspace(0, 2, frames)[:, None] + random.uniform(0, 6, 6))
    result = np.tile(np.eye(4), (frames, 1, 1))
    result[:, :3, :3] = Rotation.from_rotvec(waves[:, :3].copy()).as_matrix()
    result[:, :3, 3] = 20 * waves[:, 3:]
    return result


def carried(motion, point):
    return (motion @ np.append(point, 1.0))[:, :3]


def moving_beads(beads=BEADS, frames=40):
    """The beads' exact tracks at 250 Hz, and each bone's true poses."""
    truth = {bone: poses(frames, seed) for seed, bone in enumerate(beads)}
    paths = {name: carried(truth[bone], p) for bone in beads for name, p in beads[bone].items()}
    values = np.stack(list(paths.values()), axis=1)
    return MarkerTracks(list(paths), values, np.arange(1, frames + 1), 250.0), truth


def rows(values, separator=","):
    return "".join(separator.join(f"{v:.12g}" for v in np.ravel(row)) + "\r\n" for row in values)


def mayacam_2(camera):
    return (
        f"image size\r\n{rows([camera.size])}\r\ncamera matrix\r\n{rows(camera.intrinsics)}\r\n"
        f"rotation\r\n{rows(camera.rotation)}\r\ntranslation\r\n{rows(camera.translation)}"
    )


def mayacam_1(camera):
    (fx, _, cx), (_, fy, cy), _ = camera.intrinsics
    (width, height), z = camera.size, -(fx + fy) / 2
    u, v = cx + 1, height - cy
    angles = Rotation.from_matrix(camera.rotation.T * [1, -1, -1]).as_euler("xyz", degrees=True)
    plane = 0.1 * np.array([width / 2 - u, height / 2 - v, z])
    centre = -camera.rotation.T @ camera.translation
    return rows([centre, angles, plane, [u, v, z], [0.1, width, height]])


def xma_members(tracks, beads=BEADS, *, trials=("chew",), body_xml=None, slash="\\"):
    """The members of a project in which every trial has these tracks, with two cameras."""
    files, xml = {}, ['<?xml version="1.0" encoding="UTF-8"?><Project Version="0.3">']

    def stored(content, *parts):
        files["/".join(parts)] = content
        return quoteattr(slash.join(parts))

    for own in camera_pair():
        picture = io.BytesIO()
        imsave(picture, np.zeros(own.size[::-1]), format="tiff")
        data = own.name, "data"
        lens = stored(rows(own.intrinsics, ", "), *data, f"{own.name}_CameraMatrix.csv")
        turn = stored(rows(own.rotation, ", "), *data, "cube_RotationMatrix.csv")
        shift = stored(rows(own.translation), *data, "cube_TranslationVector.csv")
        xml.append(
            f'<Camera Name="{own.name}" isCalibrated="1" CameraMatrix={lens}>'
            '<CalibrationImage Filename="unused.tif" isCalibrated="0"/>'
            f"<CalibrationImage Filename={stored(picture.getvalue(), own.name, 'cube.tif')}>"
            f"<RotationMatrix Filename={turn}/><TranslationVector Filename={shift}/>"
            "</CalibrationImage></Camera>"
        )
    xml.append('<Trial Name="Default" Default="1"/>')
    for trial in trials:
        data = trial, "data"
        xml.append(
            f'<Trial Name={quoteattr(trial)} referenceCalibration="1" recordingSpeed="250" '
            'cutOffFrequency="30">'
        )
        stored("\r\n".join(tracks.names) + "\r\n", *data, "MarkerDescription.txt")
        for index, path in enumerate(tracks.values.swapaxes(0, 1)):
            stem = f"Marker{index:03d}"
            points = stored(rows(np.nan_to_num(path, nan=-1000)), *data, f"{stem}points3d.csv")
            status = stored(
                rows(np.where(np.isnan(path[:, 0]), -10, 40)), *data, f"{stem}status3d.csv"
            )
            xml.append(
                f'<Marker ID="{index}" FilenamePoints3D={points} FilenameStatus3D={status}/>'
            )
        listed = ""
        for index, (bone, held) in enumerate(beads.items()):
            listed += f"{bone}[{','.join(str(tracks.names.index(n) + 1) for n in held)}]\r\n"
            scan = stored(rows(held.values()), *data, f"RigidBody{index:03d}ReferencePoints3d.csv")
            rest = (body_xml or {}).get(bone, ">")
            xml.append(f'<RigidBody ID="{index}" ReferencePoints3D={scan} {rest}</RigidBody>')
        stored(listed, *data, "RigidBodies.txt")
        xml.append("</Trial>")
    return {"project.xml": "\n".join([*xml, "</Project>"]), **files}


def write_xma(path, members):
    """Zip the members, naming them in IBM866 as XMALab does."""

    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode("cp866", "replace"), self.flag_bits

    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(Member(name), content, zipfile.ZIP_DEFLATED, 1)
    return path


def write_image_points(path, names, pixels):
    """Pixels (F, M, C, 2) as XMALab exports 2D points."""
    cameras = range(1, pixels.shape[2] + 1)
    header = ",".join(f"{name}_cam{n}_{axis}" for name in names for n in cameras for axis in "XY")
    rows = (
        ",".join(map(str, row)).replace("nan", "NaN") for row in pixels.reshape(len(pixels), -1)
    )
    path.write_text("\n".join([header, *rows]) + "\n")
    return path
