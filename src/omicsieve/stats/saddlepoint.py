"""Permutation p-values of a sum of products, far into the tail and without drawing any.

The sum is that of a feature's residuals times the outcome's, and the outcome is permuted within
strata. Skovgaard's double saddlepoint approximates its tail: the outcomes are drawn independently
from their stratum's, on the condition that each stratum's total stays as it is.
"""

import numpy as np
from scipy import special

from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.kernels import kernel

SKOVGAARD = "Skovgaard IM (1987). J Appl Probab 24:875-887."

_BINS = 12
# The condition is approximated badly in smaller strata, such as pairs. Without it, the tail is
# too heavy, which is the safe side.
_CONDITIONED_ROWS = 8
_MOST_STEPS = 60


def permutation_p_values(features: Floats, outcome: Floats, strata: Ints) -> Floats:
    """Two-sided, for each column of residuals. These sum to zero in each stratum, or are NaN."""
    outcome = outcome / np.abs(outcome).max()
    bins = np.minimum((outcome - outcome.min()) / np.ptp(outcome) * _BINS, _BINS - 1)
    features = features / np.sqrt(np.nansum(features**2, axis=0) + 1e-300)
    z = _deviates(np.ascontiguousarray(features.T), outcome, bins.astype(np.int64), strata)
    return np.asarray(np.minimum(special.ndtr(-z).sum(axis=1), 1))


@kernel
def _deviates(features: Floats, outcome: Floats, bins: Ints, strata: Ints) -> Floats:
    """For each feature, the normal deviates that have the chances of its sum's two tails."""
    count, z = strata.max() + 1, np.zeros((len(features), 2))
    for j in range(len(features)):
        rows = np.flatnonzero(features[j] == features[j])
        shares, points = np.zeros((count, _BINS)), np.zeros((count, _BINS))
        sizes, means, variances = np.zeros(count), np.zeros(count), np.zeros(count)
        observed = 0.0
        for i in rows:
            observed += features[j, i] * outcome[i]
            sizes[strata[i]] += 1
            means[strata[i]] += outcome[i]
            variances[strata[i]] += outcome[i] ** 2
            shares[strata[i], bins[i]] += 1
            points[strata[i], bins[i]] += outcome[i]
        for s in range(count):
            size, binned = max(sizes[s], 1.0), 0.0
            means[s] /= size
            variances[s] = variances[s] / size - means[s] ** 2
            for b in range(_BINS):
                if shares[s, b]:
                    points[s, b] = points[s, b] / shares[s, b] - means[s]
                    shares[s, b] /= size
                    binned += shares[s, b] * points[s, b] ** 2
            if 1 < size < _CONDITIONED_ROWS:
                variances[s] *= size / (size - 1)
            # The bins get back the variance that was lost within them.
            for b in range(_BINS):
                points[s, b] *= np.sqrt(variances[s] / binned) if binned > 1e-14 else 0.0
            conditioned = size >= _CONDITIONED_ROWS and binned > 1e-14
            variances[s] *= size if conditioned else 0.0
        for side in range(2):
            own = features[j][rows] * (1 - 2 * side) * np.sign(observed)
            z[j, side] = _deviate(own, strata[rows], shares, points, variances, abs(observed))
        if np.isinf(z[j, 0]):
            z[j, 0] = 0.0
    return z


@kernel
def _deviate(
    values: Floats, strata: Ints, shares: Floats, points: Floats, totals: Floats, observed: float
) -> float:
    """Barndorff-Nielsen's r* for a sum of at least `observed`, or infinity if none is so large.
    `totals` has the variance of each stratum's total, or 0 where that is not held fixed."""
    count = len(totals)
    tilt, tilt_step, shifts, steps = 0.0, 0.0, np.zeros(count), np.zeros(count)
    lowest, curvature, log_ratio = 0.0, 1.0, 0.0
    for _ in range(_MOST_STEPS):
        slopes, mixed, bends = np.zeros(count), np.zeros(count), np.zeros(count)
        objective, slope, bend = -(tilt + tilt_step) * observed, -observed, 0.0
        for i in range(len(values)):
            s = strata[i]
            power = (tilt + tilt_step) * values[i] + shifts[s] + steps[s]
            top, total, mean, square = -np.inf, 0.0, 0.0, 0.0
            for b in range(_BINS):
                if shares[s, b]:
                    top = max(top, power * points[s, b])
            for b in range(_BINS):
                if shares[s, b]:
                    weight = shares[s, b] * np.exp(power * points[s, b] - top)
                    total += weight
                    mean += weight * points[s, b]
                    square += weight * points[s, b] ** 2
            mean /= total
            variance = max(square / total - mean * mean, 0.0)
            objective += top + np.log(total)
            slope += values[i] * mean
            bend += values[i] ** 2 * variance
            slopes[s] += mean
            mixed[s] += values[i] * variance
            bends[s] += variance
        if not objective <= lowest + 1e-10:
            tilt_step /= 2
            steps /= 2
            continue
        # No outcome is less likely than any one arrangement, so this one cannot be reached.
        if objective < -len(values) * np.log(_BINS) - 50:
            return np.inf
        lowest, tilt, log_ratio, gain = objective, tilt + tilt_step, 0.0, 0.0
        shifts += steps
        for s in range(count):
            if totals[s]:
                bends[s] += 1e-12
                slope -= mixed[s] * slopes[s] / bends[s]
                bend -= mixed[s] ** 2 / bends[s]
                gain += slopes[s] ** 2 / bends[s]
                log_ratio += np.log(bends[s] / totals[s])
        curvature = max(bend, 1e-12)
        # A long step would land where the function is flat, and Newton's method blind.
        limit = 10 + abs(tilt)
        tilt_step = min(max(-slope / curvature, -limit), limit)
        for s in range(count):
            step = -(slopes[s] + mixed[s] * tilt_step) / bends[s] if totals[s] else 0.0
            steps[s] = min(max(step, -limit), limit)
        if gain + slope**2 / curvature < 1e-8:
            break
    root = np.sqrt(max(-2 * lowest, 0.0))
    if root < 0.1 or tilt <= 0:
        return float(root)
    corrected = root + (np.log(tilt / root) + (np.log(curvature) + log_ratio) / 2) / root
    # At the largest possible sum the correction runs away. Chernoff's bound holds there too.
    bound = np.sqrt(max(root**2 - np.log(2 * np.pi * max(root**2, 1.0)), 0.0))
    return float(max(corrected, bound))
