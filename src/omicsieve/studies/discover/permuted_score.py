"""A permutation test's statistic that needs no search: that of a weighted sum of all features."""

from collections.abc import Iterator

import numpy as np

from omicsieve.protocol.prepare import Preprocessor
from omicsieve.protocol.variants import sample_levels
from omicsieve.resampling.folds import balanced_parts
from omicsieve.resampling.permutations import exchanges_of
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.progress import progress
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers
from omicsieve.stats.columns import covariate_basis, orthonormal_basis, regress_out
from omicsieve.stats.held_out_scores import FeatureTable, HeldOutScores
from omicsieve.studies.discover.outer import Job

_FOLDS = 5
# Outcome vectors that are scored at once, and the most cells that they may take up.
_AT_ONCE, _MOST_CELLS = 300, 1 << 20


class PermutedScore:
    """The main metric of 5-fold held-out scores, or its gain over the covariates.

    Preprocessing, scaling and folds never read the outcome. They are done once on all samples, and
    the test stays exact. The statistic is therefore no estimate of accuracy.
    """

    most_permutations = 999

    def __init__(self, job: Job, preprocessor: Preprocessor, blocks: tuple[str, ...]) -> None:
        cohort, covariates = job.cohort, preprocessor.covariate_values()
        self._outcome, self._seed, self._has_covariates = (
            cohort.outcome,
            job.seed,
            covariates is not None,
        )
        design = [cohort.block(name).measured for name in blocks]
        if cohort.batches is not None:
            design.append(cohort.batches.codes)
        strata = np.unique(design, axis=1, return_inverse=True)[1].ravel()
        self.exchanges = exchanges_of(cohort, covariates, strata)
        known = (strata[:, None] == np.unique(strata)).astype(np.float64)
        if covariates is not None:
            known = np.hstack((known, covariates))
        intercept = np.full((1, len(cohort)), len(cohort) ** -0.5)
        self._nuisance = np.vstack((intercept, orthonormal_basis(known)))
        rng = np.random.default_rng(spawn(job.seed, "permutation folds"))
        folds = balanced_parts(strata, cohort.units, np.ones(_FOLDS), rng)
        tables = [table for name in blocks for table in _tables(job, preprocessor, name)]
        self._scores = HeldOutScores(tables, folds, self._nuisance)
        self._residuals = regress_out(cohort.outcome.residuals(covariates), self._nuisance)
        basis, centred = covariate_basis(covariates, len(cohort)), cohort.outcome.residuals(None)
        self._baseline = cohort.outcome.targets.mean(axis=0) + basis.T @ (basis @ centred)

    def statistics(self, numbers: range, workers: Workers) -> list[float]:
        """Number 0 is the data as observed."""
        n, targets = self._residuals.shape
        step = max(min(_AT_ONCE, _MOST_CELLS // n) // targets, 1)
        found: list[float] = []
        with progress("Permutations", numbers[-1], max(numbers[0] - 1, 0)) as advance:
            for start in numbers[::step]:
                rng = np.random.default_rng(spawn(self._seed, "permutation", start))
                sources = self.exchanges.draws(min(step, numbers.stop - start), rng)
                if start == 0:
                    sources[0] = np.arange(n)
                found += self._measured(sources, workers)
                for _ in range(len(sources) - (start == 0)):
                    advance()
        return found

    def _measured(self, sources: Ints, workers: Workers) -> Iterator[float]:
        residuals = self._residuals[sources].transpose(0, 2, 1)
        scores = self._scores(residuals.reshape(-1, sources.shape[1]), workers.on_threads)
        scores = scores.reshape(residuals.shape)
        # On the outcome's scale, for R² and for adding to the covariates. The sign is not fitted.
        slopes = np.abs((scores * residuals).sum(axis=2)) / ((scores**2).sum(axis=2) + 1e-300)
        baselines = self._baseline[sources]
        fitted: Floats = baselines + (slopes[:, :, None] * scores).transpose(0, 2, 1)
        compared = (
            np.stack((fitted, baselines), axis=1) if self._has_covariates else fitted[:, None]
        )
        for source, own in zip(sources, compared, strict=True):
            value, *alone = self._outcome.take(source).performance(own).tolist()
            # A permutation that moves no label must tie, whatever the rounding in single precision.
            yield round(value - sum(alone), 5)


def _tables(job: Job, preprocessor: Preprocessor, name: str) -> Iterator[FeatureTable]:
    """A block after the first candidate's steps, and the samples' level, which may be a marker."""
    assay = preprocessor.assays[name]
    chain = job.protocol.candidates_for(job.cohort.outcome.kind)[0].chains(name, assay)[0]
    if any(step.uses_outcome for step in chain):
        chain = assay.default_chain
    part = preprocessor.prepare(name, chain)
    if width := len(part.features):
        yield FeatureTable(part.values, part.rows, width)
        if assay.has_level and not assay.depends_on_depth:
            yield FeatureTable(sample_levels(name, preprocessor)[0], part.rows, width)
