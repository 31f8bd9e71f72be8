"""Users' names are never markup, mathematics, paths or formulas in what we write."""

import csv
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import omicsieve as sv
from omicsieve.readers.cohort.sheet import read_frame
from omicsieve.runtime.output import file_stem
from omicsieve.runtime.spreadsheet import escape, unescape, write_csv
from tests.readers.files import assert_holds, labels
from tests.support import protocol, simulate

MARKERS = ["<blink>IL6</blink>", r"$\nosuch{$ & co", "=SUM(1,2)", "../up/_x\x1b"]
CLASSES = {"case": '+"><blink a="$^$', "control": "@../ctl\n-1"}
SAMPLES = ["-A1", "007", "NA", "'=x", "<blink>", "a;=1"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    table, outcome = simulate(n=24, p=8, effect=3)
    table.columns = [*MARKERS, *table.columns[len(MARKERS) :]]
    table.index = pd.Index([*SAMPLES, *table.index[len(SAMPLES) :]])
    sheet = pd.DataFrame({"=<blink>y": outcome.map(CLASSES).to_numpy()}, table.index)
    cohort = sv.read({"<blink>/$_$": table}, samples=sheet, outcome="=<blink>y")
    folder = tmp_path_factory.mktemp("study")
    sv.discover(cohort, protocol=protocol(sizes=(4,)), jobs=1).save(folder / "out")
    return folder / "out", table, sheet


class Contents(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def formulas(text):
    cells = (cell for row in csv.reader(io.StringIO(text)) for cell in row)
    return [c for c in cells if re.match(r"\s*[=+@-]", c) and not re.fullmatch(r"-[\d.e+-]+", c)]


def test_the_report_shows_names_as_text(study):
    page = Contents((study[0] / "report.html").read_text())
    assert "blink" not in page.tags
    assert all(name in page.text for name in [*MARKERS, CLASSES["case"]])


def test_figures_are_well_formed_and_hold_no_markup_of_the_user(study):
    figures = list(study[0].glob("figures/*.svg"))
    assert any("nosuch" in path.read_text() for path in figures)
    for path in figures:
        assert not any("blink" in element.tag for element in ElementTree.parse(path).iter())


def test_every_file_lies_in_the_folder_under_a_plain_name(study):
    out = study[0]
    assert list(out.parent.iterdir()) == [out]
    names = [path.relative_to(out).as_posix() for path in out.rglob("*.*")]
    names.remove(".omicsieve-files.json")
    assert all(re.fullmatch(r"(figures/)?[\w-]+\.[a-z]+", name, re.ASCII) for name in names)


def test_no_cell_is_a_formula(study):
    paths = list(study[0].rglob("*.csv"))
    assert len(paths) > 3
    assert [cell for path in paths for cell in formulas(path.read_text())] == []


def test_results_read_back_with_their_ids(study):
    out, table, _ = study
    assert set(read_frame(out / "predictions.csv", "")[1]["sample"]) == set(table.index)
    kept = sv.read(table, keep=out / "signature.csv")
    assert_holds(kept, table[MARKERS].to_dict("list"), table.index)
    assert set(sv.load_model(out).signature) == set(MARKERS)


def test_commands_write_text_that_reads_back(cli, study, tmp_path):
    out, table, sheet = study
    table.join(sheet).to_parquet(given := tmp_path / "given.parquet")
    written = tmp_path / "written.csv"
    assert cli("inspect", given, "--outcome", "=<blink>y", "--to", written).code == 0
    again = sv.read(written, outcome="=<blink>y")
    assert_holds(again, table.to_dict("list"), table.index)
    assert labels(again) == list(sheet["=<blink>y"])
    predicted = cli("predict", out, written).out
    ranked = cli("rank", written, "--outcome", "=<blink>y", "--method", "test").out
    for text, name in ((written.read_text(), "-A1"), (predicted, "-A1"), (ranked, "=SUM")):
        assert name in text
        assert formulas(text) == []


@given(st.text("'=+-@ \t1.a"))
def test_escaping_is_undone_exactly(text):
    assert unescape(escape(text)) == text
    write_csv(pd.DataFrame({"id": [text]}), written := io.StringIO())
    assert not [
        cell for cell in formulas(written.getvalue()) if not re.fullmatch(r"\+[\d.]+", cell)
    ]


@given(st.text())
def test_any_label_makes_a_plain_file_name(label):
    assert re.fullmatch(r"[A-Za-z0-9][\w-]{0,59}", file_stem(label), re.ASCII)
