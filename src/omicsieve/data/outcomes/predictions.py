"""What a model says about some samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omicsieve.runtime.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Predictions:
    """`values` has one column (probability of the positive class, value or risk), or one for
    each of several classes. `calls` number the predicted class or risk group."""

    values: Floats
    calls: Ints
    by_horizon: Floats | None = None  # the probability of the event by each stated time
    undecided: Bools | None = None  # in the grey zone, where `calls` has the first class

    @staticmethod
    def join(parts: Sequence[Predictions]) -> Predictions:
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return Predictions(*(None if own[0] is None else np.concatenate(own) for own in fields))  # type: ignore[arg-type]

    def take(self, rows: Ints) -> Predictions:
        return Predictions(*(None if own is None else own[rows] for own in vars(self).values()))  # type: ignore[arg-type]

    @property
    def chances(self) -> Floats:
        """Of being a case, or of the event by each horizon: what a decision would rest on."""
        return self.values if self.by_horizon is None else self.by_horizon
