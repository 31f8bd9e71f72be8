"""Each assay's own kind of values, and the settings of the toolbox that change what is stored."""

import numpy as np
from scipy.special import expit

from omicsieve.data.cohort import Cohort
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cohort.feature_lists import narrowed
from tests.cases import Case
from tests.support import KINDS, simulate


def counts(kind, seed, effect):
    table, y = simulate(kind, seed=seed, effect=effect)
    rng = np.random.default_rng([seed, 2])
    table.iloc[:, 50:] -= 9
    table[:] = rng.poisson(2**table * rng.uniform(0.5, 2, (len(table), 1)))
    return Cohort(table, y, assay="counts")


def listed_counts(kind, seed, effect):
    cohort, listed = counts(kind, seed, effect), ["g0", "g1", "g2", "g3", "g8", "g9", "g55"]
    return cohort.replace(blocks=tuple(narrowed(cohort.blocks, ReadOptions(keep=listed), [], [])))


def abundances(kind, seed, effect):
    table, y = simulate(kind, seed=seed, effect=effect)
    return Cohort((2**table).mask(table < 6.5), y, assay="abundance")


def betas(kind, seed, effect):
    table, y = simulate(kind, seed=seed, effect=effect)
    return Cohort(expit(table - 8), y, assay="methylation")


def in_batches(kind, seed, effect):
    """The last batch has two samples, too few to be corrected."""
    table, y = simulate(kind, seed=seed, effect=effect)
    batches = np.minimum(np.arange(len(table)) // 15, 2) + (np.arange(len(table)) > 45)
    shifts = np.random.default_rng([seed, 3]).normal(0, 1, (4, table.shape[1]))
    return Cohort(table + shifts[batches], y, batches=batches)


def two_blocks(kind, seed, effect):
    table, y = simulate(kind, seed=seed, effect=effect)
    return Cohort({"rna": table.iloc[:, ::2], "protein": table.iloc[:, 1::2]}, y)


def _small(name, role, kinds=KINDS, **settings):
    return [Case(name, kind, {role: {"method": name, **settings}}) for kind in kinds]


KERNEL_SUM = {
    "learner": {"method": "svm", "per_block": True},
    "search": {"folds": 3, "integration": ["together"]},
}
CASES = [
    *(
        Case(make.__name__, kind, {}, make)
        for kind in KINDS
        for make in (counts, abundances, betas)
    ),
    Case("listed_counts", "binary", {}, listed_counts),
    *(Case("log_cpm", kind, {"steps": ["log_cpm", "impute"]}, counts) for kind in KINDS),
    *(Case("combat", kind, {"steps": ["assay", "combat"]}, in_batches) for kind in KINDS),
    *(Case("kernel_sum", kind, KERNEL_SUM, two_blocks) for kind in KINDS[:3]),
    *(
        Case(f"svm_{kernel}_{way}", "multiclass", {"learner": spec})
        for kernel in ("linear", "polynomial")
        for way in ("one_vs_one", "crammer_singer")
        for spec in [{"method": "svm", "kernel": kernel, "multiclass": way}]
    ),
    *_small("gradient_boosting", "learner", rounds=15),
    # Their default members follow whole Cox paths, which the cases of those members cover.
    *_small("consensus", "selector", ["survival"], methods=["test", "forward", "mrmr"]),
    *_small("mean_rank", "selector", ["survival"], methods=["test", "forward", "mrmr"]),
    *_small("forward_wrapper", "selector", screen=5, folds=2),
    *_small("backward_wrapper", "selector", screen=5, folds=2),
    *_small("stability_selection", "selector", pairs=2, top=4),
]
