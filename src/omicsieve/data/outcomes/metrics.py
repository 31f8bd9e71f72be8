"""The two kinds of metric that an outcome can offer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.runtime.arrays import Floats, Ints

UNIT, SIGNED, FREE = (0.0, 1.0), (-1.0, 1.0), (-np.inf, np.inf)


@dataclass(frozen=True)
class PairMetric:
    """A concordance (AUC or C), taken within each fold and averaged over score columns.

    For each column, `stages` and `weights` hold every sample's entry for
    `stats.concordance.pair_counts`.
    """

    name: str
    title: str
    stages: list[Ints]
    weights: list[Floats]
    bounds: tuple[float, float] = UNIT


@dataclass(frozen=True)
class PooledMetric:
    """A function of some rows of the outcome and their predictions, taken over a whole repeat.

    For a bounded one, `share` is the share of the samples that it rests on. Under resampling,
    its variance is multiplied by `refitting`, and `lift` names what can put the final model's value
    above that of the tested models, for which the interval then allows.
    """

    name: str
    title: str
    function: Callable[[Ints, Predictions], float]
    bounds: tuple[float, float] = UNIT
    share: float = 1.0
    refitting: float = 1.0
    lift: Literal["more samples", "recalibration"] | None = None
    is_square: bool = False  # of something like a correlation
    # The two rates of which it is the ratio. Its interval then comes from theirs.
    ratio_of: tuple[PooledMetric, PooledMetric] | None = None


def slope_metric(
    function: Callable[[Ints, Predictions], float], refitting: float = 1.0
) -> PooledMetric:
    """Each model is calibrated anew, so the final one's slope strays from the tested ones'."""
    return PooledMetric(
        "calibration_slope",
        "Calibration slope",
        function,
        FREE,
        refitting=refitting,
        lift="recalibration",
    )


def ratio_metric(name: str, title: str, top: PooledMetric, bottom: PooledMetric) -> PooledMetric:
    def ratio(rows: Ints, predicted: Predictions) -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(np.divide(top.function(rows, predicted), bottom.function(rows, predicted)))

    return PooledMetric(name, title, ratio, (0.0, np.inf), ratio_of=(top, bottom))


Metric = PairMetric | PooledMetric
