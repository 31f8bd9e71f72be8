"""The exports in shared/faults, which release 0.1.0 read wrongly."""

import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.files import block, frame, labels, said


@pytest.fixture
def faults(shared):
    return shared / "faults"


def read(path, sheet="samples.csv"):
    return sv.read(path, samples=path.parent / sheet, outcome="class")


@pytest.mark.parametrize(
    ("name", "shape", "first", "told"),
    [
        ("star-gdc-folders/star", (6, 50), 299, "'unstranded'"),
        ("star-gdc-folders/gdc", (6, 50), 299, "'unstranded'"),
        ("fragpipe-combined-protein/combined_protein.tsv", (12, 30), 24429726, "MaxLFQ"),
        ("mzmine-peak-area/data.csv", (12, 30), 36989, "Peak area"),
        ("msdial-alignment/data.txt", (12, 30), 12451, "MS-DIAL"),
        ("somascan-adat/data.adat", (12, 20), 1553.1, "ADAT"),
        ("somascan-adat/export.csv", (12, 20), 1553.1, "'SlideId', 'Subarray', 'HybControl"),
        ("nanostring-codeclass/data.csv", (24, 54), 210, "6 control probes"),
    ],
)
def test_shape_and_first_value(faults, name, shape, first, told):
    cohort = read(faults / name)
    assert (frame(cohort).shape, frame(cohort).iloc[0, 0]) == (shape, first)
    assert told in said(cohort)


def test_exports_without_a_sheet(faults):
    tmt = frame(sv.read(faults / "maxquant-tmt/tmt_proteinGroups.txt"))
    assert (tmt.shape, tmt.loc["1 setA", "P00000"]) == ((6, 8), 998455)
    olink = frame(sv.read(faults / "olink-sample-type/olink_wide.xlsx"))
    assert (olink.shape, olink.loc["S1", "OID00471"]) == ((8, 5), 4.335)
    msdial = sv.read(faults / "msdial-alignment/data.txt", outcome="Class")
    assert labels(msdial) == ["control", "case"] * 6
    assert list(msdial.samples["Injection order"]) == list(range(1, 13))


@pytest.mark.parametrize(
    ("folder", "same", "changed"),
    [
        ("mzmine-row-ids", "new_same.csv", "new_rerun.csv"),
        ("nanostring-codeclass", "new.csv", "new_sorted.csv"),
    ],
)
def test_renumbered_rows_get_the_same_calls(faults, folder, same, changed):
    model = sv.discover(read(faults / folder / "data.csv"), "quick", permutations=0, jobs=1).model
    calls = [model.predict(faults / folder / name)["prediction"] for name in (same, changed)]
    assert calls[0].nunique() == 2
    pd.testing.assert_series_equal(*calls)


def test_clinical_columns_are_no_proteins(faults):
    path, outcome = (
        faults / "clinical-columns/Alzheimer.xlsx",
        "_primary biochemical AD classification",
    )
    cohort = sv.read(path, outcome=outcome)
    ids = block(cohort).features.ids
    assert (len(ids), [name for name in ids if name.startswith("_")]) == (1542, [])
    assert "'_t-tau [ng/L]'" in said(cohort)


def test_the_clinical_worksheet_comes_first(faults):
    path = faults / "clinical-sheet-first/clinfirst.xlsx"
    assert frame(sv.read(path, samples=path, outcome="class")).shape == (62, 600)
