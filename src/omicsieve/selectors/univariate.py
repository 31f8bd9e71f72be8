"""Ranking by a linear test of each feature on its own."""

from omicsieve.data.outcomes import CLASSES, Outcome
from omicsieve.data.training import Training
from omicsieve.runtime.methods import Method
from omicsieve.selectors.base import SELECTORS, Ranking, Selector
from omicsieve.stats.columns import orthonormal_basis
from omicsieve.stats.feature_tests import SMYTH, linear_f_test


@SELECTORS.register
class PerFeatureTest(Selector):
    """The same as `moderated_t`, or for survival the score test of the `cox` model. The score is
    F (t squared), or chi-squared."""

    name = "test"
    title = "per-feature test"

    def rank(self, training: Training, size: int) -> Ranking:
        order = training.strongest(size)
        return Ranking(order, training.test.statistic[order])


@SELECTORS.register
class ModeratedT(PerFeatureTest):
    name = "moderated_t"
    title = "moderated t or F test"
    source = SMYTH
    outcomes = (*CLASSES, "continuous")


@SELECTORS.register
class Anova(Selector):
    name = "anova"
    title = "ordinary t or F test"
    outcomes = (*CLASSES, "continuous")

    def rank(self, training: Training, size: int) -> Ranking:
        contrasts = orthonormal_basis(training.residuals)
        test = linear_f_test(
            training.storage, training.rows, contrasts, training.covariate_basis, moderate=False
        )
        return Ranking.by_score(test.statistic, training, size)


def as_run(method: Method, outcome: Outcome) -> tuple[str, str]:
    """Its description and its source. Which per-feature test ran depends on the outcome."""
    if method.name == PerFeatureTest.name:
        return outcome.test_title, outcome.test_source
    return method.describe(), method.source
