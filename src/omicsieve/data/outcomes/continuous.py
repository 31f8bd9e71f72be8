"""A measured quantity."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from omicsieve.data.outcomes.base import Calibration, Outcome, quantile_strata, thirds
from omicsieve.data.outcomes.metrics import FREE, Metric, PooledMetric, slope_metric
from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.errors import InputError, counted
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.stats.calibration import fit_line

# A column of whole numbers with more distinct values than this is a quantity.
_MOST_CLASS_CODES = 10


@dataclass(frozen=True, eq=False)
class Continuous(Outcome):
    name: str
    values: Floats

    kind = "continuous"
    metric = "r2"
    metric_title = "R²"
    chance = 0.0
    test_title = "moderated t test of the slope"
    squared_loss = True

    @classmethod
    def recognise(cls, columns: list[pd.Series], positive: Any) -> Self | None:
        column = columns[0]
        if columns[1:] or isinstance(column.dtype, pd.CategoricalDtype):
            return None
        numbers = pd.to_numeric(np.asarray(column), errors="coerce").astype(np.float64)
        distinct = len(set(numbers[~np.isnan(numbers)].tolist()))
        if distinct <= (2 if (numbers > np.floor(numbers)).any() else _MOST_CLASS_CODES):
            return None
        if not np.isfinite(numbers).all():
            raise InputError(
                f"The outcome {column.name!r} holds numbers, but also "
                f"{str(column[~np.isfinite(numbers)].iloc[0])!r}. Correct that cell, or empty it."
            )
        return cls(str(column.name), numbers)

    def take(self, rows: Ints) -> Self:
        return type(self)(self.name, self.values[rows])

    @property
    def strata(self) -> Ints:
        return quantile_strata(self.values, 4)

    @property
    def targets(self) -> Floats:
        return self.values[:, None]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({self.name: self.values})

    def describe(self) -> str:
        low, middle, high = np.quantile(self.values, [0, 0.5, 1])
        return (
            f"Outcome {self.name}: continuous, median {middle:.4g}, from {low:.4g} to {high:.4g}."
        )

    def most_folds(self, units: Ints, needed: int) -> int:
        count = len(np.unique(units))
        if count < 2 * needed:
            raise InputError(
                f"{self.name!r} cannot be learnt from {counted(count, 'independent sample')}. "
                f"At least {2 * needed} are needed."
            )
        return count

    def performance(self, scores: Floats) -> Floats:
        total = ((self.values - self.values.mean()) ** 2).sum()
        errors = ((scores[:, :, 0] - self.values) ** 2).sum(axis=1)
        return np.asarray(1 - errors / total) if total > 0 else np.full(len(scores), np.nan)

    def cross_validated(self, scores: Floats, folds: Ints) -> Floats:
        """R² pools the folds: a small fold's own variance is a poor yardstick."""
        return self.performance(scores)

    def smooth_merit(self, scores: Floats, folds: Ints) -> Floats:
        """As Fisher's z: near 1, a small gain in correlation is a large cut in the error."""
        return np.asarray(np.arctanh(np.clip(super().smooth_merit(scores, folds), -0.999, 0.999)))

    @property
    def rising(self) -> str:
        return f"with high {self.name}"

    def metrics(self, prevalence: float | None = None) -> list[Metric]:
        def r2(rows: Ints, predicted: Predictions) -> float:
            return float(self.take(rows).performance(predicted.values[None])[0])

        def errors(rows: Ints, predicted: Predictions) -> Floats:
            return np.asarray(self.values[rows] - predicted.values[:, 0])

        def slope(rows: Ints, predicted: Predictions) -> float:
            centred = predicted.values[:, 0] - predicted.values.mean()
            if not centred.any():
                return np.nan
            return float(centred @ self.values[rows] / (centred @ centred))

        return [
            PooledMetric("r2", "R²", r2, (-np.inf, 1.0), lift="more samples"),
            PooledMetric(
                "rmse", "RMSE", lambda *a: float(np.mean(errors(*a) ** 2) ** 0.5), (0.0, np.inf)
            ),
            slope_metric(slope),
            PooledMetric(
                "calibration_intercept", "Mean error", lambda *a: float(errors(*a).mean()), FREE
            ),
        ]

    def curves(self, predictions: Predictions, samples: int) -> dict[str, pd.DataFrame]:
        columns = {"observed": self.values, "predicted": predictions.values[:, 0]}
        return {"predicted": pd.DataFrame(columns).head(samples)}

    def failure_of_calls(self, predictions: Predictions) -> str | None:
        bias = float(np.mean(predictions.values[:, 0] - self.values))
        if abs(bias) <= (0.3 + 2 / np.sqrt(len(self))) * self.values.std():
            return None
        return f"predictions are {abs(bias):.3g} too {'high' if bias > 0 else 'low'} on average"

    @property
    def bands(self) -> pd.Categorical:
        return thirds(self.values)

    @property
    def tally(self) -> str:
        return f"outcome from {self.values.min():.3g} to {self.values.max():.3g}"

    def calibrate(self, held_out_scores: Floats) -> LinearCalibration:
        return LinearCalibration(*fit_line(held_out_scores[:, 0], self.values))


@dataclass(frozen=True)
class LinearCalibration(Calibration, kind="line"):
    slope: float
    intercept: float

    def apply(self, scores: Floats) -> Predictions:
        return Predictions(self.slope * scores + self.intercept, np.zeros(len(scores), np.int64))

    def table(self, predictions: Predictions) -> pd.DataFrame:
        values = predictions.values[:, 0]
        return pd.DataFrame({"prediction": values, "score": values})

    def formula(self) -> tuple[list[str], Floats, str]:
        return ["prediction"], np.array([self.intercept]), "It is in the outcome's own units."

    def match(self, outcome: Outcome) -> Continuous:
        return as_quantity(outcome)


def as_quantity(outcome: Outcome) -> Continuous:
    """Also from a few whole numbers, which were taken for classes."""
    table = outcome.table()
    values = pd.to_numeric(table.iloc[:, 0], errors="coerce")
    if table.shape[1] > 1 or values.isna().any():
        raise InputError(f"The model predicts a number, but {outcome.name!r} is not one.")
    return Continuous(outcome.name, values.to_numpy(np.float64))
