"""Principal components of ancestry, learnt from training rows and projected onto any other."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from omicsieve.data.factor import Factor
from omicsieve.data.features import Features, objects
from omicsieve.data.genotypes import as_calls, autosomal
from omicsieve.data.sampling import evenly
from omicsieve.data.training import Training
from omicsieve.errors import InputError
from omicsieve.runtime.arrays import Array, Floats
from omicsieve.stats.columns import column_chunks
from omicsieve.steps.base import STEPS, FittedStep, Pick
from omicsieve.steps.genotypes.calls import GenotypeStep, genotype_counts
from omicsieve.steps.genotypes.tags import TagSnps

# Components of fewer SNPs describe single loci, perhaps the very ones that are sought.
LEAST_SNPS = 100
MOST_SNPS = 100_000
_MOST_COMPONENTS = 10
# The cost grows with the cube of the samples, so a larger training set is thinned.
_MOST_SAMPLES = 2000
# A component that rests on fewer samples is a family or a copy, and would give its genotypes away.
_LEAST_CARRIERS = 5
# Linked SNPs give noise a longer tail of eigenvalues than the law for unlinked ones has.
_WIDENING = 1.3


@STEPS.register
class AncestrySnps(GenotypeStep):
    """Up to `most` common, well-called autosomal SNPs, evenly spread, then thinned to `r2`."""

    name = "ancestry_snps"
    title = "choice of common, unlinked SNPs for ancestry"

    most: int = Field(10_000, ge=1, le=MOST_SNPS)
    r2: float = Field(0.2, gt=0, le=1)
    call_rate: float = Field(0.95, ge=0, le=1)
    minor_frequency: float = Field(0.05, gt=0, le=0.5)

    def fit(self, training: Training) -> Pick:
        counts = training.shared(genotype_counts)
        usable = autosomal(training.features) & (counts.minor_frequency >= self.minor_frequency)
        columns = np.flatnonzero(usable & (counts.called >= self.call_rate * training.n_samples))
        columns = columns[evenly(len(columns), self.most)]
        calls = as_calls(training.storage.take(columns, axis=1))
        tags, _ = TagSnps(r2=self.r2).tags(calls, training.rows, training.features.take(columns))
        return Pick(columns[tags == np.arange(len(tags))])


@dataclass(frozen=True)
class AncestryAxes(FittedStep, kind="ancestry_axes"):
    """A score is `loadings` times the centred counts, scaled up for the SNPs that lack a call."""

    means: Floats
    loadings: Floats  # components by SNPs

    def __post_init__(self) -> None:
        if self.loadings.ndim != 2 or self.loadings.shape[1] != len(self.means):
            raise ValueError("the ancestry loadings do not match their SNPs")

    def apply(self, values: Array, batches: Factor | None) -> Array:
        calls, scores = as_calls(values), np.empty((len(values), len(self.loadings)))
        shares = self.loadings**2 * self.means * (2 - self.means)
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
        for rows in column_chunks(len(self.means), len(calls), 1 << 17):
            called = calls[rows] >= 0
            scores[rows] = ((calls[rows] - self.means) * called) @ self.loadings.T
            scores[rows] /= np.maximum(called.astype(np.float64) @ shares.T, 0.25)
        return scores

    def features(self, inputs: Features) -> Features:
        return Features(objects(f"ancestry {k + 1}" for k in range(len(self.loadings))))


@STEPS.register
class Ancestry(GenotypeStep):
    """ "auto" keeps the components that exceed the noise. A homogeneous cohort has none."""

    name = "ancestry"
    title = "principal components of ancestry"
    source = "Patterson N, Price AL, Reich D (2006). PLoS Genet 2:e190."
    needs_whole_sample = True

    components: Literal["auto"] | Annotated[int, Field(ge=0, le=50)] = "auto"

    def fit(self, training: Training) -> FittedStep:
        nothing, automatic = Pick(np.empty(0, np.int64)), self.components == "auto"
        if training.n_features > MOST_SNPS:
            raise InputError(
                f'"ancestry" takes up to {MOST_SNPS:,} SNPs, not {training.n_features:,}. '
                'Put the step "ancestry_snps" before it.'
            )
        # One sample of each unit, since replicates and families would form components.
        rows = training.rows[np.sort(np.unique(training.units, return_index=True)[1])]
        calls = as_calls(training.storage[rows[evenly(len(rows), _MOST_SAMPLES)]])
        most = _MOST_COMPONENTS if self.components == "auto" else self.components
        most = min(most, len(calls) - 3, training.n_features)
        if most < 1 or (automatic and training.n_features < LEAST_SNPS):
            return nothing
        means = training.shared(genotype_counts).mean.round(4)
        spreads = np.sqrt(np.maximum(means * (1 - means / 2), 1e-4))
        cells = (calls - means.astype(np.float32)) * (calls >= 0) / spreads.astype(np.float32)
        variances, axes = _principal_axes(cells, most, automatic)
        if len(variances) == 0:
            return nothing
        loadings = (axes.T @ cells) * np.sqrt(len(cells)) / variances[:, None] / spreads
        return AncestryAxes(means, loadings.round(8))


def _principal_axes(cells: Array, most: int, clear_only: bool) -> tuple[Floats, Array]:
    """The leading eigenvalues and eigenvectors of the samples' Gram matrix."""
    from scipy.linalg import eigh

    gram, n = cells @ cells.T, len(cells)
    total, squares = float(np.trace(gram, dtype=np.float64)), float((gram**2).sum(dtype=np.float64))
    values, vectors = eigh(gram, subset_by_index=(n - most, n - 1), check_finite=False)
    values, vectors = values[::-1].astype(np.float64), vectors[:, ::-1]
    wanted = values > 1e-5 * total / n
    if clear_only:
        wanted &= np.arange(most) < _count_significant(values, total, squares, n - 1)
        wanted &= (vectors**4).sum(axis=0) < 1 / _LEAST_CARRIERS
    return values[wanted], vectors[:, wanted]


def _count_significant(values: Floats, total: float, squares: float, rank: int) -> int:
    """How many leading eigenvalues lie beyond the Marchenko-Pastur law that fits the rest.

    The fit is by moments, and a margin covers the Tracy-Widom scatter of the largest eigenvalue
    of noise.
    """
    clear = 0
    for k, value in enumerate(values):
        total, squares, rest = total - value, squares - value**2, rank - k - 1
        mean = max(total / rest, 1e-300)
        root = np.sqrt(max(squares / rest - mean**2, 0.0)) / mean
        scatter = 4 * (root / (1 + root)) ** (2 / 3) * rest ** (-2 / 3)
        if value > mean * (1 + _WIDENING * root) ** 2 * (1 + scatter):
            clear = k + 1
    return clear
