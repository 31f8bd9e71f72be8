"""What every step, selector and learner must pass, on every outcome that it supports."""

import copy
from dataclasses import replace

import numpy as np
import pytest

from omicsieve.data.outcomes import OUTCOMES, Continuous
from omicsieve.protocol.model import Model
from omicsieve.protocol.model_file import ModelFile
from omicsieve.resampling.performance import estimate
from omicsieve.resampling.splitters import Split
from omicsieve.runtime.stored import adapter
from omicsieve.selectors.base import SELECTORS
from omicsieve.steps.base import STEPS, Step
from omicsieve.steps.missing import Fill
from omicsieve.studies.discover.outer import Job, alternative_models, run_split, search_split
from omicsieve.studies.rank import as_given
from tests import support
from tests.cases import Case, all_cases

every_case = pytest.mark.parametrize("case", all_cases(), ids=lambda c: f"{c.name}-{c.kind}")


def fixed_split(cohort):
    is_test = cohort.units % 4 == 0
    return Split(np.flatnonzero(~is_test), np.flatnonzero(is_test), 0, 0)


def with_other_test_rows(case, rows):
    """The case's cohort, with other values, covariates and labels in the given rows."""
    cohort, other = case.cohort(), case.cohort(seed=1, effect=3.0)

    def mixed(block):
        storage, new = block.storage.copy(), other.block(block.name).storage[rows]
        rescaled = storage.dtype.kind == "f" and not block.features.categorical.any()
        storage[rows] = new**2 * 40 if rescaled else new
        return replace(block, storage=storage)

    source = np.arange(len(cohort))
    source[rows] = np.setdiff1d(source, rows)[: len(rows)]
    return cohort.replace(
        blocks=tuple(map(mixed, cohort.blocks)),
        covariates=None if cohort.covariates is None else mixed(cohort.covariates),
        outcome=cohort.outcome.take(source),
    )


def everything_fitted(job, split):
    search = search_split(job, split)
    models = [search.model(), *alternative_models(job, search).values()]
    return [adapter(Model).dump_python(model, mode="json") for model in models]


def leaks(case, prepare=lambda cohort: None):
    cohort = case.cohort()
    split, fitted = fixed_split(cohort), []
    for version in (cohort, with_other_test_rows(case, split.test)):
        prepare(version)
        fitted.append(
            everything_fitted(Job(version, case.protocol(), seed=0, adjusted=True), split)
        )
    return fitted[0] != fitted[1]


@every_case
def test_nothing_fitted_depends_on_the_test_rows(case):
    assert not leaks(case)


@pytest.mark.parametrize("peek", ["values", "labels"])
def test_a_leaky_step_fails_the_leak_test(peek, monkeypatch):
    seen = {}

    class Leaky(Step):
        name = "leaky"
        title = "imputation from all samples"

        def fit(self, training):
            values, labels = seen["cohort"].blocks[0].storage, seen["cohort"].outcome.codes
            return Fill((values if peek == "values" else values[labels == 1]).mean(axis=0))

    STEPS.classes()
    monkeypatch.setitem(STEPS._classes, "leaky", Leaky)
    assert leaks(Case("leaky", settings={"steps": ["leaky"]}), lambda c: seen.update(cohort=c))


@every_case
def test_a_row_is_predicted_alike_alone_among_others_and_from_the_file(case, tmp_path):
    cohort = case.cohort()
    job, split = Job(cohort, case.protocol(), seed=0), fixed_split(cohort)
    result = run_split(job, split)
    model = search_split(job, split).model()
    ModelFile.of(model, cohort.take(split.train)).write(tmp_path / "model.json")
    loaded = ModelFile.read(tmp_path / "model.json").model
    expected = result.tested.predictions.values
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(loaded.predict(cohort.take(split.test)).values, expected, rtol=1e-9)
    for place, row in enumerate(split.test[:4]):
        alone = run_split(job, replace(split, test=np.array([row]))) if place == 0 else None
        values = loaded.predict(cohort.take(np.array([row]))).values
        np.testing.assert_allclose(values[0], expected[place], rtol=1e-6, atol=1e-9)
        for name, predictions in alone.alternatives.items() if alone else ():
            together = result.alternatives[name].values[0]
            np.testing.assert_allclose(predictions.values[0], together, rtol=1e-3, atol=1e-4)


def cross_validated(case, seed, effect):
    cohort, protocol = case.cohort(seed, effect), case.protocol()
    job = Job(cohort, protocol, seed, explore=False)
    splits = protocol.resampling.splits(cohort, np.random.default_rng(seed))
    value = estimate(cohort.outcome, [run_split(job, split).tested for split in splits])
    return value - cohort.outcome.chance, isinstance(cohort.outcome, Continuous)


@every_case
def test_noise_scores_at_chance_and_a_signal_above_it(case):
    results = [cross_validated(case, seed, 0.0) for seed in range(5)]
    above_chance, is_r2 = np.mean([value for value, _ in results]), results[0][1]
    # About three standard errors. R² on noise is at most 0, and may lie well below.
    assert (-0.4 if is_r2 else -0.14) < above_chance < (0.05 if is_r2 else 0.14)
    assert cross_validated(case, 0, 2.0)[0] > 0.15


SELECTOR_CASES = [
    (name, kind) for name, m in SELECTORS.classes().items() for kind in m.outcomes or OUTCOMES
]


@pytest.mark.parametrize(("name", "kind"), SELECTOR_CASES)
def test_rankings_are_whole_and_put_constant_features_last(name, kind):
    table, y = support.simulate(kind, p=20, effect=2.0)
    table.insert(0, "constant", 1e8 + 0.1)
    selector, training = SELECTORS.create(name), as_given(support.Cohort(table, y))
    before = copy.deepcopy(training.storage)
    ranking = selector.rank(training, 21)
    np.testing.assert_array_equal(training.storage, before)
    assert np.isfinite(ranking.scores).all()
    assert len(set(ranking.order)) == len(ranking.order) == len(ranking.scores)
    assert ranking.order[0] in (1, 2, 3, 4)
    if selector.picks_size:
        assert 0 not in ranking.order
    else:
        assert (len(ranking.order), ranking.order[-1]) == (21, 0)
    shorter = selector.rank(as_given(support.Cohort(table, y)), 3)
    assert list(shorter.order) == list(ranking.order[:3])


@pytest.mark.parametrize("name", [name for name, kind in SELECTOR_CASES if kind == "binary"])
def test_a_feature_equal_to_the_label_ranks_first(name):
    table, y = support.simulate(p=20, effect=0.5)
    table["label"] = 1.0 * (y == "case")
    assert SELECTORS.create(name).rank(as_given(support.Cohort(table, y)), 5).order[0] == 20
