import numpy as np
import pytest
from scipy.special import ndtr

import omicsieve as sv
from omicsieve.data.outcomes import Predictions, Purpose, as_outcome
from omicsieve.data.outcomes.thresholds import lower_limit
from omicsieve.stats.intervals import ratio_interval, wilson
from tests.support import protocol, simulate

TABLE, Y = simulate(n=1500, p=20, effect=0.35)
OLD, NEW = sv.Cohort(TABLE[:300], Y[:300]), sv.Cohort(TABLE[300:], Y[300:])


@pytest.mark.parametrize(("count", "rate"), [(5, 0.9), (12, 0.9), (30, 0.9), (50, 0.95)])
def test_a_limit_holds_its_rate_on_average(count, rate):
    draws = np.random.default_rng(0).normal(size=(1500, count))
    held = np.mean([ndtr(-lower_limit(scores, count, rate)) for scores in draws])
    assert rate - 0.006 < held < rate + 0.02


def test_tied_scores_do_not_cost_the_target():
    scores = np.repeat([0.0, 1.0], [20, 80])
    assert (scores > lower_limit(scores, 100, 0.9)).all()


@pytest.mark.parametrize("rate", ["sensitivity", "specificity"])
def test_a_locked_rate_holds_in_new_samples(rate):
    found = sv.discover(OLD, protocol(), jobs=1, **{rate: 0.95})
    result = sv.validate(found.model, NEW)
    assert found.metrics[rate].estimate == pytest.approx(0.95, abs=0.035)
    assert result.metrics[rate].estimate == pytest.approx(0.95, abs=0.035)
    assert result.calls_hold
    assert f"a {rate} of 95%" in found.methods


@pytest.fixture(scope="module")
def grey():
    return sv.discover(OLD, protocol(), sensitivity=0.95, specificity=0.9, jobs=1)


def test_a_grey_zone_has_each_rate_at_its_own_threshold(grey, tmp_path):
    grey.model.save(tmp_path / "model.json")
    result = sv.validate(tmp_path / "model.json", NEW, prevalence=0.1, out=tmp_path / "v", jobs=1)
    calls = sv.predict(grey.model, NEW)["prediction"].to_numpy()
    positive, negative = grey.model.stored.model.link.classes[::-1]
    cases, controls = calls[Y[300:] == positive], calls[Y[300:] == negative]
    true, false = (cases == positive).mean(), (controls == positive).mean()
    expected = {
        "sensitivity": (cases != negative).mean(),
        "specificity": 1 - false,
        "grey_zone": (calls == "indeterminate").mean(),
        "positive_likelihood_ratio": true / false,
        "negative_likelihood_ratio": (cases == negative).mean() / (controls == negative).mean(),
        "ppv_at_prevalence": 0.1 * true / (0.1 * true + 0.9 * false),
    }
    assert {name: result.metrics[name].estimate for name in expected} == pytest.approx(expected)
    assert 0.2 < expected["grey_zone"] < 0.7


def test_a_grey_zone_survives_naming_the_other_class(grey):
    same = sv.validate(grey.model, NEW)
    other = sv.validate(grey.model, sv.Cohort(TABLE[300:], Y[300:], positive="control"))
    assert other.predictions["prediction"].equals(same.predictions["prediction"])
    assert other.metrics["specificity"].estimate == same.metrics["sensitivity"].estimate
    assert "sensitivity of 90% and a specificity of 95%" in other.methods


def test_a_test_that_meets_both_targets_has_an_empty_grey_zone():
    cohort = sv.Cohort(*simulate(n=80, effect=2))
    found = sv.discover(cohort, protocol(), sensitivity=0.8, specificity=0.8, jobs=1)
    assert found.metrics["grey_zone"].estimate == 0
    assert 3 < found.metrics["positive_likelihood_ratio"].low < np.inf


def test_calls_are_judged_against_the_target():
    outcome = as_outcome(np.arange(400) % 2).with_purpose(Purpose(sensitivity=0.95))
    scores = np.random.default_rng(0).normal(1.5 * outcome.codes)

    def failure(threshold):
        return outcome.failure_of_calls(Predictions(scores[:, None], 1 * (scores > threshold)))

    assert failure(1.5 - 1.645) is None
    assert "where 95% was locked" in failure(0.75)
    assert "are ruled out" in failure(-2)


def test_too_few_cases_are_named():
    found = sv.discover(sv.Cohort(*simulate(n=30)), protocol(), sensitivity=0.95, jobs=1)
    assert any("at least 19, and there are 15" in line for line in found.warnings)


def test_the_interval_of_a_likelihood_ratio_covers_it():
    rng = np.random.default_rng(0)
    rates = rng.binomial(60, [0.7, 0.05], (1000, 2)) / 60
    limits = np.array([ratio_interval(*((r, *wilson(r, 60)) for r in pair)) for pair in rates])
    assert 0.93 < ((limits[:, 1] < 14) & (limits[:, 2] > 14)).mean() < 0.98


def test_a_threshold_needs_two_classes():
    with pytest.raises(sv.InputError, match="between two classes"):
        sv.discover(sv.Cohort(*simulate("multiclass")), protocol(), sensitivity=0.9)
