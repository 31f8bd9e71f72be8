"""Coverage of the intervals of every metric and outcome, and of the gain over covariates."""

import argparse

import numpy as np
import pandas as pd

from benchmarks.harness import print_table
from omicsieve.data.cohort import Cohort
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.search import Search
from omicsieve.resampling.performance import all_metrics, estimate
from omicsieve.resampling.tested import on_all_rows
from omicsieve.runtime.workers import Workers
from omicsieve.studies.discover.assessment import Assessment, outer_splits
from omicsieve.studies.discover.outer import COVARIATES_ALONE, Job

SAMPLES, FEATURES, POPULATION = 80, 500, 3000
KINDS = ("binary", "multiclass", "continuous", "survival", "binary with a covariate")


def draw(kind, n, rng):
    """Eight features, and the covariate, follow the quantity behind the outcome."""
    latent = rng.standard_normal(n)
    values = rng.standard_normal((n, FEATURES), np.float32)
    values[:, :8] += 0.5 * latent[:, None]
    death, censoring = rng.exponential(np.exp(-1.5 * latent)), rng.exponential(4, n)
    y = {
        "multiclass": np.array(list("abc"))[np.digitize(latent, [-0.43, 0.43])],
        "continuous": latent,
        "survival": pd.DataFrame(
            {"time": np.minimum(death, censoring), "event": death < censoring}
        ),
    }.get(kind, latent > 0)
    age = pd.DataFrame({"age": latent + 1.5 * rng.standard_normal(n)})
    return Cohort(values, y, covariates=age if "covariate" in kind else None)


def one_run(kind, seeds):
    rng, seed, adjusted = np.random.default_rng(seeds), seeds[1], "covariate" in kind
    cohort, population = draw(kind, SAMPLES, rng), draw(kind, POPULATION, rng)
    job = Job(cohort, load_protocol("standard"), seed, explore=False, adjusted=adjusted)
    final = Search(cohort, job.protocol, seed)
    assessment = Assessment.run(job, outer_splits(job), final, Workers(1))
    applied = on_all_rows(final.model().predict(population))
    if adjusted:
        alone = on_all_rows(final.model(final.covariates_alone()).predict(population))
        truth = estimate(population.outcome, applied) - estimate(population.outcome, alone)
        return [("gain in auc", assessment.gain_over(COVARIATES_ALONE), truth)]
    truths = all_metrics(population, applied, None, None)
    found = all_metrics(cohort, assessment.tested, job.protocol.resampling, None)
    return [(name, one, truths[name].estimate) for name, one in found.items() if name in truths]


def summarise(kind, runs):
    rows = [(name, p.estimate, p.low, p.high, truth) for run in runs for name, p, truth in run]
    table = pd.DataFrame(rows, columns=["metric", "estimate", "low", "high", "truth"])
    for metric, own in table.groupby("metric", sort=False):
        errors = own["estimate"] - own["truth"]
        yield {
            "Outcome": kind,
            "Metric": metric,
            "Bias": f"{errors.mean():+.3f}",
            "Coverage": f"{own['truth'].between(own['low'], own['high']).mean():.0%}",
            "Width / error range": (own["high"] - own["low"]).mean()
            / np.ptp(errors.quantile([0.025, 0.975])),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=2029)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    given = parser.parse_args()
    seeds = [(given.seed, run) for run in range(given.runs)]
    print_table([r for k in given.kinds for r in summarise(k, Workers().map(one_run, k, seeds, k))])
