"""An instrument's drift, from repeated runs of one pooled sample (Dunn and others 2011)."""

import numpy as np

from omicsieve.runtime.arrays import Bools, Floats

_FEWEST_RUNS = 5
# The kernel's width as a share of the batch, from a straight line to a supple curve.
_WIDTHS = (10.0, 0.25, 0.1)
_GAIN = 0.8  # A suppler curve must bring the held-out error down to this share.


def drift(order: Floats, logs: Floats, at: Floats) -> tuple[Floats, Floats]:
    """Each feature's expected value at the places `at`, and the runs' held-out residuals.

    `logs` has a row for each run of the pool, at the places `order`. For each feature, leaving one
    run out chooses between a constant and local linear fits. Beyond the runs, the curve is level.
    """
    known = ~np.isnan(logs)
    count, values = known.sum(axis=0), np.where(known, logs, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        fitted = np.tile(values.sum(axis=0) / count, (len(at), 1))
        residuals = logs - (values.sum(axis=0) - values) / np.where(count > 1, count - 1, np.nan)
    if len(order) < _FEWEST_RUNS or not (span := np.ptp(order)):
        return fitted, residuals
    places, at = order / span, np.clip(at, order.min(), order.max()) / span
    for width in _WIDTHS:
        own = logs - _local_line(places, values, known, places, width, leave_out=True)
        better = np.nansum(own**2, axis=0) < _GAIN * np.nansum(residuals**2, axis=0)
        better &= count >= _FEWEST_RUNS
        residuals[:, better] = own[:, better]
        fitted[:, better] = _local_line(places, values[:, better], known[:, better], at, width)
    return fitted, residuals


def _local_line(
    places: Floats, values: Floats, known: Bools, at: Floats, width: float, leave_out: bool = False
) -> Floats:
    distances = places - at[:, None]
    weights = np.exp(-0.5 * (distances / width) ** 2) + 1e-9
    if leave_out:
        np.fill_diagonal(weights, 0)
    s0, s1, s2 = ((weights * distances**power) @ known for power in range(3))
    t0, t1 = ((weights * distances**power) @ values for power in range(2))
    s2 += 1e-6 * s0  # keeps the slope finite where one run has all the weight
    return np.asarray((s2 * t0 - s1 * t1) / np.maximum(s0 * s2 - s1**2, 1e-300))
