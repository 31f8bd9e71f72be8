"""A locked model is adapted to another lab from a few of its samples."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.support import simulate, write_study

TABLE, Y = simulate(n=400, p=120, effect=0.7)
OLD, FEW, REST = slice(100), slice(100, 120), slice(120, None)
OFFSETS = np.random.default_rng(1).normal(0, 2, 120)
LABS = {"offsets": 0.5 * TABLE + OFFSETS, "raw": 2 ** (TABLE + OFFSETS)}


def trained(table=TABLE):
    return sv.SignatureClassifier().fit(table[OLD], Y[OLD]).model_


def accuracy(model, table):
    return np.mean(model.predict(table[REST])["prediction"].to_numpy() == Y[REST])


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("lab", LABS)
@pytest.mark.parametrize("raw_training", [False, True])
def test_calls_are_restored_for_single_samples(raw_training, lab, labelled):
    home = 2**TABLE if raw_training else TABLE
    model, table = trained(home), LABS[lab]
    with pytest.raises(sv.InputError, match="recalibrate"):
        model.predict(table[REST])
    adapted = sv.recalibrate(model, sv.Cohort(table[FEW], Y[FEW] if labelled else None)).model
    assert accuracy(adapted, table) > accuracy(model, home) - 0.05
    alone = adapted.predict(table[adapted.signature][200:201])["score"][0]
    assert alone == pytest.approx(adapted.predict(table[REST])["score"][80])


def test_labels_keep_a_set_of_controls_from_shifting_the_calls():
    model, table = trained(), LABS["offsets"]
    controls = Y[100:200][Y[100:200] == "control"].index[:20]
    cohort = sv.Cohort(table.loc[controls], Y[controls])
    labelled = sv.recalibrate(model, cohort).model
    share = np.mean(labelled.predict(table[REST])["prediction"] == "case")
    assert share == pytest.approx(0.5, abs=0.2)


def test_the_command_writes_a_model_that_knows_its_parent_and_samples(cli, tmp_path):
    trained().save(tmp_path / "model.json")
    table = LABS["offsets"]
    data = write_study(tmp_path / "lab", table[FEW], Y[FEW].rename("outcome"))[:3]
    assert cli("recalibrate", tmp_path / "model.json", *data, "--out", tmp_path / "r").code == 0
    parent, child = sv.load_model(tmp_path / "model.json"), sv.load_model(tmp_path / "r")
    assert sv.load_result(tmp_path / "r").labelled
    assert f'"checksum": "{child.stored.parent}"' in (tmp_path / "model.json").read_text("utf-8")
    before, after = (one.stored.model.members[0].predictor.weights for one in (parent, child))
    assert (child.signature, after.tolist()) == (parent.signature, before.tolist())
    result = sv.validate(child, sv.Cohort(table[100:], Y[100:]))
    assert (result.training_samples_left_out, result.calls_hold) == (20, True)


def test_a_second_recalibration_replaces_the_first():
    first = sv.recalibrate(trained(), sv.Cohort(LABS["raw"][FEW])).model
    second = sv.recalibrate(first, sv.Cohort(LABS["offsets"][FEW])).model
    direct = sv.recalibrate(trained(), sv.Cohort(LABS["offsets"][FEW])).model
    scores = [one.predict(LABS["offsets"][REST]) for one in (second, direct)]
    pd.testing.assert_frame_equal(*scores)


def test_too_few_samples_are_refused():
    with pytest.raises(sv.InputError, match="3 independent samples"):
        sv.recalibrate(trained(), sv.Cohort(TABLE[100:103]))
