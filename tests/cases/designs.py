"""Raw values with gaps, clinical covariates, and several blocks."""

import numpy as np
import pandas as pd

from omicsieve.data.block import Block, as_block
from omicsieve.data.cohort import Cohort
from tests.cases import Case
from tests.support import KINDS, simulate


def raw_with_gaps(kind, seed, effect):
    table, y = simulate(kind, seed=seed, effect=effect)
    gaps = np.random.default_rng(seed).random(table.shape) < 0.005
    return Cohort((2**table - 30).mask(gaps), y)


def with_covariates(kind, seed, effect):
    table, y = simulate(kind, seed=seed, effect=effect)
    rng = np.random.default_rng([seed, 1])
    stage = rng.permutation(np.resize(["I", "II", "III", None], len(table)))
    clinical = pd.DataFrame({"age": rng.normal(60, 9, len(table)), "stage": stage}, table.index)
    return Cohort(table, y, covariates=clinical)


def three_blocks(kind, seed, effect):
    table, y = simulate(kind, p=90, seed=seed, effect=effect)
    rna, mirna, protein = (table.iloc[:, start::3] for start in range(3))
    whole, present = as_block(protein, "protein"), np.arange(len(table)) % 5 > 0
    values = np.where(present[:, None], whole.storage, np.nan)
    partial = Block("protein", values, whole.features, present=present)
    return Cohort({"rna": rna, "mirna": mirna, "protein": partial}, y)


def three_studies(kind, seed, effect):
    table, y = simulate(kind, n=72, seed=seed, effect=effect)
    studies = np.arange(len(table)) % 3
    offsets = np.random.default_rng([seed, 2]).normal(0, 1, (3, table.shape[1]))
    return Cohort(table + offsets[studies], y, batches=studies)


def taxa(kind, seed, effect):
    table, y = simulate(kind, seed=seed, effect=effect)
    counts = np.random.default_rng(seed).poisson(np.exp(1.5 * table - 10))
    return Cohort(pd.DataFrame(counts, table.index).add_prefix("g__"), y, assay="microbiome")


STEADY = {
    "steps": [{"method": "assay", "normalise": "level"}],
    "selector": {"method": "forward", "penalty": 6, "fudge": 0.1, "least_share": 0.4},
    "search": {"folds": 3, "least_weight": 0.1},
    "sizes": (4, 8),
}
NORMALISED = {"steps": [{"method": "assay", "normalise": True}]}
CASES = [
    *(Case("raw", kind, NORMALISED, raw_with_gaps) for kind in KINDS),
    *(Case("studies", kind, STEADY, three_studies) for kind in KINDS),
    *(Case("taxa", kind, {}, taxa) for kind in KINDS),
    *(Case("covariates", kind, {}, with_covariates) for kind in KINDS),
    *(
        Case(f"blocks_{way}", kind, {"search": {"folds": 3, "integration": [way]}}, three_blocks)
        for kind in KINDS
        for way in ("together", "vote", "stack")
    ),
]
