import pytest

import omicsieve as sv
from omicsieve.errors import InputError
from tests import support


@pytest.mark.parametrize("kind", ["multiclass", "continuous", "survival"])
def test_a_prevalence_is_refused_without_two_classes(kind):
    cohort, message = support.cohort(kind), f"is a {kind} outcome. Leave out `prevalence`"
    with pytest.raises(InputError, match=message):
        sv.discover(cohort, support.protocol(), prevalence=0.1, jobs=1)
    with pytest.raises(InputError, match=message):
        sv.discover(cohort, support.protocol(prevalence=0.1), jobs=1)
    model = sv.discover(cohort, support.protocol(), jobs=1).model
    with pytest.raises(InputError, match=message):
        sv.validate(model, support.cohort(kind, seed=1), prevalence=0.1)
