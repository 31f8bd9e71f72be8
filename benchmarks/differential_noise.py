"""How often `differential` finds something when the outcome is shuffled, in each corpus cohort.

    python -m benchmarks.differential_noise [RUNS [SEED [COHORT...]]]

Outcomes move by whole patients and within studies. The gene sets are the hard kind: clusters of
correlated features, of 10 to 100 each, beside as many random sets.
"""

import sys

import numpy as np
import pandas as pd

import omicsieve as sv
from benchmarks.harness import SHARED, print_table
from omicsieve.readers.cohort.gene_sets import read_gene_sets
from omicsieve.resampling.permutations import Exchanges
from omicsieve.runtime.workers import one_thread
from omicsieve.studies.differential.block_tests import run_tests
from omicsieve.studies.differential.gene_sets import gene_set_tests
from omicsieve.studies.differential.tables import false_discovery_rates

CORPUS = SHARED / "corpus"


def load(name):
    sheet = pd.read_csv(CORPUS / name / "samples.csv")
    outcome = {"outcome": "class"} if "class" in sheet else {"outcome": "time", "event": "event"}
    return sv.read(CORPUS / name / "data.csv.gz", samples=CORPUS / name / "samples.csv", **outcome)


def hard_sets(measurements, rng, count=50):
    ids, scores = measurements.features.ids, pd.DataFrame(measurements.values)
    scores = ((scores - scores.mean()) / scores.std()).fillna(0).to_numpy()
    sets = {}
    for number in range(count):
        size = rng.integers(10, min(100, len(ids) // 3) + 1)
        closeness = scores[:, rng.integers(len(ids))] @ scores
        sets[f"cluster {number}"] = ids[np.argsort(-closeness)[:size]]
        sets[f"random {number}"] = rng.choice(ids, size, replace=False)
    return read_gene_sets(sets)


def finds(p_values):
    return p_values is not None and (false_discovery_rates(pd.Series(p_values)) < 0.05).any()


def shuffled(name, runs, seed):
    """It runs the tests of `differential`, and spares the tables that describe them."""
    cohort, rng = load(name), np.random.default_rng(seed)
    sets = hard_sets(run_tests(cohort, None, False, 0).measurements, rng)
    batches = cohort.batches.codes if cohort.batches else None
    exchanges, found = Exchanges(cohort.outcome, cohort.units, batches), []
    for _ in range(runs):
        outcome = cohort.outcome.take(exchanges.draw(rng))
        tests = run_tests(cohort.replace(outcome=outcome), None, None, 0)
        found.append(
            {
                "Features": finds(tests.effects.overall_p),
                "Uncorrected": finds(tests.models.effects.overall_p),
                "Gene sets": finds(gene_set_tests([tests], sets)[0]["p_value"]),
                "Detection": finds(tests.detection_p),
                "Runs corrected": tests.is_corrected,
            }
        )
    return {"Cohort": name, **(100 * pd.DataFrame(found).mean())}


def main(runs=200, seed=0, *names):
    with one_thread():
        names = names or pd.read_csv(CORPUS / "index.csv")["name"]
        print_table([shuffled(name, int(runs), int(seed)) for name in names])


if __name__ == "__main__":
    main(*sys.argv[1:])
