"""What a model remembers of its training cohort: the scale of its values."""

from dataclasses import dataclass

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features
from omicsieve.data.sampling import evenly
from omicsieve.protocol.model import Model
from omicsieve.runtime.arrays import Floats, Objects
from omicsieve.stats.columns import summarise

_WITNESSES = 64


@dataclass(frozen=True)
class Level:
    """Mean and standard deviation of the inverse hyperbolic sine of some features as given.

    On that scale, logged and raw values lie far apart whatever their spread.
    """

    block: str
    features: Objects
    means: Floats
    spreads: Floats

    def __post_init__(self) -> None:
        if not self.features.shape == self.means.shape == self.spreads.shape:
            raise ValueError("the levels do not match their features")


def levels(model: Model, cohort: Cohort) -> list[Level]:
    found = []
    for name, inputs in witnesses(model).items():
        block = cohort.block(name)
        if block.holds_numbers:
            ids = inputs.ids[~inputs.categorical]
            cells = np.arcsinh(block.numbers(block.features.positions(ids)))
            _, means, variances = summarise(cells, np.flatnonzero(block.measured))
            found.append(Level(name, ids, means.round(3), np.sqrt(variances).round(3)))
    return found


def witnesses(model: Model) -> dict[str, Features]:
    """By block, the markers and an even sample of the other inputs."""
    inputs = {}
    for branch in model.branches:
        spread = evenly(len(branch.inputs), _WITNESSES)
        inputs[branch.block] = branch.inputs.take(
            np.union1d(np.flatnonzero(branch.required), spread)
        )
    return inputs
