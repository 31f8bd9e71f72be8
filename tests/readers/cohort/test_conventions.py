"""Ids that differ by convention, repeated rows, two time columns, and codes for missing."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.files import TABLE, frame, labels, refused, said

PATIENTS = [f"TCGA-A{i}-10B{i}" for i in range(6)]


def table(ids, seed=0, width=12):
    values = np.random.default_rng(seed).normal(8, 1, (len(ids), width)).round(3)
    return pd.DataFrame(values, pd.Index(ids, name="sample")).add_prefix("g")


def test_a_patients_row_serves_all_their_samples_which_form_a_group():
    ids = [f"{p}-01A-11R-A1B2-07" for p in PATIENTS] + [f"{PATIENTS[1]}-11A-01R-A1B2-07"]
    sheet = pd.DataFrame({"case": PATIENTS[::-1], "class": list("yxyxyx")})
    data = table([name.replace("-", ".") for name in ids])
    cohort = sv.read(data.T, samples=sheet, outcome="class")
    assert labels(cohort) == list("xyxyxyy")
    assert cohort.units[1] == cohort.units[6]
    assert len(sv.read(data, samples=sheet, where="barcode_tissue=tumour")) == 6


def test_a_patient_is_not_paired_with_two_samples_that_differ():
    ids = [f"{p}-01" for p in PATIENTS] + [f"{PATIENTS[0]}-11"]
    with refused("rows that differ for 'TCGA-A0-10B0'"):
        sv.read(
            table(PATIENTS), samples=pd.DataFrame({"class": list("xyxyxyy")}, ids), outcome="class"
        )


def test_blocks_pair_by_sample_whatever_the_aliquot():
    rna = table([f"{p}-01A-11R-A1B2-07" for p in PATIENTS])
    protein = table([f"{p}-01B-21-A3C4-20" for p in PATIENTS[::-1]], 1)
    cohort = sv.read({"rna": rna, "protein": protein})
    np.testing.assert_array_equal(cohort.block("protein").numbers(), protein[::-1])


def test_the_end_of_an_id_is_no_extension():
    data = table(["X1.d", "X2.raw", "X3.a", "run4.raw"])
    sheet = pd.DataFrame({"id": ["2-raw", "1-d", "3-a", "run4"], "class": list("yxxy")})
    assert labels(sv.read(data, samples=sheet, outcome="class")) == list("xyxy")


def test_repeated_rows_merge_if_they_agree_in_the_columns_in_use(read):
    sheet = "id,class,age,drug\na,x,,p\na,x,50,q\nb,y,61,p\nc,x,47,q\nc,X,47,p\nd,y,52,q\n"
    cohort = read(TABLE, sheet, covariates="age")
    assert list(cohort.samples["age"]) == [50, 61, 47, 52]
    assert "'drug', which" in said(cohort)
    assert list(read(TABLE, sheet, where="drug=q").sample_ids) == list("acd")
    with refused("rows that differ for 'a', 'c' in 'id', on 'drug'"):
        read(TABLE, sheet, covariates="drug")


@pytest.mark.parametrize("outcome", ["death_days_to", "last_contact_days_to"])
def test_two_time_columns_become_one(outcome):
    sheet = pd.DataFrame(
        {
            "status": ["Dead", "Alive"] * 4,
            "death_days_to": [900, "[Not Applicable]", 40, None, 75, None, None, None],
            "last_contact_days_to": [300, 1200, None, 510, 75, 88, 60, 95],
        },
        list("abcdefgh"),
    )
    cohort = sv.read(table(sheet.index), samples=sheet, outcome=outcome, event="status")
    assert list(cohort.outcome.table().iloc[:, 0]) == [900, 1200, 40, 510, 75, 88, 95]


@pytest.mark.parametrize(
    ("scale", "codes"),
    [
        (lambda x: x, [-9999, -9999]),
        (lambda x: x, [-999, -888, -888, 999, 999]),
        (lambda x: x, [-1e30, -1e30]),
        (lambda x: x.astype(np.float32), [-99.9, -99.9]),
        (lambda x: 4**x, [-1, -1, -1]),
        (lambda x: (4**x).round(), [-9, -9]),
        (lambda x: x * 10.0 ** (np.arange(12) % 4), [9999, 9999]),
    ],
)
def test_a_code_far_outside_the_values_is_missing(scale, codes):
    coded = scale(table([f"s{i}" for i in range(20)]))
    clean = coded.copy()
    coded.iloc[: len(codes), 0] = np.array(codes, coded.dtypes.iloc[0])
    clean.iloc[: len(codes), 0] = np.nan
    np.testing.assert_array_equal(frame(sv.read(coded)), clean)
    np.testing.assert_array_equal(frame(sv.read(coded, missing="none")), coded)


@pytest.mark.parametrize("seed", range(5))
def test_real_values_are_no_codes(seed):
    rng = np.random.default_rng(seed)
    counts = rng.negative_binomial(0.5, 0.5 / (0.5 + rng.lognormal(3, 2, 2000)), (12, 2000))
    arrays = rng.normal(rng.lognormal(4, 2, 2000), 100, (6, 2000)).round()
    for values in (counts, np.log2(counts + 0.5), arrays, np.clip(arrays, 100, 9999)):
        np.testing.assert_array_equal(frame(sv.read(values)), values)


def test_declared_codes_in_the_data_and_the_sheet(read):
    data = TABLE.replace("3,4", "refused,4").replace("5,6", "5,0") + "e,2,3\n"
    sheet = "id,class,age\na,x,0\nb,y,Refused\nc,x,47\nd,y,52\ne,refused,3\n"
    cohort = read(data, sheet, covariates="age", missing=["refused", 0])
    assert frame(cohort).isna().to_numpy().sum() == 2
    assert len(cohort) == 4
    assert list(cohort.samples["age"].isna()) == [True, True, False, False]


def test_codes_in_the_outcome_and_a_covariate():
    ids = [f"s{i}" for i in range(16)]
    sheet = pd.DataFrame({"y": [0, 1] * 7 + [9, 9], "age": [999, *range(40, 70, 2)]}, ids)
    cohort = sv.read(table(ids), samples=sheet, outcome="y", covariates="age")
    assert len(cohort) == 14
    assert cohort.samples["age"].max() == 64


@pytest.mark.parametrize(
    ("name", "data", "sheet", "outcome", "count"),
    [
        ("tcga-barcodes", "data.csv", "samples.csv", "class", 24),
        ("tcga-barcodes", "data16.csv", "samples15.csv", "class", 24),
        ("gdc-clinical-repeats", "data.csv", "clinical.tsv", "vital_status", 24),
        ("id-ends-in-d", "data.csv", "samples.csv", "class", 8),
        ("missing-code-999", "data.csv", "samples.csv", "bmi", 28),
    ],
)
def test_shared_faults_of_ids(shared, name, data, sheet, outcome, count):
    folder = shared / "faults" / name
    assert len(sv.read(folder / data, samples=folder / sheet, outcome=outcome)) == count


def test_shared_faults_of_codes_and_times(shared):
    folder = shared / "faults" / "missing-code-999"
    coded, clean = (
        sv.read(folder / name, samples=folder / "samples.csv", covariates="age")
        for name in ("data.csv", "clean.csv")
    )
    pd.testing.assert_frame_equal(frame(coded), frame(clean))
    assert np.nanmin(coded.covariates.numbers()) > 0
    folder = shared / "faults" / "days-to-death-only"
    reading = {"samples": folder / "samples.csv", "event": "vital_status"}
    cohort = sv.read(folder / "data.csv", outcome="days_to_death", **reading)
    assert len(cohort) == 40
    assert "16 events" in cohort.outcome.describe()


def test_the_end_of_follow_up_is_no_code_but_minus_999_is_no_class():
    ids = [f"s{i}" for i in range(24)]
    sheet = pd.DataFrame({"time": [*range(20, 260, 20), *[1825] * 12]}, ids)
    sheet["event"], sheet["class"] = np.repeat([1, 0], 12), ["-999", "x", *"xy" * 11]
    assert len(sv.read(table(ids), samples=sheet, outcome="time", event="event")) == 24
    assert set(labels(sv.read(table(ids), samples=sheet, outcome="class"))) == {"x", "y"}
