"""Extrapolates a learning curve, with its posterior uncertainty."""

import numpy as np

from omicsieve.runtime.arrays import Floats

_CANDIDATES = 200_000
_KEPT = 4000


def plausible_curves(
    sizes: Floats,
    values: Floats,
    covariance: Floats,
    chance: float,
    at: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Posterior draws of the performance at the sizes `at`, a draw per row.

    The curve rises from chance to a ceiling, as `1 / (1 + (half / n) ** steepness)`: an inverse
    power law for large n, which is flat at first as feature selection is. The priors are uniform
    on the ceiling, on the steepness from 0.5 to 3, and on the logarithm of `half`.
    """
    ceiling = rng.uniform(0, 1 - chance, (_CANDIDATES, 1))
    steepness = rng.uniform(0.5, 3, (_CANDIDATES, 1))
    half = np.exp(rng.uniform(0, np.log(20 * sizes.max()), (_CANDIDATES, 1)))

    def curves(rows: slice | Floats, n: Floats) -> Floats:
        return np.asarray(chance + ceiling[rows] / (1 + (half[rows] / n) ** steepness[rows]))

    misfit = np.linalg.solve(
        np.linalg.cholesky(covariance), (curves(slice(None), sizes) - values).T
    )
    log_weights = -(misfit**2).sum(axis=0) / 2
    weights = np.exp(log_weights - log_weights.max())
    return curves(rng.choice(_CANDIDATES, _KEPT, p=weights / weights.sum()), at)
