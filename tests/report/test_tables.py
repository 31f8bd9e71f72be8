"""Tables say nothing twice, and fit a page of any width."""

import shutil

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.document.page import Page, Section, Table
from omicsieve.report.render import write_report
from omicsieve.report.tables import TableLayout, three_digits
from tests.support import protocol, simulate


def headings(result, title):
    (section,) = (one for one in result.page().sections if one.title == title)
    return TableLayout.of(next(one for one in section.items if isinstance(one, Table))).headings


@pytest.mark.parametrize("suffix", [None, "", "x"])
def test_ids_are_shown_only_beside_other_names(suffix):
    table, y = simulate()
    symbols = {"feature": table.columns, "symbol": table.columns + (suffix or "")}
    annotation = {} if suffix is None else {"annotation": pd.DataFrame(symbols)}
    data = sv.read(table, samples=y.to_frame("y"), outcome="y", **annotation)
    assert ("Feature" in headings(sv.discover(data, protocol(), jobs=1), "The panel")) == bool(
        suffix
    )
    assert ("Symbol" in headings(sv.differential(data), "The table")) == bool(suffix)


def test_a_column_without_values_is_left_out():
    data = pd.DataFrame({"a": ["x", ""], "b": ["", None], "c": [np.nan, 0.0]})
    layout = TableLayout.of(Table(data))
    assert (layout.headings, layout.rows) == (["a", "c"], [["x", ""], ["", "0.00"]])


def test_two_columns_of_long_text_are_stacked_on_a_phone():
    one = pd.DataFrame({"Subtype": ["S1"], "Higher": ["CD79B, " * 10], "Lower": ["ANXA1"]})
    assert not TableLayout.of(Table(one)).stacks
    assert TableLayout.of(Table(one.assign(Lower=one["Higher"]))).stacks


def test_numbers_keep_their_precision():
    values = 0.5, 19.0, 99.96, 12345.6, -0.0
    assert list(map(three_digits, values)) == ["0.500", "19.0", "100", "12,346", "0.00"]


def ranks(methods):
    columns = {f"method_number_{n}": ["10", "10"] for n in range(methods)}
    return Table(pd.DataFrame({"Feature": ["CSRP1 (Hsa.692.2)", "DES"], **columns}), dense=True)


def test_every_table_fits_and_headings_turn_only_without_room(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    cells = {"Name": "P10636-2;" * 12, "p": "1.2e-05", "Interval": "-0.006 to +0.015"}
    more = {"Difference from the other (95% interval)": "+0.004 (-0.006 to +0.015)"}
    tables = [
        *map(ranks, (2, 9, 20)),
        Table(pd.DataFrame([cells])),
        Table(pd.DataFrame([cells | more]), first=1),
    ]
    write_report(Page("Title", "Verdict.", [Section("Tables", tables)]), tmp_path, jobs=1)
    clipped = "all => all.filter(one => one.scrollWidth > one.clientWidth).length"
    turned = "all => all.map(one => one.offsetHeight > one.offsetWidth)"
    lines = """all => all.map(cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    })"""
    expected = {1100: [False, True, True], 800: [False, True, True], 390: [True, True, False]}
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        for width, turns in expected.items():
            page.set_viewport_size({"width": width, "height": 800})
            assert page.locator("html, .scroll").evaluate_all(clipped) == 0, width
            assert page.locator(".dense th:last-child span").evaluate_all(turned) == turns, width
            assert set(page.locator("td:last-child").evaluate_all(lines)) == {1}, width
