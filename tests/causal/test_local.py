"""Neighbours, blankets and what is reported about them, on data."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from benchmarks.causal_networks import wide_table
from omicsieve.causal import linear
from tests import support
from tests.causal.tables import draw, draw_categories, edges_of


def around(table, target="t", **options):
    return sv.causal_structure(table, target, **{"bootstraps": 0, "jobs": 1, **options})


@pytest.mark.parametrize("method", ["hiton", "mmpc"])
@pytest.mark.parametrize("make", [draw, draw_categories])
def test_the_blanket_is_the_neighbours_and_then_the_spouse(make, method):
    table = make()
    assert set(near := sv.neighbours(table, "t", method)) == {"a", "b", "child"}
    assert sv.markov_blanket(table, "t", method) == [*near, "spouse"]


def test_a_table_of_mixed_kinds():
    table = draw_categories()[["a", "b", "t", "far"]]
    rng = np.random.default_rng(1)
    table["spouse"] = rng.standard_normal(len(table))
    table["child"] = (table["t"] == "high") + table["spouse"] + rng.standard_normal(len(table))
    assert set(sv.markov_blanket(table, "t")) == {"a", "b", "child", "spouse"}


def test_an_array_gives_column_numbers():
    table = draw()
    found = sv.neighbours(table.to_numpy(), table.columns.get_loc("t"))
    assert list(table.columns[found]) == sv.neighbours(table, "t")


def test_roles_and_the_set_that_explains_a_predictor_away():
    result = around(draw())
    roles = dict(zip(result.members["feature"], result.members["role"], strict=True))
    assert roles == {"a": "parent", "b": "parent", "child": "child", "spouse": "spouse"}
    given = dict(zip(result.left_out["feature"], result.left_out["given"], strict=True))
    assert given == {"far": "a", "grandchild": "child"}
    assert (result.left_out["p_given"] > 0.05).all()
    assert result.equivalents.empty


def test_the_region_grows_with_the_depth():
    table = draw()
    near, far = (around(table, method="hiton_pc", depth=depth) for depth in (1, 2))
    assert set(near.nodes["feature"]) == {"t", "a", "b", "child"}
    assert set(far.nodes["feature"]) == set(table) - {"n0", "n1", "n2"}
    assert edges_of(far) == edges_of(sv.learn_network(table, "pc"))


@pytest.mark.parametrize("weight", [0, -1, 1])
@pytest.mark.parametrize("method", ["hiton_mb", "mmmb"])
def test_a_b_their_sum_and_a_copy_of_a(method, weight):
    a, b, noise = np.random.default_rng(0).standard_normal((3, 300))
    table = pd.DataFrame({"A": a, "B": b, "A+B": a + b, "copy": a, "t": 3 * a + weight * b + noise})
    result = around(table, method=method)
    assert len(result.neighbours) == 1 + abs(weight)
    assert len({"A", "copy"} & set(result.members["feature"])) <= 1
    assert ("A", "copy") in set(result.equivalents[["member", "feature"]].itertuples(index=False))
    for whole in ("pc", "fci", "mmhc"):
        assert "t" in sv.learn_network(table, whole).edges[["source", "target"]].to_numpy()


def test_a_copy_of_a_categorical_member_is_its_equivalent():
    table = draw_categories()
    result = around(table.assign(copy=table["b"].str.upper()))
    assert result.equivalents[["member", "feature"]].to_numpy().tolist() == [["b", "copy"]]


def test_twin_probes_share_their_bootstraps():
    table, rng = draw(), np.random.default_rng(3)
    true = table.pop("b")
    table["b1"], table["b2"] = true.to_numpy() + 0.05 * rng.standard_normal((2, len(table)))
    members = around(table, bootstraps=30).members.set_index("feature")
    (twin,) = {"b1", "b2"} & set(members.index)
    assert members.loc[twin, "frequency"] < 0.9
    assert members.loc[twin, "frequency_with_equivalents"] == members.loc["a", "frequency"] == 1


@pytest.mark.parametrize("kind", support.KINDS)
def test_false_discoveries_are_controlled_among_thousands(kind):
    cohorts = [support.cohort(kind, n=80, p=2000, effect=0, seed=seed) for seed in range(20)]
    assert sum(bool(sv.markov_blanket(cohort)) for cohort in cohorts) <= 3
    assert len(sv.neighbours(cohorts[0], fdr=1)) > 3


def test_the_parents_among_twenty_thousand_features():
    found, parents = set(sv.neighbours(wide_table(), "y")), {f"x{j}" for j in range(10)}
    assert len(found & parents) >= 8
    assert len(found - parents) <= 1


@pytest.mark.parametrize("method", ["hiton", "mmpc"])
def test_a_noisy_copy_seldom_takes_the_place_of_a_parent(method):
    found = [
        name
        for seed in range(10)
        for name in sv.neighbours(wide_table(200, seed=seed), "y", method)
    ]
    copies = sum(int(name[1:]) >= 10 for name in found)
    assert len(found) - copies >= 90
    assert copies <= 10


def test_a_feature_equal_to_the_label_is_called_a_leak():
    table, y = support.simulate()
    result = around(sv.Cohort(table.assign(leak=1.0 * (y == "case")), y), None)
    assert result.neighbours[0] == "leak"
    assert "leak gives class exactly" in result.warnings[0]


def test_a_batch_that_drives_both_makes_no_edge():
    table = draw([("batch", "x"), ("batch", "t")], seed=1)
    batch = table.pop("batch") > 0
    table = table.assign(x=table["n0"] + 2 * batch, t=table["n1"] + 2 * batch)[["x", "t", "n2"]]
    assert sv.neighbours(table, "t") == ["x"]
    assert sv.neighbours(sv.Cohort(table, batches=batch), "t") == []


def test_gaps_and_constant_columns_make_no_false_neighbour():
    table = draw(n=1500).assign(flat=1e8 + 0.1, empty=np.nan)
    table.loc[200:, "n0"] = np.nan
    table.loc[::3, "a"] = np.nan
    result = around(table)
    assert set(result.neighbours) == {"a", "b", "child"}
    assert "500 samples with gaps left out." in result.decisions
    assert "Missing values in 'n0' were filled in" in result.warnings[0]


def test_equal_rows_of_rounded_values_are_different_samples():
    table = draw()[["a", "t"]].round() / 10
    z = np.arctanh(table["a"].corr(table["t"])) * np.sqrt(600 - 3)
    assert sv.independence_test(table, "a", "t").statistic == pytest.approx(z)


def test_knowledge_shapes_the_local_search():
    table = draw()
    assert "n0" in sv.neighbours(table, "t", required=[("n0", "t")])
    assert "b" not in sv.neighbours(table, "t", forbidden=[("b", "t"), ("t", "b")])
    last = around(table, tiers=[list(table.columns.drop("t")), ["t"]])
    assert set(last.members["role"]) == {"parent"}


def test_a_long_search_finds_the_same_once_it_correlates_all_pairs(monkeypatch):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1500, 320)) + rng.normal(size=(1500, 32)).repeat(10, axis=1)
    table, switches = pd.DataFrame(values).add_prefix("g"), []
    correlate_all = linear.LinearTests._correlate_all
    monkeypatch.setattr(
        linear.LinearTests, "_correlate_all", lambda self: switches.append(correlate_all(self))
    )
    switched = sv.markov_blanket(table, "g0")
    assert len(switches) == 1
    monkeypatch.setattr(linear, "_ALL_PAIRS", 0)
    assert sv.markov_blanket(table, "g0") == switched
    assert len(switches) == 1
    assert len(switched) >= 5
