"""Applying a saved model to new tables."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.protocol.search import Search
from tests import support
from tests.support import simulate

TABLE, Y = simulate(n=60, p=200)
RAW = 2**TABLE


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "normalised"])
def normalise(request):
    return request.param


@pytest.fixture(scope="module")
def path(normalise, tmp_path_factory):
    steps, search = [{"method": "assay", "normalise": normalise}], {"keep_level": normalise}
    protocol = support.protocol(steps=steps, search=search)
    path = tmp_path_factory.mktemp("model") / "model.json"
    sv.discover(sv.Cohort(RAW[:48], Y[:48]), protocol, jobs=1).model.save(path)
    return path


def test_one_sample_with_shuffled_columns_is_predicted_as_in_a_batch(path, cli, tmp_path):
    model = sv.load_model(path)
    RAW[50:51].sample(frac=1, axis=1, random_state=0).to_csv(tmp_path / "one.csv")
    header, row = cli("predict", path, tmp_path / "one.csv").out.splitlines()
    expected = model.predict(RAW[48:]).iloc[2]
    assert header == "sample,prediction,score,p_control,p_case,note"
    assert row.split(",")[:2] == ["s50", expected["prediction"]]
    assert float(row.split(",")[2]) == pytest.approx(expected["score"], rel=1e-9)


def test_an_unused_feature_may_be_absent_and_a_marker_may_not(path, normalise):
    model = sv.load_model(path)
    whole, fewer = model.predict(RAW[48:]), model.predict(RAW[48:].drop(columns="g150"))
    np.testing.assert_allclose(fewer["score"], whole["score"], atol=0.02 if normalise else 0)
    with pytest.raises(sv.InputError, match=f"lacks 1 feature.*'{model.signature[0]}'"):
        model.predict(RAW[48:].drop(columns=model.signature[0]))


def test_only_a_normalising_recipe_needs_more_than_the_panel(path, normalise):
    model = sv.load_model(path)
    assert any("as a whole" in line for line in model.stored.about) == normalise
    if normalise:
        with pytest.raises(sv.InputError, match=r"at least half.*`panel_only`"):
            model.predict(RAW[48:][model.signature])
    else:
        pd.testing.assert_frame_equal(model.predict(RAW[model.signature]), model.predict(RAW))


def test_whole_sample_recipes_compete_only_if_they_are_admitted():
    def admitted(panel_only):
        chosen = sv.load_protocol("standard").adjusted(panel_only=panel_only)
        choices = Search(sv.Cohort(TABLE, Y), chosen, 0).choices
        return {bool(choice.recipes[0].ratios) for choice in choices}

    assert admitted(None) == admitted(True) == {True}
    assert admitted(False) == {True, False}


def test_the_file_holds_no_samples_values_or_names(path):
    numbers = []
    json.loads(path.read_text(), parse_float=lambda text: numbers.append(float(text)))
    assert len(numbers) > 10
    for values in (RAW, TABLE):
        assert not set(np.round(numbers, 9)) & set(values[:48].to_numpy().round(9).ravel())
    assert '"s1' not in path.read_text()


def test_a_sample_without_any_marker_gets_no_call_and_the_others_get_theirs(path, cli, tmp_path):
    model, new = sv.load_model(path), RAW[48:].copy()
    new.loc["s50", model.signature] = np.nan
    new.to_csv(tmp_path / "new.csv")
    table = pd.read_csv(io.StringIO(cli("predict", path, tmp_path / "new.csv").out), index_col=0)
    assert table.loc["s50"].drop("note").isna().all()
    assert "none of the model's markers" in table.loc["s50", "note"]
    others = table.drop("s50")
    assert others["note"].isna().all()
    np.testing.assert_allclose(others["score"], model.predict(new.drop("s50"))["score"])
    assert model.predict(new.loc[["s50"]])["prediction"].isna().all()


def test_a_real_cohort_with_many_gaps_has_samples_without_a_marker(shared):
    folder = shared / "corpus/aml_flt3"
    table, sheet = (pd.read_csv(folder / f, index_col=0) for f in ("data.csv.gz", "samples.csv"))
    fitted = sv.SignatureClassifier("quick", max_size=3).fit(table, sheet["class"])
    empty = table[fitted.signature_].isna().all(axis=1).to_numpy()
    assert empty.any()
    assert (fitted.model_.predict(table)["prediction"].isna() == empty).all()
    assert np.isfinite(fitted.predict_proba(table)).all()  # as cross-validation needs
