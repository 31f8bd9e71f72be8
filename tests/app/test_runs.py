"""Runs: the command that they show, their count, and how they stop and go on."""

import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from omicsieve.app.workspace import Workspace
from omicsieve.runtime.output import living_owner
from tests.app.site import alive, csv, served, table, until

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and process groups")


def test_the_shown_command_repeats_the_run_and_a_second_try_counts(site, cli, monkeypatch):
    name, root = "--seed=9 it's $HOME; *", site.workspace.root
    cohort = table(seed=2).rename(columns={"class": name})
    site.upload("data", {"first.csv": csv(cohort)})
    site.choose(outcome=name, study="causal")
    first = site.finish(site.start())
    assert (first.state, first.tries) == ("done", 1)
    site.http.post(f"/runs/{first.number}/delete")
    site.http.post("/forms/analyse/clear")
    assert not list(root.glob(f"uploads/{first.choices.files['data'][0]}"))

    site.upload("data", {"second.csv": csv(cohort)})
    site.choose(outcome=name, protocol="quick")
    assert "have had 1 run already" in site.http.get("/").text
    run = site.finish(site.start())
    result = root / "runs" / str(run.number) / "result"
    assert "analysis number 2 of this cohort" in (result / "methods.md").read_text()

    # A real shell splits the command; the command line then runs here, which is quicker.
    script = """omicsieve() { printf '%s\\0' "$PWD" "$@"; }\n"""
    script += site.workspace.runs.shown_command(run)
    folder, *arguments, _ = subprocess.check_output(["sh", "-c", script], text=True).split("\0")
    monkeypatch.chdir(folder)
    assert cli(*arguments, "--jobs=1").out.strip() == run.message
    for file in ("model.json", "predictions.csv", "methods.md"):
        again = root / f"repeat-of-run-{run.number}" / file
        assert again.read_bytes() == (result / file).read_bytes()

    assert site.http.get(f"/runs/{run.number}/files/..%2Frun.json").status_code == 404
    site.http.post(f"/runs/{run.number}/apply")
    site.http.post(f"/runs/{run.number}/delete")
    site.upload("data", {"new.csv": csv(cohort)}, "apply")
    site.choose("apply", study="validate")
    failed = site.finish(site.start("apply"))
    assert failed.state == "failed"
    assert "train" in failed.message
    assert "Change the settings" in site.http.get(f"/runs/{failed.number}").text


def test_cancel_stops_the_workers_and_a_run_outlives_a_restart(tmp_path):
    with served(tmp_path, jobs=2) as site:
        site.upload("data", {"a.csv": csv(table())})
        site.choose(outcome="class", protocol="thorough")
        slow = site.start()
        site.choose(study="compare", top="3")
        queued = site.start()
        assert (slow.state, queued.state) == ("running", "waiting")
        leader = psutil.Process(living_owner(tmp_path / "runs/1/process"))
        family = [leader, *(until(leader.children) if sys.platform == "linux" else [])]
        site.http.post("/runs/1/cancel")
        until(lambda: not any(map(alive, family)), 10)
        assert (slow.state, queued.state) == ("cancelled", "running")
        until(lambda: site.workspace.runs.progress(queued).get("Subsamples", [0])[0])

    with served(tmp_path) as site:
        assert [run.state for run in site.workspace.runs.all()] == ["cancelled", "interrupted"]
        assert site.workspace.forms["analyse"].top == "3"
        assert "Run 2: compare" in site.http.get("/runs").text
        site.http.post("/runs/2/resume")
        resumed = site.finish(site.workspace.runs.get(2))
        assert (resumed.state, resumed.tries) == ("done", 1)
        assert "resuming" in site.workspace.runs.log(resumed)


def test_a_killed_page_leaves_no_run_behind_and_a_newer_run_keeps_its_files(site, tmp_path):
    site.upload("data", {"a.csv": csv(table())})
    site.choose(outcome="class", protocol="thorough")
    run = site.start()
    orphan = psutil.Process(living_owner(site.workspace.runs.folder(run.number) / "process"))
    # The folder as a killed page would leave it, with a run from a later omicsieve.
    shutil.copytree(site.workspace.root, copy := tmp_path / "copy")
    (copy / ".omicsieve-app").write_text("")
    (copy / "runs/99").mkdir()
    (copy / "runs/99/run.json").write_text(json.dumps({"format_version": 2}))
    (copy / "uploads/0123456789ab").mkdir()

    workspace = Workspace(copy)
    try:
        until(lambda: not alive(orphan), 10)
        assert workspace.runs.get(run.number).state == "interrupted"
        assert "Upgrade omicsieve" in workspace.runs.unreadable[0]
        workspace.save_form(workspace.forms["analyse"])
        assert (copy / "uploads/0123456789ab").exists()
        assert workspace.runs.next_number() == 100
    finally:
        workspace.close()


def test_deleting_a_run_keeps_what_the_user_changed_or_added(site):
    site.upload("data", {"a.csv": csv(table())})
    site.choose(outcome="class", study="causal")
    run = site.finish(site.start())
    folder = site.workspace.runs.folder(run.number)
    mine = {folder / name for name in ("notes.txt", "result/edges.csv", "result/figures/a.png")}
    for path in mine:
        path.write_text("mine")
    site.http.post(f"/runs/{run.number}/delete")
    assert {path for path in folder.rglob("*") if path.is_file()} == {*mine, folder / "run.json"}
    assert "still holds files" in site.http.get("/runs").text
