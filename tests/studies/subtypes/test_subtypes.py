import json

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.runtime.workers import Workers
from omicsieve.stats.agreement import adjusted_rand
from omicsieve.studies.subtypes import panel, table
from omicsieve.studies.subtypes.clustering import Samples
from omicsieve.studies.subtypes.number import _test, choose_number, margin


def planted(count=2, n=60, p=120, shift=2.5, seed=0):
    """Each group has ten markers of its own."""
    rng = np.random.default_rng(seed)
    groups, values = rng.permutation(n) % count, rng.normal(8, 1, (n, p))
    for group in range(count):
        values[groups == group, 10 * group : 10 * group + 10] += shift
    return pd.DataFrame(values).rename(index="s{}".format, columns="g{}".format), groups


def run(data, sheet=None, **options):
    if sheet is not None:
        options["samples"] = pd.DataFrame(sheet, data.index)
    return sv.subtypes(data, jobs=1, **options)


def agreement(result, groups):
    return adjusted_rand(pd.factorize(result.subtypes["subtype"])[0], groups)


def p_value(values):
    samples = Samples.of(table.Table.of(sv.Cohort(values), 0))
    return choose_number(samples, None, 0, Workers(1)).p_value


@pytest.fixture(scope="module")
def three():
    data, groups = planted(3, 75)
    return run(data), data, groups


def test_planted_groups_are_found_with_their_markers(three):
    result, _, groups = three
    assert (result.clusters, result.finding, result.p_value) == (3, "found", 0.01)
    assert agreement(result, groups) == 1
    assert result.subtypes["confidence"].mean() > 0.95
    assert result.agreement.estimate > 0.9
    assert all(group.stability > 0.9 for group in result.groups)
    for name, own in result.markers.groupby("subtype"):
        group = groups[(result.subtypes["subtype"] == name).argmax()]
        assert set(own["feature"][:10]) == {f"g{10 * group + j}" for j in range(10)}
    assert not {"p_value", "fdr"} & set(result.markers)
    assert "a batch effect is not ruled out" in result.verdict


def test_the_saved_panel_assigns_one_new_sample_from_its_markers_alone(three, tmp_path, cli):
    result, _, groups = three
    result.save(tmp_path / "out")
    names = dict(zip(groups, result.subtypes["subtype"], strict=True))
    new, truth = planted(3, 30, seed=1)
    called = sv.predict(tmp_path / "out", new)["prediction"].to_numpy()
    assert (called == [names[group] for group in truth]).mean() > 0.9
    (new.iloc[:1][result.signature] + 0.7).rename_axis("sample").to_csv(tmp_path / "one.csv")
    code, out, err = cli("predict", tmp_path / "out" / "model.json", tmp_path / "one.csv")
    assert code == 0, err
    assert out.splitlines()[1].startswith(f"s0,{called[0]},")


@pytest.mark.parametrize("kind", ["flat", "skewed", "outliers", "counts"])
def test_one_population_has_no_subtypes(kind):
    rng = np.random.default_rng(1)
    factor = rng.exponential(size=(150, 1)) if kind == "skewed" else rng.uniform(-2, 2, (150, 1))
    values = rng.normal(8, 1, (150, 150)) + factor * rng.normal(size=150)
    if kind == "outliers":
        values[:4] += rng.normal(0, 5, 150)
    if kind == "counts":
        values = rng.poisson(np.exp(values / 2 + rng.normal(-1, 1.5, 150)))
    assert p_value(values) > 0.05


def test_no_subtypes_is_an_ordinary_result(tmp_path, cli):
    planted(shift=0)[0].rename_axis("sample").to_csv(tmp_path / "data.csv")
    code, out, err = cli("subtypes", tmp_path / "data.csv", "--out", tmp_path / "o", "--jobs", 1)
    assert code == 0, err
    assert out.startswith("No subtypes")
    saved = json.loads((tmp_path / "o" / "result.json").read_text())
    assert saved["clusters"] == 1
    assert saved["p_value"] > 0.05
    assert set(pd.read_csv(tmp_path / "o" / "subtypes.csv")["subtype"]) == {"S1"}
    assert not (tmp_path / "o" / "model.json").exists()


def test_groups_that_are_asked_for_are_not_called_subtypes():
    result = run(planted(shift=0)[0], clusters=3)
    assert (result.clusters, result.finding) == (3, "imposed")
    first_sentence = result.verdict.split(". ")[0]
    assert "but they are no more distinct than cuts" in first_sentence
    assert "none is stable" in first_sentence
    assert result.model.stored.doubt == result.verdict
    assert result.agreement.estimate < 0.75
    assert max(g.stability for g in result.groups) < 0.75


def test_neither_the_outcome_nor_the_order_nor_the_workers_change_the_groups(three):
    result, data, groups = three
    times = pd.DataFrame({"time": 1 + groups + np.linspace(0, 1, 75), "event": 1}, data.index)
    other = sv.subtypes(sv.Cohort(data.iloc[::-1], times.iloc[::-1]), jobs=2)
    pd.testing.assert_frame_equal(other.subtypes.iloc[::-1].reset_index(drop=True), result.subtypes)
    assert other.candidates == result.candidates
    assert other.outcome.p_value < 0.001
    assert set(other.figures["kaplan_meier"].data["group"]) == {"S1", "S2", "S3"}


def test_held_out_samples_have_no_part_in_their_clustering_or_panel(monkeypatch):
    data, groups = planted(shift=1)
    fit, models, names = panel.fit_panel, [], ("S1", "S2")
    monkeypatch.setattr(panel, "fit_panel", lambda *a: models.append(fit(*a)) or models[-1])
    changed = data.copy()
    changed.iloc[:12] *= 3
    # Other labels in the full clustering, which saw the test rows, must not matter either.
    for values, labels in ((data, groups), (changed, np.roll(groups, 1))):
        labelled = panel.with_subtypes(sv.Cohort(values), labels, names)
        panel.held_out_calls((labelled, names, 0), np.arange(12))
    first, second = (model.predict(sv.Cohort(data)).values for model in models)
    assert np.array_equal(first, second)


def test_repeated_samples_of_a_few_patients_are_no_subtypes():
    rng = np.random.default_rng(0)
    patients = np.r_[np.arange(30), [0] * 15, [1] * 15]
    values = rng.normal(8, 1, (30, 120))[patients] + rng.normal(0, 0.3, (60, 120))
    assert run(sv.Cohort(values, groups=patients)).clusters == 1
    assert p_value(values) <= 0.05


@pytest.mark.parametrize(
    ("column", "options", "finding"),
    [
        ("plate", {}, "none"),
        ("ScanDate", {}, "confounded"),
        ("sex", {}, "confounded"),
        ("room", {}, "found"),
        ("sex", {"covariates": "sex"}, "none"),
    ],
)
def test_a_cause_in_the_sheet_is_removed_or_named(column, options, finding):
    data, groups = planted()
    result = run(data, {column: np.array(["a", "b"])[groups]}, **options)
    assert result.finding == finding
    assert finding == "none" or repr(column) in result.verdict


def test_sex_is_seen_in_its_genes():
    result = run(planted()[0].rename(columns={"g0": "XIST", "g10": "ENSG00000129824.16"}))
    assert result.finding == "confounded"
    assert "sex" in result.verdict


def test_depth_and_missingness_are_named():
    data, groups = planted(shift=0)
    rng = np.random.default_rng(0)
    means = 2 ** (data + rng.normal(0, 2, 120)) * np.where(groups, 1, 0.002)[:, None]
    counts = pd.DataFrame(rng.poisson(means), data.index, data.columns)
    assert "the sequencing depth" in run(counts, assay="counts").verdict
    raw = 2**data
    raw.iloc[groups == 0, :30] = np.nan
    assert "the share of missing values" in run(raw).verdict


def test_subtypes_are_found_through_batches_with_other_mixes_and_recur():
    data, groups = planted(n=120)
    rng = np.random.default_rng(0)
    studies = (rng.random(120) < np.where(groups, 0.75, 0.25)).astype(int)
    result = run(data + rng.normal(0, 3, (2, 120))[studies], {"study": studies})
    assert result.clusters == 2
    assert agreement(result, groups) == 1
    assert [study.recurs for study in result.recurrence] == [True, True]


def test_a_study_without_the_subtypes_is_shown():
    data, _ = planted(n=120)
    data.iloc[90:] = planted(n=30, shift=0, seed=1)[0].to_numpy()
    result = run(data, {"study": np.arange(120) // 30}, clusters=2)
    assert [study.recurs for study in result.recurrence] == [True, True, True, False]
    assert "3 of 4" in result.verdict


def test_blocks_count_equally_and_samples_may_lack_one():
    data, groups = planted(n=80, p=30)
    other = planted(n=80, p=300, shift=1.5)[0].add_prefix("m") * 50
    other.iloc[:, :20] = other.iloc[:, -20:].to_numpy()[::-1] + data.iloc[:, :20].to_numpy() * 40
    result = run({"protein": data.iloc[:65], "rna": other / 100})
    assert result.patients == 65
    assert agreement(result, groups) > 0.9


def test_samples_beyond_the_most_that_form_the_groups_are_assigned(monkeypatch):
    monkeypatch.setattr(table, "MOST_PATIENTS", 50)
    monkeypatch.setattr(table, "_CHUNK", 30)
    data, groups = planted(n=150)
    result = run(2**data)
    assert result.patients == 50
    assert agreement(result, groups) == 1


@pytest.mark.parametrize("width", [1, 2, 5])
def test_a_few_features_will_do(width):
    rng = np.random.default_rng(0)
    groups = np.arange(80) % 2
    result = run(sv.Cohort(rng.normal(size=(80, width)) + 8 * groups[:, None]))
    assert result.clusters == 2
    assert agreement(result, groups) == 1
    assert len(result.figures["map"].data) == 80


def test_users_names_stay_text(tmp_path):
    data, groups = planted()
    data = data.rename(columns={"g0": r"<blink>$\no{$", "g10": "group"}, index={"s0": "sample"})
    sheet = {"<blink>x": np.array(["<blink>", "$^$"])[groups], "group": np.arange(60) % 3}
    run(data, sheet, outcome="<blink>x", out=tmp_path / "out")
    for name in ("report.html", "methods.md"):
        text = (tmp_path / "out" / name).read_text()
        assert "<blink>" not in text
        assert "&lt;blink" in text


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (planted(n=19)[0], {}, "at least 20 independent samples"),
        (planted(n=30)[0], {"clusters": 5}, "Lower `clusters` to 3"),
        (planted()[0], {"clusters": 1}, "clusters"),
    ],
)
def test_what_cannot_be_clustered_is_refused(data, options, message):
    with pytest.raises(sv.InputError, match=message):
        run(data, **options)


def test_the_breast_cancer_subtypes_are_found(shared):
    folder = shared / "data" / "breast_tcga"
    cohort = sv.read(folder / "mrna.csv.gz", samples=folder / "samples.csv", outcome="class")
    assert agreement(run(cohort), cohort.outcome.strata) > 0.8


@pytest.mark.parametrize(("lead", "least", "most"), [(0.25, 0, 0.05), (4, 0.9, 1)])
def test_a_cohort_a_little_rougher_than_its_references_is_not_significant(lead, least, most):
    """Simulated gradients of 200 samples lead their references by about the smaller amount."""
    gaps = np.ones((2000, 100, 1, 4))
    gaps[..., 0] = np.random.default_rng(0).normal(5, 1, (2000, 100, 1))
    gaps[:, 0, :, 0] += lead
    assert least <= np.mean([_test(own, None, margin(200))[1] <= 0.05 for own in gaps]) <= most


def test_a_faint_dip_is_no_gap_even_if_no_reference_has_one():
    gaps = np.zeros((100, 2, 4))
    gaps[..., 0] = np.random.default_rng(0).normal(-0.5, 0.3, (100, 2))
    gaps[0, :, 0], gaps[0, :, 3] = (0.9, 1.1), 1
    scores, p_values = _test(gaps, None, margin(100))
    assert (scores.argmax(), *p_values) == (1, 1, 0.01)
