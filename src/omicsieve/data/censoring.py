"""Cells that lie beyond what an assay can measure, kept apart from those that are missing.

Such a cell is a NaN with a mark in its spare bits, which copies and a change of precision keep.
Code that does not ask takes it for missing. The feature detail `censored` is set if any is.
"""

import numpy as np

from omicsieve.data.features import Features
from omicsieve.runtime.arrays import Array, Bools

NOT_DETECTED, TOO_HIGH = np.array([0x7FE00000, 0x7FD00000], np.uint32).view(np.float32)


def are(values: Array, kind: np.float32) -> Bools:
    """Which cells are of that kind, whatever their sign."""
    bits = np.dtype(f"u{values.itemsize}")
    mark = np.array(kind, values.dtype).view(bits)
    return np.asarray(values.view(bits) & (np.iinfo(bits).max >> 1) == mark)


def are_censored(values: Array) -> Bools:
    return are(values, NOT_DETECTED) | are(values, TOO_HIGH)


def with_censoring(features: Features, values: Array) -> Features:
    """With the detail `censored`, if any of their values is."""
    if not (censored := are_censored(values).any(axis=0)).any():
        return features
    return features.with_detail("censored", censored.astype(object))
