"""The blanket searches as selectors."""

import io

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests import support
from tests.causal.tables import draw


def blocks_and_outcome(kind):
    """`stage`, a category in one block, and `a` in another cause the outcome."""
    table, rng = draw([("a", "proxy")], n=300, noise=20), np.random.default_rng(1)
    stage = rng.choice(["I", "II", "III"], 300)
    clinical = pd.DataFrame({"stage": stage, "sex": rng.choice(["f", "m"], 300)})
    risk = 1.2 * table["a"].to_numpy() + 2.0 * (stage == "II") - 0.7
    outcome = {
        "binary": np.where(risk + rng.logistic(size=300) > 0, "case", "control"),
        "multiclass": np.array(list("abc"))[np.digitize(risk + rng.logistic(size=300), [-1, 1])],
        "continuous": risk + rng.standard_normal(300),
        "survival": np.column_stack((rng.exponential(np.exp(-risk)), rng.random(300) < 0.8)),
    }
    return sv.Cohort({"rna": table, "clinical": clinical}, outcome[kind])


@pytest.mark.parametrize(("method", "spouse"), [("hiton_pc", 0), ("mmpc", 0), ("hiton_mb", 1)])
def test_rank_lists_only_the_members(cli, tmp_path, method, spouse):
    draw().rename(index="s{}".format).to_csv(tmp_path / "table.csv", index_label="sample")
    done = cli("rank", tmp_path / "table.csv", "--outcome", "t", "--method", method)
    found = list(pd.read_csv(io.StringIO(done.out))["feature"])
    assert (set(found[:3]), found[3:]) == ({"a", "b", "child"}, ["spouse"] * spouse)


@pytest.mark.parametrize("kind", support.KINDS)
def test_discover_finds_the_causes_in_blocks_of_mixed_kinds(kind):
    protocol = support.protocol(selector="hiton_mb", sizes=(10,))
    panel = sv.discover(blocks_and_outcome(kind), protocol, jobs=1).tables["signature"]
    signature = list(panel["feature"][panel["role"] == "marker"])
    assert len(signature) == 2
    assert any("stage" in name for name in signature)
    assert any(name.endswith("a") for name in signature)


def test_compare_takes_lists_of_their_own_length():
    methods = ["hiton_pc", "hiton_mb", "mmpc"]
    result = sv.compare(blocks_and_outcome("binary"), methods=methods, subsamples=3, jobs=1)
    assert result.overlap.mean == 1


@pytest.mark.parametrize(("kind", "effect"), [("binary", 0), ("binary", 1.5), ("survival", 1.5)])
def test_the_markov_svm_protocol_predicts_only_where_there_is_signal(kind, effect):
    quick = {"estimator": support.protocol().estimator, "permutations": 0}
    protocol = sv.load_protocol("markov-svm").model_copy(update=quick)
    result = sv.discover(support.cohort(kind, n=60, effect=effect), protocol, jobs=1)
    assert (result.performance.low > 0.6) if effect else (result.performance.low < 0.5)


def test_markov_svm_gives_survival_a_cox_model():
    fitted = sv.SignatureSurvival("markov-svm").fit(*support.simulate("survival", n=80, effect=1.5))
    assert fitted.signature_
    assert fitted.model_.stored.model.members[0].recipe["learner"] == "cox"


@pytest.mark.parametrize("setting", [{"alpha": 5}, {"fdr": 0}, {"max_conditioning": -2}])
def test_a_setting_out_of_range_is_refused(setting):
    with pytest.raises(sv.InputError, match=next(iter(setting))):
        sv.Selector({"method": "hiton_pc", **setting}).fit(np.eye(20), np.arange(20) % 2)
