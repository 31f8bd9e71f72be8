"""Reads a form's files as the command would, for the form's lists and its messages.

Run as a module, it answers each line of `Inputs` on stdin with a line of `Survey`, and each list
of paths with their roles.
"""

import json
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
from omicsieve.app.checks import check_study
from omicsieve.app.file_roles import roles_of
from omicsieve.app.form_options import NEED_AN_OUTCOME, as_label, form_of, options_of
from omicsieve.app.identity import Identity, outcome_digests, sample_digests
from omicsieve.data.cohort import Cohort
from omicsieve.data.design import require_design
from omicsieve.errors import InputError, counted, errors_about, listing, worded
from omicsieve.options.lists import as_list
from omicsieve.options.reading import ReadOptions
from omicsieve.protocol.matching import input_ids, match
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.workbook import WORKBOOK_SUFFIXES
from omicsieve.readers.cohort.assemble import read_cohort
from omicsieve.readers.cohort.feature_lists import Annotation
from omicsieve.readers.cohort.follow_up import own_status, status_columns
from omicsieve.readers.cohort.published import Signature, is_signature, read_signature
from omicsieve.readers.cohort.sheet import read_sheet
from omicsieve.studies.inspect import account

MOST_LEVELS = 40
# Of a wide table, the features at either end are offered: that is where a numeric outcome stands.
_END_FEATURES = 100
_FILE_OPTIONS = ("samples", "annotation", "assay", "layout")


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
    warning: str = ""  # about the model
    status: str = ""  # the column that was taken as the status of a survival time
    outcome: list[str] = []  # the columns in use, whether chosen or stated by a file
    identity: Identity | None = None
    problems: dict[str, str] = {}  # by field


def survey(inputs: Inputs) -> Survey:
    found = Survey(worksheets=_worksheets(inputs.paths))

    def attempt(field: str, read: Callable[[str], Any], paths: str | list[str] | None) -> list[Any]:
        try:
            return [read(path) for path in as_list(paths or [])]
        except InputError as error:
            found.problems[field] = str(error)
            return []

    model = next(iter(attempt("model", _read_model, inputs.model)), None)
    for sheet in attempt("samples", read_sheet, inputs.reading.get("samples")):
        found.columns = _columns(sheet.frame) | found.columns
    attempt("annotation", Annotation, inputs.reading.get("annotation"))
    if isinstance(model, SignatureModel):
        markers = counted(len(model.signature), "marker")
        found.model = [f"{markers}: {listing(model.signature, 20)}.", *model.stored.about]
        found.warning = model.stored.warning
    elif model is not None:
        features = counted(len(model.weights), "weighted feature")
        found.model = [f"A published signature of {features}: {listing(model.weights, 20)}."]
        if inputs.study == "recalibrate":
            found.problems["model"] = "A signature has no scale to adapt. Give a model.json."
    if inputs.data and not found.problems and (model or form_of(inputs.study) == "analyse"):
        _read_data(found, inputs, model)
    return found


def _read_model(path: str) -> SignatureModel | Signature:
    return read_signature(path) if is_signature(path) else load_model(path)


@dataclass(frozen=True)
class _Outline:
    """What the form needs of a cohort. It is kept between requests, and the measurements not."""

    samples: pd.DataFrame
    columns: dict[str, Column]
    features: list[str]
    digests: frozenset[str]


def _read_data(found: Survey, inputs: Inputs, given: SignatureModel | Signature | None) -> None:
    model = given if isinstance(given, SignatureModel) else None
    known = frozenset(given.weights) if isinstance(given, Signature) else frozenset[str]()
    known = input_ids(model.stored.model) if model else known
    variables, reading, whole = inputs.study == "causal", dict(inputs.reading), None
    files = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in reading.items()
        if name in _FILE_OPTIONS
    }
    with suppress(InputError):  # The outcome's name may yet show the table's orientation.
        whole = _unfiltered(tuple(inputs.data), known, variables, **files)
        found.columns, found.features = whole.columns, whole.features
    if whole and "event" not in reading and (time := reading.get("outcome")) in whole.samples:
        found.status = own_status(str(time), status_columns(whole.samples, str(time))) or ""
        reading["event"] = found.status or None
    if model and "outcome" not in reading and _uses_outcome(inputs.study, model, found):
        reading = dict(zip(("outcome", "event"), model.stored.outcome, strict=False)) | reading
    try:
        cohort = read_cohort(inputs.data, ReadOptions(known, variables, **reading))
        found.account = account(cohort, wants_outcome=inputs.study in NEED_AN_OUTCOME)
        found.outcome = list(cohort.outcome.table()) if cohort.has_outcome else []
        if model is not None:
            found.account += _apply(model, cohort, inputs)
        elif cohort.has_outcome and inputs.study in ("discover", "compare"):
            require_design(cohort, 2)
        if inputs.options is not None and (found.outcome or inputs.study not in NEED_AN_OUTCOME):
            check_study(inputs.study, inputs.options, cohort, model)
    except InputError as error:
        readable = whole is not None or bool(found.account)
        found.problems[_field(error, inputs.study, readable)] = str(error)
        return
    whole = whole or _outline(cohort, with_features="samples" not in files)
    found.columns, found.features = whole.columns, whole.features
    if given is None and inputs.study != "subtypes":
        name = next(iter(found.outcome), "")
        values = whole.samples.get(name, cohort.samples.get(name))
        found.identity = Identity(samples=whole.digests, outcome=outcome_digests(name, values))


def _uses_outcome(study: str, model: SignatureModel, found: Survey) -> bool:
    is_there = found.columns.keys() >= set(model.stored.outcome)
    return study == "validate" or (study == "recalibrate" and is_there)


def _apply(model: SignatureModel, cohort: Cohort, inputs: Inputs) -> list[str]:
    """Refuses samples that the model cannot take, and says how it finds its markers in them."""
    if cohort.has_outcome and inputs.study != "predict":
        model.stored.model.link.facing(cohort.outcome).match(cohort.outcome)
    with errors_about("data"):
        matched = match(model.stored, cohort, inputs.standardise)
        if inputs.study == "predict":
            matched.require_scale()
    return list(matched.cohort.notes[len(cohort.notes) :])


@lru_cache(maxsize=8)
def _unfiltered(
    data: tuple[str, ...], known: frozenset[str], variables: bool, **files: Any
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
    if error.about is None and readable and "outcome" in options_of(study):
        return "outcome"
    if error.about not in options_of(study) or error.about == "assay":
        return "data"
    return error.about if readable or error.about in _FILE_OPTIONS else "data"


def _answer(line: str) -> str:
    if isinstance(question := json.loads(line), list):
        return json.dumps(roles_of(question))
    return worded(as_label, survey, Inputs.model_validate(question)).model_dump_json()


if __name__ == "__main__":
    for line in sys.stdin:
        with redirect_stdout(sys.stderr):
            answer = _answer(line)
        print(answer, flush=True)
