"""What was understood of the input, in sentences. Every report repeats it."""

import numpy as np
import pandas as pd

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block, with_distinct_ids
from omicsieve.data.censoring import NOT_DETECTED, TOO_HIGH, are
from omicsieve.data.cohort import Cohort
from omicsieve.data.factor import Factor
from omicsieve.data.sampling import evenly
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.runtime.arrays import Array, Bools, Objects
from omicsieve.studies.confounding import design_caveats

# Larger blocks are judged on evenly spaced features, which keeps the account quick.
_CELLS_COUNTED = 20_000_000
_CELLS_COMPARED = 200_000
_CELLS_AT_ONCE = 500_000
_LEAST_COMPARED = 8  # samples, for one of them to be called outlying
_MOST_OUTLYING = 0.2  # a larger share of the samples is a population of its own


def inspection(cohort: Cohort) -> list[str]:
    """The account, after whatever would void a study of this cohort."""
    caveats = design_caveats(cohort) if cohort.has_outcome else []
    return [*(f"Warning: {caveat}." for caveat in caveats), *account(cohort)]


def account(cohort: Cohort, wants_outcome: bool = True) -> list[str]:
    lines = list(cohort.notes)
    batches = np.full(len(cohort), None) if cohort.batches is None else cohort.batches.labels
    for block in cohort.blocks:
        rows = np.flatnonzero(block.measured)
        lines += _block_lines(block.take(rows), cohort.sample_ids[rows], batches[rows])
    if cohort.has_outcome:
        lines.append(cohort.outcome.describe())
    elif wants_outcome and len(cohort.samples.columns):
        lines.append(
            f"No outcome is named. {option('outcome')} could be {listing(cohort.samples, 20)}."
        )
    for role, factor in (("Groups", cohort.groups), ("Batches", cohort.batches)):
        if factor is not None:
            lines.append(_factor_line(role, factor))
    if cohort.covariates is not None:
        lines.append(_covariates_line(cohort.covariates))
    return lines


def as_one_table(cohort: Cohort) -> pd.DataFrame:
    """The sample, every feature, then the outcome. Ids that blocks share get the block's name."""
    blocks, index = [block.listed() for block in cohort.blocks], cohort.samples.index
    if not all(block.is_table for block in blocks):
        raise InputError(
            f"Raw spectra are not a table of features. Leave out {option('to')}.", about="to"
        )
    blocks = with_distinct_ids(blocks)
    parts = [
        pd.DataFrame({"sample": index}, index),
        *(_as_written(block, index) for block in blocks),
    ]
    parts += [cohort.outcome.table().set_axis(index)] if cohort.has_outcome else []
    return pd.concat(parts, axis=1)


def _as_written(block: Block, index: pd.Index) -> pd.DataFrame:
    """With words in the censored cells, so that the table is read again as it was."""
    frame = block.to_frame(index)
    word = "Undetermined" if block.assay == "qpcr" else "<LOD"
    for j in np.flatnonzero(block.features.detail("censored").astype(bool)):
        values = frame.iloc[:, j].to_numpy()
        cells = np.where(are(values, TOO_HIGH), ">ULOQ", values.astype(object))
        frame.isetitem(j, np.where(are(values, NOT_DETECTED), word, cells))
    return frame


def _block_lines(block: Block, sample_ids: Objects, batches: Objects) -> list[str]:
    if not len(block):
        return [f"{block.name}: no sample has this block."]
    assay, samples = assay_of(block), counted(len(block), "sample")
    scale = f"{assay.title} ({option('assay', assay.name)})"
    if not block.is_table:
        return [f"{block.name}: {samples}; {scale}."]
    lines = [
        f"{samples} x {counted(len(block.features), 'feature')}; {scale}.",
        _values_line(block),
        *_outlier_lines(_compared_values(block, assay.is_raw), sample_ids, batches),
    ]
    return [f"{block.name}: {line}" for line in lines]


def _values_line(block: Block) -> str:
    width = len(block.features)
    columns = evenly(width, max(_CELLS_COUNTED // len(block), 1))
    whole = len(columns) == width
    low, high = np.full((2, len(columns)), np.nan)
    gaps = np.zeros(len(columns), np.int64)
    step = 1 + _CELLS_AT_ONCE // len(columns)
    for start in range(0, len(block), step):
        rows = np.arange(start, min(start + step, len(block)))
        values = block.take(rows).numbers(None if whole else columns)
        low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
        gaps += np.isnan(values).sum(axis=0)
    missing = int(gaps.sum())
    categorical = block.features.categorical[columns]
    share = f"{100 * missing / (len(block) * len(columns)):.3g}%"
    parts = [f"{counted(missing, 'missing value')} ({share})" if missing else "no missing values"]
    if (ranged := ~categorical & ~np.isnan(low)).any():
        parts.insert(0, f"values from {_short(low[ranged].min())} to {_short(high[ranged].max())}")
    constant = (low == high) & (len(block) - gaps > 1)
    for kind, found in (
        ("categorical", categorical),
        ("constant", constant),
        ("empty", np.isnan(low)),
    ):
        if found.any():
            parts.append(counted(int(found.sum()), f"{kind} feature"))
    return "; ".join(parts) + ("." if whole else f", in {len(columns):,} evenly spaced features.")


def _short(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e12 else f"{number:.4g}"


def _compared_values(block: Block, is_raw: bool) -> Array:
    columns = evenly(len(block.features), max(_CELLS_COMPARED // len(block), 20))
    values = block.numbers(columns[~block.features.categorical[columns]])
    return np.arcsinh(values) if is_raw else values


def _outlier_lines(values: Array, sample_ids: Objects, batches: Objects) -> list[str]:
    """A sample is compared with its own batch, or with all if that is too small. A batch of None
    is unknown."""
    outlying, apart, lines = _outlying(values), [], []
    named = pd.Series(batches).groupby(batches).indices
    for batch, rows in named.items():
        if is_apart := len(rows) > 2 and outlying[rows].mean() > 0.5:
            apart.append(batch)
        if is_apart or len(rows) >= _LEAST_COMPARED:
            outlying[rows] = _outlying(values[rows])
    if apart:
        which = "batch" if len(apart) == 1 else "batches"
        lines.append(
            f"the values of the {which} {listing(apart)} lie far from the rest, as those of "
            "another platform or scale do."
        )
    count, which = int(outlying.sum()), listing(sample_ids[outlying], 10)
    if count >= _LEAST_COMPARED and count > _MOST_OUTLYING * len(values):
        lines.append(
            f"{count:,} of {len(values):,} samples lie far from the rest across the features, as "
            f"another batch or tissue does: {which}. If a column tells them apart, name it with "
            f"{option('batch')}."
        )
    elif count:
        lines.append(
            f"{counted(count, 'outlying sample')}, far from the rest across the features, kept: "
            f"{which}."
        )
    return lines


def _outlying(values: Array) -> Bools:
    """Samples whose mean distance from the features' medians is far beyond that of the others."""
    distances = np.abs(values - _medians(values))
    usual = _medians(distances)
    distances = distances[:, usual > 0] / usual[usual > 0]
    if len(values) < _LEAST_COMPARED or distances.shape[1] < 20:
        return np.zeros(len(values), np.bool_)
    known = (~np.isnan(distances)).sum(axis=1)
    # The cap keeps one wild value from making an outlier of its sample.
    scores = np.nansum(np.minimum(distances, 10), axis=1) / np.maximum(known, 1)
    middle = np.median(scores)
    limit = max(middle + 7.5 * np.median(np.abs(scores - middle)), 1.75 * middle)
    return np.asarray((scores > limit) & (known >= 10))


def _medians(values: Array) -> Array:
    """Of the values present in each column; many times faster than np.nanmedian on short ones."""
    ordered, count = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    return np.asarray(ordered[count // 2, np.arange(values.shape[1])])


def _factor_line(role: str, factor: Factor) -> str:
    sizes = np.unique(factor.codes, return_counts=True)[1]
    least = "" if sizes.min() == sizes.max() else f"{sizes.min():,} to "
    most = counted(int(sizes.max()), "sample")
    return f"{role}: {len(sizes):,}, from {factor.name!r}, of {least}{most} each."


def _covariates_line(block: Block) -> str:
    gaps = np.isnan(block.numbers()).sum(axis=0)
    parts = (
        f"{name} ({counted(len(levels), 'level') if levels else 'numeric'}"
        f"{f', {missing:,} missing' if missing else ''})"
        for name, levels, missing in zip(
            block.features.ids, block.features.detail("levels"), gaps, strict=True
        )
    )
    return f"Covariates: {', '.join(parts)}."
