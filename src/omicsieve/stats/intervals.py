"""95% intervals for metrics, from their variance."""

import numpy as np
import scipy

from omicsieve.runtime.arrays import Bools, Floats
from omicsieve.stats.calibration import LEAST_SLOPE
from omicsieve.stats.concordance import case_pairs, pair_counts

Z = 1.959964

_SHARES = np.linspace(0, 1, 20_001)
_LOWER_ARM, _UPPER_ARM, _NARROWING, _PRIOR_TRIALS, _BELOW_CHANCE = 2.15, 2.6, 0.88, 3.3, 1 / 3
_LUCK, _SMALL_COHORT, _LESS_TO_LEARN = 1.3, 30, 0.3


def wilson(share: float, trials: float) -> tuple[float, float]:
    """The shares from which the observed one lies within Z of their own standard errors."""
    weight = Z**2 / trials
    centre = (share + weight / 2) / (1 + weight)
    margin = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return float(np.clip(centre - margin, 0, share)), float(np.clip(centre + margin, share, 1))


def interval(
    estimate: float, variance: float, bounds: tuple[float, float], most_trials: float
) -> tuple[float, float]:
    """Within `bounds`. A perfect score shows no variance, so between two bounds the interval is
    never narrower than that of a share of `most_trials`."""
    low, high = bounds
    if np.isfinite(low) and np.isfinite(high):
        share = float(np.clip((estimate - low) / (high - low), 0, 1))
        trials = share * (1 - share) * (high - low) ** 2 / variance if variance > 0 else np.inf
        ends = wilson(share, min(trials, most_trials) if 0 < share < 1 else most_trials)
        return low + (high - low) * ends[0], low + (high - low) * ends[1]
    margin, edge = Z * float(np.sqrt(variance)), low if np.isfinite(low) else high
    if np.isfinite(edge) and estimate != edge:
        # With one bound, errors are proportional to the distance from it.
        ratio = np.exp(min(margin / abs(estimate - edge), 20.0))
        ends = edge + (estimate - edge) * ratio, edge + (estimate - edge) / ratio
        return float(min(ends)), float(max(ends))
    return max(estimate - margin, low), min(estimate + margin, high)


def square_interval(estimate: float, variance: float, most_trials: float) -> tuple[float, float]:
    """For the square of something like a correlation, which is above 0 by chance alone."""
    root = float(np.sqrt(max(estimate, 0.0)))
    low, high = interval(root, variance / (4 * estimate) if root else 0.0, (-1, 1), most_trials)
    return min(max(low, 0.0) ** 2, estimate), max(high**2, estimate)


def recalibrated_slope_interval(estimate: float, variance: float) -> tuple[float, float]:
    """For the final model's calibration slope, from that of the tested models.

    The final model's scores are multiplied by the slope that held-out scores showed in this
    cohort. Its own slope is thus the true one over that, which is 1 give or take the *relative*
    error of the estimate. Where the cohort happens to show little signal, that has hardly a limit.
    """
    margin = Z * float(np.sqrt(variance))
    relative = margin / max(estimate, LEAST_SLOPE)
    return min(estimate - margin, max(1 - relative, 0)), max(estimate + margin, 1 + relative)


def mean_interval(values: Floats) -> tuple[float, float]:
    """Student's, for independent values."""
    margin = (
        scipy.special.stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    )
    return float(values.mean() - margin), float(values.mean() + margin)


def _pair_spread(value: Floats | float) -> Floats:
    """A fixed model's AUC or C has about this variance, times 1 / (3 * trials)."""
    return np.asarray((4 * value * (1 - value)) ** 1.2)


def pair_interval(estimate: float, variance: float, trials: float) -> tuple[float, float]:
    """For a fixed model: the AUCs or Cs within Z of their own standard errors of the estimate.

    The measured variance is too small by luck on few samples, and is 0 for a perfect score, so
    it can only raise that of a binormal model. Half a pair corrects for continuity.
    """
    spread = float(_pair_spread(min(max(estimate, 0.0), 1.0)))
    scale = max(variance / spread if spread > 1e-12 else 0.0, 1 / (3 * trials))
    reach = Z * np.sqrt(scale * _pair_spread(_SHARES)) + 2 / trials**2
    ends = np.append(_SHARES[np.abs(_SHARES - estimate) <= reach], estimate)
    return float(ends.min()), float(ends.max())


def inflation(overlap: float, times_tested: float) -> float:
    """How much larger the variance of a resampled estimate is than that of a fixed model.

    `overlap` is the share of tested samples that also trained a model. Each of them errs twice,
    once in either role, which no repeat removes; the luck of the split does average out.
    """
    return 1.1 + overlap * (0.65 + 0.8 / times_tested)


def resampled_pair_interval(
    estimate: float, trials: float, inflation: float, learnt_from: float
) -> tuple[float, float]:
    """For the final model's AUC or C in the population.

    The folds' own variances are too small and too noisy, so the standard error is that of random
    scores, shrunk as the estimate nears 1. The upper arm is the longer, since the final model
    learns from more than the share `learnt_from` of the samples. Above four fifths that matters
    less, but the tested models pick the same lucky features, so the estimate varies more and a
    small cohort's can lie far too high. The constants come from simulation, and
    benchmarks/calibration.py checks them on other draws.
    """
    # A perfect score is taken as slightly less, so that its interval does not collapse.
    shrunk = max((estimate * trials + _PRIOR_TRIALS / 2) / (trials + _PRIOR_TRIALS), 0.5)
    alike = max(10 * learnt_from - 8, 0.0)  # 0 for five folds, and 1 for ten
    error = np.sqrt((inflation + alike) / (3 * trials)) * (4 * shrunk * (1 - shrunk)) ** _NARROWING
    lower_arm = _LOWER_ARM + min(alike, 1) * _LUCK / (1 + trials / _SMALL_COHORT)
    upper_arm = _UPPER_ARM - min(alike, 1) * _LESS_TO_LEARN
    low, high = estimate - lower_arm * error, estimate + upper_arm * error
    # Estimates scatter far below chance, but a model's true performance hardly does.
    if low < (knee := min(estimate, 0.5)):
        low = knee - _BELOW_CHANCE * (knee - low)
    return max(float(low), 0.0), min(float(high), 1.0)


def delong(is_case: Bools, scores: Floats) -> tuple[Floats, Floats]:
    """The AUC of each row of `scores`, and their covariance (DeLong and others, 1988)."""
    stages, _ = case_pairs(is_case)
    right, pairs = pair_counts(stages, is_case.astype(np.float64), scores)
    placements = right / pairs
    parts = (np.cov(placements[:, side]) / side.sum() for side in (is_case, ~is_case))
    return placements[:, is_case].mean(axis=1), np.atleast_2d(sum(parts))


def ratio_interval(
    top: tuple[float, float, float], bottom: tuple[float, float, float]
) -> tuple[float, float, float]:
    """The estimate and limits of a ratio, from those of two independent rates (Zou and Donner
    2008, on the log scale). Over a rate of zero, the estimate and upper limit are infinite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        (a, a_low, a_high), (b, b_low, b_high) = np.log(top), np.log(bottom)
        low, high = a - b - np.hypot(a - a_low, b_high - b), a - b + np.hypot(a_high - a, b - b_low)
        low = a_low - b_high if bottom[0] == 0 else low if top[0] else -np.inf
        high = a_high - b_low if top[0] == 0 else high if bottom[0] else np.inf
        return float(np.exp(a - b)), float(np.exp(low)), float(np.exp(high))
