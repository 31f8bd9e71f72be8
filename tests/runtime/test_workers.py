"""Results do not depend on where the work runs, or on its being interrupted."""

import os
import threading
import time

import pytest

import omicsieve as sv
from omicsieve.runtime import workers
from tests import support
from tests.cases.designs import three_blocks
from tests.cases.genotypes import genotype_cohort
from tests.cases.spectra import spectra_cohort

PROTOCOL = support.protocol(selector="forward", estimator={"method": "nested", "repeats": 2})
STUDIES = {
    "discover": lambda **how: sv.discover(support.cohort(), PROTOCOL, permutations=9, **how),
    "audit": lambda **how: sv.audit(PROTOCOL, support.cohort(), permutations=6, **how),
    "plan": lambda **how: sv.plan(support.cohort(n=24, p=10), support.protocol(), **how),
    "benchmark": lambda **how: sv.benchmark({"one": support.cohort()}, [PROTOCOL], **how),
}


def figures(study, **how):
    timings = {"standings": {"__all__": {"cpu_seconds"}}}
    return STUDIES[study](**how).summary.model_dump(exclude=timings)


@pytest.fixture(scope="module")
def client(dask_client):
    with dask_client(n_workers=2, threads_per_worker=1) as made:
        yield made


@pytest.mark.parametrize("study", STUDIES)
def test_one_core_two_cores_threads_and_dask_agree(study, client, monkeypatch):
    expected = figures(study, jobs=1)
    assert figures(study, jobs=2) == expected
    assert figures(study, scheduler=client.scheduler.address) == expected
    monkeypatch.setattr(workers, "_USES_PROCESSES", False)
    assert figures(study, jobs=2) == expected
    assert figures(study, jobs=1, seed=1) != expected


def test_a_dask_worker_may_be_killed_during_the_run(client, tmp_path):
    import psutil

    def run(**how):
        return sv.discover(support.cohort(), PROTOCOL, permutations=80, **how).summary

    victim, killed_at = next(iter(client.run(os.getpid).values())), []

    def kill_during_the_permutations():
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.005)
        psutil.Process(victim).kill()
        killed_at.append(time.monotonic())

    threading.Thread(target=kill_during_the_permutations, daemon=True).start()
    found = run(scheduler=client, checkpoints=tmp_path)
    assert killed_at[0] < time.monotonic()
    assert found == run(jobs=1)


def test_changed_data_or_settings_reuse_no_work(tmp_path, caplog):
    def resumed(cohort, **settings):
        caplog.clear()
        with caplog.at_level("INFO", "omicsieve"):
            sv.discover(cohort, PROTOCOL, jobs=1, checkpoints=tmp_path, **settings)
        return "resuming" in caplog.text

    table, y = support.simulate()
    assert not resumed(sv.Cohort(table, y))
    assert resumed(sv.Cohort(table.copy(), y))
    assert not resumed(sv.Cohort(table, y), seed=1)
    assert not resumed(sv.Cohort(table, y), max_size=3)
    table.iloc[3, 40] += 1e-9
    assert not resumed(sv.Cohort(table, y))


def test_a_wrong_number_of_jobs_is_refused():
    with pytest.raises(sv.InputError, match="`jobs` is 0"):
        sv.discover(support.cohort(), jobs=0)


def test_an_edited_analysis_reuses_no_work(tmp_path):
    def audited(value):
        found = sv.audit(lambda X, y: value, support.cohort(), jobs=1, checkpoints=tmp_path)
        return found.mean

    assert (audited(0.5), audited(0.75)) == (0.5, 0.75)


@pytest.mark.parametrize("make", [spectra_cohort, genotype_cohort, three_blocks])
def test_what_a_run_has_cached_does_not_stop_it_resuming(make, tmp_path):
    cohort = make("survival", seed=0, effect=1.0)
    sv.discover(cohort, support.protocol(), jobs=1, checkpoints=tmp_path)
    first = set(tmp_path.iterdir())
    sv.discover(cohort, support.protocol(learner="cox"), jobs=1)
    sv.discover(cohort, support.protocol(), jobs=1, checkpoints=tmp_path)
    assert set(tmp_path.iterdir()) == first
