import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import omicsieve as sv
from omicsieve.errors import InputError
from omicsieve.protocol.matching import match
from tests import support
from tests.steps.fitting import apply, fit, fit_apply

BATCHES = np.repeat(["a", "b", "tiny"], [30, 30, 2])


def shifted():
    rng = np.random.default_rng(0)
    values = rng.normal(8, 1, (62, 50))
    values[30:] = 2 * values[30:] - 8 + rng.normal(0, 2, 50)
    return values


def test_it_matches_sva(shared):
    table = pd.read_csv(shared / "data/bladder/expression.csv.gz", index_col=0).iloc[:, :200]
    batches = pd.read_csv(shared / "data/bladder/samples.csv")["batch"]
    expected = pd.read_csv(shared / "reference/statistics/combat_bladder.csv.gz", index_col=0)
    assert_allclose(fit_apply("combat", table.to_numpy(), batches=batches), expected, atol=1e-4)


def test_it_removes_shifts_and_scales_despite_gaps_and_a_constant_feature():
    values = shifted()
    values[::7, 1], values[:, 0] = np.nan, 5
    corrected = fit_apply("combat", values, batches=BATCHES)
    first, second = corrected[:30, 1:], corrected[30:60, 1:]
    assert np.abs(np.nanmean(first, axis=0) - np.nanmean(second, axis=0)).mean() < 0.15
    assert np.mean(np.nanstd(first, axis=0) / np.nanstd(second, axis=0)) == pytest.approx(1, 0.05)
    assert_array_equal(np.isnan(corrected), np.isnan(values))
    assert (corrected[:, 0] == 5).all()


def test_unseen_unnamed_and_tiny_batches_are_left_alone_and_others_are_found_by_name():
    values = shifted()
    step = fit("combat", values, batches=BATCHES)
    assert step.batches == ("a", "b")
    for batches in (None, ["new"] * 62, ["tiny"] * 62):
        assert_array_equal(apply(step, values, batches), values)
    assert_array_equal(apply(step, values[[40]], ["b"])[0], apply(step, values, BATCHES)[40])


def test_one_batch_needs_no_correction_and_none_is_refused():
    assert_array_equal(fit_apply("combat", shifted(), batches=["a"] * 62), shifted())
    with pytest.raises(InputError, match="`batch`"):
        fit("combat", shifted())


def test_samples_that_a_model_cannot_correct_are_counted_in_a_note():
    table, y = support.simulate()
    batches, protocol = np.repeat(["a", "b"], 24), support.protocol(["assay", "combat"])
    stored = sv.discover(sv.Cohort(table, y, batches=batches), protocol, jobs=1).model.stored

    def notes(batches):
        return " ".join(match(stored, sv.Cohort(table, batches=batches)).cohort.notes)

    assert "batch correction" not in notes(batches)
    assert "24 samples left without batch correction" in notes(np.repeat(["a", "new"], 24))
    assert "48 samples left without batch correction" in notes(None)
