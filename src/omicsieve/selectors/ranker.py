"""What the eight classic rankers share: the classes, and views of the training values."""

from abc import ABC
from typing import NamedTuple

import numpy as np

from omicsieve.data.outcomes import CLASSES
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Ints
from omicsieve.selectors.base import Selector
from omicsieve.stats.columns import column_chunks
from omicsieve.steps.encode import Encode


class Ranker(Selector, ABC):
    """A selector that bins or scales each feature itself, and so needs no steps before it."""

    outcomes = CLASSES


class SortedColumns(NamedTuple):
    """A row per feature: its values in sample order, and the samples by rising value."""

    values: Array
    order: Array


class Encoded(NamedTuple):
    """Samples in rows. Column j stands for the feature `owners[j]`, and owners ascend."""

    values: Array
    owners: Ints


def class_codes(training: Training) -> Ints:
    """The classes present, numbered alphabetically, so that --positive changes no tie."""
    outcome = training.outcome
    alphabetical = np.argsort(np.argsort(outcome.levels))
    return np.unique(alphabetical[outcome.y], return_inverse=True)[1]


def _values(training: Training) -> Array:
    """Adjusting for covariates would turn level numbers and constants into noise."""
    if training.covariates is None:
        return training.matrix
    exempt = np.flatnonzero(training.features.categorical | training.constant)
    values = training.matrix.copy()
    values[:, exempt] = training.storage[np.ix_(training.rows, exempt)]
    return values


def sorted_columns(training: Training) -> SortedColumns:
    values = np.ascontiguousarray(training.shared(_values).T)
    order = np.empty(values.shape, np.int16 if training.n_samples < 1 << 15 else np.int32)
    for chunk in column_chunks(training.n_samples, training.n_features, 1 << 15):
        part = slice(chunk[0], chunk[-1] + 1)
        order[part] = values[part].argsort(axis=1)
    return SortedColumns(values, order)


def encoded(training: Training) -> Encoded:
    """The values, with indicators in place of each categorical feature."""
    values = training.shared(_values)
    if not training.features.categorical.any():
        return Encoded(values, np.arange(training.n_features))
    indicators = Encode().fit(training)
    return Encoded(indicators.apply(values, None), indicators.sources)
