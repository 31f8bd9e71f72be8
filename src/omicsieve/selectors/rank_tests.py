"""Ranking by tests on each feature's ranks, which outliers and the scale do not move."""

from typing import ClassVar

import numpy as np

from omicsieve.data.outcomes import CLASSES
from omicsieve.data.training import Training
from omicsieve.selectors.base import SELECTORS, Ranking, Selector
from omicsieve.stats.columns import column_chunks, gather, orthonormal_basis
from omicsieve.stats.ranks import replace_by_rank


@SELECTORS.register
class KruskalWallis(Selector):
    """The score is H, corrected for ties. With covariates, it tests what they leave of the
    ranks."""

    name = "kruskal_wallis"
    title = "Kruskal-Wallis test"
    source = "Kruskal WH, Wallis WA (1952). J Am Stat Assoc 47:583-621."
    outcomes: ClassVar[tuple[str, ...]] = CLASSES

    def rank(self, training: Training, size: int) -> Ranking:
        n, nuisance = training.n_samples, training.covariate_basis
        contrasts, scores = orthonormal_basis(training.residuals), np.empty(training.n_features)
        for columns in column_chunks(n, training.n_features, 1 << 15):
            ranks = np.ascontiguousarray(gather(training.storage, training.rows, columns).T)
            replace_by_rank(ranks, np.arange(n) - (n - 1) / 2)
            total = np.einsum("ji,ji->j", ranks, ranks) - ((ranks @ nuisance.T) ** 2).sum(axis=1)
            explained = ((ranks @ contrasts.T) ** 2).sum(axis=1)
            scores[columns] = (n - 1 - len(nuisance)) * explained / np.maximum(total, 1e-3)
        # Equal rank sums are common, and rounding error should not be what orders them.
        return Ranking.by_score(scores.round(9), training, size)


@SELECTORS.register
class Wilcoxon(KruskalWallis):
    """The score is z squared, corrected for ties. With covariates, it tests what they leave of
    the ranks."""

    name = "wilcoxon"
    title = "Wilcoxon rank-sum test"
    source = "Wilcoxon F (1945). Biometrics Bull 1:80-83."
    outcomes = ("binary",)
