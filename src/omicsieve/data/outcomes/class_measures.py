"""The metrics and curves of predicted classes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from omicsieve.data.outcomes.metrics import (
    FREE,
    SIGNED,
    Metric,
    PairMetric,
    PooledMetric,
    ratio_metric,
    slope_metric,
)
from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.data.outcomes.purpose import Purpose
from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.stats import classification as stats
from omicsieve.stats.concordance import case_pairs

INDETERMINATE = "indeterminate"
_RATES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}
_OF_DECIDED = ("accuracy", "balanced_accuracy", "mcc", "rci")
# These vary less under resampling than the share of right calls does, as simulation shows.
_STEADIER = 0.7


def _mean(values: Floats | list[float]) -> float:
    known = np.asarray(values)[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def _counts(codes: Ints, predicted: Predictions, count: int) -> Floats:
    """The confusion table, with a last column for the grey zone if there is one."""
    if predicted.undecided is None:
        return stats.confusion(codes, predicted.calls, count)
    calls = np.where(predicted.undecided, count, predicted.calls)
    return stats.confusion(codes, calls, count + 1)[:count]


def _share(observed: int, called: int, table: Floats) -> float:
    total = table[observed].sum()
    return float(table[observed, called] / total) if total else np.nan


def _undecided_share(rows: Ints, predicted: Predictions) -> float:
    return 0.0 if predicted.undecided is None else float(predicted.undecided.mean())


def class_metrics(
    codes: Ints, count: int, scored: Ints, prevalence: float | None, purpose: Purpose
) -> list[Metric]:
    """With several classes, a rate is the mean over each class against the rest.

    With a grey zone, sensitivity and NPV are those of ruling out, and specificity and PPV those of
    ruling in. The measures of the whole table leave the zone out.
    """

    def of_table(
        function: Callable[[Floats], float], undecided_as: int | None = None
    ) -> Callable[[Ints, Predictions], float]:
        def measured(rows: Ints, predicted: Predictions) -> float:
            table = _counts(codes[rows], predicted, count)
            if undecided_as is not None:
                table[:, undecided_as] += table[:, count:].sum(axis=1)
            return function(table[:, :count]) if table[:, :count].any() else np.nan

        return measured

    def of_chances(
        function: Callable[[Bools, Floats], float],
    ) -> Callable[[Ints, Predictions], float]:
        return lambda rows, predicted: _mean(
            [function(codes[rows] == code, predicted.values[:, k]) for k, code in enumerate(scored)]
        )

    def rate(name: str, stated: float | None = None) -> Callable[[Ints, Predictions], float]:
        def mean_rate(table: Floats) -> float:
            table = stats.at_prevalence(table, stated) if stated else table
            return _mean(stats.rates(table)[name][scored])

        return of_table(mean_rate, int(name in ("sensitivity", "npv")))

    stages, cases = zip(*(case_pairs(codes == code) for code in scored), strict=True)
    positive = float(np.mean(codes == 1)) if count == 2 else 1.0
    negative = 1 - positive if count == 2 else 1.0
    shares = {"sensitivity": positive, "specificity": negative, "ppv": positive, "npv": negative}
    refitting = {"ppv": _STEADIER, "npv": _STEADIER}
    metrics: list[Metric] = [
        PairMetric("auc", "AUC", list(stages), [case.astype(np.float64) for case in cases]),
        PooledMetric(
            "pr_auc",
            "Precision-recall AUC",
            of_chances(stats.average_precision),
            share=positive,
            refitting=_STEADIER,
        ),
        PooledMetric("accuracy", "Accuracy", of_table(lambda t: float(np.trace(t) / t.sum()))),
        PooledMetric(
            "balanced_accuracy",
            "Balanced accuracy",
            of_table(lambda t: _mean(stats.rates(t)["sensitivity"])),
            share=4 * positive * negative if count == 2 else 1.0,
        ),
        *(
            PooledMetric(
                name, title, rate(name), share=shares[name], refitting=refitting.get(name, 1)
            )
            for name, title in _RATES.items()
        ),
        PooledMetric("mcc", "Matthews correlation", of_table(stats.matthews), SIGNED),
        PooledMetric(
            "rci",
            "Relative classifier information",
            of_table(stats.relative_information),
            is_square=True,
        ),
        PooledMetric(
            "brier", "Brier score", of_chances(lambda y, p: float(np.mean((y - p) ** 2))), share=4.0
        ),
        slope_metric(of_chances(stats.calibration_slope), _STEADIER),
        PooledMetric(
            "calibration_intercept",
            "Calibration intercept",
            of_chances(stats.calibration_intercept),
            FREE,
            refitting=_STEADIER,
        ),
    ]
    if purpose.targets:
        for name, title, call in ("positive", "Positive", 1), ("negative", "Negative", 0):
            top, bottom = (
                PooledMetric(
                    name, title, of_table(partial(_share, row, call), 1 - call), share=share
                )
                for row, share in ((1, positive), (0, negative))
            )
            metrics.append(
                ratio_metric(f"{name}_likelihood_ratio", f"{title} likelihood ratio", top, bottom)
            )
    if purpose.has_grey_zone:
        metrics = [
            replace(m, title=f"{m.title} outside the grey zone") if m.name in _OF_DECIDED else m
            for m in metrics
        ]
        metrics.append(PooledMetric("grey_zone", "Share in the grey zone", _undecided_share))
    if prevalence is not None and count == 2:
        metrics += [
            PooledMetric(
                f"{name}_at_prevalence",
                f"{_RATES[name]} at a prevalence of {prevalence:.3g}",
                rate(name, prevalence),
                share=min(positive, negative),
            )
            for name in ("ppv", "npv")
        ]
    return metrics


def class_curves(
    codes: Ints, levels: tuple[str, ...], scored: Ints, predicted: Predictions, samples: int
) -> dict[str, pd.DataFrame]:
    """`codes` may list each of the `samples` several times, once for each repeat."""
    roc, calibration = [], []
    for code, chances in zip(scored, predicted.values.T, strict=True):
        is_case = codes == code
        false, true = stats.roc_points(is_case, chances)
        if false[-1] and true[-1]:
            points = {"false_positive_rate": false / false[-1], "sensitivity": true / true[-1]}
            roc.append(pd.DataFrame({"class": levels[code], **points}))
        bins = np.array_split(np.argsort(chances, kind="stable"), np.clip(samples // 12, 2, 10))
        means = [(levels[code], chances[b].mean(), is_case[b].mean()) for b in bins if len(b)]
        calibration.append(pd.DataFrame(means, columns=["class", "predicted", "observed"]))
    table = _counts(codes, predicted, len(levels)) * samples / len(codes)
    calls = (*levels, INDETERMINATE)[: table.shape[1]]
    pairs = [(observed, called) for observed in levels for called in calls]
    curves = {
        "roc": pd.concat(roc, ignore_index=True),
        "calibration": pd.concat(calibration, ignore_index=True),
        "confusion": pd.DataFrame(pairs, columns=["observed", "predicted"]).assign(
            samples=table.ravel()
        ),
    }
    if len(levels) == 2:
        curves["decision"] = decision_curve(1.0 * codes, 1.0 - codes, predicted.values[:, 0])
    return curves


def decision_curve(cases: Floats, others: Floats, chances: Floats) -> pd.DataFrame:
    thresholds = np.arange(1, 96) / 100
    model, treat_all = (
        stats.net_benefit(cases, others, own, thresholds) for own in (chances, np.ones(len(cases)))
    )
    return pd.DataFrame({"threshold": thresholds, "model": model, "treat_all": treat_all})
