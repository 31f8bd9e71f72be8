"""P-values from simulated draws."""

from collections.abc import Sequence

import numpy as np

from omicsieve.runtime.arrays import Bools, Floats


def monte_carlo_p(observed: float, draws: Floats | Sequence[float]) -> float:
    """One-sided, with the observed value as one more draw. A tie or a NaN counts against it."""
    return float((1 + _reached(observed, draws).sum()) / (1 + len(draws)))


def sequential_p(observed: float, draws: Sequence[float], enough: int) -> tuple[float, int | None]:
    """Besag and Clifford's (1991) p-value, and the number of draws at which `enough` had reached
    the observed value. If too few did, that is None, and the p-value is the usual one."""
    places = np.flatnonzero(_reached(observed, draws))
    if len(places) < enough:
        return monte_carlo_p(observed, draws), None
    used = int(places[enough - 1]) + 1
    return enough / used, used


def _reached(observed: float, draws: Floats | Sequence[float]) -> Bools:
    return ~(np.asarray(draws) < observed - 1e-12)
