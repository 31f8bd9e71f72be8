"""Whether a set's features rank above or below the others, given that they are correlated.

As in CAMERA, the set's mean z score is compared with that of the rest, and the residuals give the
correlation. CAMERA multiplies the whole spread of the z scores by an inflation factor. Here only
their sampling error is inflated, and the spread of the true effects is added to it. Otherwise a
strong signal hides the very sets that carry it.
"""

from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.sparse import csr_array

from omicsieve.runtime.arrays import Floats

CAMERA = "Wu D, Smyth GK (2012). Nucleic Acids Res 40:e133."


class SetTests(NamedTuple):
    shift: Floats  # the mean z of the set less that of the other features
    correlation: Floats  # the mean over the set's pairs of features
    statistic: Floats
    p_value: Floats


def competitive_tests(z: Floats, sets: csr_array, residuals: Floats, df: float) -> SetTests:
    """Each row of `sets` has ones and zeros. `residuals` are samples by features, on `df`."""
    count, inside = len(z), sets.sum(axis=1)
    outside = count - inside
    scores = np.nan_to_num(np.ascontiguousarray(residuals.T), copy=False)
    scores /= np.sqrt(np.einsum("ij,ij->i", scores, scores))[:, None] + 1e-300
    means, overall = sets @ scores / inside[:, None], scores.mean(axis=0)
    shifts = (sets @ z / inside - z.mean()) * count / outside
    sampling = ((means - overall) ** 2).sum(axis=1) * (count / outside) ** 2
    pooled = (count * z.var() - shifts**2 * inside * outside / count) / (count - 2)
    true_spread = np.maximum(pooled - (1 - overall @ overall), 0)
    # A set that is less correlated than chance gains nothing by it.
    weight = 1 / inside + 1 / outside
    t = shifts / np.sqrt(np.maximum(sampling + true_spread * weight, pooled * weight) + 1e-300)
    correlations = (inside * (means**2).sum(axis=1) - 1) / (inside - 1)
    return SetTests(shifts, correlations, t, 2 * special.stdtr(min(df, count - 2), -np.abs(t)))
