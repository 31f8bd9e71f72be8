"""Metrics of predicted classes and probabilities."""

import numpy as np
import scipy

from omicsieve.runtime.arrays import Bools, Floats, Ints
from omicsieve.solvers.newton import LOGISTIC, fit_prefixes

_EDGE = 1e-12


def confusion(observed: Ints, called: Ints, classes: int) -> Floats:
    """Counts, with the observed class in rows."""
    counts = np.bincount(observed * classes + called, minlength=classes * classes)
    return counts.reshape(classes, classes).astype(np.float64)


def rates(table: Floats) -> dict[str, Floats]:
    """Sensitivity, specificity, PPV and NPV of each class against the rest. NaN for 0 / 0."""
    hits, observed, called, n = np.diag(table), table.sum(axis=1), table.sum(axis=0), table.sum()
    rejections = n - observed - called + hits
    with np.errstate(invalid="ignore"):
        return {
            "sensitivity": hits / observed,
            "specificity": rejections / (n - observed),
            "ppv": hits / called,
            "npv": rejections / (n - called),
        }


def at_prevalence(table: Floats, prevalence: float) -> Floats:
    """The two-class table expected where the second class has this share."""
    with np.errstate(invalid="ignore"):
        shares = np.array([[1 - prevalence], [prevalence]])
        return np.asarray(table / table.sum(axis=1, keepdims=True) * shares)


def matthews(table: Floats) -> float:
    observed, called, n = table.sum(axis=1), table.sum(axis=0), table.sum()
    spread = (n**2 - called @ called) * (n**2 - observed @ observed)
    return float((np.trace(table) * n - observed @ called) / np.sqrt(spread)) if spread else 0.0


def relative_information(table: Floats) -> float:
    """Relative classifier information: mutual information over entropy (Sindhwani 2001)."""

    def entropy(counts: Floats) -> float:
        return float(-scipy.special.xlogy(counts / counts.sum(), counts / counts.sum()).sum())

    before = entropy(table.sum(axis=1))
    return (before + entropy(table.sum(axis=0)) - entropy(table)) / before if before else np.nan


def roc_points(is_case: Bools, scores: Floats) -> tuple[Floats, Floats]:
    """The ROC curve: false and true positives at each distinct score, from the highest down."""
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.cumsum(is_case[order])[ends].astype(np.float64)
    return np.concatenate(([0], ends + 1 - hits)), np.concatenate(([0], hits))


def average_precision(is_case: Bools, scores: Floats) -> float:
    false, true = roc_points(is_case, scores)
    if not true[-1]:
        return np.nan
    precision = true / np.maximum(true + false, 1)
    return float(np.diff(true) @ precision[1:] / true[-1])


def calibration_slope(is_case: Bools, chances: Floats) -> float:
    """Of a logistic regression on the log odds. NaN if the classes do not overlap."""
    odds = scipy.special.logit(np.clip(chances, _EDGE, 1 - _EDGE))
    cases, controls = odds[is_case], odds[~is_case]
    if not len(cases) or not len(controls):
        return np.nan
    if not (cases.min() < controls.max() and controls.min() < cases.max()):
        return np.nan
    targets, widths = is_case[:, None].astype(np.float64), np.ones(1, np.int64)
    fitted = fit_prefixes(odds[:, None].copy(), targets, LOGISTIC, np.full(1, 1e-9), widths)
    return float(fitted[0, 0, 1])


def calibration_intercept(is_case: Bools, chances: Floats) -> float:
    """The shift in log odds that makes the mean probability equal the share of cases."""
    if is_case.all() or not is_case.any():
        return np.nan
    odds, shift = scipy.special.logit(np.clip(chances, _EDGE, 1 - _EDGE)), 0.0
    for _ in range(100):
        fitted = scipy.special.expit(odds + shift)
        step = float(np.clip((is_case - fitted).sum() / (fitted @ (1 - fitted)), -1, 1))
        shift += step
        if abs(step) < 1e-9:
            break
    return shift


def net_benefit(cases: Floats, others: Floats, chances: Floats, thresholds: Floats) -> Floats:
    """Of acting where the chance reaches each threshold (Vickers and Elkin 2006). `cases` and
    `others` say how much each sample counts as one."""
    acted_on = chances >= thresholds[:, None]
    harm = acted_on @ others * thresholds / (1 - thresholds)
    return np.asarray((acted_on @ cases - harm) / len(chances))
