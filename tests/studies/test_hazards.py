"""Reference values are from R survival 3.5-3, on the cohort of tests/follow_up.py."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import omicsieve as sv
from omicsieve.data.outcomes import Predictions
from omicsieve.data.outcomes.purpose import Purpose
from omicsieve.data.outcomes.survival import Baseline, RiskCalibration
from omicsieve.protocol.search import Search
from omicsieve.stats.hazards import baseline_hazard
from omicsieve.stats.survival import kaplan_meier_band
from omicsieve.studies.validate.hazards import hazards
from tests.follow_up import EVENT, NUMBERS, OUTCOME, TIME, VALUES
from tests.support import draw_outcome, protocol, simulate

SCORE = VALUES[:, :1] + 0.5 * VALUES[:, 1:2]
PREDICTED = Predictions(SCORE, 1 * (SCORE[:, 0] > 0.1))
COVARIATES = pd.DataFrame(
    {
        "age": np.where(NUMBERS == 5, np.nan, VALUES[:, 1]),
        "stage": np.array(list("abcd"))[NUMBERS.astype(int) % 4],
    }
)
# From coxph and cox.zph: the ratio, its limits, p, p of proportional hazards, and samples.
IN_R = {
    "hazard_ratio": (2.8313581184, 1.82099611697, 4.40230965894, 3.80805901e-06, 0.0582618923, 60),
    "group_hazard_ratio": (5.59150549, 2.58049588, 12.1158626, 1.28426550e-05, 0.904429280, 60),
    "hazard_ratio_adjusted": (4.95119121, 2.67778540, 9.15468969, 3.3802403e-07, 0.00545830768, 59),
    "group_hazard_ratio_adjusted": (8.7225456, 3.3139709, 22.958198, 1.1518310e-05, 0.97855694, 59),
}


@pytest.mark.parametrize("copies", [1, 2])
def test_hazard_ratios_and_tests_match_r_and_count_a_patient_once(copies):
    cohort = sv.Cohort(VALUES, OUTCOME, covariates=COVARIATES)
    rows = np.tile(np.arange(60), copies)
    found, warnings = hazards(cohort.take(rows), PREDICTED.take(rows))
    for name, expected in IN_R.items():
        assert_allclose(list(dict(getattr(found, name)).values())[:6], expected, rtol=1e-6)
    assert_allclose(list(dict(found.log_rank).values()), [21.6373096195, 3.2938201249e-06])
    assert "leave out 1 sample" in warnings[0]


def test_a_risk_group_without_events_has_a_log_rank_test_but_no_ratio():
    found, _ = hazards(sv.Cohort(VALUES, OUTCOME), Predictions(SCORE, 1 * EVENT))
    assert found.group_hazard_ratio is None
    assert found.log_rank.p_value < 0.001


def test_survival_probabilities_match_survfit_of_a_cox_model():
    slope = OUTCOME.risk_sets.fit(SCORE, np.zeros(1))[0]
    link = RiskCalibration(slope, 0.0, Baseline(*baseline_hazard(TIME, EVENT, slope * SCORE[:, 0])))
    link = OUTCOME.lock(link, SCORE, np.arange(60), Purpose(horizons=(5, 12.5)))
    expected = [[0.952103039641, 0.856104223722], [0.701568011907, 0.325651133431]]
    assert_allclose(1 - link.apply(np.array([[-1], [0.5]])).by_horizon, expected, rtol=1e-8)


def test_the_kaplan_meier_band_matches_survfit_on_the_log_log_scale():
    expected = [
        [0.7353535354, 0.50806640625],
        [0.5992499443, 0.3639738919],
        [0.8314890219, 0.6352856065],
    ]
    for repeats in (1, 3):
        times, *shares = kaplan_meier_band(np.tile(TIME, repeats), np.tile(EVENT, repeats), repeats)
        assert_allclose(np.array(shares)[:, np.searchsorted(times, [5, 12], "right") - 1], expected)


TABLE, FOLLOW_UP = simulate("survival", n=900, p=20)
FOLLOW_UP = FOLLOW_UP.rename(columns={"time": "years"})


def part(rows, follow_up=FOLLOW_UP):
    return sv.Cohort(TABLE[rows], follow_up[rows])


@pytest.fixture(scope="module")
def found():
    return sv.discover(part(slice(400)), protocol(), horizon="1,3", jobs=1)


def test_risks_by_a_horizon_hold_in_new_samples(found, tmp_path):
    found.save(tmp_path / "first")
    assert sv.load_protocol(tmp_path / "first/protocol.toml").horizon == (1, 3)
    result = sv.validate(
        tmp_path / "first", part(slice(400, None)), out=tmp_path / "second", jobs=1
    )
    table = result.predictions
    assert (table["risk_by_1"] <= table["risk_by_3"]).all()
    assert abs(result.metrics["excess_risk"].estimate) < 0.05
    assert result.metrics["brier_3"].estimate < 0.15
    points = result.figures["calibration"].data
    for years in (1, 3):
        own = points[points["horizon"] == f"{years} years"]
        assert own["predicted"].is_monotonic_increasing
        assert own["observed"].between(own["low"], own["high"]).all()
    assert result.figures["decision_2"].title == "Decision curve at 3 years"
    assert sv.load_result(tmp_path / "second").hazard_ratio.low > 2
    assert "log-rank" in result.methods
    assert "by 1 years and 3 years" in found.methods


def test_the_predicted_risk_is_right_on_average_in_each_third():
    errors = []
    for seed in range(15):
        table, y = simulate("survival", n=2400, p=20, seed=seed)
        latent = draw_outcome("survival", 2400, np.random.default_rng(seed))[1][400:]
        model = Search(sv.Cohort(table[:400], y[:400]), protocol(horizon=[1]), seed).model()
        risks = model.predict(sv.Cohort(table[400:])).by_horizon[:, 0]
        wrong = risks + np.expm1(-np.exp(2 * latent))
        errors.append([wrong[third].mean() for third in np.array_split(risks.argsort(), 3)])
    assert np.abs(np.mean(errors, axis=0)).max() < 0.03


def test_predict_takes_other_horizons_within_the_follow_up(found):
    table = sv.predict(found.model, TABLE[400:], horizon=2)
    locked = sv.predict(found.model, TABLE[400:])
    assert table["risk_by_2"].between(locked["risk_by_1"], locked["risk_by_3"]).all()
    with pytest.raises(sv.InputError, match="outside the follow-up"):
        sv.predict(found.model, TABLE[400:], horizon=1825)


@pytest.mark.parametrize("copies", [1, 5])
def test_the_model_file_holds_no_patients_time(copies, tmp_path):
    """An odd number of events has one patient's time as its median."""
    follow_up = FOLLOW_UP[:41].assign(event=np.arange(41) < 31)
    rows = np.repeat(np.arange(41), copies)
    values = TABLE.to_numpy()[rows] + np.random.default_rng(0).normal(0, 0.1, (len(rows), 20))
    cohort = sv.Cohort(values, follow_up.to_numpy(float)[rows], rows)
    twice = protocol(search={"folds": 3, "repeats": 2})
    sv.discover(cohort, twice, horizon=1, jobs=1).model.save(tmp_path / "model.json")
    numbers = []
    json.loads((tmp_path / "model.json").read_text(), parse_float=numbers.append)
    assert len(numbers) > 20
    assert not np.isclose(np.array(numbers, float)[:, None], follow_up["years"], 1e-6, 0).any()


@pytest.mark.parametrize("visits", [None, 1 / 3], ids=["exact times", "tied times"])
def test_risks_at_a_later_horizon_are_close_to_those_that_were_locked_for_it(visits):
    years = FOLLOW_UP["years"] if visits is None else np.ceil(FOLLOW_UP["years"] / visits) * visits
    cohort, horizons = part(slice(300), FOLLOW_UP.assign(years=years)), [1 / 3, 2 / 3, 1, 2, 3]
    locked, later = (Search(cohort, protocol(horizon=own), 0).model() for own in (horizons, []))
    scores = np.linspace(-3, 3, 13)[:, None] / later.link.slope
    risks = later.link.at(tuple(horizons)).apply(scores).by_horizon
    assert_allclose(risks, locked.link.apply(scores).by_horizon, atol=0.03)


def test_times_in_another_unit_are_converted(found):
    months = FOLLOW_UP.assign(years=12 * FOLLOW_UP["years"]).set_axis(["t", "event"], axis=1)
    same = sv.validate(found.model, part(slice(400, None)))
    other = sv.validate(found.model, part(slice(400, None), months), time_unit="months")
    assert other.metrics["brier"].estimate == pytest.approx(same.metrics["brier"].estimate)


def test_a_horizon_beyond_the_new_follow_up_is_named_and_not_measured(found):
    short = pd.DataFrame(
        {"years": FOLLOW_UP["years"].clip(upper=1), "event": FOLLOW_UP.eval("event * (years < 1)")}
    )
    result = sv.validate(found.model, part(slice(400, None), short))
    assert {"time_auc", "time_auc_3"} & set(result.metrics) == {"time_auc"}
    assert any("cannot be judged at 3 years" in line for line in result.warnings)


def test_the_time_dependent_auc_keeps_the_time_of_training():
    first = sv.discover(part(slice(100)), protocol(), jobs=1)
    second = sv.validate(first.model, part(slice(100, 200)))
    median = FOLLOW_UP[:100].query("event == 1")["years"].median()
    assert f"AUC is at {median:.2g} years" in first.methods
    assert f"AUC is at {median:.2g} years" in second.methods


def test_a_horizon_needs_survival():
    with pytest.raises(sv.InputError, match="`horizon` is for survival"):
        sv.discover(sv.Cohort(*simulate()), protocol(), horizon=5)
