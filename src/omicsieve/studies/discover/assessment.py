"""The outer loop: the estimate, and the alternatives that it is set beside."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omicsieve.data.cohort import Cohort
from omicsieve.data.design import require_design
from omicsieve.data.outcomes import Calibration, Predictions
from omicsieve.errors import InputError
from omicsieve.protocol.search import Search
from omicsieve.resampling.performance import Performance, difference, performance
from omicsieve.resampling.splitters import BiasCorrected, LeaveBatchOut, Split, Splitter
from omicsieve.resampling.tested import Tested, restricted, stacked
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.studies.by_batch import BatchResult, by_batch
from omicsieve.studies.confounding import batch_alone
from omicsieve.studies.discover.bias_correction import bias_corrected
from omicsieve.studies.discover.outer import (
    ACROSS_BATCHES,
    BATCH_ALONE,
    COVARIATES_ALONE,
    Job,
    Panel,
    SplitResult,
    block_alone,
    run_split,
)


def outer_splits(job: Job) -> list[Split]:
    """Refuses a cohort that is too small, or a wrong pairing, before any work."""
    cohort, estimator = job.cohort, job.protocol.resampling
    job.protocol.candidates_for(cohort.outcome.kind)
    # One unit of each class to test on, and two for the inner search.
    require_design(cohort, 3)
    if isinstance(estimator, BiasCorrected) and len(cohort.blocks) > 1:
        raise InputError('The estimator "bbc" takes one block. For several, use "nested".')
    return estimator.splits(cohort, np.random.default_rng(spawn(job.seed, "outer")))


@dataclass(frozen=True)
class Assessment:
    job: Job
    results: list[SplitResult]
    tested: list[Tested]  # what the estimate rests on

    @staticmethod
    def run(job: Job, splits: list[Split], final: Search, workers: Workers) -> Assessment:
        estimator = job.protocol.resampling
        if not isinstance(estimator, BiasCorrected):
            return Assessment._as_needed(job, splits, workers)
        # Every split must list the same recipes, and those depend on the assay.
        assays = final.preprocessor.assays
        blocks = tuple(replace(block, assay=assays[block.name].name) for block in job.cohort.blocks)
        job = replace(job, cohort=job.cohort.replace(blocks=blocks), every_recipe=True)
        results = workers.map(run_split, job, splits, "Outer splits")
        return Assessment(job, results, bias_corrected(final, results, estimator))

    @staticmethod
    def _as_needed(job: Job, splits: list[Split], workers: Workers) -> Assessment:
        """The fewest repeats that the estimator allows, and then those that their interval asks."""

        def needed(width: float) -> list[Split]:
            repeats = job.protocol.resampling.repeats_needed(job.cohort, width)
            return [split for split in splits if repeats is None or split.repeat < repeats]

        results = workers.map(run_split, job, needed(0), "Outer splits")
        if len(results) < len(splits):
            first = Assessment(job, results, [result.tested for result in results])
            judged = first.measure(first.tested), first.gain_over(COVARIATES_ALONE)
            width = max((one.high - one.low for one in judged if one is not None), default=1.0)
            if more := needed(width)[len(results) :]:
                results = results + workers.map(run_split, job, more, "Further repeats")
        return Assessment(job, results, [result.tested for result in results])

    @property
    def estimator(self) -> Splitter:
        """The protocol's, with the number of repeats that ran."""
        estimator = self.job.protocol.resampling
        if estimator.repeats_needed(self.job.cohort, 0) is None:
            return estimator
        return estimator.model_copy(update={"repeats": self.tested[-1].split.repeat + 1})

    @property
    def panels(self) -> list[Panel]:
        return [one.markers for one in self.results if one.tested.split.use != "apparent"]

    def measure(self, tested: list[Tested]) -> Performance | None:
        return performance(self.job.cohort, tested, self.job.protocol.resampling)

    def performance(self) -> Performance:
        measured = self.measure(self.tested)
        if measured is None:
            raise InputError(
                f"No test set of these splits holds samples with different outcomes, so the "
                f"{self.job.cohort.outcome.metric_title} is undefined. Use another estimator."
            )
        return measured

    def alternative(self, name: int | str) -> list[Tested]:
        having = (result for result in self.results if name in result.alternatives)
        return [Tested(result.tested.split, result.alternatives[name]) for result in having]

    def alternatives(self) -> dict[int | str, Performance]:
        names = dict.fromkeys(name for result in self.results for name in result.alternatives)
        measured = {name: self.measure(self._where_served(name)) for name in names}
        return {name: value for name, value in measured.items() if value is not None}

    def _where_served(self, name: int | str) -> list[Tested]:
        """A block's own model is judged on the samples that have the block."""
        tested = self.alternative(name)
        for block in self.job.cohort.blocks:
            if name == block_alone(block.name):
                return restricted(tested, block.measured)
        return tested

    def gain_over(self, name: str) -> Performance | None:
        own = [result.tested for result in self.results if name in result.alternatives]
        return difference(self.job.cohort, own, self.alternative(name)) if own else None

    def across_batches(self, workers: Workers) -> list[Tested]:
        """Each batch, as predicted by a search that never saw it."""
        cohort, rng = self.job.cohort, np.random.default_rng(spawn(self.job.seed, "batches"))
        try:
            splits = LeaveBatchOut().splits(cohort, rng)
        except InputError:
            return []
        job = replace(self.job, explore=False, every_recipe=False, adjusted=False)
        return [result.tested for result in workers.map(run_split, job, splits, "Across batches")]

    def batch_checks(self, across: list[Tested]) -> dict[str, Performance]:
        """How well the batch alone predicts, and the estimate when whole batches are held out."""
        cohort, splitter = self.job.cohort, self.job.protocol.resampling
        if cohort.batches is None:
            return {}
        alone = batch_alone(cohort, cohort.batches, [one.tested.split for one in self.results])
        checks = {
            BATCH_ALONE: performance(cohort.replace(batches=None), alone, splitter),
            ACROSS_BATCHES: performance(cohort, across, LeaveBatchOut()) if across else None,
        }
        return {name: value for name, value in checks.items() if value is not None}

    def by_batch(self, across: list[Tested]) -> list[BatchResult]:
        nothing = np.empty(0, np.int64), Predictions(np.empty((0, 1)), np.empty(0, np.int64))
        return by_batch(self.job.cohort, *(stacked(across) if across else nothing))


def prediction_table(cohort: Cohort, link: Calibration, tested: list[Tested]) -> pd.DataFrame:
    """Sample, repeat, fold, the columns of `predict`, and the observed outcome."""
    tested = [one for one in tested if one.split.use != "apparent"]
    rows, predictions = stacked(tested)
    sizes = [len(one.split.test) for one in tested]
    table = link.table(predictions)
    table.insert(0, "repeat", np.repeat([one.split.repeat for one in tested], sizes))
    table.insert(1, "fold", np.repeat([one.split.fold for one in tested], sizes))
    return cohort.labelled(table, rows)
