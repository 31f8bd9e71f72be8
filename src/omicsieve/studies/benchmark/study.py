"""Runs every protocol on every cohort, and compares each with the first."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, counted, listing
from omicsieve.protocol.model_file import ModelFile
from omicsieve.protocol.search import Search
from omicsieve.protocol.spec import Protocol
from omicsieve.resampling.performance import difference, performance
from omicsieve.resampling.splitters import BiasCorrected, Split
from omicsieve.resampling.tested import Tested, on_all_rows
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers, one_thread
from omicsieve.stats.intervals import mean_interval
from omicsieve.studies.benchmark.components import components
from omicsieve.studies.benchmark.suite import Suite, Task
from omicsieve.studies.discover.assessment import outer_splits
from omicsieve.studies.discover.outer import Job, Panel, panel_of, panel_stability, search_split
from omicsieve.studies.inspect import account
from omicsieve.studies.summary import Summary, headline
from omicsieve.studies.validate.study import ANOTHER_SCALE, applied, unseen


class Standing(BaseModel):
    """One protocol's means over the cohorts, and its paired difference from the reference."""

    protocol: str
    cohorts: int
    estimate: float
    size: float
    stability: float | None
    cpu_seconds: float
    mean_rank: float
    difference: float
    difference_low: float
    difference_high: float


class BenchmarkSummary(Summary):
    kind: str = "benchmark"
    reference: str
    best: str
    standings: list[Standing]


@dataclass(frozen=True)
class Benchmark:
    summary: BenchmarkSummary
    results: pd.DataFrame  # a row per cohort and protocol


@dataclass(frozen=True)
class _Fit:
    tested: Tested
    panel: Panel
    n_features: int
    cpu_seconds: float


def benchmark(suite: Suite, seed: int, workers: Workers) -> Benchmark:
    plans = [(task, *_plan(suite, task, seed)) for task in suite.tasks]
    rows, lines = [], []
    for task, jobs, splits in plans:
        warnings: list[str] = []
        if task.test is None:
            judged = task.cohort
            work = [(name, split) for name in jobs for split in splits]
            fits = workers.map(_fit_split, jobs, work, task.name)
        else:
            with _in_cohort(task):
                judged, fits, warnings = _across_cohorts(task, task.test, jobs, workers)
        count = len(fits) // len(jobs)
        by_name = {name: fits[n * count : (n + 1) * count] for n, name in enumerate(jobs)}
        rows += [_row(task, judged, name, by_name) for name in jobs]
        lines += [f"{task.name}: {line}" for line in (*_account(task), *warnings)]
    results = pd.DataFrame(rows)
    results["rank"] = results.groupby("cohort")["estimate"].rank(ascending=False)
    standings = [_standing(own) for _, own in results.groupby("protocol", sort=False)]
    complete = [one for one in standings if one.cohorts == len(suite.tasks)]
    best = min(complete, key=lambda one: (one.mean_rank, -one.estimate))
    caveats = _caveats(standings, best, lines)
    summary = BenchmarkSummary(
        verdict=_verdict(standings, best, caveats),
        caveats=caveats,
        seed=seed,
        account=lines,
        reference=standings[0].protocol,
        best=best.protocol,
        standings=standings,
    )
    return Benchmark(summary, results)


@contextmanager
def _in_cohort(task: Task) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In the cohort {task.name!r}: {error}") from None


def _plan(suite: Suite, task: Task, seed: int) -> tuple[dict[str, Job], list[Split]]:
    """Refuses any wrong pairing before the work on the first cohort starts."""
    if isinstance(task.estimator, BiasCorrected):
        raise InputError('A benchmark judges whole searches, which "bbc" does not. Use "nested".')
    protocols: dict[str, Protocol] = {}
    with _in_cohort(task):
        for protocol in suite.protocols:
            protocol.candidates_for(task.cohort.outcome.kind)
            protocols[protocol.name] = protocol
            if suite.components:
                protocols |= components(protocol, task.cohort.outcome.kind)
        resampled = suite.protocols[0].model_copy(update={"estimator": task.estimator.spec()})
        splits = outer_splits(Job(task.cohort, resampled, seed))
    return {name: Job(task.cohort, one, seed) for name, one in protocols.items()}, splits


def _fit_split(jobs: dict[str, Job], work: tuple[str, Split]) -> _Fit:
    name, split = work
    job, start = jobs[name], time.thread_time()
    search = search_split(job, split)
    model = search.model()
    seconds = time.thread_time() - start
    tested = Tested(split, model.predict(job.cohort.take(split.test)))
    return _Fit(tested, panel_of(model), search.n_features, seconds)


def _fit_whole(jobs: dict[str, Job], name: str) -> tuple[ModelFile, float]:
    job, start = jobs[name], time.thread_time()
    model = Search(job.cohort, job.protocol, spawn(job.seed, "final")).model()
    seconds = time.thread_time() - start
    return ModelFile.of(model, job.cohort), seconds


def _across_cohorts(
    task: Task, test: Cohort, jobs: dict[str, Job], workers: Workers
) -> tuple[Cohort, list[_Fit], list[str]]:
    """Each model is locked and applied as `validate` would, with its warnings."""
    trained = workers.map(_fit_whole, jobs, list(jobs), task.name)
    fits = []
    with one_thread():
        test, warnings = unseen({"the model": trained[0][0]}, test)
        for stored, seconds in trained:
            judged, predictions = applied(stored, test, task.standardise)
            warnings += [line for line in judged.notes if line not in test.notes]
            fits.append(_Fit(on_all_rows(predictions)[0], panel_of(stored.model), 0, seconds))
    return judged, fits, list(dict.fromkeys(warnings))


def _row(task: Task, judged: Cohort, name: str, fits: dict[str, list[_Fit]]) -> dict[str, object]:
    own, reference = fits[name], next(iter(fits.values()))
    tested = [fit.tested for fit in own]
    measured = performance(judged, tested, task.estimator if task.test is None else None)
    gain = difference(judged, tested, [fit.tested for fit in reference])
    if measured is None or gain is None:
        raise InputError(
            f"In the cohort {task.name!r}, no test set holds samples with different outcomes. "
            "Give other splits, or another test cohort."
        )
    panels = [fit.panel for fit in own if fit.tested.split.use != "apparent"]
    stability = panel_stability(panels, max(fit.n_features for fit in own))
    return {
        "cohort": task.name,
        "protocol": name,
        **measured.model_dump(),
        "size": float(np.mean([len(panel) for panel in panels])),
        "stability": np.nan if stability is None else stability,
        # The median is blind to the loading of kernels in a worker's first fit.
        "cpu_seconds": float(np.median([fit.cpu_seconds for fit in own])),
        "difference": gain.estimate,
        "difference_low": 0.0 if own is reference else gain.low,
        "difference_high": 0.0 if own is reference else gain.high,
    }


def _standing(own: pd.DataFrame) -> Standing:
    """The cohorts are taken as a sample of cohorts. One alone has only its own interval."""
    means = own.mean(numeric_only=True)
    low, high = means["difference_low"], means["difference_high"]
    if len(own) > 1:
        low, high = mean_interval(own["difference"].to_numpy())
    return Standing(
        protocol=own["protocol"].iloc[0],
        cohorts=len(own),
        stability=None if np.isnan(means["stability"]) else means["stability"],
        mean_rank=means["rank"],
        difference_low=low,
        difference_high=high,
        **means[["estimate", "size", "cpu_seconds", "difference"]],
    )


def _account(task: Task) -> list[str]:
    if task.test is None:
        return [*account(task.cohort), f"Resampled by {task.estimator.describe()}."]
    return [*account(task.cohort), *(f"Test cohort: {line}" for line in account(task.test))]


def _caveats(standings: list[Standing], best: Standing, account: list[str]) -> list[str]:
    """Every interval is of a difference from the reference, which is the first."""
    reference, *others = standings
    close = [one for one in others if not one.difference_high < best.difference]
    close = [reference] * (not best.difference_low > 0) + close
    rivals = [one.protocol for one in close if one is not best]
    caveats = [f"it is not clearly better than {listing(rivals)}"] * bool(rivals)
    if any(ANOTHER_SCALE in line for line in account):
        caveats.append("a test cohort is on another scale than its training cohort")
    return caveats


def _verdict(standings: list[Standing], best: Standing, caveats: list[str]) -> str:
    reference, start = standings[0], f"On {counted(best.cohorts, 'cohort')}, {best.protocol}"
    figures = f"a mean score of {best.estimate:.3f} with {best.size:.1f} markers"
    if len(standings) == 1:
        return headline(f"{start} has {figures}", caveats)
    text = headline(f"{start} ranks best of {len(standings)}", caveats, f"it has {figures}")
    if best is not reference:
        text += (
            f" Its difference from {reference.protocol} is {best.difference:+z.3f} (95% interval "
            f"{best.difference_low:+.3f} to {best.difference_high:+.3f})."
        )
    return f"{text} Being picked flatters a winner's score, so confirm it on other cohorts."
