"""Whether a cohort's batches leave differences in the outcome to learn from."""

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.runtime.arrays import Ints
from omicsieve.stats.batches import within_batches

# The share of the outcome's variance that batches explain.
_INSEPARABLE = 0.9


def inseparable_from_batch(cohort: Cohort) -> bool:
    if cohort.batches is None:
        return False
    targets, batches = cohort.outcome.targets, cohort.batches.codes
    spare = max(len(cohort) - len(np.unique(batches)), 1)
    within = (within_batches(targets, batches) ** 2).sum() / spare
    return bool(within <= (1 - _INSEPARABLE) * targets.var(axis=0, ddof=1).sum())


def comparable_batches(cohort: Cohort) -> Ints | None:
    """Each sample's batch, if there are several and outcomes can be compared within them."""
    if cohort.batches is None or np.ptp(cohort.batches.codes) == 0:
        return None
    return None if inseparable_from_batch(cohort) else cohort.batches.codes
