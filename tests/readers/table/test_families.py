"""Several columns for each sample."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.files import block, frame, refused, said

SAMPLES = ["ka1", "ka2", "kb1", "kb10"]


def export(*patterns, samples=SAMPLES, **extra):
    """Family number k holds 1000 (k + 1) + 10 row + sample."""
    columns = {"gene": ["A", "B", "C"], **extra}
    for s, sample in enumerate(samples):
        for k, pattern in enumerate(patterns):
            columns[pattern.format(sample)] = 1000 * (k + 1) + 10 * np.arange(3) + s
    return pd.DataFrame(columns).to_csv(index=False)


def sheet(samples=SAMPLES):
    return "sample,class\n" + "".join(f"{name},{i % 2}\n" for i, name in enumerate(samples))


def assert_family(cohort, number, samples=SAMPLES):
    assert list(cohort.sample_ids) == samples
    expected = 1000 * (number + 1) + np.arange(len(samples))[:, None] + 10 * np.arange(3)
    np.testing.assert_array_equal(frame(cohort), expected)


@pytest.mark.parametrize("with_sheet", [False, True])
@pytest.mark.parametrize(
    ("patterns", "best"),
    [
        (("{} Peptides", "{} Unique Intensity", "{} Intensity"), 2),
        (("{}_tpm", "{}_fpkm", "{}_counts"), 2),
        (("TPM.{}", "FPKM.{}"), 0),
        (("{}.AVG_Signal", "{}.Detection Pval", "{}.BEAD_STDERR"), 0),
        (("Abundance: {}", "Abundances (Normalized): {}", "Abundances Count: {}"), 1),
        (("{} (height)", "{} (area)", "{} (rt)"), 1),
        (("{}", "{} p-value"), 0),
        (("{}_mean", "{}_sd"), 0),
        (("Normalized area {}",), 0),
    ],
)
def test_the_plain_quantity_is_read_under_the_samples_own_names(read, patterns, best, with_sheet):
    table = export(*patterns, Coverage=[1.5, 2.5, 3.5])
    assert_family(read(table, sheet() if with_sheet else None), best)


def test_the_note_names_the_others_and_the_option_picks_one(read):
    table = export("{} Intensity", "{} Total Intensity", "{} Spectral Count")
    assert "Each also has 'Total Intensity', 'Spectral Count'; `quantity`" in said(read(table))
    assert_family(read(table, quantity="total intensity"), 1)
    assert_family(read(table, quantity="spectral"), 2)
    with refused("names none of the quantities.*'Intensity', 'Total Intensity'"):
        read(table, quantity="iBAQ")


@pytest.mark.parametrize("labels", [("red", "green"), ("Methylated signal", "Unmethylated signal")])
def test_families_without_a_plain_quantity_are_named(read, labels):
    table = export(*(f"{{}} {label}" for label in labels))
    with refused(f"several columns for each sample: '{labels[0]}', '{labels[1]}'.*`quantity`"):
        read(table, sheet())
    assert_family(read(table, sheet(), quantity=labels[1]), 1)


def test_any_shared_text_is_stripped_to_meet_the_sheet(read):
    cohort = read(export("run7-{}_L001").replace("gene", "thing", 1), sheet(SAMPLES[:3]))
    assert_family(cohort, 0, SAMPLES[:3])
    assert "1 sample not in the sample sheet left out: 'kb10'" in said(cohort)


def test_a_sheet_of_whole_names_picks_their_family(read):
    whole = [f"{name} Height" for name in SAMPLES]
    assert_family(read(export("{} Area", "{} Height"), sheet(whole)), 1, whole)


@pytest.mark.parametrize("with_sheet", [False, True])
@pytest.mark.parametrize(
    "patterns",
    [("WT_{}", "KO_{}"), ("{}_tumour", "{}_normal"), ("beta_{}", "alpha_{}"), ("Ct {}", "T {}")],
)
def test_a_crossed_design_is_no_set_of_families(read, patterns, with_sheet):
    ids = [pattern.format(sample) for sample in SAMPLES for pattern in patterns]
    assert list(read(export(*patterns), sheet(ids) if with_sheet else None).sample_ids) == ids


def test_totals_and_class_means_are_no_samples(read):
    assert_family(read(export("{} Intensity", **{"Combined Intensity": [7, 8, 9]})), 0)
    statistics = {name: [7, 8, 9] for name in ("ka mean", "kb mean", "log2FC", "adj.P.Val")}
    cohort = read(export("{}", **statistics))
    assert_family(cohort, 0)
    assert "set aside: 'ka mean', 'kb mean', 'log2FC', 'adj.P.Val'" in said(cohort)


def test_a_data_frame_is_read_by_the_same_rule(write):
    table = pd.read_csv(write(export("{}_pval", "{}_beta")), index_col=0)
    cohort = sv.read(table, samples=write(sheet(), "sheet.csv"))
    assert_family(cohort, 1)
    assert list(block(cohort).features.ids) == ["A", "B", "C"]


def test_ids_that_follow_flags_and_samples_that_follow_run_numbers(read):
    runs = [f"F{number}: Sample, {name}" for number, name in enumerate(SAMPLES)]
    table = export("Abundance: {}", samples=runs, Accession=["P1", "P2", "P3"])
    lines = table.replace("gene", "Checked").splitlines()
    cohort = read("\n".join([lines[0], *("False" + line[1:] for line in lines[1:])]), sheet())
    assert_family(cohort, 0)
    assert list(block(cohort).features.ids) == ["P1", "P2", "P3"]


@pytest.mark.parametrize(
    "ids",
    [
        ["intensity_1", "intensity_2", "rest_1", "rest_2"],
        ["expression_low", "expression_mid", "expression_high", "ctrl1"],
        list("WXYZ"),
    ],
)
def test_samples_that_are_named_like_labels_stay(read, ids):
    assert list(read(export("{}", samples=ids)).sample_ids) == ids
