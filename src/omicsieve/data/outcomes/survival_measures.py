"""The metrics and curves of predicted survival."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from omicsieve.data.outcomes.metrics import FREE, Metric, PairMetric, PooledMetric
from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.stats.survival import kaplan_meier_band, uncensored_share

RISK_GROUPS = ("low risk", "high risk")


def horizon_weights(time: Floats, event: Bools, horizon: float) -> tuple[Floats, Floats]:
    """How much each sample counts as having had the event by then, and as being free of it.
    Those censored earlier count as neither, and the others stand in for them."""
    followed = np.maximum(uncensored_share(time, event, np.minimum(time, horizon)), 1e-12)
    cases = event & (time <= horizon)
    return cases / followed, (~cases & (time >= horizon)) / followed


def time_auc(weights: tuple[Floats, Floats], name: str, when: str) -> PairMetric:
    cases, others = weights
    # Stage -1 is never met in a pair.
    status = np.where(cases > 0, 0, np.where(others > 0, 1, -1))
    return PairMetric(name, f"AUC at {when}", [status], [cases])


def horizon_metrics(
    weights: tuple[Floats, Floats], column: int, suffix: str, when: str
) -> list[Metric]:
    cases, others = weights

    def brier(rows: Ints, predicted: Predictions) -> float:
        chances = predicted.chances[:, column]
        return float(np.mean(cases[rows] * (1 - chances) ** 2 + others[rows] * chances**2))

    def excess(rows: Ints, predicted: Predictions) -> float:
        known = (cases + others)[rows].sum()
        return (
            float(cases[rows].sum() / known - predicted.chances[:, column].mean())
            if known
            else np.nan
        )

    return [
        time_auc(weights, f"time_auc{suffix}", when),
        PooledMetric(f"brier{suffix}", f"Brier score at {when}", brier, share=4.0),
        PooledMetric(
            f"excess_risk{suffix}", f"Observed minus predicted risk at {when}", excess, FREE
        ),
    ]


def group_curves(
    time: Floats, event: Bools, groups: Ints, repeats: float, names: Sequence[str] = RISK_GROUPS
) -> pd.DataFrame:
    """Each sample is listed `repeats` times."""
    parts = []
    for code in np.unique(groups):
        own, events = time[groups == code], event[groups == code]
        times, *shares = kaplan_meier_band(own, events, repeats)
        times, (free, low, high) = np.append(0, times), (np.append(1, one) for one in shares)
        points = {"time": times, "event_free": free, "low": low, "high": high}
        counts = {
            "at_risk": (len(own) - np.searchsorted(np.sort(own), times)) / repeats,
            "censored": np.isin(times, own[~events]),
        }
        parts.append(pd.DataFrame({"group": names[code], **points, **counts}))
    return pd.concat(parts, ignore_index=True)


def calibration_points(
    time: Floats, event: Bools, chances: Floats, horizon: float, repeats: float
) -> pd.DataFrame:
    """Groups of like predicted risk, each with about 15 events and its Kaplan-Meier risk."""
    count = np.clip((event & (time <= horizon)).sum() / repeats // 15, 3, 10)
    points = []
    for rows in np.array_split(np.argsort(chances, kind="stable"), int(count)):
        if len(rows):
            times, *shares = kaplan_meier_band(time[rows], event[rows], repeats)
            place = np.searchsorted(times, horizon, side="right")
            observed, high, low = (1 - np.append(1, one)[place] for one in shares)
            if times[-1] >= horizon or observed == 1:
                points.append((chances[rows].mean(), observed, low, high))
    return pd.DataFrame(points, columns=["predicted", "observed", "low", "high"])
