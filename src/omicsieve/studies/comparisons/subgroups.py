"""Performance within subgroups, and whether it differs between them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import chdtrc

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes.classes import label_text
from omicsieve.errors import InputError, counted, option
from omicsieve.resampling.splitters import Splitter
from omicsieve.resampling.tested import Tested, restricted
from omicsieve.stats.intervals import Z
from omicsieve.studies.by_batch import GroupResult, group_figures, stretched

MOST_SUBGROUPS = 30
# A column with more distinct numbers than this is a quantity.
_MOST_CODES = 10


class Subgroup(GroupResult):
    subgroup: str


class Subgroups(BaseModel):
    column: str
    groups: list[Subgroup]
    p_value: float | None  # that the main metric is the same in all
    without_value: int


def as_subgroups(column: pd.Series) -> pd.Series:
    """Each sample's subgroup, as a category. A quantity is cut at its median."""
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > _MOST_CODES:
        cut = column.median()
        cut = cut if cut < column.max() else column[column < cut].max()
        return pd.cut(column, [-np.inf, cut, np.inf], labels=[f"up to {cut:g}", f"above {cut:g}"])
    if not 2 <= (count := column.nunique()) <= MOST_SUBGROUPS:
        raise InputError(
            f"{column.name!r} has {counted(count, 'value')} in these samples, and "
            f"{option('subgroups')} needs from 2 to {MOST_SUBGROUPS}. Name another column.",
            about="subgroups",
        )
    return column.astype(object).map(label_text, na_action="ignore").astype("category")


def by_subgroup(
    cohort: Cohort, tested: Sequence[Tested], splitter: Splitter | None, labels: pd.Series
) -> Subgroups:
    groups = []
    for name in labels.cat.categories:
        own = (labels == name).to_numpy()
        figures = group_figures(cohort, restricted(tested, own), splitter)
        groups.append(Subgroup(subgroup=name, samples=own.sum(), **figures))
    known = np.array([(g.estimate, g.low, g.high) for g in groups if g.estimate is not None])
    p_value = None
    if len(known) > 1:
        # Cochran's Q, on a scale where an estimate's error hardly depends on its value.
        estimates, lows, highs = stretched(known, cohort.outcome.metrics()[0].bounds).T
        centre = np.average(estimates, weights=np.maximum(highs - lows, 1e-9) ** -2)
        # Of each interval, the arm that points at the common value.
        arms = np.where(estimates > centre, estimates - lows, highs - estimates)
        weights = (Z / np.maximum(arms, 1e-9)) ** 2
        statistic = weights @ (estimates - np.average(estimates, weights=weights)) ** 2
        p_value = float(chdtrc(len(known) - 1, statistic))
    return Subgroups(
        column=str(labels.name), groups=groups, p_value=p_value, without_value=labels.isna().sum()
    )
