"""The permutation test: whether the features know more of the outcome than chance explains."""

from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from omicsieve.protocol.search import Search
from omicsieve.protocol.spec import PermutationStatistic
from omicsieve.runtime.workers import Workers
from omicsieve.stats.p_values import monte_carlo_p, sequential_p
from omicsieve.studies.discover.outer import Job
from omicsieve.studies.discover.permuted_score import PermutedScore
from omicsieve.studies.discover.permuted_search import PermutedSearch

# Permuting stops once this many have reached the observed value. The p-value's relative error is
# then under a quarter.
ENOUGH_REACHED = 20
# The numbers of statistics, the observed one included, after which the rule is looked at.
_LOOKS = (50, 100, 400)


class Permutation(BaseModel):
    count: int
    p_value: float | None = None
    mean: float | None = None
    observed: float | None = None
    statistic: PermutationStatistic = "search"
    stopped_early: bool = False  # since the p-value could no longer be small
    of_gain: bool = False  # the statistic is the gain over the covariates alone
    reason: str | None = None  # why there is no p-value
    null: list[float] = []


def permutation_test(job: Job, search: Search, workers: Workers) -> Permutation:
    """Of the final `search`, it uses only what was learnt without the outcome."""
    count, kind = job.protocol.permutations, job.protocol.permutation_statistic
    covariates = search.preprocessor.covariate_values()
    test = (
        PermutedScore(job, search.preprocessor, search.learnable)
        if kind == "weighted_sum" and count
        else PermutedSearch.of(job, covariates)
    )
    if not test.exchanges.possible:
        holder = "batch" if covariates is None else "batch, or set of samples with like covariates,"
        reason = (
            f"Labels cannot move: each {holder} holds one outcome only, and no permutation "
            "crosses one."
        )
        return Permutation(count=0, reason=reason)
    if count == 0:
        return Permutation(count=0, reason="No permutations were asked for.")
    if count == "auto":
        observed, others, p_value = _until_settled(test, workers)
    else:
        observed, *others = test.statistics(range(count + 1), workers)
        p_value = monte_carlo_p(observed, others)
    return Permutation(
        count=len(others),
        p_value=p_value,
        mean=float(np.nanmean(others)),
        observed=observed,
        statistic=kind,
        stopped_early=count == "auto" and len(others) < test.most_permutations,
        of_gain=covariates is not None,
        null=[value for value in others if np.isfinite(value)],
    )


def _until_settled(
    test: PermutedScore | PermutedSearch, workers: Workers
) -> tuple[float, list[float], float]:
    """The observed statistic, the permuted ones up to the stop, and the p-value."""
    most, found = test.most_permutations, list[float]()
    for start, stop in pairwise((0, *(look for look in _LOOKS if look <= most), most + 1)):
        found += test.statistics(range(start, stop), workers)
        p_value, used = sequential_p(found[0], found[1:], ENOUGH_REACHED)
        if used is not None:
            return found[0], found[1 : used + 1], p_value
    return found[0], found[1:], p_value
