"""A user's scoring function or scikit-learn selector, as a method to compare."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from omicsieve.data.training import Training
from omicsieve.errors import InputError
from omicsieve.runtime.arrays import Floats
from omicsieve.runtime.seeds import global_seed, seeded_clone, spawn
from omicsieve.selectors.base import Ranking
from omicsieve.selectors.ranker import encoded


@dataclass(frozen=True)
class OwnMethod:
    """`scorer` gets a private copy of the values as given, with indicators for categories."""

    scorer: Any

    def __reduce__(self) -> tuple[Any, ...]:
        """Checkpoints are named by a pickle of the work, which a lambda must survive."""
        from joblib import wrap_non_picklable_objects

        return OwnMethod, (wrap_non_picklable_objects(self.scorer, keep_wrapper=False),)

    @property
    def name(self) -> str:
        name = str(getattr(self.scorer, "__name__", type(self.scorer).__name__))
        return "custom" if name == "<lambda>" else name

    def describe(self) -> str:
        return f"your own {'selector' if hasattr(self.scorer, 'fit') else 'scoring function'}"

    def rank(self, training: Training, size: int) -> Ranking:
        values, owners = training.shared(encoded)
        arguments = np.array(values, np.float64), training.outcome.y.copy()
        with global_seed(spawn(training.seed, "own method")):
            if hasattr(self.scorer, "fit"):
                given = _fitted_scores(seeded_clone(self.scorer, training.seed).fit(*arguments))
            else:
                given = self.scorer(*arguments)
        # scikit-learn's scoring functions return p-values beside the scores.
        given = np.asarray(given[0] if isinstance(given, tuple) else given)
        if given.shape != owners.shape or given.dtype.kind not in "biuf":
            raise InputError(
                f"The method {self.name!r} must give a number for each of the {len(owners):,} "
                "features, higher for a better one. A function returns them; an estimator has "
                "scores_, ranking_, feature_importances_, coef_ or get_support()."
            )
        scores = np.full(training.n_features, np.finfo(np.float64).min)
        np.fmax.at(scores, owners, given.astype(np.float64))
        if given.dtype.kind == "b":
            size = min(size, int(np.count_nonzero(scores)))
        return Ranking.by_score(scores, training, size)


def _fitted_scores(fitted: Any) -> Any:
    """A score per feature, or else the mask of those chosen, or None."""
    if hasattr(fitted, "steps"):
        return _fitted_scores(fitted.steps[-1][1])
    if hasattr(fitted, "ranking_"):
        return _elimination_scores(fitted)
    for name in ("scores_", "feature_importances_", "variances_"):
        if hasattr(fitted, name):
            return getattr(fitted, name)
    if hasattr(fitted, "coef_"):
        return np.abs(np.atleast_2d(fitted.coef_)).sum(axis=0)
    inner = _fitted_scores(fitted.estimator_) if hasattr(fitted, "estimator_") else None
    return fitted.get_support() if inner is None and hasattr(fitted, "get_support") else inner


def _elimination_scores(fitted: Any) -> Floats:
    """The survivors of an elimination share rank 1. Their final weights put them in order."""
    scores = -np.asarray(fitted.ranking_, np.float64)
    weights = _fitted_scores(fitted.estimator_) if hasattr(fitted, "estimator_") else None
    if weights is not None and len(weights) == np.count_nonzero(scores == -1):
        scores[scores == -1] = weights
    return scores
