"""What is predicted. Each kind knows its strata, metrics, per-feature test and calibration."""

import pkgutil
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.data.outcomes.base import OUTCOMES, Calibration, Outcome
from omicsieve.data.outcomes.classes import CLASSES, Classes
from omicsieve.data.outcomes.continuous import Continuous
from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.data.outcomes.purpose import Purpose
from omicsieve.data.outcomes.survival import Survival
from omicsieve.errors import InputError

__all__ = [
    "CLASSES",
    "OUTCOMES",
    "Calibration",
    "Classes",
    "Continuous",
    "Outcome",
    "Predictions",
    "Purpose",
    "Survival",
    "as_outcome",
]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def as_outcome(y: Any, positive: Any = None) -> Outcome:
    """Labels become classes, numbers a continuous outcome, and two columns a survival one."""
    if isinstance(y, Outcome):
        return y
    given = y if isinstance(y, pd.Series | pd.DataFrame | pd.Categorical) else np.asarray(y)
    if given.ndim not in (1, 2):
        raise InputError("Give the outcome of each sample. To name its column, use omicsieve.read.")
    if isinstance(given, np.ndarray) and given.dtype.names:
        given = pd.DataFrame(given)  # scikit-survival's form
    columns = [pd.Series(given)] if given.ndim == 1 else [c for _, c in pd.DataFrame(given).items()]
    columns = [c if isinstance(c.name, str) else c.rename("outcome") for c in columns]
    if (missing := np.any([pd.isna(column.array) for column in columns], axis=0)).any():
        raise InputError(
            f"The outcome is missing (NaN) for {missing.sum()} of the samples. Leave them out."
        )
    # The latest kind is asked first: classes, which take any single column, come last.
    for kind in reversed(OUTCOMES.values()):
        if columns and (outcome := kind.recognise(columns, positive)) is not None:
            return outcome
    raise InputError(
        f"The outcome has {len(columns)} columns. Give one, or two for survival: time, event."
    )
