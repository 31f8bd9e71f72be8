"""The contract of a selector."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.methods import Method, Registry
from omicsieve.stats.columns import top_columns


@dataclass(frozen=True)
class Ranking:
    """Column numbers, best first, and the score of each."""

    order: Ints
    scores: Floats

    @staticmethod
    def by_score(scores: Floats, training: Training, size: int) -> Ranking:
        """From a score per feature. Ties keep column order, and constant features come last."""
        order = top_columns(np.where(training.constant, -np.inf, scores), size)
        return Ranking(order, scores[order])

    @staticmethod
    def completed(order: Ints, scores: Floats, training: Training, size: int) -> Ranking:
        """From a list that may run out. The rest follow by the per-feature test, with score 0."""
        if len(order) < min(size, training.n_features):
            rest = training.strongest(size)
            rest = rest[~np.isin(rest, order)]
            order, scores = np.concatenate((order, rest)), np.pad(scores, (0, len(rest)))
        return Ranking(order[:size], scores[:size])


class Selector(Method, ABC):
    # Whether the method decides how many features to keep, and so may return fewer than asked.
    picks_size: ClassVar[bool] = False

    @abstractmethod
    def rank(self, training: Training, size: int) -> Ranking:
        """The best `size` features. A smaller `size` gives the start of the same list."""


SELECTORS: Registry[Selector] = Registry("selector", "omicsieve.selectors")

AnySelector = Annotated[Selector, PlainValidator(SELECTORS.create), PlainSerializer(Method.spec)]
