"""Folds, estimators and permutations respect classes, patients and batches."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError
from omicsieve.resampling.folds import assign_folds, draw_units
from omicsieve.resampling.permutations import Exchanges
from omicsieve.resampling.splitters import SPLITTERS, Bootstrap632, Bootstrap632Plus
from tests.support import simulate

SEEDS = st.integers(0, 10_000)
AUTOMATIC = [name for name in SPLITTERS.classes() if name != "splits"]


def patients(seed, count=18):
    """One to three samples per patient, one label per patient, and three sites."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), rng.integers(1, 4, count))
    return Cohort(rng.normal(size=(len(groups), 3)), groups % 2, groups, batches=groups // 6)


@given(st.lists(st.integers(5, 30), min_size=2, max_size=4), SEEDS)
def test_each_class_is_spread_evenly_over_the_folds(sizes, seed):
    labels = np.repeat(list("abcd")[: len(sizes)], sizes)
    cohort = Cohort(np.arange(len(labels))[:, None] * 1.0, labels)
    folds = assign_folds(cohort.outcome, cohort.units, 5, np.random.default_rng(seed))
    counts = pd.crosstab(labels, folds)
    assert counts.shape[1] == 5
    assert (counts.max(axis=1) - counts.min(axis=1) <= 1).all()


def test_a_class_smaller_than_the_fold_count_gives_fewer_folds():
    cohort = Cohort(np.arange(23.0)[:, None], ["rare"] * 3 + ["usual"] * 20)
    folds = assign_folds(cohort.outcome, cohort.units, 5, np.random.default_rng(0))
    assert sorted(folds[:3]) == [0, 1, 2] == sorted(set(folds))


@pytest.mark.parametrize("name", AUTOMATIC)
@given(SEEDS)
def test_no_estimator_puts_a_patient_on_both_sides(name, seed):
    cohort = patients(seed)
    splits = SPLITTERS.create(name).splits(cohort, np.random.default_rng(seed))
    for split in (split for split in splits if split.use != "apparent"):
        assert len(split.test)
        assert set(cohort.outcome.codes[split.train]) == {0, 1}
        assert not set(cohort.units[split.train]) & set(cohort.units[split.test])


def test_exact_copies_share_a_fold():
    table, y = simulate()
    table.iloc[7] = table.iloc[30]
    cohort = Cohort(table, y)
    for split in SPLITTERS.create("nested").splits(cohort, np.random.default_rng(0)):
        assert (7 in split.test) == (30 in split.test)


def test_leave_pair_out_meets_every_pair_once():
    cohort = Cohort(np.arange(11.0)[:, None], [0] * 7 + [1] * 4)
    splits = SPLITTERS.create("leave_one_out").splits(cohort, np.random.default_rng(0))
    pairs = sorted(tuple(split.test) for split in splits if split.use == "pairs")
    assert pairs == [(control, case) for control in range(7) for case in range(7, 11)]


def test_the_bootstrap_weights_follow_efron_and_tibshirani():
    assert Bootstrap632().with_apparent(0.7, 1.0, 0.5) == pytest.approx(0.632 * 0.7 + 0.368)
    # In errors: 0.3 out of bag, 0 apparent and 0.5 without information, so R is 0.6.
    error = 0.3 * 0.632 / (1 - 0.368 * 0.6)
    assert Bootstrap632Plus().with_apparent(0.7, 1.0, 0.5) == pytest.approx(1 - error)
    assert Bootstrap632Plus().with_apparent(0.5, 1.0, 0.5) == pytest.approx(0.5)


def test_own_splits_are_joined_by_id_and_may_not_divide_a_patient(tmp_path):
    table, y = simulate(n=12)
    folds = pd.DataFrame({"first": np.arange(12) % 3}, table.index)
    folds[::-1].to_csv(tmp_path / "folds.csv")
    own = SPLITTERS.create({"method": "splits", "path": str(tmp_path / "folds.csv")})
    splits = own.splits(Cohort(table, y), np.random.default_rng(0))
    assert [list(split.test) for split in splits] == [list(range(k, 12, 3)) for k in range(3)]
    with pytest.raises(InputError, match="same group"):
        own.splits(Cohort(table, y, np.arange(12) // 2), np.random.default_rng(0))


@given(SEEDS)
def test_permutations_move_whole_patients_within_their_batch(seed):
    cohort = patients(seed)
    exchanges = Exchanges(cohort.outcome, cohort.units, cohort.batches.codes)
    source = exchanges.draw(np.random.default_rng(seed))
    assert (cohort.batches.codes[source] == cohort.batches.codes).all()
    labels = pd.Series(cohort.outcome.codes[source]).groupby(cohort.units)
    assert (labels.nunique() == 1).all()
    assert labels.first().sum() == 9


def test_labels_swap_within_a_patient_who_has_both():
    cohort = Cohort(np.arange(40.0)[:, None], np.arange(40) % 2, np.arange(40) // 2)
    source = Exchanges(cohort.outcome, cohort.units).draw(np.random.default_rng(0))
    assert (source // 2 == np.arange(40) // 2).all()
    assert 0 < (source != np.arange(40)).sum() < 40


def test_labels_cannot_move_when_each_batch_has_one():
    cohort = Cohort(np.arange(10.0)[:, None], np.arange(10) % 2)
    assert not Exchanges(cohort.outcome, cohort.units, np.arange(10) % 2).possible


@pytest.mark.parametrize("words", [("validation", "test"), ("train", "discovery")])
def test_own_splits_need_both_sides(words):
    table, y = simulate(n=12)
    cohort = Cohort(table, y, samples=pd.DataFrame({"set": words * 6}, table.index))
    own = SPLITTERS.create({"method": "splits", "column": "set"})
    with pytest.raises(InputError, match="both train and test"):
        own.splits(cohort, np.random.default_rng(0))


def test_bootstraps_move_whole_patients():
    units = np.repeat([5, 2, 9, 7, 4], 3)
    times = draw_units(units, np.random.default_rng(0)).reshape(5, 3)
    assert (times == times[:, :1]).all()
    assert times.sum() == 15
    assert times.max() > 1
