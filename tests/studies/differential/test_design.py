"""Known truths: the design is respected, and what is not a difference is not found."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.studies.differential.layout import Repeats
from tests.cases.genotypes import genotype_cohort
from tests.cases.spectra import spectra_cohort
from tests.support import KINDS, cohort, simulate


def classes(flags):
    return pd.Series(np.where(flags, "case", "control"), name="class")


def found(result, column="fdr"):
    return set(result.table["feature"][result.table[column] < 0.05])


def share_significant(result):
    return (result.table["p_value"] < 0.05).sum() / result.tested


@pytest.mark.parametrize("kind", KINDS)
def test_planted_features_come_first_with_their_direction(kind):
    table = sv.differential(cohort(kind, n=90)).table
    assert list(table.columns[:7]) == [
        "feature",
        "effect",
        "low",
        "high",
        "statistic",
        "p_value",
        "fdr",
    ]
    top = table.head(4).set_index("feature").sort_index()
    assert np.sign(top["effect"]).to_dict() == {"g0": 1, "g1": -1, "g2": 1, "g3": -1}
    assert (top["fdr"] < 0.001).all()
    assert (table["fdr"][4:] > 0.01).all()


def test_intervals_cover_the_true_fold_change_of_raw_intensities():
    rng, case = np.random.default_rng(0), np.arange(16) < 6
    truth = rng.normal(size=2000)
    values = 2 ** (10 + np.outer(case, truth) + rng.normal(size=(16, 2000)))
    table = sv.differential(sv.Cohort(values, classes(case)), normalise=False).table
    truth = truth[table["feature"].str[1:].astype(int)]
    assert 0.935 < ((table["low"] < truth) & (truth < table["high"])).mean() < 0.965
    np.testing.assert_allclose(table["mean_case"] - table["mean_control"], table["effect"])


@pytest.mark.parametrize("role", ["batches", "covariates"])
def test_a_confounder_creates_no_discoveries(role):
    rng, site = np.random.default_rng(1), np.arange(80) % 2
    y = classes(rng.random(80) < 0.2 + 0.6 * site)
    values = 8 + rng.normal(size=(80, 400)) + np.outer(site, rng.normal(0, 2, 400))
    assert sv.differential(sv.Cohort(values, y)).discoveries > 100
    assert sv.differential(sv.Cohort(values, y, **{role: site})).discoveries == 0


@pytest.mark.parametrize("kind", KINDS)
def test_replicates_count_once(kind):
    values, y = simulate(kind, n=30, p=1000, effect=0)
    rows = np.repeat(np.arange(30), 3)
    noise = np.random.default_rng(1).normal(0, 0.2, (90, 1000))
    result = sv.differential(sv.Cohort(values.to_numpy()[rows] + noise, y.iloc[rows], rows))
    assert result.blocks[0].repeats is Repeats.BETWEEN
    assert 0.03 < share_significant(result) < 0.08


def test_pairs_are_compared_within_the_patient_and_their_replicates_count_once():
    rng, rows = np.random.default_rng(2), np.repeat(np.arange(24), 2)
    values = 8 + 3 * rng.normal(size=(12, 1000))[np.arange(24) // 2] + rng.normal(size=(24, 1000))
    values[1::2, 0] += 3
    values = values[rows] + rng.normal(0, 0.1, (48, 1000))
    result = sv.differential(sv.Cohort(values, classes(rows % 2), rows // 2))
    assert found(result) == {"x0"}
    assert 0.03 < share_significant(result) < 0.07


def test_paired_classes_beside_an_unpaired_one_can_all_be_compared():
    rng, patients = np.random.default_rng(3), np.r_[np.arange(30) // 2, 15:30]
    y = np.array(["adjacent", "tumour"] * 15 + ["healthy"] * 15)
    values = 8 + rng.normal(size=(30, 1000))[patients] + 0.5 * rng.normal(size=(45, 1000))
    values[y == "tumour", 0] += 3
    result = sv.differential(sv.Cohort(values, y, patients))
    assert result.contrasts == ["adjacent vs healthy", "tumour vs healthy", "tumour vs adjacent"]
    assert found(result) == {"x0"}
    assert share_significant(result) < 0.06
    assert result.tables["contrasts"]["effect"].notna().all()


def test_a_patient_in_two_studies_counts_once_in_a_cox_model():
    values, y = simulate("survival", n=80, p=600, effect=0)
    rows = np.tile(np.arange(80), 2)
    values = values.to_numpy()[rows] + np.random.default_rng(1).normal(0, 0.2, (160, 600))
    result = sv.differential(sv.Cohort(values, y.iloc[rows], rows, batches=np.arange(160) // 80))
    assert result.blocks[0].repeats is Repeats.CLUSTERED
    assert 0.025 < share_significant(result) < 0.08


def test_many_classes_are_each_set_against_the_others():
    rng, codes = np.random.default_rng(4), np.arange(70) % 7
    values = 8 + rng.normal(0, 0.1, (70, 30))
    values[codes == 0, 0] += 2
    first = sv.differential(sv.Cohort(values, np.array(list("abcdefg"))[codes])).table.iloc[0]
    assert (first["feature"], first["contrast"]) == ("x0", "a vs others")
    assert first["effect"] == pytest.approx(2, abs=0.1)


def test_gaps_that_go_with_the_class_create_no_discoveries():
    rng, case = np.random.default_rng(5), np.arange(80) < 40
    values = 2 ** rng.normal(20, 1, (80, 500))
    values[rng.random(values.shape) < np.where(case, 0.5, 0.1)[:, None]] = 0
    result = sv.differential(sv.Cohort(values, classes(case)))
    assert (result.discoveries, result.detection_discoveries) == (0, 0)


def test_a_protein_seen_in_one_class_only_is_found_by_its_detection():
    rng, case = np.random.default_rng(6), np.arange(40) < 20
    values = 2 ** rng.normal(20, 1, (40, 200))
    values[rng.random(values.shape) < 0.1] = np.nan
    values[~case, :2], values[-1, 1] = np.nan, 4
    result = sv.differential(sv.Cohort(values, classes(case)))
    assert found(result, "detection_fdr") == {"x0", "x1"}
    assert result.table.set_index("feature").loc[["x0", "x1"], "p_value"].isna().all()


def test_unequal_loading_creates_no_discoveries():
    rng, case = np.random.default_rng(7), np.arange(30) < 15
    values = 2 ** (rng.normal(10, 1, (30, 300)) + rng.normal(10, 2, 300) + case[:, None])
    data = sv.Cohort(values, classes(case))
    assert sv.differential(data).discoveries == 0
    assert sv.differential(data, normalise=False).discoveries > 100


def test_studies_in_other_units_are_not_heterogeneous():
    rng, study, case = np.random.default_rng(8), np.arange(120) // 70, np.arange(120) % 2
    values = rng.normal(size=(120, 200))
    values[:, :20] += 2 * case[:, None]
    values = np.where(study[:, None], values * np.log10(2), values + 8)
    data = sv.Cohort(values, classes(case), batches=study, assay="log")
    result = sv.differential(data)
    assert result.heterogeneous <= 4
    assert result.table["summary_effect"][:20].mean() == pytest.approx(2, abs=0.15)
    assert sv.differential(data, normalise=False).heterogeneous >= 18


@pytest.mark.parametrize("trap", ["bloom", "depth"])
def test_a_bloom_or_deeper_sequencing_changes_no_other_taxon(trap):
    others = 0
    for seed in range(5):
        rng, case = np.random.default_rng(seed), np.arange(120) < 60
        amounts = rng.lognormal(np.r_[5, rng.normal(0, 2, 149)], 1, (120, 150))
        amounts[case, 0] *= 20 if trap == "bloom" else 1
        depths = rng.lognormal(8, 0.6, 120) * np.where(case & (trap == "depth"), 4, 1)
        counts = rng.poisson(depths[:, None] * amounts / amounts.sum(axis=1, keepdims=True))
        taxa = found(sv.differential(sv.Cohort(counts, classes(case), assay="microbiome")))
        assert ("x0" in taxa) == (trap == "bloom")
        others += len(taxa - {"x0"})
    assert others <= 2


def test_skewed_features_in_a_small_class_keep_the_error_rate():
    rng, y = np.random.default_rng(9), classes(np.arange(80) < 10)
    corrected = uncorrected = 0
    for _ in range(40):
        data = sv.Cohort(rng.lognormal(0, 0.8, (80, 200)), y, assay="log")
        corrected += sv.differential(data).discoveries > 0
        uncorrected += sv.differential(data, skew_correction=False).discoveries > 0
    assert corrected <= 4
    assert uncorrected >= 8


def test_the_correction_keeps_a_true_difference_and_spares_normal_features():
    rng, case = np.random.default_rng(10), np.arange(80) < 10
    values = rng.lognormal(0, 0.8, (80, 200))
    values[case, 0] += 6
    result = sv.differential(sv.Cohort(values, classes(case), assay="log"))
    assert result.blocks[0].false_alarm_rate > 0.2
    assert found(result) == {"x0"}
    assert (result.table["p_value"] >= result.table["uncorrected_p_value"]).all()
    normal = sv.differential(sv.Cohort(rng.normal(8, 1, (80, 200)), classes(case)))
    assert not normal.blocks[0].skew_correction


def test_a_sample_without_a_covariate_is_left_out_and_named():
    values, y = simulate()
    age = pd.Series(np.r_[np.nan, np.arange(47.0)], values.index, name="age")
    result = sv.differential(sv.Cohort(values, y, covariates=age))
    rest = sv.differential(sv.Cohort(values[1:], y[1:], covariates=age[1:]))
    pd.testing.assert_frame_equal(result.table, rest.table)
    assert result.samples == 47
    assert "'s0'" in result.decisions[0]


def test_blocks_have_their_own_scales_and_one_false_discovery_rate():
    values, y = simulate()
    raw = 2 ** (2 * values).add_prefix("raw ")
    table = sv.differential(sv.Cohort({"a": values, "b": raw}, y)).table.set_index("feature")
    assert table.loc["raw g0", "effect"] == pytest.approx(2 * table.loc["g0", "effect"])
    assert table["fdr"].iloc[1] == pytest.approx(table["p_value"].iloc[1] * 120 / 2)


def test_a_copy_of_the_label_comes_first_and_a_constant_is_not_tested():
    values, y = simulate()
    values["copy"], values["flat"] = 8.0 + (y == "case"), 1e8 + 0.1
    table = sv.differential(sv.Cohort(values, y, assay="log")).table
    assert table["feature"][0] == "copy"
    assert np.isfinite(table["statistic"]).all()
    assert "flat" not in set(table["feature"])


def test_three_against_three_is_enough():
    result = sv.differential(cohort(n=6, p=300, effect=5))
    assert set(result.table["feature"][:4]) == {"g0", "g1", "g2", "g3"}
    assert result.table["fdr"][3] < 0.001


@pytest.mark.parametrize("kind", ["binary", "multiclass"])
@pytest.mark.parametrize("role", ["batches", "covariates"])
def test_an_outcome_that_follows_from_the_design_is_refused(kind, role):
    values, y = simulate(kind)
    with pytest.raises(sv.InputError, match="follows from"):
        sv.differential(sv.Cohort(values, y, **{role: y}))


def test_one_sample_of_each_class_is_refused():
    with pytest.raises(sv.InputError, match="Only 2 of the samples"):
        sv.differential(cohort(n=2))


def test_a_block_that_lacks_a_class_compares_the_others():
    values, y = simulate("multiclass", effect=3)
    part = values.add_prefix("part ") + np.random.default_rng(1).normal(size=values.shape)
    blocks = {"whole": values, "part": part[y != "a"]}
    result = sv.differential(blocks, samples=y.to_frame(), outcome="class")
    rows = result.tables["contrasts"].query("block == 'part'").dropna(subset="effect")
    assert set(rows["contrast"]) == {"c vs b"}
    assert "part g0" in found(result)
    blocks["part"] = part[y == "b"]
    with pytest.raises(sv.InputError, match="Only 16 of the samples have values in 'part'"):
        sv.differential(blocks, samples=y.to_frame(), outcome="class")


@pytest.mark.parametrize("make", [genotype_cohort, spectra_cohort])
def test_genotypes_and_spectra_are_prepared_by_their_own_steps(make):
    assert sv.differential(make(effect=2)).discoveries > 0
    assert sv.differential(make(effect=0)).discoveries == 0


@pytest.mark.parametrize("paired", [False, True])
def test_normal_features_keep_the_models_own_p_values(paired):
    rng, y = np.random.default_rng(11), classes(np.arange(60) % 2)
    values = rng.normal(8, 1, (60, 2000)) + np.outer(y == "case", rng.normal(0, 0.5, 2000))
    result = sv.differential(sv.Cohort(values, y, np.arange(60) // 2 if paired else None))
    assert (result.blocks[0].shuffles, result.blocks[0].skew_correction) == (0, False)
