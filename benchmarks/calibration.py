"""Does the standard protocol's interval cover the final model's true AUC?

A run takes about a CPU second. `--keep DIR` holds finished runs, so that the study can be resumed.
"""

import argparse

import numpy as np

from benchmarks.coverage import SEED, beside_truth, by_metric, predictions, summary
from benchmarks.harness import print_table
from benchmarks.scenarios import SCENARIOS, population
from omicsieve.protocol.file import load_protocol
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.studies.discover.outer import Job

# Without a signal these are known, and a finite population would only blur them.
AT_CHANCE = {"auc": 0.5, "calibration_slope": 0.0}


def make_job(scenario, run):
    seed = spawn(SEED, str(scenario), run)
    cohort = scenario.draw(np.random.default_rng(seed))
    return Job(cohort, load_protocol("standard"), seed, explore=False)


def with_known_truths(scenario, rows):
    known = AT_CHANCE if scenario.signal == "none" else {}
    return [
        row | {"truth": known[row["metric"]], "bias": np.nan} if row["metric"] in known else row
        for row in rows
    ]


def one_run(scenario, run):
    job, others = make_job(scenario, run), population(scenario)
    return with_known_truths(scenario, beside_truth(job, others.outcome, predictions(job, others)))


def print_tables(results):
    print_table(
        [
            {"Signal": s.signal, "Samples": s.samples, "Design": s.design}
            | summary([run[0] for run in runs])
            for s, runs in results.items()
        ]
    )
    print_table(by_metric([run for runs in results.values() for run in runs]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=150)
    parser.add_argument("--keep")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers, runs = Workers(options.jobs, journal=options.keep), range(options.runs)
    print_tables({s: workers.map(one_run, s, runs, str(s)) for s in SCENARIOS})


if __name__ == "__main__":
    main()
