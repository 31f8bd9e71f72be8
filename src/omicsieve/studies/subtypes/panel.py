"""A short panel that assigns one new sample, and how often it agrees with the clustering."""

import numpy as np
from pydantic import BaseModel

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes.classes import coded_classes
from omicsieve.protocol.model import Model
from omicsieve.protocol.search import Search
from omicsieve.protocol.spec import Candidates, Protocol, Rule
from omicsieve.resampling.folds import assign_folds
from omicsieve.runtime.arrays import Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.stats.agreement import adjusted_rand
from omicsieve.studies.subtypes.clustering import cluster, matching
from omicsieve.studies.subtypes.table import Table

FOLDS = 5
_SUBSAMPLES = 8
PROTOCOL = Protocol(
    name="subtypes",
    search=Rule(size_penalty=0.005, max_size=30),
    candidates=(
        Candidates(
            steps=({"method": "assay", "normalise": "level"},),
            selectors=({"method": "forward", "penalty": 2.0},),
            sizes=(5, 10, 20, 30),
            learners=("lda",),
        ),
    ),
)


class Agreement(BaseModel):
    """The share of held-out samples that get the subtype which the full clustering gave them."""

    estimate: float
    low: float
    high: float
    adjusted_rand: float
    by_subtype: list[float]


def with_subtypes(cohort: Cohort, labels: Ints, names: tuple[str, ...]) -> Cohort:
    return cohort.replace(outcome=coded_classes("subtype", labels, names))


def fit_panel(labelled: Cohort, seed: int) -> Model:
    return Search(labelled, PROTOCOL, seed, derive_covariates=False).model()


def agreement(labelled: Cohort, names: tuple[str, ...], seed: int, workers: Workers) -> Agreement:
    """`labelled` has one sample of each patient, with its subtype as the outcome."""
    from scipy.special import betaincinv

    labels, n = labelled.outcome.strata, len(labelled)
    rng = np.random.default_rng(spawn(seed, "folds"))
    folds = assign_folds(labelled.outcome, labelled.units, FOLDS, rng)
    tests = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
    calls = np.empty(n, np.int64)
    calls[np.concatenate(tests)] = np.concatenate(
        workers.map(held_out_calls, (labelled, names, seed), tests, "Held-out panels")
    )
    right = calls == labels
    hits = int(right.sum())
    return Agreement(  # with Clopper and Pearson's interval
        estimate=hits / n,
        low=betaincinv(hits, n - hits + 1, 0.025) if hits else 0,
        high=betaincinv(hits + 1, n - hits, 0.975) if hits < n else 1,
        adjusted_rand=adjusted_rand(calls, labels),
        by_subtype=(np.bincount(labels, right) / np.bincount(labels)).tolist(),
    )


def held_out_calls(job: tuple[Cohort, tuple[str, ...], int], test: Ints) -> Ints:
    """Preprocessing, clustering and panel are all redone without the test rows. The full
    clustering only says which of the new groups goes by which name."""
    labelled, names, seed = job
    training = labelled.take(np.setdiff1d(np.arange(len(labelled)), test))
    table = Table.of(training, seed)
    own = cluster(table, table.core, len(names), _SUBSAMPLES, seed).labels(table, table.core)
    model = fit_panel(with_subtypes(training, own, names), seed)
    return matching(own, training.outcome.strata, len(names))[
        model.predict(labelled.take(test)).calls
    ]
