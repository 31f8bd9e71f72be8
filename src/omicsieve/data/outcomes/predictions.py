"""What a model says about some samples."""

from dataclasses import dataclass

from omicsieve.runtime.arrays import Floats, Ints


@dataclass(frozen=True)
class Predictions:
    """`values` has one column (probability of the positive class, value or risk), or one for
    each of several classes. `calls` number the predicted class or risk group."""

    values: Floats
    calls: Ints

    def take(self, rows: Ints) -> Predictions:
        return Predictions(self.values[rows], self.calls[rows])
