"""Whether the subtypes that some studies show are found again in each of the others."""

import numpy as np
from pydantic import BaseModel

from omicsieve.data.cohort import Cohort
from omicsieve.runtime.arrays import Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.stats.agreement import adjusted_rand
from omicsieve.studies.subtypes.clustering import cluster, jaccard, matching
from omicsieve.studies.subtypes.table import Table

RECURS = 0.5  # adjusted Rand index
PER_GROUP = 10  # patients that a study needs for each subtype
_MOST_STUDIES, _SUBSAMPLES = 12, 8


class Recurrence(BaseModel):
    batch: str
    samples: int
    adjusted_rand: float  # of its own groups with those that the other studies assign
    overlaps: list[float]  # the Jaccard index of the two, for each subtype
    recurs: bool


def recurrence(
    cohort: Cohort, table: Table, labels: Ints, count: int, seed: int, workers: Workers
) -> list[Recurrence]:
    """For the largest batches that can be clustered alone, and leave enough others."""
    if cohort.batches is None:
        return []
    codes = cohort.batches.codes[table.core]
    sizes = np.bincount(codes)
    able = np.flatnonzero(np.minimum(sizes, len(codes) - sizes) >= PER_GROUP * count)
    able = np.sort(able[np.argsort(-sizes[able], kind="stable")[:_MOST_STUDIES]])
    tasks = [(str(cohort.batches.levels[code]), table.core[codes == code]) for code in able]
    return workers.map(_in_study, (table, labels, count, seed), tasks, "Studies")


def _in_study(job: tuple[Table, Ints, int, int], task: tuple[str, Ints]) -> Recurrence:
    (table, labels, count, seed), (name, own) = job, task
    others = table.core[~np.isin(table.core, own)]
    theirs = cluster(table, others, count, _SUBSAMPLES, spawn(seed, "without", name))
    assigned = theirs.labels(table, others)
    assigned = matching(assigned[others], labels[others], count)[assigned[own]]
    alone = cluster(table, own, count, _SUBSAMPLES, spawn(seed, "within", name)).partition.labels
    index = adjusted_rand(alone, assigned)
    return Recurrence(
        batch=name,
        samples=len(own),
        adjusted_rand=index,
        overlaps=jaccard(matching(alone, assigned, count)[alone], assigned, count).tolist(),
        recurs=index >= RECURS,
    )
