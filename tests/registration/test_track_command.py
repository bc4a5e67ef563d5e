"""`osteorig track`: from files to files, one trial or a table of them."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from osteorig import core
from osteorig.core.cli import main
from osteorig.core.files.cameras import write_camera
from osteorig.core.files.meshes import write_mesh
from osteorig.core.study.track_files import read_xray_trials
from support import filmed
from support.filmed import CRUS, keys, off, write_views
from support.xrays import separate_bones

HEADER = "trial,camera1,image1,camera2,image2,start,rate\n"


@pytest.fixture
def specimen(tmp_path):
    mesh = write_mesh(tmp_path / "crus.ply", filmed.MESHES[CRUS])
    return core.save_specimen(
        tmp_path / "leg.json", separate_bones("mm", **{CRUS: {"meshes": (str(mesh),)}})
    )


def track(specimen, *words, views=()):
    seen = [word for view in views for word in ("--view", *view)]
    return main(
        list(map(str, ["track", specimen, *seen, *words, "--out", specimen.parent / "out"]))
    )


def rows(path):
    return list(csv.reader(path.read_text().splitlines()))


@pytest.mark.slow
def test_bad_frames_are_lost_and_the_rest_keep_their_numbers(specimen, tmp_path, capsys):
    views = write_views(tmp_path / "film", range(1, 8), shift=100)
    (tmp_path / "film/cam1.0103.png").unlink()
    (tmp_path / "film/cam2.0105.png").write_bytes(
        (tmp_path / "film/cam2.0105.png").read_bytes()[:900]
    )
    Image.new("L", (64, 64)).save(tmp_path / "film/cam2.0106.png")
    start = core.write_bodies(tmp_path / "start.csv", keys(2, bones=[CRUS]).from_frame(101))
    assert not track(specimen, "--start", start, "--rate", 120, views=views)
    words = ["measured", "measured", "lost", "measured", "lost", "lost", "measured"]
    assert rows(tmp_path / "out/track.status.csv") == [
        ["frame", CRUS],
        *map(list, zip(map(str, range(101, 108)), words, strict=True)),
    ]
    bodies = core.read_bodies(tmp_path / "out/track.bodies.csv")
    turns = off(bodies.from_frame(1), CRUS)[0]
    assert bodies.frames[0] == 101 and np.isnan(turns).sum() == 3 and np.nanmax(turns) < 1.0
    said, page = capsys.readouterr().err, (tmp_path / "out/report.html").read_text()
    for cause in ("no image for frame 103", "cam2.0105.png is damaged", "is 64 by 64 pixels"):
        assert cause in said and cause in page
    assert "No real limb with bead truth" in page
    assert all(
        (tmp_path / f"out/track.{end}.csv").is_file() for end in ("angles", "total_uncertainty")
    )


@pytest.mark.slow
def test_cameras_and_start_in_another_unit_are_converted(specimen, tmp_path):
    views, start = write_views(tmp_path, range(1, 3)), keys(1, bones=[CRUS])
    for (path, _), camera in zip(views, filmed.CAMERAS, strict=True):
        write_camera(path, camera.scaled(0.1))
    start.values[..., :3, 3] *= 0.1
    start = core.write_bodies(tmp_path / "start.csv", replace(start, unit=None))
    assert not track(specimen, "--start", start, "--rate", 120, "--unit", "cm", views=views)
    assert off(core.read_bodies(tmp_path / "out/track.bodies.csv"), CRUS)[1].max() < 0.3


@pytest.mark.slow
def test_a_batch_outlives_a_bad_trial_and_resumes(specimen, tmp_path, capsys):
    lines = []
    for name, frames in (("a", range(1, 4)), ("b", range(4, 7))):
        write_views(tmp_path / name, frames)
        core.write_bodies(tmp_path / name / "start.csv", keys(frames[0], bones=[CRUS]))
    for name, folder, first in (("a", "a", 1), ("b", "b", 4), ("c", "gone", 1)):
        views = [f"{folder}/cam{n}.txt,{folder}/cam{n}.{first:04d}.png" for n in (1, 2)]
        lines.append(f"{name},{','.join(views)},{folder}/start.csv,120\n")
    (table := tmp_path / "trials.csv").write_text(HEADER + "".join(lines))
    assert track(specimen, "--trials", table, "--workers", 2) == 1
    assert [row[:2] for row in rows(tmp_path / "out/summary.csv")[1:]] == [
        ["a", "tracked"],
        ["b", "tracked"],
        ["c", "failed"],
    ]
    assert off(core.read_bodies(tmp_path / "out/b.bodies.csv"), CRUS)[0].max() < 1.0
    capsys.readouterr()
    Image.fromarray(filmed.image(0, 5) // 2).save(tmp_path / "b/cam1.0005.png")
    track(specimen, "--trials", table, "--workers", 1)
    assert "1 solved, 1 unchanged, 1 failed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER.replace("start", "strat") + "a,b,c,d,e,f,1\n", "column 'strat'"),
        ("trial,camera1,image1,rate\na,b,c,1\n", "no column 'camera2'"),
        (HEADER + "a,b,,d,e,f,1\n", "give both"),
        (HEADER + ",b,c,d,e,f,1\n", "give the trial a name"),
    ],
)
def test_a_bad_table_of_trials_is_refused(tmp_path, text, words):
    (tmp_path / "trials.csv").write_text(text)
    with pytest.raises(core.OsteorigError, match=words):
        read_xray_trials(tmp_path / "trials.csv")


def test_a_table_of_trials_needs_no_number(tmp_path):
    (tmp_path / "trials.csv").write_text(
        'Trial;Camera 1;Image 1;Camera 2;Image 2;Date\nwalk;a.txt;d\\a.tif;b.txt;b.tif;"in\nMay"\n'
    )
    (trial,) = read_xray_trials(tmp_path / "trials.csv", 250)
    assert (trial.name, trial.rate, trial.views[0][1]) == ("walk", 250, tmp_path / "d/a.tif")


def test_mistakes_get_one_clear_line(specimen, tmp_path, capsys):
    views = write_views(tmp_path, range(1, 3))
    start = core.write_bodies(tmp_path / "start.csv", keys(1, bones=[CRUS]))
    (movie := tmp_path / "cam2.avi").write_bytes(b"RIFF")
    (text := tmp_path / "notes.png").write_text("no image")
    for seen, more, words in (
        (views[:1], ["--rate", 120], "two cameras"),
        (views, [], "frame rate"),
        ([views[0], (views[1][0], movie)], ["--rate", 120], "only Blender's sidebar"),
        ([views[0], (views[1][0], text)], ["--rate", 120], "notes.png is damaged"),
        ([views[0], views[1][::-1]], ["--rate", 120], "cam2.0001.png"),
        (views, ["--rate", 120, "--stack", "a=b.tif"], "--voxel"),
    ):
        assert track(specimen, "--start", start, *more, views=seen) == 1
        said = capsys.readouterr().err
        assert words in said and said.count("\n") == 1, said


def test_a_cameras_number_is_not_taken_for_a_frames(tmp_path):
    for name in ("cam1", "cam2", "walk_0001_cam1", "walk_0002_cam1", "walk_0001_cam2"):
        Image.new("L", (8, 8), int(name[-1])).save(tmp_path / f"{name}.png")
    video = core.open_video(filmed.CAMERAS[1], tmp_path / "cam2.png")
    assert video.frames == [1] and video.read(1).max() == 2
    with pytest.raises(core.OsteorigError, match="is the camera's"):
        core.open_video(filmed.CAMERAS[0], tmp_path / "walk_0001_cam1.png")
