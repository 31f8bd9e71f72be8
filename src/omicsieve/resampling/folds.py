"""Stratified folds that keep each unit (a patient, or exact copies) whole."""

import numpy as np

from omicsieve.data.outcomes import Outcome
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.kernels import kernel
from omicsieve.stats.batches import within_batches


def unit_numbers(units: Ints) -> Ints:
    """Units numbered from 0 in order of appearance, so that their names change nothing."""
    seen: dict[int, int] = {}
    return np.array([seen.setdefault(unit, len(seen)) for unit in units.tolist()], dtype=np.int64)


def unit_strata(strata: Ints, units: Ints) -> tuple[Ints, Ints]:
    """Each sample's unit number, and for each unit a number for the set of strata that it holds."""
    numbers = unit_numbers(units)
    held = np.zeros((numbers.max() + 1, strata.max() + 1), np.bool_)
    held[numbers, strata] = True
    return numbers, np.unique(held, axis=0, return_inverse=True)[1].ravel()


def assign_folds(outcome: Outcome, units: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Each sample's fold. There are fewer than `count` folds if a class could not reach all."""
    count = max(min(count, outcome.most_folds(units, 0)), 2)
    return balanced_parts(outcome.strata, units, np.ones(count), rng)


def holdout(
    outcome: Outcome, units: Ints, share: float, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Training rows, and about `share` of the rows for testing. Each side gets every stratum."""
    parts = balanced_parts(outcome.strata, units, np.array([1 - share, share]), rng)
    return np.flatnonzero(parts == 0), np.flatnonzero(parts == 1)


def balanced_parts(strata: Ints, units: Ints, shares: Floats, rng: np.random.Generator) -> Ints:
    """Deal whole units to parts of the given relative sizes, each stratum in proportion."""
    numbers = unit_numbers(units)
    holdings = np.zeros((numbers.max() + 1, strata.max() + 1))
    np.add.at(holdings, (numbers, strata), 1)
    sizes = holdings.sum(axis=1)
    # The rarest stratum goes first. Units of unequal size come in any order, since an order by
    # size would make every repeat the same.
    weight = (holdings / np.maximum(holdings.sum(axis=0), 1)).max(axis=1)
    keys = [rng.random(len(sizes)), holdings.argmax(axis=1), -weight]
    order = np.lexsort(keys if (sizes == 1).all() else keys[:1])
    return _deal(holdings, order, shares / shares.sum())[numbers]


@kernel
def _deal(holdings: Floats, order: Ints, shares: Floats) -> Ints:
    units, strata = holdings.shape
    parts, held = np.empty(units, np.int64), np.zeros((len(shares), strata))
    sizes, totals = np.zeros(len(shares)), np.empty(strata)
    totals.fill(1e-9)
    for unit in range(units):
        for stratum in range(strata):
            totals[stratum] += holdings[unit, stratum]
    for unit in order:
        best, least = 0, np.inf
        for part in range(len(shares)):
            crowding = 1e-9 * sizes[part] / shares[part]
            for stratum in range(strata):
                own = holdings[unit, stratum] / totals[stratum]
                if own > 0 and held[part, stratum] == 0:
                    crowding -= 1e3 * own
                crowding += own * (held[part, stratum] + holdings[unit, stratum] / 2) / shares[part]
            if crowding < least:
                best, least = part, crowding
        parts[unit] = best
        for stratum in range(strata):
            held[best, stratum] += holdings[unit, stratum]
            sizes[best] += holdings[unit, stratum]
    return parts


def draw_units(units: Ints, rng: np.random.Generator) -> Ints:
    """How often each sample is drawn, in as many draws of whole units as there are units."""
    distinct, places = np.unique(units, return_inverse=True)
    drawn = rng.integers(len(distinct), size=len(distinct))
    return np.bincount(drawn, minlength=len(distinct))[places]


def batch_folds(outcome: Outcome, units: Ints, batches: Ints, count: int) -> Ints | None:
    """Folds of whole batches, each with outcomes to compare. None if one would hold most of
    those, or if patients link the batches."""
    numbers = np.unique(batches, return_inverse=True)[1]
    if len(np.unique(units * (numbers.max() + 1) + numbers)) > len(np.unique(units)):
        return None
    information = np.bincount(numbers, (within_batches(outcome.targets, batches) ** 2).sum(axis=1))
    held = np.zeros(max(min(count, int((information > 1e-9).sum())), 1))
    folds = np.empty(len(information), np.int64)
    for number in np.argsort(-information, kind="stable"):
        folds[number] = held.argmin()
        held[folds[number]] += information[number]
    return folds[numbers] if held.max() <= 0.75 * held.sum() else None
