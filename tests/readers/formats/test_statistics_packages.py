"""SPSS, Stata and SAS files."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.files import FRAME, assert_holds, labels, refused

pyreadstat = pytest.importorskip("pyreadstat")

SHEET = pd.DataFrame({"id": [4.0, 3, 2, 1], "arm": [2, 1, 2, 1], "age": [61.0, 98, 47, 55]})
LABELS = {"arm": {1: "control", 2: "case"}, "age": {98: "Unknown"}}


@pytest.mark.parametrize("suffix", ["sav", "dta", "xpt"])
def test_as_the_sample_sheet(tmp_path, suffix):
    path, coded = tmp_path / f"sheet.{suffix}", suffix != "xpt"
    if coded:
        getattr(pyreadstat, f"write_{suffix}")(SHEET, path, variable_value_labels=LABELS)
    else:
        pyreadstat.write_xport(SHEET, path)
    table = FRAME.set_axis(pd.Index(list("1234"), name="sample"))
    cohort = sv.read(table, samples=path, outcome="arm")
    assert labels(cohort) == (["control", "case"] if coded else ["1", "2"]) * 2
    np.testing.assert_array_equal(cohort.samples["age"], [55, 47, np.nan if coded else 98, 61])
    path.write_bytes(path.read_bytes()[:100])
    with refused("cannot be read as a"):
        sv.read(table, samples=path)


def test_as_the_data_with_declared_missing_values(tmp_path):
    pyreadstat.write_sav(FRAME.reset_index(), tmp_path / "x.sav", missing_ranges={"g2": [6]})
    assert_holds(sv.read(tmp_path / "x.sav"), {"g1": FRAME["g1"], "g2": [2, 4, np.nan, 8.5]})
