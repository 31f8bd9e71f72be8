"""The folder that `differential` writes, and its page in a browser."""

import json
import shutil
from fnmatch import fnmatch

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.runtime.result_names import result_names
from tests.report.test_text_stays_text import Contents, formulas
from tests.support import KINDS, simulate, write_study

NAMES = ["</script><blink>IL6", r"$\nosuch{$ & co", "=SUM(1,2)"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    values, y = simulate(effect=2)
    values.columns = [*NAMES, *values.columns[3:]]
    values = (2**values).mask(np.random.default_rng(0).random(values.shape) < 0.1)
    data = sv.Cohort(values, y, batches=np.array(["<blink>", "@b"] * 24))
    out = tmp_path_factory.mktemp("differential") / "out"
    sv.differential(data, gene_sets={"<blink>": values.columns[:8]}, out=out, jobs=1)
    return out


def test_every_file_has_a_declared_name(folder):
    files = [p.relative_to(folder).as_posix() for p in folder.rglob("[!.]*") if p.is_file()]
    assert {"differential.csv", "studies.csv", "gene_sets.csv", "methods.md"} < set(files)
    assert [f for f in files if not any(fnmatch(f, n) for n in result_names("differential"))] == []


def test_names_stay_text(folder):
    page = Contents((folder / "report.html").read_text("utf-8"))
    assert "blink" not in page.tags
    assert all(name in page.text for name in NAMES)
    assert "<blink" not in (folder / "methods.md").read_text("utf-8")
    assert [cell for f in folder.rglob("*.csv") for cell in formulas(f.read_text("utf-8"))] == []


def test_the_table_can_be_searched(folder):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    last = pd.read_csv(folder / "differential.csv")["feature"].iloc[-1]
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto((folder / "report.html").as_uri())
        section = page.locator("#the_table, #the-table")
        names = section.locator("tbody td:first-child")
        assert names.count() == 20
        assert last not in names.all_inner_texts()
        section.get_by_role("button").click()
        assert names.all_inner_texts()[-1] == last
        section.get_by_role("searchbox").fill("il6")
        assert names.all_inner_texts() == NAMES[:1]


@pytest.mark.parametrize("kind", KINDS[1:])
def test_each_outcome_has_its_figures_and_methods(kind):
    from matplotlib.figure import Figure

    result = sv.differential(sv.Cohort(*simulate(kind), batches=np.arange(48) % 2))
    assert {"p_values", "heat_map", "top_features", "by_study"} < set(result.figures)
    for figure in result.figures.values():
        assert figure(Figure().add_subplot()).has_data()
    assert ("Cox model" in result.methods) == (kind == "survival")


def test_the_command_finds_nothing_in_noise_and_warns_against_reuse(cli, tmp_path):
    study = write_study(tmp_path, *simulate(effect=0))
    code, out, _ = cli("differential", *study, "--fdr=0.01", "--jobs=1", "--out", tmp_path / "out")
    result = json.loads((tmp_path / "out/result.json").read_text("utf-8"))
    assert (code, result["discoveries"], result["fdr"]) == (0, 0, 0.01)
    assert "None of 60 tested features" in out
    for text in (
        out,
        *((tmp_path / "out" / f).read_text("utf-8") for f in ("report.html", "methods.md")),
    ):
        assert "Do not give this list to discover" in text
