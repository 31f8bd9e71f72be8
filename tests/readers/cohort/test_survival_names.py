"""A survival time is never taken for a plain quantity, however its column is named."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.readers.cohort.follow_up import own_status
from tests.support import simulate

DATA = simulate(n=30, p=20)[0]


def sheet(time, status):
    return pd.DataFrame({time: 1.5 + np.arange(30), status: [0, 1, 1] * 10}, DATA.index)


@pytest.mark.parametrize(
    ("time", "status"),
    [
        ("Overall survival (mo)", "Vital status"),
        ("OS, yrs", "Death [1=yes]"),
        ("Progression-free survival (months)", "Progression"),
        ("Disease Free (Months)", "Disease Free Status"),
        ("time_to_relapse_d", "relapse"),
        ("Months of follow-up", "Event"),
        ("Survival time in mo.", "Status (1=dead)"),
    ],
)
def test_a_time_beside_its_status_is_a_quantity_only_on_purpose(time, status):
    with pytest.raises(sv.InputError, match="looks like a survival time") as refusal:
        sv.read(DATA, samples=sheet(time, status), outcome=time)
    assert repr(status) in str(refusal.value)
    cohort = sv.read(DATA, samples=sheet(time, status), outcome=time, event="none")
    assert cohort.outcome.kind == "continuous"


@pytest.mark.parametrize("name", ["Age (years)", "OSM", "Osmo", "Survivin (ng/ml)"])
def test_other_quantities_are_left_alone(name):
    cohort = sv.read(DATA, samples=sheet(name, "Vital status"), outcome=name)
    assert cohort.outcome.kind == "continuous"


@pytest.mark.parametrize(
    ("time", "status"),
    [
        ("Overall survival (mo)", "Vital status"),
        ("PFS_MONTHS", "PFS_STATUS"),
        ("time", "event"),
        ("Days to relapse", "Relapse"),
        ("DFS (mo)", None),
    ],
)
def test_a_time_pairs_only_with_the_status_of_its_endpoint(time, status):
    assert own_status(time, ["event", "PFS_STATUS", "Relapse", "Vital status"]) == status
