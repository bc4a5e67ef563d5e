"""The public X-ray data as specimens and videos, for tests and benchmarks."""

import csv
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from osteorig import core
from osteorig.core.anatomy.joint import Joint
from osteorig.core.anatomy.specimen import Segment, Specimen
from osteorig.core.files.cameras import Camera
from osteorig.core.geometry.transforms import DOFS, angle_between, apply, invert, normalised, rigid
from osteorig.core.registration.stacks import read_ct_stack
from osteorig.core.registration.video import Video, open_video

LIMB = ("pelvis", "r_femur", "r_tibiotarsus", "r_tarsometatarsus")
WRIST_VOXEL = (0.39625, 0.39625, 0.625)


def separate_bones(unit, **segments):
    """A specimen of bones that no joint ties, each given as a Segment's fields."""
    own = {
        name: Segment(name, axes={"own": np.eye(4)}, **given) for name, given in segments.items()
    }
    joints = {name: Joint(name, None, name, "", "own", free=DOFS) for name in own}
    return Specimen("bones", unit, "custom", own, joints)


def one_frame(frame, **poses):
    return core.BodyTracks(tuple(poses), [list(poses.values())], [frame])


def disturbed(pose, centre, length, degrees, random):
    """A pose shifted and turned about a point of its bone, by so much in random directions."""
    turn, shift = normalised(random.normal(size=(2, 3))) * [[np.radians(degrees)], [length]]
    turn = Rotation.from_rotvec(turn).as_matrix()
    return pose @ rigid(turn, centre + shift - turn @ centre)


def errors(poses, truth, centre):
    """Degrees, and the distance at a point of the bone. Both are NaN in a gap."""
    shifts = apply(poses, centre) - apply(truth, centre)
    return angle_between(poses, truth), np.linalg.norm(shifts, axis=-1)


def in_one_camera(markers, camera):
    """The markers as that camera alone sees them."""
    ways = normalised(markers.values - camera.centre)
    rays = np.stack([markers.values + 0.1 * ways, ways], axis=2)
    return replace(markers, values=np.nan * markers.values).with_rays(rays)


def write_stack(path, grey):
    """Voxels by column, row and page, as a TIFF stack."""
    first, *rest = map(Image.fromarray, np.ascontiguousarray(grey.T))
    first.save(path, save_all=True, append_images=rest)
    return path


class Pig:
    """The real minipig's jaw, in centimetres."""

    def __init__(self, data):
        folder = data / "pig"
        self.views = [
            (folder / f"Calibration_cam{n}_MayaCam{n}.txt", data / f"pig-video/cam{n}.0001.png")
            for n in (1, 2)
        ]
        self.videos = [open_video(*view) for view in self.views]
        beads, mesh = core.read_beads(folder / "CT_Markers_Jaw.csv"), folder / "LowerJaw.obj"
        self.specimen = separate_bones("cm", Jaw={"markers": beads, "meshes": (str(mesh),)})
        self.mesh = core.read_mesh(mesh)
        self.centre = np.average(self.mesh.centres, axis=0, weights=self.mesh.areas)
        self.truth = core.read_bodies(folder / "rbt.csv")["Jaw"][:50]
        points = core.read_points(folder / "3dpts.csv", rate=250.0)
        self.markers = replace(
            points, names=tuple(beads), values=points.values[:50, :5], frames=points.frames[:50]
        )

    def beads(self, *columns):
        return self.markers.only(self.markers.names[column] for column in columns)


class Wrist:
    """The real radius and ulna as CT stacks, in millimetres, with a prototype's poses."""

    def __init__(self, data):
        folder = data / "wrist"
        self.views = [
            (folder / f"xr_calib_wrist_cam0{n}.txt", folder / f"xr_rad_uln_cam0{n}_UND.0099.tif")
            for n in (1, 2)
        ]
        self.videos = [open_video(*view) for view in self.views]
        self.specimen = separate_bones("mm", rad={}, uln={})
        self.stacks = {
            bone: read_ct_stack(folder / f"{bone}_dcm_cropped.tif", WRIST_VOXEL)
            for bone in self.specimen.segments
        }
        self.centres = {
            bone: own.origin + own.voxel * np.argwhere(own.density).mean(axis=0)
            for bone, own in self.stacks.items()
        }
        self.poses = {99: {}, 158: {}}
        for frame, bone, *row in list(csv.reader((folder / "prototype_poses.csv").open()))[1:]:
            self.poses[int(frame)][bone] = np.reshape([*map(float, row), 0, 0, 0, 1], (4, 4))


class Limb:
    """The ostrich's pelvis and right leg in a simulator's `.npz`, in millimetres.

    With `chain`, the joints are balls at the meshes' origins, as they are in the clips.
    """

    def __init__(self, data, path, chain=True):
        made = dict(np.load(path))
        scaling = np.diag([*[made["scale"]] * 3, 1.0])
        self.meshes = {
            name: core.read_mesh(data / f"ostrich/meshes/{name}.stl").transformed(scaling)
            for name in LIMB
        }
        self.centres = {
            name: np.average(mesh.centres, axis=0, weights=mesh.areas)
            for name, mesh in self.meshes.items()
        }
        frames = np.arange(1, len(made["poses"]) + 1)
        self.truth = core.BodyTracks(LIMB, made["poses"][:, :4], frames, 120.0)
        beads = {LIMB[b]: {f"{LIMB[b]}_{n}": made["beads"][b, n] for n in (0, 1)} for b in (0, 2)}
        self.specimen = separate_bones("mm", **{n: {"markers": beads.get(n, {})} for n in LIMB})
        if chain:
            self.specimen = self._jointed(self.specimen)
        placed = [apply(self.truth[bone], at) for bone, at in self.specimen.markers.values()]
        self.markers = core.MarkerTracks.on(self.truth, self.specimen.markers, np.stack(placed, 1))
        self.videos = [
            Video(
                Camera(f"cam{n + 1}", made["images"].shape[:1:-1], *(made[k][n] for k in "KRt")),
                frames.tolist(),
                lambda frame, n=n: made["images"][frame - 1, n],
            )
            for n in (0, 1)
        ]

    def _jointed(self, specimen):
        lies = dict(zip(LIMB, self.truth.values[0], strict=True))
        # A long bone's x runs along its shaft, which is its mesh's -y.
        along = rigid([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
        segments = {n: replace(own, placement=lies[n]) for n, own in specimen.segments.items()}
        joints = {LIMB[0]: specimen.joints[LIMB[0]]}
        for name, parent, child in zip(("hip", "knee", "ankle"), LIMB, LIMB[1:], strict=False):
            fixed = invert(lies[parent]) @ lies[child] @ along
            segments[parent] = replace(
                segments[parent], axes={**segments[parent].axes, name: fixed}
            )
            segments[child] = replace(segments[child], axes={"own": along})
            joints[name] = Joint(name, parent, child, name, "own", free=DOFS[3:])
        return replace(specimen, segments=segments, joints=joints)

    def start(self, frame=1, length=0.0, degrees=0.0, random=None, twist=0.0):
        """Disturbed poses. The long bones are first twisted about their shafts."""
        random, poses = random or np.random.default_rng(0), {}
        for name, centre in self.centres.items():
            turn = Rotation.from_rotvec([0, twist * (name != LIMB[0]), 0], degrees=True).as_matrix()
            pose = self.truth[name][frame - 1] @ rigid(turn, centre - turn @ centre)
            poses[name] = disturbed(pose, centre, length, degrees, random)
        return one_frame(frame, **poses)
