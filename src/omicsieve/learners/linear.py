"""Regularised linear learners."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from omicsieve.data.outcomes import CLASSES, Outcome
from omicsieve.learners.base import LEARNERS, Learner, ModelMatrix, Predictor
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.solvers import newton, ridge
from omicsieve.solvers.linear_svm import solve_linear_svm


@dataclass(frozen=True)
class Linear(Predictor, kind="linear"):
    intercepts: Floats
    weights: Floats  # a row per target

    def scores(self, values: Floats) -> Floats:
        return np.asarray(values @ self.weights.T + self.intercepts)


class LinearLearner(Learner):
    """Fits all the widths of one panel in a single call.

    `taper` is the share of the fit that is the mean of the fits on the first 1, 2, 3, ... markers.
    Weights then fall off down the ranking, where markers are ever more likely to have been chosen
    by chance.
    """

    taper: float = Field(0, ge=0, le=1)

    @abstractmethod
    def coefficients(self, panel: ModelMatrix, outcome: Outcome, widths: Ints) -> Floats:
        """By width, target and column, with the intercept in place 0."""

    def fit(self, panel: ModelMatrix, outcome: Outcome) -> Linear:
        fitted = self._fits(panel, outcome, np.array([panel.values.shape[1]]))[0]
        return Linear(fitted[:, 0], fitted[:, 1:])

    def try_widths(
        self, panel: ModelMatrix, outcome: Outcome, widths: Ints, held_out: Floats
    ) -> Floats:
        fitted = self._fits(panel, outcome, widths).transpose(0, 2, 1)
        return np.asarray(held_out[:, : widths[-1]] @ fitted[:, 1:] + fitted[:, :1])

    def _fits(self, panel: ModelMatrix, outcome: Outcome, widths: Ints) -> Floats:
        first = panel.n_covariates + 1
        if not self.taper or widths[0] < first:
            return self.coefficients(panel, outcome, widths)
        fits = self.coefficients(panel, outcome, np.arange(first, widths[-1] + 1))
        means = fits.cumsum(axis=0)[widths - first] / (widths - first + 1)[:, None, None]
        return np.asarray(self.taper * means + (1 - self.taper) * fits[widths - first])


def _penalties(panel: ModelMatrix, penalty: float) -> Floats:
    """Covariates were not selected on the outcome, so they need little shrinking."""
    penalties = np.full(panel.values.shape[1], penalty)
    penalties[: panel.n_covariates] = min(penalty, 1.0)
    return penalties


def _newton(
    panel: ModelMatrix, outcome: Outcome, loss: int, penalty: float, widths: Ints
) -> Floats:
    targets = np.ascontiguousarray(outcome.targets)
    return newton.fit_prefixes(panel.values, targets, loss, _penalties(panel, penalty), widths)


@LEARNERS.register
class Ridge(LinearLearner):
    """Least squares on the outcome's targets. `penalty` is per sample."""

    name = "ridge"
    title = "ridge regression"
    source = "Hoerl AE, Kennard RW (1970). Technometrics 12:55-67."

    penalty: PositiveFloat = 0.5

    def coefficients(self, panel: ModelMatrix, outcome: Outcome, widths: Ints) -> Floats:
        penalties = _penalties(panel, self.penalty * len(outcome))
        return ridge.fit_prefixes(panel.values, outcome.targets, penalties, widths)


@LEARNERS.register
class Logistic(LinearLearner):
    """`c` is the inverse of the ridge penalty. Several classes: each against the rest."""

    name = "logistic"
    title = "penalised logistic regression"
    source = "le Cessie S, van Houwelingen JC (1992). Appl Stat 41:191-201."
    outcomes = CLASSES

    c: PositiveFloat = 0.3

    def coefficients(self, panel: ModelMatrix, outcome: Outcome, widths: Ints) -> Floats:
        return _newton(panel, outcome, newton.LOGISTIC, 1 / self.c, widths)


@LEARNERS.register
class LinearSvm(LinearLearner):
    """Several classes: each against the rest."""

    name = "linear_svm"
    title = "linear support vector machine"
    source = "Cortes C, Vapnik V (1995). Mach Learn 20:273-297."
    outcomes = CLASSES

    c: PositiveFloat = 1.0
    loss: Literal["hinge", "squared_hinge"] = "hinge"

    def coefficients(self, panel: ModelMatrix, outcome: Outcome, widths: Ints) -> Floats:
        if self.loss == "squared_hinge":
            return _newton(panel, outcome, newton.SQUARED_HINGE, 0.5 / self.c, widths)
        signs = np.ascontiguousarray(2 * outcome.targets.T - 1)
        duals = np.zeros(signs.shape)
        fitted = np.zeros((len(widths), len(signs), widths[-1] + 1))
        for position, width in enumerate(widths):
            values = np.ascontiguousarray(panel.values[:, :width])
            for k in range(len(signs)):
                fitted[position, k, 0] = solve_linear_svm(values, signs[k], self.c, duals[k], 1e-3)
            fitted[position, :, 1 : width + 1] = duals @ values
        return fitted


@LEARNERS.register
class Discriminant(LinearLearner):
    """Classes share one covariance, to which `penalty` times the identity is added.

    Unlike ridge regression on indicators, it cannot mask a class that lies between two others.
    """

    name = "lda"
    title = "regularised linear discriminant analysis"
    source = "Friedman JH (1989). J Am Stat Assoc 84:165-175."
    outcomes = CLASSES

    penalty: PositiveFloat = 0.5

    def coefficients(self, panel: ModelMatrix, outcome: Outcome, widths: Ints) -> Floats:
        values, n, counts = panel.values[:, : widths[-1]], len(outcome), outcome.counts
        members = outcome.y == np.arange(len(counts))[:, None]
        means = members @ values / np.maximum(counts, 1)[:, None]
        within = values - means[outcome.y]
        scatter = within.T @ within + np.diag(_penalties(panel, self.penalty * n)[: widths[-1]])
        # The leading rows of a Cholesky factor's inverse whiten every narrower panel too.
        whiten = np.linalg.inv(np.linalg.cholesky(scatter / n))
        centres = (means @ whiten.T) * (np.arange(widths[-1]) < widths[:, None, None])
        intercepts = np.log((counts + 0.5) / n) - (centres**2).sum(axis=2) / 2
        fitted = np.concatenate((intercepts[:, :, None], centres @ whiten), axis=2)
        if len(counts) == 2:
            return np.diff(fitted, axis=1)
        return np.asarray(fitted - fitted.mean(axis=1, keepdims=True))


@LEARNERS.register
class Cox(LinearLearner):
    """`penalty` is per event."""

    name = "cox"
    title = "ridge-penalised Cox regression"
    source = "Verweij PJM, van Houwelingen HC (1994). Stat Med 13:2427-2436."
    outcomes = ("survival",)

    penalty: PositiveFloat = 0.5

    def coefficients(self, panel: ModelMatrix, outcome: Outcome, widths: Ints) -> Floats:
        assert outcome.risk_sets is not None
        penalties = _penalties(panel, self.penalty * max(outcome.risk_sets.event.sum(), 1))
        fitted = np.zeros((len(widths), 1, widths[-1] + 1))
        for position, width in enumerate(widths):
            weights = outcome.risk_sets.fit(panel.values[:, :width], penalties[:width])
            fitted[position, 0, 1 : width + 1] = weights
        return fitted
