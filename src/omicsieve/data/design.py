"""The check, before any work, that a cohort's design can support an analysis."""

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, listing, option


def require_design(cohort: Cohort, folds: int) -> None:
    """Refuses a cohort that cannot be split into this many independent folds, each with different
    outcomes, or whose result would rest mostly on one patient or group."""
    if cohort.has_outcome:
        cohort.outcome.most_folds(cohort.units, folds)
    largest = np.flatnonzero(cohort.units == np.bincount(cohort.units).argmax())
    if len(largest) <= max(len(cohort) / 2, 1):
        return
    share = f"{len(largest)} of the {len(cohort)} samples ({listing(cohort.sample_ids[largest])})"
    groups = cohort.groups
    if groups is not None and len(np.unique(groups.codes[largest])) == 1:
        raise InputError(
            f"One group of {groups.name!r} holds {share}, so the result would rest mostly on it. "
            f"Check that {option('group')} names the patient, and that unknown patients do not "
            f"share a label. Name a site or a run with {option('batch')} instead.",
            about="group",
        )
    raise InputError(
        f"{share} are exact copies of each other, or in one group with such copies, so the result "
        "would rest mostly on them. Keep one sample of each set of copies."
    )
