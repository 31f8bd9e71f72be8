"""A vote of several learners on one panel."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from omicsieve.data.outcomes import Outcome
from omicsieve.learners.base import (
    LEARNERS,
    AnyLearner,
    AnyPredictor,
    Learner,
    ModelMatrix,
    Predictor,
)
from omicsieve.learners.linear import Ridge
from omicsieve.learners.trees import RandomForest
from omicsieve.runtime.arrays import Floats


@dataclass(frozen=True)
class WeightedSum(Predictor, kind="weighted_sum"):
    intercepts: Floats
    weights: Floats
    members: tuple[AnyPredictor, ...]

    def scores(self, values: Floats) -> Floats:
        scores = np.stack([member.scores(values) for member in self.members], axis=-1)
        return np.asarray(scores @ self.weights + self.intercepts)


@LEARNERS.register
class Vote(Learner):
    """The mean of the `learners`' scores. Unless they are in a continuous outcome's units, each
    learner's scores are first standardised on the training samples, so that all count alike."""

    name = "vote"
    title = "vote of several learners"
    source = "Kittler J et al. (1998). IEEE Trans Pattern Anal Mach Intell 20:226-239."

    learners: tuple[AnyLearner, ...] = Field((Ridge(), RandomForest()), min_length=2, max_length=20)

    @property
    def holds_samples(self) -> bool:
        return any(learner.holds_samples for learner in self.learners)

    def require(self, outcome_kind: str) -> None:
        for learner in self.learners:
            learner.require(outcome_kind)

    def fit(self, panel: ModelMatrix, outcome: Outcome) -> WeightedSum:
        members = tuple(learner.fit(panel, outcome) for learner in self.learners)
        weights = np.full(len(members), 1 / len(members))
        if outcome.squared_loss:
            return WeightedSum(np.zeros(1), weights, members)
        scores = np.array([member.scores(panel.values) for member in members])
        spreads = np.sqrt(scores.var(axis=1).mean(axis=1))
        weights /= np.where(spreads > 1e-9, spreads, np.inf)
        return WeightedSum(-weights @ scores.mean(axis=1), weights, members)
