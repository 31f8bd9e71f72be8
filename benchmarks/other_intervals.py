"""Coverage of the intervals of every metric and outcome, and of the gain over covariates."""

import argparse

import numpy as np
import pandas as pd

from benchmarks.coverage import SEED, beside_truth, by_metric, predictions
from benchmarks.harness import print_table
from omicsieve.data.cohort import Cohort
from omicsieve.protocol.file import load_protocol
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.studies.discover.outer import Job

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


def make_job(kind, run):
    seed = spawn(SEED, kind, run)
    cohort = draw(kind, SAMPLES, np.random.default_rng(seed))
    return Job(cohort, load_protocol("standard"), seed, explore=False, adjusted="covariate" in kind)


def one_run(kind, run):
    job, population = make_job(kind, run), draw(kind, POPULATION, np.random.default_rng(0))
    return beside_truth(job, population.outcome, predictions(job, population))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    for kind in given.kinds:
        print(kind)
        print_table(by_metric(Workers(given.jobs).map(one_run, kind, range(given.runs), kind)))
