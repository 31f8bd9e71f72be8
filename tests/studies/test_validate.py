import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import omicsieve as sv
from omicsieve.resampling.performance import Performance
from omicsieve.studies.validate.verdict import agreement, difference
from tests import support
from tests.support import simulate, write_study

TABLE, Y = simulate(n=400, p=120, effect=0.6)
OLD, NEW = slice(80), slice(80, None)


def trained(table=TABLE, y=Y):
    return sv.discover(sv.Cohort(table[OLD], y[OLD]), support.protocol(sizes=[4]), jobs=1).model


@pytest.fixture(scope="module")
def model():
    return trained()


def test_the_command_agrees_with_scikit_learn_and_with_discovery(model, cli, tmp_path):
    model.save(tmp_path / "model.json")
    data = write_study(tmp_path, TABLE[NEW], Y[NEW])[:3]
    code, out, _ = cli("validate", tmp_path / "model.json", *data, "--out", tmp_path / "v")
    result, table = sv.load_result(tmp_path / "v"), pd.read_csv(tmp_path / "v/predictions.csv")
    auc = roc_auc_score(table["class"] == "case", table["score"])
    assert (code, result.agreement) == (0, "agrees")
    assert result.performance.low < auc < result.performance.high
    assert result.performance.estimate == pytest.approx(auc)
    assert "agrees with the discovery estimate" in out


def test_a_cohort_without_the_signal_refutes_it_and_a_tiny_one_cannot(model):
    noise, y = simulate(n=200, p=120, effect=0.0, seed=5)
    noise = noise - noise.mean() + TABLE.mean()
    assert sv.validate(model, sv.Cohort(noise, y)).agreement == "worse"
    few = Y[NEW].groupby(Y[NEW]).head(2).index
    tiny = sv.validate(model, sv.Cohort(TABLE.loc[few], Y[few]))
    assert "too small to confirm or refute" in tiny.verdict


def test_training_samples_are_known_by_their_values(model):
    renamed = TABLE[70:].add_prefix("new ", axis=0).iloc[:, ::-1]
    result = sv.validate(model, sv.Cohort(renamed, Y[70:].to_numpy()))
    assert (result.training_samples_left_out, result.samples) == (10, 320)
    with pytest.raises(sv.InputError, match="trained on all 80"):
        sv.validate(model, sv.Cohort(TABLE[OLD], Y[OLD]))


def test_the_best_of_many_useless_models_is_corrected_to_chance():
    draws = [simulate(n=80, p=120, effect=0.0, seed=seed) for seed in range(1, 21)]
    models = [trained(table - table.mean(), y) for table, y in draws[:12]]
    results = [sv.validate(models, sv.Cohort(t - t.mean(), y)) for t, y in draws[12:]]
    assert np.mean([one.models[one.best_model].estimate for one in results]) > 0.57
    assert np.mean([one.performance.estimate for one in results]) == pytest.approx(0.5, abs=0.04)


def test_another_platform_is_matched_by_symbol():
    symbols = {name: f"GENE{name}" for name in TABLE}
    first = sv.read(TABLE[OLD], samples=Y[OLD].to_frame(), outcome="class", annotation=symbols)
    model = sv.discover(first, support.protocol(), jobs=1).model
    other = {"samples": Y[NEW].to_frame(), "outcome": "class"}
    probes = {f"p_{name}": symbol for name, symbol in symbols.items()}
    same = sv.validate(model, sv.read(TABLE[NEW], **other))
    mapped = sv.validate(model, sv.read(TABLE[NEW].add_prefix("p_"), annotation=probes, **other))
    assert mapped.performance == same.performance


@pytest.mark.parametrize("raw_first", [True, False])
def test_another_scale_is_reported_and_refused_until_standardised(raw_first):
    first, second = (2**TABLE, TABLE) if raw_first else (TABLE, 2**TABLE)
    model, cohort = trained(first), sv.Cohort(second[NEW], Y[NEW])
    assert sv.validate(model, cohort).verdict.startswith("The data is on another scale")
    for rows in (second[NEW], second[80:81]):
        with pytest.raises(sv.InputError, match=r"another scale.*`standardise`"):
            model.predict(rows)
    right = sv.validate(model, sv.Cohort(first[NEW], Y[NEW])).performance.estimate
    rescaled = sv.validate(model, cohort, standardise=True).performance.estimate
    assert rescaled == pytest.approx(right, abs=0.02)


@pytest.mark.parametrize("kind", ["multiclass", "continuous", "survival"])
def test_other_outcomes(kind, tmp_path):
    table, y = simulate(kind, n=200, effect=1.5)
    cohort = sv.Cohort(table[NEW], y[NEW])
    result = sv.validate(trained(table, y), cohort)
    result.save(tmp_path / "out")
    assert result.performance.low > cohort.outcome.chance
    assert len(pd.read_csv(tmp_path / "out/predictions.csv")) == 120


def test_golubs_test_split(shared, cli, tmp_path):
    folder = shared / "data/leukemia"
    data = [folder / "expression.csv.gz", "--samples", folder / "samples.csv", "--outcome", "class"]
    first = ["--where", "split=train", "--permutations", 0, "--jobs", 1, "--out", tmp_path / "d"]
    assert cli("discover", *data, *first).code == 0
    second = ["--where", "split=test", "--out", tmp_path / "v"]
    assert cli("validate", tmp_path / "d/model.json", *data, *second).code == 0
    table, found = pd.read_csv(tmp_path / "v/predictions.csv"), sv.load_result(tmp_path / "v")
    auc = roc_auc_score(table["class"] == "AML", table["score"])
    assert (len(table), found.performance.estimate) == (34, pytest.approx(auc))
    assert 0.7 < found.performance.low < auc <= found.performance.high


def test_strangers_are_not_taken_for_training_samples_in_a_sparse_table():
    rng = np.random.default_rng(0)
    mutated = 1.0 * (rng.random((400, 3000)) < 0.01)
    mutated[:, :4] = TABLE.iloc[:, :4] > TABLE.iloc[:, :4].median()
    table = pd.DataFrame(mutated, TABLE.index).add_prefix("g")
    result = sv.validate(trained(table), sv.Cohort(table[70:], Y[70:]))
    assert (result.training_samples_left_out, result.samples) == (10, 320)


def test_the_figures_are_for_the_positive_class_that_was_asked_for(model, cli, tmp_path):
    model.save(tmp_path / "model.json")
    data = write_study(tmp_path, TABLE[NEW], Y[NEW])
    asked = ["--positive", "control", "--prevalence", 0.1, "--out", tmp_path / "v"]
    assert cli("validate", tmp_path / "model.json", *data, *asked).code == 0
    calls = model.predict(TABLE[NEW])["prediction"].to_numpy()
    found, spared = (np.mean(calls[Y[NEW] == name] == name) for name in ("control", "case"))
    in_python = sv.validate(
        model, sv.Cohort(TABLE[NEW], Y[NEW], positive="control"), prevalence=0.1
    )
    assert found != spared
    for metrics in (vars(sv.load_result(tmp_path / "v").metrics), in_python.metrics):
        assert metrics["sensitivity"].estimate == pytest.approx(found)
        ppv = 0.1 * found / (0.1 * found + 0.9 * (1 - spared))
        assert metrics["ppv_at_prevalence"].estimate == pytest.approx(ppv)
        assert metrics["auc"].estimate > 0.8


def test_calls_that_fail_never_agree_however_well_the_scores_rank(model, tmp_path):
    shifted = TABLE[NEW] + 3 * np.pad([1, -1, 1, -1], (0, TABLE.shape[1] - 4)) * 0.6
    result = sv.validate(model, sv.Cohort(shifted, Y[NEW]))
    assert result.metrics["specificity"].estimate < 0.25
    assert (result.calls_hold, result.agreement in ("calls fail", "worse")) == (False, True)
    assert "calls fail" in result.verdict
    assert "agrees" not in result.verdict
    result.save(tmp_path / "out")
    methods = (tmp_path / "out/methods.md").read_text("utf-8")
    assert all(name in methods for name in (*model.signature, model.stored.checksum))


def test_a_wide_interval_is_no_agreement():
    def figure(*ends):
        return Performance(
            metric="auc", **dict(zip(("estimate", "low", "high"), ends, strict=True))
        )

    then, now = figure(0.91, 0.82, 0.99), figure(0.81, 0.68, 0.90)
    assert agreement(now, then, 0.5, calls_hold=True) == "inconclusive"
    change = difference(now, then)
    assert (change.low, change.high) == pytest.approx((-0.1 - 0.1526, -0.1 + 0.1273), abs=1e-4)
    assert agreement(figure(0.92, 0.88, 0.95), then, 0.5, calls_hold=True) == "agrees"


@pytest.mark.parametrize("keep_level", [False, True])
def test_standardising_raw_counts_corrects_for_depth(keep_level):
    rng = np.random.default_rng(0)
    protocol = support.protocol(sizes=[3], search={"keep_level": keep_level})
    model = sv.discover(sv.Cohort(TABLE[OLD], Y[OLD]), protocol, jobs=1).model
    depths = np.exp(rng.normal(0, 1.5, (320, 1)))
    counts = sv.Cohort(
        pd.DataFrame(rng.poisson(2 ** TABLE[NEW] * depths), Y[NEW].index, TABLE.columns),
        Y[NEW],
        assay="counts",
    )
    right = sv.validate(model, sv.Cohort(TABLE[NEW], Y[NEW])).performance.estimate
    found = sv.validate(model, counts, standardise=True)
    assert (found.performance.estimate, found.calls_hold) == (pytest.approx(right, abs=0.02), True)
