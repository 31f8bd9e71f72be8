"""Stops a run that would lose most samples, or a whole class, unless the user chose that."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, counted, listing
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.table.sample_columns import in_one_case, with_numbers
from omicsieve.runtime.arrays import Bools

_MOST_NUMBERED_CLASSES = 10
_WHOLE_CLASS = 0.9  # The few that are left of a class beyond this share do not represent it.


def lost_classes(labels: pd.Series, lost: Bools) -> list[str]:
    """The classes or statuses whose samples are all, or nearly all, lost."""
    labels = with_numbers(labels)
    if labels.dtype.kind in "iuf" and labels.nunique() > _MOST_NUMBERED_CLASSES:
        return []
    texts = as_text(in_one_case(labels, []))
    by_class = pd.Series(lost[texts != ""]).groupby(texts[texts != ""]).agg(["sum", "mean"])
    return list(by_class.index[(by_class["sum"] > 1) & (by_class["mean"] >= _WHOLE_CLASS)])


def check_losses(causes: Mapping[str, Bools], chosen: Bools, labels: pd.Series | None) -> None:
    """`causes` marks, among the `chosen` samples, those left out for each cause."""
    lost = np.logical_or.reduce([np.zeros_like(chosen), *causes.values()])[chosen]
    why = ", ".join(f"{mask.sum():,} {cause}" for cause, mask in causes.items() if mask.any())
    if labels is not None and (classes := lost_classes(labels[chosen], lost)):
        raise InputError(
            f"The samples with {listing(classes)} in {labels.name!r} would be left out ({why}). "
            "Fill in what they lack: a survival time is the last follow-up for those without the "
            "event. To do without them, choose the others with --where."
        )
    if 2 * lost.sum() > len(lost):
        raise InputError(
            f"{lost.sum():,} of {counted(len(lost), 'sample')} would be left out ({why}). Fill in "
            "what they lack. To do without them, choose the others with --where, or give a sample "
            "sheet of those alone."
        )
