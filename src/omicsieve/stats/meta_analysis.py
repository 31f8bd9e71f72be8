"""Random-effects summaries of several studies' estimates."""

from typing import NamedTuple

import numpy as np
from scipy import special

from omicsieve.runtime.arrays import Floats

REML = "Viechtbauer W (2005). J Educ Behav Stat 30:261-293."

_GRID, _HALVINGS = 24, 40


class RandomEffects(NamedTuple):
    """An entry for each column. With one study, the last three are NaN; with none, all but the
    first are."""

    studies: Floats  # how many have an estimate
    estimate: Floats
    error: Floats
    low: Floats
    high: Floats
    p_value: Floats
    tau2: Floats  # the variance of the true effects
    i2: Floats  # the share of the estimates' variance that is between studies
    heterogeneity_p: Floats  # of Cochran's Q


def random_effects(estimates: Floats, variances: Floats) -> RandomEffects:
    """Studies are rows, and NaN leaves one out. The variance between studies is estimated by
    restricted maximum likelihood. Tests and 95% intervals are normal ones."""
    known = np.isfinite(estimates) & np.isfinite(variances) & (variances > 0)
    y, v, studies = np.where(known, estimates, 0), np.where(known, variances, np.inf), known.sum(0)
    with np.errstate(divide="ignore", invalid="ignore"):
        tau2 = np.where(studies > 1, _between(y, v), 0)
        _, total, left = _pooled(y, v + tau2)
        estimate, error = (y - left)[0], np.where(studies > 0, total**-0.5, np.nan)
        weights, total, left = _pooled(y, v)
        df = np.where(studies > 1, studies - 1, np.nan)
        typical = df * total / (total**2 - (weights**2).sum(axis=0))
        margin = special.ndtri(0.975) * error
        return RandomEffects(
            studies,
            estimate,
            error,
            estimate - margin,
            estimate + margin,
            2 * special.ndtr(-np.abs(estimate / error)),
            np.where(studies > 1, tau2, np.nan),
            tau2 / (tau2 + typical),
            special.chdtrc(df, (weights * left**2).sum(axis=0)),
        )


def _pooled(y: Floats, variances: Floats) -> tuple[Floats, Floats, Floats]:
    """The weights, their sum, and each estimate's distance from the weighted mean."""
    weights = 1 / variances
    total = weights.sum(axis=0)
    return weights, total, y - (weights * y).sum(axis=0) / total


def _between(y: Floats, v: Floats) -> Floats:
    """The likelihood may have two peaks, so a grid finds the higher before bisection climbs it."""

    def deviance(tau2: Floats) -> Floats:
        weights, total, left = _pooled(y, v + tau2)
        terms = weights * left**2 - np.log(np.where(weights > 0, weights, 1))
        return np.asarray(terms.sum(axis=0) + np.log(total))

    least = v.min(axis=0)
    most = 2 * np.ptp(y, axis=0) ** 2 + least
    grid = np.expm1(np.multiply.outer(np.linspace(0, 1, _GRID), np.log1p(most / least))) * least
    best = np.array([deviance(tau2) for tau2 in grid]).argmin(axis=0)
    around = np.clip([best - 1, best + 1], 0, _GRID - 1)
    low, high = np.take_along_axis(grid, around, axis=0)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        weights, total, left = _pooled(y, v + middle)
        rises = (weights**2 * (left**2 + 1 / total)).sum(axis=0) > total
        low, high = np.where(rises, middle, low), np.where(rises, high, middle)
    return np.asarray(low)
