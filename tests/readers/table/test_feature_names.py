"""A feature's id identifies it, whatever the order of the rows."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.files import block, frame, refused

VALUES = {"a": [1.5, 2.5, 3.5, 4.5], "b": [5.5, 6.5, 7.5, 8.5]}
NAMES, PLACES = list("WXYZ"), {"m/z": [100.5, 100.5, 230.12345, 99], "RT [min]": [1, 2.25, 3, 4]}
PEAKS = ["mz100.5_rt1", "mz100.5_rt2.25", "mz230.12345_rt3", "mz99_rt4"]


@pytest.mark.parametrize(
    ("columns", "ids"),
    [
        ({"No.": [1, 2, 3, 4], "Compound": NAMES}, NAMES),
        ({"ID": [3, 1, 7, 4], "Pathway": list("ppqq"), "Name": NAMES}, NAMES),
        ({"Panel": list("pppq"), "Target": NAMES}, NAMES),
        ({"gene": list("GHHK"), "probe": NAMES}, ["G", "H (X)", "H (Y)", "K"]),
        ({"Entrez": [1, 2, 9, 10], "symbol": NAMES}, ["1", "2", "9", "10"]),
        ({"id": [7, 80, 900, 3], **PLACES}, PEAKS),
        ({"feature": ["FT01", "FT02", "FT03", "FT04"], **PLACES}, PEAKS),
        ({"name": ["urea", "Unknown", "Unknown", "taurine"], **PLACES}, PEAKS),
        (PLACES, PEAKS),
        ({"Name": [""] * 4, **PLACES}, PEAKS),
        ({"name": ["urea", "alanine", "C16:0", "taurine"], **PLACES}, None),
        ({"id": ["HMDB01", "HMDB02", "HMDB03", "HMDB04"], **PLACES}, None),
    ],
)
def test_the_ids_do_not_depend_on_the_order(read, columns, ids):
    table = pd.DataFrame(columns | VALUES)
    ids = ids or list(table.iloc[:, 0])
    for rows in (table, table[::-1]):
        found = frame(read(rows.to_csv(index=False), layout="samples-in-columns"))
        pd.testing.assert_frame_equal(
            found[ids], pd.DataFrame(VALUES, ids).T, check_index_type=False, check_column_type=False
        )


@pytest.fixture(scope="module")
def study():
    """Peak 0 is the marker, and peak 1 its isomer."""
    rng = np.random.default_rng(0)
    places = pd.DataFrame({"mz": rng.uniform(100, 900, 40), "rt": rng.uniform(30, 600, 40)})
    places.loc[1] = places.loc[0] + [0.0002, 9]
    y = np.arange(30) % 2
    values = np.exp(rng.normal(10, 0.2, (40, 30)) + np.outer(np.arange(40) == 0, 2 * y))
    table = places.join(pd.DataFrame(values, columns=[f"s{i}" for i in range(30)]))
    sheet = pd.DataFrame({"sample": table.columns[2:], "class": y})
    cohort = sv.read(numbered(table), samples=sheet, outcome="class")
    result = sv.discover(cohort, "quick", permutations=0, max_size=1, panel_only=True, jobs=1)
    return table, result.model, block(cohort).features.ids[0]


def numbered(table):
    return table.reset_index(drop=True).rename_axis("row ID").reset_index()


def test_a_model_finds_its_peaks_in_another_run(study, tmp_path):
    table, model, _ = study
    model.save(tmp_path / "model.json")
    rerun = table.assign(mz=table["mz"] * (1 + 4e-6), rt=table["rt"] + 2).sample(
        frac=1, random_state=0
    )
    found = sv.predict(tmp_path / "model.json", numbered(rerun))
    pd.testing.assert_frame_equal(found, model.predict(numbered(table)))


def test_a_drift_of_all_peaks_is_allowed_for(study):
    table = study[0]
    usual = block(sv.read(numbered(table))).features
    later = block(sv.read(numbered(table.assign(rt=table["rt"] + 25)[::-1])))
    assert list(later.named_like(usual).features.ids) == list(usual.ids[::-1])


@pytest.mark.parametrize("change", ["gone", "other mass", "other time"])
def test_no_other_peak_stands_in(study, change):
    table, model, marker = study
    table = table.copy()
    if change == "gone":
        table = table[1:]
    else:
        table.loc[0, ["mz", "rt"]] += [0.05, 0] if change == "other mass" else [0, 60]
    with refused(f"lacks 1 feature.*{marker}"):
        model.predict(numbered(table))
