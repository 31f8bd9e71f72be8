"""How many of the markers with q <= 0.1 are unrelated to the outcome, and how many true ones are
found, beside stability selection with the lasso."""

import argparse

import numpy as np

from benchmarks.harness import print_table
from omicsieve.data.cohort import Cohort
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.search import Search
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.selectors.stability import StabilitySelection
from omicsieve.studies.discover.q_values import ESTABLISHED, marker_q_values
from omicsieve.studies.discover.signature import prepared_block

SEED, FEATURES, MODULE, TOP = 2031, 1000, 20, 20
# Samples, the features that differ between the classes, and by how many standard deviations.
DESIGNS = {
    "no signal": (100, np.arange(0), 0.0),
    "10 markers, weak": (100, np.arange(10) * MODULE, 0.6),
    "10 markers, clear": (100, np.arange(10) * MODULE, 0.9),
    "10 markers, 40 samples": (40, np.arange(10) * MODULE, 1.2),
    "3 whole modules": (100, np.arange(3 * MODULE), 0.8),
    "10 markers, 3 samples a patient": (150, np.arange(10) * MODULE, 1.0),
}


def draw(design, rng):
    """Modules of 20 features with r = 0.6. Half of the markers, or of the modules, go down."""
    samples, true, effect = DESIGNS[design]
    groups = np.arange(samples) // (3 if "patient" in design else 1)

    def noise(count):
        modules = rng.standard_normal((count, FEATURES // MODULE)).repeat(MODULE, axis=1)
        return 0.4**0.5 * rng.standard_normal((count, FEATURES)) + 0.6**0.5 * modules

    values = noise(samples)
    if "patient" in design:
        values = 0.4**0.5 * values + 0.6**0.5 * noise(groups.max() + 1)[groups]
    values[np.ix_(groups % 2 == 1, true)] += effect * (-1.0) ** (true // MODULE)
    return Cohort(values, groups % 2, groups), true


def one_run(design, run):
    """For either method, its candidates' scores and whether each is true."""
    seed = spawn(SEED, design, run)
    cohort, true = draw(design, np.random.default_rng(seed))
    search, block = Search(cohort, load_protocol("standard"), seed), cohort.blocks[0]
    model, true_ids = search.model(), block.features.ids[true]
    training, _ = search.preprocessor.training([prepared_block(search, block.name)])
    stable = StabilitySelection(top=TOP).rank(training, 2 * TOP)
    return (
        (-marker_q_values(model, search), np.isin(model.markers.ids, true_ids)),
        (stable.scores, np.isin(training.features.ids[stable.order], true_ids)),
    )


def at_level(runs, level):
    """Each run's share of false ones among those that reach the level, and its true ones."""
    found = [is_true[scores >= level] for scores, is_true in runs]
    return np.array([((~one).sum() / max(len(one), 1), one.sum()) for one in found]).T


def lowest_threshold(designs, error):
    """The lowest selection frequency at which the error is no more than this in every design."""
    levels = np.arange(1, 52) / 50 - 1e-9
    return next(t for t in levels if all(at_level(runs, t)[0].mean() <= error for runs in designs))


def summarise(results):
    """Both thresholds of stability selection are set with the truth, which favours it."""
    theirs = {design: [run[1] for run in runs] for design, runs in results.items()}
    common = lowest_threshold(theirs.values(), ESTABLISHED)
    for design, runs in results.items():
        false, found = at_level([run[0] for run in runs], -ESTABLISHED)
        own = lowest_threshold([theirs[design]], ESTABLISHED)
        yield {
            "Design": design,
            "Unrelated": f"{false.mean():.1%} ± {false.std(ddof=1) / len(runs) ** 0.5:.1%}",
            "True found": f"{found.mean():.1f}",
            "Stability, one threshold": f"{at_level(theirs[design], common)[1].mean():.1f}",
            "A threshold for each design": f"{at_level(theirs[design], own)[1].mean():.1f}",
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    workers, runs = Workers(), range(parser.parse_args().runs)
    print_table(list(summarise({d: workers.map(one_run, d, runs, d) for d in DESIGNS})))
