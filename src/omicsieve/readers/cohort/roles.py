"""Which samples to use, and which of their columns are the outcome, group, batch and covariates."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, counted, listing, suggestion
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.grid import by_text
from omicsieve.readers.cells.numbers import are_dressed_numbers, is_plain_number
from omicsieve.readers.cohort.losses import check_losses, lost_classes
from omicsieve.readers.options import ReadOptions, is_none
from omicsieve.readers.table.sample_columns import in_one_case, with_numbers
from omicsieve.runtime.arrays import Bools, Ints, Objects

_UNKNOWN = ("unknown", "notevaluated", "notreported", "notdone")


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
) -> SampleRoles:
    """`sheet` is indexed by sample id. `features` are offered in place of a misspelt column."""

    def column(name: str, option: str) -> str:
        return names.find_column(name, sheet, option, features)

    event = None if options.event is None or is_none(options.event) else options.event
    given = (("--outcome", options.outcome), ("--event", event))
    outcome = [column(name, option) for option, name in given if name is not None]
    covariates = list(dict.fromkeys(column(n, "--covariates") for n in options.covariate_names))
    group, batch = (
        None if name is None or is_none(name) else column(name, option)
        for option, name in (("--group", options.group), ("--batch", options.batch))
    )
    for name in outcome:
        if name in (*covariates, group) or outcome.count(name) > 1:
            raise InputError(f"{name!r} is the outcome, so it can have no other role. Remove one.")

    kept = np.ones(len(sheet), np.bool_)
    for name, values in options.conditions:
        kept &= _meets(sheet[column(name, "--where")], values)
    if not kept.any():
        raise InputError("No sample meets every --where at once. Give one list: COLUMN=A,B.")
    if not kept.all():
        notes.append(f"--where keeps {kept.sum():,} of {counted(len(kept), 'sample')}.")
    if outcome and options.event is None:
        _refuse_censored_times(sheet[kept], outcome[0])
    kept = _with_outcome(sheet[outcome], kept, has_values, notes)
    sheet = sheet[kept]

    free = [name for name in sheet if name not in (*outcome, group, batch)]
    groups = _factor(sheet, group, "group", notes)
    batches = _factor(sheet, batch, "batch", notes)
    if options.group is None:
        groups = _default_factor(sheet[free], [names.PATIENT], "group", notes)
    if options.batch is None:
        batches = _default_factor(sheet[free], names.BATCHES, "batch", notes)
    samples = pd.DataFrame({name: with_numbers(sheet[name]) for name in sheet}, sheet.index)
    for name in (*outcome, *covariates):
        samples[name] = in_one_case(samples[name], notes)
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


def _with_outcome(
    outcome: pd.DataFrame, chosen: Bools, has_values: Bools, notes: list[str]
) -> Bools:
    """Which of the chosen samples have measurements and an outcome."""
    kept = chosen & has_values
    causes, labels = {"without any measurement": chosen & ~has_values}, None
    for name in outcome if kept.any() else ():
        labels = _labels(outcome[name][chosen]).reindex(outcome.index)
        lacking = causes[f"without a value of {name!r}"] = kept & labels.isna().to_numpy()
        if not (kept := kept & ~lacking).any():
            raise InputError(f"{name!r} is empty for every sample. Check --outcome and the sheet.")
        if not lacking.any():
            continue
        if name != outcome.columns[0] and lacking.sum() > 1 and labels[kept].nunique() == 1:
            raise InputError(
                f"{name!r} is {as_text(labels[kept])[0]!r} or empty, so only samples with that "
                f"status would be left. Fill in the status of {listing(outcome.index[lacking])}, "
                "or choose the others with --where."
            )
        notes.append(
            f"{counted(int(lacking.sum()), 'sample')} without a value of {name!r} left out: "
            f"{listing(outcome.index[lacking])}."
        )
    check_losses(causes, chosen, labels)
    return kept


def check_unpaired(
    sheet: pd.DataFrame, paired: Bools, unknown: Objects, options: ReadOptions
) -> None:
    """Where both the sheet and the data (`unknown`) have ids without a partner, they are misspelt
    rather than a chosen subset. `sheet` is indexed by sample id."""
    chosen = np.ones(len(sheet), np.bool_)
    for name, values in options.conditions:
        for column in names.spelt(name, sheet)[:1]:
            chosen &= _meets(sheet[column], values)
    if not len(unknown) or not (unpaired := chosen & ~paired).any():
        return
    loss = ""
    for name in names.spelt(options.event or options.outcome or "", sheet)[:1]:
        if classes := lost_classes(_labels(sheet[name][chosen]), unpaired[chosen]):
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


def _refuse_censored_times(samples: pd.DataFrame, outcome: str) -> None:
    """Taken as plain numbers, they would make everyone's last visit their death."""
    times = with_numbers(samples[outcome])
    is_quantity = times.dtype.kind in "iuf" and times.nunique() > 10
    if is_quantity and names.is_named(outcome, names.FOLLOW_UP):
        for name in samples:
            if names.is_named(name, names.EVENT) and _labels(samples[name]).nunique() == 2:
                raise InputError(
                    f"{outcome!r} looks like a survival time, and {name!r} like its status. Name "
                    "the status with --event, or give --event none if no time is censored."
                )


def _check_covariate(column: pd.Series) -> None:
    texts = as_text(column.dropna())
    if not len(texts):
        raise InputError(f"The covariate {column.name!r} is empty for every sample. Leave it out.")
    if column.dtype != object or not are_dressed_numbers(texts):
        return
    row = by_text(texts, is_plain_number).argmin()
    raise InputError(
        f"The covariate {column.name!r} holds {texts[row]!r} for {column.dropna().index[row]!r}. "
        "Give plain numbers, without units or other text."
    )


def _labels(column: pd.Series) -> pd.Series:
    """With gaps where there is no outcome. "unknown" is a class only if no two others are."""
    lacking = with_numbers(column).isna().to_numpy()
    unknown = by_text(as_text(column), lambda text: names.fold(text) in _UNKNOWN)
    return column.mask(lacking | (unknown & (column[~unknown].nunique() > 1)))


def _meets(column: pd.Series, values: list[str]) -> Bools:
    texts, numbers = pd.Series(as_text(column)), with_numbers(column)
    folded, met = texts.str.casefold(), np.zeros(len(column), np.bool_)
    # A label may itself hold a comma.
    if (whole := folded.str.replace(", ", ",") == ",".join(values).casefold()).any():
        met |= whole.to_numpy()
        values = values if len(values) == 1 else []
    for value in values:
        found = (folded == value.casefold()).to_numpy()
        if numbers.dtype.kind in "iuf":
            same_number = numbers == pd.to_numeric(value, errors="coerce")
            found = found | same_number.fillna(False).to_numpy(bool)
        if not found.any():
            choices = suggestion(value, texts[texts != ""].unique())
            raise InputError(f"--where: no sample has {value!r} in {column.name!r}. {choices}")
        met |= found
    return met


def _factor(sheet: pd.DataFrame, name: str | None, role: str, notes: list[str]) -> pd.Series | None:
    if name is None:
        return None
    labels = pd.Series(as_text(sheet[name]), sheet.index, name=name)
    if (empty := labels == "").any():
        raise InputError(
            f"The {role} {name!r} is empty for {listing(sheet.index[empty])}. Fill it in, or "
            "leave those samples out."
        )
    return in_one_case(labels, notes)


def _default_factor(
    sheet: pd.DataFrame, kinds: Sequence[re.Pattern[str]], role: str, notes: list[str]
) -> pd.Series | None:
    """The first column that is plainly named for the role, and has several values and repeats."""
    for name in (name for kind in kinds for name in sheet if names.is_named(name, kind)):
        remarks: list[str] = []
        labels = in_one_case(pd.Series(as_text(sheet[name]), sheet.index, name=name), remarks)
        empty = labels == ""
        if not 1 < labels[~empty].nunique() < (~empty).sum():
            continue
        notes += [
            *remarks,
            f"{name!r} is taken as the {role}, by its name; --{role} none turns that off.",
        ]
        if empty.any():
            fate = "each is a group of its own" if role == "group" else "they form one batch"
            notes.append(f"{name!r} is empty for {listing(sheet.index[empty])}, so {fate}.")
        return labels.mask(empty, "(" + sheet.index + ")" if role == "group" else "(not given)")
    return None
