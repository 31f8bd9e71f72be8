"""Tests of each feature against the outcome."""

from dataclasses import dataclass

import numpy as np
import scipy

from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.columns import project

SMYTH = "Smyth GK (2004). Stat Appl Genet Mol Biol 3:Article 3."


@dataclass(frozen=True)
class FeatureTest:
    """F statistics. With infinite `residual_df` they are chi-squared divided by `df`."""

    statistic: Floats
    df: int
    residual_df: float

    def p_values(self) -> Floats:
        if np.isinf(self.residual_df):
            return np.asarray(scipy.special.chdtrc(self.df, self.statistic * self.df))
        return np.asarray(scipy.special.fdtrc(self.df, self.residual_df, self.statistic))


def linear_f_test(
    values: Array, rows: Ints, contrasts: Floats, nuisance: Floats, moderate: bool = True
) -> FeatureTest:
    """F test of `contrasts` beside an intercept and `nuisance`, all orthonormal rows.

    With `moderate`, variances are shrunk to their common prior (Smyth 2004).
    """
    tested, width = len(contrasts), values.shape[1]
    if tested == 0:
        return FeatureTest(np.zeros(width), 1, 1.0)
    basis = np.concatenate((contrasts, nuisance)) if len(nuisance) else contrasts
    total, products = project(values, rows, basis)
    squares = products * products
    explained = squares[0] if tested == 1 else squares[:tested].sum(axis=0)
    residual = total - explained
    if len(nuisance):
        residual -= squares[tested:].sum(axis=0)
    df: float = max(len(rows) - 1 - len(basis), 1)
    # The floor keeps a perfect fit finite, and above the rounding error of the subtraction.
    variance = np.maximum(residual, 1e-13 * total) / df
    if moderate:
        prior_df, prior = variance_prior(variance, df)
        share = df / (df + prior_df)
        variance = share * variance + (1 - share) * prior
        df = min(df + prior_df, df * width)
    statistic = explained / (tested * variance + 1e-300)
    return FeatureTest(statistic, tested, df)


def variance_prior(variances: Floats, df: float | Floats) -> tuple[float, float]:
    """Degrees of freedom and scale of the variances' prior, from the moments of their logs.

    If each variance has its own `df`, all must be positive.
    """
    logs = np.log(variances if variances.min(initial=1.0) > 0 else variances[variances > 0])
    if len(logs) < 3:
        return 0.0, 0.0
    logs -= scipy.special.digamma(df / 2) - np.log(df / 2)
    centre = logs.sum() / len(logs)
    logs -= centre
    # Features that are all but constant would otherwise widen the prior without limit.
    np.maximum(logs, -25.0, out=logs)
    excess = logs @ logs / (len(logs) - 1) - scipy.special.zeta(2, df / 2).mean()
    if excess <= 1e-7:
        return np.inf, float(np.exp(centre))
    half = _inverse_trigamma(excess)
    return 2 * half, float(np.exp(centre + scipy.special.digamma(half) - np.log(half)))


def _inverse_trigamma(value: float) -> float:
    """Newton's method on 1 / trigamma, which is convex and nearly linear."""
    x = 0.5 + 1 / value
    for _ in range(50):
        trigamma = scipy.special.zeta(2, x)
        step = trigamma * (1 - trigamma / value) / (2 * scipy.special.zeta(3, x))
        x -= step
        if abs(step) < 1e-7 * x:
            break
    return float(x)
