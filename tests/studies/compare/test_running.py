"""The command, its files, and where the work runs."""

import json

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.studies.compare import subsample
from tests import support
from tests.ontology import toy


def compare(seed=0, **how):
    methods = ["default", "test", lambda X, y: np.abs(X.T @ (y - y.mean()))]
    return sv.compare(support.cohort(effect=0.6), methods, subsamples=4, seed=seed, **how)


def content(result):
    return result.summary.model_dump_json(), [table.to_csv() for table in result.tables.values()]


def test_the_result_is_the_same_on_one_core_on_two_and_on_dask(dask_client):
    alone = content(compare(jobs=1))
    assert content(compare(jobs=2)) == alone
    assert content(compare(seed=1, jobs=1))[1] != alone[1]
    with dask_client(n_workers=1, threads_per_worker=2) as client:
        assert content(compare(scheduler=client)) == alone


def test_an_interrupted_run_resumes_and_other_settings_start_anew(tmp_path, monkeypatch):
    whole, started, views = content(compare(jobs=1)), [], subsample.Views

    def interrupted(*arguments):
        started.append(1)
        if len(started) == 4:
            raise KeyboardInterrupt
        return views(*arguments)

    monkeypatch.setattr(subsample, "Views", interrupted)
    with pytest.raises(KeyboardInterrupt):
        compare(jobs=1, checkpoints=tmp_path)
    assert content(compare(jobs=1, checkpoints=tmp_path)) == whole
    assert len(started) == 4 + 1
    compare(jobs=1, checkpoints=tmp_path, sizes=(1, 2))
    assert len(started) == 5 + 4


def test_the_command_writes_every_file_and_keeps_users_text_as_text(cli, tmp_path):
    table, y = support.simulate(effect=1.5)
    table = table.rename(columns={"g2": "<script>x</script>", "g3": "=1+1"})
    table.assign(**{"class": y}).to_csv(tmp_path / "data.csv")
    (obo, gaf), out = toy.write(tmp_path, zipped=True), tmp_path / "out"
    options = ["--top", 4, "--sizes", "2, 4", "--subsamples", 3, "--jobs", 1, "--out", out]
    options += ["--outcome", "class", "--ontology", obo, "--go-annotations", gaf]
    run = cli("compare", tmp_path / "data.csv", *options)
    result = json.loads((out / "result.json").read_text())
    assert (run.code, run.out.strip()) == (0, result["verdict"])
    assert 0 < result["functional"]["chance"] < result["functional"]["mean"] <= 1
    curves = pd.read_csv(out / "curves.csv")
    assert list(curves)[:6] == ["method", "size", "jaccard", "kuncheva", "nogueira", "auc"]
    assert list(curves["method"][::2]) == [*result["methods"], "consensus", "mean_rank"]
    for name in ("overlap", "functional"):
        matrix = pd.read_csv(out / f"{name}.csv", index_col=0).to_numpy()
        assert matrix[np.triu_indices(8, 1)].mean() == pytest.approx(result[name]["mean"])
    for name in ("rankings", "consensus"):
        features = pd.read_csv(out / f"{name}.csv")["feature"]
        assert (len(features), features.str.startswith("=").sum()) == (60, 0)
    html = (out / "report.html").read_text()
    assert html.count("<img") == len(list(out.glob("figures/*.svg"))) == 7
    assert "&lt;script&gt;x" in html
    assert "<script>x" not in html


def test_a_fault_exits_with_2_and_leaves_nothing(cli, tmp_path):
    table, y = support.simulate()
    table.assign(**{"class": y}).to_csv(data := tmp_path / "data.csv")
    run = cli("compare", data, "--outcome", "class", "--ontology", data, "--out", tmp_path / "out")
    assert (run.code, list(tmp_path.iterdir())) == (2, [data])
    assert "--go-annotations" in run.err
