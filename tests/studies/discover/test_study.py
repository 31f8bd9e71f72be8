import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import omicsieve as sv
from omicsieve.data.block import COVARIATES, as_block
from omicsieve.protocol.search import Search
from omicsieve.resampling.splitters import SPLITTERS
from omicsieve.runtime.workers import Workers
from omicsieve.studies.discover.assessment import Assessment, outer_splits
from omicsieve.studies.discover.outer import Job
from omicsieve.studies.discover.signature import sample_map
from omicsieve.studies.leaks import leaking_features
from tests import support
from tests.support import simulate

PLANTED = {"g0", "g1", "g2", "g3"}


def discover(cohort, permutations=0, **settings):
    return sv.discover(cohort, support.protocol(**settings), permutations=permutations, jobs=1)


def test_the_standard_protocol_finds_planted_markers_and_its_estimate_holds():
    table, y = simulate(n=2080, p=300, effect=0.6)
    result = sv.discover(sv.Cohort(2 ** table[:80], y[:80]), permutations=19, jobs=1)
    assert (result.signal, result.permutation.p_value) == ("found", 0.05)
    assert len(PLANTED & set(result.signature)) >= 3
    truth = roc_auc_score(y[80:] == "case", result.model.predict(2 ** table[80:])["score"])
    assert result.performance.low < truth < result.performance.high
    folds = result.predictions.groupby(["repeat", "fold"])
    aucs = [roc_auc_score(fold["class"] == "case", fold["score"]) for _, fold in folds]
    assert (len(aucs), np.mean(aucs)) == (30, pytest.approx(result.performance.estimate))


def test_no_signal_is_said_first():
    result = discover(support.cohort(effect=0.0), 19)
    assert result.signal == "none"
    assert result.verdict.startswith("No signal found")
    assert result.permutation.mean == pytest.approx(0.5, abs=0.08)


def test_a_patients_own_pattern_is_no_signal():
    rng, patients = np.random.default_rng(0), np.arange(90) // 3
    values = rng.normal(size=(30, 200))[patients] + 0.1 * rng.normal(size=(90, 200))
    settings = {"sizes": [30], "estimator": {"method": "nested", "repeats": 3}}
    split = discover(sv.Cohort(values, patients % 2), **settings)
    whole = discover(sv.Cohort(values, patients % 2, patients), **settings)
    assert whole.performance.low < 0.5 < 0.9 < split.performance.estimate


@pytest.mark.parametrize("kind", support.KINDS)
@pytest.mark.parametrize("name", [name for name in SPLITTERS.classes() if name != "splits"])
def test_every_estimator_finds_a_strong_signal(name, kind):
    few = {"repeats": 1, "bootstraps": 10, "most_pairs": 20}
    settings = {k: v for k, v in few.items() if k in SPLITTERS.classes()[name].model_fields}
    cohort = sv.Cohort(*simulate(kind, n=36, p=12, effect=2.0), batches=np.arange(36) // 12)
    found = discover(cohort, estimator={"method": name, **settings}, sizes=[4]).performance
    assert cohort.outcome.chance < found.low < found.estimate <= found.high <= 1


def test_bias_correction_undoes_the_pick_among_many_recipes():
    settings = {
        "estimator": {"method": "bbc", "repeats": 1, "bootstraps": 50},
        "sizes": list(range(1, 12)),
    }
    found = [discover(support.cohort(effect=0.0, seed=s), **settings) for s in range(12)]
    assert np.mean([one.performance.estimate for one in found]) == pytest.approx(0.5, abs=0.06)


def test_a_feature_equal_to_the_label_is_called_a_leak():
    table, y = simulate()
    result = discover(sv.Cohort(table.assign(status=1.0 * (y == "case")), y))
    assert result.signature[0] == "status"
    assert any("Likely leak: 'status'" in line for line in result.warnings)


def test_a_table_filtered_on_the_labels_is_suspected():
    table, y = simulate(p=3000, effect=0.0)
    kept = table.loc[:, sv.Selector(size=60).fit(table, y).get_support()]
    assert any("filtered" in line for line in discover(sv.Cohort(kept, y)).warnings)
    assert not discover(sv.Cohort(table, y)).warnings


def test_an_outcome_that_is_the_batch_leads_the_verdict():
    table, y = simulate()
    result = discover(sv.Cohort(table, y, batches=y.map({"case": "A", "control": "B"})), 19)
    assert result.signal == "confounded"
    assert "confounded" in result.verdict.split(":")[0]
    assert (result.permutation.p_value, result.permutation.count) == (None, 0)
    assert "cannot move" in result.permutation.reason


def test_a_batch_effect_alone_is_not_significant():
    rng, site = np.random.default_rng(0), np.arange(96) // 24
    y = rng.random(96) < np.where(site % 2, 0.85, 0.15)
    values = rng.normal(size=(96, 60)) + 2 * rng.normal(size=(4, 60))[site]
    result = discover(sv.Cohort(values, y, batches=site), 39)
    assert result.alternatives["batch alone"].low > 0.5
    assert result.permutation.mean == pytest.approx(0.5, abs=0.05)
    assert result.performance.low < 0.5 < result.performance.high
    assert result.permutation.p_value > 0.05
    assert result.alternatives["across batches"].low < 0.5
    assert result.signal != "found"


def test_a_sheet_column_tied_to_the_outcome_is_named():
    table, y = simulate()
    sheet = pd.DataFrame({"freezer": np.where(y == "case", "old", "new"), "sex": ["f", "m"] * 24})
    assert list(discover(sv.Cohort(table, y, samples=sheet)).tied_columns) == ["freezer"]


def clinical_cohort(kind, own_effect):
    """Twenty markers follow age. With `own_effect`, g59 also carries what age misses."""
    rng = np.random.default_rng(3)
    y, latent = support.draw_outcome(kind, 120, rng)
    age = latent + 1.5 * rng.normal(size=120)
    values = rng.normal(size=(120, 60))
    values[:, :20] += 2 * age[:, None]
    values[:, 59] += own_effect * latent
    stage = rng.choice(np.array(["I", "II", None]), 120)
    covariates = pd.DataFrame({"age": np.where(np.arange(120) == 5, np.nan, age), "stage": stage})
    return sv.Cohort(pd.DataFrame(values).add_prefix("g"), y, covariates=covariates)


@pytest.mark.parametrize("kind", ["binary", "continuous", "survival"])
def test_markers_that_only_repeat_a_covariate_are_useless(kind):
    result = discover(clinical_cohort(kind, 0.0), 19)
    assert result.alternatives["markers alone"].low > result._discovery.cohort.outcome.chance
    assert (result.signal, result.permutation.of_gain) == ("none", True)
    assert result.gain.low < 0


@pytest.mark.parametrize("kind", ["binary", "continuous", "survival"])
def test_a_marker_that_adds_to_the_covariates_is_found(kind):
    result = discover(clinical_cohort(kind, 2.0), 19, search={"folds": 3, "keep_level": True})
    assert (result.signal, result.signature[0]) == ("found", "g59")
    assert result.gain.low > 0


@pytest.mark.parametrize("way", ["vote", "stack"])
def test_loose_integration_predicts_a_sample_that_lacks_a_block(way):
    table, y = simulate(n=60, effect=1.5)
    rna, protein = table.iloc[:, ::2], table.iloc[10:, 1::2]
    cohort = sv.read({"rna": rna, "protein": protein}, samples=y.to_frame(), outcome="class")
    result = discover(cohort, search={"folds": 3, "integration": [way]})
    assert result.predictions["sample"].nunique() == 60
    assert {"rna alone", "protein alone"} <= set(result.alternatives)
    both, alone = (
        result.model.predict(d) for d in ({"rna": rna, "protein": protein}, {"rna": rna})
    )
    np.testing.assert_allclose(both["score"][:10], alone["score"][:10])
    assert roc_auc_score(y == "case", alone["score"]) > 0.9


def test_the_search_leans_on_the_block_with_the_signal():
    table, y = simulate(n=60, effect=1.5)
    result = discover(sv.Cohort({"useful": table.iloc[:, :30], "noise": table.iloc[:, 30:]}, y))
    assert result.alternatives["noise alone"].low < 0.5 < result.alternatives["useful alone"].low
    assert result.performance.estimate > 0.95
    assert result.block_shares["useful"] >= 0.5


@pytest.mark.parametrize(("selector", "effect", "size"), [("hiton_pc", 0.0, 0), ("test", 2.0, 4)])
def test_an_empty_panel_and_a_full_one_reach_the_report(selector, effect, size, tmp_path):
    table, y = simulate(p=4, effect=effect)
    table = table if effect else table - table.groupby(y).transform("mean")
    discover(sv.Cohort(table, y), selector=selector, sizes=[10]).save(tmp_path / "out")
    assert len(json.loads((tmp_path / "out/result.json").read_text())["signature"]) == size


def test_a_tiny_class_is_refused_by_name():
    with pytest.raises(sv.InputError, match="'rare' has only 2 samples"):
        discover(sv.Cohort(simulate()[0], ["rare"] * 2 + ["usual"] * 46))


def test_a_wrong_pairing_is_refused():
    with pytest.raises(sv.InputError, match="'cox' does not support a binary outcome"):
        discover(support.cohort(), learner="cox")


def test_the_formula_in_the_report_reproduces_the_model():
    table, y = simulate()
    result = discover(sv.Cohort(table, y))
    code, _, terms, _ = next(s for s in result.page().sections if s.title == "The model").items
    rows = list(terms.data.itertuples(index=False))
    level = sum(
        (table[name] - float(usual)) * float(weight) for _, name, _, _, usual, weight in rows
    )
    values = {
        term: ((table[name] - level - float(mean)) / float(spread)).clip(-2.5, 2.5)
        for term, name, mean, spread, _, _ in rows
    }
    formula = code.text.partition("=")[2].replace("−", "-").replace(" z", " * z")
    chances = 1 / (1 + np.exp(-pd.eval(formula.strip(), local_dict=values)))
    np.testing.assert_allclose(chances, result.model.predict(table)["score"], atol=2e-3)


def test_figures_draw_on_the_callers_axes_and_results_show_a_summary():
    from matplotlib.figure import Figure

    result = discover(support.cohort(), 19)
    assert {"roc", "permutations", "panel_size", "markers", "calibration"} <= set(result.figures)
    for draw in result.figures.values():
        axes = Figure().add_subplot()
        assert draw(axes) is axes
        assert axes.has_data()
    assert result.verdict.split(". ")[0] in result._repr_html_()


@pytest.mark.parametrize(
    ("name", "where", "least"),
    [
        ("colon", None, 0.85),
        ("leukemia", None, 0.96),
        ("prostate", None, 0.93),
        ("srbct", None, 0.98),
        ("vac18", None, 0.85),
        ("gastric_nmr", "class=GC,HE", 0.8),
    ],
)
def test_real_cohorts(shared, name, where, least):
    folder = shared / "data" / name
    cohort = sv.read(
        folder / "expression.csv.gz", samples=folder / "samples.csv", outcome="class", where=where
    )
    result = sv.discover(cohort, permutations=0, jobs=1)
    assert result.performance.estimate > least
    assert 0 < len(result.signature) <= 25
    assert (cohort.groups is not None) == (name in ("colon", "vac18"))


def test_bias_correction_compares_the_same_recipes_in_every_split():
    """Without its first sample, the table is whole numbers, which have no normalising recipe."""
    table, y = simulate(n=30, effect=2.0)
    table = (table - table.mean()).round().clip(-4, 4)
    table.iloc[0] += 0.25
    steps = [{"method": "assay", "normalise": [False, True]}]
    estimator = {"method": "bbc", "folds": 3, "repeats": 1, "bootstraps": 10}
    job = Job(sv.Cohort(table, y), support.protocol(steps, estimator=estimator), 0)
    final = Search(job.cohort, job.protocol, 0)
    results = Assessment.run(job, outer_splits(job), final, Workers(1)).results
    assert {len(result.recipe_scores) for result in results} == {len(final.choices)}


def test_a_copy_of_the_label_with_a_gap_is_still_a_likely_leak():
    table, y = simulate()
    table["copy"] = 1.0 * (y == "case")
    table["scarce"] = table["copy"].where(np.arange(len(y)) < 6)
    table.loc["s3", "copy"] = np.nan
    assert leaking_features(sv.Cohort(table, y)) == ["copy"]


def test_one_feature_is_not_mapped_as_two_components():
    table, y = simulate()
    search = Search(sv.Cohort(table[["g0"]], y), support.protocol(), 0)
    assert list(sample_map(search)) == ["sample", "PC1 (100% of variance)"]


def with_block_in(samples, table, y):
    other = simulate(effect=0.0, seed=5)[0].loc[samples].add_prefix("other ")
    return sv.read({"main": table, "other": other}, samples=y.to_frame(), outcome="class")


@pytest.mark.parametrize("ways", [["vote"], ["together", "vote", "stack"]])
def test_a_block_that_only_cases_have_does_not_give_the_class_away(ways):
    table, y = simulate(effect=0.0)
    cohort = with_block_in(y.index[y == "case"], table, y)
    result = discover(cohort, search={"folds": 3, "integration": ways})
    assert result.signal == "none"
    assert any("'other' is not in the final model: too few" in line for line in result.decisions)
    (warning,) = (line for line in result.warnings if "have the block" in line)
    assert "'other' is strongly tied" in warning


def noise_with_partial_block(kind, n, share, rng):
    """Of the samples with a high outcome, only a share has the block `other`."""
    y, latent = support.draw_outcome(kind, n, rng)
    main, other = (
        as_block(pd.DataFrame(rng.standard_normal((n, 20))).add_prefix(name), name, "log")
        for name in ("main", "other")
    )
    other = replace(other, present=(latent <= 0.5) | (rng.random(n) < share))
    return sv.Cohort({"main": main, "other": other}, y)


@pytest.mark.parametrize(
    ("kind", "share", "learner", "way"),
    [
        ("multiclass", 0.0, "lda", "vote"),
        ("multiclass", 0.0, "lda", "stack"),
        ("multiclass", 0.15, "naive_bayes", "vote"),
        ("binary", 0.15, "naive_bayes", "vote"),
    ],
)
def test_noise_scores_at_chance_when_a_class_lacks_a_block(kind, share, learner, way):
    protocol = support.protocol(learner=learner, search={"folds": 3, "integration": [way]})
    aucs = []
    for rng in map(np.random.default_rng, range(6)):
        cohort, new = (noise_with_partial_block(kind, n, share, rng) for n in (90, 900))
        predicted = Search(cohort, protocol, 0).model().predict(new)
        aucs.append(new.outcome.performance(predicted.values[None])[0])
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("kind", support.KINDS)
def test_a_block_is_used_unless_having_it_goes_with_the_outcome(kind):
    tied = noise_with_partial_block(kind, 150, 0.0, np.random.default_rng(0))
    assert Search(tied, support.protocol(), 0).learnable == ("main",)
    shuffled = tied.outcome.take(np.random.default_rng(1).permutation(150))
    at_random = Search(tied.replace(outcome=shuffled), support.protocol(), 0)
    assert at_random.learnable == ("main", "other")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("count", [1, 2, 4, 6, 8])
def test_a_block_that_hardly_any_sample_has_does_no_harm(count):
    table, y = simulate()
    assert discover(with_block_in(y.index[:count], table, y)).performance.estimate > 0.9


def test_a_blocks_name_does_not_pass_for_another_comparison():
    table, y = simulate()
    noise = simulate(effect=0.0, seed=5)[0].add_prefix("noise ")
    cohort = sv.Cohort({"markers": noise, "batch": table}, y, covariates=noise.iloc[:, :1])
    found = discover(cohort).alternatives
    assert found["the block markers alone"].estimate < 0.75 < found["markers alone"].estimate
    assert "batch alone" not in found


def test_integration_limits_how_blocks_are_combined():
    table, y = simulate(effect=1.5)
    cohort = sv.Cohort({"a": table.iloc[:, ::2], "b": table.iloc[:, 1::2]}, y)
    result = sv.discover(cohort, support.protocol(), integration="Stack", jobs=1)
    assert result.model.stored.model.blend.rule == "stack"
    with pytest.raises(sv.InputError, match="Did you mean 'vote'"):
        sv.discover(cohort, integration="votes")


def test_a_covariates_unit_changes_nothing():
    cohort = clinical_cohort("binary", 2.0)
    clinical = cohort.covariates.to_frame(cohort.sample_ids)
    clinical["age"] *= 1e-11
    tiny = cohort.replace(covariates=as_block(clinical, COVARIATES, "clinical"))
    assert discover(tiny).gain.estimate == pytest.approx(discover(cohort).gain.estimate)


def test_bias_correction_when_only_some_splits_keep_the_level():
    rule = {"method": "bbc", "repeats": 2, "bootstraps": 20}
    for seed in range(3):
        table, y = simulate(p=20, effect=0, seed=seed)
        cohort = sv.Cohort(table.add(0.2 * (y == "case"), axis=0), y)
        result = sv.discover(cohort, support.protocol(estimator=rule), jobs=1)
        assert 0.2 < result.performance.estimate < 0.9
