"""Auditing an analysis for over-fitting."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.api.results import Result
from omicsieve.data.cohort import Cohort, aligned
from omicsieve.data.outcomes.continuous import as_quantity
from omicsieve.document.page import Page
from omicsieve.errors import InputError
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.spec import Protocol
from omicsieve.report.audit import audit_page
from omicsieve.runtime.workers import Workers
from omicsieve.studies.audit import study
from omicsieve.studies.audit.analyses import (
    Analysis,
    EstimatorAnalysis,
    FunctionAnalysis,
    ProtocolAnalysis,
    UserData,
)
from omicsieve.studies.audit.file_function import FileFunction


class AuditResult(Result):
    summary: study.AuditSummary

    def page(self) -> Page:
        return audit_page(self.summary)


def audit(
    analysis: Any,
    X: Any,
    y: Any = None,
    groups: Any = None,
    *,
    permutations: int = 100,
    chance: float | None = None,
    panel_size: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Any = None,
    checkpoints: str | Path | None = None,
) -> AuditResult:
    """Run an analysis on shuffled labels, where an honest one must score at chance.

    `analysis` is a scikit-learn estimator, a protocol, or a function `(X, y) -> estimate`, which
    also gets `groups` if it has that parameter. `X` may be a Cohort. `chance` is what a function
    should return on noise: 0.5 by default, or 0 for a continuous outcome. `panel_size` is for
    the VC bound, where the analysis does not show it.
    """
    cohort = X if isinstance(X, Cohort) else Cohort(X, y, groups)
    prepared = _analysis(analysis, cohort, None if isinstance(X, Cohort) else X, y)
    workers = Workers(jobs, scheduler, checkpoints)
    return AuditResult(study.audit(prepared, permutations, chance, panel_size, seed, workers), {})


def _analysis(analysis: Any, cohort: Cohort, X: Any, y: Any) -> Analysis:
    if isinstance(analysis, str | Path | Protocol):
        protocol = load_protocol(analysis)
        return ProtocolAnalysis(f"the protocol {protocol.name}", cohort, None, protocol)
    target = analysis.target if isinstance(analysis, FileFunction) else analysis
    if cohort.outcome.levels and _is_regressor(target):
        cohort = cohort.replace(outcome=as_quantity(cohort.outcome))
    given = _given(cohort, X, y)
    if hasattr(target, "fit"):
        return EstimatorAnalysis(type(target).__name__, cohort, given, target)
    if not callable(target):
        raise InputError("Give a scikit-learn estimator, a function of X and y, or a protocol.")
    return FunctionAnalysis(getattr(target, "__name__", "the function"), cohort, given, analysis)


def _is_regressor(target: Any) -> bool:
    from sklearn.base import is_regressor

    return hasattr(target, "__sklearn_tags__") and bool(is_regressor(target))


def _given(cohort: Cohort, X: Any, y: Any) -> UserData:
    """The user's own X and y; or, for a Cohort, NumPy arrays with class numbers as labels."""
    groups = None if len(np.unique(cohort.units)) == len(cohort) else cohort.units
    if X is None:
        X = np.hstack([block.listed().numbers() for block in cohort.blocks])
        y = cohort.outcome.y.copy()
    elif isinstance(X, pd.DataFrame):
        y = aligned(y, X.index)
    return UserData(_table(X), _table(y), groups)


def _table(values: Any) -> Any:
    return values if isinstance(values, pd.DataFrame | pd.Series) else np.asarray(values)
