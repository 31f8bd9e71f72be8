"""Reads a form's files as the command would, for the form's lists and its messages.

Run as a module, it answers each line of `Inputs` on stdin with a line of `Survey`.
"""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.api.model import SignatureModel, load_model
from omicsieve.app.arguments import Inputs
from omicsieve.app.form_options import as_label, options_of
from omicsieve.app.identity import Identity, outcome_digests, sample_digests
from omicsieve.data.cohort import Cohort
from omicsieve.data.design import require_design
from omicsieve.errors import InputError, counted, listing, worded
from omicsieve.options.reading import ReadOptions
from omicsieve.protocol.matching import input_ids, match
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.workbook import WORKBOOK_SUFFIXES
from omicsieve.readers.cohort.assemble import read_cohort
from omicsieve.readers.cohort.feature_lists import Annotation
from omicsieve.readers.cohort.sheet import read_sheet
from omicsieve.studies.inspect import account

MOST_LEVELS = 40
# Of a wide table, the features at either end are offered: that is where a numeric outcome stands.
_END_FEATURES = 100
_WITH_MODEL = ("predict", "validate")
_FILE_OPTIONS = ("samples", "assay", "layout")


class Column(BaseModel):
    levels: dict[str, int] = {}  # the samples with each value, if the values are few
    about: str = ""
    is_feature: bool = False


class Survey(BaseModel):
    account: list[str] = []
    columns: dict[str, Column] = {}
    features: list[str] = []
    worksheets: dict[str, list[str]] = {}  # by upload
    model: list[str] = []
    outcome: list[str] = []  # the columns in use, whether chosen or stated by a file
    identity: Identity | None = None
    problems: dict[str, str] = {}  # by field


def survey(inputs: Inputs) -> Survey:
    found = Survey(worksheets=_worksheets(inputs.paths))

    def attempt(field: str, read: Callable[[str], Any], path: str | None) -> Any:
        try:
            return read(path) if path else None
        except InputError as error:
            found.problems[field] = str(error)
            return None

    model: SignatureModel | None = attempt("model", load_model, inputs.model)
    sheet = attempt("samples", read_sheet, inputs.reading.get("samples"))
    attempt("annotation", Annotation, inputs.reading.get("annotation"))
    if model is not None:
        markers = counted(len(model.signature), "marker")
        found.model = [f"{markers}: {listing(model.signature, 20)}.", *model.stored.about]
    if sheet is not None:
        found.columns = _columns(sheet.frame)
    if inputs.data and not found.problems and (model or inputs.study not in _WITH_MODEL):
        _read_data(found, inputs, model)
    return found


@dataclass(frozen=True)
class _Outline:
    """What the form needs of a cohort. It is kept between requests, and the measurements not."""

    samples: pd.DataFrame
    columns: dict[str, Column]
    features: list[str]
    digests: frozenset[str]


def _read_data(found: Survey, inputs: Inputs, model: SignatureModel | None) -> None:
    known = input_ids(model.stored.model) if model else frozenset()
    variables = inputs.study == "causal"
    files = {name: value for name, value in inputs.reading.items() if name in _FILE_OPTIONS}
    reading, whole = dict(inputs.reading), None
    with suppress(InputError):  # The outcome's name may yet show the table's orientation.
        whole = _unfiltered(tuple(inputs.data), known, variables, **files)
        found.columns, found.features = whole.columns, whole.features
    if model and inputs.study == "validate" and "outcome" not in reading:
        reading = dict(zip(("outcome", "event"), model.stored.outcome, strict=False)) | reading
    try:
        cohort = read_cohort(inputs.data, ReadOptions(known, variables, **reading))
        found.account = account(cohort)
        if model is not None:
            matched = match(model.stored, cohort, inputs.standardise)
            if inputs.study == "predict":
                matched.require_scale()
            found.account += matched.cohort.notes[len(cohort.notes) :]
        elif cohort.has_outcome and inputs.study != "causal":
            require_design(cohort, 2)
    except InputError as error:
        found.problems[_field(error, inputs.study, readable=whole is not None)] = str(error)
        return
    whole = whole or _outline(cohort, with_features="samples" not in files)
    found.columns, found.features = whole.columns, whole.features
    found.outcome = list(cohort.outcome.table()) if cohort.has_outcome else []
    if model is None:
        name = next(iter(found.outcome), "")
        values = whole.samples.get(name, cohort.samples.get(name))
        found.identity = Identity(samples=whole.digests, outcome=outcome_digests(name, values))


@lru_cache(maxsize=8)
def _unfiltered(
    data: tuple[str, ...], known: frozenset[str], variables: bool, **files: str
) -> _Outline:
    """An upload never changes once it can be read, so its path stands for its content."""
    options = ReadOptions(known, variables, group="none", batch="none", **files)
    return _outline(read_cohort(data, options), with_features=options.samples is None)


def _outline(cohort: Cohort, with_features: bool) -> _Outline:
    columns, features = _columns(cohort.samples), list[str]()
    for block in (block for block in cohort.blocks if block.is_table):
        every = np.arange(len(block.features))
        ends = np.union1d(every[:_END_FEATURES], every[-_END_FEATURES:])
        features += list(block.features.ids[ends])
        if with_features and block.holds_numbers:
            for name, column in _columns(block.to_frame(cohort.sample_ids, ends)).items():
                columns.setdefault(name, column.model_copy(update={"is_feature": True}))
    return _Outline(cohort.samples, columns, features, sample_digests(cohort))


def _worksheets(paths: dict[str, str]) -> dict[str, list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    names = {}
    for upload, path in paths.items():
        if path.endswith(WORKBOOK_SUFFIXES):
            with suppress(CalamineError, OSError), CalamineWorkbook.from_path(path) as book:
                names[upload] = book.sheet_names
    return names


def _columns(frame: pd.DataFrame) -> dict[str, Column]:
    columns = {}
    for name, values in frame.items():
        counts = pd.Series(as_text(values.dropna())).value_counts().drop("", errors="ignore")
        levels = {str(level): int(count) for level, count in counts.items()}
        few = ", ".join(f"{level}: {count}" for level, count in list(levels.items())[:3])
        about = few if 0 < len(levels) <= 3 else counted(len(levels), "different value")
        listed = dict(sorted(levels.items())) if len(levels) <= MOST_LEVELS else {}
        columns[str(name)] = Column(levels=listed, about=about)
    return columns


def _field(error: InputError, study: str, readable: bool) -> str:
    """Where to show the error. If even the whole table is unreadable, no column is at fault."""
    if error.about not in options_of(study) or error.about == "assay":
        return "data"
    return error.about if readable or error.about in _FILE_OPTIONS else "data"


if __name__ == "__main__":
    for line in sys.stdin:
        with redirect_stdout(sys.stderr):
            answer = worded(as_label, survey, Inputs.model_validate_json(line))
        print(answer.model_dump_json(), flush=True)
