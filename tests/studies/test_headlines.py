"""A verdict's first sentence carries the caveat that would change a reader's mind."""

import html
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.data.outcomes.purpose import Purpose
from omicsieve.resampling.performance import Performance
from omicsieve.studies.by_batch import BatchResult, unseen_batch_caveats
from omicsieve.studies.summary import headline
from omicsieve.studies.validate import verdict
from tests.ontology import toy
from tests.support import cohort, protocol, simulate, write_study


def first_sentence(text):
    return re.split(r"\.(?:\s|$)", text)[0]


def assert_leads(result, caveat):
    """In Python, and at the top of the report."""
    top = re.search(r'class="verdict (\w+)"><b>(.*?)</b>', result._repr_html_())
    for text in result.verdict, repr(result), html.unescape(top[2]):
        assert caveat in first_sentence(text)
    assert all(one in result.verdict for one in result.caveats)
    assert top[1] == "caution" or not result.caveats


def discover(data, **options):
    return sv.discover(data, protocol(), jobs=1, **options)


def with_sheet(folder, table, y, options=None, **columns):
    data, _, sheet, _, outcome = write_study(folder, table, y, **columns)
    return sv.read(data, samples=sheet, outcome=outcome, **options or {})


def leaky():
    table, y = simulate()
    return sv.Cohort(table.assign(copy=8.0 + (y == "case")), y)


def one_batch_each(seed=0):
    table, y = simulate(seed=seed)
    return sv.Cohort(table, y, batches=y.map({"case": "A", "control": "B"}))


@cache
def model(kind="binary"):
    return discover(cohort(kind, n=90)).model


def test_a_headline_puts_caveats_before_the_evidence():
    assert headline("It works", [], "AUC 0.9") == "It works: AUC 0.9."
    assert headline("It works", ["a"], "it has 3") == "It works, but a. It has 3."
    assert headline("It works", ["a", "b", "c"]) == "It works, but a; b; and c."


@pytest.mark.parametrize("seed", range(3))
def test_a_clean_study_has_no_caveat(seed):
    table, y = simulate(n=180, seed=seed + 1)
    clean, new = (
        sv.Cohort(table[rows], y[rows], batches=np.arange(90) % 3)
        for rows in (slice(90), slice(90, None))
    )
    found = discover(clean)
    assert found.verdict.startswith("There is a signal: a panel")
    for result in found, sv.validate(found.model, new), sv.differential(clean):
        assert result.caveats == []
    assert not sv.inspect(clean)[0].startswith("Warning")


def test_discover_leads_with_a_leak():
    assert_leads(discover(leaky()), "'copy' nearly equals the outcome")


@pytest.mark.parametrize(("shift", "is_caveat"), [(1.3, True), (4.0, False)])
def test_a_batch_that_predicts_is_a_caveat_unless_the_markers_do_far_better(shift, is_caveat):
    table, y = simulate(n=160, effect=0)
    is_case = (y == "case").to_numpy()
    table.iloc[:, :2] += np.outer(is_case, [shift, -shift])
    # In each of four batches, seven samples in eight are of one class.
    batches = 2 * (is_case ^ (np.arange(160) % 8 == 0)) + np.arange(160) // 80
    result = discover(sv.Cohort(table, y, batches=batches))
    assert result.signal == "found"
    assert any("The batch alone predicts" in line for line in result.warnings)
    assert ("the batch alone predicts" in first_sentence(result.verdict)) == is_caveat


def test_discover_leads_with_a_rival_and_a_tied_column(tmp_path):
    table, y = simulate(n=90, effect=0.6)
    score = 3.0 * (y == "case") + np.random.default_rng(0).normal(size=90)
    result = discover(with_sheet(tmp_path, table, y, psa=score), versus="psa")
    assert_leads(result, "psa")
    assert re.search("but it is (worse than|not shown to beat) psa", result.verdict)
    assert_leads(result, "may reflect the column 'psa'")


def test_a_small_cohort_does_not_rule_a_signal_out():
    assert_leads(discover(cohort(n=16, effect=0)), "too few to rule one out")


def test_validate_leads_with_a_batch_in_which_the_model_fails():
    table, y = simulate(n=390)
    table.iloc[330:] = table.iloc[330:].sample(frac=1, random_state=0).to_numpy()
    locked = discover(sv.Cohort(table[:90], y[:90])).model
    result = sv.validate(locked, sv.Cohort(table[90:], y[90:], batches=np.arange(300) // 60))
    assert_leads(result, "in the batch '4'")


@pytest.mark.parametrize(("specificities", "named"), [((0.8, 0.05), True), ((0.2, 0.15), False)])
def test_calls_that_fail_in_one_batch_are_a_caveat(specificities, named):
    data = sv.Cohort(*simulate(n=120), positive="case", batches=np.repeat(["A", "B"], 60))
    figures = {"samples": 60, "estimate": 0.9, "low": 0.8, "high": 0.95, "sensitivity": 0.95}
    results = [
        BatchResult(batch=batch, specificity=rate, **figures)
        for batch, rate in zip("AB", specificities, strict=True)
    ]
    expected = ["the specificity is only 0.05 in the batch 'B'"] * named
    assert unseen_batch_caveats(data, results[0], results, None) == expected


@pytest.mark.parametrize(("target", "named"), [(None, False), (0.9, True)])
def test_a_batch_that_misses_a_locked_rate_is_a_caveat(target, named):
    data = sv.Cohort(*simulate(n=120), positive="case", batches=np.repeat(["A", "B"], 60))
    data = data.replace(outcome=data.outcome.with_purpose(Purpose(sensitivity=target)))
    figures = {"samples": 60, "estimate": 0.9, "low": 0.8, "high": 0.95, "specificity": 0.95}
    results = [
        BatchResult(batch=batch, sensitivity=rate, **figures)
        for batch, rate in (("A", 0.85), ("B", 0.52))
    ]
    expected = ["the sensitivity is only 0.52 in the batch 'B'"] * named
    assert unseen_batch_caveats(data, results[0], results, None) == expected


@pytest.mark.parametrize(("low", "named"), [(0.8, False), (0.45, True)])
def test_a_wide_range_for_a_new_batch_is_a_caveat_if_some_batch_is_in_doubt(low, named):
    data = sv.Cohort(*simulate(n=90), batches=np.arange(90) % 3)
    results = [
        BatchResult(batch=str(batch), samples=30, estimate=0.9, low=own, high=0.99)
        for batch, own in enumerate((0.8, 0.8, low))
    ]
    new = Performance(metric="auc", estimate=0.9, low=0.3, high=1)
    expected = ["it may do no better than chance in a new batch or site"] * named
    assert unseen_batch_caveats(data, results[0], results, new) == expected


def test_validate_leads_with_a_leak_only_if_the_model_uses_it():
    table, y = simulate(n=120)
    with_copy = table.assign(copy=8.0 + (y == "case"))
    cheat, fair = (discover(sv.Cohort(one[:60], y[:60])).model for one in (with_copy, table))
    new = sv.Cohort(with_copy[60:], y[60:])
    assert_leads(sv.validate(cheat, new), "'copy' nearly equals the outcome")
    assert "leak" not in sv.validate(fair, new).verdict


def test_validate_calls_a_model_worse_only_if_the_difference_shows_it():
    then, now = (
        Performance(metric="auc", estimate=a, low=b, high=c)
        for a, b, c in ((0.71, 0.56, 0.85), (0.57, 0.49, 0.65))
    )
    found = verdict.agreement(now, then, 0.5, calls_hold=True)
    text = verdict.sentence(cohort(), now, then, found, None, "", [])
    assert text.startswith("The model is not confirmed")
    assert "worse" not in text


def test_validate_leads_with_confounding_and_rescaling():
    result = sv.validate(model(), one_batch_each(seed=1), standardise=True)
    assert_leads(result, "confounded with the batch")
    assert_leads(result, "first rescaled")


def test_validate_leads_with_a_score_that_adds_nothing_to_the_clinic():
    table, y = simulate("survival", n=150, seed=1)
    stage = pd.DataFrame({"stage": draw_latent(150, seed=1)}, table.index)
    data = sv.Cohort(table, y, covariates=stage)
    result = sv.validate(model("survival"), data, standardise=True)
    assert_leads(result, "not shown to add to stage")


def draw_latent(n, seed):
    """The quantity behind a simulated survival outcome."""
    return np.random.default_rng(seed).standard_normal(n)


def test_a_signature_leads_with_its_absent_features():
    weights = pd.Series({"g0": 1, "g1": -1, "g2": 1, "absent": 1})
    result = sv.validate(weights, sv.Cohort(*simulate(), positive="case"))
    assert_leads(result, "only 3 of its 4 features")


def test_recalibrate_leads_with_the_lack_of_a_test():
    assert_leads(sv.recalibrate(model(), cohort(seed=1)), "not yet tested there")
    assert_leads(sv.recalibrate(model(), simulate(n=10, seed=1)[0]), "only roughly; and it assumes")


def test_differential_leads_with_a_tied_column_and_with_lost_samples(tmp_path):
    table, y = simulate(n=80)
    age = np.where(np.arange(80) < 40, np.nan, np.arange(80.0))
    options = {"covariates": "age"}
    data = with_sheet(tmp_path, table, y, options, freezer=y.map(len) % 2, age=age)
    result = sv.differential(data)
    assert_leads(result, "may reflect the column 'freezer'")
    assert_leads(result, "only 40 of the 80 samples")
    assert_leads(sv.differential(cohort(effect=0), fdr=0.01), "does not show that none differs")


def test_differential_leads_with_effects_that_one_study_gives():
    table, y = simulate(n=160, effect=0)
    studies = np.arange(160) // 80
    table.iloc[:, :4] += np.outer((y == "case") & (studies == 0), [3, -3, 3, -3])
    assert_leads(sv.differential(sv.Cohort(table, y, batches=studies)), "differ in size between")


def test_subtypes_lead_with_the_batch_that_may_have_made_them():
    table = simulate(n=60, effect=0)[0]
    table.iloc[::2, :20] += 3 * np.resize([1, -1], 20)
    assert_leads(sv.subtypes(table, clusters=2, jobs=1), "a batch effect is not ruled out")


def picking(*columns):
    return lambda X, y: 1.0 * np.isin(np.arange(X.shape[1]), columns)


def test_compare_leads_with_noise():
    result = sv.compare(cohort(effect=0), "test,relieff", subsamples=5, sizes=5, jobs=1)
    assert_leads(result, "may be noise")


def test_compare_leads_with_a_likeness_that_only_shared_genes_give(tmp_path):
    # Each gene has a function of its own.
    terms = [f"[Term]\nid: GO:{n}\nname: f{n}\nnamespace: molecular_function\n" for n in range(61)]
    obo = "format-version: 1.2\n\n" + "\n".join(
        [terms[60], *(f"{t}is_a: GO:60\n" for t in terms[:60])]
    )
    rows = [toy.row(f"g{n}", n) for n in range(60)]
    ontology = sv.load_ontology(*toy.write(tmp_path, rows, obo))
    methods = {name: picking(0, 1, 3, own) for name, own in zip("abc", (12, 25, 45), strict=True)}
    result = sv.compare(cohort(), methods, top=4, sizes=4, subsamples=3, ontology=ontology, jobs=1)
    assert result.functional.p_value < 0.05 < result.functional.distinct_p_value
    assert_leads(result, "not shown to be more alike in function than random lists")
    assert f"functional similarity is {result.functional.distinct_mean:.2f}" in result.verdict
    assert "the chance level" in result.verdict


def test_causal_leads_with_a_neighbour_that_bootstraps_miss():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 40))).add_prefix("g")
    table.iloc[:, 1:9] += rng.normal(size=(60, 1)) + table[["g0"]].to_numpy()
    result = sv.causal_structure(table, "g0", bootstraps=20, jobs=1)
    assert result.tables["members"]["frequency"].min() < 0.5
    assert_leads(result, "bootstraps")
    assert "of g0 (" not in result.verdict
    assert_leads(sv.causal_structure(table, "g0", bootstraps=0), "no bootstraps were run")


def test_causal_leads_with_a_neighbour_that_is_the_same_gene():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 3)), columns=["p1", "p2", "p3"])
    table["p2"] += 3 * table["p1"]
    symbols = pd.DataFrame({"feature": table.columns, "symbol": ["DES", "DES", "TP53"]})
    result = sv.causal_structure(sv.read(table, annotation=symbols), "p1", bootstraps=5, jobs=1)
    assert_leads(
        result, "of DES (p1) as a hypothesis to test, but that neighbour only measures DES"
    )


def test_a_stable_network_is_still_a_hypothesis():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 3)), columns=list("abc"))
    table["c"] += table["a"] + table["b"]
    result = sv.causal_structure(table, method="pc", bootstraps=10, jobs=1)
    assert result.caveats == []
    assert_leads(result, "2 edges among 3 variables as hypotheses to test")


def test_audit_leads_with_what_it_cannot_see():
    def honest(X, y):
        return 0.5 + np.corrcoef(np.asarray(X)[:, -1], y)[0, 1] / 10

    table, y = simulate()
    labels = 1 * (y == "case")
    assert_leads(sv.audit(honest, table, labels, permutations=20), "no better than shuffled")
    result = sv.audit(honest, table.assign(copy=8.0 + labels), labels, permutations=20)
    assert_leads(result, "in the steps that were rerun, but 'copy' nearly equals")
    assert_leads(sv.audit(lambda X, y: 0.7, table, y, permutations=5), "takes chance to be 0.5")


def test_plan_leads_with_a_pilot_that_shows_nothing():
    assert_leads(sv.plan(cohort(effect=0), protocol(), jobs=1), "little more than a guess")
    assert_leads(sv.plan(one_batch_each(), protocol(), jobs=1), "confounded with the batch")


def test_benchmark_leads_with_a_lead_that_is_not_clear():
    rivals = [protocol(name="first"), protocol(name="twin")]
    assert_leads(sv.benchmark({"one": cohort()}, rivals, jobs=1), "not clearly better than 'twin'")


@pytest.mark.parametrize("command", ["inspect", "compare", "discover"])
def test_the_terminal_and_the_written_report_lead_with_it_too(cli, tmp_path, command):
    table, y = simulate()
    study = write_study(tmp_path, table.assign(copy=8.0 + (y == "case")), y)
    options = {
        "compare": ["--methods=test", "--sizes=2", "--subsamples=2"],
        "discover": ["--protocol=quick", "--permutations=0"],
    }
    out = [*options[command], "--jobs=1", "--out", tmp_path / "out"] if command in options else []
    run = cli(command, *study, *out)
    assert "which is a likely leak" in first_sentence(run.out)
    if out:
        page = html.unescape((tmp_path / "out/report.html").read_text("utf-8"))
        assert f'class="verdict caution"><b>{first_sentence(run.out)}.</b>' in page
        assert "likely leak: 'copy'" in run.err.lower()


def test_colon_has_no_confident_headline(shared):
    folder = shared / "data/colon"
    files = {"samples": folder / "samples.csv", "annotation": folder / "probes.tsv"}
    colon = sv.read(folder / "expression.csv.gz", outcome="class", **files)
    assert_leads(sv.causal_structure(colon, bootstraps=20, jobs=1), "of bootstraps find the")
