"""Splits that the user supplies."""

import re
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, listing, option, suggestion
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cohort.sheet import match_rows, read_sheet
from omicsieve.readers.table.sample_columns import as_numeric, merge_spellings
from omicsieve.resampling.splitters import SPLITTERS, Split, Splitter, fold_splits
from omicsieve.runtime.progress import note

_TRAIN = ("train", "training", "discovery")
_TEST = ("test", "testing", "validation", "holdout")
_FOLD = re.compile(rf"(fold|split|cv|k)?[ _-]?\d+(\.0)?|{'|'.join(_TRAIN + _TEST)}")


@SPLITTERS.register
class OwnSplits(Splitter):
    """From the file at `path`, with sample ids and a column per repeat, or from one `column` of
    the sample sheet. A column names each sample's test fold, or says train or test."""

    name = "splits"
    title = "the user's own splits"

    path: str | None = None
    column: str | None = None

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.path is None and self.column is None:
            raise ValueError("give the path of a file of splits, or a column of the sample sheet")
        return self

    def describe(self) -> str:
        return self.title

    def splits(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        table = cohort.samples if self.path is None else _read(self.path, cohort)
        if self.column is not None:
            if self.column not in table:
                raise InputError(
                    f"There is no column {self.column!r} of splits. "
                    f"{suggestion(self.column, table)}"
                )
            table = table[[self.column]]
        if table.shape[1] == 0:
            raise InputError(
                f"{self.path} has only sample ids. Add a column of folds for each repeat."
            )
        others = [name for name in table if _are_folds(table[name]).mean() < 0.5]
        if 0 < len(others) < table.shape[1]:
            note(f"Not folds, and so not used as splits: {listing(others)}.")
            table = table.drop(columns=others)
        splits = [split for n, name in enumerate(table) for split in _of_column(table[name], n)]
        for split in splits:
            straddling = np.isin(cohort.units[split.test], cohort.units[split.train])
            if straddling.any():
                raise InputError(
                    f"The splits put {listing(cohort.sample_ids[split.test[straddling]])} in a "
                    "test set while the same group, or an exact copy, is in training. Keep each "
                    f"group in one fold, or use {option('group', 'none')} if the samples are "
                    "independent.",
                    about="group",
                )
        return splits


def _read(path: str, cohort: Cohort) -> pd.DataFrame:
    sheet = read_sheet(path)
    every_column = ReadOptions(covariates=list(sheet.frame))  # repeated rows must agree in each
    sheet, rows, ids = match_rows(sheet, [cohort.sample_ids], False, every_column, [])
    table = sheet.frame.drop(columns=ids or []).apply(as_numeric).reset_index(drop=True)
    return table.reindex(rows).set_axis(cohort.sample_ids)


def _words(column: pd.Series) -> pd.Series:
    return merge_spellings(column.astype(str).str.strip(), []).str.casefold().str.rstrip(".")


def _are_folds(column: pd.Series) -> pd.Series:
    return _words(column).str.fullmatch(_FOLD)


def _of_column(column: pd.Series, repeat: int) -> list[Split]:
    if column.isna().any():
        raise InputError(
            f"The splits in {column.name!r} give no fold for "
            f"{listing(column.index[column.isna()])}. "
            "Give each sample one, or leave those samples out."
        )
    words, folds = _words(column), _are_folds(column)
    if 0.5 <= folds.mean() < 1:
        raise InputError(
            f"The splits in {column.name!r} give {listing(column[~folds].unique())} for "
            f"{listing(column.index[~folds])}. Give a fold's number, or train or test."
        )
    if words.nunique() < 2:
        raise InputError(f"The splits in {column.name!r} have one fold only. Give two or more.")
    if words.isin(_TRAIN + _TEST).all():
        is_test = words.isin(_TEST).to_numpy()
        if is_test.all() or not is_test.any():
            raise InputError(
                f"The splits in {column.name!r} hold only {listing(column.unique())}. They need "
                "both train and test samples."
            )
        return [Split(np.flatnonzero(~is_test), np.flatnonzero(is_test), repeat, 0)]
    return fold_splits(
        pd.factorize(words if column.dtype == object else column, sort=True)[0], repeat
    )
