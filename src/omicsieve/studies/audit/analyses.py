"""The three kinds of analysis that can be audited, behind one contract."""

import inspect
from abc import ABC, abstractmethod
from annotationlib import Format
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome, Predictions
from omicsieve.errors import InputError
from omicsieve.protocol.search import Search
from omicsieve.protocol.spec import Protocol
from omicsieve.resampling.performance import estimate
from omicsieve.resampling.splitters import Nested, Split
from omicsieve.resampling.tested import Tested
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.seeds import global_seed, seeded_clone, spawn


@dataclass(frozen=True)
class HeldOutScores:
    """`values` rise with the targets. They are `on_scale` if comparable with the targets."""

    values: Floats
    calls: Ints
    on_scale: bool
    panel_size: int | None


@dataclass(frozen=True)
class Analysis(ABC):
    """An analysis with the data that it runs on. A protocol needs nothing `given`."""

    title: str
    cohort: Cohort
    given: UserData | None

    def shuffled(self, source: Ints) -> Self:
        cohort = self.cohort.replace(outcome=self.cohort.outcome.take(source))
        return replace(self, cohort=cohort, given=self.given and self.given.shuffled(source))

    @abstractmethod
    def estimate(self, seed: int) -> float: ...


class Trainable(Analysis):
    """An analysis that can be refitted on any split: a protocol or an estimator."""

    @abstractmethod
    def train(self, split: Split, seed: int) -> HeldOutScores: ...

    def estimate(self, seed: int) -> float:
        tested = []
        for split in Nested(repeats=1).splits(self.cohort, np.random.default_rng(seed)):
            trained = self.train(split, spawn(seed, split.fold))
            tested.append(Tested(split, Predictions(trained.values, trained.calls)))
        return estimate(self.cohort.outcome, tested)


@dataclass(frozen=True)
class ProtocolAnalysis(Trainable):
    protocol: Protocol

    def train(self, split: Split, seed: int) -> HeldOutScores:
        model = Search(self.cohort.take(split.train), self.protocol, seed).model()
        predictions = model.predict(self.cohort.take(split.test))
        size = len(model.markers) + model.members[0].n_covariates
        return HeldOutScores(
            predictions.values, predictions.calls, True, size if model.is_linear else None
        )


@dataclass(frozen=True)
class UserData:
    """The data in the form that the user's code expects."""

    X: Any
    y: Any
    groups: Array | None

    def shuffled(self, source: Ints) -> UserData:
        if hasattr(self.y, "iloc"):
            return replace(self, y=self.y.iloc[source].set_axis(self.y.index))
        return replace(self, y=self.y[source])


@contextmanager
def users_code(title: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{title} failed with {type(error).__name__}: {error}. Mend it, and audit again."
        ) from error


@dataclass(frozen=True)
class FunctionAnalysis(Analysis):
    given: UserData
    function: Callable[..., Any]

    def estimate(self, seed: int) -> float:
        wants_groups = (
            "groups"
            in inspect.signature(self.function, annotation_format=Format.FORWARDREF).parameters
        )
        extra = {"groups": self.given.groups} if wants_groups else {}
        with global_seed(seed), users_code(self.title):
            returned = self.function(self.given.X.copy(), self.given.y.copy(), **extra)
        value = np.asarray(returned)
        if value.dtype.kind not in "iuf" or value.size == 0 or not np.isfinite(value).all():
            raise InputError(
                f"{self.title} returned {str(returned)[:60]!r}. It must return its estimate as a "
                "number."
            )
        return float(value.mean())


@dataclass(frozen=True)
class EstimatorAnalysis(Trainable):
    given: UserData
    estimator: Any

    def train(self, split: Split, seed: int) -> HeldOutScores:
        from sklearn.utils.validation import has_fit_parameter

        X, y, groups = self.given.X, self.given.y, self.given.groups
        with global_seed(seed), users_code(self.title):
            estimator = seeded_clone(self.estimator, seed)
            takes_groups = has_fit_parameter(estimator, "groups")
            extra = {"groups": groups[split.train]} if groups is not None and takes_groups else {}
            estimator.fit(X.take(split.train, axis=0), y.take(split.train, axis=0), **extra)
            test = X.take(split.test, axis=0)
            if self.cohort.outcome.levels:
                return _class_scores(estimator, test, np.asarray(y).ravel(), self.cohort.outcome)
            values = np.asarray(estimator.predict(test), np.float64).reshape(-1, 1)
        return HeldOutScores(values, np.zeros(len(values), np.int64), True, _panel_size(estimator))


def _class_scores(estimator: Any, test: Any, labels: Array, outcome: Outcome) -> HeldOutScores:
    code_of = dict(zip(labels.tolist(), outcome.y.tolist(), strict=True))
    calls = np.array([code_of[label] for label in estimator.predict(test).tolist()])
    scores, on_scale = np.eye(len(outcome.levels))[calls], True
    for method in ("predict_proba", "decision_function"):
        if hasattr(estimator, method):
            own, on_scale = getattr(estimator, method)(test), method == "predict_proba"
            columns = [code_of[label] for label in estimator.classes_.tolist()]
            scores[:, columns] = np.column_stack((-own, own)) if own.ndim == 1 else own
            break
    scores = scores[:, -outcome.targets.shape[1] :]  # Of two classes, the first has no column.
    return HeldOutScores(scores, calls, on_scale, _panel_size(estimator))


def _panel_size(estimator: Any) -> int | None:
    """The number of weights in use, if the estimator ends in a linear model."""
    while hasattr(estimator, "best_estimator_") or hasattr(estimator, "steps"):
        estimator = (
            estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator.best_estimator_
        )
    if hasattr(estimator, "signature_"):
        return len(estimator.signature_)
    weights = getattr(estimator, "coef_", None)
    return None if weights is None else int(np.atleast_2d(weights).any(axis=0).sum())
