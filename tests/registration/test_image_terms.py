"""The parts of the image term, against closed forms and finite differences."""

import numpy as np
import pytest
import trimesh
from scipy.ndimage import gaussian_filter

from osteorig import core
from osteorig.core.files.cameras import Camera
from osteorig.core.geometry.transforms import angle_between, rigid
from osteorig.core.geometry.twists import twist_between, twisted
from osteorig.core.progress import result_of
from osteorig.core.registration.edges import surface_edges, volume_edges
from osteorig.core.registration.filters import FLESH, local_mean
from osteorig.core.registration.radiograph import Radiograph
from osteorig.core.registration.shadow import Cloud, shadow_of
from osteorig.core.tracking.marionette.chain import Chain
from osteorig.core.tracking.marionette.descent import Goal, descend
from osteorig.core.tracking.marionette.terms import BoneTerms, bone_poses, bone_twists
from osteorig.core.xray.outlines import outline

LENS = np.array([[2000.0, 0, 63.5], [0, 2000.0, 63.5], [0, 0, 1]])
CAMERA = Camera("c", (128, 128), LENS, np.eye(3), np.array([0, 0, 1000.0]))
BLANK = Radiograph(CAMERA, np.full((128, 128), 200, np.uint8), 255)
BALL = trimesh.creation.icosphere(4, 20.0)


def shadow(edges, pose):
    return shadow_of(Cloud.of(edges, np.zeros(3)), pose, BLANK, 1, movable=True)


def ball_edges(kind):
    if kind == "stack":
        reach = np.linalg.norm(np.indices((91, 91, 91)) - 45, axis=0) / 2
        edges = volume_edges(np.clip(40.5 - 2 * reach, 0, 1), np.full(3, 0.5), 0.5)
        return type(edges)(edges.places - 22.5, edges.gradients)
    faces = BALL.faces[:, ::-1] if kind == "inside out" else BALL.faces
    return surface_edges(core.Mesh(BALL.vertices, faces), 0.2)


@pytest.mark.parametrize("kind", ["mesh", "inside out", "stack"])
def test_a_balls_shadow_is_the_slope_of_its_chords(kind):
    own = shadow(ball_edges(kind), np.eye(4))
    away = np.hypot(*(np.indices((512, 512)) / 4 - 63.875)) / 2
    chords = 2 * np.sqrt(np.maximum(20**2 - away**2, 0)).reshape(128, 4, 128, 4).mean(axis=(1, 3))
    slopes = np.array([gaussian_filter(chords, 1.05, order=order) for order in ((0, 1), (1, 0))])
    expected = own.window.of(slopes - local_mean(slopes, FLESH), BLANK.extent(1))
    assert np.linalg.norm(own.slopes - expected) < 0.15 * np.linalg.norm(expected)


@pytest.mark.parametrize("part", [0, 1, 2, 3, 4])
def test_the_jacobian_is_how_the_shadow_changes(part):
    egg = core.Mesh(BALL.vertices * [1.0, 0.6, 0.4], BALL.faces)
    edges, pose = surface_edges(egg, 0.15), twisted(np.eye(4), np.array([0.4, 0.5, 0.3, 0, 0, 0]))
    twist = np.eye(6)[part] * (0.01 if part < 3 else 0.1)
    here, ahead, behind = (shadow(edges, twisted(pose, way * twist)) for way in (0, 1, -1))
    window = here.window.within(ahead.window).within(behind.window)
    change = (window.of(ahead.slopes, ahead.window) - window.of(behind.slopes, behind.window)) / 2
    rates = here.jacobian(*np.indices(here.window.shape).reshape(2, -1))
    predicted = np.tensordot(twist, rates, 1).reshape(2, *here.window.shape)
    assert np.corrcoef(window.of(predicted, here.window).ravel(), change.ravel())[0, 1] > 0.9


def test_a_balls_outline_is_its_cone_of_rays():
    (line,) = outline(CAMERA, core.Mesh(BALL.vertices, BALL.faces))
    assert np.allclose(
        np.linalg.norm(line - 63.5, axis=1), 2000 * np.tan(np.arcsin(0.02)), atol=0.3
    )


def test_bone_terms_alone_pose_a_chain():
    specimen = core.synthetic_specimen().specimen
    chain, random = (
        Chain(specimen, (), joints=["pelvis", "hip_right", "knee_right"]),
        np.random.default_rng(0),
    )
    truth, links = chain.neutral + 0.3 * random.normal(size=(chain.size, 4)), np.array([0, 2])
    mounts = rigid(np.eye(3), random.normal(size=(2, 3)))
    anchors, step = bone_poses(chain.pose(truth), links, mounts), random.normal(size=truth.shape)
    moved = bone_poses(chain.pose(chain.moved(truth, 1e-6 * step)), links, mounts)
    rates = np.einsum("nkip,pn->nki", bone_twists(chain, chain.pose(truth), links, mounts), step)
    assert np.allclose(twist_between(anchors, moved) / 1e-6, rates, atol=1e-3)
    terms = BoneTerms(links, mounts, anchors, random.normal(size=(4, 2, 6, 6)), np.zeros((4, 2, 6)))
    goal = Goal(np.zeros((0, 3, 4)), np.zeros((0, 4)), bones=terms)
    state = result_of(descend(chain, truth + 0.1 * step, goal))
    assert angle_between(bone_poses(chain.pose(state), links, mounts), anchors).max() < 0.01
