"""Genuine files of each format, against the figures that were published with them."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.studies.inspect import account
from tests.readers.files import block, frame, labels, refused
from tests.support import needs_reader

CBIOPORTAL = "cbioportal_data_expression_median.txt"

# File, shape, missing values, and one cell: its sample, its feature or symbol, and its value.
FILES = [
    ("geo_GSE285754_series_matrix.txt", (18, 757), 0, "GSM8708195", "3", 145.25),
    ("leukemia_v1.2.gct", (48, 400), 0, "ALL_1", "AFFX-MurIL2_at", -161.8),
    (
        "p100_v1.3.gct",
        (96, 96),
        1,
        "PM7-27493-001A01-3",
        "10011_DYRK_Y321_IYQY[+80]IQSR",
        0.918157217057044,
    ),
    ("cns_dense.arff", (60, 73), 0, "1", "Z14978_at", 412),
    ("australian_sparse.arff", (85, 14), 0, "1", "X2", -0.7494737),
    ("australian_sparse.arff", (85, 14), 0, "1", "X4", 0),
    ("featurecounts_six_samples.txt", (6, 198), 0, "WT__3_S3", "gene-LEPBI_RS00020", 11),
    ("featurecounts_one_sample.txt", (1, 198), 0, None, "gene-LEPBI_RS00020", 17),
    ("htseq_one_sample.tsv", (1, 7124), 0, None, "RDN25-1", 1408),
    ("htseq_two_samples.tsv", (2, 7124), 0, "htseq_two_samples_2", "YAL001C", 3),
    ("maxquant_proteinGroups.txt", (10, 98), 574, "AC381", "PSCA", 59863000),
    ("diann_report.pg_matrix.tsv", (9, 130), 145, "HealthyControl_01", "A0A0C4DH31", 32235.38316),
    ("diann_ragged.pg_matrix.tsv", (20, 10), 145, "S1", "HDLBP", 380503),
    ("olink_npx_long.csv", (4, 906), 4 * 906 - 1000, "S01", "OID31341", -3.9891),
    ("olink_npx_data1.csv", (156, 8), 0, "A1", "CHL1", 12.9561425886431),
    ("metaboanalyst_cachexia.csv", (77, 63), 0, "PIF_178", "1,6-Anhydro-beta-D-glucose", 40.85),
    (CBIOPORTAL, (526, 6), 0, "TCGA-A1-A0SD-01", "CREB3L1", 1.4345),
    ("anndata_v0.7.0_sparse.h5ad", (30, 20), 0, "cell0", "gene6", 1),
    ("anndata_tcells_dense.h5ad", (8, 4), 0, None, "ENSMUSG00000033793", 1),
]

SUBTYPES = {
    "Luminal A": 232,
    "Luminal B": 129,
    "basal-like": 80,
    "Her2 enriched": 58,
    "Claudin low": 2,
}
LABELS = [
    ("geo_GSE285754_series_matrix.txt", None, "ev treatment", {"Yes": 10, "No": 8}),
    ("geo_GSE285754_series_matrix.txt", None, "strain", {"5xFAD": 14, "C57BL/6J": 4}),
    ("leukemia_v1.2.gct", "leukemia.cls", None, {"ALL": 24, "AML": 24}),
    ("p100_v1.3.gct", None, "pert_type", {"trt_cp": 93, "ctrl_vehicle": 3}),
    ("cns_dense.arff", None, None, {"FALSE": 39, "TRUE": 21}),
    ("australian_sparse.arff", None, None, {"-1": 47, "1": 38}),
    ("olink_npx_data1.csv", None, "Treatment", {"Untreated": 87, "Treated": 69}),
    ("metaboanalyst_cachexia.csv", None, "Muscle loss", {"cachexic": 47, "control": 30}),
    (CBIOPORTAL, "cbioportal_data_clinical_samples.txt", "SUBTYPE", SUBTYPES),
    ("anndata_tcells_dense.h5ad", None, "group", {"memory": 8}),
]


@pytest.fixture
def formats(shared):
    return shared / "formats"


@pytest.mark.parametrize(("name", "shape", "missing", "sample", "feature", "value"), FILES)
def test_shape_gaps_and_one_cell(formats, name, shape, missing, sample, feature, value):
    needs_reader(name)
    cohort = sv.read(formats / name)
    table = frame(cohort)
    assert table.shape == shape
    assert table.isna().to_numpy().sum() == missing
    if feature not in table:
        table.columns = block(cohort).features.labels
    assert table.loc[sample or table.index[0], feature] == value


@pytest.mark.parametrize(("name", "sheet", "outcome", "counts"), LABELS)
def test_labels(formats, name, sheet, outcome, counts):
    needs_reader(name)
    cohort = sv.read(formats / name, samples=sheet and formats / sheet, outcome=outcome)
    assert Counter(labels(cohort)) == counts


@pytest.mark.parametrize(
    ("name", "sample", "total"),
    [
        ("featurecounts_six_samples.txt", "WT__3_S3", 5050),
        ("featurecounts_one_sample.txt", slice(None), 5073),
        ("htseq_one_sample.tsv", slice(None), 22171),
        ("anndata_v0.7.0_sparse.h5ad", slice(None), 285),
        ("anndata_tcells_dense.h5ad", slice(None), 11),
    ],
)
def test_totals(formats, name, sample, total):
    needs_reader(name)
    assert frame(sv.read(formats / name)).loc[sample].to_numpy().sum() == total


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("featurecounts_six_samples.txt", {"WT": 3, "Complemented_csrA": 3}),
        ("maxquant_proteinGroups.txt", {"AC": 5, "UT": 5}),
        ("diann_report.pg_matrix.tsv", {"HealthyControl": 5, "Patient": 4}),
    ],
)
def test_labels_in_sample_names(formats, name, counts):
    ids = sv.read(formats / name).sample_ids
    assert {start: sum(i.startswith(start) for i in ids) for start in counts} == counts


def test_the_traps(formats):
    cls = sv.read(formats / "leukemia_v1.2.gct", samples=formats / "leukemia.cls")
    assert labels(cls)[23:25] == ["ALL", "AML"]
    assert "n/a" in labels(
        sv.read(formats / "geo_GSE285754_series_matrix.txt", outcome="ev cell line")
    )
    assert len(set(sv.read(formats / "olink_npx_data1.csv").groups.codes)) == 52
    sheet = formats / "cbioportal_data_clinical_samples.txt"
    subtypes = sv.read(formats / CBIOPORTAL, samples=sheet).samples["SUBTYPE"]
    assert (subtypes["TCGA-A2-A04P-01"], subtypes.isna().sum()) == ("basal-like", 25)


def test_the_categories_of_an_old_h5ad(formats):
    needs_reader(path := formats / "anndata_v0.7.0_sparse.h5ad")
    assert sv.read(path).samples["obs_cat"].nunique() == 22


def test_an_empty_geo_table_is_refused_and_serves_as_a_sheet(formats):
    series = formats / "geo_GSE99709_series_matrix.txt.gz"
    with refused("12 samples.*supplementary"):
        sv.read(series)
    counts = pd.DataFrame(np.eye(12), [f"GSM{2650749 + i}" for i in range(12)])
    cohort = sv.read(counts, samples=series, outcome="treated with")
    assert Counter(labels(cohort)) == {"Vehicle": 6, "100ng/ul CNTF": 6}


def test_gene_sets_as_a_list(formats):
    path = formats / "hallmark_v7.0.gmt"
    fields = sorted(
        {field for line in path.read_text().splitlines() for field in line.strip().split("\t")}
    )
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(2, len(fields))), columns=fields)
    kept = frame(sv.read(table, keep=path))
    assert kept.shape[1] == 4384
    assert "JUNB" in kept


@pytest.mark.parametrize(
    ("name", "shape", "outcome"),
    [
        ("colon", "62 samples x 2,000", "normal 22, tumour 40"),
        ("leukemia", "72 samples x 7,129", "ALL 47, AML 25"),
        ("srbct", "83 samples x 2,308", "BL 11, EWS 29, NB 18, RMS 25"),
        ("gastric_nmr", "140 samples x 149", "BN 40, GC 43, HE 40, QC 17"),
    ],
)
def test_real_cohorts_read_as_pandas_reads_them(shared, name, shape, outcome):
    folder = shared / "data" / name
    reading = {"samples": folder / "samples.csv", "outcome": "class", "qc": "keep"}
    cohort = sv.read(folder / "expression.csv.gz", **reading)
    expected = pd.read_csv(folder / "expression.csv.gz", index_col=0)
    np.testing.assert_array_equal(frame(cohort), expected.to_numpy(float))
    assert list(frame(cohort).columns) == list(expected.columns)
    assert shape in (text := "\n".join(account(cohort)))
    assert outcome in text
