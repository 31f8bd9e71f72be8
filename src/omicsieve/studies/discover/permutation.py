"""The permutation test of the whole procedure."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import BaseModel

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes.base import quantile_strata
from omicsieve.resampling.performance import compared_within, estimate
from omicsieve.resampling.permutations import Exchanges
from omicsieve.resampling.splitters import Nested
from omicsieve.resampling.tested import Tested
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.stats.columns import column_chunks, orthonormal_basis, summarise
from omicsieve.stats.p_values import monte_carlo_p
from omicsieve.studies.discover.outer import COVARIATES_ALONE, Job, run_split


class Permutation(BaseModel):
    count: int
    p_value: float | None = None
    mean: float | None = None
    observed: float | None = None
    of_gain: bool = False  # the statistic is the gain over the covariates alone
    reason: str | None = None  # why there is no p-value
    null: list[float] = []


@dataclass(frozen=True)
class Null:
    job: Job
    exchanges: Exchanges
    covariate_basis: Floats | None

    @staticmethod
    def of(job: Job, covariates: Floats | None) -> Null:
        cohort = job.cohort
        strata = np.zeros(len(cohort), np.int64) if cohort.batches is None else cohort.batches.codes
        if covariates is not None and not all(map(_has_residuals, cohort.blocks)):
            strata = strata * len(cohort) + _risk_strata(cohort, covariates)
        return Null(
            replace(job, explore=False, adjusted=covariates is not None),
            Exchanges(cohort.outcome, cohort.units, strata),
            None if covariates is None else orthonormal_basis(covariates),
        )


def permutation_test(job: Job, covariates: Floats | None, workers: Workers) -> Permutation:
    count, null = job.protocol.permutations, Null.of(job, covariates)
    if not null.exchanges.possible:
        holder = "batch" if covariates is None else "batch, or set of samples with like covariates,"
        reason = (
            f"Labels cannot move: each {holder} holds one outcome only, and no permutation "
            "crosses one."
        )
        return Permutation(count=0, reason=reason)
    if count == 0:
        return Permutation(count=0, reason="No permutations were asked for.")
    observed, *others = workers.map(statistic, null, range(count + 1), "Permutations")
    return Permutation(
        count=count,
        p_value=monte_carlo_p(observed, others),
        mean=float(np.nanmean(others)),
        observed=observed,
        of_gain=covariates is not None,
        null=[value for value in others if np.isfinite(value)],
    )


def statistic(null: Null, number: int) -> float:
    """One 5-fold repeat of the whole search. Number 0 is the data as observed."""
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


def _has_residuals(block: Block) -> bool:
    return block.holds_numbers and not block.features.categorical.any()


def _risk_strata(cohort: Cohort, covariates: Floats) -> Ints:
    """Genotypes, spectra and categories have no residuals. They move whole instead, between
    samples for which the covariates predict about the same outcome."""
    explained = cohort.outcome.residuals(None) - cohort.outcome.residuals(covariates)
    leading = np.linalg.svd(explained, full_matrices=False)[0][:, 0]
    return quantile_strata(leading.round(12), max(min(len(cohort) // 10, 20), 2))


def _with_residuals_of(block: Block, source: Ints, basis: Floats) -> Block:
    """Each sample keeps what its covariates explain, and takes the rest from its `source`."""
    if not _has_residuals(block):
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
