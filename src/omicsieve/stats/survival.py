"""Survival curves, and the censoring weights that follow from them."""

import numpy as np

from omicsieve.runtime.arrays import Bools, Floats
from omicsieve.stats.intervals import Z


def risk_table(time: Floats, event: Bools) -> tuple[Floats, Floats, Floats]:
    """The distinct times, how many are followed up to each, and how many have the event there."""
    times, places, leaving = np.unique(time, return_inverse=True, return_counts=True)
    return times, 1.0 * leaving[::-1].cumsum()[::-1], 1.0 * np.bincount(places, event, len(times))


def kaplan_meier(time: Floats, event: Bools, others_first: bool = False) -> tuple[Floats, Floats]:
    """The distinct times, and the share without an event just after each.

    With `others_first`, those who leave without an event go before the events of the same time.
    """
    times, at_risk, events = risk_table(time, event)
    if others_first:
        at_risk = np.append(at_risk[1:], 0) + events
    return times, np.cumprod(1 - events / np.maximum(at_risk, 1))


def kaplan_meier_band(
    time: Floats, event: Bools, repeats: float = 1.0
) -> tuple[Floats, Floats, Floats, Floats]:
    """`kaplan_meier` with lower and upper 95% limits, from Greenwood's variance on the log-log
    scale. Each sample may be listed `repeats` times."""
    times, shares = kaplan_meier(time, event)
    _, at_risk, events = risk_table(time, event)
    variance = repeats * np.cumsum(events / (at_risk * np.maximum(at_risk - events, 1)))
    inside = (shares > 0) & (shares < 1)
    power = np.exp(Z * np.sqrt(variance) / -np.log(np.where(inside, shares, 0.5)))
    return times, shares, shares**power, shares ** (1 / power)


def uncensored_share(time: Floats, event: Bools, before: Floats) -> Floats:
    """The chance of still being followed just before each of the given times."""
    times, shares = kaplan_meier(time, ~event, others_first=True)
    return np.asarray(np.concatenate(([1.0], shares))[np.searchsorted(times, before)])
