"""scikit-learn estimators."""

from inspect import signature
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from omicsieve.api.model import SignatureModel
from omicsieve.data.block import Block
from omicsieve.data.cohort import DEFAULT_BLOCK, Cohort
from omicsieve.data.design import require_design
from omicsieve.data.features import Features
from omicsieve.data.outcomes import Continuous, Outcome, Predictions, Survival, as_outcome
from omicsieve.data.outcomes.classes import coded_classes, label_text
from omicsieve.errors import InputError
from omicsieve.options.commands import COMMANDS
from omicsieve.options.keywords import documented
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.matching import judged
from omicsieve.protocol.model_file import ModelFile
from omicsieve.protocol.search import Search
from omicsieve.protocol.spec import Protocol
from omicsieve.runtime.arrays import Array, Bools, Floats
from omicsieve.runtime.methods import Spec
from omicsieve.runtime.workers import one_thread
from omicsieve.selectors.base import SELECTORS
from omicsieve.studies.rank import rank


def _seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(1 << 31))
    return int(random_state or 0)


class _OnMatrix(BaseEstimator):
    """Checks X as scikit-learn does, with NaN for a missing value."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _block(self, X: Any, reset: bool, assay: str | None = None) -> Block:
        # scikit-learn checks a frame column by column, which takes longer than a search.
        plain = isinstance(X, pd.DataFrame) and all(
            isinstance(kind, np.dtype) for kind in set(X.dtypes)
        )
        values = check_array(
            X.to_numpy() if plain else X,
            dtype=[np.float64, np.float32],
            order="C",
            ensure_all_finite="allow-nan",
            estimator=self,
        )
        if reset and plain and X.columns.inferred_type == "string" and X.columns.is_unique:
            self.n_features_in_, self.feature_names_in_ = X.shape[1], X.columns.to_numpy(object)
        else:
            validate_data(self, X, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", None)
        features = Features.numbered(values.shape[1]) if names is None else Features(names)
        return Block(DEFAULT_BLOCK, values, features, assay)

    def _cohort(
        self, X: Any, y: Any, groups: Any, assay: str | None = None, batches: Any = None
    ) -> Cohort:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        block = self._block(X, True, assay)
        check_consistent_length(block.storage, y)
        if len(block) == 1:
            raise InputError("There is only 1 sample to learn from. Give more.")
        groups, batches = (None if one is None else np.asarray(one) for one in (groups, batches))
        return Cohort(block, self._outcome(y), groups, batches=batches)

    def _outcome(self, y: Any) -> Outcome:
        return as_outcome(y)


class Selector(SelectorMixin, _OnMatrix):
    """Ranks features with one method, on their values as given, and keeps the best `size`.

    Args:
        method: A selector's name, or a dict of `method` and its settings.
        size: How many features to keep.
        random_state: The seed.

    Attributes:
        scores_: A score for each column.
        order_: The column numbers, best first.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(60, 20))
        >>> sv.Selector("test", size=1).fit(X, X[:, 7] > 0).get_support(indices=True).tolist()
        [7]
    """

    def __init__(self, method: Spec = "test", size: int = 10, random_state: int = 0) -> None:
        self.method, self.size, self.random_state = method, size, random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rank the columns of X. `groups` names each sample's patient."""
        if not isinstance(self.size, int | np.integer) or self.size < 1:
            raise InputError(f"size is {self.size!r}. Give a number of features, 1 or more.")
        selector = SELECTORS.create(self.method)
        if isinstance(X, pd.DataFrame) and any(kind.kind == "O" for kind in set(X.dtypes)):
            validate_data(self, X, skip_check_array=True)
            cohort = Cohort(X, as_outcome(y), None if groups is None else np.asarray(groups))
        else:
            cohort = self._cohort(X, y, groups)
        ranking, features = rank(cohort, selector, _seed(self.random_state))
        self.order_, self.scores_ = ranking.order, np.zeros(len(features))
        self.scores_[ranking.order] = ranking.scores
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.order_[: self.size])


class _Signature(_OnMatrix):
    """`fit` chooses the selector, panel size and learner by cross-validation, as `discover` does,
    and then fits them on all rows.

    Give X as it was measured. All preprocessing and selection happen inside `fit`, so you can
    cross-validate this estimator without leaking information from the test folds.

    Args:
        random_state: The seed.

    Attributes:
        signature_: The names of the panel's features.
        model_: The model, which can be saved.
    """

    def __init_subclass__(cls, **settings: Any) -> None:
        """A subclass's docstring gives its first line and its example."""
        super().__init_subclass__(**settings)
        if cls.__module__ == __name__:
            summary, _, examples = (cls.__doc__ or "").partition("\n\n")
            options = COMMANDS["discover"].options
            taken = {name: options[name] for name in signature(cls).parameters if name in options}
            cls.__doc__ = f"{summary}\n\n{documented(_Signature.__doc__, taken)}\n\n{examples}"

    def __init__(
        self,
        protocol: str | Path | Protocol = "standard",
        max_size: int | None = None,
        panel_only: bool | None = None,
        assay: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.protocol, self.max_size, self.panel_only = protocol, max_size, panel_only
        self.assay, self.random_state = assay, random_state

    def fit(self, X: Any, y: Any, groups: Any = None, batches: Any = None) -> Self:
        """Find the panel. `groups` names each sample's patient, and `batches` its study or site."""
        protocol = load_protocol(self.protocol)
        protocol = protocol.adjusted(max_size=self.max_size, panel_only=self.panel_only)
        cohort = self._cohort(X, y, groups, self.assay, batches)
        require_design(cohort, 2)
        with one_thread():
            model = Search(cohort, protocol, _seed(self.random_state)).model()
        self.model_ = SignatureModel(ModelFile.of(model, cohort))
        self.signature_ = self.model_.signature
        features = cohort.blocks[0].features
        used = [branch.inputs.ids[branch.required] for branch in model.branches]
        self.support_ = np.zeros(len(features), np.bool_)
        self.support_[features.positions(np.concatenate([[], *used]))] = True
        return self

    def get_support(self, indices: bool = False) -> Array:
        """Return a mask of the panel's columns or, with `indices`, their numbers."""
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_

    def _predictions(self, X: Any, check_scale: bool = False) -> Predictions:
        """Another scale spoils calls and values, but hardly the order of the scores."""
        check_is_fitted(self)
        stored, cohort = self.model_.stored, Cohort(self._block(X, False))
        if check_scale:
            judged(stored, cohort, np.full(len(cohort), "", object), False).require_scale()
        with one_thread():
            return stored.model.predict(cohort)


def _one_column(y: Any) -> Array:
    return np.asarray(check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None))


class SignatureClassifier(ClassifierMixin, _Signature):
    """Finds a panel that predicts classes.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(60, 20))
        >>> sv.SignatureClassifier("quick", max_size=1).fit(X, X[:, 7] > 0).signature_
        ['x7']
    """

    def _outcome(self, y: Any) -> Outcome:
        labels = _one_column(y)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        return coded_classes("outcome", codes, tuple(map(label_text, self.classes_)))

    def predict(self, X: Any) -> Array:
        """Predict classes at the threshold from training, which for unequal classes is not 0.5."""
        calls = self._predictions(X, check_scale=True).calls
        return np.asarray(self.classes_[calls])

    def predict_proba(self, X: Any) -> Floats:
        """Predict each class's probability, in the order of `classes_`."""
        values = self._predictions(X).values
        return np.hstack((1 - values, values)) if len(self.classes_) == 2 else values


class SignatureRegressor(RegressorMixin, _Signature):
    """Finds a panel that predicts a quantity.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(60, 20))
        >>> sv.SignatureRegressor("quick", max_size=1).fit(X, 2 * X[:, 7]).signature_
        ['x7']
    """

    def _outcome(self, y: Any) -> Outcome:
        return Continuous("outcome", _one_column(y).astype(np.float64))

    def predict(self, X: Any) -> Floats:
        """Predict the quantity, in the outcome's unit."""
        return self._predictions(X, check_scale=True).values[:, 0]


class SignatureSurvival(_Signature):
    """Finds a panel that predicts risk. `y` has two columns, time and event.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(60, 20))
        >>> y = np.column_stack([np.exp(X[:, 7] + X[:, 8] / 4), np.ones(60)])
        >>> sv.SignatureSurvival("quick", max_size=1).fit(X, y).signature_
        ['x7']
    """

    def _outcome(self, y: Any) -> Outcome:
        outcome = as_outcome(y)
        if not isinstance(outcome, Survival):
            raise InputError("A survival outcome has two columns: time, and event (1) or not (0).")
        return outcome

    def predict(self, X: Any) -> Floats:
        """Predict the log relative hazard. A higher value means a higher risk."""
        return self._predictions(X).values[:, 0]

    def score(self, X: Any, y: Any) -> float:
        """Return Harrell's C of the predicted risks."""
        return float(self._outcome(y).performance(self._predictions(X).values[None])[0])
