"""reference.R made the values with limma 3.54.1, edgeR 3.40.2, survival 3.5-3, metafor 3.8-1."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv

FOLDER = Path(__file__).with_name("reference")
RESULTS = pd.read_csv(FOLDER / "results.csv.gz", index_col=0)
TREATED = {"outcome": "class", "positive": "treated"}


def run(table, **options):
    assay = "counts" if table == "counts" else "log"
    design = {"group": "none", "batch": "none", "assay": assay} | options
    return sv.differential(FOLDER / f"{table}.csv.gz", samples=FOLDER / "samples.csv.gz", **design)


def assert_equals_r(table, case, key="feature"):
    expected = RESULTS[RESULTS["case"] == case].set_index("feature").drop(columns="case")
    expected = expected.dropna(axis=1, how="all")
    assert expected.size
    found = table.set_index(key).loc[expected.index, expected.columns]
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-9 * ("tau2" in expected))


@pytest.mark.parametrize(
    ("case", "table", "options"),
    [
        ("covariate", "logs", TREATED | {"covariates": "age", "batch": "study"}),
        ("studies", "logs", TREATED | {"covariates": "age", "batch": "study"}),
        ("paired", "logs", TREATED | {"group": "patient"}),
        ("gaps", "gaps", TREATED | {"covariates": "age"}),
        ("paired gaps", "gaps", TREATED | {"group": "patient"}),
        ("slope", "logs", {"outcome": "dose", "covariates": "age"}),
        ("classes", "logs", {"outcome": "kind", "covariates": "age"}),
        ("voom", "counts", TREATED | {"covariates": "age"}),
        ("paired voom", "counts", TREATED | {"group": "patient"}),
        (
            "cox",
            "gaps",
            {"outcome": "time", "event": "event", "covariates": "age", "batch": "study"},
        ),
    ],
)
def test_the_default_table_equals_rs(case, table, options):
    assert_equals_r(run(table, **options).table, case)


def test_a_contrast_of_several_classes_equals_limmas():
    contrasts = run("logs", outcome="kind", covariates="age").tables["contrasts"]
    assert_equals_r(contrasts[contrasts["contrast"] == "c vs b"], "c vs b")


def test_the_correlation_in_gene_sets_equals_cameras():
    bounds = {"first": (1, 7), "middle": (10, 26), "last": (31, 41)}
    sets = {name: [f"g{j}" for j in range(*ends)] for name, ends in bounds.items()}
    found = run("logs", **TREATED, covariates="age", gene_sets=sets).tables["gene_sets"]
    assert_equals_r(found, "camera", "set")


def test_pickrell_equals_voom(shared):
    folder = shared / "data/pickrell"
    reading = {"samples": folder / "samples.csv", "outcome": "sex", "positive": "male"}
    assert_equals_r(sv.differential(folder / "counts.csv.gz", **reading).table, "pickrell")


def test_colon_equals_limma_with_and_without_its_pairs(shared):
    folder = shared / "data/colon"
    data, reading = folder / "expression.csv.gz", {"samples": folder / "samples.csv"}
    assert_equals_r(sv.differential(data, outcome="class", **reading).table, "colon")
    found = sv.differential(data, outcome="class", group="none", **reading).table
    expected = pd.read_csv(shared / "reference/statistics/limma_colon.csv.gz", index_col=0)
    found = found.set_index("feature").loc[expected.index, ["p_value", "fdr"]]
    np.testing.assert_allclose(found, expected[["p", "p_bh"]], rtol=1e-6)
