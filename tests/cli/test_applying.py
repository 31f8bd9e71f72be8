"""A saved model at the command line."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.support import protocol, simulate, write_study


@pytest.fixture
def model(tmp_path):
    sv.SignatureClassifier("quick").fit(*simulate()).model_.save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_commands_that_print_take_the_shared_options(cli, tmp_path, model):
    study = write_study(tmp_path / "study", *simulate())
    for command in (["predict", model], ["inspect"], ["rank", "--method", "test"]):
        code, printed, _ = cli(*command, *study, "--seed", 3, "--jobs", 1, "--overwrite")
        assert (code, printed) == (0, cli(*command, *study)[1])


def test_validate_names_the_positive_class_of_the_model(cli, tmp_path):
    table, _ = simulate()
    y = pd.Series(np.where(np.arange(48) % 3, "A", "B"), table.index, name="kind")
    sv.discover(sv.Cohort(table, y), "quick", jobs=1).model.save(tmp_path / "model.json")
    study = write_study(tmp_path / "new", simulate(seed=1)[0], y.map({"A": "B", "B": "A"}))
    notes = cli("validate", tmp_path / "model.json", *study, "--out", tmp_path / "out")[2]
    assert "The positive class is B" in notes
    assert "The positive class is A" not in notes


def test_a_block_that_no_chosen_sample_has_is_left_out():
    table, y = simulate()
    sheet = y.to_frame("kind").assign(split=np.repeat(["train", "test"], 24))
    blocks = {"rna": table.iloc[:, :30], "protein": table.iloc[:24, 30:]}
    cohort = sv.read(blocks, samples=sheet, outcome="kind", where="split=test")
    assert ([block.name for block in cohort.blocks], len(cohort)) == (["rna"], 24)
    assert "The block 'protein' was left out: no sample in use has it." in cohort.notes


def test_one_sample_may_be_a_bare_list_of_names_and_values(tmp_path, model):
    table, stored = simulate()[0], sv.load_model(model)
    table.loc["s0", stored.signature].to_csv(tmp_path / "one.tsv", sep="\t", header=False)
    predicted = stored.predict(tmp_path / "one.tsv")
    assert predicted["score"].tolist() == pytest.approx([stored.predict(table)["score"][0]])


def test_validate_tells_of_the_covariates_and_their_gaps():
    table, y = simulate()
    age = pd.DataFrame({"age": np.arange(48.0)}, table.index)
    model = sv.discover(sv.Cohort(table, y, covariates=age), "quick", jobs=1).model
    result = sv.validate(model, sv.Cohort(simulate(seed=1)[0], y, covariates=age.mask(age == 2)))
    assert any("'age' have gaps in 's2'," in line for line in result.warnings)
    assert result.gain is not None
    assert "The gain over the covariates alone is" in result.verdict


def test_rank_and_inspect_say_what_their_output_lacks(cli, tmp_path):
    table, y = simulate()
    study = write_study(tmp_path, table, y, patient=np.arange(48) // 2)
    for assay, warned in (("counts", True), ("log", False)):
        notes = cli("rank", *study, "--method", "test", "--assay", assay)[2]
        assert ("library size" in notes) == warned
    assert "has no groups" in cli("inspect", *study, "--to", tmp_path / "tidy.csv")[2]


def test_predict_explains_a_call_against_the_odds(cli, tmp_path):
    table, _ = simulate(effect=0)
    study = write_study(tmp_path, table, pd.Series(0, table.index, name="unused"))
    for period, explained in ((4, True), (2, False)):
        fitted = sv.SignatureClassifier("quick").fit(table, np.arange(48) % period == 0)
        fitted.model_.save(tmp_path / "model.json")
        notes = cli("predict", tmp_path / "model.json", study[0])[2]
        assert ("the less probable class" in notes) == explained


def test_a_panel_over_several_blocks_says_that_it_needs_them():
    table, y = simulate(effect=2)
    cohort = sv.Cohort({"odd": table.iloc[:, 1::2], "even": table.iloc[:, ::2]}, y)
    for integration, needed in (("together", True), ("vote", False)):
        chosen = protocol(sizes=(4,), search={"integration": [integration]})
        model = sv.discover(cohort, chosen, permutations=0, jobs=1).model
        assert ("new samples need each" in repr(model)) == needed
