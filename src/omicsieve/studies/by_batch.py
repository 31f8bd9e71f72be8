"""Performance in each study or batch, and what to expect in the next one."""

import numpy as np
from pydantic import BaseModel
from scipy.special import bdtr, expit, logit, stdtrit

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome, Predictions
from omicsieve.errors import listing
from omicsieve.resampling.influence import measure
from omicsieve.resampling.performance import Performance, performance
from omicsieve.resampling.splitters import Splitter
from omicsieve.resampling.tested import Tested, on_all_rows, stacked
from omicsieve.runtime.arrays import Floats, Ints

LEAST_FOR_NEW_BATCH = 3
_SIZABLE = 20  # samples; the figures of smaller batches scatter widely by sampling error alone
_CALL_METRICS = ("sensitivity", "specificity", "accuracy")


class GroupResult(BaseModel):
    """None where a figure is undefined, as the AUC is in a batch of one class."""

    samples: int
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    accuracy: float | None = None


class BatchResult(GroupResult):
    batch: str


def by_batch(cohort: Cohort, rows: Ints, predictions: Predictions) -> list[BatchResult]:
    """Every batch, from the predictions for `rows`. None of them came from a model that learnt
    from its own batch."""
    if cohort.batches is None:
        return []
    results, codes = [], cohort.batches.codes
    for code, size in zip(*np.unique(codes, return_counts=True), strict=True):
        own = np.flatnonzero(codes[rows] == code)
        tested = on_all_rows(predictions.take(own))
        figures = group_figures(cohort.take(rows[own]), tested, None) if len(own) else {}
        results.append(BatchResult(batch=cohort.batches.levels[code], samples=size, **figures))
    return results


def group_figures(
    cohort: Cohort, tested: list[Tested], splitter: Splitter | None
) -> dict[str, float]:
    """The fields of a `GroupResult` that are defined."""
    if not tested:
        return {}
    of_calls = (metric for metric in cohort.outcome.metrics() if metric.name in _CALL_METRICS)
    figures = {metric.name: measure(metric, tested, None).estimate for metric in of_calls}
    if (
        len(np.unique(stacked(tested)[0])) > 2
        and (main := performance(cohort, tested, splitter)) is not None
    ):
        figures |= main.model_dump(exclude={"metric"})
    return {name: value for name, value in figures.items() if np.isfinite(value)}


def stretched(values: Floats, bounds: tuple[float, float]) -> Floats:
    """A metric on a scale without an edge: the logit or, for R², the log of what is unexplained."""
    is_share = np.isfinite(bounds[0])
    return np.asarray(logit(0.02 + 0.96 * values) if is_share else -np.log(1.02 - values))


def new_batch(outcome: Outcome, results: list[BatchResult]) -> Performance | None:
    """The mean over batches, with Student's 95% prediction interval for one more like them.

    Their scatter holds both true differences and sampling error. It is never taken to be less
    than their own intervals imply, since a few batches may agree by luck.
    """
    known = [(one.estimate, one.low, one.high) for one in results if one.estimate is not None]
    if len(known) < LEAST_FOR_NEW_BATCH:
        return None
    figures, metric = np.array(known), outcome.metrics()[0]
    is_share = np.isfinite(metric.bounds[0])

    estimates, lows, highs = stretched(figures, metric.bounds).T
    count, sampling = len(estimates), np.sqrt(np.mean((highs - lows) ** 2)) / 2
    margin = max(stdtrit(count - 1, 0.975) * estimates.std(ddof=1), sampling) * np.sqrt(
        1 + 1 / count
    )
    ends = estimates.mean() + np.array([-margin, margin])
    ends = (expit(ends) - 0.02) / 0.96 if is_share else 1.02 - np.exp(-ends)
    low, high = np.clip(ends, *metric.bounds)
    mean = float(np.clip(figures[:, 0].mean(), low, high))
    return Performance(metric=metric.name, estimate=mean, low=low, high=high)


def unseen_batch_caveats(
    cohort: Cohort, pooled: Performance, results: list[BatchResult], new: Performance | None
) -> list[str]:
    """The worst that the batches show, each predicted by a model that never saw it."""
    if len(results) < 2:
        return []
    outcome = cohort.outcome
    lagging = [
        (one.estimate, one.batch)
        for one in results
        if one.estimate is not None and one.high is not None and one.high < pooled.low
    ]
    if lagging:
        estimate, batch = min(lagging)
        return [f"the {outcome.metric_title} is only {estimate:.2f} in the batch {batch!r}"]
    if failing := _failing_calls(cohort, results):
        rate, name, batch = min(failing)
        return [f"the {name} is only {rate:.2f} in the batch {batch!r}"]
    sizable = np.median([one.samples for one in results]) >= _SIZABLE
    # From a few batches the prediction interval is wide even if each of them does well.
    doubtful = any(one.low is not None and one.low <= outcome.chance for one in results)
    if new is not None and sizable and doubtful and new.low <= outcome.chance:
        return ["it may do no better than chance in a new batch or site"]
    return []


def _failing_calls(cohort: Cohort, results: list[BatchResult]) -> list[tuple[float, str, str]]:
    """Where one of two classes is called right clearly less often than the threshold was locked
    for. Without such a target, that is less often than by tossing a coin, and less than half as
    often as in some other batch: a threshold may be meant to favour the other class."""
    if len(cohort.outcome.levels) != 2 or cohort.batches is None:
        return []
    found, labels = [], np.asarray(cohort.batches.labels)
    for name, side in zip(("specificity", "sensitivity"), cohort.outcome.sides(), strict=True):
        rates = {one.batch: rate for one in results if (rate := getattr(one, name)) is not None}
        target = cohort.outcome.purpose.targets.get(name)
        for batch, rate in rates.items():
            count = len(np.unique(cohort.units[side & (labels == batch)]))
            is_low = bdtr(round(rate * count), count, target or 0.5) < 0.05 / len(rates)
            if is_low and (target or 2 * rate < max(rates.values())):
                found.append((rate, name, batch))
    return found


def batches_sentence(outcome: Outcome, results: list[BatchResult], new: Performance | None) -> str:
    """For a verdict, with a space in front. Empty without batches."""
    scored = sorted((one.estimate, one.batch) for one in results if one.estimate is not None)
    title, text = outcome.metric_title, ""
    if new is not None:
        text = (
            f" In a new batch or site, expect {title} {new.estimate:.2f} (95% prediction interval "
            f"{new.low:.2f} to {new.high:.2f}); the lowest of {len(scored)} was "
            f"{scored[0][0]:.2f}, in {scored[0][1]!r}."
        )
    elif scored and len(results) > 1:
        each = " and ".join(f"{estimate:.2f} in {batch!r}" for estimate, batch in scored)
        text = f" In batches that the model had not seen, the {title} is {each}."
    others = [one for one in results if one.estimate is None and one.accuracy is not None]
    # Beside a grey zone, an accuracy does not give the number of wrong calls.
    if others and len(results) > 1 and not outcome.purpose.has_grey_zone:
        wrong = round(sum(one.samples * (1 - (one.accuracy or 0)) for one in others))
        text += (
            f" In {listing((one.batch for one in others), 3)}, whose outcomes are too alike to "
            f"give the {title}, {wrong} of {sum(one.samples for one in others)} calls are wrong."
        )
    return text
