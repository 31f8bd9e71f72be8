"""Inference on hazards: Cox's ratios, the test that they are proportional, and the log-rank."""

from typing import NamedTuple

import numpy as np
import scipy

from omicsieve.runtime.arrays import Bools, Floats
from omicsieve.solvers.cox import RiskSets
from omicsieve.stats.survival import kaplan_meier, risk_table

# In standard deviations of a column. A larger error means that the likelihood has no maximum.
_LARGEST_ERROR = 50.0


class CoxEffect(NamedTuple):
    log_ratio: float
    error: float
    proportional_p: float


def cox_effect(time: Floats, event: Bools, values: Floats) -> CoxEffect | None:
    """Of the first column, given the others. None if it has no finite estimate.

    Proportional hazards have the score test of Grambsch and Therneau (1994): of the column's
    product with time, on the scale of the Kaplan-Meier curve.
    """
    spreads = values.std(axis=0)
    if spreads[0] == 0 or event.sum() < 2:
        return None
    values = ((values - values.mean(axis=0))[:, spreads > 0]) / spreads[spreads > 0]
    sets, width = RiskSets(time, event), values.shape[1]
    coefficients = sets.fit(values, np.zeros(width))
    linear = values @ coefficients
    _, expected, means = sets.terms(linear, values)
    information = (values.T * expected) @ values - means.T @ means
    inverse = np.linalg.inv(information + 1e-10 * np.eye(width))
    if not 0 < inverse[0, 0] < _LARGEST_ERROR**2:
        return None
    # For each death, latest first as in `terms`: the first column's covariances in its risk set.
    deaths = np.flatnonzero(event)[np.argsort(-time[event], kind="stable")]
    covariances = sets.terms(linear, values * values[:, :1])[2] - means * means[:, :1]
    times, shares = kaplan_meier(time, event)
    clock = 1 - np.append(1, shares)[np.searchsorted(times, time[deaths])]
    clock -= clock.mean()
    score, shared = clock @ (values[deaths, 0] - means[:, 0]), clock @ covariances
    variance = clock**2 @ covariances[:, 0] - shared @ inverse @ shared
    p_value = float(scipy.special.chdtrc(1, score**2 / variance)) if variance > 1e-12 else 1.0
    return CoxEffect(coefficients[0] / spreads[0], np.sqrt(inverse[0, 0]) / spreads[0], p_value)


def log_rank(time: Floats, event: Bools, in_group: Bools) -> tuple[float, float] | None:
    """Chi-squared and its p-value, for a group against the rest."""
    times, at_risk, events = risk_table(time, event)
    share = (in_group.sum() - np.searchsorted(np.sort(time[in_group]), times)) / at_risk
    variance = events @ (share * (1 - share) * (at_risk - events) / np.maximum(at_risk - 1, 1))
    if variance <= 0:
        return None
    statistic = float((event[in_group].sum() - events @ share) ** 2 / variance)
    return statistic, float(scipy.special.chdtrc(1, statistic))


def baseline_hazard(time: Floats, event: Bools, linear: Floats) -> tuple[Floats, Floats]:
    """The times of events, and the cumulative hazard at each where `linear` is 0 (Efron's rule)."""
    times, places = np.unique(time, return_inverse=True)
    risk, deaths = np.exp(linear), np.bincount(places, event).astype(np.int64)
    at_risk = np.bincount(places, risk)[::-1].cumsum()[::-1]
    tie = np.repeat(np.arange(len(times)), deaths)
    gone = (np.arange(len(tie)) - (deaths.cumsum() - deaths)[tie]) / deaths[tie]
    steps = 1 / (at_risk[tie] - gone * np.bincount(places, risk * event)[tie])
    return times[deaths > 0], np.bincount(tie, steps, len(times)).cumsum()[deaths > 0]
