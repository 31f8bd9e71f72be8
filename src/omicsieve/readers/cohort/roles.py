"""Which samples to use, and which of their columns are the outcome, group, batch and covariates."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, counted, listing, option
from omicsieve.options.reading import ReadOptions, is_none
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.grid import where_text
from omicsieve.readers.cells.numbers import are_numbers_with_units, is_plain_number
from omicsieve.readers.cohort.follow_up import own_status, status_columns, with_one_time
from omicsieve.readers.cohort.missing_codes import columns_without_codes
from omicsieve.readers.cohort.selection import meets, usable_samples
from omicsieve.readers.table import barcodes
from omicsieve.readers.table.sample_columns import as_numeric, merge_spellings
from omicsieve.runtime.arrays import Bools, Ints, Objects

_BOUND = re.compile(r"[<>]\s*\d+(\.\d+)?$", re.ASCII)


@dataclass(frozen=True, eq=False)
class SampleRoles:
    rows: Ints  # the samples that are kept; all else is about those alone
    samples: pd.DataFrame
    outcome: pd.DataFrame | None
    groups: pd.Series | None
    batches: pd.Series | None
    covariates: pd.DataFrame | None


def assign_roles(
    sheet: pd.DataFrame,
    has_values: Bools,
    options: ReadOptions,
    features: Iterable[str],
    notes: list[str],
    studies: Objects | None = None,
) -> SampleRoles:
    """`sheet` is indexed by sample id. `features` are offered in place of a misspelt column.
    `studies` are the samples' tables, if several were joined."""
    sheet = _with_barcode_columns(sheet, notes)
    if studies is not None:
        sheet, study = _with_study(sheet, studies)

    def column(name: str, keyword: str) -> str:
        return names.find_column(name, sheet, keyword, features)

    event, group, batch = (
        None if (name := getattr(options, role)) is None or is_none(name) else column(name, role)
        for role in ("event", "group", "batch")
    )
    outcome = [] if options.outcome is None else [column(options.outcome, "outcome")]
    outcome += [] if event is None else [event]
    covariates = list(
        dict.fromkeys(column(n, "covariates") for n in options.covariate_names(sheet))
    )
    for role, taken in (("covariates", covariates), ("group", [group]), ("event", outcome[1:])):
        for name in set(taken) & set(outcome[:1] if role == "event" else outcome):
            raise InputError(
                f"{name!r} is the outcome, so it can have no other role. Remove one.", about=role
            )

    sheet = columns_without_codes(
        sheet, [*outcome, *covariates, *filter(None, (group, batch))], options, notes
    )
    sheet = with_one_time(sheet, options, notes)
    kept = np.ones(len(sheet), np.bool_)
    for name, values in options.conditions(sheet):
        kept &= meets(sheet[column(name, "where")], values)
    if not kept.any():
        raise InputError(
            f"No sample meets every {option('where')} at once. Give one list: COLUMN=A,B.",
            about="where",
        )
    if not kept.all():
        notes.append(f"{option('where')} keeps {kept.sum():,} of {counted(len(kept), 'sample')}.")
    if outcome and options.event is None:
        _refuse_censored_times(sheet[kept], outcome[0])
    kept = usable_samples(sheet[outcome], kept, has_values, notes)
    sheet = sheet[kept]

    free = [name for name in sheet if name not in (*outcome, group, batch)]
    groups = _factor(sheet, group, "group", notes)
    batches = _factor(sheet, batch, "batch", notes)
    if options.group is None:
        groups = _default_factor(sheet[free], [names.PATIENT], "group", notes)
    if options.batch is None:
        if studies is not None:  # batch 1 of one study is not batch 1 of another
            free = [n for n in free if n == study or _is_within(sheet[n], sheet[study])]
        batches = _default_factor(sheet[free], names.BATCHES, "batch", notes)
    sheet = sheet.assign(
        **{name: _within_limits(sheet[name]) for name in sheet if name not in outcome}
    )
    samples = pd.DataFrame({name: as_numeric(sheet[name]) for name in sheet}, sheet.index)
    for name in (*outcome, *covariates):
        samples[name] = merge_spellings(samples[name], notes)
    for name in covariates:
        _check_covariate(samples[name])
    return SampleRoles(
        np.flatnonzero(kept),
        samples,
        samples[outcome] if outcome else None,
        groups,
        batches,
        samples[covariates] if covariates else None,
    )


def _with_barcode_columns(sheet: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """With the patient and the tissue, where the ids tell them and they matter."""
    ids = sheet.index.to_numpy(object)
    if barcodes.depth(ids) is None:
        return sheet
    patients, tissues = barcodes.shortened(ids, barcodes.PATIENT), barcodes.tissues(ids)
    if len(set(patients)) < len(ids) and not any(names.is_named(c, names.PATIENT) for c in sheet):
        sheet = sheet.assign(patient=patients)
    if {"tumour", "normal"} <= set(tissues) and not names.spelt("barcode_tissue", sheet):
        sheet = sheet.assign(barcode_tissue=pd.Series(tissues, sheet.index, object))
        notes.append(
            f"The barcodes show normal tissue in {(tissues == 'normal').sum():,} of the samples. "
            f"{option('where', 'barcode_tissue=tumour')} keeps the tumours."
        )
    return sheet


def _with_study(sheet: pd.DataFrame, studies: Objects) -> tuple[pd.DataFrame, str]:
    """With a column for the study, and its name. The tables' names fill the sheet's own gaps."""
    name = next(iter(names.spelt("study", sheet)), "study")
    stated = as_text(sheet[name]) if name in sheet else np.full(len(sheet), "", object)
    return sheet.assign(**{name: np.where(stated == "", studies, stated)}), name


def _is_within(labels: pd.Series, studies: pd.Series) -> bool:
    """Whether every sample has a label, and none is used by two studies."""
    return bool(labels.notna().all() and (studies.groupby(as_text(labels)).nunique() == 1).all())


def _refuse_censored_times(samples: pd.DataFrame, outcome: str) -> None:
    """Taken as plain numbers, they would make everyone's last visit their death."""
    if statuses := status_columns(samples, outcome):
        status = own_status(outcome, statuses) or statuses[0]
        raise InputError(
            f"{outcome!r} looks like a survival time, and {status!r} like its status. Name the "
            f"status with {option('event')}, or give {option('event', 'none')} if no time is "
            "censored.",
            about="event",
        )


def _within_limits(column: pd.Series) -> pd.Series:
    """Among numbers, <4 becomes 2 and >89 becomes 89. As missing they would get the mean."""
    if column.dtype != object:
        return column
    texts = pd.Series(as_text(column), column.index, object)
    if not (bounded := where_text(texts.to_numpy(), lambda text: bool(_BOUND.match(text)))).any():
        return column
    if texts[where_text(texts.to_numpy(), is_plain_number)].nunique() <= 2:
        return column  # categories, such as <60 and >60
    limits = texts[bounded].str[1:].astype(float) / np.where(texts[bounded].str[0] == "<", 2, 1)
    return column.mask(bounded, limits.astype(str))


def _check_covariate(column: pd.Series) -> None:
    texts = as_text(column.dropna())
    if not len(texts):
        raise InputError(
            f"The covariate {column.name!r} is empty for every sample. Leave it out.",
            about="covariates",
        )
    if column.dtype != object or not are_numbers_with_units(texts):
        return
    row = where_text(texts, is_plain_number).argmin()
    raise InputError(
        f"The covariate {column.name!r} holds {texts[row]!r} for {column.dropna().index[row]!r}. "
        "Give plain numbers, without units or other text.",
        about="covariates",
    )


def _factor(sheet: pd.DataFrame, name: str | None, role: str, notes: list[str]) -> pd.Series | None:
    if name is None:
        return None
    labels = pd.Series(as_text(sheet[name]), sheet.index, name=name)
    if (empty := labels == "").any():
        raise InputError(
            f"The {role} {name!r} is empty for {listing(sheet.index[empty])}. Fill it in, or "
            "leave those samples out.",
            about=role,
        )
    return merge_spellings(labels, notes)


def _default_factor(
    sheet: pd.DataFrame, kinds: Sequence[re.Pattern[str]], role: str, notes: list[str]
) -> pd.Series | None:
    """The first column that is plainly named for the role, and has several values and repeats."""
    for name in (name for kind in kinds for name in sheet if names.is_named(name, kind)):
        remarks: list[str] = []
        labels = merge_spellings(pd.Series(as_text(sheet[name]), sheet.index, name=name), remarks)
        empty = labels == ""
        if not 1 < labels[~empty].nunique() < (~empty).sum():
            continue
        notes += [
            *remarks,
            f"{name!r} is taken as the {role}, by its name; {option(role, 'none')} turns that off.",
        ]
        if empty.any():
            fate = "each is a group of its own" if role == "group" else "they form one batch"
            notes.append(f"{name!r} is empty for {listing(sheet.index[empty])}, so {fate}.")
        return labels.mask(empty, "(" + sheet.index + ")" if role == "group" else "(not given)")
    return None
