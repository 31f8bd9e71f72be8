import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from omicsieve.assays.base import assay_of
from omicsieve.data.block import as_block

SHAPE = (40, 1500)


def counts(rng, level=3.0):
    means = rng.lognormal(level, 2, SHAPE[1]) * rng.uniform(0.5, 2, (SHAPE[0], 1))
    return rng.poisson(means * rng.gamma(4, 0.25, SHAPE))


def unfiltered(rng):
    return counts(rng) * (rng.random(SHAPE[1]) < 0.3)


def filtered(rng):
    values = counts(rng)
    return values[:, (values >= 10).mean(axis=0) > 0.3]


def intensities(rng):
    return rng.lognormal(rng.normal(5, 1.3, SHAPE[1]), 0.5, SHAPE)


def peaks(rng):
    return np.where(rng.random(SHAPE) < 0.1, 20 + intensities(rng), 0)


def betas(rng):
    return expit(
        rng.choice([-2.8, 0, 2], SHAPE[1], p=[0.35, 0.2, 0.45]) + rng.normal(0, 0.6, SHAPE)
    )


def with_gaps(values, share=0.2):
    return np.where(values < np.quantile(values, share), np.nan, values)


SIMULATED = {
    "counts": ("counts", counts),
    "unfiltered counts": ("counts", unfiltered),
    "filtered counts": ("counts", filtered),
    "deep counts": ("counts", lambda rng: counts(rng, 6)),
    "shallow counts": ("counts", lambda rng: counts(rng, -2)),
    "estimated counts": ("counts", lambda r: counts(r) * r.choice([1, 1.013], SHAPE)),
    "log-CPM": ("log", lambda rng: np.log2((unfiltered(rng) + 0.5) / rng.uniform(9, 20, (40, 1)))),
    "log-CPM on a positive floor": ("log", lambda rng: np.log2(unfiltered(rng) / 1.3 + 1.6)),
    "log1p counts": ("log", lambda rng: np.log1p(unfiltered(rng))),
    "z-scores": ("log", lambda rng: rng.normal(size=SHAPE)),
    "logs over a floor of noise": ("log", lambda rng: np.log2(intensities(rng) ** 1.5 / 40 + 90)),
    "logged abundances": ("log", lambda rng: with_gaps(np.log2(intensities(rng)))),
    "betas": ("methylation", betas),
    "betas by sequencing": ("methylation", lambda rng: rng.binomial(20, betas(rng)) / 20),
    "uniform": ("as-is", lambda rng: rng.random(SHAPE)),
    "rescaled to 0..1": ("as-is", lambda rng: rng.beta(4, 4, SHAPE)),
    "codes": ("as-is", lambda rng: rng.integers(3, size=SHAPE)),
    "intensities": ("intensity", intensities),
    "integer intensities": ("intensity", lambda rng: intensities(rng).round()),
    "less background": ("intensity", lambda rng: (intensities(rng) - 50).round()),
    "abundances": ("abundance", lambda rng: with_gaps(intensities(rng))),
    "peaks": ("abundance", peaks),
    "integer peaks": ("abundance", lambda rng: peaks(rng).round()),
    "shares of the total": ("abundance", lambda rng: peaks(rng) / 1e5),
}


@pytest.mark.parametrize("name", SIMULATED)
def test_simulated_tables(name):
    assay, make = SIMULATED[name]
    tables = (make(np.random.default_rng(seed)) for seed in range(5))
    assert {assay_of(as_block(table, "data")).name for table in tables} == {assay}


REAL = {
    "intensity": "colon leukemia prostate srbct",
    "log": "bladder ovarian pomeroy riboflavin subramanian vac18 west breast_tcga/mirna "
    "breast_tcga/mrna breast_tcga/protein",
    "abundance": "gastric_nmr spectra/prostate_peaks/peaks",
    "counts": "pickrell/counts",
}


@pytest.mark.parametrize(("assay", "name"), [(a, name) for a in REAL for name in REAL[a].split()])
def test_every_training_set_of_a_real_cohort(shared, assay, name):
    path = shared / "data" / f"{name if '/' in name else name + '/expression'}.csv.gz"
    table = pd.read_csv(path, index_col=0)
    block = as_block((table.T if assay == "counts" else table).to_numpy(), "data")
    rng = np.random.default_rng(0)
    subsets = (np.flatnonzero(rng.random(len(block)) < 0.7) for _ in range(50))
    assert {assay_of(block.take(rows)).name for rows in subsets} == {assay}


def test_proteomics_with_whole_numbers_and_zeros_is_not_taken_for_counts(shared):
    table = pd.read_csv(shared / "formats/maxquant_proteinGroups.txt", sep="\t")
    assert assay_of(as_block(table.filter(like="LFQ intensity").T, "data")).name == "abundance"
