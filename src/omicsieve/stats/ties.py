"""How closely a column about the samples is tied to the outcome."""

import numpy as np
import pandas as pd
import scipy

from omicsieve.runtime.arrays import Floats
from omicsieve.stats.columns import orthonormal_basis

STRONG_TIE = 0.25  # of the outcome's variance


def explained_share(targets: Floats, column: pd.Series) -> tuple[float, float]:
    """The largest adjusted share of a target's variance that a column explains, and its p-value."""
    known = column.notna().to_numpy()
    values, targets, n = column[known], targets[known], int(known.sum())
    targets = targets - targets.mean(axis=0) if n else targets
    if values.dtype.kind in "iuf" and values.nunique() > 10:
        basis = orthonormal_basis(values.rank().to_numpy(np.float64)[:, None])
        terms, explained = 1, ((basis @ targets) ** 2).sum(axis=0)
    else:
        means = pd.DataFrame(targets).groupby(pd.factorize(values)[0]).transform("mean")
        terms, explained = values.nunique() - 1, (means.to_numpy() ** 2).sum(axis=0)
    if not 0 < terms <= n / 2 or n < 4:
        return 0.0, 1.0
    share = min(float((explained / np.maximum((targets**2).sum(axis=0), 1e-300)).max()), 1.0)
    df = n - terms - 1
    p_value = scipy.special.betainc(df / 2, terms / 2, 1 - share) * targets.shape[1]
    return 1 - (1 - share) * (n - 1) / df, float(p_value)
