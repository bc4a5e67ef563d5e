import json

import numpy as np
import pytest

pytest.importorskip("bpy")

from osteorig.addon.bones.importing import import_bones, loose_objects
from osteorig.addon.bones.mirroring import midplane_doubts_of
from osteorig.addon.bones.panels import OSTEORIG_PT_bones
from osteorig.addon.common.objects import new_mesh_object, read_triangles, select_only, world_matrix
from osteorig.addon.patches.choices import add_choice, use_choice
from osteorig.addon.scene import edits, store
from osteorig.addon.scene.members import assign, members, segment_holding
from osteorig.addon.scene.patches import store_patch
from osteorig.addon.scene.watch import current_specimen
from osteorig.core.errors import OsteorigError
from osteorig.core.files.meshes import write_mesh
from osteorig.core.geometry.transforms import angle_between
from osteorig.core.synthetic.specimen import synthetic_specimen
from support.scenes import LIMB, bare_bones, patched_bones
from support.surfaces import anywhere

FEMUR = synthetic_specimen(scan="together").meshes["femur_right"]["femur_right"]


def drop(bpy, folder, names, **options):
    for name in names:
        write_mesh(folder / name, FEMUR)
    files = [{"name": name} for name in names]
    bpy.ops.osteorig.import_bones(directory=str(folder), files=files, **options)
    return store.active(bpy.context)


def holders(collection):
    return {obj.name: segment_holding(collection, obj) for obj in collection.objects}


def test_dropped_files_keep_their_coordinates_and_find_their_segments(blank, tmp_path):
    names = ["R_femur.obj", "TibiaLeft.stl", "ilium.ply", "scan7.stl"]
    collection = drop(blank, tmp_path, names, unit="cm")
    assert holders(collection) == {
        "R_femur": "femur_right",
        "TibiaLeft": "crus_left",
        "ilium": "pelvis",
        "scan7": None,
    }
    for obj in collection.objects:
        seen = read_triangles(obj.data)[0].transformed(world_matrix(obj))
        assert np.abs(seen.centres - FEMUR.centres).max() < 1e-4
    assert drop(blank, tmp_path, ["l_femur.stl"], unit="m") == collection
    assert collection.osteorig.unit == "cm"


def test_one_bad_file_imports_nothing(blank, tmp_path):
    collection = store.new_specimen("A", "mm")
    with pytest.raises(OsteorigError, match=r"absent\.obj"):
        import_bones(collection, [write_mesh(tmp_path / "a.stl", FEMUR), tmp_path / "absent.obj"])
    assert not blank.data.objects


def test_bones_with_no_side_wait_for_the_user(blank, tmp_path):
    collection = drop(blank, tmp_path, ["femur.stl", "scan7.stl"])
    assert OSTEORIG_PT_bones.status(collection).state == "todo"
    blank.ops.osteorig.sort_bones(side="left")
    assert holders(collection) == {"femur": "femur_left", "scan7": None}
    with pytest.raises(RuntimeError, match="No name suggests"):
        blank.ops.osteorig.sort_bones(side="left")
    blank.ops.osteorig.select_bone(bone="scan7")
    blank.ops.osteorig.assign_bones(segment="crus_left")
    blank.ops.osteorig.unassign_bones(bone="femur")
    assert holders(collection) == {"femur": None, "scan7": "crus_left"}
    assert [obj.name for obj in loose_objects(collection)] == ["femur"]


def test_a_deleted_bone_is_flagged_and_comes_back(blank):
    collection = patched_bones(["pelvis", "femur_right"])
    before = store.fingerprint(collection)
    blank.data.objects.remove(members(collection, "femur_right")[0].object)
    assert OSTEORIG_PT_bones.status(collection).state == "stale"
    blank.ops.osteorig.restore_bones(segment="femur_right")
    current_specimen(collection)
    assert OSTEORIG_PT_bones.status(collection).state == "done"
    assert store.fingerprint(collection) == before


def test_a_forgotten_bone_leaves_its_patches_stale(blank):
    collection = patched_bones(["pelvis", "femur_right"])
    blank.data.objects.remove(members(collection, "femur_right")[0].object)
    blank.ops.osteorig.forget_bones(segment="femur_right")
    assert OSTEORIG_PT_bones.status(collection).state == "done"
    assert {name for _, name in store.stale_patches(collection)} == {"head", "condyles"}


def test_importing_and_mirroring_can_be_undone(blank, tmp_path):
    def names():
        return sorted(obj.name for obj in blank.context.scene.objects)

    blank.ops.ed.undo_push()
    write_mesh(tmp_path / "r_femur.stl", FEMUR)
    files = [{"name": "r_femur.stl"}]
    blank.ops.osteorig.import_bones("EXEC_DEFAULT", True, directory=str(tmp_path), files=files)
    blank.ops.osteorig.mirror_bones("EXEC_DEFAULT", True, plane="x")
    assert names() == ["l_femur", "r_femur"]
    blank.ops.ed.undo()
    assert names() == ["r_femur"]
    assert not members(store.active(blank.context), "femur_left", deleted=True)
    blank.ops.ed.undo()
    assert (names(), store.active(blank.context)) == ([], None)


def assert_true_axes(collection, segments, world):
    built, truth = current_specimen(collection), synthetic_specimen().true_axes
    for name in segments:
        for joint, axes in truth[name].items():
            found, true = (
                built.segments[name].placement @ built.segments[name].axes[joint],
                world @ axes,
            )
            assert angle_between(found, true) < 0.05
            assert found[:3, 3] == pytest.approx(true[:3, 3], abs=0.02)


def test_a_mirrored_limb_has_the_true_left_axes(blank):
    world = anywhere(4, distance=50)
    collection = patched_bones(LIMB, world)
    edits.set_axis_sign(collection, "femur_right", "condyles", flip=False)
    blank.ops.osteorig.mirror_bones(plane="sockets")
    assert_true_axes(collection, ["femur_left", "crus_left", "foot_left"], world)
    assert [m.name for m in members(collection, "crus_left")] == ["tibia_left", "fibula_left"]
    assert len(members(collection, "pelvis")) == 2
    with pytest.raises(RuntimeError, match="Nothing is missing"):
        blank.ops.osteorig.mirror_bones(plane="sockets")


@pytest.mark.parametrize("plane", ["selection", "y"])
def test_a_half_pelvis_is_completed(blank, plane):
    made = synthetic_specimen()
    whole, faces = made.meshes["pelvis"]["pelvis"], made.patches["pelvis"]
    collection = store.new_specimen("Half", "mm")
    half = new_mesh_object("hip_R", whole.subset(np.arange(len(whole.faces) // 2)), collection)
    sacrum = new_mesh_object("sacrum", made.meshes["pelvis"]["sacrum"], collection)
    assign(collection, "pelvis", [half, sacrum])
    store_patch(collection, "pelvis", "sacrum", faces["sacrum"])
    store_patch(
        collection, "pelvis", "acetabulum_right", {"hip_R": faces["acetabulum_right"]["pelvis"]}
    )
    select_only([sacrum])
    blank.ops.osteorig.mirror_bones(plane=plane)
    assert [m.name for m in members(collection, "pelvis")] == ["hip_R", "sacrum", "hip_L"]
    assert_true_axes(collection, ["pelvis"], np.eye(4))


def test_a_plane_through_the_limb_gets_a_warning(blank):
    collection = bare_bones(["femur_right"])
    middle = members(collection, "femur_right")[0].triangles().centres.mean(axis=0)
    assert "cuts through Right femur" in midplane_doubts_of(collection, middle, [0, 0, 1])[0]


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ("metatarsal_1_right", "belongs to the right foot"),
        ("loose toe", "gives no midplane"),
        ("half pelvis", "neither flat nor symmetrical"),
    ],
)
def test_a_selection_that_gives_no_midplane_changes_nothing(blank, chosen, words):
    collection, meshes = bare_bones(["pelvis", "foot_right"]), synthetic_specimen().meshes
    whole = meshes["pelvis"]["pelvis"]
    new_mesh_object("loose toe", meshes["foot_right"]["metatarsal_1_right"], collection)
    new_mesh_object("half pelvis", whole.subset(np.arange(len(whole.faces) // 2)), collection)
    select_only([blank.data.objects[chosen]])
    with pytest.raises(RuntimeError, match=words):
        blank.ops.osteorig.mirror_bones(plane="selection")
    assert len(blank.data.objects) == 8


def test_the_true_plane_draws_no_warning_though_a_bone_lies_across_it(blank):
    collection = bare_bones(["pelvis", "femur_right"])
    femur = members(collection, "femur_right")[0]
    femur.object.location.y -= femur.triangles().centres[:, 1].mean()
    assert not midplane_doubts_of(collection, [0, 0, 0], [0, 1, 0])
    assert "not mirror images" in midplane_doubts_of(collection, [0, 6, 0], [0, 1, 0])[0]


@pytest.mark.parametrize("flipped", [["femur_right"], ["femur_right", "femur_left"]])
def test_a_mirror_copy_follows_its_originals_flip(blank, flipped):
    collection = patched_bones(["pelvis", "femur_right"])
    blank.ops.osteorig.mirror_bones(plane="sockets")
    before = current_specimen(collection).segments
    for segment in flipped:
        blank.ops.osteorig.flip_axis(segment=segment, patch="condyles")
    for name in ("femur_right", "femur_left"):
        axis = current_specimen(collection).segments[name].fits["condyles"].axis
        assert axis == pytest.approx(-before[name].fits["condyles"].axis)


def test_a_mirror_copy_follows_a_patch_that_is_chosen_again(blank):
    collection = patched_bones(["pelvis", "femur_right"])
    blank.ops.osteorig.mirror_bones(plane="sockets")
    head = synthetic_specimen().patches["femur_right"]["head"]["femur_right"]
    store_patch(collection, "femur_right", "head", {"femur_right": head[:2000]})
    right, left = (
        current_specimen(collection).segments[n].fits["head"] for n in ("femur_right", "femur_left")
    )
    assert left.area == pytest.approx(right.area, rel=1e-5)
    own = store_patch(collection, "femur_left", "head", {"femur_left": head[:2500]})
    store_patch(collection, "femur_right", "head", {"femur_right": head})
    assert current_specimen(collection).segments["femur_left"].fits["head"].area == own.area


def test_mirrored_is_stated_until_a_scan_replaces_the_copy(blank, tmp_path):
    collection, made = patched_bones(["pelvis", "femur_right"]), synthetic_specimen()
    blank.ops.osteorig.mirror_bones(plane="sockets")
    blank.ops.osteorig.save_specimen(filepath=str(tmp_path / "s.json"))
    segments = json.loads((tmp_path / "s.json").read_text(encoding="utf-8"))["segments"]
    assert [name for name, own in segments.items() if own.get("mirrored")] == ["femur_left"]
    blank.ops.osteorig.unassign_bones(bone="femur_left")
    blank.data.objects.remove(blank.data.objects["femur_left"])
    assign(
        collection,
        "femur_left",
        [new_mesh_object("femur_left", made.meshes["femur_left"]["femur_left"], collection)],
    )
    assert not store.specimen_of(collection).segments["femur_left"].mirrored
    blank.ops.osteorig.open_specimen(filepath=str(tmp_path / "s.json"))
    assert store.specimen_of(store.active(blank.context)).segments["femur_left"].mirrored


def test_a_copy_does_not_follow_a_new_scan_of_its_original(blank):
    collection, made = patched_bones(["pelvis", "femur_right"]), synthetic_specimen(scan="apart")
    blank.ops.osteorig.mirror_bones(plane="sockets")
    before = current_specimen(collection).segments["femur_left"].fits["condyles"].axis
    blank.ops.osteorig.unassign_bones(bone="femur_right")
    blank.data.objects.remove(blank.data.objects["femur_right"])
    assign(
        collection,
        "femur_right",
        [new_mesh_object("femur_right", made.meshes["femur_right"]["femur_right"], collection)],
    )
    for patch, faces in made.patches["femur_right"].items():
        store_patch(collection, "femur_right", patch, faces)
    for _ in range(2):
        blank.ops.osteorig.flip_axis(segment="femur_right", patch="condyles")
        left = current_specimen(collection).segments["femur_left"]
        assert left.mirrored and left.fits["condyles"].axis == pytest.approx(before)
    blank.ops.osteorig.flip_axis(segment="femur_left", patch="condyles")
    assert current_specimen(collection).segments["femur_left"].fits[
        "condyles"
    ].axis == pytest.approx(-before)


def test_a_copy_follows_the_choice_in_use(blank):
    collection = patched_bones(["pelvis", "femur_right"])
    blank.ops.osteorig.mirror_bones(plane="sockets")
    whole = current_specimen(collection).segments["femur_left"].fits["head"].area
    add_choice(collection, "femur_right", "head", "Less")
    head = synthetic_specimen().patches["femur_right"]["head"]["femur_right"]
    store_patch(collection, "femur_right", "head", {"femur_right": head[:2000]})
    assert current_specimen(collection).segments["femur_left"].fits["head"].area < 0.6 * whole
    use_choice(collection, "femur_right", "head", "First choice")
    assert current_specimen(collection).segments["femur_left"].fits["head"].area == whole
