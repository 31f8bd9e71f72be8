import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import omicsieve as sv
from omicsieve.data.outcomes import Predictions, Survival, as_outcome
from omicsieve.resampling.performance import all_metrics
from omicsieve.resampling.tested import on_all_rows
from omicsieve.stats.survival import kaplan_meier
from tests.follow_up import EVENT, NUMBERS, OUTCOME, TIME, VALUES, harrell_c
from tests.support import simulate

RISK = np.round(VALUES[:, 0] + VALUES[:, 1], 1)


def metrics(outcome, risk):
    tested = on_all_rows(Predictions(risk[:, None], np.zeros(len(risk), np.int64)))
    found = all_metrics(sv.Cohort(risk[:, None], outcome), tested, None, None)
    return {name: one.estimate for name, one in found.items()}


def test_harrells_and_unos_c_with_tied_times_and_risks_match_r():
    """survival 3.5-3: concordance(reverse = TRUE), and with timewt = "n/G2"."""
    found = metrics(OUTCOME, RISK)
    assert found["c_index"] == pytest.approx(0.663291139241, abs=1e-11)
    assert found["uno_c"] == pytest.approx(0.677471311490, abs=1e-11)


def test_unos_c_and_the_time_dependent_auc_match_scikit_survival():
    """Version 0.28: concordance_index_ipcw, and cumulative_dynamic_auc at time 8.23."""
    found = metrics(Survival("time", "event", TIME + NUMBERS / 100, EVENT, auc_time=8.23), RISK)
    assert found["uno_c"] == pytest.approx(0.672334099218, abs=1e-11)
    assert found["time_auc"] == pytest.approx(0.795979859719, abs=1e-11)


@given(st.integers(0, 10**6), st.integers(2, 30))
def test_harrells_c_counts_the_comparable_pairs(seed, n):
    time, event, risk = np.random.default_rng(seed).integers(0, [[5], [2], [4]], (3, n))
    credits = [
        (risk[i] > risk[j]) + (risk[i] == risk[j]) / 2
        for i in np.flatnonzero(event)
        for j in range(n)
        if time[j] > time[i] or (time[j] == time[i] and not event[j])
    ]
    expected = np.mean(credits) if credits else np.nan
    assert_allclose(harrell_c(1.0 * time, event == 1, 1.0 * risk), expected)


def test_censoring_inflates_harrells_c_but_not_the_weighted_metrics():
    rng = np.random.default_rng(0)
    risk = rng.standard_normal(4000)
    death, leaving = rng.exponential(np.exp(-risk)), rng.exponential(1.5, 4000)
    outcome = Survival("time", "event", np.minimum(death, leaving), death < leaving)
    found, truth = metrics(outcome, risk), harrell_c(death, death > 0, risk)
    early = death <= np.median(death[outcome.event])
    auc = stats.mannwhitneyu(risk[early], risk[~early]).statistic / early.sum() / (~early).sum()
    assert abs(found["uno_c"] - truth) < 0.007 < found["c_index"] - truth
    assert found["time_auc"] == pytest.approx(auc, abs=0.007)
    assert found["calibration_slope"] == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize(
    ("times", "expected"),
    [([300, 1201, 2500], 1200), ([2001, 2004, 2007], 2004), ([0.123] * 3, 0.123)],
)
def test_the_aucs_own_time_is_the_median_as_round_as_the_spread_allows(times, expected):
    outcome = Survival("time", "event", np.array(times, float), np.ones(3, bool))
    assert outcome.calibrate(np.arange(3.0)[:, None]).auc_time == expected


def test_kaplan_meier_matches_scipy():
    times, shares = kaplan_meier(TIME, EVENT)
    expected = stats.ecdf(stats.CensoredData.right_censored(TIME, ~EVENT)).sf
    assert_allclose(shares, expected.evaluate(times), atol=1e-12)


def test_the_cut_between_risk_groups_comes_from_training():
    link = OUTCOME.calibrate(VALUES[:, :1])
    assert link.apply(VALUES[:, :1]).calls.mean() == pytest.approx(0.5, abs=0.04)
    assert link.apply(VALUES[:, :1] + 5).calls.all()


@pytest.mark.parametrize(
    "status",
    [(0, 1), (False, True), ("alive", "Dead"), ("0:LIVING", "1:DECEASED"), ("censored", "event")],
)
def test_usual_codings_of_the_event_are_understood(status):
    table = pd.DataFrame({"time": TIME, "status": np.array(status)[1 * EVENT]})
    assert (as_outcome(table).event == EVENT).all()


def test_a_status_coded_1_and_2_is_refused_until_the_event_is_named():
    table = pd.DataFrame({"time": TIME, "status": 1 + EVENT})
    with pytest.raises(sv.InputError, match="`positive`"):
        as_outcome(table)
    assert (as_outcome(table, positive=2).event == EVENT).all()


def test_a_negative_time_is_refused():
    with pytest.raises(sv.InputError, match=r"'time' holds.*-3"):
        as_outcome(pd.DataFrame({"time": [5, -3, 2], "event": [1, 0, 1]}))


@pytest.mark.parametrize(
    "columns", [("time", "event"), ("OS_MONTHS", "OS_STATUS"), ("OS.time", "OS"), ("days", "dead")]
)
def test_a_forgotten_event_column_is_refused_until_it_is_named_or_waived(columns):
    table, y = simulate("survival")
    given = {"samples": y.set_axis(columns, axis=1), "outcome": columns[0]}
    with pytest.raises(sv.InputError, match=f"{columns[1]!r} like its status.*event='none'"):
        sv.read(table, **given)
    assert sv.read(table, **given, event=columns[1]).outcome.kind == "survival"
    assert sv.read(table, **given, event="none").outcome.kind == "continuous"


@pytest.mark.parametrize("name", ["censored", "CNSR", "os_censor", "is alive", "OS.cens"])
def test_a_column_named_for_censoring_does_not_show_which_code_is_the_event(name):
    y = pd.DataFrame({"time": [1.0, 2.0, 3.0], name: [1, 0, 0]})
    with pytest.raises(sv.InputError, match="`positive`"):
        as_outcome(y)
    assert as_outcome(y, positive=0).event.tolist() == [False, True, True]
    y[name] = ["dead", "alive", "alive"]
    assert as_outcome(y).event.tolist() == [True, False, False]
