"""A model whose discovery found no signal says so first, wherever it is used."""

import io

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.support import simulate

WARNING = "Do not rely on this model. At its discovery: No signal found"
DOUBT = "This model's discovery found no reliable signal. "


def model_of(effect):
    return sv.discover(sv.Cohort(*simulate(effect=effect)), "quick", jobs=1).model


@pytest.fixture(scope="module")
def model():
    return model_of(0.0)


def test_in_python(model):
    table, y = simulate(effect=0.0, seed=1)
    assert repr(model).startswith(f"<{WARNING}")
    assert repr(sv.validate(model, sv.Cohort(table, y))).startswith(DOUBT)
    assert repr(sv.recalibrate(model, sv.Cohort(table, y))).startswith(DOUBT)


def test_on_the_command_line_and_in_every_row(model, cli, tmp_path):
    table, _ = simulate(effect=0.0)
    table.iloc[0] = None
    table.to_csv(tmp_path / "new.csv")
    model.save(tmp_path / "model.json")
    said = cli("predict", tmp_path / "model.json", tmp_path / "new.csv")
    notes = pd.read_csv(io.StringIO(said.out))["note"]
    assert said.err.startswith(WARNING)
    assert notes.str.startswith(WARNING).all()
    assert notes.str.contains("none of the model's markers").tolist() == [True] + [False] * 47


def test_a_model_with_a_signal_has_no_warning():
    model, (table, y) = model_of(2.0), simulate(effect=2.0)
    table += np.random.default_rng(1).normal(0, 0.3, table.shape)
    assert repr(model).startswith("<Model of")
    assert set(model.predict(table)["note"]) == {""}
    assert "discovery found no" not in sv.validate(model, sv.Cohort(table, y)).verdict
