"""The default permutation test: its p-values without a signal, and its power with one.

With `--search`, the power of the test that repeats the whole search is measured too, which takes
several CPU seconds for each run.
"""

import argparse

import numpy as np
import pandas as pd

from benchmarks.harness import print_table
from benchmarks.scenarios import Scenario
from omicsieve.data.cohort import Cohort
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.search import Search
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.studies.discover.outer import Job
from omicsieve.studies.discover.permutation import permutation_test
from omicsieve.studies.discover.permuted_search import PermutedSearch, statistic

N, P = 60, 1000


def noise(rng):
    return rng.standard_normal((N, P))


def unequal_batches(rng):
    batches = np.arange(N) % 3
    cases = rng.random(N) < np.array([0.2, 0.5, 0.8])[batches]
    return Cohort(noise(rng) + rng.standard_normal((3, P))[batches], cases, batches=batches)


def confounded(rng):
    """Age moves the outcome, and a tenth of the features."""
    age, values = rng.standard_normal(N), noise(rng)
    values[:, : P // 10] += age[:, None]
    cases = 1.5 * age + rng.logistic(size=N) > 0
    return Cohort(values, cases, covariates=pd.DataFrame({"age": age}))


def paired(rng):
    patients = np.arange(N) // 2
    return Cohort(noise(rng) + noise(rng)[patients], np.arange(N) % 2, patients)


def survival(rng):
    times = pd.DataFrame({"time": rng.exponential(size=N), "event": rng.random(N) < 0.6})
    return Cohort(noise(rng), times)


def markers(count, shift):
    def draw(rng):
        values, cases = noise(rng), np.arange(N) % 2
        values[:, :count] += shift * cases[:, None]
        return Cohort(values, cases)

    return draw


WITHOUT_SIGNAL = {
    "30 samples": Scenario("none", 30).draw,
    "60 samples, correlated features": Scenario("none", N, "correlated").draw,
    "One case to four controls": Scenario("none", N, "1:4").draw,
    "Three samples per patient": Scenario("none", 90, "repeated").draw,
    "Pairs": paired,
    "Batches with unequal class shares": unequal_batches,
    "A covariate that moves features and outcome": confounded,
    "Raw counts": lambda rng: Cohort(rng.poisson(np.exp(3 + noise(rng))), np.arange(N) % 2),
    "Three classes": lambda rng: Cohort(noise(rng), np.arange(N) % 3),
    "A skewed quantity": lambda rng: Cohort(noise(rng), rng.lognormal(size=N)),
    "Survival": survival,
}
WITH_SIGNAL = {
    "1 marker of 1.3 SD": markers(1, 1.3),
    "10 markers of 0.6 SD": markers(10, 0.6),
    "100 markers of 0.3 SD": markers(100, 0.3),
}


def job_of(design, run):
    seed = spawn(2032, design, run)
    cohort = (WITHOUT_SIGNAL | WITH_SIGNAL)[design](np.random.default_rng(seed))
    return Job(cohort, load_protocol("standard"), seed)


def default_test(design, run):
    job = job_of(design, run)
    found = permutation_test(job, Search(job.cohort, job.protocol, job.seed), Workers(1))
    return found.p_value, found.mean, found.count


def search_rejects(design, run):
    """Of 19 permutations. p is 0.05 only if none reaches the observed value."""
    null = PermutedSearch.of(job_of(design, run), None)
    observed = statistic(null, 0)
    return all(statistic(null, number) < observed - 1e-12 for number in range(1, 20))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--search", type=int, default=0, metavar="RUNS")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers, rows = Workers(options.jobs), []
    for design in WITHOUT_SIGNAL | WITH_SIGNAL:
        p, means, counts = np.array(
            workers.map(default_test, design, range(options.runs), design)
        ).T
        row = {f"p ≤ {level}": f"{(p <= level).mean():.1%}" for level in (0.01, 0.05, 0.5)}
        row |= {"Mean when shuffled": f"{means.mean():.3f}", "Permutations": round(counts.mean())}
        if options.search:
            runs = range(options.search * (design in WITH_SIGNAL))
            found = workers.map(search_rejects, design, runs, design)
            row["Whole search, p ≤ 0.05"] = f"{np.mean(found):.0%}" if found else ""
        rows.append({"Design": design} | row)
    print_table(rows)


if __name__ == "__main__":
    main()
