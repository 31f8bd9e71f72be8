"""Wrapper selection: greedy searches that score feature sets by cross-validation."""

import numpy as np
from pydantic import Field

from omicsieve.data.training import Training
from omicsieve.learners.base import AnyLearner, Learner, ModelMatrix
from omicsieve.learners.linear import Ridge
from omicsieve.resampling.folds import assign_folds
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.selectors.base import SELECTORS, Ranking, Selector
from omicsieve.stats.columns import centre_and_scale, standardise


class _CrossValidator:
    """Cross-validates sets of `columns`, always beside the covariates, on one set of folds."""

    def __init__(self, training: Training, columns: Ints, learner: Learner, folds: int) -> None:
        cells = training.beside_covariates(columns)
        values = standardise(cells, *centre_and_scale(cells), np.inf)
        self._learner, self._outcome, self._seed = learner, training.outcome, training.seed
        self._n_covariates = cells.shape[1] - len(columns)
        rng = np.random.default_rng(training.seed)
        self._folds = assign_folds(training.outcome, training.units, folds, rng)
        self._splits = [
            (values[~held], training.outcome.take(np.flatnonzero(~held)), held, values[held])
            for held in self._folds == np.unique(self._folds)[:, None]
            if not held.all()
        ]

    def merits(self, sets: list[list[int]]) -> Floats:
        """Each set lists places in `columns`."""
        scores = np.zeros((len(sets), *self._outcome.targets.shape))
        for number, places in enumerate(sets):
            used = np.array([*range(-self._n_covariates, 0), *places]) + self._n_covariates
            blocks = np.where(used < self._n_covariates, -1, 0)
            for values, outcome, held, others in self._splits:
                panel = ModelMatrix(
                    values.take(used, axis=1), self._n_covariates, blocks, self._seed
                )
                predictor = self._learner.fit(panel, outcome)
                scores[number, held] = predictor.scores(others.take(used, axis=1))
        return self._outcome.smooth_merit(scores, self._folds)


class Wrapper(Selector):
    learner: AnyLearner = Ridge()
    screen: int = Field(20, ge=1, le=1000)
    folds: int = Field(5, ge=2, le=100)

    def require(self, outcome_kind: str) -> None:
        self.learner.require(outcome_kind)

    def _begin(self, training: Training) -> tuple[Ints, _CrossValidator]:
        columns, _ = training.shortlist(self.screen)
        return columns, _CrossValidator(training, columns, self.learner, self.folds)


@SELECTORS.register
class ForwardWrapper(Wrapper):
    """Among the `screen` features with the best per-feature test, adds the one with which
    `learner` cross-validates best. The score is the correlation of held-out predictions with the
    outcome (Fisher's z if that is continuous), from this feature and those before it."""

    name = "forward_wrapper"
    title = "forward selection around a learner"
    source = "Kohavi R, John GH (1997). Artif Intell 97:273-324."

    def rank(self, training: Training, size: int) -> Ranking:
        columns, validator = self._begin(training)
        chosen: list[int] = []
        free, scores = list(range(len(columns))), []
        while free and len(chosen) < size:
            merits = validator.merits([[*chosen, place] for place in free])
            chosen.append(free.pop(int(merits.argmax())))
            scores.append(merits.max())
        return Ranking.completed(columns[chosen], np.array(scores), training, size)


@SELECTORS.register
class BackwardWrapper(Wrapper):
    """From the `screen` features with the best per-feature test, removes the one without which
    `learner` cross-validates best. The last one left ranks first. The score is as for
    `forward_wrapper`."""

    name = "backward_wrapper"
    title = "backward elimination around a learner"
    source = ForwardWrapper.source

    def rank(self, training: Training, size: int) -> Ranking:
        columns, validator = self._begin(training)
        order, scores = list(range(len(columns))), np.empty(len(columns))
        if order:
            scores[-1] = validator.merits([order])[0]
        for last in range(len(order) - 1, 0, -1):
            # The weakest is tried first, and so goes in a tie.
            kept = order[: last + 1]
            merits = validator.merits([kept[:i] + kept[i + 1 :] for i in range(last, -1, -1)])
            order.insert(last, order.pop(last - int(merits.argmax())))
            scores[last - 1] = merits.max()
        return Ranking.completed(columns[order], scores, training, size)
