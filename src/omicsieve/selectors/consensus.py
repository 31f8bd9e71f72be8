"""Selectors that combine the rankings of others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.selectors.base import SELECTORS, Ranking, Selector
from omicsieve.selectors.ranker import Ranker

EIGHT_RANKERS = (
    "chi2", "info_gain", "sym_uncertainty", "gain_ratio", "oner", "relieff", "svm_one", "svm_rfe",
)  # fmt: skip
_FOR_ANY_OUTCOME = ("test", "lasso", "elastic_net", "forward")
_DEPTH = 50
_SURELY_ALIKE = 0.85


def default_methods(outcome_kind: str) -> tuple[str, ...]:
    return EIGHT_RANKERS if Ranker.supports(outcome_kind) else _FOR_ANY_OUTCOME


class Families(NamedTuple):
    """Methods clustered by the similarity of their rankings. A family holds near-copies."""

    tree: Floats  # SciPy's linkage matrix, on 1 - similarity
    numbers: Ints
    alike: float  # the similarity at which the tree was cut

    @property
    def weights(self) -> Floats:
        """One vote per family, shared among its members. They sum to 1."""
        sizes = np.bincount(self.numbers)
        return np.asarray(1 / (sizes[self.numbers] * len(sizes)))


def mid_ranks(rankings: Sequence[Ranking], n_features: int) -> Floats:
    """Methods by features. Equal scores share their mean rank, and so do the unlisted features."""
    ranks = np.empty((len(rankings), n_features))
    for row, ranking in zip(ranks, rankings, strict=True):
        listed = len(ranking.order)
        row[:] = (listed + 1 + n_features) / 2
        changes = np.flatnonzero(ranking.scores[1:] != ranking.scores[:-1]) + 1
        edges = np.concatenate(([0], changes, [listed]))
        row[ranking.order] = np.repeat((edges[:-1] + 1 + edges[1:]) / 2, np.diff(edges))
    return ranks


def top_list_similarity(ranks: Floats) -> Floats:
    """The Jaccard index of two methods' top lists, pooled over all sizes up to 50.

    The tails are left out: most features there are noise, and many are tied.
    """
    depth = min(_DEPTH, max(ranks.shape[1] // 3, 2))
    lists = np.maximum(depth + 1 - ranks[:, (ranks <= depth).any(axis=0)], 0)
    common = np.minimum(lists[:, None], lists).sum(axis=2)
    either = np.maximum(lists[:, None], lists).sum(axis=2)
    return np.asarray(np.divide(common, either, out=np.ones_like(common), where=either > 0))


def families(ranks: Floats) -> Families:
    """Cuts the methods' tree at half its height.

    Under a fixed cut, a clear signal would put all sound methods in one family, and hand half the
    vote to the one that missed it.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(ranks) == 1:
        return Families(np.empty((0, 4)), np.zeros(1, np.int64), _SURELY_ALIKE)
    tree = linkage(1 - top_list_similarity(ranks)[np.triu_indices(len(ranks), 1)], "average")
    cut = max(float(tree[-1, 2]) / 2, 1 - _SURELY_ALIKE)
    return Families(tree, fcluster(tree, cut, "distance").astype(np.int64) - 1, 1 - cut)


@SELECTORS.register
class MeanRank(Selector):
    """The score is the number of features, plus one, minus the mean rank.

    `methods` are by default the eight rankers for classes, and otherwise test, lasso, elastic_net
    and forward.
    """

    name = "mean_rank"
    title = "mean of several methods' ranks"

    methods: tuple[str | dict[str, Any], ...] = Field((), max_length=100)

    @field_validator("methods")
    @classmethod
    def _exist(cls, methods: tuple[Any, ...]) -> tuple[Any, ...]:
        if any(isinstance(SELECTORS.create(spec), MeanRank) for spec in methods):
            raise ValueError("a combination of methods cannot hold another")
        return methods

    def require(self, outcome_kind: str) -> None:
        for spec in self.methods:
            SELECTORS.create(spec).require(outcome_kind)

    def pooled(self, ranks: Floats) -> Floats:
        """One rank per feature, from a table of methods by features."""
        return np.asarray(ranks.mean(axis=0))

    def combine(self, ranks: Floats, training: Training, size: int) -> Ranking:
        scores = training.n_features + 1 - self.pooled(ranks).round(7)
        return Ranking.by_score(scores, training, size)

    def rank(self, training: Training, size: int) -> Ranking:
        specs, width = self.methods or default_methods(training.outcome.kind), training.n_features
        rankings = [SELECTORS.create(spec).rank(training, width) for spec in specs]
        return self.combine(mid_ranks(rankings, width), training, size)


@SELECTORS.register
class Consensus(MeanRank):
    """The mean of ranks in which each family of near-copies has one vote.

    The mean is geometric, so one method's rank in the thousands cannot sink the others' favourite.
    """

    name = "consensus"
    title = "consensus of several methods' ranks, with near-copies counted once"

    def pooled(self, ranks: Floats) -> Floats:
        return np.asarray(np.exp(families(ranks).weights @ np.log(ranks)))
