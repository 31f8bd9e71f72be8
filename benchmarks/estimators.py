"""Bias and spread of every estimator, as estimates of the standard protocol's final true AUC."""

import argparse

import numpy as np

from benchmarks.harness import print_table
from benchmarks.scenarios import SIGNALS, Scenario, population
from omicsieve.data.factor import Factor
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.search import Search
from omicsieve.resampling.splitters import SPLITTERS
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.studies.discover.assessment import Assessment, outer_splits
from omicsieve.studies.discover.outer import Job

SEED, SAMPLES, BATCHES = 2028, 60, 3
ESTIMATORS = [
    "holdout",
    "kfold",
    "nested",
    {"method": "nested", "folds": 10, "repeats": 5},
    {"method": "leave_one_out", "most_pairs": 90},
    "bootstrap_632",
    "bootstrap_632_plus",
    {"method": "bbc", "repeats": 3},
    "leave_batch_out",
]


def one_run(scenario, run):
    seed = spawn(SEED, str(scenario), run)
    batches = Factor.of(np.arange(SAMPLES) * BATCHES // SAMPLES, "batch")
    cohort = scenario.draw(np.random.default_rng(seed)).replace(batches=batches)
    standard = load_protocol("standard")
    final = Search(cohort, standard, spawn(seed, "final"))
    truth = scenario.true_auc(final.model(), population(scenario))
    errors = []
    for estimator in ESTIMATORS:
        job = Job(cohort, standard.model_copy(update={"estimator": estimator}), seed, explore=False)
        found = Assessment.run(job, outer_splits(job), final, Workers(1)).performance()
        errors.append((found.estimate - truth, found.low <= truth <= found.high))
    return errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--keep")
    options = parser.parse_args()
    rows = [{"Estimator": SPLITTERS.create(e).describe()} for e in ESTIMATORS]
    for signal in SIGNALS:
        scenario, runs = Scenario(signal, SAMPLES), range(options.runs)
        found = np.array(Workers(journal=options.keep).map(one_run, scenario, runs, signal))
        for row, (errors, covered) in zip(rows, found.transpose(1, 2, 0), strict=True):
            row[signal] = f"{errors.mean():+.3f} / {errors.var(ddof=1):.4f} / {covered.mean():.0%}"
    print("Bias / variance of the error / coverage")
    print_table(rows)


if __name__ == "__main__":
    main()
