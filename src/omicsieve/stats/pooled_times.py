"""Times that describe a cohort's follow-up and belong to no one patient, for a model's file."""

import numpy as np

from omicsieve.runtime.arrays import Bools, Floats, Ints

_POOL = 5  # patients


def pooled_times(time: Floats, event: Bools, units: Ints) -> Floats:
    """The mean of each five successive event times, and that of the five longest follow-ups.
    A patient counts once, with their first sample."""
    first = np.unique(units, return_index=True)[1]
    events = np.sort(time[first][event[first]])
    pools = [*np.array_split(events, max(len(events) // _POOL, 1)), np.sort(time[first])[-_POOL:]]
    # Rounding may put the mean of equal times just before them, where their events do not count.
    return np.unique([np.clip(pool.mean(), pool[0], pool[-1]) for pool in pools if len(pool)])


def round_median(times: Floats) -> float:
    """The median to two significant digits, or to as many as keep it between the quartiles."""
    low, median, high = np.quantile(times, [0.25, 0.5, 0.75])
    rounded = (float(f"{median:.{digits}g}") for digits in range(2, 18))
    return next(time for time in rounded if low <= time <= high)
