"""Runs: the command that they show, their count, and how they stop and go on."""

import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from omicsieve.app.form_options import with_field_labels
from omicsieve.app.workspace import Workspace
from omicsieve.runtime.output import living_owner
from tests.app.site import ENDLESS, alive, csv, served, table, until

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
    site.http.post(f"/runs/{run.number}/next/validate")
    site.http.post(f"/runs/{run.number}/delete")
    site.upload("data", {"new.csv": csv(cohort)}, "apply")
    assert "was trained on all 30" in site.http.post("/forms/apply/start").text


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "Raise --max-size, or give --event none.",
            "Raise “Most markers”, or give “Survival status”: none.",
        ),
        (
            "Try --no-symmetry or --qc keep.",
            "Try “Symmetry”: off or “QC samples”: Keep as samples.",
        ),
        ("a log scale (--assay log).", "a log scale (“Kind of values”: log)."),
        (
            "The model's 'a --top b' needs --for too.",
            "The model's 'a --top b' needs “Target platform” too.",
        ),
        ("--seed.csv and --jobs 1 stay.", "--seed.csv and --jobs 1 stay."),
    ],
)
def test_a_commands_message_names_the_pages_fields(message, shown):
    assert with_field_labels(message) == shown


def test_cancel_stops_the_workers_and_a_run_outlives_a_restart(tmp_path):
    with served(tmp_path, jobs=2) as site:
        site.upload("data", {"a.csv": csv(table())})
        site.upload("protocol", {"long.toml": ENDLESS})
        site.choose(outcome="class")
        first, second = site.start(), site.start()
        site.choose(study="causal", bootstraps="3")
        assert [run.state for run in (first, second, site.start())] == ["running", *["waiting"] * 2]
        leader = psutil.Process(living_owner(tmp_path / "runs/1/process"))
        family = [leader, *(until(leader.children) if sys.platform == "linux" else [])]
        site.http.post("/runs/1/cancel")
        until(lambda: not any(map(alive, family)), 60)
        assert (first.state, second.state) == ("cancelled", "running")

    with served(tmp_path) as site:
        states = [run.state for run in site.workspace.runs.all()]
        assert states == ["cancelled", "interrupted", "interrupted"]
        assert site.workspace.forms.get("analyse").bootstraps == "3"
        assert "Run 3: What is directly linked?" in site.http.get("/runs").text
        site.http.post("/runs/3/resume")
        resumed = site.finish(site.workspace.runs.get(3))
        assert (resumed.state, resumed.tries) == ("done", 1)


def test_a_killed_page_leaves_no_run_behind_and_a_newer_run_keeps_its_files(site, tmp_path):
    site.upload("data", {"a.csv": csv(table())})
    site.upload("protocol", {"long.toml": ENDLESS})
    site.choose(outcome="class")
    run = site.start()
    orphan = psutil.Process(living_owner(site.workspace.runs.folder(run.number) / "process"))
    # The folder as a killed page would leave it, with a run from a later omicsieve.
    shutil.copytree(site.workspace.root, copy := tmp_path / "copy")
    (copy / ".omicsieve-app").write_text("")
    (copy / "runs/99").mkdir()
    (copy / "runs/99/run.json").write_text(json.dumps({"format_version": 3}))
    (copy / "uploads/0123456789ab").mkdir()

    workspace = Workspace(copy)
    try:
        until(lambda: not alive(orphan), 60)
        assert workspace.runs.get(run.number).state == "interrupted"
        assert "Upgrade omicsieve" in workspace.runs.unreadable[0]
        workspace.save_form(workspace.forms.get("analyse"))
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
