"""A kind of outcome is one class, and the protocols that use it."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.data.outcomes import OUTCOMES, Continuous
from omicsieve.protocol.spec import Candidates
from tests import support

ENTRY = {"outcomes": ["share"], "selectors": ["test"], "sizes": [2], "learners": ["ridge"]}


@pytest.fixture
def share():
    class Share(Continuous):
        kind = "share"

        @classmethod
        def recognise(cls, columns, positive):
            return cls("share", columns[0].to_numpy()) if columns[0].name == "share" else None

    yield Share
    del OUTCOMES["share"]


def test_a_new_kind_is_recognised_and_learnt(share):
    values = np.random.default_rng(0).normal(size=(60, 10))
    cohort = sv.Cohort(values, pd.Series(1 / (1 + np.exp(-values[:, 0])), name="share"))
    assert type(cohort.outcome) is share
    assert Candidates(**ENTRY).outcomes == ("share",)
    assert sv.discover(cohort, support.protocol(), jobs=1).performance.estimate > 0.5


def test_a_protocol_cannot_name_an_unknown_kind():
    with pytest.raises(ValueError, match="there is no outcome 'share'"):
        Candidates(**ENTRY)
