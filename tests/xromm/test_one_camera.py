"""Beads that one camera sees, from XMALab's undistorted 2D export."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from osteorig import core
from osteorig.core.cli import main
from osteorig.core.files.cameras import write_camera
from osteorig.core.geometry.transforms import angle_between, apply, rigid
from osteorig.core.synthetic.xrays import xray_trial
from support.xromm import write_image_points

SPECIMEN = core.synthetic_specimen().specimen
CAMERAS = xray_trial().cameras


def seen(path, markers, hidden, noise=0.0, cameras=CAMERAS):
    """The markers as read from their pixels. `hidden` has the rows in which camera 2 lacks some."""
    pixels = np.stack([camera.project(markers.values) for camera in cameras], axis=2)
    pixels += noise * np.random.default_rng(0).normal(size=pixels.shape)
    for name, rows in hidden.items():
        pixels[rows, markers.names.index(name), 1] = np.nan
    write_image_points(path, markers.names, pixels)
    return core.read_points(path, rate=markers.rate, cameras=cameras)


def test_two_cameras_place_a_bead_and_one_leaves_it_on_its_ray(tmp_path):
    markers = core.walking_trial(frames=9).markers
    tracks = seen(tmp_path / "2d.csv", markers, {markers.names[0]: slice(2, 5)})
    assert (tracks.names, tracks.warnings) == (markers.names, ())
    assert np.isnan(tracks.values[2:5, 0]).all()
    assert np.nanmax(np.abs(tracks.values - markers.values)) < 1e-6
    start, way = np.moveaxis(tracks.ray_values()[2:5, 0], 1, 0)
    assert np.abs(np.cross(markers.values[2:5, 0] - start, way)).max() < 1e-6
    moved = tracks.scaled(0.1).from_frame(11).only(tracks.names[::-1])
    assert np.allclose(moved.ray_values()[2:5, -1, 0], 0.1 * start)


def test_the_solver_finds_a_limb_that_three_dimensional_points_leave_open(tmp_path):
    trial = core.walking_trial(frames=40, markers="six")
    hidden = dict.fromkeys(trial.markers.names[1:3] + trial.markers.names[4:], slice(None))
    tracks = seen(tmp_path / "2d.csv", trial.markers, hidden)
    without, solved = (core.solve(SPECIMEN, own) for own in (replace(tracks, rays=None), tracks))
    assert np.isinf(without.uncertainty["hip_right"]).any()
    for joint in solved.solved:
        assert np.abs(solved.angles[joint] - trial.angles[joint]).max() < 1e-3
    assert np.isfinite(solved.residuals).all()


@pytest.mark.parametrize("fit", [core.solve, core.fit_trial])
def test_the_uncertainty_allows_for_the_missing_depth(tmp_path, fit):
    trial = core.walking_trial(frames=300)
    hidden = dict.fromkeys(("ilium_left", "fibula_right"), slice(None))
    solved = fit(SPECIMEN, seen(tmp_path / "2d.csv", trial.markers, hidden, noise=0.1))
    errors = (solved.angles["pelvis"] - trial.angles["pelvis"])[:, 3:]
    ratios = np.sqrt(np.mean((errors / solved.uncertainty["pelvis"][:, 3:]) ** 2, axis=0))
    assert ((ratios > 0.7) & (ratios < 1.4)).all(), ratios
    assert (solved.total_uncertainty["pelvis"] >= solved.uncertainty["pelvis"] - 1e-9).all()


def test_a_rigid_body_is_the_least_squares_pose_of_points_and_rays(tmp_path):
    trial = core.walking_trial(frames=12)
    beads = SPECIMEN.segments["pelvis"].markers
    names = list(beads)[:3]
    tracks = seen(tmp_path / "2d.csv", trial.markers.only(names), {names[0]: slice(4, 9)}, 0.2)
    poses = core.fit_bodies(tracks, {"pelvis": beads}).bodies["pelvis"]
    local, (start, way) = np.array([beads[name] for name in names]), tracks.ray_values()[6, 0]

    def pose(x):
        return trial.bodies["pelvis"][6] @ rigid(Rotation.from_rotvec(x[:3]).as_matrix(), x[3:])

    def misses(x):
        placed = apply(pose(x), local)
        return np.r_[np.cross(placed[0] - start, way), (placed[1:] - tracks.values[6, 1:]).ravel()]

    assert angle_between(poses[6], pose(least_squares(misses, np.zeros(6)).x)) < 0.01


def test_the_real_pig_with_three_of_five_beads_in_one_camera(tmp_path, data):
    folder = data / "pig"
    cameras = [core.read_camera(folder / f"Calibration_cam{n}_MayaCam{n}.txt") for n in (1, 2)]
    markers = core.read_points(folder / "3dpts.csv", rate=250)
    markers = markers.only(markers.names[:5])
    tracks = seen(
        tmp_path / "2d.csv",
        markers,
        dict.fromkeys(markers.names[1::2] + markers.names[2:3], slice(None)),
        cameras=cameras,
    )
    fit = core.fit_bodies(tracks, {"Jaw": core.read_beads(folder / "CT_Markers_Jaw.csv")})
    assert angle_between(fit.bodies["Jaw"], core.read_bodies(folder / "rbt.csv")["Jaw"]).max() < 0.8


@pytest.mark.parametrize(
    ("change", "cameras", "words"),
    [
        (lambda pixels: pixels, CAMERAS[:1], "1 MayaCam came with them"),
        (lambda pixels: pixels, CAMERAS[::-1], "in the other order"),
        (lambda pixels: pixels * [1, -1] + [0, 719], CAMERAS, "with Y down"),
        (lambda pixels: pixels + 2000, CAMERAS, "outside the image"),
    ],
)
def test_points_that_do_not_go_with_the_cameras_are_refused(tmp_path, change, cameras, words):
    markers = core.walking_trial(frames=9).markers
    pixels = np.stack([camera.project(markers.values) for camera in CAMERAS], axis=2)
    write_image_points(tmp_path / "2d.csv", markers.names, change(pixels))
    with pytest.raises(core.OsteorigError, match=words):
        core.read_points(tmp_path / "2d.csv", cameras=cameras)


def test_one_camera_alone_is_refused(tmp_path):
    markers = core.walking_trial(frames=9).markers
    tracks = seen(tmp_path / "2d.csv", markers, dict.fromkeys(markers.names, slice(None)))
    assert "nothing checks its points" in tracks.warnings[0]
    with pytest.raises(core.OsteorigError, match="one cannot show depth"):
        core.solve(SPECIMEN, tracks)


def test_the_solve_command_takes_cameras(tmp_path):
    trial = core.walking_trial(frames=20, markers="six")
    seen(tmp_path / "walk.csv", trial.markers, {trial.markers.names[2]: slice(None)})
    core.save_specimen(tmp_path / "animal.json", SPECIMEN)
    cameras = [write_camera(tmp_path / f"{own.name}.txt", own) for own in CAMERAS]
    words = ["solve", tmp_path / "animal.json", tmp_path / "walk.csv", "--rate", 100, "--no-report"]
    assert not main(list(map(str, [*words, "--out", tmp_path / "out", "--camera", *cameras])))
    angles = core.read_joint_table(tmp_path / "out" / "walk.angles.csv")
    assert np.abs(angles["hip_right"] - trial.angles["hip_right"]).max() < 1e-3
