"""Single cells in AnnData become a table of samples."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import omicsieve as sv
from omicsieve.readers.formats import single_cells
from tests.readers.files import block, frame, labels, refused, said

anndata = pytest.importorskip("anndata")

RNG = np.random.default_rng(0)
COUNTS = pd.DataFrame(RNG.poisson(0.6, (480, 12)), columns=[f"g{j}" for j in range(12)])
OBS = pd.DataFrame(
    {
        "donor_id": np.tile(list("abcdef"), 80),
        "class": np.tile(["case", "control"], 240),
        "cell_type": np.repeat(["B", "T", "rare"], [240, 228, 12]),
        "stimulus": np.tile(np.repeat(["on", "off"], 6), 40),
    },
    [f"cell{i}" for i in range(480)],
)


def cells(storage=sparse.csr_matrix, obs=OBS):
    counts = COUNTS.to_numpy(np.float32)
    var = pd.DataFrame(index=COUNTS.columns)
    return anndata.AnnData(storage(np.log1p(counts)), obs, var, layers={"counts": storage(counts)})


@pytest.mark.parametrize("storage", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_counts_are_summed_for_each_donor(tmp_path, monkeypatch, storage):
    monkeypatch.setattr(single_cells, "_CELLS_AT_ONCE", 1000)
    cells(storage).write_h5ad(tmp_path / "cells.h5ad")
    for given in (cells(storage), tmp_path / "cells.h5ad"):
        cohort = sv.read(given, outcome="class")
        expected = COUNTS.groupby(OBS["donor_id"].to_numpy()).sum()
        pd.testing.assert_frame_equal(
            frame(cohort),
            expected,
            check_dtype=False,
            check_index_type=False,
            check_column_type=False,
        )
        assert labels(cohort) == ["case", "control"] * 3
        assert block(cohort).assay == "counts"


def test_raw_and_a_named_layer(tmp_path):
    data = cells()
    data.raw = anndata.AnnData(data.layers.pop("counts"), var=data.var)
    data[:, :5].copy().write_h5ad(path := tmp_path / "cells.h5ad")
    assert frame(sv.read(path)).to_numpy().sum() == COUNTS.to_numpy().sum()
    means = np.log1p(COUNTS.iloc[:, :5]).groupby(OBS["donor_id"].to_numpy()).mean()
    np.testing.assert_allclose(frame(cohort := sv.read(path, layer="X")), means, rtol=1e-5)
    assert "were averaged" in said(cohort)
    with refused("no layer 'spliced'"):
        sv.read(path, layer="spliced")


def test_cell_types_have_their_own_library_sizes():
    table = frame(sv.read(cells(), cell_type="cell_type"))
    sums = COUNTS[240:468].groupby(OBS["donor_id"].to_numpy()[240:468]).sum()
    np.testing.assert_allclose(table["T:g3"], np.log2(1e6 * sums["g3"] / sums.sum(axis=1) + 1))
    assert table["rare:g3"].isna().all()
    np.testing.assert_array_equal(frame(sv.read(cells(), where="cell_type=T")), sums)


def test_a_donor_with_two_outcomes_gives_two_samples_of_one_group():
    cohort = sv.read(cells(), outcome="stimulus", positive="on")
    assert len(cohort) == 12
    assert len(set(cohort.units)) == 6
    assert list(cohort.sample_ids[[0, 6]]) == ["a_on", "a_off"]


def test_cells_are_never_taken_for_samples_unasked():
    data = cells(obs=OBS.rename(columns={"donor_id": "who"}))
    with refused("look like single cells"):
        sv.read(data, outcome="class")
    assert len(sv.read(data, cell_sample="who")) == 6
    assert len(sv.read(data, cell_sample="none")) == 480
