import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.support import cohort

Y = np.array(["control", "case"] * 30)
SETS = {f"set {k}": [f"x{j}" for j in range(20 * k, 20 * k + 20)] for k in range(100)}


def modules(rng):
    """100 sets of 20 features, correlated at 0.5."""
    return 8 + np.repeat(rng.normal(size=(60, 100)), 20, axis=1) + rng.normal(size=(60, 2000))


def set_tests(values, sets=SETS):
    return sv.differential(sv.Cohort(values, Y, positive="case"), gene_sets=sets).tables[
        "gene_sets"
    ]


def test_correlated_sets_without_an_effect_have_uniform_p_values():
    rng = np.random.default_rng(0)
    table = pd.concat([set_tests(modules(rng)) for _ in range(10)])
    assert 0.025 < (table["p_value"] < 0.05).mean() < 0.065
    assert table["correlation"].mean() == pytest.approx(0.5, abs=0.02)


def test_a_correlated_set_is_found_among_many_features_that_differ():
    rng = np.random.default_rng(1)
    effects = np.r_[np.full(20, -2.0), rng.normal(0, 0.8, 1980)]
    first = set_tests(modules(rng) + np.outer(Y == "case", effects)).iloc[0]
    assert (first["set"], first["direction"], first["features"]) == ("set 0", "down", 20)
    assert first["fdr"] < 0.05


def test_a_random_set_is_not_found_because_most_features_differ():
    rng = np.random.default_rng(2)
    values = 8 + rng.normal(size=(60, 2000)) + np.outer(Y == "case", rng.normal(1, 1, 2000))
    assert (set_tests(values)["p_value"] < 0.05).mean() < 0.1


def test_a_gmt_file_is_matched_whatever_its_capitals_and_line_ends(write):
    lines = "﻿up\t\tG0\tg2\tg10\tg11\tg12\tabsent\t\t\r\n\r\nsmall\tna\tg1\tg3\r\n"
    table = sv.differential(cohort(), gene_sets=write(lines, "sets.gmt")).tables["gene_sets"]
    assert table[["set", "features", "direction"]].to_numpy().tolist() == [["up", 5, "up"]]
    assert set(table["leading"][0].split(", ")[:2]) == {"g0", "g2"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,na,g1,g2\n", "holds no gene set"),
        ("a\tna\tg1\na\tna\tg2\n", "two sets named 'a'"),
        ("a\tna\tTP53\tMYC\n", "named like 'g0'"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused(write, text, message):
    with pytest.raises(sv.InputError, match=message):
        sv.differential(cohort(), gene_sets=write(text, "sets.gmt"))


def test_go_terms_hold_their_descendants_genes(shared):
    folder, data = shared / "data/go", sv.demo_cohort()
    files = folder / "godb-2022-07-01.obo.gz", folder / "orghs-2022-09-12.gaf.gz"
    result = sv.differential(data, ontology=files[0], go_annotations=files[1])
    sizes = result.tables["gene_sets"].set_index("name")["features"]
    assert sizes["kinase activity"] > sizes["protein kinase activity"] > 50
    assert "Gene Ontology release" in result.methods
