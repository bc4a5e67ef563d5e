import pytest

from osteorig.core import build_specimen, read_beads, read_mesh, read_points, read_recipe
from osteorig.core.cli.xromm_options import read_ct_files
from osteorig.core.errors import OsteorigError
from osteorig.core.files.bead_files import read_bead_file
from osteorig.core.files.kinds import identify
from osteorig.core.study.plan_inputs import read_sites
from support.slicer import BEADS, LPS, fcsv, listed, mrk_json, write_bone

RAS_ROWS = "a,-10,-5,38,1,1\nb,9,-6,36,1,1\nc,-10,4,-37,1,1\n"
RECIPE = 'standard = "custom"\nunit = "mm"\n[segments.bone]\nmarkers = "a.fcsv"\n'
WHOLE = 'meshes = ["bone.obj"]\n'


@pytest.fixture
def save(tmp_path):
    def save(text, name="a.fcsv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "text", "space"),
    [
        ("a.fcsv", "# Fiducial List file\n# columns = label,x,y,z,sel,vis\n" + RAS_ROWS, "RAS"),
        ("a.fcsv", fcsv("RAS", word="0"), "RAS"),
        ("a.fcsv", fcsv("LPS", word="1"), "LPS"),
        ("a.FCSV", fcsv("RAS"), "RAS"),
        ("a.fcsv", fcsv(end=",2,0"), "LPS"),
        ("a.fcsv", fcsv(end="\r,2,0"), "LPS"),
        ("a.fcsv", fcsv(end="\r,2,0").replace("\n", "\r\n"), "LPS"),
        ("a.fcsv", fcsv(end=",2,0").replace(",b,", ",b\r,"), "LPS"),
        ("a.fcsv", fcsv().replace(",b,", ',b,"deep, ""medial""\n# side"'), "LPS"),
        ("a.fcsv", fcsv().replace("\n1,", "\n,").replace("\n2,", "\n,"), "LPS"),
        ("a.csv", fcsv("RAS").replace(",", ";").replace("38", "38,0"), "RAS"),
        ("a.csv", fcsv("RAS").replace("RAS", "RAS,,,,,,,,,,,,,"), "RAS"),
        ("a.csv", "label,r,a,s,defined,selected\n" + RAS_ROWS, "RAS"),
        ("a.mrk.json", mrk_json(), "LPS"),
        ("a.json", mrk_json("RAS"), "RAS"),
        ("a.mrk.json", mrk_json().replace('"coordinateSystem": "LPS", ', ""), "LPS"),
    ],
    ids=range(16),
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_version_reads_as_it_is_or_in_the_space_asked_for(save, name, text, space, encoding):
    path = save(text, name, encoding)
    assert identify(path) == "beads"
    assert listed(read_beads(path)) == BEADS[space]
    for wanted, beads in BEADS.items():
        assert listed(read_beads(path, space=wanted)) == beads


def test_a_file_that_names_no_space_is_never_turned(save):
    path = save("name,x,y,z,sel,vis\n" + RAS_ROWS)
    assert listed(read_beads(path, space="LPS")) == BEADS["RAS"]


def test_points_that_were_never_placed_are_left_out(save):
    skipped = {"label": "d", "position": [0, 0, 0], "positionStatus": "missing"}
    for path in (
        save(fcsv(end=",2,0") + "4,0,0,0,0,0,0,1,1,1,0,d,,,0,0\n"),
        save(mrk_json("LPS", {"controlPoints": [skipped]}), "a.mrk.json"),
    ):
        file = read_bead_file(path)
        assert listed(file.points) == LPS
        assert file.warnings[0].endswith("left out: d.")


@pytest.mark.parametrize("status", ["Defined", " defined ", "", None])
def test_only_slicers_own_words_mark_a_point_as_unplaced(save, status):
    point = {"label": "d", "position": [1, 2, 3], "positionStatus": status}
    file = read_bead_file(save(mrk_json("LPS", {"controlPoints": [point]}), "a.mrk.json"))
    assert listed(file.points) == LPS | {"d": [1, 2, 3]}


def test_several_lists_share_one_space_and_keep_every_point(save):
    second = {"coordinateSystem": "RAS", "controlPoints": [{"label": "a", "position": [1, 2, 3]}]}
    file = read_bead_file(save(mrk_json("LPS", second), "a.mrk.json"))
    assert listed(file.points) == LPS | {"a_2": [-1, -2, 3]}
    assert "numbered: a_2" in file.warnings[0]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.fcsv", fcsv(word="2"), "coordinate system '2'"),
        ("a.fcsv", fcsv().replace("-9,6", "-9,5,6"), "row 5: the row has 15 cells"),
        ("a.fcsv", fcsv().replace("-9,6", "-9,5,6,5"), "row 5: the row has 16 cells"),
        ("a.fcsv", fcsv()[:-20], "row 6: the row has 4 cells"),
        ("a.fcsv", fcsv().replace("36", "nan"), "row 5: .* not three numbers"),
        ("a.fcsv", fcsv().replace(",b,", ',"b,'), "quotation marks"),
        ("a.fcsv", "", "no placed point"),
        ("a.mrk.json", mrk_json()[:-9], "not valid JSON"),
        ("a.mrk.json", "[1]", "no 3D Slicer markups"),
        ("a.mrk.json", mrk_json().replace(", 36", ""), "point 2: .* not three numbers"),
    ],
    ids=range(10),
)
def test_broken_files_are_named_with_the_reason(save, name, text, words):
    with pytest.raises(OsteorigError, match=f"{name}.*{words}"):
        read_beads(save(text, name))


def test_points_are_no_trial_and_a_space_must_be_known(save):
    with pytest.raises(OsteorigError, match="holds CT bead positions"):
        read_points(save(fcsv()))
    with pytest.raises(OsteorigError, match="Unknown space 'IJK'"):
        read_beads(save(fcsv()), space="IJK")


@pytest.mark.parametrize(
    ("beads", "mesh", "keys", "expected"),
    [
        ("RAS", "LPS", WHOLE, "LPS"),
        ("LPS", "RAS", WHOLE, "RAS"),
        ("RAS", "RAS", WHOLE, "RAS"),
        ("LPS", "", WHOLE, "LPS"),
        ("RAS", "", WHOLE + 'space = "lps"', "LPS"),
        ("RAS", "LPS", 'shapes.p = "plane"\npatches.p = {mesh = "bone.obj", faces = [0]}', "LPS"),
        ("RAS", "", WHOLE, None),
    ],
)
def test_a_recipe_lays_the_points_on_its_mesh(save, tmp_path, beads, mesh, keys, expected):
    assert read_mesh(write_bone(tmp_path / "bone.obj", mesh)).space == mesh
    save(fcsv(beads))
    specimen = build_specimen(read_recipe(save(RECIPE + keys, "recipe.toml")))
    assert listed(specimen.segments["bone"].markers) == BEADS[expected or beads]
    assert any("is in RAS" in note for note in specimen.warnings) == (expected is None)


def test_the_planners_sites_lie_on_the_mesh(save, tmp_path):
    write_bone(tmp_path / "bone.obj", "LPS")
    path = save(fcsv("RAS"))
    specimen = build_specimen(read_recipe(save(RECIPE + WHOLE, "recipe.toml")))
    assert read_sites(specimen, "bone", path)["bone.a"][1].tolist() == LPS["a"]


def test_the_command_line_says_that_it_left_out_an_unplaced_point(save, capsys):
    point = {"label": "d", "position": [0, 0, 0], "positionStatus": "undefined"}
    beads = read_ct_files(
        [("jaw", save(mrk_json("LPS", {"controlPoints": [point]}), "a.mrk.json"))]
    )
    assert listed(beads["jaw"]) == LPS
    assert "d" in capsys.readouterr().err.split("a.mrk.json")[1]
