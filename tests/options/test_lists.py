"""Names with commas and signs of equality."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import omicsieve as sv
from omicsieve.options.kinds import Columns, Conditions
from omicsieve.options.lists import split_cells, split_condition, split_names
from tests.support import simulate

names = st.text('ab ,="<!', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(names, st.lists(names, min_size=1, max_size=3))
def test_any_names_survive_the_command_line(column, values):
    assert split_names(*Columns("", "").to_texts(values)) == values
    ((read, text), *_) = split_condition(*Conditions("", "").to_texts({column: values}))
    assert (read, split_cells(text)) == (column, values)


@pytest.fixture
def files(write):
    values, outcome = simulate(n=24, p=5)
    sheet = pd.DataFrame(outcome).assign(
        **{
            "Age, years": range(40, 64),
            "sex": ["f", "m"] * 12,
            "Age>=60": ["no"] * 20 + ["yes"] * 4,
            "Smoker (1=yes)": [1, 1, 0] * 8,
            "mutated": ["A"] * 4 + ["B"] * 6 + ["A,B"] * 14,
        }
    )
    return write(values.to_csv()), write(sheet.to_csv(), "sheet.csv")


@pytest.mark.parametrize(
    "covariates", [["Age, years", "sex"], '"Age, years",sex', "Age, years,sex"]
)
def test_a_covariate_may_hold_a_comma(files, covariates):
    cohort = sv.read(files[0], samples=files[1], covariates=covariates)
    assert list(cohort.covariates.features.ids) == ["Age, years", "sex"]


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("Smoker (1=yes)=1", 16),
        ('"Smoker (1=yes)"=0', 8),
        ({"Smoker (1=yes)": 1}, 16),
        ("Age>=60=no", 20),
        ("mutated=A,B", 14),
        ('mutated="A","B"', 10),
        ('mutated="A,B",A', 18),
        ({"mutated": ["A", "B"]}, 10),
    ],
)
def test_a_condition_may_hold_commas_and_signs(files, cli, where, kept):
    assert len(sv.read(files[0], samples=files[1], where=where)) == kept
    if isinstance(where, str):
        said = cli("inspect", files[0], "--samples", files[1], "--where", where).out
        assert f"keeps {kept} of 24" in said
