"""A metric of tested splits, with each unit's influence on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omicsieve.data.outcomes.metrics import Metric, PairMetric, PooledMetric
from omicsieve.resampling.folds import unit_numbers
from omicsieve.resampling.tested import Tested, out_of_fold, stacked
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.stats.concordance import chance_variance, chance_variance_of_folds, pair_counts

_JACKKNIFE_PARTS = 40


@dataclass(frozen=True)
class Measured:
    """`influence` has an entry per unit or part, and its sum of squares is the variance that the
    metric would have if the models were fixed."""

    estimate: float
    influence: Floats
    trials: float  # the number of independent observations that the metric is worth
    thinning: float = 1.0  # what comparing pairs within folds alone multiplies the variance by

    @property
    def variance(self) -> float:
        return float(self.influence @ self.influence)


def measure(
    metric: Metric, tested: Sequence[Tested], units: Ints | None, batches: Ints | None = None
) -> Measured:
    """Without `units`, only the estimate. With `batches`, a pair is two samples of one batch."""
    numbers = None if units is None else unit_numbers(units)
    if isinstance(metric, PooledMetric):
        return _pooled(metric, out_of_fold(tested), numbers)
    pairs = [one for one in tested if one.split.use == "pairs"]
    return _by_pairs(metric, pairs or out_of_fold(tested), numbers, batches)


def _by_pairs(
    metric: PairMetric, tested: Sequence[Tested], units: Ints | None, batches: Ints | None
) -> Measured:
    """The mean over folds and columns. A sample's influence is its excess of right pairs."""
    columns = list(zip(metric.stages, metric.weights, strict=True))
    right, compared = np.zeros((2, len(metric.stages[0])))
    shares = []
    batches = np.zeros(len(right), np.int64) if batches is None else batches
    for one in tested:
        rows, values = one.split.test, one.predictions.values
        counts = [
            pair_counts(stages[rows], weights[rows], values[None, :, column], batches[rows])
            for column, (stages, weights) in enumerate(columns)
        ]
        counts = [(hits[0], pairs) for hits, pairs in counts if pairs.any()]
        for hits, pairs in counts:
            right[rows] += 2 * hits / pairs.sum() / len(counts)
            compared[rows] += 2 * pairs / pairs.sum() / len(counts)
        if counts:
            shares.append(np.mean([hits.sum() / pairs.sum() for hits, pairs in counts]))
    value = float(np.mean(shares)) if shares else np.nan
    if units is None or not shares:
        return Measured(value, np.empty(0), np.nan)
    own = (right - value * compared) / len(shares)
    influence, seen = np.bincount(units, own), compared > 0
    count = len(np.unique(units[seen]))
    # Samples of one unit that err together are worth fewer; if nothing errs, assume the worst.
    repeats = int(seen.sum()) / count
    design_effect = repeats
    if own @ own > 1e-20:
        design_effect = float(np.clip(influence @ influence / (own @ own), 1, repeats))
    variances = np.array(
        [chance_variance(stages[seen], weight[seen], batches[seen]) for stages, weight in columns]
    )
    folds = [one.split.test for one in tested]
    of_folds = np.array([chance_variance_of_folds(*column, batches, folds) for column in columns])
    thinning = float(np.nanmean(of_folds / variances))
    variances = variances[~np.isnan(variances)]
    # The scores of several classes sum to a constant, which costs one degree of freedom.
    by_chance = variances.mean() / max(len(variances) - 1, 1)
    trials = float(1 / (3 * by_chance * design_effect))
    return Measured(value, influence * np.sqrt(count / max(count - 2, 1)), trials, thinning)


def _pooled(metric: PooledMetric, tested: Sequence[Tested], units: Ints | None) -> Measured:
    """The mean over repeats, with a jackknife that leaves out parts made of whole units."""
    repeats: dict[int, list[Tested]] = {}
    for one in tested:
        repeats.setdefault(one.split.repeat, []).append(one)
    values = np.array([metric.function(*stacked(repeat)) for repeat in repeats.values()])
    value = float(np.mean(values[~np.isnan(values)])) if not np.isnan(values).all() else np.nan
    if units is None:
        return Measured(value, np.empty(0), np.nan)
    rows, predictions = stacked(tested)
    present = np.unique(units[rows], return_inverse=True)[1]
    parts = np.random.default_rng(0).permutation(present.max() + 1)[present] % _JACKKNIFE_PARTS
    rests = [np.flatnonzero(parts != part) for part in range(parts.max() + 1)]
    without = np.array(
        [metric.function(rows[rest], predictions.take(rest)) for rest in rests if len(rest)]
    )
    known = ~np.isnan(without)
    if known.sum() < 2:
        return Measured(np.nan, np.empty(0), np.nan)
    influence = np.where(known, without[known].mean() - without, 0) * np.sqrt(1 - 1 / len(rests))
    return Measured(value, influence, metric.share * (present.max() + 1))
