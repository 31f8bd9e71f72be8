"""How many permutations and repeats run, and what they cost in memory."""

import gc
import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.data.cohort import Cohort
from omicsieve.protocol import prepare, search
from omicsieve.protocol.search import Search
from omicsieve.runtime.progress import PROGRESS_FILE
from omicsieve.runtime.workers import Workers
from omicsieve.studies.discover.outer import Job
from omicsieve.studies.discover.permutation import permutation_test
from tests import support


def default_test(cohort, seed=0, **changes):
    protocol = sv.load_protocol("standard").adjusted(**changes)
    return permutation_test(Job(cohort, protocol, seed), Search(cohort, protocol, seed), Workers(1))


@pytest.mark.parametrize("kind", support.KINDS)
def test_a_strong_signal_earns_a_p_far_below_one_in_a_hundred(kind):
    found = default_test(support.cohort(kind, effect=1.5))
    assert (found.count, found.stopped_early) == (999, False)
    assert found.p_value <= 0.002
    assert found.mean == pytest.approx(support.cohort(kind).outcome.chance, abs=0.05)


def test_permuting_stops_early_on_noise_unless_the_number_is_given():
    cohort = support.cohort(effect=0)
    found = default_test(cohort)
    assert found.stopped_early
    assert found.p_value == 20 / found.count
    assert sum(value >= found.observed for value in found.null) == 20
    given = default_test(cohort, permutations=350)
    assert (given.count, given.stopped_early) == (350, False)


def test_the_permuted_statistics_do_not_depend_on_the_number_of_cores():
    cohort, protocol = support.cohort(p=3000), sv.load_protocol("quick").adjusted(permutations=30)
    one, three = (sv.discover(cohort, protocol, jobs=jobs).permutation for jobs in (1, 3))
    assert one == three


def confounded(design, rng):
    """Features that tell nothing of the outcome, once the design is allowed for."""
    values, cause = rng.standard_normal((48, 100)), np.repeat(rng.standard_normal(16), 3)
    if design == "groups":
        values += rng.standard_normal((16, 100)).repeat(3, axis=0)
        return Cohort(values, cause > np.median(cause), np.arange(48) // 3)
    values[:, :20] += 2 * (cause > 0)[:, None]
    cases = rng.random(48) < np.where(cause > 0, 0.8, 0.2)
    if design == "batches":
        return Cohort(values, cases, batches=cause > 0)
    return Cohort(values, cases, covariates=pd.DataFrame({"old": 1.0 * (cause > 0)}))


@pytest.mark.parametrize("design", ["groups", "batches", "covariates"])
def test_p_values_are_uniform_where_only_the_design_links_features_and_outcome(design):
    cohorts = (confounded(design, np.random.default_rng(seed)) for seed in range(100))
    p = np.array([default_test(one, n, permutations=39).p_value for n, one in enumerate(cohorts)])
    assert (p <= 0.05).mean() <= 0.11
    assert 0.42 < p.mean() < 0.6


def test_markers_that_all_rise_together_are_not_normalised_away():
    rng, cases = np.random.default_rng(0), np.arange(60) % 2
    values = np.exp2(10 + 0.5 * rng.standard_normal((60, 8)) + cases[:, None])
    assert default_test(Cohort(values, cases)).p_value == 0.001


def test_a_protocol_with_candidates_of_its_own_permutes_its_whole_search():
    assert sv.load_protocol("thorough").permutation_statistic == "search"
    protocol = support.protocol(permutations="auto")
    found = sv.discover(support.cohort(n=24, p=10, effect=0), protocol, jobs=1).permutation
    assert (found.statistic, found.stopped_early) == ("search", True)


@pytest.mark.parametrize(
    ("n", "effect", "repeats"), [(30, 0.0, 5), (90, 3.0, 2), (240, 3.0, 1), (300, 0.0, 4)]
)
def test_repeats_follow_the_intervals_width_and_the_methods_say_how_many_ran(n, effect, repeats):
    cohort = support.cohort(n=n, p=10, effect=effect)
    result = sv.discover(cohort, support.protocol(estimator="adaptive"), jobs=1)
    assert f"({repeats} x 10-fold)" in result.methods
    fixed = support.protocol(estimator={"method": "nested", "folds": 10, "repeats": repeats})
    given = sv.discover(cohort, fixed, jobs=1)
    assert result.performance == given.performance
    pd.testing.assert_frame_equal(result.tables["predictions"], given.tables["predictions"])


@pytest.mark.parametrize("batches", [None, np.arange(120) % 3])
def test_one_prepared_copy_of_a_large_table_is_alive_and_the_result_is_the_same(
    batches, monkeypatch
):
    rng, cases = np.random.default_rng(0), np.arange(120) % 2
    values = np.exp2(8 + rng.standard_normal((120, 30_000)) + cases[:, None] * np.eye(1, 30_000))
    cohort = Cohort(values, cases, batches=batches)
    protocol = support.protocol(permutations=5, permutation_statistic="weighted_sum")
    expected = sv.discover(cohort, protocol, jobs=1).summary
    for module in (prepare, search):
        monkeypatch.setattr(module, "KEPT_BYTES", 1 << 20)
    gc.disable()  # A reference cycle would keep each split's copy until the collector runs.
    tracemalloc.start()
    try:
        found = sv.discover(cohort, protocol, jobs=1).summary
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        gc.enable()
    assert found == expected
    assert peak < 2 * values.nbytes


def test_progress_counts_the_permutations(tmp_path, monkeypatch):
    monkeypatch.setenv(PROGRESS_FILE, str(tmp_path / "progress"))
    default_test(support.cohort(effect=1.5))
    steps = [json.loads(line) for line in (tmp_path / "progress").read_text().splitlines()]
    assert steps[-1] == ["Permutations", 999, 999]
    assert [done for _, done, _ in steps] == sorted(done for _, done, _ in steps)
