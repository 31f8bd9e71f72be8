"""A model needs its panel alone, and gives right calls on another scale or none."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.support import simulate

TABLE, Y = simulate(n=260, p=300, effect=0.7)
TABLE = TABLE + np.random.default_rng(1).normal(0, 2, 300)
OLD, NEW = slice(100), slice(100, None)
RNG = np.random.default_rng(2)
COUNTS = pd.DataFrame(
    RNG.poisson(2 ** (TABLE - 3) * RNG.lognormal(0, 0.5, (260, 1))), TABLE.index, TABLE.columns
)
SCALES = {
    "log": (TABLE, lambda table: table + 2),
    "intensity": (2**TABLE - 20, lambda table: table / 10),
    "abundance": ((2**TABLE).where(TABLE > 6), lambda table: table * 5),
    "counts": (COUNTS, lambda table: table * 7),
}


def trained(table, y=Y, protocol="standard", **settings):
    return sv.SignatureClassifier(protocol, **settings).fit(table[OLD], y[OLD]).model_


@pytest.fixture(scope="module")
def model():
    return trained(TABLE)


@pytest.mark.parametrize("protocol", ["quick", "standard", "markov-svm"])
@pytest.mark.parametrize("assay", SCALES)
def test_scores_come_from_the_panel_alone_in_any_units(assay, protocol):
    table, change = SCALES[assay]
    model = trained(table, protocol=protocol)
    assert model.stored.model.branches[0].assay == assay
    whole = model.predict(table[NEW])
    assert np.mean(whole["prediction"].to_numpy() == Y[NEW]) > 0.75
    for other in (table[NEW][model.signature], change(table[NEW])):
        np.testing.assert_allclose(model.predict(other)["score"], whole["score"], rtol=1e-6)


def test_weights_sum_to_zero_on_the_log_scale(model):
    (member,) = model.stored.model.members
    assert (member.marker_weights / member.scale).sum() == pytest.approx(0, abs=1e-9)


def test_markers_that_all_rise_get_a_reference():
    table = TABLE.drop(columns=["g1", "g3"]) + RNG.normal(0, 1, (260, 1))
    result = sv.discover(sv.Cohort(table[OLD], Y[OLD]), "quick", max_size=3, jobs=1)
    panel = result.tables["signature"]
    assert set(panel["feature"][:2]) == {"g0", "g2"}
    assert list(panel["role"]) == ["marker", "marker", "reference"]


def test_many_markers_that_all_rise_get_enough_references():
    noise = simulate(n=260, p=300, effect=0)[0]
    table = noise + np.outer(Y == "case", np.arange(300) < 10)
    # With ten references as noisy as the ten markers, the best accuracy is 0.87; with one, 0.68.
    assert np.mean(trained(table).predict(table[NEW])["prediction"].to_numpy() == Y[NEW]) > 0.78


@pytest.mark.parametrize("width", [8, 20])
def test_analytes_that_all_rise_are_still_found(width):
    noise = simulate(n=260, p=width, effect=0)[0]
    table = 2 ** noise.add(0.9 * (Y == "case"), axis=0)
    calls = trained(table).predict(table[NEW])["prediction"].to_numpy()
    assert np.mean(calls == Y[NEW]) > 0.75
    with pytest.raises(sv.InputError, match="another scale"):
        trained(table).predict(table[NEW] * 20)


def test_natural_logs_are_refused_for_log2(model):
    for rows in (NEW, slice(100, 101)):
        with pytest.raises(sv.InputError, match=r"another base.*recalibrate"):
            model.predict(TABLE[rows] * np.log(2))


def test_transcripts_per_million_are_refused_for_counts():
    per_base = COUNTS[NEW] / RNG.lognormal(7, 1, 300)
    with pytest.raises(sv.InputError, match="another scale"):
        trained(COUNTS).predict(1e6 * per_base.div(per_base.sum(axis=1), axis=0))


def test_an_estimator_gives_no_calls_on_another_scale():
    fitted = sv.SignatureClassifier("quick").fit(TABLE[OLD], Y[OLD])
    with pytest.raises(sv.InputError, match="another scale"):
        fitted.predict(2 ** TABLE[NEW])


@pytest.mark.parametrize("size", [1, 3, 10, 80])
@pytest.mark.parametrize("only", ["case", "control"])
def test_an_ordinary_table_is_not_refused_whatever_its_mix(model, only, size):
    own = TABLE[NEW][Y[NEW] == only]
    for start in range(0, min(len(own), 20 * size) - size + 1, size):
        assert model.predict(own[start : start + size])["prediction"].notna().all()


def test_one_sample_far_outside_gets_no_call(model):
    table = TABLE[NEW].copy()
    table.iloc[3] += RNG.normal(0, 30, 300)
    predicted = model.predict(table)
    assert list(np.flatnonzero(predicted["prediction"].isna())) == [3]
    assert "far outside" in predicted["note"][3]


def test_taxa_give_the_same_calls_as_counts_fractions_or_percentages():
    counts = pd.DataFrame(RNG.poisson(2 ** (TABLE - 8)), TABLE.index).add_prefix("g__")
    model, new = trained(counts), counts[NEW]
    assert model.stored.model.branches[0].assay == "microbiome"
    expected, shares = model.predict(new)["score"], new.div(new.sum(axis=1), axis=0)
    for table in (shares, 100 * shares):
        np.testing.assert_allclose(model.predict(table)["score"], expected)
    marker = model.signature[-1]
    absent = model.predict(new.drop(columns=marker))
    pd.testing.assert_frame_equal(absent, model.predict(new.assign(**{marker: 0})))


@pytest.mark.parametrize("protocol", ["quick", "standard", "thorough", "markov-svm"])
def test_leukemia_in_other_units(shared, protocol):
    folder = shared / "data/leukemia"
    raw, sheet = (
        pd.read_csv(folder / f, index_col=0) for f in ("expression.csv.gz", "samples.csv")
    )
    train, y = sheet["split"] == "train", sheet["class"]
    logs = np.log2(raw.clip(lower=10))
    for table, others in ((raw, [raw * 5, raw / 10]), (logs, [logs + 2])):
        model = sv.SignatureClassifier(protocol).fit(table[train], y[train]).model_
        calls = model.predict(table[~train])["prediction"]
        assert calls.nunique() == 2
        for other in others:
            assert model.predict(other[~train])["prediction"].equals(calls)
    with pytest.raises(sv.InputError, match="another scale"):
        model.predict(logs[~train] * np.log(2))


def test_another_log_base_of_the_shared_faults(shared):
    folder = shared / "faults/other-log-base"
    cohort = sv.read(folder / "data.csv", samples=folder / "samples.csv", outcome="class")
    model = sv.discover(cohort, permutations=0, jobs=1).model
    calls = model.predict(folder / "new_log2.csv")["prediction"]
    assert calls.nunique() == 2
    assert model.predict(folder / "new_shift.csv")["prediction"].equals(calls)
    with pytest.raises(sv.InputError, match="another base"):
        model.predict(folder / "new_ln.csv")


def test_some_references_may_be_absent():
    table = TABLE.drop(columns=["g1", "g3"])
    model = trained(table)
    assert model.stored.model.members[0].n_references > 2
    calls = [
        model.predict(t[NEW])["prediction"]
        for t in (table, table.drop(columns=model.signature[-1]))
    ]
    assert np.mean(calls[0] == calls[1]) > 0.9
