"""Every study refuses a design that cannot bear it, with one error and no NumPy warning."""

import numpy as np
import pytest

import omicsieve as sv
from omicsieve.errors import InputError
from omicsieve.studies.discover.assessment import outer_splits
from omicsieve.studies.discover.outer import Job
from tests import support

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

STUDIES = {
    "discover": lambda cohort: sv.discover(cohort, support.protocol(), jobs=1),
    "plan": lambda cohort: sv.plan(cohort, support.protocol(), jobs=1),
    "compare": lambda cohort: sv.compare(cohort, ["test"], subsamples=5, sizes=[2], jobs=1),
    "audit": lambda cohort: sv.audit(support.protocol(), cohort, permutations=5, jobs=1),
    "rank": sv.rank,
    "causal": sv.causal_structure,
    "benchmark's splits": lambda cohort: outer_splits(Job(cohort, support.protocol(), 0)),
}


def with_one_group_of(size, kind):
    return sv.Cohort(*support.simulate(kind, n=60, p=30), np.maximum(np.arange(60), size - 1))


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("kind", ["binary", "continuous", "survival"])
def test_one_group_with_most_of_the_samples_is_refused(study, kind):
    with pytest.raises(InputError, match="holds 35 of the 60 samples"):
        STUDIES[study](with_one_group_of(35, kind))


def test_a_cohort_that_is_mostly_copies_of_one_sample_is_refused():
    table, y = support.simulate(n=60)
    table.iloc[:35] = table.iloc[0].to_numpy()
    with pytest.raises(InputError, match=r"35 of the 60 samples .* exact copies"):
        STUDIES["discover"](sv.Cohort(table, y))


@pytest.mark.parametrize("kind", ["binary", "continuous", "survival"])
def test_a_learning_curve_is_measured_beside_one_large_group(kind):
    curve = STUDIES["plan"](with_one_group_of(28, kind)).learning_curve
    assert 8 <= curve[0].samples < curve[-1].samples
    assert all(point.low <= point.estimate <= point.high for point in curve)


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize(
    ("times", "message"),
    [
        (lambda y: y.assign(time=5.0), "is 5 in every sample"),
        (lambda y: y.assign(time=5.0, event=1), "is 5 in every sample"),
        (lambda y: y.assign(time=np.where(y["event"], 99, y["time"])), "share the last time"),
    ],
)
def test_times_that_order_no_events_are_refused(study, times, message):
    table, y = support.simulate("survival", n=60, p=30)
    with pytest.raises(InputError, match=message):
        STUDIES[study](sv.Cohort(table, times(y)))
