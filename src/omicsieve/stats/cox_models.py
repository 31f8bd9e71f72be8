"""A stratified Cox model for each column of a table, on the values that the column has.

`solvers/cox.py` fits one model of many columns. A call of it for each of 20,000 features would
spend its time in Python, so this kernel holds the whole Newton iteration.
"""

import numpy as np
from scipy import special

from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.runtime.kernels import kernel
from omicsieve.solvers.cox import RiskSets
from omicsieve.stats.effects import Effects
from omicsieve.stats.linear_models import Design, column_slices

_MOST_STEPS = 40
# Beyond this, risks underflow. A column that orders the events perfectly would go on for ever.
_WIDEST_LOG_RISK = 600.0
# Newton's method doubles its digits at each step, unless the maximum lies at infinity.
_RUNAWAY_STEP = 1e-3


def cox_effects(values: Array, design: Design, time: Floats, event: Bools) -> Effects:
    """Log hazard ratios with Wald errors, and likelihood ratio tests. Ties follow Efron's rule.

    A column whose hazard ratio is infinite has a test, but no estimate.
    """
    order = np.lexsort((-time, design.strata))
    rows = design.basis[order], design.strata[order], time[order], event[order]
    parts = [
        _fit_each(np.ascontiguousarray(values[order, part].T, np.float64), *rows)[0]
        for part in column_slices(values)
    ]
    estimates, errors, z = np.vstack(parts).T[:, None]
    p_values = 2 * special.ndtr(-np.abs(z))
    return Effects(estimates, errors, z, p_values, np.full(z.shape[1], np.inf), z[0], p_values[0])


def martingale_residuals(design: Design, time: Floats, event: Bools) -> Floats:
    """Observed less expected events, under the model without any feature."""
    order = np.lexsort((-time, design.strata))
    rows = design.basis[order], design.strata[order], time[order], event[order]
    risk = design.basis @ _fit_each(np.empty((0, len(time))), *rows)[1]
    left = np.empty(len(time))
    for own in np.split(order, np.flatnonzero(np.diff(rows[1])) + 1):
        left[own] = event[own] - RiskSets(time[own], event[own]).terms(risk[own])[1]
    return left


@kernel
def _fit_each(
    features: Floats, basis: Floats, strata: Ints, time: Floats, event: Bools
) -> tuple[Floats, Floats]:
    """Estimate, error and signed root of the likelihood ratio statistic for each row of
    `features`, and the coefficients of `basis` alone. Samples are by stratum, latest first."""
    n, last = basis.shape
    terms, found = np.zeros((n, last + 1)), np.full((len(features), 3), np.nan)
    everyone, start = np.arange(n), np.zeros(last + 1)
    for row in range(n):
        for a in range(last):
            terms[row, a] = basis[row, a]
    complete = _maximise(terms, last, everyone, strata, time, event, start)[0]
    for j in range(len(features)):
        rows = np.flatnonzero(features[j] == features[j])
        if len(rows) < 3:
            continue
        mean = squares = 0.0
        for i in rows:
            mean += (features[j, i] - features[j, rows[0]]) / len(rows)
        for i in rows:
            terms[i, last] = features[j, i] - features[j, rows[0]] - mean
            squares += terms[i, last] ** 2
        if squares == 0:
            continue
        scale = np.sqrt(squares)
        for i in rows:
            terms[i, last] /= scale
        coefficients, null = start.copy(), complete
        if len(rows) < n:
            null = _maximise(terms, last, rows, strata, time, event, coefficients)[0]
        best, information, step = _maximise(
            terms, last + 1, rows, strata, time, event, coefficients
        )
        if information > 0 or coefficients[last] != 0:
            found[j, 2] = np.sign(coefficients[last]) * np.sqrt(2 * max(best - null, 0.0))
        if information > 0 and abs(step) < _RUNAWAY_STEP * (1 + np.abs(coefficients[last])):
            found[j, 0] = (coefficients[last] + step) / scale
            found[j, 1] = 1 / (np.sqrt(information) * scale)
    return found, start[:last]


@kernel
def _maximise(
    terms: Floats, size: int, rows: Ints, strata: Ints, time: Floats, event: Bools, best: Floats
) -> tuple[float, float, float]:
    """Newton's method on the first `size` terms, from and into `best`. Gives the log likelihood,
    and the last term's information and remaining step."""
    trial, step = best.copy(), np.zeros(len(best))
    gradient, information = np.empty(size), np.empty((size, size))
    reached, pivot = -np.inf, 0.0
    for _ in range(_MOST_STEPS):
        for a in range(size):
            trial[a] = best[a] + step[a]
        likelihood = _derivatives(terms, trial, rows, strata, time, event, gradient, information)
        if not likelihood >= reached - 1e-9:
            for a in range(size):
                step[a] /= 2
            continue
        reached, gain = likelihood, 0.0
        # Elimination on the lower triangle. A redundant term keeps its coefficient.
        for a in range(size):
            best[a] = trial[a]
            pivot = information[a, a] if information[a, a] > 1e-13 else 0.0
            step[a] = gradient[a] / pivot if pivot else 0.0
            gain += gradient[a] * step[a]
            for b in range(size - 1, a, -1):
                factor = information[b, a] / pivot if pivot else 0.0
                gradient[b] -= factor * gradient[a]
                for c in range(a + 1, b + 1):
                    information[b, c] -= factor * information[c, a]
                information[b, a] = factor
        for a in range(size - 1, -1, -1):
            for b in range(a + 1, size):
                step[a] -= information[b, a] * step[b]
        if gain < 1e-13:
            return reached, pivot, step[size - 1]
    return reached, pivot, np.inf


@kernel
def _derivatives(
    terms: Floats,
    coefficients: Floats,
    rows: Ints,
    strata: Ints,
    time: Floats,
    event: Bools,
    gradient: Floats,
    information: Floats,
) -> float:
    """The log likelihood. Fills in its gradient, and the lower triangle of its information."""
    size = len(gradient)
    # Sums of risk, risk * term and risk * term * term, for those at risk and for tied events.
    totals, firsts, seconds = np.zeros(2), np.zeros((2, size)), np.zeros((2, size, size))
    means, likelihood, events = np.empty(size), 0.0, 0
    gradient[:], information[:] = 0.0, 0.0
    for place in range(len(rows)):
        i, linear = rows[place], 0.0
        for a in range(size):
            linear += terms[i, a] * coefficients[a]
        if abs(linear) > _WIDEST_LOG_RISK / 2:
            return -np.inf
        risk = np.exp(linear)
        for side in range(1 + event[i]):
            totals[side] += risk
            for a in range(size):
                firsts[side, a] += risk * terms[i, a]
                for b in range(a + 1):
                    seconds[side, a, b] += risk * terms[i, a] * terms[i, b]
        if event[i]:
            events += 1
            likelihood += linear
            for a in range(size):
                gradient[a] += terms[i, a]
        ends = place + 1 == len(rows) or strata[rows[place + 1]] != strata[i]
        if events and (ends or time[rows[place + 1]] != time[i]):
            for tied in range(events):
                gone = tied / events
                total = totals[0] - gone * totals[1]
                likelihood -= np.log(total)
                for a in range(size):
                    means[a] = (firsts[0, a] - gone * firsts[1, a]) / total
                    gradient[a] -= means[a]
                    for b in range(a + 1):
                        second = (seconds[0, a, b] - gone * seconds[1, a, b]) / total
                        information[a, b] += second - means[a] * means[b]
            events, totals[1] = 0, 0.0
            for a in range(size):
                firsts[1, a] = 0.0
                for b in range(a + 1):
                    seconds[1, a, b] = 0.0
        if ends:
            totals[:], firsts[:], seconds[:] = 0.0, 0.0, 0.0
    return likelihood
