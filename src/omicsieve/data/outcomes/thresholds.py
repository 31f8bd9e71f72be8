"""Thresholds that hold a stated sensitivity or specificity."""

import math

import numpy as np
import scipy

from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.data.outcomes.purpose import Purpose
from omicsieve.errors import counted
from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.stats.intervals import wilson

CLASS_OF_RATE = {"specificity": 0, "sensitivity": 1}
_TOLERATED_SHORTFALL = 0.15


def least_to_hold(rate: float) -> int:
    """A new sample falls below the lowest of n with chance 1 / (n + 1)."""
    return math.ceil(rate / (1 - rate) - 1e-9)


def lower_limit(scores: Floats, count: int, rate: float) -> float:
    """The score that a new sample exceeds with chance `rate`, from `count` independent ones.

    That is the order statistic of rank `(1 - rate) * (count + 1)`. The plain quantile lies above
    it, and misses the target. Below the first rank, a normal tail takes over.
    """
    rank = (1 - rate) * (count + 1)
    limit = np.quantile(scores, np.clip((rank - 0.5) / count, 0, 1), method="hazen")
    if 1 < count < least_to_hold(rate):
        margin = (
            scipy.special.stdtrit(count - 1, rate) * scores.std(ddof=1) * np.sqrt(1 + 1 / count)
        )
        limit = min(scores.min(), scores.mean() - margin)
    return float(limit - 1e-9)  # so that tied scores count as above it


def locked_limits(is_case: Bools, scores: Floats, units: Ints, purpose: Purpose) -> list[float]:
    """One threshold, or the two ends of a grey zone."""
    limits = []
    for side, sign, rate in (is_case, 1, purpose.sensitivity), (~is_case, -1, purpose.specificity):
        if rate is not None and side.any():
            count = len(np.unique(units[side]))
            limits.append(sign * lower_limit(sign * scores[side], count, rate))
    # Where the two cross, any threshold between them holds both targets.
    return [float(np.mean(limits))] if limits[1:] and limits[0] >= limits[1] else limits


def too_few(codes: Ints, levels: tuple[str, ...], units: Ints, purpose: Purpose) -> list[str]:
    lines = []
    for name, rate in purpose.targets.items():
        code = CLASS_OF_RATE[name]
        count, least = len(np.unique(units[codes == code])), least_to_hold(rate)
        have = f"{counted(count, 'independent sample')} of {levels[code]}"
        if count < least:
            lines.append(
                f"There are too few samples to hold a {name} of {100 * rate:g}%: that takes at "
                f"least {least}, and there are {have}. The threshold is extrapolated beyond them."
            )
        elif (low := wilson(rate, count)[0]) < rate - _TOLERATED_SHORTFALL:
            lines.append(
                f"The threshold holds a {name} of {100 * rate:g}% on average, but rests on too few "
                f"samples to be sure of it: with {have}, this model's may be as low as {low:.0%}."
            )
    return lines


def missed_target(codes: Ints, predicted: Predictions, purpose: Purpose, auc: float) -> str | None:
    """A target fails if the rate's 95% interval lies below it, or if it is met only by deciding
    under half of the other class that a threshold placed for this cohort would."""
    undecided = (
        np.zeros(len(codes), np.bool_) if predicted.undecided is None else predicted.undecided
    )
    for name, target in purpose.targets.items():
        own = codes == (code := CLASS_OF_RATE[name])
        missed = (predicted.calls != code) & ~undecided
        if own.any() and wilson(rate := 1 - missed[own].mean(), own.sum())[1] < target:
            return f"the {name} is {rate:.0%}, where {100 * target:g}% was locked"
        if own.any() and not own.all():
            attainable = scipy.special.ndtr(
                np.sqrt(2) * scipy.special.ndtri(np.clip(auc, 0.01, 0.99))
                - scipy.special.ndtri(target)
            )
            if wilson(missed[~own].mean(), (~own).sum())[1] < attainable / 2:
                return (
                    f"the {name} holds, but only {missed[~own].sum()} of {(~own).sum()} in the "
                    f"other class are ruled {'out' if code else 'in'}"
                )
    return None


def threshold_methods(purpose: Purpose) -> list[str]:
    if not purpose.targets:
        return []
    rates = " and ".join(f"a {name} of {100 * rate:g}%" for name, rate in purpose.targets.items())
    lines = [
        f"The threshold{'s were' if purpose.has_grey_zone else ' was'} locked for {rates} within "
        "training, at the order statistic of the inner held-out scores that gives that rate on "
        "average in new samples. No test sample took part in that choice.",
        "Intervals of likelihood ratios combine those of their two rates on the log scale.",
    ]
    if purpose.has_grey_zone:
        lines.append(
            "Samples between the thresholds are indeterminate. Sensitivity, the negative "
            "predictive value and the negative likelihood ratio refer to the threshold that rules "
            "out, and their counterparts to the one that rules in."
        )
    return lines
