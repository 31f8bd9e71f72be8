"""From predictions for held-out rows to each metric's estimate and interval."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from omicsieve.data.batches import comparable_batches
from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome, Predictions
from omicsieve.data.outcomes.metrics import Metric, PairMetric, PooledMetric
from omicsieve.resampling.influence import measure
from omicsieve.resampling.splitters import Splitter
from omicsieve.resampling.tested import Tested, on_all_rows, out_of_fold, stacked
from omicsieve.runtime.arrays import Ints
from omicsieve.stats.intervals import (
    Z,
    inflation,
    interval,
    pair_interval,
    ratio_interval,
    recalibrated_slope_interval,
    resampled_pair_interval,
    square_interval,
)

# A sample's influence is averaged over the models that tested it, which hides part of its variance.
_AVERAGING = 1.6


class Performance(BaseModel):
    metric: str
    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.estimate:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


def estimate(outcome: Outcome, tested: Sequence[Tested], batches: Ints | None = None) -> float:
    """The main metric alone."""
    return measure(outcome.metrics()[0], tested, None, batches).estimate


def compared_within(cohort: Cohort) -> Ints | None:
    """The batches within which a resampled AUC or C compares samples, so that a batch's mix of
    outcomes cannot pass for a signal. Small ones would leave too few pairs in a test fold."""
    batches = comparable_batches(cohort)
    return batches if batches is not None and np.bincount(batches)[batches].mean() >= 15 else None


def performance(
    cohort: Cohort,
    tested: Sequence[Tested],
    splitter: Splitter | None,
    metric: Metric | None = None,
) -> Performance | None:
    """One metric, by default the main one. None where it is undefined.

    Without a `splitter` the predictions come from a locked model. With one, each comes from a
    model that learnt from the other samples, and the interval widens for that.
    """
    metric = metric or cohort.outcome.metrics()[0]
    if isinstance(metric, PooledMetric) and metric.ratio_of is not None:
        rates = (performance(cohort, tested, splitter, rate) for rate in metric.ratio_of)
        return _ratio(metric.name, *rates)
    batches = None if splitter is None else compared_within(cohort)
    measured = measure(metric, tested, cohort.units, batches)
    if batches is not None and np.isnan(measured.estimate):
        measured = measure(metric, tested, cohort.units)
    value, variance, trials = measured.estimate, measured.variance, measured.trials
    if not np.isfinite(value + variance):
        return None
    if splitter is None and isinstance(metric, PairMetric):
        low, high = pair_interval(value, variance, trials)
    elif splitter is None:
        low, high = _bounded(metric, value, variance, trials)
    elif isinstance(metric, PairMetric):
        value = _with_apparent(metric, tested, splitter, value)
        raised = _inflations(tested)[0] * measured.thinning
        low, high = resampled_pair_interval(value, trials, raised, _learnt_from(tested))
    else:
        value = _with_apparent(metric, tested, splitter, value)
        plain, averaged = _inflations(tested)
        variance *= averaged * metric.refitting
        trials /= max(plain * metric.refitting, 1)
        low, high = _bounded(metric, value, variance, trials)
        if metric.lift == "more samples":
            learnt = max(value, _with_all_samples(metric, tested, measured.estimate))
            high = max(high, _bounded(metric, learnt, variance, trials)[1])
        elif metric.lift == "recalibration":
            low, high = recalibrated_slope_interval(value, variance)
    return Performance(metric=metric.name, estimate=value, low=low, high=high)


def _ratio(name: str, top: Performance | None, bottom: Performance | None) -> Performance | None:
    if top is None or bottom is None or top.estimate == bottom.estimate == 0:
        return None
    value, low, high = ratio_interval(*((p.estimate, p.low, p.high) for p in (top, bottom)))
    return Performance(metric=name, estimate=value, low=low, high=high)


def all_metrics(
    cohort: Cohort, tested: Sequence[Tested], splitter: Splitter | None, prevalence: float | None
) -> dict[str, Performance]:
    found = (performance(cohort, tested, splitter, m) for m in cohort.outcome.metrics(prevalence))
    return {one.metric: one for one in found if one is not None}


def difference(
    cohort: Cohort, first: Sequence[Tested], second: Sequence[Tested], metric: Metric | None = None
) -> Performance | None:
    """A metric, by default the main one, of one procedure minus another's on the same splits."""
    metric = metric or cohort.outcome.metrics()[0]
    batches = compared_within(cohort) if len(first[0].split.train) else None
    one, other = (measure(metric, tested, cohort.units, batches) for tested in (first, second))
    gain, influence = one.estimate - other.estimate, one.influence - other.influence
    # Two procedures that agree on these samples may still differ on one in `trials` others.
    variance = influence @ influence * _inflations(first)[1] + (0.5 / one.trials) ** 2
    margin = Z * np.sqrt(variance)
    if not np.isfinite(gain + margin):
        return None
    span = metric.bounds[1] - metric.bounds[0]
    low, high = max(gain - margin, -span), min(gain + margin, span)
    return Performance(metric=metric.name, estimate=gain, low=low, high=high)


def fixed_model_variance(cohort: Cohort, tested: Sequence[Tested]) -> tuple[float, float]:
    """The main metric's variance in a cohort like this one, and the trials that it is worth."""
    measured = measure(cohort.outcome.metrics()[0], tested, cohort.units)
    return measured.variance, measured.trials


def _bounded(metric: Metric, value: float, variance: float, trials: float) -> tuple[float, float]:
    if isinstance(metric, PooledMetric) and metric.is_square:
        return square_interval(value, variance, trials)
    return interval(value, variance, metric.bounds, trials)


def _inflations(tested: Sequence[Tested]) -> tuple[float, float]:
    """For a variance that is derived, and for one that is measured from averaged influences."""
    splits = [one.split for one in tested if one.split.use != "apparent"]
    rows = np.concatenate([split.test for split in splits])
    samples = np.unique(rows)
    trained = np.isin(samples, np.concatenate([split.train for split in splits]))
    overlap, times = float(trained.mean()), len(rows) / len(samples)
    plain = inflation(overlap, times)
    return plain, float(plain * _AVERAGING ** (overlap * (1 - 1 / times)))


def _learnt_from(tested: Sequence[Tested]) -> float:
    """The share of the samples that a tested model has learnt from."""
    sizes = np.array([(len(set(o.split.train)), len(o.split.test)) for o in out_of_fold(tested)])
    return float(np.mean(sizes[:, 0] / sizes.sum(axis=1)))


def _with_all_samples(metric: PooledMetric, tested: Sequence[Tested], value: float) -> float:
    """The R² that the tested models could reach if they had learnt from every sample.

    Models of different training sets disagree on a sample. By the delete-d jackknife, that
    variance is the squared error which the samples left out would have removed, and averaging the
    predictions removes just as much. Without repeats, the error falls at most as 1 / samples.
    """
    held_out = out_of_fold(tested)
    rows, predictions = stacked(held_out)
    samples, first, places = np.unique(rows, return_index=True, return_inverse=True)
    if len(samples) == len(rows):
        return 1 - (1 - value) * _learnt_from(held_out)
    means = np.bincount(places, predictions.values[:, 0]) / np.bincount(places)
    return metric.function(samples, Predictions(means[:, None], predictions.calls[first]))


def _with_apparent(
    metric: Metric, tested: Sequence[Tested], splitter: Splitter, value: float
) -> float:
    """The .632 rules mix in the performance on the training rows."""
    own = next((one for one in tested if one.split.use == "apparent"), None)
    if own is None:
        return value

    def measured(order: Ints) -> float:
        return measure(metric, on_all_rows(own.predictions.take(order)), None).estimate

    rng, n = np.random.default_rng(0), len(own.split.test)
    apparent = measured(np.arange(n))
    uninformed = 0.5
    if isinstance(metric, PooledMetric):
        uninformed = float(np.mean([measured(rng.permutation(n)) for _ in range(50)]))
    if not np.isfinite(apparent + uninformed):
        return value
    return splitter.with_apparent(value, apparent, uninformed)
