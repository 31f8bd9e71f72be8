"""The metrics and curves of predicted classes."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from omicsieve.data.outcomes.metrics import (
    FREE,
    SIGNED,
    Metric,
    PairMetric,
    PooledMetric,
    slope_metric,
)
from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.stats import classification as stats
from omicsieve.stats.concordance import case_pairs

_RATES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}


def _mean(values: Floats | list[float]) -> float:
    known = np.asarray(values)[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def class_metrics(codes: Ints, count: int, scored: Ints, prevalence: float | None) -> list[Metric]:
    """With several classes, a rate is the mean over each class against the rest."""

    def of_table(function: Callable[[Floats], float]) -> Callable[[Ints, Predictions], float]:
        return lambda rows, predicted: function(
            stats.confusion(codes[rows], predicted.calls, count)
        )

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

        return of_table(mean_rate)

    stages, cases = zip(*(case_pairs(codes == code) for code in scored), strict=True)
    positive = float(np.mean(codes == 1)) if count == 2 else 1.0
    negative = 1 - positive if count == 2 else 1.0
    shares = {"sensitivity": positive, "specificity": negative, "ppv": positive, "npv": negative}
    metrics: list[Metric] = [
        PairMetric("auc", "AUC", list(stages), [case.astype(np.float64) for case in cases]),
        PooledMetric(
            "pr_auc", "Precision-recall AUC", of_chances(stats.average_precision), share=positive
        ),
        PooledMetric("accuracy", "Accuracy", of_table(lambda t: float(np.trace(t) / t.sum()))),
        PooledMetric(
            "balanced_accuracy",
            "Balanced accuracy",
            of_table(lambda t: _mean(stats.rates(t)["sensitivity"])),
            share=4 * positive * negative if count == 2 else 1.0,
        ),
        *(
            PooledMetric(name, title, rate(name), share=shares[name])
            for name, title in _RATES.items()
        ),
        PooledMetric("mcc", "Matthews correlation", of_table(stats.matthews), SIGNED),
        PooledMetric(
            "rci",
            "Relative classifier information",
            of_table(stats.relative_information),
            share=0.25,
        ),
        PooledMetric(
            "brier", "Brier score", of_chances(lambda y, p: float(np.mean((y - p) ** 2))), share=4.0
        ),
        slope_metric(of_chances(stats.calibration_slope)),
        PooledMetric(
            "calibration_intercept",
            "Calibration intercept",
            of_chances(stats.calibration_intercept),
            FREE,
        ),
    ]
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
    table = stats.confusion(codes, predicted.calls, len(levels)) * samples / len(codes)
    pairs = [(observed, called) for observed in levels for called in levels]
    curves = {
        "roc": pd.concat(roc, ignore_index=True),
        "calibration": pd.concat(calibration, ignore_index=True),
        "confusion": pd.DataFrame(pairs, columns=["observed", "predicted"]).assign(
            samples=table.ravel()
        ),
    }
    if len(levels) == 2:
        thresholds = np.arange(1, 96) / 100
        acted_on = predicted.values[:, 0] >= thresholds[:, None]
        curves["decision"] = pd.DataFrame(
            {
                "threshold": thresholds,
                "model": stats.net_benefit(codes == 1, acted_on, thresholds),
                "treat_all": stats.net_benefit(codes == 1, np.ones_like(acted_on), thresholds),
            }
        )
    return curves
