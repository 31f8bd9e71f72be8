"""Auditing an analysis for over-fitting."""

from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from omicsieve.api.command import with_options, workers_of
from omicsieve.api.read import cohort_of, is_paths
from omicsieve.api.results import KeysOf, Result
from omicsieve.data.cohort import Cohort, aligned
from omicsieve.data.outcomes.continuous import as_quantity
from omicsieve.document.page import Page
from omicsieve.errors import InputError, option
from omicsieve.options.commands import Audit
from omicsieve.options.groups import changed
from omicsieve.options.shared import Reading
from omicsieve.protocol.file import load_protocol, shipped_names
from omicsieve.protocol.spec import Protocol
from omicsieve.report.audit import audit_page
from omicsieve.studies.audit import study
from omicsieve.studies.audit.analyses import (
    Analysis,
    EstimatorAnalysis,
    FunctionAnalysis,
    ProtocolAnalysis,
    UserData,
)
from omicsieve.studies.audit.file_function import FileFunction


class AuditResult(Result, KeysOf[study.AuditSummary]):
    """The result of `audit`, with keys such as `overfits`, `optimism` and `p_value`."""

    summary: study.AuditSummary

    def __init__(self, summary: study.AuditSummary) -> None:
        super().__init__(summary, {})

    def page(self) -> Page:
        return audit_page(self.summary)


@with_options
def audit(
    analysis: Any = None, X: Any = None, y: Any = None, groups: Any = None, **options: Unpack[Audit]
) -> AuditResult:
    """Check an analysis for over-fitting: on shuffled labels, it must score at chance.

    Args:
        X: The values with samples in rows, a Cohort, or data to read with the options of `read`.
        y: The outcome, where `X` holds the values alone.
        groups: Each sample's patient, where `X` holds the values alone.

    Returns:
        Whether it `overfits`, and its `optimism`: how far it scores above chance on noise.

    Examples:
        >>> from sklearn.naive_bayes import GaussianNB
        >>> sv.audit(GaussianNB(), sv.demo_cohort(), permutations=10).overfits
        False
    """
    if (analysis is None) == (options["protocol"] is None):
        raise InputError(
            f"Name what to audit with either {option('analysis', 'FILE.py:FUNCTION')} or "
            f"{option('protocol')}.",
            about="analysis",
        )
    if isinstance(analysis, str) and not _names_protocol(analysis):
        analysis = FileFunction.load(analysis)
    elif analysis is None or isinstance(analysis, str | Path):
        analysis = load_protocol(analysis or options["protocol"] or "")
    if y is None and (isinstance(X, Cohort) or is_paths(X) or changed(Reading, options)):
        X = cohort_of(X, options)
    cohort = X if isinstance(X, Cohort) else Cohort(X, y, groups)
    summary = study.audit(
        _analysis(analysis, cohort, None if isinstance(X, Cohort) else X, y),
        options["permutations"],
        options["chance"],
        options["panel_size"],
        options["seed"],
        workers_of(options),
    )
    return AuditResult(summary)


def _names_protocol(text: str) -> bool:
    return text.lower() in shipped_names() or (Path(text).is_file() and not text.endswith(".py"))


def _analysis(analysis: Any, cohort: Cohort, X: Any, y: Any) -> Analysis:
    if isinstance(analysis, Protocol):
        return ProtocolAnalysis(f"the protocol {analysis.name}", cohort, None, analysis)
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
