"""Gaussian naive Bayes."""

from dataclasses import dataclass

import numpy as np
import scipy
from pydantic import PositiveFloat

from omicsieve.data.outcomes import CLASSES, Outcome
from omicsieve.learners.base import LEARNERS, Learner, ModelMatrix, Predictor
from omicsieve.runtime.arrays import Floats


@dataclass(frozen=True)
class Gaussians(Predictor, kind="gaussians"):
    """A row per class. The score is the log odds of two classes, or else the log probability."""

    priors: Floats
    means: Floats
    variances: Floats

    def scores(self, values: Floats) -> Floats:
        errors = (values[:, None] - self.means) ** 2 / self.variances + np.log(self.variances)
        joint = np.log(self.priors) - errors.sum(axis=2) / 2
        return (
            np.diff(joint)
            if len(self.priors) == 2
            else np.asarray(scipy.special.log_softmax(joint, axis=1))
        )


@LEARNERS.register
class NaiveBayes(Learner):
    """Markers are independent and normal within each class. `smoothing` is added to the
    variances of their standard scores."""

    name = "naive_bayes"
    title = "Gaussian naive Bayes"
    source = "Hand DJ, Yu K (2001). Int Stat Rev 69:385-398."
    outcomes = CLASSES

    smoothing: PositiveFloat = 0.1

    def fit(self, panel: ModelMatrix, outcome: Outcome) -> Gaussians:
        counts = np.maximum(outcome.counts, 0.5)
        shares = (outcome.y == np.arange(len(counts))[:, None]) / counts[:, None]
        means = shares @ panel.values
        variances = shares @ (panel.values - means[outcome.y]) ** 2
        return Gaussians(counts / len(outcome), means, variances + self.smoothing)
