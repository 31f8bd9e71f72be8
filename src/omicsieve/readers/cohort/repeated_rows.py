"""A sheet with several rows for a sample, as GDC writes one for each treatment."""

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cohort.follow_up import time_columns
from omicsieve.readers.cohort.selection import meets
from omicsieve.runtime.arrays import Objects


def merge_repeats(
    frame: pd.DataFrame,
    ids: Objects,
    id_column: str,
    name: str,
    options: ReadOptions,
    notes: list[str],
) -> pd.DataFrame:
    """Each id's first row gets what all its rows say. `ids` is empty for the rows not in use.

    A column in which they disagree is left out, unless it is in use, which is a fault.
    """
    chosen = np.ones(len(frame), np.bool_)
    for given, values in options.conditions(frame):
        for column in names.spelt(given, frame)[:1]:
            chosen &= meets(frame[column], values)
    # Of a sample's rows, those that `where` asks for speak for it.
    speaks = (ids != "") & (chosen | ~pd.Index(ids, dtype=object).isin(ids[chosen]))
    rows, keys = frame[speaks], ids[speaks]
    texts = pd.DataFrame({column: as_text(rows[column]) for column in rows}).replace("", None)
    differ = texts.apply(lambda column: column.str.casefold()).groupby(keys).nunique() > 1
    filters = {c for given, _ in options.conditions(frame) for c in names.spelt(given, frame)}
    roles = (options.outcome, options.event, options.group, options.batch)
    named = [*filter(None, roles), *options.covariate_names(frame)]
    used = {column for role in named for column in names.spelt(role, frame)}
    used |= set(time_columns(frame, options) or ())
    kinds = (names.PATIENT, *names.BATCHES, *([] if options.outcome else [names.OUTCOME]))
    used |= {column for column in frame if names.is_named(column, *kinds)}
    unsettled = [c for c in frame if c != id_column and differ[c].any()]
    for column in (column for column in unsettled if column in used):
        raise InputError(
            f"{name} has rows that differ for {listing(differ.index[differ[column]])} in "
            f"{id_column!r}, on {column!r}. Keep one row for each sample."
        )
    dropped = [column for column in unsettled if column not in filters]
    notes.append(
        f"{name} repeats some samples, whose rows were merged."
        + (f" They differ in {listing(dropped)}, which cannot be used." if dropped else "")
    )
    merged = rows.groupby(keys).first().reindex(ids).set_axis(frame.index)
    return merged.where(pd.Series(ids != "", frame.index), frame, axis=0).drop(columns=dropped)
