"""Whole networks, on data."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

import omicsieve as sv
from benchmarks.causal_accuracy import measure, overall
from benchmarks.causal_networks import SIMULATED, random_network, shared_table, true_graph
from omicsieve.causal.scores import family_score
from omicsieve.studies.causal.question import prepare_question
from tests.causal.tables import ARCS, draw, draw_categories, edges_of

every_method = pytest.mark.parametrize("method", ["mmhc", "pc", "fci"])
CHAIN = [("a", "b"), ("b", "c")]


@every_method
@pytest.mark.parametrize("make", [draw, draw_categories])
def test_only_the_directions_that_the_data_settle_are_given(make, method):
    assert edges_of(sv.learn_network(make(), method)) == {frozenset(ARCS[0]), *ARCS[1:]}


def test_fci_marks_a_hidden_common_cause():
    arcs = [("a", "x"), ("hidden", "x"), ("hidden", "y"), ("b", "y")]
    found = sv.learn_network(draw(arcs, 2000).drop(columns="hidden"), "fci").edges
    assert sorted(found.itertuples(index=False)) == [
        ("a", "x", "partly directed"),
        ("b", "y", "partly directed"),
        ("x", "y", "bidirected"),
    ]


@pytest.mark.parametrize("method", ["pc", "fci"])
@pytest.mark.parametrize("discrete", [False, True])
def test_the_order_of_the_columns_changes_nothing(method, discrete):
    for seed in range(4):
        table = random_network(discrete, seed, 20, 35)[1].head(400)
        first, second = (
            {
                (kind, frozenset((a, b)) if kind in ("undirected", "bidirected") else (a, b))
                for a, b, kind in sv.learn_network(t, method).edges.itertuples(index=False)
            }
            for t in (table, table.sample(frac=1, axis=1, random_state=seed))
        )
        assert first == second
        assert len(first) > 10


@pytest.mark.parametrize("method", ["mmhc", "pc"])
def test_arrows_form_no_cycle_and_obey_the_tiers(method):
    for seed in range(8):
        table = random_network(False, seed, 15, 35)[1].head(100)
        early, late = list(table)[:5], list(table)[5:10]
        edges = edges_of(sv.learn_network(table, method, tiers=[early, late]))
        arrows = [edge for edge in edges if isinstance(edge, tuple)]
        assert nx.is_directed_acyclic_graph(nx.DiGraph(arrows))
        for a, b in itertools.product(early, late):
            assert not {(b, a), frozenset((a, b))} & edges


@every_method
def test_knowledge_directs_adds_and_removes_edges(method):
    table = draw(CHAIN, seed=1)

    def learn(**known):
        return edges_of(sv.learn_network(table, method, **known))

    assert learn() == set(map(frozenset, CHAIN))
    for known in ({"required": [("a", "b")]}, {"forbidden": [("b", "a")]}, {"tiers": ["a", "b"]}):
        assert learn(**known) == set(CHAIN)
    assert ("n0", "n1") in learn(required=[("n0", "n1")])
    assert not {*map(frozenset, learn(forbidden=[("a", "b"), ("b", "a")]))} & {frozenset("ab")}


def test_a_blocks_name_stands_for_its_variables_in_a_tier():
    table = draw(CHAIN, seed=1)
    cohort = sv.Cohort({"dna": table[["a", "n0"]], "rna": table[["b", "n1"]]}, table["c"])
    assert edges_of(sv.learn_network(cohort, tiers=["dna", "rna", "c"])) == set(CHAIN)


def test_numbers_that_are_codes_give_the_network_of_the_words():
    words = draw_categories()
    codes = words.apply(lambda column: column.map({"None": 2, "TRUE": 3, "high": 1}))
    assert edges_of(sv.learn_network(codes)) == edges_of(sv.learn_network(words))
    assert sv.independence_test(codes, "a", "t").df == 4
    assert sv.independence_test(codes, "a", "t", ranks=True).df == 1
    mixed = codes.assign(age=np.random.default_rng(0).random(len(codes)))
    assert "`categorical`" in sv.learn_network(mixed).decisions[-1]
    named = sv.learn_network(mixed, "pc", categorical=list(codes))
    assert edges_of(named) == edges_of(sv.learn_network(words, "pc"))


def test_the_bdeu_score_is_its_formula():
    table = draw_categories(n=200)[["t", "a", "b"]]
    counts = pd.crosstab([table["a"], table["b"]], table["t"]).to_numpy()
    expected = (gammaln(counts + 10 / 27) - gammaln(10 / 27)).sum()
    expected -= (gammaln(counts.sum(axis=1) + 10 / 9) - gammaln(10 / 9)).sum()
    score = family_score(prepare_question(sv.Cohort(table), "t", None)[1].local_search().tests)
    assert score(0, np.array([1, 2])) == pytest.approx(expected)


def test_pc_has_causal_learns_skeleton_on_ecoli70(shared):
    theirs = pd.read_csv(shared / "reference/causal/causallearn_ecoli70.csv").query("method=='pc'")
    ours = sv.learn_network(shared_table("ecoli70"), "pc", fdr=1, max_conditioning=None)
    pairs = theirs[["node1", "node2"]].to_numpy()
    assert set(map(frozenset, edges_of(ours))) == set(map(frozenset, pairs))


def test_the_defaults_on_the_six_simulated_networks(shared):
    found = overall([measure(true_graph(name), shared_table(name)) for name in SIMULATED])
    assert min(found["HITON neighbour F1"], found["MMPC neighbour F1"]) >= 0.83
    assert min(found["HITON blanket F1"], found["MMPC blanket F1"]) >= 0.78
    assert found["MMHC SHD"] <= 267
