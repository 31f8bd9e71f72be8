"""Stability and accuracy by method and size, and the bias correction for picking the best."""

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.data.outcomes import Outcome
from omicsieve.errors import InputError, option
from omicsieve.resampling.folds import draw_units, unit_numbers
from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.stats.stability import jaccard, kuncheva, nogueira
from omicsieve.studies.compare.subsample import CompareJob, Subsample, SubsampleResult

_BOOTSTRAPS = 100
# The lower limit of a 90% interval is a one-sided test against chance at 5%.
_NORMAL_95TH = 1.645


class Best(BaseModel):
    """The highest point of the curves, and what it should score in new samples (90% interval)."""

    method: str
    size: int
    metric: str
    apparent: float
    corrected: float
    low: float
    high: float


class HeldOut:
    """All subsamples' left-out rows end to end, with a row of scores per method and size."""

    def __init__(
        self, job: CompareJob, subsamples: list[Subsample], trials: list[SubsampleResult]
    ) -> None:
        rows = np.concatenate([subsample.test for subsample in subsamples])
        scores = np.concatenate([trial.scores for trial in trials], axis=2)
        self._outcome: Outcome = job.cohort.outcome.take(rows)
        self._units = unit_numbers(job.cohort.units[rows])
        self._folds = np.repeat(np.arange(len(trials)), [len(one.test) for one in subsamples])
        self._scores = scores.reshape(-1, *scores.shape[2:])
        self.performance = self._measure(np.arange(len(rows)))
        if np.isnan(self.performance).all():
            raise InputError(
                "No subsample left out samples with different outcomes, so the "
                f"{self._outcome.metric_title} is undefined. Raise {option('subsamples')} or "
                f"lower {option('fraction')}.",
                about="subsamples",
            )

    def _measure(self, rows: Ints) -> Floats:
        if len(rows) == 0:
            return np.full(len(self._scores), np.nan)
        return self._outcome.take(rows).cross_validated(self._scores[:, rows], self._folds[rows])

    def corrected_best(self, rng: np.random.Generator) -> tuple[float, float, float]:
        """Bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis 2018).

        Each draw picks the best on a bootstrap of the patients, and scores it on the others. Its
        lead there over the average candidate has far less noise than its score itself, whose
        spread gives the limits. Returns the estimate and those.
        """
        leads, picked = [], []
        for _ in range(_BOOTSTRAPS):
            copies = draw_units(self._units, rng)
            inside = self._measure(np.repeat(np.arange(len(copies)), copies))
            outside = self._measure(np.flatnonzero(copies == 0))
            if np.isfinite(inside).all() and np.isfinite(outside).all():
                winners = outside[inside == inside.max()]
                leads.append(winners.mean() - outside.mean())
                picked.append(rng.choice(winners))
        if not leads:
            return float(self.performance.mean()), np.nan, np.nan
        # Picking the best is no worse than picking at random, so a lead below zero is noise.
        lead, margin = max(float(np.mean(leads)), 0.0), _NORMAL_95TH * float(np.std(picked))
        estimate = float(min(self.performance.mean() + lead, self.performance.max()))
        return estimate, estimate - margin, min(estimate + margin, 1.0)


def curve_table(
    job: CompareJob, trials: list[SubsampleResult], performance: Floats, n_features: int
) -> pd.DataFrame:
    rows, metric = list[dict[str, object]](), job.cohort.outcome.metric
    for number, label in enumerate(job.labels):
        for size in job.sizes:
            sets = [trial.lists[number][:size] for trial in trials]
            stability = nogueira(sets, n_features)
            rows.append(
                {
                    "method": label,
                    "size": size,
                    "jaccard": jaccard(sets),
                    "kuncheva": kuncheva(sets, n_features),
                    "nogueira": stability.estimate,
                    metric: performance[len(rows)],
                    "nogueira_low": stability.low,
                    "nogueira_high": stability.high,
                    "mean_size": np.mean([len(members) for members in sets]),
                }
            )
    curves = pd.DataFrame(rows)
    points = curves[["nogueira", metric]].to_numpy().reshape(len(job.labels), len(job.sizes), 2)
    return curves.assign(unbeaten=unbeaten(points).ravel())


def unbeaten(points: Floats) -> Bools:
    """Along the first axis, the Pareto front: the points that no other dominates."""
    points = np.nan_to_num(points.round(10), nan=-np.inf)
    rivals = points[:, None]
    return np.asarray(
        ~((rivals >= points).all(axis=-1) & (rivals > points).any(axis=-1)).any(axis=0)
    )


def best_point(curves: pd.DataFrame, metric: str, corrected: tuple[float, float, float]) -> Best:
    """Of equal points, the shortest panel, and then the most stable."""
    row = curves.sort_values([metric, "size", "nogueira"], ascending=[False, True, False]).iloc[0]
    estimate, low, high = corrected
    return Best(
        method=row["method"],
        size=row["size"],
        metric=metric,
        apparent=row[metric],
        corrected=estimate,
        low=low,
        high=high,
    )
