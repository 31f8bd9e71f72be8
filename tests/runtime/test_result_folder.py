"""A run removes only files that omicsieve wrote and that are unchanged since."""

import errno
import hashlib
import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from omicsieve.errors import InputError
from omicsieve.runtime.manifest import MANIFEST
from omicsieve.runtime.result_folder import staging

NAMES = ["result.json", "methods.md", "figures/roc.svg"]
needs_links = pytest.mark.skipif(os.name != "posix", reason="makes symbolic links")


def write(out, text, overwrite=False, names=NAMES, during=lambda: None):
    with staging(out, overwrite, names=names, rescue=True) as folder:
        during()
        for name in names:
            put(folder / name, text)


def put(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def refused(out, match, **how):
    """Before any work, with nothing changed, and without the advice to overwrite."""
    before = content(out.parent)
    for overwrite in (False, True):
        with pytest.raises(InputError, match=match) as raised:
            write(out, "new", overwrite, during=lambda: pytest.fail("the work began"), **how)
        assert "`overwrite`" not in str(raised.value)
    assert content(out.parent) == before


@pytest.fixture
def out(tmp_path):
    write(tmp_path / "out", "old")
    return tmp_path / "out"


def test_a_result_is_replaced_only_on_request_and_added_files_stay(out):
    mine = {"notes.txt": "mine", "figures/poster.svg": "mine", "drafts/a/b.txt": "mine"}
    for name in mine:
        put(out / name)
    with pytest.raises(InputError, match="`overwrite`"):
        write(out, "new")
    write(out, "new", True, ["result.json"])
    assert content(out) == mine | {"result.json": "new"}


@pytest.mark.parametrize("name", NAMES)
def test_an_edited_file_is_the_users(out, name):
    put(out / name)
    refused(out, f"you changed.*{name}")


def test_an_edited_file_that_the_new_run_does_not_need_stays_for_good(out):
    put(out / "methods.md")
    for text in ("new", "newer"):
        write(out, text, True, ["result.json"])
        assert content(out) == {"methods.md": "mine", "result.json": text}


def test_a_result_without_a_record_is_never_replaced(out):
    (out / MANIFEST).unlink()
    refused(out, "no record")


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 1, "files": [3]}', "[" * 100_000])
def test_a_damaged_record_allows_nothing(out, text):
    put(out / MANIFEST, text)
    refused(out, "no record")


@needs_links
def test_a_record_reaches_nothing_outside_its_folder(out, tmp_path):
    put(thesis := tmp_path / "home/thesis.txt")
    (out / "linked").symlink_to(thesis.parent)
    (out / "link.txt").symlink_to(thesis)
    record, digest = json.loads((out / MANIFEST).read_text()), hashlib.sha256(b"mine").hexdigest()
    for name in ("../home/thesis.txt", str(thesis), "linked/thesis.txt", "link.txt", "", "\0"):
        record["files"].append({"name": name, "sha256": digest})
    put(out / MANIFEST, json.dumps(record))
    write(out, "new", True)
    assert (out / "link.txt").read_text() == thesis.read_text() == "mine"


@needs_links
@pytest.mark.parametrize("name", ["figures", "methods.md"])
@pytest.mark.parametrize("dangling", [False, True])
def test_nothing_is_written_through_a_link(out, tmp_path, name, dangling):
    (out / name).rename(tmp_path / "moved")
    (out / name).symlink_to(tmp_path / ("nowhere" if dangling else "moved"))
    refused(out, name)


@needs_links
def test_a_linked_folder_stays_a_link(out, tmp_path):
    (tmp_path / "link").symlink_to(out)
    write(tmp_path / "link", "new", True)
    assert (tmp_path / "link").is_symlink()
    assert content(out) == dict.fromkeys(NAMES, "new")


@pytest.mark.parametrize("mine", [{}, {"data.csv": "mine"}])
def test_a_folder_that_exists_is_filled_in_place(tmp_path, monkeypatch, mine):
    """As a mount point or the working folder must be. Nothing is made beside it."""
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    for name in mine:
        put(here / name)
    before = here.stat().st_ino, tmp_path.stat().st_mtime_ns
    write(".", "old")
    write(".", "new", True)
    assert content(Path()) == mine | dict.fromkeys(NAMES, "new")
    assert (here.stat().st_ino, tmp_path.stat().st_mtime_ns) == before


def test_a_target_that_cannot_be_written_fails_before_the_work(tmp_path):
    put(tmp_path / "file")
    refused(tmp_path / "file", "not a folder")
    refused(tmp_path / "file/out", "Cannot write")
    refused(tmp_path / ("x" * 250), "Cannot write")
    put(tmp_path / "other.partial/notes.txt")
    refused(tmp_path / "other", "in the way")


def test_an_edit_during_the_run_loses_neither_it_nor_the_result(out):
    with pytest.raises(InputError, match=r"finished result is in .*out-new-1"):
        write(out, "new", True, during=lambda: put(out / "methods.md"))
    kept = {f"out-new-1/{name}": "new" for name in NAMES}
    assert content(out) == dict.fromkeys(NAMES, "old") | {"methods.md": "mine"} | kept


def test_a_file_put_among_the_work_in_progress_stays(tmp_path):
    write(tmp_path / "out", "new", during=lambda: put(tmp_path / "out.partial/notes.txt"))
    assert (tmp_path / "out.partial/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
    ],
)
def test_a_failure_spoils_no_earlier_result(failure, raised, out):
    def fail():
        raise failure

    with pytest.raises(raised):
        write(out, "new", True, during=fail)
    assert content(out.parent) == {f"out/{name}": "old" for name in NAMES}


@pytest.mark.parametrize("moves", range(len(NAMES) + 1))
def test_a_stop_between_two_files_is_mended_by_the_next_run(out, monkeypatch, moves):
    put(out / "notes.txt")
    made, move = count(), shutil.move

    def stopping(*paths):
        if next(made) == moves:
            raise KeyboardInterrupt
        move(*paths)

    monkeypatch.setattr(shutil, "move", stopping)
    with pytest.raises(KeyboardInterrupt):
        write(out, "new", True)
    assert (out / "result.json").exists() == (moves == len(NAMES))
    write(out, "newer", True)
    assert content(out) == dict.fromkeys(NAMES, "newer") | {"notes.txt": "mine"}


def test_two_runs_cannot_share_an_output(tmp_path):
    with staging(tmp_path / "out"), pytest.raises(InputError, match="is writing"):
        write(tmp_path / "out", "second")
