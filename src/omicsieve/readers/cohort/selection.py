"""Which samples are used. Losing most of them, or a whole class, must be the user's choice."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.data.outcomes.classes import label_text
from omicsieve.errors import InputError, counted, listing, option, suggestion
from omicsieve.options.lists import split_cells
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.grid import where_text
from omicsieve.readers.table.sample_columns import as_numeric, merge_spellings
from omicsieve.runtime.arrays import Bools, Objects

_UNKNOWN = ("unknown", "notevaluated", "notreported", "notdone")
_MOST_NUMBERED_CLASSES = 10
_WHOLE_CLASS = 0.9  # The few that are left of a class beyond this share do not represent it.


def _lost_classes(labels: pd.Series, lost: Bools) -> list[str]:
    """The classes or statuses whose samples are all, or nearly all, lost."""
    if not lost.any():
        return []
    labels = as_numeric(labels)
    if labels.dtype.kind in "iuf" and labels.nunique() > _MOST_NUMBERED_CLASSES:
        return []
    texts = as_text(merge_spellings(labels, []))
    by_class = pd.Series(lost[texts != ""]).groupby(texts[texts != ""]).agg(["sum", "mean"])
    return list(by_class.index[(by_class["sum"] > 1) & (by_class["mean"] >= _WHOLE_CLASS)])


def meets(column: pd.Series, values: str | list[Any]) -> Bools:
    """Which samples have one of the values that `where` lists."""
    texts, numbers = pd.Series(as_text(column)), as_numeric(column)
    folded, met = texts.str.casefold(), np.zeros(len(column), np.bool_)
    if isinstance(values, str):
        values = split_cells(text := values) or [""]
        # A label may itself hold a comma.
        whole = folded.str.replace(", ", ",") == ",".join(values).casefold()
        if len(values) > 1 and '"' not in text and whole.any():
            return np.asarray(whole)
    for value in map(label_text, values):
        found = (folded == value.casefold()).to_numpy()
        if numbers.dtype.kind in "iuf":
            same_number = numbers == pd.to_numeric(value, errors="coerce")
            found = found | same_number.fillna(False).to_numpy(bool)
        if not found.any():
            choices = suggestion(value, texts[texts != ""].unique())
            raise InputError(
                f"{option('where')}: no sample has {value!r} in {column.name!r}. {choices}",
                about="where",
            )
        met |= found
    return met


def usable_samples(
    outcome: pd.DataFrame, chosen: Bools, has_values: Bools, notes: list[str]
) -> Bools:
    """Which of the chosen samples have measurements and an outcome."""
    kept = chosen & has_values
    causes, labels = {"without any measurement": chosen & ~has_values}, None
    for role, name in zip(("outcome", "event"), outcome if kept.any() else (), strict=False):
        labels = outcome_labels(outcome[name][chosen]).reindex(outcome.index)
        lacking = causes[f"without a value of {name!r}"] = kept & labels.isna().to_numpy()
        if not (kept := kept & ~lacking).any():
            raise InputError(f"{name!r} is empty for every sample. Check the sheet.", about=role)
        if not lacking.any():
            continue
        if role == "event" and lacking.sum() > 1 and labels[kept].nunique() == 1:
            raise InputError(
                f"{name!r} is {as_text(labels[kept])[0]!r} or empty, so only samples with that "
                f"status would be left. Fill in the status of {listing(outcome.index[lacking])}, "
                f"or choose the others with {option('where')}.",
                about=role,
            )
        notes.append(
            f"{counted(int(lacking.sum()), 'sample')} without a value of {name!r} left out: "
            f"{listing(outcome.index[lacking])}."
        )
    _check_losses(causes, chosen, labels)
    return kept


def check_unpaired(
    sheet: pd.DataFrame, paired: Bools, unknown: Objects, options: ReadOptions
) -> None:
    """Where both the sheet and the data (`unknown`) have ids without a partner, they are misspelt
    rather than a chosen subset. `sheet` is indexed by sample id."""
    chosen = np.ones(len(sheet), np.bool_)
    for name, values in options.conditions(sheet):
        for column in names.spelt(name, sheet)[:1]:
            chosen &= meets(sheet[column], values)
    if not len(unknown) or not (unpaired := chosen & ~paired).any():
        return
    loss = ""
    for name in names.spelt(options.event or options.outcome or "", sheet)[:1]:
        if classes := _lost_classes(outcome_labels(sheet[name][chosen]), unpaired[chosen]):
            loss = f"The samples with {listing(classes)} in {name!r}"
    if len(unknown) > paired.sum():
        loss = f"{len(unknown):,} of {counted(len(unknown) + int(paired.sum()), 'sample')}"
    if loss:
        raise InputError(
            f"{loss} would be left out, because their ids do not match. Only the data has "
            f"{listing(unknown, 3)}, and only the sample sheet has "
            f"{listing(sheet.index[unpaired], 3)}. Use the same ids in both; for a subset, remove "
            "the sheet's other rows."
        )


def outcome_labels(column: pd.Series) -> pd.Series:
    """With NaN where there is no outcome. "unknown" is a class only if no two others are."""
    lacking = as_numeric(column).isna().to_numpy()
    unknown = where_text(as_text(column), lambda text: names.fold(text) in _UNKNOWN)
    return column.mask(lacking | (unknown & (column[~unknown].nunique() > 1)))


def _check_losses(causes: Mapping[str, Bools], chosen: Bools, labels: pd.Series | None) -> None:
    """`causes` marks, among the `chosen` samples, those left out for each cause."""
    lost = np.logical_or.reduce([np.zeros_like(chosen), *causes.values()])[chosen]
    why = ", ".join(f"{mask.sum():,} {cause}" for cause, mask in causes.items() if mask.any())
    if labels is not None and (classes := _lost_classes(labels[chosen], lost)):
        raise InputError(
            f"The samples with {listing(classes)} in {labels.name!r} would be left out ({why}). "
            "Fill in what they lack: a survival time is the last follow-up for those without the "
            f"event. To do without them, choose the others with {option('where')}.",
            about="outcome",
        )
    if 2 * lost.sum() > len(lost):
        raise InputError(
            f"{lost.sum():,} of {counted(len(lost), 'sample')} would be left out ({why}). Fill in "
            f"what they lack. To do without them, choose the others with {option('where')}, or "
            "give a sample sheet of those alone.",
            about="data" if labels is None else "outcome",
        )
