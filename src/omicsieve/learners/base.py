"""The contract of a learner."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from omicsieve.data.outcomes import Outcome
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.methods import Method, Registry
from omicsieve.runtime.stored import Stored


@dataclass(frozen=True)
class ModelMatrix:
    """Training values as standard scores: `n_covariates` covariates, then the markers."""

    values: Floats
    n_covariates: int
    blocks: Ints  # for each column, the number of its block; -1 for a covariate
    seed: int

    def first(self, width: int) -> ModelMatrix:
        values = np.ascontiguousarray(self.values[:, :width])
        return replace(self, values=values, blocks=self.blocks[:width])


class Predictor(Stored, ABC):
    """What a learner learnt: a frozen dataclass of plain data."""

    @abstractmethod
    def scores(self, values: Floats) -> Floats:
        """A column for each of the outcome's `targets`, rising with it.

        A continuous outcome's score is in its own units. The model calibrates the others.
        """


class Learner(Method, ABC):
    @property
    def holds_samples(self) -> bool:
        """Whether its predictor stores training samples' values."""
        return False

    @abstractmethod
    def fit(self, panel: ModelMatrix, outcome: Outcome) -> Predictor:
        """The panel has at least one column. A class may have no sample."""

    def try_widths(
        self, panel: ModelMatrix, outcome: Outcome, widths: Ints, held_out: Floats
    ) -> Floats:
        """Scores of `held_out` rows from a fit on the first `width` columns, for each width."""
        fits = ((self.fit(panel.first(width), outcome), width) for width in widths)
        return np.array([fit.scores(held_out[:, :width]) for fit, width in fits])


LEARNERS: Registry[Learner] = Registry("learner", "omicsieve.learners")


def _load(data: object) -> Predictor:
    if not Stored.is_known(data):
        LEARNERS.classes()
    return Predictor.load(data)  # type: ignore[no-any-return]


AnyLearner = Annotated[Learner, PlainValidator(LEARNERS.create), PlainSerializer(Method.spec)]
AnyPredictor = Annotated[Predictor, PlainValidator(_load), PlainSerializer(Stored.dump)]
