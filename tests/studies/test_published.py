import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

import omicsieve as sv
from omicsieve.readers.cohort.published import read_signature
from tests.support import simulate, write_study

SIGNS = {"g0": 1, "g1": -1, "g2": 1, "g3": -1}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "gene,weight\ng0,1\ng1,-1\n"),
        ("a.csv", "g0,up\ng1,Down\n"),
        ("a.csv", "Gene symbol;p;Coefficient\ng0;0,01;1,0\ng1;0,2;−1,0\n"),
        ("a.tsv", "rank\tgene\tsign\n1\tg0\t+\n2\tg1\t-\n"),
        ("a.csv", f"gene,HR\ng0,{np.e}\ng1,{1 / np.e}\n"),
        ("a.txt", "g0\n-g1\n"),
        ("a.gmt", "X_UP\t\tg0\nX_DN\t\tg1\n"),
    ],
)
def test_the_ways_to_write_a_signature(name, text, write):
    assert read_signature(write(text, name)).weights == pytest.approx({"g0": 1, "g1": -1})


@pytest.mark.parametrize(
    ("text", "message"), [("g0,1\ng1,some\n", "no usable weight"), ("g0,1\ng0,2\n", "two weights")]
)
def test_a_faulty_signature_is_refused(text, message, write):
    with pytest.raises(sv.InputError, match=message):
        read_signature(write(text))


def test_the_score_is_the_weighted_sum_of_standard_scores():
    table, y = simulate(n=80, p=200, effect=0.6)
    weights = pd.Series(SIGNS) * [1, 2, 3, 4]
    expected = ((table - table.mean()) / table.std(ddof=0))[weights.index] @ weights
    assert_allclose(sv.predict(weights, table)["score"], expected, atol=1e-4)
    result = sv.validate({**weights, "gone": 1}, sv.Cohort(table, y, positive="case"))
    assert result.absent == ["gone"]
    assert result.performance.estimate == pytest.approx(1 - roc_auc_score(y == "case", -expected))
    assert result.random_signatures.p_value < 0.01
    assert "standardised within this cohort" in result.methods
    assert "wrong way" in sv.validate(-weights, sv.Cohort(table, y, positive="case")).verdict


def test_a_signature_that_only_follows_the_whole_table_is_no_better_than_random_ones():
    table, y = simulate(n=150, p=100, effect=0)
    rng = np.random.default_rng(1)
    table += np.outer(rng.normal(1.5 * (y == "case")), np.resize([1, -1], 100))
    result = sv.validate(SIGNS, sv.Cohort(table, y, positive="case"))
    assert result.performance.low > 0.6
    assert "not shown to beat random" in result.verdict


def test_batches_are_standardised_apart():
    table, y = simulate(n=60)
    batches = np.arange(60) % 2
    moved = sv.Cohort(table.add(5 * batches, axis=0), y, batches=batches)
    same = sv.Cohort(table, y, batches=batches)
    assert_allclose(*(sv.predict({"g0": 1}, c)["score"] for c in (moved, same)), atol=1e-4)


def test_a_survival_signature_from_the_command_line(cli, write, tmp_path):
    data = write_study(tmp_path / "study", *simulate("survival", n=80))
    signature = write("gene,direction\ng0,up\ng1,down\n", "signature.csv")
    asked = ["--event", "event", "--versus", "g9", "--horizon", 1, "--jobs", 1]
    code, _, err = cli("validate", signature, *data, *asked, "--out", tmp_path / "out")
    assert code == 0, err
    result = sv.load_result(tmp_path / "out")
    assert result.hazard_ratio.low > 1.5
    assert result.versus.difference.low > 0


def test_most_features_must_be_there():
    with pytest.raises(sv.InputError, match="1 of the 3 features"):
        sv.validate({"g0": 1, "a": 1, "b": 1}, sv.Cohort(*simulate()))
