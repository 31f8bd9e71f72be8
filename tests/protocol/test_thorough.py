import numpy as np
import pytest

import omicsieve as sv
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.search import Search
from tests import support


def test_it_begins_with_the_standard_protocol():
    standard, thorough = load_protocol("standard"), load_protocol("thorough")
    entries = [entry.model_dump() for entry in thorough.candidates[: len(standard.candidates)]]
    assert entries == [entry.model_dump() for entry in standard.candidates]
    assert thorough.search == standard.search


@pytest.mark.parametrize("name", ["quick", "standard"])
def test_no_default_learner_stores_samples(name):
    entries = load_protocol(name).candidates
    assert not any(learner.holds_samples for entry in entries for learner in entry.learner_methods)


@pytest.mark.parametrize("kind", support.KINDS)
def test_it_finds_the_true_markers_of_every_outcome(kind):
    model = Search(support.cohort(kind, effect=2.0), load_protocol("thorough"), seed=0).model()
    assert set(model.markers.ids[:2]) <= {"g0", "g1", "g2", "g3"}


def test_it_finds_a_pair_that_acts_only_together_and_the_standard_protocol_does_not():
    values = np.random.default_rng(0).normal(size=(400, 30))
    cohort = sv.Cohort(values, values[:, 3] * values[:, 7] > 0)
    train, test = cohort.take(np.arange(200)), cohort.take(np.arange(200, 400))

    def auc(name):
        protocol = load_protocol(name).adjusted(panel_only=False)
        predictions = Search(train, protocol, seed=0).model().predict(test)
        return test.outcome.performance(predictions.values[None])[0]

    assert auc("standard") < 0.65
    assert auc("thorough") > 0.9
