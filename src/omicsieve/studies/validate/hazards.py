"""Hazard ratios of a locked score and its risk groups."""

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import ndtr

from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Predictions
from omicsieve.errors import counted, joined
from omicsieve.runtime.arrays import Floats
from omicsieve.stats.hazards import cox_effect, log_rank
from omicsieve.stats.intervals import Z


class HazardRatio(BaseModel):
    estimate: float
    low: float
    high: float
    p_value: float
    proportional_hazards_p: float
    samples: int
    events: int

    def __str__(self) -> str:
        return f"{self.estimate:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


class LogRank(BaseModel):
    statistic: float
    p_value: float


class Hazards(BaseModel):
    """Keys of result.json. Each is None without censoring times, or without a finite estimate."""

    hazard_ratio: HazardRatio | None = None  # for one standard deviation of the score
    hazard_ratio_adjusted: HazardRatio | None = None
    group_hazard_ratio: HazardRatio | None = None  # high risk against low
    group_hazard_ratio_adjusted: HazardRatio | None = None
    adjusted_for: list[str] = []
    log_rank: LogRank | None = None


def hazards(cohort: Cohort, predictions: Predictions) -> tuple[Hazards, list[str]]:
    """With warnings. A patient counts once, with the mean score and the call of most samples."""
    if cohort.outcome.risk_sets is None:
        return Hazards(), []
    covariates = _indicators(cohort.covariates, len(cohort))
    follow_up = cohort.outcome.y.astype(np.float64)
    columns = pd.DataFrame(np.c_[predictions.values, predictions.calls, covariates])
    patients = columns.groupby([cohort.units, *follow_up.T]).mean().reset_index(level=[1, 2])
    table = patients.to_numpy(np.float64, copy=True)
    table[:, 2] /= table[:, 2].std(ddof=1) or 1.0
    table[:, 3] = table[:, 3] >= 0.5
    test = log_rank(table[:, 0], table[:, 1] == 1, table[:, 3] == 1)
    found = Hazards(
        hazard_ratio=_ratio(table[:, :3]),
        group_hazard_ratio=_ratio(table[:, [0, 1, 3]]),
        log_rank=test and LogRank(statistic=test[0], p_value=test[1]),
    )
    if cohort.covariates is not None:
        found.adjusted_for = list(cohort.covariates.features.ids)
        found.hazard_ratio_adjusted = _ratio(np.delete(table, 3, axis=1))
        found.group_hazard_ratio_adjusted = _ratio(np.delete(table, 2, axis=1))
    return found, _warnings(found)


def _indicators(covariates: Block | None, samples: int) -> Floats:
    """A column for each number, and for each category but the first. Gaps stay NaN."""
    columns = [np.empty((samples, 0))]
    if covariates is not None:
        for values, is_text in zip(
            covariates.numbers().T, covariates.features.categorical, strict=True
        ):
            levels, column = np.unique(values[~np.isnan(values)])[1:], values[:, None]
            columns.append((column == levels) + 0 * column if is_text else column)
    return np.hstack(columns)


def _ratio(table: Floats) -> HazardRatio | None:
    """From the complete rows of time, event, the variable and any covariates."""
    table = table[~np.isnan(table).any(axis=1)]
    event = table[:, 1] == 1
    effect = cox_effect(table[:, 0], event, table[:, 2:]) if event.any() else None
    if effect is None:
        return None
    estimate, low, high = np.exp(effect.log_ratio + Z * effect.error * np.array([0, -1, 1]))
    return HazardRatio(
        estimate=estimate,
        low=low,
        high=high,
        p_value=2 * ndtr(-abs(effect.log_ratio) / effect.error),
        proportional_hazards_p=effect.proportional_p,
        samples=len(table),
        events=event.sum(),
    )


def _warnings(found: Hazards) -> list[str]:
    lines, alone, adjusted = [], found.hazard_ratio, found.hazard_ratio_adjusted
    if alone is not None and alone.proportional_hazards_p < 0.05:
        lines.append(
            "The score's effect changes with time (test of proportional hazards, p = "
            f"{alone.proportional_hazards_p:.2g}), so its hazard ratio is an average over time."
        )
    if alone is not None and adjusted is not None and adjusted.samples < alone.samples:
        lost = counted(alone.samples - adjusted.samples, "sample")
        lines.append(
            f"The adjusted hazard ratios leave out {lost} without a value for "
            f"{'one of ' * (len(found.adjusted_for) > 1)}{joined(found.adjusted_for)}."
        )
    return lines


def hazard_caveats(found: Hazards) -> list[str]:
    ratio = found.hazard_ratio_adjusted
    if ratio is None or ratio.low > 1:
        return []
    return [f"it is not shown to add to {joined(found.adjusted_for)}"]


def hazard_sentence(found: Hazards) -> str:
    """For a verdict, with a space in front."""
    if found.hazard_ratio is None:
        return ""
    text = f" The hazard ratio for one standard deviation of the score is {found.hazard_ratio}"
    if found.hazard_ratio_adjusted is not None:
        text += f", and {found.hazard_ratio_adjusted} given {joined(found.adjusted_for)}"
    return f"{text}."
