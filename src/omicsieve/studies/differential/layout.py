"""How a cohort's batches, covariates and repeated samples enter each feature's model."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.sparse import csr_array

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome
from omicsieve.errors import InputError, counted, joined, option
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.stats.columns import orthonormal_basis
from omicsieve.stats.linear_models import Design

# Comparisons within a group are the more precise, so they are used from this share of the
# outcome's variation on.
_WITHIN_SHARE = 1 / 3


class Repeats(StrEnum):
    NONE = "none"
    WITHIN = "within groups"  # each group has its own intercept
    BETWEEN = "between groups"  # each group is one row, its mean
    MIXED = "by class"  # some classes differ within groups and others between them
    CLUSTERED = "clustered"  # a Cox model, whose errors allow for the groups


@dataclass(frozen=True)
class Layout:
    """A row of the design is a sample, or the mean of samples that are no separate evidence."""

    design: Design
    repeats: Repeats
    rows: Ints  # the row of each sample
    outcome: Outcome  # of each row's first sample, like `units`
    units: Ints
    batches: Ints  # -1 for a row that spans several
    uneven: Bools  # rows whose samples differ in the design

    def averaged(self, values: Array) -> Array:
        """The mean of the values present. An uneven row needs all, to match its design."""
        if len(self.design) == len(self.rows):
            return values
        members, gaps = _members(self.rows), np.isnan(values)
        known = members @ (~gaps).astype(np.float64)
        enough = known >= np.where(self.uneven, members.sum(axis=1), 1)[:, None]
        return np.asarray(members @ np.where(gaps, 0, values) / np.where(enough, known, np.nan))


def layout_of(cohort: Cohort, covariates: Floats) -> Layout:
    outcome, units = cohort.outcome, _numbered(cohort.units)
    batches = _numbered(cohort.batches.codes) if cohort.batches else np.zeros_like(units)
    outcomes = _numbered(*np.column_stack([outcome.y]).T)
    if outcome.risk_sets is not None:
        rows = _numbered(units, outcomes, batches)
        repeats = Repeats.CLUSTERED if rows.max() > units.max() else Repeats.BETWEEN
    else:
        repeats = _comparison(outcome.terms, units)
        rows = units if repeats is Repeats.BETWEEN else _numbered(units, outcomes)
    if units.max() + 1 == len(cohort):
        repeats = Repeats.NONE
    firsts = np.unique(rows, return_index=True)[1]

    def varies(columns: Array) -> Bools:
        return np.bincount(rows, (columns != columns[firsts][rows]).any(axis=1)) > 0

    spans, strata = varies(batches[:, None]), batches[firsts]
    if repeats is Repeats.WITHIN or spans.any():
        covariates = np.hstack((covariates, batches[:, None] == np.arange(1, batches.max() + 1)))
        strata = units[firsts] * (repeats is Repeats.WITHIN)
    design = Design(strata, _means(covariates, rows), _means(outcome.terms, rows))
    _require_estimable(cohort, design)
    own = cohort.batches.codes[firsts] if cohort.batches else batches[firsts]
    uneven = varies(np.hstack((covariates, outcome.terms)))
    return Layout(
        design, repeats, rows, outcome.take(firsts), units[firsts], np.where(spans, -1, own), uneven
    )


def _numbered(*columns: Array) -> Ints:
    """A number for each distinct combination, in order of first appearance."""
    numbers: dict[object, int] = {}
    keys = zip(*(column.tolist() for column in columns), strict=True)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _members(rows: Ints) -> csr_array:
    return csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))))


def _means(columns: Floats, rows: Ints) -> Floats:
    return np.asarray(_members(rows) @ columns / np.bincount(rows)[:, None])


def _comparison(terms: Floats, units: Ints) -> Repeats:
    basis = orthonormal_basis(terms).T
    within = basis - _means(basis, units)[units]
    shares = np.linalg.eigvalsh(within.T @ within)
    if shares.min() >= _WITHIN_SHARE - 1e-9:
        return Repeats.WITHIN
    return Repeats.BETWEEN if shares.max() <= 1 - _WITHIN_SHARE else Repeats.MIXED


def _require_estimable(cohort: Cohort, design: Design) -> None:
    causes = {}
    if cohort.batches is not None:
        causes[f"the batches of {cohort.batches.name!r}"] = option("batch", "none")
    if cohort.covariates is not None:
        causes["the covariates"] = f"fewer {option('covariates')}"
    advice = f"Try {' or '.join(causes.values())}" if causes else "More samples are needed"
    about = "covariates" if cohort.covariates is not None else "batch" if causes else None
    if design.null.residual_df > 0 and design.residual_df == design.null.residual_df:
        raise InputError(
            f"{cohort.outcome.name!r} follows from {joined(causes)}, so no feature's difference "
            f"can be put down to it. {advice}, but the list will then hold their differences too.",
            about=about,
        )
    if design.residual_df < 1:
        raise InputError(
            f"After the design is fitted to {counted(len(design), 'independent value')} of each "
            f"feature, nothing is left to estimate its variance from. {advice}.",
            about=about,
        )
