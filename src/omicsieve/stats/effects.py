"""Each feature's effects with their tests, and the moderated ones of a linear model."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from omicsieve.runtime.arrays import Floats
from omicsieve.stats.feature_tests import variance_prior
from omicsieve.stats.linear_models import LinearFit


@dataclass(frozen=True)
class Effects:
    """The last axis is the features. What a feature's values cannot give is NaN."""

    estimates: Floats  # a row for each contrast, like the next three
    errors: Floats
    statistics: Floats
    p_values: Floats
    df: Floats  # of the statistics; infinite for normal ones
    overall_statistic: Floats  # of all contrasts together
    overall_p: Floats
    prior_df: float = 0.0
    prior_variance: float = 0.0

    def margins(self) -> Floats:
        """Half the width of the 95% intervals."""
        distinct, places = np.unique(self.df, return_inverse=True)
        return np.asarray(self.errors * special.stdtrit(distinct, 0.975)[places])


def moderated_effects(fit: LinearFit, moderate: bool = True) -> Effects:
    """t and F tests, with each variance shrunk towards the prior of all (Smyth 2004)."""
    variances, own_df = fit.variances, fit.residual_df
    prior_df, prior = _prior(variances, own_df) if moderate else (0.0, 0.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = own_df / (own_df + prior_df)
        shrunk = share * variances + (1 - share) * prior
        shrunk[~(shrunk > 0)] = np.nan
        df = np.minimum(own_df + prior_df, own_df.sum())
        errors = np.where(np.isnan(fit.effects), np.nan, np.sqrt(fit.unscaled * shrunk))
        t = fit.effects / errors
        p_values = 2 * special.stdtr(df, -np.abs(t))
        if len(t) == 1:
            overall, overall_p = t[0], p_values[0]
        else:
            overall = np.where(fit.tested_df > 0, fit.explained / fit.tested_df / shrunk, np.nan)
            overall_p = special.fdtrc(fit.tested_df, df, overall)
    return Effects(fit.effects, errors, t, p_values, df, overall, overall_p, prior_df, prior)


def _prior(variances: Floats, df: Floats) -> tuple[float, float]:
    variances, df = variances[df > 0], df[df > 0]
    if len(df) < 3 or not (middle := np.median(variances)) > 0:
        return 0.0, 0.0
    # A feature that is all but constant would otherwise widen the prior without limit.
    variances = np.maximum(variances, 1e-5 * middle)
    prior_df, prior = variance_prior(variances, df if np.ptp(df) else df[0])
    # If the features share one variance, their mean estimates it better than their logs do.
    return prior_df, float(variances.mean()) if np.isinf(prior_df) else prior
