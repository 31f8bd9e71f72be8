"""A permutation test's statistic that repeats the protocol's whole search."""

from dataclasses import dataclass, replace

import numpy as np

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block
from omicsieve.resampling.performance import compared_within, estimate
from omicsieve.resampling.permutations import Exchanges, exchanges_of, has_residuals
from omicsieve.resampling.splitters import Nested
from omicsieve.resampling.tested import Tested
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.stats.columns import column_chunks, orthonormal_basis, summarise
from omicsieve.studies.discover.outer import COVARIATES_ALONE, Job, run_split


@dataclass(frozen=True)
class PermutedSearch:
    """One 5-fold repeat of the whole search."""

    job: Job
    exchanges: Exchanges
    covariate_basis: Floats | None

    most_permutations = 199

    @staticmethod
    def of(job: Job, covariates: Floats | None) -> PermutedSearch:
        return PermutedSearch(
            replace(job, explore=False, adjusted=covariates is not None),
            exchanges_of(job.cohort, covariates),
            None if covariates is None else orthonormal_basis(covariates),
        )

    def statistics(self, numbers: range, workers: Workers) -> list[float]:
        """Number 0 is the data as observed."""
        return workers.map(statistic, self, numbers, "Permutations")


def statistic(null: PermutedSearch, number: int) -> float:
    seed = spawn(null.job.seed, "permutation", number)
    cohort, rng = null.job.cohort, np.random.default_rng(seed)
    if number and null.covariate_basis is not None:
        source = null.exchanges.draw(rng)
        blocks = (_with_residuals_of(b, source, null.covariate_basis) for b in cohort.blocks)
        cohort = cohort.replace(blocks=tuple(blocks))
    elif number:
        cohort = cohort.replace(outcome=cohort.outcome.take(null.exchanges.draw(rng)))
    job = replace(null.job, cohort=cohort, seed=seed)
    results = [run_split(job, split) for split in Nested(repeats=1).splits(cohort, rng)]
    batches = compared_within(null.job.cohort)
    value = estimate(cohort.outcome, [result.tested for result in results], batches)
    if null.covariate_basis is None:
        return value
    alone = [Tested(r.tested.split, r.alternatives[COVARIATES_ALONE]) for r in results]
    return value - estimate(cohort.outcome, alone, batches)


def _with_residuals_of(block: Block, source: Ints, basis: Floats) -> Block:
    """Each sample keeps what its covariates explain, and takes the rest from its `source`."""
    if not has_residuals(block):
        return block.take(source)
    assay, values = assay_of(block), block.copy_values()
    is_raw = assay.is_raw
    for chunk in column_chunks(*values.shape):
        cells = values[:, chunk]
        # Raw values follow their covariates on the log scale, where the models see them.
        scaled = np.log(np.where(cells > 0, cells, np.nan)) if is_raw else cells
        means = summarise(np.ascontiguousarray(scaled), np.arange(len(scaled))).mean
        shift = (basis.T - basis.T[source]) @ (basis @ np.nan_to_num(scaled - means))
        values[:, chunk] = cells[source] * np.exp(shift) if is_raw else cells[source] + shift
    return Block(block.name, values, block.features, assay.name, block.measured[source])
