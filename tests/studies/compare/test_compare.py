import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import omicsieve as sv
from omicsieve.selectors.consensus import EIGHT_RANKERS
from omicsieve.studies.compare.curves import HeldOut, unbeaten
from omicsieve.studies.compare.study import CompareOptions
from omicsieve.studies.compare.subsample import SubsampleResult, run_subsample
from tests import support
from tests.cases import all_cases
from tests.ontology import toy

MARKERS = {"g0", "g1", "g2", "g3"}


def compare(cohort, methods=None, **settings):
    return sv.compare(cohort, methods, **{"subsamples": 5, "jobs": 1, **settings})


def point(result, method, size):
    return result.curves.set_index(["method", "size"]).loc[method, size]


@pytest.mark.parametrize("kind", support.KINDS)
def test_planted_markers_are_agreed_on_stable_and_predictive(kind):
    cohort = support.cohort(kind, n=90, effect=1.5)
    result = compare(cohort, top=4, sizes=(1, 4, 30))
    assert set(result.consensus.features) == MARKERS
    assert result.overlap.mean > 0.7
    assert point(result, "consensus", 4)["nogueira"] > 0.8
    assert point(result, "consensus", 4)[cohort.outcome.metric] > 0.75
    assert result.best.low <= result.best.corrected <= result.best.apparent
    assert "chance" not in result.verdict
    assert len(result.page().figures) == 6


def test_lists_and_overlap_are_those_of_rank_on_the_values_as_given():
    table, y = support.simulate()
    cohort = sv.Cohort(2**table, y)
    result = compare(cohort, top=3)
    lists = {method: list(sv.rank(cohort, method)["feature"]) for method in EIGHT_RANKERS}
    for method, ranked in lists.items():
        assert list(result.rankings.sort_values(method)["feature"]) == ranked
    tops = [set(ranked[:3]) for ranked in lists.values()]
    expected = np.array([[len(a & b) / len(a | b) for a in tops] for b in tops])
    np.testing.assert_allclose(result.tables["overlap"].set_index("method"), expected)
    assert result.overlap.mean == pytest.approx(expected[np.triu_indices(8, 1)].mean())


def test_the_auc_of_one_known_feature_is_its_mean_auc_in_the_samples_left_out():
    table, y = support.simulate(effect=0.7)
    cohort = sv.Cohort(table, y)
    result = compare(cohort, {"first": lambda X, y: -np.arange(60)}, sizes=1, fraction=0.7)
    left_out = [one.test for one in CompareOptions(None, 1, [1], 5, 0.7).draw(cohort, 0)]
    aucs = [roc_auc_score(y.iloc[rows] == "case", table["g0"].iloc[rows]) for rows in left_out]
    assert point(result, "first", 1)["auc"] == pytest.approx(np.mean(aucs))


def test_subsamples_are_stratified_and_keep_groups_whole():
    table, _ = support.simulate(n=120)
    groups = np.arange(120) // 2
    cohort = sv.Cohort(table, groups < 20, groups)
    subsamples = CompareOptions(None, 1, [1], 10, 0.9).draw(cohort, 0)
    for one in subsamples:
        assert sorted([*one.train, *one.test]) == list(range(120))
        assert not set(groups[one.train]) & set(groups[one.test])
        assert (len(one.test), np.sum(groups[one.test] < 20)) == (12, 4)
    assert len({tuple(one.test) for one in subsamples}) == 10


@pytest.mark.parametrize("kind", support.KINDS)
def test_a_sample_left_out_changes_no_list_and_no_other_score(kind):
    table, y = support.simulate(kind)
    table = (2**table).mask(np.random.default_rng(0).random(table.shape) < 0.02)
    age = pd.Series(np.arange(48.0) % 17, table.index, name="age")
    design = CompareOptions(["default", "mrmr"], 5, (2, 20), 2, 0.7)
    cohort = sv.Cohort(table, y, covariates=age)
    subsample = design.draw(cohort, 0)[0]
    before = run_subsample(design.job(cohort), subsample)
    changed, source = subsample.test[1:], np.arange(48)
    table, age, source[changed] = table.copy(), age.copy(), changed[::-1]
    table.iloc[changed], age.iloc[changed] = table.iloc[changed] ** 2, 99.0
    other = sv.Cohort(table, y.iloc[source].set_axis(y.index), covariates=age)
    after = run_subsample(design.job(other), subsample)
    assert [list(one) for one in after.lists] == [list(one) for one in before.lists]
    np.testing.assert_allclose(after.scores[:, :, 0], before.scores[:, :, 0], atol=1e-9)
    assert not np.allclose(after.scores[:, :, 1], before.scores[:, :, 1])


def test_on_noise_the_curves_lie_at_chance_and_the_verdict_says_so():
    results = [compare(support.cohort(p=200, effect=0, seed=s), subsamples=10) for s in range(6)]
    assert np.mean([result.curves["auc"].mean() for result in results]) == pytest.approx(
        0.5, abs=0.08
    )
    assert np.mean([result.best.apparent - result.best.corrected for result in results]) > 0.1
    assert sum("may be noise" in result.verdict for result in results) >= 5


@pytest.mark.parametrize(("lead", "truth"), [(0.0, 0.5), (2.0, 0.92)])
def test_the_correction_removes_luck_and_keeps_a_real_lead(lead, truth):
    cohort, design = support.cohort(n=200), CompareOptions(None, 1, range(1, 10), 10, 0.8)
    job, subsamples, best = design.job(cohort), design.draw(cohort, 0), []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        scores = rng.standard_normal((10, 9, 200, 1))
        scores[3, 4, :, 0] += lead * cohort.outcome.codes
        held_out = HeldOut(
            job, subsamples, [SubsampleResult([], scores[:, :, s.test]) for s in subsamples]
        )
        best.append((held_out.performance.max(), held_out.corrected_best(rng)[0]))
    apparent, corrected = np.mean(best, axis=0)
    assert apparent > 0.6
    assert corrected == pytest.approx(truth, abs=0.03)


def test_unbeaten_points_are_the_pareto_front():
    points = np.array([[0.9, 0.6], [0.5, 0.9], [0.5, 0.8], [0.9, 0.6], [np.nan, 0.7], [0.4, 0.4]])
    assert list(unbeaten(points)) == [True, True, False, True, False, False]


def test_features_that_only_fill_a_list_up_look_neither_stable_nor_agreed():
    one_each = {f"m{j}": lambda X, y, j=j: 1.0 * (np.arange(60) == j) for j in (40, 50)}
    result = compare(support.cohort(), one_each, subsamples=20)
    assert (result.overlap.mean, result.overlap.unpadded) == (9 / 11, 0)
    assert "agree little" in result.verdict
    assert result.consensus.features == ["g40", "g50"]
    assert point(result, "m40", 20)["nogueira"] < 0.2


def test_the_consensus_of_short_lists_is_not_stable_beyond_them():
    result = compare(support.cohort("continuous", p=200), "hiton_pc,mmpc", sizes=50)
    assert point(result, "consensus", 50)["nogueira"] < 0.3


def test_methods_that_keep_nothing_or_everything_are_ordinary_results(tmp_path):
    methods = {"none": lambda X, y: np.zeros(60, bool), "nil": lambda X, y: np.zeros(60, bool)}
    ontology = sv.load_ontology(*toy.write(tmp_path))
    for extra in ({}, {"all": lambda X, y: np.ones(60, bool)}):
        result = compare(support.cohort(), methods | extra, ontology=ontology)
        assert point(result, "none", 5)[["auc", "mean_size"]].tolist() == [0.5, 0]
        assert np.isnan(result.functional.mean)
    result.save(tmp_path / "out")
    assert sv.load_result(tmp_path / "out").functional.mean is None


def test_blocks_with_gaps_categories_and_shared_names_are_ranked_together():
    table, y = support.simulate(n=90, p=20, effect=1.5)
    second = support.simulate(n=90, p=20, effect=0, seed=1)[0].assign(g7=table["g0"])
    second.iloc[:5] = np.nan
    stage = np.where((y == "case") ^ (np.arange(90) < 4), "II", ["I", "III"] * 45)
    clinic = pd.DataFrame({"stage": stage, "ward": list("abc") * 30}, table.index)
    cohort = sv.Cohort({"rna": table.drop(columns="g0"), "protein": second, "clinic": clinic}, y)
    result = compare(cohort, "default,test", top=5)
    expected = {"rna:g1", "rna:g2", "rna:g3", "protein:g7", "clinic:stage"}
    assert set(result.consensus.features) == expected
    assert set(result.rankings.nsmallest(5, "test")["feature"]) == expected
    assert point(result, "test", 5)["auc"] > 0.95


def test_a_feature_equal_to_the_label_is_called_a_leak():
    table, y = support.simulate()
    result = compare(sv.Cohort(table.assign(copy=1.0 * (y == "case")), y))
    assert result.consensus.features[0] == "copy"
    assert "A likely leak: 'copy'" in result.warnings[0]


def test_raw_counts_are_flagged_only_for_methods_that_do_not_normalise():
    table, y = support.simulate()
    cohort = sv.Cohort((2**table).round(), y, assay="counts")
    assert "ranks of relieff partly reflect library" in compare(cohort, "relieff,test").warnings[0]
    assert not compare(cohort, "test").warnings


def test_raw_spectra_are_refused():
    (case, *_) = (case for case in all_cases() if case.name == "spectra")
    with pytest.raises(sv.InputError, match="holds raw spectra"):
        compare(case.cohort())


def picking(*columns):
    return lambda X, y: 1.0 * np.isin(np.arange(X.shape[1]), columns)


def test_different_genes_with_one_job_beat_chance_and_an_unknown_list_is_missing(tmp_path):
    ontology = sv.load_ontology(*toy.write(tmp_path))
    methods = {"a": picking(0), "b": picking(1), "c": picking(2), "unknown": picking(55)}
    result = compare(support.cohort(), methods, top=1, ontology=ontology)
    functional = result.functional
    assert (result.overlap.mean, functional.mean, functional.distinct_mean) == pytest.approx(
        (0, 1, 1)
    )
    assert functional.chance < 0.8
    assert functional.p_value < 0.1
    assert functional.unannotated == ["unknown"]
    assert result.tables["functional"]["unknown"].isna().all()
    assert set(result.tables["shared_functions"]["name"]) == {"helicase"}
    assert functional.coverage.annotated_features == 50


def test_random_lists_seldom_beat_chance(tmp_path):
    ontology, cohort, p_values = sv.load_ontology(*toy.write(tmp_path)), support.cohort(), []
    for rng in map(np.random.default_rng, range(25)):
        methods = {name: picking(*rng.choice(60, 3, replace=False)) for name in "abc"}
        result = compare(cohort, methods, top=3, sizes=1, subsamples=2, ontology=ontology)
        p_values.append(result.functional.p_value)
    assert np.sum(np.array(p_values) < 0.05) <= 3
    assert 0.35 < np.mean(p_values) < 0.7


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": "chi2,releif"}, "Did you mean 'relieff'"),
        ({"methods": "consensus"}, "names nothing to compare"),
        ({"methods": {"feature": "chi2"}}, "use the label 'feature' themselves"),
        ({"methods": [3]}, "3 is not a method"),
        ({"methods": {str(n): "chi2" for n in range(41)}}, "at most 40 methods"),
        ({"top": 0}, "`top` is 0"),
        ({"subsamples": 1}, "`subsamples` is 1"),
        ({"subsamples": 10**9}, "from 2 to 2,000"),
        ({"fraction": 90}, "`fraction` is 90"),
        ({"fraction": float("nan")}, "`fraction` is nan"),
        ({"sizes": "5,ten"}, "One of `sizes` is 'ten'"),
        ({"sizes": []}, "`sizes` is empty"),
        ({"sizes": [60]}, "60 features, and no size of panel is below that"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(sv.InputError, match=message):
        compare(support.cohort(), **settings)


def test_unsuitable_cohorts_are_refused():
    table, y = support.simulate()
    for cohort, message in [
        (table, "Give a cohort"),
        (sv.Cohort(table), "needs an outcome"),
        (sv.Cohort(table, y.mask(np.arange(48) < 2, "rare")), "'rare' has only 2 samples"),
        (sv.Cohort(table.iloc[:, :5] * 0, y), "Every feature is constant"),
        (support.cohort("survival"), "'chi2' does not support a survival outcome"),
    ]:
        with pytest.raises(sv.InputError, match=message):
            compare(cohort, "chi2")


@pytest.mark.parametrize(
    ("name", "overlap", "functional"),
    [("colon", 0.28, 0.78), ("leukemia", 0.49, 0.86), ("prostate", 0.29, 0.79)],
)
def test_the_published_study_is_reproduced(shared, name, overlap, functional):
    folder, go = shared / "data" / name, shared / "data/go"
    cohort = sv.read(
        folder / "expression.csv.gz",
        samples=folder / "samples.csv",
        outcome="class",
        annotation=folder / "probes.tsv",
    )
    ontology = sv.load_ontology(go / "godb-2022-07-01.obo.gz", go / "orghs-2022-09-12.gaf.gz")
    # Both figures come from the whole cohort, so the number of subsamples does not touch them.
    result = compare(cohort, subsamples=2, ontology=ontology)
    assert result.overlap.mean == pytest.approx(overlap, abs=0.04)
    assert result.functional.mean == pytest.approx(functional, abs=0.06)
    assert result.functional.chance == pytest.approx(0.6, abs=0.04)
    assert {"chi2", "info_gain", "sym_uncertainty"} <= set(result.consensus.families[0])
