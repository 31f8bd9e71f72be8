"""Spots replicates that no group keeps in one fold."""

import numpy as np
import pandas as pd

from omicsieve.data.cohort import Cohort
from omicsieve.data.sampling import evenly
from omicsieve.errors import listing, option
from omicsieve.runtime.arrays import Array, Ints
from omicsieve.stats.columns import centre_and_scale, standardise

_MOST_REPLICATES = 24
_MOST_PROBES = 500
_LEAST_EXCESS = 4


def replicate_warnings(cohort: Cohort, values: Array) -> list[str]:
    """Small sets of samples, by a sheet column or by the stem of their ids, in which samples
    find their nearest neighbour far more often than by chance. `values` are their features."""
    probes = evenly(len(values), _MOST_PROBES)
    scores = standardise(values, *centre_and_scale(values), 3.0)
    distances = (scores**2).sum(axis=1) - 2 * scores[probes] @ scores.T
    distances[np.arange(len(probes)), probes] = np.inf
    neighbours = distances.argmin(axis=1)
    stems = pd.Series(cohort.sample_ids).str.replace(r"[\W_]+[^\W_]+$", "", regex=True)
    columns = cohort.samples.drop(columns=list(cohort.outcome.table()), errors="ignore")
    sets = {name: _codes(labels) for name, labels in (*columns.items(), (None, stems))}
    excess = {name: _excess(cohort, codes, probes, neighbours) for name, codes in sets.items()}
    if excess[name := max(excess, key=excess.__getitem__)] < _LEAST_EXCESS:
        return []
    example = listing(cohort.sample_ids[sets[name] == np.bincount(sets[name]).argmax()], 3)
    remedy = f"Run again with {option('group', name)}."
    if name is None:
        remedy = (
            f"Add a column with the patient or specimen to the sample sheet, for {option('group')}."
        )
    return [
        f"Spectra such as {example} look like replicates, but may fall into different folds, "
        f"which makes the estimate too high. {remedy}"
    ]


def _codes(labels: pd.Series) -> Ints:
    """A sample without a label is a set of its own."""
    codes = pd.factorize(labels)[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def _excess(cohort: Cohort, codes: Ints, probes: Ints, neighbours: Ints) -> float:
    """Neighbours within a set but in different units, in standard deviations above chance."""
    sizes, strata = np.bincount(codes), cohort.outcome.strata
    if sizes.max() > _MOST_REPLICATES or (pd.Series(strata).groupby(codes).nunique() > 1).any():
        return 0.0
    # Samples of one class are alike too, so chance is a neighbour from anywhere in the class.
    chance = ((sizes[codes] - 1) / np.maximum(np.bincount(strata)[strata] - 1, 1))[probes].sum()
    apart = cohort.units[probes] != cohort.units[neighbours]
    found = np.count_nonzero((codes[probes] == codes[neighbours]) & apart)
    # Neighbours are often mutual, which doubles the variance of the count.
    return float((found - chance) / np.sqrt(2 * chance + 1))
