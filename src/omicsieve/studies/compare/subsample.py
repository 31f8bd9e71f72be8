"""The unit of work: every method's ranking of one set of rows, and its scores for the rest."""

from dataclasses import dataclass

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.learners.base import Learner
from omicsieve.learners.linear import Cox, LinearSvm, Ridge
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.selectors.base import Ranking
from omicsieve.selectors.consensus import mid_ranks
from omicsieve.selectors.ranker import Ranker
from omicsieve.studies.compare.lineup import COMBINATIONS, Contender
from omicsieve.studies.compare.own_method import OwnMethod
from omicsieve.studies.compare.views import Views


@dataclass(frozen=True)
class CompareJob:
    cohort: Cohort
    lineup: dict[str, Contender]
    sizes: Ints
    top: int

    @property
    def labels(self) -> list[str]:
        """The methods, then their combinations."""
        return [*self.lineup, *(COMBINATIONS if len(self.lineup) > 1 else ())]

    @property
    def learner(self) -> Learner:
        kind = self.cohort.outcome.kind
        return next(learner() for learner in (LinearSvm, Cox, Ridge) if learner.supports(kind))

    def ties_are_arbitrary(self, label: str) -> bool:
        """Other selectors put the features that they leave unscored in an order of merit."""
        return label in COMBINATIONS or takes_values_as_given(self.lineup[label])


@dataclass(frozen=True)
class Subsample:
    train: Ints
    test: Ints
    seed: int


@dataclass(frozen=True)
class SubsampleResult:
    """By label of the job: the best features, and held-out scores by size, sample and target."""

    lists: list[Ints]
    scores: Floats


def takes_values_as_given(method: Contender) -> bool:
    return isinstance(method, Ranker | OwnMethod)


def rank_all(job: CompareJob, views: Views) -> list[Ranking]:
    """By label of the job. Rankings number the cohort's own features."""
    training, rankings = views.untouched, []
    for method in job.lineup.values():
        if takes_values_as_given(method):
            rankings.append(method.rank(training, training.n_features))
        elif width := (view := views.prepared).training.n_features:
            rankings.append(view.of_features(method.rank(view.training, width)))
        else:
            rankings.append(Ranking(np.empty(0, np.int64), np.empty(0)))
    if len(rankings) > 1:
        ranks = mid_ranks(rankings, training.n_features)
        rankings += [way.combine(ranks, training, ranks.shape[1]) for way in COMBINATIONS.values()]
    return rankings


def without_constants(ranking: Ranking, views: Views) -> Ranking:
    """Without the constant features."""
    varies = ~views.untouched.constant[ranking.order]
    return Ranking(ranking.order[varies], ranking.scores[varies])


def count_before_tie(ranking: Ranking, views: Views) -> int:
    """How many features come before a tie at the lowest score, such as 0 for no bins."""
    if len(ranking.order) < np.count_nonzero(~views.untouched.constant) or not len(ranking.order):
        return len(ranking.order)
    tied = np.count_nonzero(ranking.scores == ranking.scores[-1])
    return len(ranking.order) - (int(tied) if tied > 1 else 0)


def run_subsample(job: CompareJob, subsample: Subsample) -> SubsampleResult:
    views = Views(job.cohort, subsample.train, subsample.test, subsample.seed)
    as_given = [takes_values_as_given(method) for method in job.lineup.values()]
    as_given += [any(as_given)] * (len(job.labels) - len(as_given))
    rng, depth = np.random.default_rng(spawn(subsample.seed, "ties")), max(job.sizes[-1], job.top)
    lists, scores, learner = [], [], job.learner
    for label, whole, given in zip(job.labels, rank_all(job, views), as_given, strict=True):
        ranking = without_constants(whole, views)
        order = ranking.order
        # In column order, features that a method knows nothing about would look stable.
        if job.ties_are_arbitrary(label) and (known := count_before_tie(ranking, views)) < depth:
            rng.shuffle(order[known:])
        view = views.given if given else views.prepared
        lists.append(order[:depth].copy())
        scores.append(view.predict(learner, order[: job.sizes[-1]], job.sizes))
    return SubsampleResult(lists, np.array(scores))
