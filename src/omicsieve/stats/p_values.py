"""P-values from simulated draws."""

from collections.abc import Sequence

import numpy as np

from omicsieve.runtime.arrays import Floats


def monte_carlo_p(observed: float, draws: Floats | Sequence[float]) -> float:
    """One-sided, with the observed value as one more draw. A tie or a NaN counts against it."""
    below = np.count_nonzero(np.asarray(draws) < observed - 1e-12)
    return float((1 + len(draws) - below) / (1 + len(draws)))
