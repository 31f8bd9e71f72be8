"""`omicsieve causal`: its files, its refusals, and where it runs."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

import omicsieve as sv
from tests.causal.tables import ARCS, draw, draw_categories


@pytest.fixture
def causal(cli, tmp_path):
    def run(table, *options):
        table.to_csv(tmp_path / "table.csv", index=False)
        given = "--out", tmp_path / "out", "--jobs", 1, "--bootstraps", 4, *options
        return cli("causal", tmp_path / "table.csv", *given), tmp_path / "out"

    return run


def test_a_network_from_words_without_an_id_column(causal):
    done, out = causal(draw_categories(), "--tier", "far", "--tier", "a, b")
    assert done.code == 0, done.err
    edges, graph = pd.read_csv(out / "edges.csv"), nx.read_graphml(out / "network.graphml")
    assert set(zip(edges["source"], edges["target"], strict=True)) == set(ARCS) == set(graph.edges)
    assert graph.edges["a", "t"]["kind"] == "directed"
    assert graph.edges["a", "t"]["confidence"] == edges["confidence"].max() == 1
    page = (out / "report.html").read_text()
    assert "The edges are hypotheses" in page
    assert "Every common cause of two variables was measured" in page
    assert (out / "figures" / "network.svg").is_file()


@pytest.mark.parametrize("option", ["--target", "--outcome"])
def test_the_structure_around_a_target_or_an_outcome(causal, option):
    table = draw()
    done, out = causal(table.assign(twin=table["b"]), option, "t")
    assert done.code == 0, done.err
    result = json.loads((out / "result.json").read_text())
    assert (set(result["neighbours"]), result["spouses"]) == ({"a", "b", "child"}, ["spouse"])
    assert any("600 samples" in line for line in result["account"])
    assert list(pd.read_csv(out / "equivalents.csv")["feature"]) == ["twin"]
    assert "Equivalent markers" in (out / "report.html").read_text()


@pytest.mark.parametrize("options", [(), ("--target", "n0")])
def test_no_edge_is_an_ordinary_result(causal, options):
    done, out = causal(draw([]), *options)
    assert done.code == 0, done.err
    assert pd.read_csv(out / "edges.csv").empty
    assert "nothing to draw" in (out / "report.html").read_text()


def test_names_stay_text(causal):
    names = {"a": "<script>x</script>", "b": "=1+1, $a^$", "child": "白蛋白 & co"}
    done, out = causal(draw().rename(columns=names), "--require", '"=1+1, $a^$",t')
    assert done.code == 0, done.err
    page = (out / "report.html").read_text()
    assert "<script>" not in page
    assert "[1] 白蛋白 &amp; co" in page
    assert set(names.values()) < set(nx.read_graphml(out / "network.graphml"))
    assert not pd.read_csv(out / "edges.csv")["source"].str.startswith("=").any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target chlid", "child"),
        ("--method tabu", "no --method 'tabu'"),
        ("--method hiton_pc", "--target or --outcome"),
        ("--alpha 0", "alpha"),
        ("--fdr nan", "fdr"),
        ("--max-conditioning -2", "--max-conditioning is -2"),
        ("--target t --depth 0", "--depth is 0"),
        ("--depth 2", "--depth"),
        ("--bootstraps -1", "--bootstraps is -1"),
        ("--require a", "two names"),
        ("--require a,a", "to itself"),
        ("--require a,b --require b,t --require t,a", "cycle"),
        ("--require a,b --forbid a,b", "also forbidden"),
        ("--require a,b --tier b --tier a", "against the tiers"),
        ("--tier a --tier a,b", "two tiers"),
        ("--forbid a,nobody", "'nobody', which is not a variable"),
        ("--target flat", "'flat' is constant"),
        ("--target a --categorical a", "600 categories"),
    ],
)
def test_a_bad_option_gets_one_message(causal, options, message):
    done, out = causal(draw().assign(flat=1.5), *options.split())
    assert (done.code, done.out, out.exists()) == (2, "", False)
    assert message in done.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: sv.learn_network(t.head(6)), "only 6 samples"),
        (lambda t: sv.learn_network(t[["a"]]), "at least two variables"),
        (lambda t: sv.learn_network(np.eye(12, 2001)), "limited to 2,000"),
        (lambda t: sv.learn_network(t, "mmpc"), "mmhc, pc or fci"),
        (lambda t: sv.neighbours("table.csv"), "not its path"),
        (lambda t: sv.neighbours(t, "t", alhpa=0.1), "alpha"),
        (lambda t: sv.neighbours(t), "Name it"),
        (lambda t: sv.independence_test(t, "a", "b", ["a"]), "twice"),
    ],
)
def test_a_bad_call_gets_one_message(call, message):
    with pytest.raises(sv.InputError, match=message):
        call(draw())


def test_results_do_not_depend_on_where_the_bootstraps_run(dask_client):
    table = draw(n=60)

    def tables(**where):
        results = (sv.causal_structure(table, t, bootstraps=8, **where) for t in ("t", None))
        return [frame.to_csv() for result in results for frame in result.tables.values()]

    alone = tables(jobs=1)
    assert tables(jobs=2) == alone != tables(jobs=1, seed=1)
    with dask_client(processes=False, threads_per_worker=2) as dask:
        assert tables(scheduler=dask) == alone


def test_a_patient_column_is_the_group_and_no_variable(causal):
    """In noise, a neighbour needs at least a t test between the patients to speak for it."""
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(20), 10)
    table = pd.DataFrame(rng.normal(size=(20, 12))[patients] + rng.normal(0, 0.3, (200, 12)))
    table = table.add_prefix("g")
    means = table.groupby(patients).mean()
    by_chance = set(table.columns[ttest_ind(means[::2], means[1::2]).pvalue < 0.05])
    labels = np.array(["a", "b"])[patients % 2]
    done, out = causal(table.assign(patient=patients, y=labels), "--outcome", "y")
    assert done.code == 0, done.err
    assert set(json.loads((out / "result.json").read_text())["neighbours"]) <= by_chance
