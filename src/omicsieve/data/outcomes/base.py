"""The contract that every kind of outcome meets."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from omicsieve.data.outcomes.metrics import Metric
from omicsieve.data.outcomes.predictions import Predictions
from omicsieve.data.outcomes.purpose import Purpose
from omicsieve.errors import InputError, option
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.runtime.stored import Stored
from omicsieve.solvers.cox import RiskSets
from omicsieve.stats.columns import covariate_basis, orthonormal_basis
from omicsieve.stats.feature_tests import SMYTH, FeatureTest, linear_f_test

# Every kind of outcome by its name. A subclass that sets `kind` is entered here.
OUTCOMES: dict[str, type[Outcome]] = {}


class Calibration(Stored, ABC):
    """Turns a learner's raw scores into calibrated predictions."""

    slope: float

    @abstractmethod
    def apply(self, scores: Floats) -> Predictions: ...

    @abstractmethod
    def table(self, predictions: Predictions) -> pd.DataFrame:
        """The columns `prediction` and `score`, and `p_<class>` for each class."""

    @abstractmethod
    def formula(self) -> tuple[list[str], Floats, str]:
        """For the calibrated scores: their names, their constant terms, and how to use them."""

    @abstractmethod
    def match(self, outcome: Outcome) -> Outcome:
        """Another cohort's outcome, coded as this calibration's was."""

    def facing(self, outcome: Outcome) -> Calibration:
        """The same calibration, oriented to the positive class that the user stated."""
        return self

    def at(self, horizons: tuple[float, ...]) -> Calibration:
        """The same calibration, giving the probability of the event by these times."""
        raise InputError(
            f"{option('horizon')} is a time of follow-up, but this model does not predict "
            "survival. Leave it out.",
            about="horizon",
        )

    def remarks(self, predictions: Predictions) -> list[str]:
        """What a reader of these predictions might take for a fault."""
        return []


class Outcome(ABC):
    name: str
    kind: ClassVar[str]
    metric: ClassVar[str]  # its key in result files
    metric_title: ClassVar[str]
    chance: ClassVar[float] = 0.5
    # The `smooth_merit` from which the main metric can hardly rise any more.
    ample_merit: ClassVar[float] = np.inf
    test_title: ClassVar[str]
    test_source: ClassVar[str] = SMYTH
    # Whether its likelihood is least squares, so that a learner's scores are in its own units.
    squared_loss: ClassVar[bool] = False
    levels: tuple[str, ...] = ()  # the names of its classes, if it has any
    purpose: Purpose = Purpose()

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            OUTCOMES[cls.kind] = cls

    @classmethod
    @abstractmethod
    def recognise(cls, columns: list[pd.Series], positive: Any) -> Outcome | None:
        """The outcome in these named columns, or None if they hold another kind."""

    @property
    def subject(self) -> str:
        """Completes "markers of ..."."""
        return self.name

    def __len__(self) -> int:
        return len(self.targets)

    @abstractmethod
    def take(self, rows: Ints) -> Self: ...

    @property
    @abstractmethod
    def strata(self) -> Ints:
        """Each sample's stratum, for stratified cross-validation."""

    @property
    @abstractmethod
    def targets(self) -> Floats:
        """What a least-squares method fits: one column, or one for each of several classes."""

    @property
    def y(self) -> Array:
        """As scikit-learn takes it: class numbers, values, or columns of time and event."""
        return np.asarray(self.table().to_numpy().squeeze())

    @property
    def counts(self) -> Ints:
        """The number of samples in each of the `levels`."""
        return np.zeros(0, np.int64)

    @property
    def risk_sets(self) -> RiskSets | None:
        """For Cox models, if the outcome is a censored time."""
        return None

    @property
    def baseline_scores(self) -> Floats:
        """The constant scores that fit best: a model with an intercept only."""
        return np.asarray(self.targets.mean(axis=0))

    def is_copied_in(self, values: Array) -> Bools:
        """For each column, whether it is the outcome itself, recoded or rescaled."""
        observed = self.table().iloc[:, 0].to_numpy(np.float64)
        return np.abs([np.corrcoef(observed, column)[0, 1] for column in values.T]) > 1 - 1e-9

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The observed outcome, under its own column names."""

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def most_folds(self, units: Ints, needed: int) -> int:
        """How many folds can each be scored. Refuses if that is fewer than `needed`."""

    @abstractmethod
    def performance(self, scores: Floats) -> Floats:
        """The main metric of each set of `scores` (sets, samples, columns); NaN if undefined."""

    @abstractmethod
    def calibrate(self, held_out_scores: Floats) -> Calibration: ...

    def with_purpose(self, purpose: Purpose) -> Self:
        """The outcome, to be measured for that purpose. Refuses one that it cannot serve."""
        for name in purpose.targets:
            raise InputError(
                f"{option(name)} sets the threshold between two classes, but {self.name!r} is a "
                f"{self.kind} outcome. Leave it out, or study two classes.",
                about=name,
            )
        if purpose.horizons or purpose.time_unit:
            name = "horizon" if purpose.horizons else "time_unit"
            raise InputError(
                f"{option(name)} is for survival, but {self.name!r} is a {self.kind} outcome. "
                f"Leave it out, or name the status with {option('event')}.",
                about=name,
            )
        return self

    def lock(self, link: Calibration, scores: Floats, units: Ints, purpose: Purpose) -> Calibration:
        """Set this outcome's calibration for a purpose, from held-out scores as new samples
        would have them."""
        return link

    def purpose_cautions(self, units: Ints, locking: bool) -> list[str]:
        """Where these samples are too few for the purpose: to lock a model, or else to test one."""
        return []

    def purpose_methods(self) -> list[str]:
        """Sentences for the methods text."""
        return []

    def decision_weights(self) -> tuple[Floats, Floats] | None:
        """If a decision can rest on the first of `Predictions.chances`: how much each sample
        counts as a case, and as none."""
        return None

    @abstractmethod
    def metrics(self, prevalence: float | None = None) -> list[Metric]:
        """Everything that is reported of predictions for these samples; the main metric first."""

    def failure_of_calls(self, predictions: Predictions) -> str | None:
        """How a locked model's calls or values fail here, whatever the order of its scores."""
        return None

    def check_prevalence(self, prevalence: float | None) -> None:
        if prevalence is not None and self.kind != "binary":
            raise InputError(
                f"A prevalence is the share of the positive one of two classes, but {self.name!r} "
                f"is a {self.kind} outcome. Leave out {option('prevalence')}, from the protocol "
                "too, or study two classes.",
                about="prevalence",
            )

    @abstractmethod
    def curves(self, predictions: Predictions, samples: int) -> dict[str, pd.DataFrame]:
        """The data of the figures that show predictions. Rows may repeat the `samples`."""

    def curves_by(self, groups: Ints, names: Sequence[str]) -> dict[str, pd.DataFrame]:
        """Like `curves`, for groups of samples that are no model's calls."""
        return {}

    @property
    @abstractmethod
    def bands(self) -> pd.Categorical:
        """A few named groups of samples by their outcome, for figures and the cohort table."""

    @property
    def tally(self) -> str:
        """A short count for tables, such as of the samples in each class."""
        counts = self.bands.value_counts()
        return ", ".join(f"{n} {band}" for band, n in counts.items()) if len(counts) <= 4 else ""

    def sides(self) -> list[Bools]:
        """If the main metric compares pairs, the sets that it pairs, such as the classes."""
        return []

    def cross_validated(self, scores: Floats, folds: Ints) -> Floats:
        """The metric of out-of-fold scores: within each fold, then averaged."""
        parts = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        by_fold = np.array([self.take(rows).performance(scores[:, rows]) for rows in parts])
        defined = np.isfinite(by_fold)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.where(defined, by_fold, 0).sum(axis=0) / defined.sum(axis=0))

    def smooth_merit(self, scores: Floats, folds: Ints) -> Floats:
        """The correlation of out-of-fold scores with the targets.

        Unlike AUC it moves with every score, so it still tells recipes apart on few samples.
        """
        targets = self.residuals(None)
        centred = scores - scores.mean(axis=1, keepdims=True)
        spread = np.einsum("snk,snk->sk", centred, centred) * (targets**2).sum(axis=0)
        products = np.einsum("snk,nk->sk", centred, targets)
        return np.asarray((products / np.sqrt(spread + 1e-300)).mean(axis=1))

    def closest_targets(self, values: Floats) -> Ints:
        """For each column, the target that it follows best: the class that it sets apart."""
        targets = self.residuals(None)
        lengths = np.linalg.norm(targets, axis=0)[:, None] + 1e-300
        return np.asarray(np.abs(targets.T @ values / lengths).argmax(axis=0))

    def directions(self, values: Floats) -> list[str]:
        """Each column's direction of effect, in words."""
        rises = self.residuals(None)[:, 0] @ values > 0
        return [f"{'higher' if up else 'lower'} {self.rising}" for up in rises]

    @property
    @abstractmethod
    def rising(self) -> str:
        """Completes "higher ..." for a marker that rises with the targets."""

    @property
    def terms(self) -> Floats:
        """Its columns in a linear model of a feature, which has an intercept too."""
        return self.targets

    @property
    def contrasts(self) -> dict[str, Floats]:
        """The effects that are reported of each feature, as weights on the `terms`."""
        return {self.name: np.ones(1)}

    def effect_title(self, difference: str) -> str:
        """What such an effect is, if a difference in the feature's values is called this."""
        return f"{difference} per unit of {self.name}"

    def residuals(self, covariates: Floats | None) -> Floats:
        """The part of `targets` that an intercept and the covariates leave unexplained."""
        centred = self.targets - self.targets.sum(axis=0) / len(self)
        if covariates is None:
            return np.asarray(centred)
        basis = orthonormal_basis(covariates)
        return np.asarray(centred - basis.T @ (basis @ centred))

    def test(self, values: Array, rows: Ints, covariates: Floats | None) -> FeatureTest:
        """Test each column of `values[rows]` for what it adds to the covariates."""
        contrasts = orthonormal_basis(self.residuals(covariates))
        return linear_f_test(values, rows, contrasts, covariate_basis(covariates, len(rows)))

    def derivatives(self, fitted: Floats) -> tuple[Floats, Floats]:
        """The negative gradient and the Hessian's diagonal of the loss, for one-column targets."""
        return self.targets[:, 0] - fitted, np.ones(len(self))


def thirds(values: Floats) -> pd.Categorical:
    names = ["lowest third", "middle third", "highest third"]
    return pd.Categorical.from_codes(quantile_strata(values, 3), names)


def quantile_strata(values: Floats, count: int) -> Ints:
    return np.searchsorted(np.sort(values), values) * count // max(len(values), 1)
