"""Sample size planning from pilot data: the learning curve, and the size of a validation."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.data.cohort import Cohort
from omicsieve.data.design import require_design
from omicsieve.data.outcomes.metrics import PairMetric
from omicsieve.errors import InputError
from omicsieve.protocol.spec import Protocol
from omicsieve.resampling.folds import holdout
from omicsieve.resampling.performance import (
    Performance,
    estimate,
    fixed_model_variance,
    performance,
)
from omicsieve.resampling.splitters import Nested, Split
from omicsieve.resampling.tested import Tested
from omicsieve.runtime.arrays import Floats
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.stats.intervals import Z, interval, pair_interval
from omicsieve.stats.learning_curve import plausible_curves
from omicsieve.studies.confounding import design_caveats
from omicsieve.studies.discover.outer import Job, run_split
from omicsieve.studies.inspect import account
from omicsieve.studies.summary import Summary, headline

_SHARES = (0.3, 0.45, 0.6, 0.8, 1.0)  # of each training set
_MULTIPLES = (1, 1.5, 2, 3, 5)  # of the pilot
_REPEATS = 6
_MOST_VALIDATION_SAMPLES = 10**7


class Point(BaseModel):
    samples: int
    estimate: float
    low: float
    high: float


class PlanSummary(Summary):
    kind: str = "plan"
    performance: Performance
    learning_curve: list[Point]
    forecast: list[Point]
    interval_width: float
    validation_samples: int
    validation_samples_if_weak: int  # were the performance at the low end of its interval


@dataclass(frozen=True)
class Plan:
    summary: PlanSummary
    metric_title: str
    chance: float
    curve: pd.DataFrame  # samples, estimate, low, high, and whether the point was measured
    widths: pd.DataFrame  # samples, width


def plan(cohort: Cohort, protocol: Protocol, width: float, seed: int, workers: Workers) -> Plan:
    outcome, estimator = cohort.outcome, Nested(repeats=_REPEATS)
    protocol.candidates_for(outcome.kind)
    require_design(cohort, 5)
    rng = np.random.default_rng(spawn(seed, "plan"))
    whole = estimator.splits(cohort, rng)
    shares = [share for share in _SHARES if share * outcome.most_folds(cohort.units, 0) >= 3.5]
    splits = [_thinned(cohort, split, share, rng) for share in shares for split in whole]
    job = Job(cohort, protocol, seed, explore=False)
    results = iter(workers.map(run_split, job, splits, "Learning curve"))
    tested = [[result.tested for result in islice(results, len(whole))] for _ in shares]
    measured = [_measured(cohort, part, estimator) for part in tested]
    trained = [round(np.mean([len(one.split.train) for one in part])) for part in tested]
    points = [Point(samples=n, **m.model_dump()) for n, m in zip(trained, measured, strict=True)]
    now = measured[-1]
    wanted = [round(multiple * len(cohort)) for multiple in _MULTIPLES]
    grid = np.union1d(np.geomspace(points[0].samples, wanted[-1], 40).round(), wanted)
    fitted = _extrapolated(cohort, points, tested, grid, rng)
    forecast = [point for point in fitted if point.samples in wanted]
    precision = _Precision(cohort, tested[-1], now.estimate)
    needed, if_weak = (
        precision.samples_for(width, max(value, outcome.chance))
        for value in (now.estimate, now.low)
    )
    caveats = design_caveats(cohort)
    if now.low <= outcome.chance:
        caveats.append("it shows no clear signal, so this plan is little more than a guess")
    summary = PlanSummary(
        verdict="",
        caveats=caveats,
        seed=seed,
        account=account(cohort),
        performance=now,
        learning_curve=points,
        forecast=forecast,
        interval_width=width,
        validation_samples=needed,
        validation_samples_if_weak=max(if_weak, needed),
    )
    summary.verdict = _verdict(cohort, summary)
    rows = [
        {**p.model_dump(), "measured": part is points} for part in (points, fitted) for p in part
    ]
    sizes = np.unique(np.geomspace(10, 4 * max(needed, 10), 50).round().astype(int))
    expected = max(now.estimate, outcome.chance)
    widths = pd.DataFrame(
        {"samples": sizes, "width": [precision.width(n, expected) for n in sizes]}
    )
    return Plan(summary, outcome.metric_title, outcome.chance, pd.DataFrame(rows), widths)


def _measured(cohort: Cohort, tested: list[Tested], estimator: Nested) -> Performance:
    if (measured := performance(cohort, tested, estimator)) is None:
        title = cohort.outcome.metric_title
        raise InputError(f"The pilot is too small to measure the {title}. Add samples.")
    return measured


def _thinned(cohort: Cohort, split: Split, share: float, rng: np.random.Generator) -> Split:
    if share == 1:
        return split
    # A share of the units, whatever their sizes: a share of the samples could be one large unit.
    kinds = np.column_stack((cohort.units, cohort.outcome.strata))[split.train]
    rows = split.train[np.sort(np.unique(kinds, axis=0, return_index=True)[1])]
    kept, _ = holdout(cohort.outcome.take(rows), cohort.units[rows], 1 - share, rng)
    is_kept = np.isin(cohort.units[split.train], cohort.units[rows[kept]])
    return replace(split, train=split.train[is_kept])


def _extrapolated(
    cohort: Cohort,
    points: list[Point],
    tested: list[list[Tested]],
    grid: Floats,
    rng: np.random.Generator,
) -> list[Point]:
    """The points share their samples, so most of their error is common to neighbouring sizes."""
    sizes, values = np.array([(p.samples, p.estimate) for p in points]).T
    errors = np.array([(p.high - p.low) / (2 * Z) for p in points])
    by_repeat = [
        [
            estimate(cohort.outcome, [one for one in part if one.split.repeat == r])
            for r in range(_REPEATS)
        ]
        for part in tested
    ]
    nearness = np.exp(-np.abs(np.log(sizes[:, None] / sizes)) / 4)
    own = np.nanvar(by_repeat, axis=1, ddof=1) / _REPEATS + 1e-5
    covariance = np.outer(errors, errors) * nearness + np.diag(own)
    draws = plausible_curves(sizes, values, covariance, cohort.outcome.chance, grid, rng)
    low, middle, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=0)
    return [
        Point(samples=n, estimate=m, low=a, high=b)
        for n, m, a, b in zip(grid, middle, low, high, strict=True)
    ]


class _Precision:
    """The width of the interval that `validate` would give in a cohort like the pilot."""

    def __init__(self, cohort: Cohort, tested: list[Tested], observed: float) -> None:
        self._n, self._observed = len(cohort), observed
        self._variance, self._trials = fixed_model_variance(cohort, tested)
        self._metric = cohort.outcome.metrics()[0]

    def width(self, samples: int, value: float) -> float:
        growth = samples / self._n
        if isinstance(self._metric, PairMetric):
            # A pilot's variance is noisy, and too small when averaged over repeats.
            low, high = pair_interval(value, 0.0, self._trials * growth)
        else:
            variance = self._variance * ((1 - value) / max(1 - self._observed, 1e-12)) ** 2
            low, high = interval(value, variance / growth, self._metric.bounds, np.inf)
        return high - low

    def samples_for(self, width: float, value: float) -> int:
        candidates = range(4, _MOST_VALIDATION_SAMPLES)
        return candidates.start + bisect_left(
            candidates, True, key=lambda n: self.width(n, value) <= width
        )


def _verdict(cohort: Cohort, summary: PlanSummary) -> str:
    title, doubled = cohort.outcome.metric_title, summary.forecast[2]
    claim = f"The pilot of {len(cohort)} samples gives {title} {summary.performance}"
    needed, if_weak = summary.validation_samples, summary.validation_samples_if_weak
    weaker = f", or {if_weak:,} at the low end of the pilot's interval" * (if_weak > needed)
    return (
        f"{headline(claim, summary.caveats)} Training on {doubled.samples} should give "
        f"{doubled.estimate:.2f} ({doubled.low:.2f} to {doubled.high:.2f}). To validate a model "
        f"with an interval {summary.interval_width:g} wide takes about {needed:,} new "
        f"samples{weaker}."
    )
