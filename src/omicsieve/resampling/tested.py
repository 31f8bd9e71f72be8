"""Splits with the predictions for their test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from omicsieve.data.outcomes import Predictions
from omicsieve.resampling.splitters import Split
from omicsieve.runtime.arrays import Bools, Ints


@dataclass(frozen=True)
class Tested:
    """A split with the predictions for its test rows."""

    split: Split
    predictions: Predictions


def on_all_rows(predictions: Predictions) -> list[Tested]:
    """A locked model's predictions for a whole cohort."""
    return [
        Tested(Split(np.empty(0, np.int64), np.arange(len(predictions.calls)), 0, 0), predictions)
    ]


def stacked(tested: Sequence[Tested]) -> tuple[Ints, Predictions]:
    rows = np.concatenate([one.split.test for one in tested])
    return rows, Predictions.join([one.predictions for one in tested])


def out_of_fold(tested: Sequence[Tested]) -> list[Tested]:
    return [one for one in tested if one.split.use == "all"]


def restricted(tested: Sequence[Tested], wanted: Bools) -> list[Tested]:
    """The same splits, tested on some of the cohort's samples only."""
    kept = [np.flatnonzero(wanted[one.split.test]) for one in tested]
    return [
        Tested(replace(one.split, test=one.split.test[rows]), one.predictions.take(rows))
        for one, rows in zip(tested, kept, strict=True)
        if len(rows)
    ]
