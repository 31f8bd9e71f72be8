"""No command and no `save` deletes a file of the user's, or an input."""

import shutil
import zipfile

import pytest

import omicsieve as sv
from omicsieve.runtime.manifest import read_manifest
from omicsieve.runtime.result_names import result_names
from tests.support import ROOT, protocol, simulate, write_study


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def discovered(tmp_path_factory):
    result = sv.discover(sv.Cohort(*simulate()), protocol(), jobs=1)
    result.save(folder := tmp_path_factory.mktemp("discovered") / "res")
    return result, folder


@pytest.fixture
def study(discovered, tmp_path, monkeypatch):
    """The arguments of an independent cohort, in a working folder that has the result `res`."""
    shutil.copytree(discovered[1], tmp_path / "res")
    monkeypatch.chdir(tmp_path)
    table, y = simulate(seed=5)
    return [
        *write_study(tmp_path, table.add_prefix("new", axis=0), y.add_prefix("new")),
        "--jobs",
        1,
    ]


def test_another_tools_result_is_refused_before_the_data_is_read(cli, write, tmp_path):
    write("{}", "result.json"), write("years of work", "thesis.docx")
    before = snapshot(tmp_path)
    run = cli("discover", "absent.csv", "--out", tmp_path, "--overwrite")
    assert (run.code, "no record" in run.err, snapshot(tmp_path)) == (2, True, before)


QUICKLY = "--protocol", "quick", "--overwrite"


def test_a_folder_with_another_tools_result_a_thesis_and_the_input_loses_none(cli, write, tmp_path):
    data = write_study(tmp_path / "work", *simulate())
    write("{}", "work/result.json"), write("years of work", "work/thesis.docx")
    before = snapshot(tmp_path)
    run = cli("discover", *data, *QUICKLY, "--jobs", 1, "--out", tmp_path / "work")
    assert (run.code, snapshot(tmp_path)) == (2, before)


@pytest.mark.parametrize(("name", "code"), [("notes.txt", 0), ("methods.md", 2)])
def test_what_the_user_added_or_edited_outlives_overwrite(cli, study, write, name, code):
    mine = write("my words", f"res/{name}")
    assert cli("discover", *study, *QUICKLY, "--out", "res").code == code
    assert mine.read_text() == "my words"


@pytest.mark.parametrize("overwrite", [[], ["--overwrite"]])
@pytest.mark.parametrize(
    "command",
    [
        ["validate", "res/model.json"],
        ["validate", "res"],
        ["discover", "--protocol", "res/protocol.toml"],
        ["compare", "--keep", "res/signature.csv"],
        ["discover", "scores=res/predictions.csv"],
    ],
)
def test_an_input_is_never_replaced(cli, study, tmp_path, command, overwrite):
    before = snapshot(tmp_path)
    run = cli(*command, *study, "--out", "res", *overwrite)
    assert (run.code, "is an input" in run.err, "--overwrite" in run.err) == (2, True, False)
    assert snapshot(tmp_path) == before


def test_an_input_that_only_a_suite_names_is_never_replaced(cli, study, write, tmp_path):
    suite = 'protocols = ["res/protocol.toml"]\n[[cohorts]]\nname = "a"\n'
    write(suite + 'data = "data.csv"\nsamples = "samples.csv"\noutcome = "class"\n', "suite.toml")
    before = snapshot(tmp_path)
    run = cli("benchmark", "suite.toml", "--jobs", 1, "--out", "res", "--overwrite")
    assert (run.code, "is an input" in run.err, snapshot(tmp_path)) == (2, True, before)


def test_save_keeps_the_model_that_was_validated(discovered, study, tmp_path):
    cohort, before = sv.read("data.csv", samples="samples.csv", outcome="class"), snapshot(tmp_path)
    with pytest.raises(sv.InputError, match="is an input"):
        sv.validate(sv.load_model("res"), cohort).save("res", overwrite=True)
    assert snapshot(tmp_path) == before
    (tmp_path / "res/notes.txt").write_text("mine")
    discovered[0].save("res", overwrite=True)
    assert (tmp_path / "res/notes.txt").read_text() == "mine"


def test_a_model_replaces_only_a_model(discovered, write):
    model, thesis = discovered[0].model, write("years of work", "thesis.json")
    with pytest.raises(sv.InputError, match="not replaced"):
        model.save(thesis)
    assert thesis.read_text() == "years of work"
    empty = write("", "model.json")
    model.save(empty), model.save(empty)
    assert sv.load_model(empty).signature == model.signature


@pytest.mark.parametrize(
    "command",
    [
        ["discover", "--protocol", "quick", "--permutations", 9],
        ["validate", "res"],
        ["compare", "--subsamples", 3, "--sizes", "2,4"],
        ["causal", "--bootstraps", 2],
    ],
)
def test_the_working_folder_takes_a_result_whose_names_were_foretold(cli, study, tmp_path, command):
    before = snapshot(tmp_path)
    assert cli(*command, *study, "--out", ".").code == 0
    assert snapshot(tmp_path).items() > before.items()
    foretold = {path for name in result_names(command[0]) for path in tmp_path.glob(name)}
    assert foretold == {tmp_path / name for name, _ in read_manifest(tmp_path)}


def test_an_empty_folder_is_filled_in_place_as_a_mount_point_must_be(cli, study, tmp_path):
    (volume := tmp_path / "volume").mkdir()
    before = volume.stat().st_ino
    assert cli("validate", "res", *study, "--out", volume).code == 0
    assert (volume.stat().st_ino, (volume / "result.json").exists()) == (before, True)


def test_a_result_of_the_first_release_keeps_its_edited_methods_text(cli, study, write, tmp_path):
    """It has no record of the files that were written, so nothing shows that one was edited."""
    with zipfile.ZipFile(ROOT / "tests/stored/version_1.zip") as stored:
        write(stored.read("discover.json"), "old/result.json")
    write("my words", "old/methods.md")
    before = snapshot(tmp_path)
    run = cli("discover", *study, *QUICKLY, "--out", "old")
    assert (snapshot(tmp_path), run.code, "no record" in run.err) == (before, 2, True)
