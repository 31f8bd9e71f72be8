"""Columns that a study names after the cohort was read, such as an existing score."""

from typing import Any

import numpy as np
import pandas as pd

from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cohort.missing_codes import columns_without_codes
from omicsieve.readers.table.sample_columns import as_numeric, merge_spellings


def known_columns(cohort: Cohort) -> pd.DataFrame:
    """The sample sheet, with the covariates and the batch even if they did not come from it."""
    sheet = cohort.samples.rename(columns=str)
    given = (
        {} if cohort.covariates is None else dict(cohort.covariates.to_frame(sheet.index).items())
    )
    if cohort.batches is not None:
        given[cohort.batches.name] = pd.Series(cohort.batches.labels, sheet.index)
    return sheet.assign(**{str(name): one for name, one in given.items() if name not in sheet})


def named_column(cohort: Cohort, name: str, keyword: str, missing: Any = None) -> pd.Series:
    """A column of the sheet or else a feature, by row number, with NaN for a gap."""
    sheet = known_columns(cohort)
    if not names.spelt(name, sheet):
        for block in (block for block in cohort.blocks if block.is_table):
            features = block.features
            found = np.flatnonzero((features.ids == name) | (features.labels == name))
            if len(found) == 1:
                values = block.to_frame(pd.RangeIndex(len(cohort)), found).iloc[:, 0]
                return values.where(block.measured).rename(name)
    name = names.find_column(name, sheet, keyword)
    if name in cohort.outcome.table():
        raise InputError(
            f"{name!r} is the outcome. Name another column with {option(keyword)}.", about=keyword
        )
    sheet = columns_without_codes(sheet[[name]], [name], ReadOptions(missing=missing), [])
    return merge_spellings(as_numeric(sheet[name]), []).reset_index(drop=True)
