"""Runs the `sh` and `python` blocks of each page in order, in a folder with the demo files."""

import re
import shlex
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.api.read import DEMO
from omicsieve.selectors.base import SELECTORS
from scripts.site_navigation import navigation
from tests.support import ROOT

MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*(ROOT / f"{name}.md" for name in ("README", "CONTRIBUTING", "CHANGELOG")), *MANUAL]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run_script(script, cli):
    """Our own commands run in this process, which spares each the start-up."""
    for part in re.split(r"^(omicsieve .*)\n", script.replace("\\\n", ""), flags=re.M):
        if not part.startswith("omicsieve "):
            subprocess.run(["sh", "-e"], input=part, text=True, check=True)
            continue
        command, _, target = part.partition(" > ")
        code, out, err = cli(*shlex.split(command, comments=True)[1:])
        assert code == 0, f"{part}\n{err}"
        if target:
            with open(target.split()[0], "w", encoding="utf-8") as file:
                file.write(out)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    # An example registers a selector, which other tests must not see.
    monkeypatch.setattr(SELECTORS, "_classes", SELECTORS.classes())
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    names = {"__name__": "__main__"}
    with chdir(tmp_path):
        for language, text in blocks(page):
            if language == "sh":
                run_script(text, cli)
            else:
                exec(compile(text, page.name, "exec"), names)
        if page.name == "index.md":
            check_the_story_of_the_worked_study(page)


def check_the_story_of_the_worked_study(page):
    """Its prose stays when scripts/worked_study.py renews its numbers, so it must still be true."""
    assert sv.load_result("discovery").permutation.p_value <= 0.05
    first = pd.read_csv("discovery/signature.csv").head(8)
    assert set(first[first["symbol"] == "ABL1"]["direction"]) == {"higher in BCR/ABL"}
    validation = sv.load_result("validation")
    assert validation.performance.low > 0.5
    assert validation.agreement == "inconclusive"
    for folder, name in re.findall(r"\]\(figures/(\w+)/(.*?)\)", page.read_text("utf-8")):
        assert Path(folder, "figures", name).exists()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    listed = [ROOT / path for pages in navigation().values() for _, path in pages]
    assert sorted(listed) == sorted(PAGES[1:])


def test_the_citation_is_of_this_version():
    assert f"\nversion: {sv.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
