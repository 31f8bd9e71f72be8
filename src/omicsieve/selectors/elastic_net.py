"""Ranking by the order in which features enter the lasso or elastic-net path."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Floats
from omicsieve.selectors.base import SELECTORS, Ranking, Selector
from omicsieve.solvers.elastic_net import likelihood_path, squared_loss_path

# Penalties, as shares of the smallest one that keeps every feature out.
_PATH = 0.9 ** np.arange(1, 45)


@SELECTORS.register
class ElasticNet(Selector):
    """The score is the penalty at which a feature enters, as a share of the largest.

    The `likelihood` loss is logistic for two classes and Cox's for survival. Several classes
    always use squared loss, and a feature enters for all of them at once.
    """

    name = "elastic_net"
    title = "elastic-net path"
    source = "Zou H, Hastie T (2005). J R Stat Soc B 67:301-320."

    l1_ratio: float = Field(0.5, gt=0, le=1)
    loss: Literal["squared", "likelihood"] = "likelihood"
    screen: PositiveInt = 300

    def rank(self, training: Training, size: int) -> Ranking:
        columns, features = training.shortlist(self.screen)
        path = self._path(training, features, min(size, len(columns)))
        strength = np.einsum("sjk,sjk->sj", path, path)
        entered = np.flatnonzero(strength.any(axis=0))
        stage = (strength[:, entered] > 0).argmax(axis=0)
        order = np.lexsort((-strength[stage, entered], stage))
        return Ranking.completed(columns[entered[order]], _PATH[stage[order]], training, size)

    def _path(self, training: Training, features: Floats, enough: int) -> Floats:
        residuals, outcome, n = training.residuals, training.outcome, training.n_samples
        plain = outcome.squared_loss or residuals.shape[1] > 1 or training.covariates is not None
        squared = self.loss == "squared" or plain
        if squared:
            residuals = residuals / (np.sqrt(np.vdot(residuals, residuals) / n) or 1.0)
        largest = np.sqrt(((features @ residuals) ** 2).sum(axis=1).max(initial=0.0))
        penalties = _PATH * largest / (n * self.l1_ratio)
        if squared:
            return squared_loss_path(features, residuals.T, penalties, self.l1_ratio, enough)
        return likelihood_path(features, outcome.derivatives, penalties, self.l1_ratio, enough)[0]


@SELECTORS.register
class Lasso(ElasticNet):
    name = "lasso"
    title = "lasso path"
    source = "Tibshirani R (1996). J R Stat Soc B 58:267-288."

    l1_ratio: float = Field(1.0, ge=1, le=1)
