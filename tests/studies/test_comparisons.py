import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

import omicsieve as sv
from omicsieve.data.outcomes import Predictions
from omicsieve.resampling.tested import on_all_rows
from omicsieve.studies.comparisons.questions import Questions
from tests.follow_up import NUMBERS, VALUES
from tests.support import protocol, simulate


def answer(y, scores, sheet, **asked):
    cohort = sv.Cohort(scores[:, None], 1 * y, positive=1, samples=pd.DataFrame(sheet))
    chances = 1 / (1 + np.exp(-scores))
    tested = on_all_rows(Predictions(chances[:, None], 1 * (scores > 0)))
    return Questions(**asked).answer(cohort, tested, None)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_paired_test_matches_proc_whichever_way_the_score_points(sign):
    """pROC 1.18.0: roc.test, by DeLong's method."""
    y = VALUES[:, 0] + VALUES[:, 1] + np.sin(7 * NUMBERS) > 0
    found = answer(y, VALUES[:, 0], {"old": sign * np.round(3 * VALUES[:, 1])}, versus="old").versus
    gap = found.difference
    assert_allclose(
        [found.model.estimate, found.other.estimate, gap.low, gap.high, gap.p_value],
        [0.766968325792, 0.778846153846, -0.219843684066, 0.196088027957, 0.910869389546],
        rtol=1e-6,
    )


def test_a_test_with_two_results_and_gaps_is_compared_where_it_is_known():
    y, known = VALUES[:, 0] + VALUES[:, 1] > 0, NUMBERS > 10
    calls = np.where(known, np.where(VALUES[:, 1] > 0, "abnormal", "normal"), None)
    found = answer(y, VALUES[:, 0], {"scan": calls}, versus="scan").versus
    assert found.samples == 50
    assert found.model.estimate == pytest.approx(roc_auc_score(y[known], VALUES[known, 0]))
    assert found.other.estimate == pytest.approx(roc_auc_score(y[known], VALUES[known, 1] > 0))
    acted = known & (VALUES[:, 0] >= 0)
    assert found.net_benefit[-1].model == pytest.approx((y[acted].sum() - (~y[acted]).sum()) / 50)


def test_the_subgroup_test_holds_its_level_and_finds_a_difference():
    rng, y = np.random.default_rng(0), np.arange(200) % 2 == 1
    sheet = {"age": np.arange(200.0)}

    def rejected(effects, draws):
        scores = (rng.normal(y * np.repeat(effects, 100)) for _ in range(draws))
        return np.mean(
            [answer(y, s, sheet, subgroups="age").subgroups[0].p_value < 0.05 for s in scores]
        )

    assert rejected([1.2, 1.2], 100) <= 0.08
    assert rejected([1.8, 0.3], 10) >= 0.8


def study(kind, n=160):
    table, y = simulate(kind, n=n, p=30, effect=0.7)
    rng = np.random.default_rng(1)
    columns = {
        "noise": rng.normal(size=n),
        "sex": rng.choice(["f", "m"], n),
        "age": rng.normal(60, 9, n),
    }
    return table, y, pd.DataFrame(columns, table.index)


@pytest.mark.parametrize("kind", ["binary", "survival", "continuous"])
def test_discover_and_validate_compare_and_report(kind, tmp_path):
    table, y, sheet = study(kind)
    cohort = sv.Cohort(table, y, samples=sheet, covariates=sheet[["age"]])
    asked = {"versus": "noise", "subgroups": "sex,age", "jobs": 1}
    horizon = {"horizon": 1} if kind == "survival" else {}
    first = sv.discover(cohort.take(np.arange(80)), protocol(), **asked, **horizon)
    first.model.save(tmp_path / "model.json")
    second = sv.validate(tmp_path / "model.json", cohort.take(np.arange(80, 160)), **asked)
    for result in (first, second):
        assert result.versus.difference.low > 0
        assert result.versus.model.estimate == result.performance.estimate
        assert bool(result.versus.net_benefit) == (kind != "continuous")
        assert [sum(g.samples for g in one.groups) for one in result.subgroups] == [80, 80]
        assert result.gain.low > 0
        assert "better than noise" in result.verdict
        assert "Cochran" in result.methods
        assert {"versus", "subgroups"} <= set(result.figures)


def test_the_gain_is_the_same_for_either_positive_class():
    table, y, sheet = study("binary")
    ages = sheet[["age"]].add(9 * (y == "case"), axis=0)
    model = sv.discover(
        sv.Cohort(table[:80], y[:80], covariates=ages[:80]), protocol(), jobs=1
    ).model
    gains = [
        sv.validate(model, sv.Cohort(table[80:], y[80:], samples=ages[80:], positive=name)).gain
        for name in ("case", "control")
    ]
    assert gains[0].estimate == pytest.approx(gains[1].estimate)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"versus": "nois"}, "no column 'nois'"),
        ({"versus": "stage"}, "numbers, or a test with two results"),
        ({"versus": "class"}, "is the outcome"),
        ({"subgroups": "same"}, "needs from 2 to 30"),
    ],
)
def test_columns_that_will_not_do_are_refused(asked, message):
    table, y, sheet = study("binary", 30)
    sheet = sheet.assign(stage=list("abc") * 10, same="x").join(y)
    with pytest.raises(sv.InputError, match=message):
        sv.discover(sv.Cohort(table, y, samples=sheet), protocol(), **asked)
