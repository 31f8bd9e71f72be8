"""Discovery uses the studies, and shows every one."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score

import omicsieve as sv
from omicsieve.data.outcomes import Predictions
from omicsieve.studies.by_batch import by_batch, new_batch


def studies(shares, effects, size=60, width=200, seed=0):
    """Studies with offsets of their own. `effects` are by study and leading feature."""
    rng, effects = np.random.default_rng(seed), np.asarray(effects, float)
    study = np.repeat(np.arange(len(shares)), size)
    y = np.concatenate([np.arange(size) < share * size for share in shares])
    values = rng.normal(8, 1, (len(y), width)) + rng.normal(0, 1.5, (len(shares), width))[study]
    values[:, : effects.shape[1]] += effects[study] * y[:, None]
    return pd.DataFrame(values).add_prefix("g"), y, study


def test_noise_with_batch_effects_and_unequal_classes_scores_at_chance():
    estimates = []
    for seed in range(5):
        table, y, study = studies([0.15, 0.5, 0.85], np.zeros((3, 1)), seed=seed)
        result = sv.discover(sv.Cohort(table, y, batches=study), "quick", jobs=1)
        estimates.append(result.performance.estimate)
    assert np.mean(estimates) == pytest.approx(0.5, abs=0.06)


def test_a_feature_of_one_study_alone_stays_out():
    effects = np.tile([0.0, 0.9, -0.9, 0.9, -0.9], (4, 1))
    effects[0, 0] = 5
    table, y, study = studies([0.5] * 4, effects)
    assert (
        "g0"
        in sv.SignatureClassifier()
        .fit(table - table.groupby(study).transform("mean"), y)
        .signature_
    )
    panel = sv.SignatureClassifier().fit(table, y, batches=study).signature_
    assert "g0" not in panel
    assert {"g1", "g2", "g3", "g4"} <= set(panel)


def test_every_study_is_shown_and_a_failed_one_reaches_the_verdict(tmp_path):
    effects = np.outer([1, 1, 1, 0, 1], [1.2, -1.2, 1.2, -1.2])
    table, y, study = studies([0.5, 0.4, 0.6, 0.5, 1], effects)
    names = np.array(["a", "b", "c", "failed", "cases only"])[study]
    result = sv.discover(sv.Cohort(table, y, batches=names), "quick", jobs=1)
    found = {one.batch: one for one in result.by_batch}
    assert sum(one.samples for one in found.values()) == len(y)
    assert found["failed"].estimate < 0.7 < found["a"].estimate
    alone = found["cases only"]
    assert (alone.estimate, alone.specificity, alone.sensitivity) == (None, None, alone.accuracy)
    assert result.new_batch.low < found["failed"].estimate
    assert "in 'failed'" in result.verdict
    assert "of 60 calls are wrong" in result.verdict
    result.save(tmp_path / "out")
    assert {"by_batch", "effects_by_batch"} <= set(result.figures)
    assert "prediction interval" in (tmp_path / "out/methods.md").read_text("utf-8")


def test_validate_gives_each_batch_its_own_figures():
    table, y, study = studies([0.5] * 4, np.tile([1.0, -1, 1, -1], (4, 1)))
    model = sv.SignatureClassifier("quick").fit(table[study == 0], y[study == 0]).model_
    new = study > 0
    result = sv.validate(model, sv.Cohort(table[new], y[new], batches=study[new]))
    scores = result.predictions["score"].to_numpy()
    expected = [roc_auc_score(y[study == k], scores[study[new] == k]) for k in (1, 2, 3)]
    assert [one.estimate for one in result.by_batch] == pytest.approx(expected)
    assert result.new_batch.estimate == pytest.approx(np.mean(expected))


@pytest.mark.parametrize("count", [3, 8])
def test_the_prediction_interval_covers_the_next_study(count):
    rng, covered = np.random.default_rng(count), []
    y, study = np.tile([0, 1], 25 * count), np.repeat(np.arange(count), 50)
    cohort = sv.Cohort(rng.random((len(y), 2)), y, batches=study)
    for _ in range(120):
        shifts = rng.normal(1.2, 0.5, count + 1)
        scores = ndtr(rng.normal(shifts[study] * y))[:, None]
        results = by_batch(cohort, np.arange(len(y)), Predictions(scores, 1 * (scores[:, 0] > 0.7)))
        interval = new_batch(cohort.outcome, results)
        covered.append(interval.low <= ndtr(shifts[-1] / np.sqrt(2)) <= interval.high)
    assert np.mean(covered) >= 0.9
