"""Workbooks, Parquet, AnnData and tables in memory."""

import sys
import tracemalloc
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

import omicsieve as sv
from omicsieve.readers.formats import hdf5
from tests.readers.files import FRAME, assert_holds, block, frame, labels, refused, said
from tests.support import needs_reader

SHEET = pd.DataFrame({"sample": list("dcba"), "class": list("yxyx")})


def workbook(path, **worksheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in worksheets.items():
        worksheet = book.create_sheet(name)
        for row in rows:
            worksheet.append(row)
    book.save(path)
    return path


def annotated(values, samples="abcd", features=("g1", "g2")):
    needs_reader("x.h5ad")
    import anndata

    obs = pd.DataFrame({"class": pd.Categorical(np.resize(["x", "y"], len(values)))}, list(samples))
    return anndata.AnnData(values, obs, pd.DataFrame(index=list(features)))


def test_a_workbook_with_a_title_and_several_worksheets(tmp_path):
    data = [["Study 4"], [], ["sample", "007", 7], [1, 1.5, "2"], ["02", "#DIV/0!", 1 / 3]]
    sheet = [["sample", "class"], ["02", True], [1, False]]
    path = workbook(tmp_path / "book.xlsx", About=[["Read me"]], Data=data, Samples=sheet)
    cohort = sv.read(path, samples=f"{path}#Samples", outcome="class")
    assert_holds(cohort, {"007": [1.5, np.nan], "7": [2, 1 / 3]}, ["1", "02"])
    assert labels(cohort) == ["FALSE", "TRUE"]
    assert "'Data' was read" in said(cohort)
    with refused("Did you mean 'Samples'"):
        sv.read(f"{path}#Sample")


def test_decimal_commas_stored_as_text_leave_true_numbers_alone(tmp_path):
    rows = [["sample", "g1", "g2"], ["a", "1,5", 1.234], ["b", "2,125", "1.080"]]
    cohort = sv.read(workbook(tmp_path / "book.xlsx", Data=rows))
    assert_holds(cohort, {"g1": [1.5, 2.125], "g2": [1.234, 1080]}, "ab")
    texts = pd.DataFrame({"g1": ["1,5", "1.080"]}, ["a", "b"])
    assert_holds(sv.read(texts), {"g1": [1.5, 1080]}, "ab")


@pytest.mark.parametrize(
    "table",
    [
        FRAME,
        FRAME.T,
        FRAME.reset_index(),
        FRAME.T.reset_index(names="gene"),
        FRAME.astype("Float64"),
        FRAME.astype({"g1": str}),
        FRAME.assign(site=pd.Categorical(list("uvuv"))),
        FRAME.assign(site=list("uvuv")).set_index("site", append=True),
    ],
)
def test_frames_in_memory_and_as_parquet(tmp_path, table):
    table.to_parquet(tmp_path / "table.parquet")
    SHEET.to_parquet(tmp_path / "sheet.parquet")
    for data, sheet in ((table, SHEET), (tmp_path / "table.parquet", tmp_path / "sheet.parquet")):
        cohort = sv.read(data, samples=sheet, outcome="class")
        assert_holds(cohort)
        assert labels(cohort) == list("xyxy")


def test_parquet_of_mixed_types_loses_no_digit(tmp_path):
    table = FRAME.astype(np.float32).assign(g3=pd.array([2**24 + 1, None, 0, 1], "Int64"))
    table.to_parquet(tmp_path / "table.parquet")
    found = frame(sv.read(tmp_path / "table.parquet"))
    np.testing.assert_array_equal(found["g3"], [2**24 + 1, np.nan, 0, 1])


def test_nested_columns_are_refused(tmp_path):
    table = FRAME.assign(peaks=[[1], [2], [3], [4]])
    table.to_parquet(tmp_path / "table.parquet")
    for data in (table, tmp_path / "table.parquet"):
        with refused("'peaks' nests lists"):
            sv.read(data)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_anndata_in_memory_and_on_disk(tmp_path, storage):
    data = annotated(FRAME.to_numpy())
    data.X, data.var["gene_symbol"] = storage(data.X), ["TP53", "MYC"]
    data.write_h5ad(tmp_path / "x.h5ad")
    for given in (data, tmp_path / "x.h5ad"):
        cohort = sv.read(given, outcome="class")
        assert_holds(cohort)
        assert labels(cohort) == list("xyxy")
        assert list(block(cohort).features.labels) == ["TP53", "MYC"]
        assert "layers" not in said(cohort)


def test_only_true_layers_are_said_to_be_unread(tmp_path):
    data = annotated(FRAME.to_numpy())
    data.layers["counts"] = 2 * data.X
    data.write_h5ad(tmp_path / "x.h5ad")
    for given in (data, tmp_path / "x.h5ad"):
        assert "not the layers 'counts'." in said(sv.read(given))


@pytest.mark.parametrize(("version", "remedy"), [((3, 14), "h5py: pip"), ((3, 15), "Python 3.14")])
def test_h5ad_without_its_library_says_what_it_needs(write, monkeypatch, version, remedy):
    monkeypatch.setitem(sys.modules, "anndata", None)
    monkeypatch.setattr(hdf5, "sys", SimpleNamespace(version_info=version))
    with refused(rf"x.h5ad needs anndata.*{remedy}.*omicsieve\[anndata\]"):
        sv.read(write(b"\x89HDF\r\n\x1a\n", "x.h5ad"))


def framed(values):
    """By default pandas itself copies an array, and lays the copy out by columns."""
    return pd.DataFrame(values, FRAME.index, FRAME.columns, copy=False)


@pytest.mark.parametrize("wrap", [np.asarray, framed, annotated])
def test_float32_in_memory_is_not_copied(wrap):
    values = FRAME.to_numpy(np.float32).copy(order="C")
    assert np.shares_memory(block(sv.read(wrap(values))).storage, values)


def test_a_float32_frame_laid_out_by_columns_is_copied_once():
    values = np.random.default_rng(0).random((400, 10_000), np.float32)
    table = pd.DataFrame(values).add_prefix("g").add_prefix("s", axis=0)
    sv.read(FRAME)
    stored, peak = read_with_peak(table)
    assert stored.dtype == np.float32
    np.testing.assert_array_equal(stored, values)
    assert peak < 1.9 * values.nbytes


def read_with_peak(data):
    tracemalloc.start()
    try:
        return block(sv.read(data)).storage, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["x.parquet", "x.h5ad"])
def test_float32_on_disk_is_held_once(tmp_path, name):
    values = np.random.default_rng(0).random((400, 10_000), np.float32)
    samples, features = [f"s{i}" for i in range(400)], [f"g{j}" for j in range(10_000)]
    if name == "x.h5ad":
        annotated(values, samples, features).write_h5ad(tmp_path / name)
    else:
        table = pd.DataFrame(values.T, features, samples).reset_index(names="gene")
        table.to_parquet(tmp_path / name, use_dictionary=False)
    sv.read(FRAME)
    stored, peak = read_with_peak(tmp_path / name)
    assert stored.dtype == np.float32
    np.testing.assert_array_equal(stored, values)
    assert peak < 1.9 * values.nbytes


@pytest.mark.parametrize("name", ["x.xlsx", "x.parquet", "x.h5ad"])
def test_a_damaged_container_is_refused_or_still_reads(tmp_path, name):
    path, rng = tmp_path / name, np.random.default_rng(0)
    writers = {"x.xlsx": FRAME.to_excel, "x.parquet": FRAME.to_parquet}
    (writers.get(name) or annotated(FRAME.to_numpy()).write_h5ad)(path)
    whole = path.read_bytes()
    for length in (0, 10, len(whole) // 2, len(whole) - 30):
        path.write_bytes(whole[:length])
        with refused(name):
            sv.read(path)
    for place in rng.integers(len(whole), size=0 if name == "x.h5ad" else 60):
        path.write_bytes(whole[:place] + rng.bytes(4) + whole[place + 4 :])
        with suppress(sv.InputError):
            assert len(sv.read(path)) <= 4
