"""What users of pandas and scikit-learn try first."""

import re

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.support import protocol, simulate


@pytest.mark.parametrize("width", [20, 100])
def test_an_array_of_another_width_is_refused(width):
    table, y = simulate(p=width)
    X = table.to_numpy()
    model = sv.SignatureClassifier("quick").fit(X, y).model_
    scores = model.predict(X)["score"]
    assert model.predict(X[1].tolist())["score"][0] == pytest.approx(scores[1])
    assert model.predict(X.tolist())["score"].equals(scores)
    for wrong in (np.c_[X[:, -1], X], X[:, 1:], X.T):
        with pytest.raises(sv.InputError, match="and the model was trained on"):
            model.predict(wrong)
    with pytest.raises(sv.InputError, match="and the model was trained on"):
        sv.validate(model, sv.Cohort(X[:, 1:], y))
    markers = pd.DataFrame(X).add_prefix("x")[sorted(model.signature)]
    assert model.predict(markers)["score"].equals(scores)


def test_an_array_is_refused_by_a_model_of_named_features():
    table, y = simulate()
    with pytest.raises(sv.InputError, match="an array has no names"):
        sv.SignatureClassifier("quick").fit(table, y).model_.predict(table.to_numpy())


def test_a_table_in_place_of_a_cohort_is_told_the_remedy():
    table, y = simulate()
    for study in (sv.discover, sv.compare, sv.rank, sv.plan):
        with pytest.raises(sv.InputError, match="Give a cohort"):
            study(table, y)
    with pytest.raises(sv.InputError, match="Give a cohort"):
        sv.validate("model.json", table)
    with pytest.raises(sv.InputError, match="`model_`"):
        sv.validate(sv.SignatureClassifier(), sv.Cohort(table, y))
    with pytest.raises(sv.InputError, match="To name its column"):
        sv.Cohort(table, "class")


def test_survival_may_be_a_structured_array():
    table, y = simulate("survival")
    records = np.rec.fromarrays([y.iloc[:, 1] == 1, y.iloc[:, 0]], names="status,days")
    risks = [sv.SignatureSurvival("quick").fit(table, one).predict(table) for one in (y, records)]
    np.testing.assert_array_equal(*risks)


def test_declared_categories_are_classes_however_many():
    codes = pd.Categorical(np.arange(48) % 12)
    assert sv.Cohort(simulate()[0], codes).outcome.kind == "multiclass"


def test_an_audit_says_which_chance_it_assumed():
    def accuracy_of_guessing(X, y):
        return max(y.mean(), 1 - y.mean())

    table, y = simulate()[0], np.arange(48) % 3 == 0
    assert "give `chance`" in sv.audit(accuracy_of_guessing, table, y, permutations=5).verdict
    given = sv.audit(accuracy_of_guessing, table, y, permutations=5, chance=2 / 3)
    assert not given.overfits
    assert "`chance`" not in given.verdict


def test_a_benchmark_names_the_cohort_whose_test_samples_do_not_fit():
    table, y = simulate()
    pair = sv.Cohort(table, y), sv.Cohort(table.add_prefix("other_") + 1, y)
    with pytest.raises(sv.InputError, match="In the cohort 'across': The data lacks"):
        sv.benchmark({"across": pair}, ["quick"], jobs=1)


def test_the_methods_text_is_fit_for_a_manuscript():
    table, _ = simulate()
    blocks = {"rna": table.iloc[:, :30], "protein": table.iloc[:, 30:]}
    cohort = sv.Cohort(blocks, np.arange(48) % 2, np.arange(48) // 2)
    text = sv.discover(cohort, "quick", permutations=2, jobs=1).methods
    assert "30 features in the block 'rna'" in text
    assert "30 features in the block 'protein'" in text
    assert "0 (n = 24), 1 (n = 24)" in text
    assert "chose moderated t test" in text
    assert "by nested cross-validation (1 x 5-fold)" in text
    assert "Permutations moved whole groups" in text
    cited = list(dict.fromkeys(map(int, re.findall(r"\[(\d+)\]", text))))
    assert cited == sorted(cited)


def test_settings_may_come_from_numpy():
    table, y = simulate()
    cohort = sv.Cohort(table, y)
    result = sv.discover(cohort, "quick", max_size=np.int64(3), permutations=np.int64(1), jobs=1)
    assert 0 < len(result.signature) <= 3
    assert (result.protocol["search"]["max_size"], result.permutation.count) == (3, 1)
    with pytest.raises(sv.InputError, match="whole number"):
        sv.discover(cohort, max_size=2.5)
    states = [np.random.RandomState(5), np.random.RandomState(5)]
    fits = [sv.SignatureClassifier("quick", random_state=one).fit(table, y) for one in states]
    np.testing.assert_array_equal(*(fit.predict_proba(table) for fit in fits))


def test_a_tied_benchmark_has_no_clear_winner():
    rivals = [protocol().model_copy(update={"name": name}) for name in ("first", "twin")]
    verdict = sv.benchmark({"one": sv.Cohort(*simulate())}, rivals, jobs=1).verdict
    assert "not clearly better than 'twin'" in verdict


@pytest.mark.filterwarnings("error")
def test_a_validation_without_events_gets_one_message():
    table, y = simulate("survival")
    model = sv.SignatureSurvival("quick").fit(table, y).model_
    with pytest.raises(sv.InputError, match="0 events"):
        sv.validate(model, sv.Cohort(simulate("survival", seed=1)[0], y * [1, 0]))
