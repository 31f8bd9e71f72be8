"""The step that stands for an assay's default steps."""

from typing import Literal

from omicsieve.data.training import Training
from omicsieve.steps.base import STEPS, FittedStep, Step


@STEPS.register
class AssayDefaults(Step):
    """Stands for the usual steps of whatever assay the block turns out to be. `normalise` adds
    the step of that name for intensities, log values and abundances, or as "level" the step
    `remove_level`."""

    name = "assay"
    title = "the assay's default steps"

    normalise: bool | Literal["level"] = False

    def fit(self, training: Training) -> FittedStep:
        raise TypeError("'assay' is resolved to other steps before any is fitted")
