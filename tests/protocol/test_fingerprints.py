"""Training samples are recognised on any scale, and strangers never."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.support import protocol, simulate

TABLE, Y = simulate(n=280, p=400, effect=0.8)
RAW = 2**TABLE


def trained(table, size=4, y=Y):
    fitted = sv.SignatureClassifier(protocol(sizes=[size])).fit(table[:80], y[:80])
    return fitted.model_


def recognised(model, table):
    block = sv.Cohort(table).blocks[0]
    marks = [one.recognise(block) for one in model.stored.training_samples]
    return np.any([mark for mark in marks if mark is not None], axis=0)


@pytest.mark.parametrize("filler", [0.0, np.nan, "each feature's limit"])
def test_strangers_whose_markers_are_all_undetected_are_not_dropped(filler):
    table = RAW.copy()
    undetected = (Y == "control") & (np.random.default_rng(0).random(len(Y)) < 0.8)
    table.iloc[:, :4] = np.where((Y == "case").to_numpy()[:, None], 64, 1) * table.iloc[:, :4]
    limits = table.iloc[:, :4].min().to_numpy() / 2
    table.loc[undetected, table.columns[:4]] = limits if isinstance(filler, str) else filler
    result = sv.validate(trained(table), sv.Cohort(table[80:], Y[80:]))
    assert (result.training_samples_left_out, result.samples) == (0, 200)


CHANGES = {
    "times five": lambda raw: raw * 5,
    "logged": np.log,
    "floored": lambda raw: raw.clip(lower=raw.stack().quantile(0.4)),
    "floor and ceiling": lambda raw: raw.clip(*raw.stack().quantile([0.3, 0.98])),
    "shares": lambda raw: raw.div(raw.sum(axis=1), axis=0),
    "logged and rounded": lambda raw: np.log2(raw).round(2),
    "ranks": lambda raw: raw.rank(axis=1),
}


@pytest.mark.parametrize("width", [30, 400])
@pytest.mark.parametrize("change", CHANGES)
def test_training_samples_are_recognised_after_a_monotone_change(change, width):
    table = RAW.iloc[:, :width]
    found = recognised(trained(table), CHANGES[change](table))
    assert not found[80:].any()
    assert found[:80].mean() >= (1 if width == 400 else 0.8)


def test_validate_refuses_the_rescaled_training_cohort():
    with pytest.raises(sv.InputError, match="trained on all 80"):
        sv.validate(trained(RAW), sv.Cohort(RAW[:80] * 1.5, Y[:80]))


def test_the_panel_alone_shows_them_too():
    model = trained(RAW, size=20)
    found = recognised(model, RAW[model.signature] * 1.5)
    assert (found == (np.arange(280) < 80)).all()


def test_an_order_that_everybody_has_is_no_evidence():
    steep = TABLE.iloc[:, :30] * 0.1 + np.arange(30)
    assert not recognised(trained(steep), steep)[80:].any()


def test_no_stranger_is_recognised_in_real_cohorts(shared):
    for folder in sorted(path for path in (shared / "corpus").iterdir() if path.is_dir()):
        if (folder / "data.csv.gz").stat().st_size > 500_000:
            continue
        table = pd.read_csv(folder / "data.csv.gz", index_col=0).sample(frac=1, random_state=0)
        half = len(table) // 2
        fitted = sv.SignatureClassifier("quick").fit(table[:half], np.arange(half) % 2)
        strangers = ~table.duplicated().to_numpy()[half:]
        assert not recognised(fitted.model_, table[half:])[strangers].any(), folder.name
