"""A sample's overall level, taken from a panel's own features."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from omicsieve.data.factor import Factor
from omicsieve.runtime.arrays import Array, Floats
from omicsieve.stats.columns import summarise
from omicsieve.steps.base import FittedStep, check_width

# In a table of logged abundances, zero stands for a value that was not detected.
type Scale = Literal["raw", "log", "log with zeros"]


def log_values(values: Array, scale: Scale) -> Floats:
    """A copy on the log2 scale, with NaN for what was not detected."""
    cells = values.astype(np.float64)
    if scale != "log":
        cells[cells <= 0 if scale == "raw" else cells == 0] = np.nan
    return np.log2(cells, out=cells) if scale == "raw" else cells


@dataclass(frozen=True)
class PanelLevel(FittedStep, kind="panel_level"):
    """Takes a sample's level out of it, so that its loading and units change nothing after.

    The level is the weighted mean of its detected log values, each less its training mean.
    """

    scale: Scale
    centres: Floats
    weights: Floats

    @staticmethod
    def fit(values: Array, scale: Scale, variances: Floats) -> PanelLevel:
        """Steady features show the level best. `variances` are theirs, if the level is known."""
        logs, rows = log_values(values, scale), np.arange(len(values))
        known, centres, _ = summarise(logs, rows)
        detected = (known / len(values)) ** 2 + 1e-12
        rough = _levels(logs, centres, detected / variances)
        # A feature near its detection limit varies more than its floored values show.
        weights = detected / np.maximum(variances, summarise(logs - rough[:, None], rows).variance)
        return PanelLevel(scale, centres, weights / weights.sum())

    def apply(self, values: Array, batches: Factor | None) -> Array:
        check_width(values, self.centres, self.weights)
        levels = _levels(log_values(values, self.scale), self.centres, self.weights)[:, None]
        if self.scale == "raw":
            return np.asarray(values * np.exp2(-levels))
        return np.where((values == 0) & (self.scale != "log"), 0, values - levels)


def _levels(logs: Floats, centres: Floats, weights: Floats) -> Floats:
    known = logs == logs
    deviations = np.where(known, logs - centres, 0.0)
    # Not a matrix product, whose sum for one sample depends on how many others there are.
    return np.asarray(np.vecdot(deviations, weights) / (np.vecdot(known, weights) + 1e-300))
