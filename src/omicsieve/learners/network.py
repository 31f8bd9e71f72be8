"""A neural network with one hidden layer."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from omicsieve.data.outcomes import CLASSES, Outcome
from omicsieve.learners.base import LEARNERS, Learner, ModelMatrix, Predictor
from omicsieve.learners.linear import Linear
from omicsieve.runtime.arrays import Floats

STOPPING = {"tol": 1e-3, "max_iter": 10_000}


@dataclass(frozen=True)
class Network(Predictor, kind="network"):
    hidden: Linear
    output: Linear

    def scores(self, values: Floats) -> Floats:
        return self.output.scores(np.tanh(self.hidden.scores(values)))


@LEARNERS.register
class NeuralNetwork(Learner):
    """One layer of `units` tanh units, with weight decay `penalty`, fitted by L-BFGS. Several
    classes: a logistic output for each against the rest."""

    name = "neural_network"
    title = "neural network"
    source = "Rumelhart DE, Hinton GE, Williams RJ (1986). Nature 323:533-536."
    outcomes = (*CLASSES, "continuous")

    units: int = Field(8, ge=1, le=1000)
    penalty: float = Field(2.0, ge=1e-3)

    def fit(self, panel: ModelMatrix, outcome: Outcome) -> Network:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        targets, centre, spread = outcome.targets, 0.0, 1.0
        if outcome.squared_loss:
            centre, spread = targets.mean(), targets.std() or 1.0
        fit = (MLPRegressor if outcome.squared_loss else MLPClassifier)(
            hidden_layer_sizes=(self.units,),
            activation="tanh",
            solver="lbfgs",
            alpha=self.penalty,
            random_state=panel.seed,
            **STOPPING,
        )
        targets = (targets - centre) / spread
        fit.fit(panel.values, targets[:, 0] if targets.shape[1] == 1 else targets)
        return Network(
            Linear(fit.intercepts_[0], fit.coefs_[0].T),
            Linear(centre + spread * fit.intercepts_[1], spread * fit.coefs_[1].T),
        )
