"""Ways to split a cohort in order to estimate the performance of a whole procedure.

All are stratified and keep units whole. The protocol's search runs inside every training set,
so all are nested.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, option
from omicsieve.resampling.folds import assign_folds, balanced_parts, holdout, unit_strata
from omicsieve.runtime.arrays import Ints
from omicsieve.runtime.methods import Method, Registry


@dataclass(frozen=True)
class Split:
    """`pairs` splits serve only AUC and C. An `apparent` one tests on its own training rows."""

    train: Ints
    test: Ints
    repeat: int
    fold: int
    use: Literal["all", "pairs", "apparent"] = "all"


class Splitter(Method, ABC):
    """What a protocol file names as its `estimator`."""

    @abstractmethod
    def splits(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]: ...

    def repeats_needed(self, cohort: Cohort, width: float) -> int | None:
        """How many repeats of the splits to run, if the interval is this wide; None for all."""
        return None

    def with_apparent(self, tested: float, apparent: float, uninformed: float) -> float:
        """The estimate, given also the metric on the training rows and on shuffled labels."""
        return tested


SPLITTERS: Registry[Splitter] = Registry("estimator", "omicsieve.resampling")


def fold_splits(folds: Ints, repeat: int) -> list[Split]:
    return [
        Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold), repeat, number)
        for number, fold in enumerate(np.unique(folds))
    ]


@SPLITTERS.register
class Nested(Splitter):
    name = "nested"
    title = "repeated nested cross-validation"
    source = "Varma S, Simon R (2006). BMC Bioinformatics 7:91."

    folds: int = Field(5, ge=2, le=1000)
    repeats: int = Field(10, ge=1, le=1000)

    def splits(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        folds = (
            assign_folds(cohort.outcome, cohort.units, self.folds, rng) for _ in range(self.repeats)
        )
        return [
            split for repeat, numbers in enumerate(folds) for split in fold_splits(numbers, repeat)
        ]

    def describe(self) -> str:
        title = self.title.removeprefix("repeated ") if self.repeats == 1 else self.title
        return f"{title} ({self.repeats} x {self.folds}-fold)"


@SPLITTERS.register
class Adaptive(Nested):
    """Runs one repeat for each `width` of the estimate's interval, up to `repeats`. More would
    hardly narrow it. Under 200 independent samples there are at least two."""

    name = "adaptive"

    folds: int = Field(10, ge=2, le=1000)
    repeats: int = Field(5, ge=1, le=1000)
    width: float = Field(0.06, gt=0)

    def repeats_needed(self, cohort: Cohort, width: float) -> int:
        least = 2 if len(np.unique(cohort.units)) < 200 else 1
        return min(max(math.ceil(width / self.width), least), self.repeats)


@SPLITTERS.register
class RepeatedKFold(Nested):
    name = "repeated_kfold"


@SPLITTERS.register
class KFold(Nested):
    name = "kfold"
    title = "nested cross-validation"

    repeats: int = Field(1, ge=1, le=1000)


@SPLITTERS.register
class BiasCorrected(Nested):
    """One recipe is picked across the splits, and the bootstrap corrects for the pick."""

    name = "bbc"
    title = "bootstrap bias-corrected cross-validation"
    source = "Tsamardinos I, Greasidou E, Borboudakis G (2018). Mach Learn 107:1895-1922."

    bootstraps: int = Field(200, ge=10, le=10_000)


@SPLITTERS.register
class Holdout(Splitter):
    name = "holdout"
    title = "holdout validation"

    test_share: float = Field(1 / 3, gt=0, lt=1)
    repeats: int = Field(1, ge=1, le=1000)

    def splits(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        parts = (
            holdout(cohort.outcome, cohort.units, self.test_share, rng) for _ in range(self.repeats)
        )
        return [Split(train, test, repeat, 0) for repeat, (train, test) in enumerate(parts)]


@SPLITTERS.register
class LeaveOneOut(Splitter):
    """AUC and C come from leaving out a pair (one unit of each class), since scores pooled over
    single samples are biased against them. Above `most_pairs`, a balanced draw stands for all."""

    name = "leave_one_out"
    title = "leave-one-out cross-validation, with leave-pair-out for AUC and C"
    source = "Airola A et al. (2011). Comput Stat Data Anal 55:1828-1844."

    most_pairs: int = Field(1000, ge=1)

    def splits(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        numbers, _ = unit_strata(cohort.outcome.strata, cohort.units)
        singles = fold_splits(numbers, 0)
        sides = [rng.permutation(np.unique(numbers[rows])) for rows in cohort.outcome.sides()]
        if not sides:
            return singles
        sides.sort(key=len, reverse=True)
        longest, tests = len(sides[0]), []
        # Each round meets every unit of the largest side with partners it has not yet met.
        for turn in range(min(len(sides[1]), max(self.most_pairs // longest, 1))):
            for place in range(longest):
                chosen = [
                    side[(place + turn * (k > 0)) % len(side)] for k, side in enumerate(sides)
                ]
                tests.append(np.isin(numbers, chosen))
        pairs = [
            Split(np.flatnonzero(~test), np.flatnonzero(test), 1, fold, "pairs")
            for fold, test in enumerate(tests)
        ]
        return singles + pairs


@SPLITTERS.register
class Bootstrap632(Splitter):
    """Optimistic for a procedure that fits its training rows perfectly, as most do here."""

    name = "bootstrap_632"
    title = "the .632 bootstrap"
    source = "Efron B (1983). J Am Stat Assoc 78:316-331."

    bootstraps: int = Field(50, ge=2, le=10_000)

    def splits(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        everyone = np.arange(len(cohort))
        drawn = (bootstrap(cohort, rng) for _ in range(self.bootstraps))
        splits = [Split(train, test, repeat, 0) for repeat, (train, test) in enumerate(drawn)]
        return [*splits, Split(everyone, everyone, self.bootstraps, 0, "apparent")]

    def with_apparent(self, tested: float, apparent: float, uninformed: float) -> float:
        return 0.632 * tested + 0.368 * apparent


@SPLITTERS.register
class Bootstrap632Plus(Bootstrap632):
    name = "bootstrap_632_plus"
    title = "the .632+ bootstrap"
    source = "Efron B, Tibshirani R (1997). J Am Stat Assoc 92:548-560."

    def with_apparent(self, tested: float, apparent: float, uninformed: float) -> float:
        overfit = (apparent - tested) / (apparent - uninformed) if apparent != uninformed else 0.0
        if overfit >= 1:
            return 0.632 * tested + 0.368 * uninformed
        weight = 0.632 / (1 - 0.368 * max(overfit, 0.0))
        return weight * tested + (1 - weight) * apparent


def bootstrap(cohort: Cohort, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Units drawn with replacement within their strata, as rows; and the rows never drawn."""
    numbers, strata = unit_strata(cohort.outcome.strata, cohort.units)
    for _ in range(100):
        pools = (np.flatnonzero(strata == stratum) for stratum in np.unique(strata))
        drawn = np.concatenate([rng.choice(pool, len(pool)) for pool in pools])
        times = np.bincount(drawn, minlength=len(strata))[numbers]
        if not times.all():
            return np.repeat(np.arange(len(cohort)), times), np.flatnonzero(times == 0)
    raise InputError("There are too few samples or groups to bootstrap. Use cross-validation.")


@SPLITTERS.register
class LeaveBatchOut(Splitter):
    """Above `most_folds` batches, several are left out at a time."""

    name = "leave_batch_out"
    title = "leave-one-batch-out cross-validation"

    most_folds: int = Field(20, ge=2)

    def splits(self, cohort: Cohort, rng: np.random.Generator) -> list[Split]:
        if cohort.batches is None or len(np.unique(cohort.batches.codes)) < 2:
            raise InputError(
                f"Leaving batches out needs two or more. Name their column with {option('batch')}.",
                about="batch",
            )
        folds, strata = cohort.batches.codes, cohort.outcome.strata
        if len(np.unique(folds)) > self.most_folds:
            folds = balanced_parts(strata, folds, np.ones(self.most_folds), rng)
        splits = []
        for split in fold_splits(folds, 0):
            # A patient who is in the test batch may not be learnt from in another.
            train = split.train[~np.isin(cohort.units[split.train], cohort.units[split.test])]
            if len(np.unique(strata[train])) > 1 and len(np.unique(cohort.units[train])) >= 4:
                splits.append(Split(train, split.test, 0, split.fold))
        if not splits:
            raise InputError(
                f"Without any one of the batches in {cohort.batches.name!r}, too little is left "
                "to learn from. Use another estimator."
            )
        return splits
