from dataclasses import replace

import numpy as np
import pytest

from osteorig.core.anatomy.build import build_specimen
from osteorig.core.errors import OsteorigError
from osteorig.core.fits.shapes import fit_shape
from osteorig.core.geometry.mesh import Mesh, join_meshes
from osteorig.core.geometry.transforms import angle_between
from osteorig.core.patches.grow import Growth, grow_patch
from osteorig.core.patches.regrow import grown_fit
from osteorig.core.patches.seeds import faces_at
from osteorig.core.patches.surfels import Scan
from osteorig.core.synthetic import forms
from osteorig.core.synthetic.specimen import synthetic_specimen
from support.ostrich import ostrich_recipe
from support.real import bones, femur, rex
from support.surfaces import anywhere, ball, degrees_between, roller, sheet, shuffled, subdivided

MIRROR = np.diag([1.0, 1, -1, 1])


def knob(noise=0.0, cells=(60, 48)):
    """A unit ball at the origin, on a thinner neck along -Z."""
    tilt, turn = np.meshgrid(
        np.linspace(0.01, 4.5, cells[0]), np.linspace(0, 2 * np.pi, cells[1]), indexing="ij"
    )
    on_ball = np.minimum(tilt, 2.4)
    rough = np.random.default_rng(0).normal(0, noise, tilt.shape)
    rough[:, -1], turn[:, -1] = rough[:, 0], 0
    across, up = np.sin(on_ball) * (1 + rough), np.cos(on_ball) * (1 + rough) - (tilt - on_ball)
    return sheet(np.stack([across * np.cos(turn), across * np.sin(turn), up], axis=-1))


@pytest.mark.slow
@pytest.mark.parametrize("shaken", [False, True])
def test_one_or_two_seeds_a_patch_give_the_built_in_specimens_axes(shaken):
    made, rng = synthetic_specimen(scan="apart"), np.random.default_rng(0)
    segments = {}
    for name in ("pelvis", "femur_right", "crus_right", "foot_right", "toes_right"):
        given, mesh, patches = (
            made.recipe.segments[name],
            join_meshes(made.meshes[name].values()),
            {},
        )
        for patch, by_bone in made.seeds[name].items():
            seeds, fit = (
                np.concatenate(list(by_bone.values())),
                made.specimen.segments[name].fits[patch],
            )
            if shaken:
                true = join_meshes(given.patches[patch]).centres
                near = np.linalg.norm(true - seeds[:, None], axis=2) < 0.2 * fit.extent
                seeds = np.array([rng.choice(true[row]) for row in near])
            assert len(seeds) <= 2
            patches[patch] = [mesh.subset(grow_patch(mesh, faces_at(mesh, seeds), fit.shape))]
        segments[name] = replace(given, patches=patches)
    for name, segment in build_specimen(replace(made.recipe, segments=segments)).segments.items():
        for joint, true in made.true_axes[name].items():
            assert angle_between(segment.axes[joint], true) < 0.1


def test_inner_shells_fins_and_loose_triangles_do_not_mislead():
    outer = knob(0.005)
    inner = Mesh(0.96 * outer.vertices, outer.faces[:, ::-1])
    edges = outer.vertices[outer.faces[::7, :2]]
    fins = np.concatenate([edges, 0.93 * edges[:, :1]], axis=1)
    pose = anywhere(5, 1e-3, 1e3)
    scan = join_meshes([outer, inner, Mesh(fins, np.arange(fins.size // 3))]).transformed(pose)
    soup = Mesh(scan.vertices[scan.faces], np.arange(scan.faces.size))
    faces = grow_patch(soup, [1500], "sphere")
    assert not np.isin(faces, len(outer.faces) + np.arange(len(inner.faces))).any()
    fit = fit_shape("sphere", soup.subset(faces))
    assert np.linalg.norm(fit.centroid - pose[:3, 3]) < 0.02e-3
    assert fit.area > 0.75 * 4e-6 * np.pi


def test_a_wider_tolerance_takes_more_of_a_rough_surface():
    mesh = knob(0.02, (40, 24))
    counts = [len(grow_patch(mesh, [500], "sphere", tolerance=t)) for t in (0.02, 0.1, 0.3)]
    assert counts[0] < counts[1] < counts[2]


def test_a_dense_mesh_gives_the_same_ball():
    mesh = knob(0.001, (300, 200))
    fit = fit_shape("sphere", mesh.subset(grow_patch(mesh, [20_000], "sphere")))
    assert [*fit.centroid, fit.radius] == pytest.approx([0, 0, 0, 1], abs=2e-3)


def test_a_waisted_roller_keeps_its_axis_with_many_seeds():
    mesh = roller(2.0, 150, barrel=-0.2, cells=(24, 20))
    fit = fit_shape("cylinder", mesh.subset(grow_patch(mesh, np.arange(0, 960, 9), "cylinder")))
    assert degrees_between(fit.axis, np.array([0, 0, 1])) < 1


def test_the_face_at_a_point_is_the_one_beneath_it_even_beside_small_ones():
    mesh = subdivided(ball(subdivisions=0), np.arange(20) > 0)
    large = int(np.argmax(mesh.areas))
    corner = np.array([0.9, 0.05, 0.05]) @ mesh.vertices[mesh.faces[large]]
    assert faces_at(mesh, [corner, mesh.centres[7]]).tolist() == [large, 7]


@pytest.mark.parametrize(
    ("seeds", "shape", "tolerance", "words"),
    [
        ([], "sphere", 0.1, "no seed"),
        ([10**6], "sphere", 0.1, "Select the seeds again"),
        ([0], "sphere", 5, "share of the radius"),
        ([0], "cone", 0.1, "Unknown shape"),
        ([0], "sphere", 0.1, "not like a sphere"),
        ([0], "cylinder", 0.1, "not like a cylinder"),
    ],
)
def test_hopeless_requests_are_refused(seeds, shape, tolerance, words):
    x, y = np.meshgrid(np.arange(9.0), np.arange(9.0))
    with pytest.raises(OsteorigError, match=words):
        grow_patch(sheet(np.dstack([x, y, 0 * x])), seeds, shape, tolerance=tolerance)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("segment", "patch", "shape"),
    [("femur_right", "head", "sphere"), ("foot_right", "condyle", "cylinder")],
)
def test_on_the_ostrich_any_seed_finds_the_labelled_surface(data, segment, patch, shape):
    given = ostrich_recipe(data).segments[segment]
    mesh, (labelled,) = given.surface, given.patches[patch]
    seeds = np.random.default_rng(0).choice(mesh.faces_of(labelled), 4)
    fits = [fit_shape(shape, mesh.subset(grow_patch(mesh, [seed], shape))) for seed in seeds]
    for fit in [*fits, fit_shape(shape, labelled)]:
        assert np.linalg.norm(fit.centroid - fits[0].centroid) < 0.3 * fits[0].radius
        assert shape == "sphere" or degrees_between(fit.axis, fits[0].axis) < 2


def ground(height=lambda x, y: 0 * x):
    """The square from -1 to 1, as a height field."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, 81)] * 2, indexing="ij")
    return sheet(np.dstack([x, y, height(x, y)]))


def test_a_keep_out_seed_stops_the_patch_halfway():
    mesh = ground()
    seed, out = faces_at(mesh, [(-0.6, 0, 0), (0.6, 0, 0)])
    assert len(grow_patch(mesh, [seed], "plane")) > 0.95 * len(mesh.faces)
    x = mesh.centres[grow_patch(mesh, [seed], "plane", exclude=[out]), 0]
    assert x.max() == pytest.approx(0, abs=0.2)
    assert len(x) == pytest.approx(len(mesh.faces) / 2, rel=0.1)


def test_the_reach_is_a_distance_from_the_seeds():
    mesh = ground()
    (seed,) = faces_at(mesh, [(0.2, 0, 0)])
    faces = grow_patch(mesh, [seed], "plane", reach=0.5)
    assert mesh.areas[faces].sum() == pytest.approx(np.pi / 4, rel=0.08)
    assert np.linalg.norm(mesh.centres[faces] - mesh.centres[seed], axis=1).max() < 0.53


@pytest.mark.parametrize("relief", [0.05, -0.05])
def test_a_ridge_or_groove_within_the_tolerance_ends_the_patch(relief):
    mesh = ground(lambda x, y: relief * np.exp(-(((x - 0.4) / 0.09) ** 2)))
    x = mesh.centres[grow_patch(mesh, faces_at(mesh, [(-0.4, 0, 0)]), "plane"), 0]
    assert 0.1 < x.max() < 0.45
    assert np.count_nonzero(x < 0.1) > 0.9 * np.count_nonzero(mesh.centres[:, 0] < 0.1)


def test_a_birds_crests_and_eminence_are_left_out():
    mesh, patches = forms.tibiotarsus()
    faces = grow_patch(mesh, faces_at(mesh, [(-1, 2.4, 0), (-1, -7.6, 0)]), "plane")
    assert mesh.centres[faces, 2].max() < 0.6  # they stand 1.9 to 3.6 high
    assert np.isin(np.flatnonzero(patches["plateau"]), faces).mean() > 0.9


def test_a_seed_off_the_surface_is_kept_and_named():
    mesh = knob()
    seeds = faces_at(mesh, [(0, 0.3, 1), (0.3, 0, 1), (0.7, 0, -2.6)])
    faces, fit = grown_fit(Growth(Scan(mesh), seeds, "sphere"))
    assert set(seeds) <= set(faces)
    assert any("seed lies off" in text for text in fit.warnings)


def test_a_thin_shell_is_grown_on_the_side_that_was_clicked():
    outer = ball(subdivisions=4)
    mesh = join_meshes([outer, Mesh(0.97 * outer.vertices, outer.faces[:, ::-1])])
    for first in (0, len(outer.faces)):
        faces = grow_patch(mesh, [first + 100], "sphere")
        assert np.array_equal(faces, first + np.arange(len(outer.faces)))


def test_a_true_ball_is_regrown_where_it_was():
    _, fit = grown_fit(Growth(Scan(knob(0.003)), [1500], "sphere"))
    assert len(fit.regrown) == 8
    assert fit.centroid_spread < 0.005
    assert not fit.warnings


def test_a_sliders_history_changes_nothing():
    mesh = knob(0.02, (40, 24))
    growth = Growth(Scan(mesh), [500], "sphere")
    for settings in ((0.3, None), (0.05, 0.9), (0.12, 1.5)):
        alone = grow_patch(mesh, [500], "sphere", tolerance=settings[0], reach=settings[1])
        assert np.array_equal(growth.faces(*settings), alone)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exclude": [5]}, "both a seed and kept out"),
        ({"exclude": [-1]}, "keep-out seed is not one"),
        ({"exclude": [[0.5, 0.1, 0.2]]}, "keep-out seed is not one"),
        ({"reach": 0}, "above 0"),
        ({"reach": float("nan")}, "above 0"),
        ({"reach": 1e-3}, "or the reach"),
    ],
)
def test_bad_steering_is_refused(options, words):
    with pytest.raises(OsteorigError, match=words):
        grow_patch(ball(), [5], "sphere", **options)


@pytest.mark.parametrize(
    ("bone", "shape", "points"),
    [
        ("femur_right", "cylinder", [(0.31, -1.41, 0.39), (0.35, -1.38, 0.57)]),
        ("femur_right", "sphere", [(0.07, -0.22, 0.15)]),
        ("tibia_right", "plane", [(0.24, -1.3, 0.41)]),
    ],
)
def test_a_mirror_image_in_any_pose_and_order_gives_the_same_faces(data, bone, shape, points):
    mesh = rex(data, bone)
    image, number = shuffled(mesh, anywhere(3, 1000) @ MIRROR)
    seeds = faces_at(mesh, points)
    assert set(number[grow_patch(mesh, seeds, shape)]) == set(
        grow_patch(image, number[seeds], shape)
    )


def test_a_dense_rough_mirror_image_gives_the_same_faces():
    mesh = knob(0.004, (300, 200))
    image, number = shuffled(mesh, anywhere(1, 0.01) @ MIRROR)
    faces = grow_patch(mesh, [20_000], "sphere", exclude=[60_000])
    assert set(number[faces]) == set(
        grow_patch(image, number[[20_000]], "sphere", exclude=number[[60_000]])
    )


@pytest.mark.slow
@pytest.mark.parametrize(("person", "side"), [("TLEM2_MRI", "l"), ("ICL_MRI", "r")])
def test_with_the_patellar_groove_kept_out_the_knee_is_staples(data, person, side):
    (mesh, condyles, knee), random, good = femur(data, person, side), np.random.default_rng(1), 0
    groove = np.flatnonzero(bones.patellar_groove(mesh, knee))
    for _ in range(10):
        seeds, out = bones.clicks(mesh, condyles, random), bones.clicks(mesh, groove, random)
        fit = fit_shape("cylinder", mesh.subset(grow_patch(mesh, seeds, "cylinder", exclude=out)))
        near = np.linalg.norm(fit.centroid - knee[:3, 3]) < 5
        good += near and degrees_between(fit.axis, knee[:3, 2]) < 2
    assert good >= 9


@pytest.mark.parametrize("inside_out", [False, True])
def test_a_seed_on_a_sockets_rim_grows_the_socket_or_the_ball_as_is_sought(inside_out):
    whole, dent = ball(subdivisions=5), np.array([0, 0, 1.2])
    away = whole.vertices - dent
    gaps = np.linalg.norm(away, axis=1, keepdims=True)
    corners = np.where(gaps < 0.7, dent + 0.7 * away / gaps, whole.vertices)
    mesh = Mesh(corners, whole.faces[:, ::-1] if inside_out else whole.faces)
    seeds = faces_at(mesh, [(0.55, 0, 0.77)])
    for hollow, centre in ((True, dent), (False, np.zeros(3))):
        faces = Growth(Scan(mesh), seeds, "sphere", hollow=hollow).faces()
        assert fit_shape("sphere", mesh.subset(faces)).centroid == pytest.approx(centre, abs=0.02)
