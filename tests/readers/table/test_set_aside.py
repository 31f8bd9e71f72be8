"""Numbers that are no measurements."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.files import block, refused, said

N = 40
RNG = np.random.default_rng(0)
SYMBOLS = [f"{a}{b}{c}" for a in ("AB", "CD", "IL", "TNF") for b in "XYZ" for c in ("", "1", "2R")]
PROBES = [f"probe{j}" for j in range(36)]
COMPOUNDS = [f"{n}-{a} {b}" for n in range(6) for a in ("oxo", "Methyl") for b in "abc"]
AGE, CLASS = RNG.integers(30, 80, N), np.array(["x", "y"] * (N // 2))
LIKE_BODY, LARGE = RNG.normal(8, 1, N), RNG.normal(600, 50, N)


def table(names, before=None, after=None):
    body = dict(zip(names, np.random.default_rng(1).normal(8, 1, (len(names), N)), strict=True))
    index = pd.Index([f"s{i}" for i in range(N)], name="sample")
    return pd.DataFrame({**(before or {}), **body, **(after or {})}, index)


def features(data, **options):
    return list(block(sv.read(data, **options)).features.ids)


@pytest.mark.parametrize(
    ("names", "before", "after"),
    [
        (SYMBOLS, {"Age (years)": AGE, "BMI": LIKE_BODY, "OS.time": LARGE}, {}),
        (COMPOUNDS, {}, {"Injection order": np.arange(N), "size_factor": LIKE_BODY}),
        (SYMBOLS, {}, {"ferritin [ug/L]": LARGE}),  # by name and values
        (SYMBOLS, {"class": CLASS, "creatinine": LIKE_BODY, "sex": CLASS}, {}),  # name and place
        (COMPOUNDS, {}, {"class": CLASS, "Troponin": LARGE}),  # values and place
        (SYMBOLS, {"age": AGE, "PSA": LIKE_BODY, "stage": AGE % 4}, {}),  # among clinical columns
        (PROBES, {"age": AGE, "CRP": LIKE_BODY, "LDH": LARGE}, {}),
        (COMPOUNDS, {}, {"_marker": LIKE_BODY, "_class": CLASS, "clin_x": LIKE_BODY}),
    ],
)
def test_columns_unlike_the_body_are_set_aside_and_named(write, names, before, after):
    data = table(names, before, after)
    for given in (data, write(data.to_csv()), write(data.T.rename_axis("gene").to_csv(), "t.csv")):
        cohort = sv.read(given)
        assert list(block(cohort).features.ids) == names
        assert set(cohort.samples) == {*before, *after}
        assert all(repr(name) in said(cohort) for name in (*before, *after))


@pytest.mark.parametrize(
    ("names", "before", "after"),
    [
        (SYMBOLS, {"ALB": LARGE}, {"marker": LIKE_BODY}),  # One sign is not enough.
        (SYMBOLS, {"DBP": LIKE_BODY, "EFS": LIKE_BODY}, {"BMI1": LIKE_BODY, "AGER": LIKE_BODY}),
        (COMPOUNDS, {"_DCA": LIKE_BODY}, {"sex hormone-binding globulin": LIKE_BODY}),
        (PROBES, {"probe99": LARGE, "AFFX-BioB-5_at": LARGE}, {"mutated": AGE % 2}),
        ([f"pathway{j}_score" for j in range(900)], {}, {}),
        (PROBES[:5], {"age": AGE, "BMI": LIKE_BODY}, {}),  # a small panel
    ],
)
def test_real_features_stay(names, before, after):
    assert features(table(names, before, after)) == [*before, *names, *after]


def test_an_outcome_among_the_features_cuts_none_off():
    for at in range(len(SYMBOLS)):
        data = table(SYMBOLS)
        data.insert(at, "class", CLASS)
        assert features(data, outcome="class") == SYMBOLS


def test_the_user_brings_them_back():
    data = table(SYMBOLS, {"age": AGE, "tau, total": LARGE, "SlideId": AGE})
    assert features(data, measured="tau, total") == ["tau, total", *SYMBOLS]
    assert features(data, measured=["AGE"]) == ["age", *SYMBOLS]
    assert features(data, measured="all") == features(data, assay="clinical") == list(data)
    with refused("'ages' is no column of numbers that was set aside. Did you mean 'age'"):
        sv.read(data, measured="ages")
    assert list(sv.read(data, covariates="age").covariates.features.ids) == ["age"]


def test_a_model_keeps_the_columns_that_it_was_trained_on():
    data = table(PROBES, {"age": AGE + 600 * (CLASS == "y"), "class": CLASS})
    cohort = sv.read(data, outcome="class", measured="age", assay="as-is")
    model = sv.discover(cohort, "quick", permutations=0, jobs=1).model
    assert list(model.predict(data.drop(columns="class"))["prediction"]) == list(CLASS)


def test_properties_of_features_are_no_samples(read):
    samples = [f"S{i}" for i in range(12)]
    data = table(samples).rename_axis("protein")
    data.insert(0, "# Unique Peptides", AGE)
    data.insert(1, "MW [kDa]", LIKE_BODY)
    data["hydropathy"] = LARGE
    assert list(read(data.to_csv()).sample_ids) == samples
    assert list(read(data.to_csv(), measured="hydropathy").sample_ids) == [*samples, "hydropathy"]
