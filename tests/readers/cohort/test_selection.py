"""Samples are never lost, or counted twice, in silence."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.files import refused

IDS = [f"s{number}" for number in range(30)]
DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 8)), IDS).add_prefix("g")
SHEET = pd.DataFrame({"sample": IDS, "class": list("abc") * 10})
DEAD = np.arange(30) < 20
SURVIVAL = SHEET.assign(
    days_to_death=np.where(DEAD, 100.0 + np.arange(30), np.nan),
    vital_status=np.where(DEAD, "Dead", "Alive"),
)


def misspelt(rows):
    return SHEET.assign(sample=SHEET["sample"].mask(rows, "other_" + SHEET["sample"]))


def test_a_sheet_that_matches_few_samples_shows_both_sides():
    with refused("21 of 30 samples.*data has 's9'.*sheet has 'other_s9'"):
        sv.read(DATA, samples=misspelt(SHEET.index >= 9), outcome="class")


def test_a_class_whose_ids_do_not_match():
    sheet = misspelt(SHEET["class"] == "c")
    with refused("'c' in 'class' would be left out.*'s2'.*'other_s2'"):
        sv.read(DATA, samples=sheet, outcome="class")
    assert len(sv.read(DATA, samples=sheet, outcome="class", where="class=a,b")) == 20


def test_a_subset_on_either_side_is_a_choice():
    assert len(sv.read(DATA, samples=SHEET[:6], outcome="class")) == 6
    assert len(sv.read(DATA[:2], samples=SHEET, outcome="class")) == 2
    assert len(sv.read(DATA, samples=misspelt(SHEET.index < 4), outcome="class")) == 26


def test_a_time_that_only_the_dead_have():
    roles = {"outcome": "days_to_death", "event": "vital_status"}
    with refused("'Alive' in 'vital_status'.*10 without a value of 'days_to_death'.*follow-up"):
        sv.read(DATA, samples=SURVIVAL, **roles)
    with refused("looks like a survival time"):
        sv.read(DATA, samples=SURVIVAL, outcome="days_to_death")
    assert len(sv.read(DATA, samples=SURVIVAL, where="vital_status=Dead", **roles)) == 20


def test_a_status_that_only_the_dead_have():
    sheet = SHEET.assign(time=1.0 + np.arange(30), died=np.where(DEAD, 1, np.nan))
    with refused("'died' is '1' or empty"):
        sv.read(DATA, samples=sheet, outcome="time", event="died")


def test_an_outcome_that_most_samples_lack():
    sheet = SHEET.assign(**{"class": SHEET["class"].mask(DEAD)})
    with refused("20 of 30 samples.*without a value of 'class'"):
        sv.read(DATA, samples=sheet, outcome="class")
    assert len(sv.read(DATA, samples=sheet, outcome="class", where="class=a,b,c")) == 10


def test_a_class_without_measurements():
    data = DATA.copy()
    data.iloc[::3] = np.nan
    with refused("'a' in 'class'.*10 without any measurement"):
        sv.read(data, samples=SHEET, outcome="class")


@pytest.mark.parametrize(
    "again",
    [DATA, DATA[::-1], DATA.iloc[5:, :1:-1], DATA.add_prefix("x"), DATA.astype(np.float32)],
)
def test_the_same_table_twice(write, again):
    first = write(DATA.to_csv(index_label="sample"), "first.csv")
    with refused("'first' and 'second' hold the same measurements"):
        sv.read(first, write(again.T.to_csv(index_label="gene"), "second.csv"))


def test_the_same_block_twice_in_python():
    with refused("same measurements"):
        sv.Cohort({"a": DATA, "b": DATA[::-1]})
    with refused("same measurements"):
        sv.Cohort({"a": DATA.to_numpy(), "b": DATA.to_numpy().copy()})
    assert len(sv.Cohort({"rna": DATA, "protein": DATA**2}).blocks) == 2
