"""Choosing a protocol on several cohorts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

import pandas as pd

from omicsieve.api.command import with_options, workers_of
from omicsieve.api.results import KeysOf, Result
from omicsieve.data.cohort import Cohort
from omicsieve.document.page import Page
from omicsieve.errors import InputError
from omicsieve.options.shared import Running
from omicsieve.protocol.file import load_protocol
from omicsieve.protocol.spec import Protocol
from omicsieve.report.benchmark import benchmark_page
from omicsieve.resampling.splitters import SPLITTERS
from omicsieve.runtime.methods import Spec
from omicsieve.studies.benchmark import study
from omicsieve.studies.benchmark.suite import Suite, Task, read_suite


class BenchmarkResult(Result, KeysOf[study.BenchmarkSummary]):
    """The result of `benchmark`. Its table `results` has a row for each cohort and protocol."""

    results: pd.DataFrame

    def __init__(self, benchmark: study.Benchmark) -> None:
        super().__init__(benchmark.summary, {"results": benchmark.results})
        self._benchmark = benchmark

    def page(self) -> Page:
        return benchmark_page(self._benchmark)


@with_options
def benchmark(
    suite: str | Path | Mapping[str, Cohort | tuple[Cohort, Cohort]],
    protocols: Sequence[str | Path | Protocol] | None = None,
    *,
    components: bool = False,
    estimator: Spec | None = None,
    **options: Unpack[Running],
) -> BenchmarkResult:
    """Run protocols over cohorts on the same splits, and compare each with the first.

    Args:
        suite: A TOML file, or cohorts by name. A pair of cohorts is one to train on and one to
            test on. A file also states `protocols`, `components` and `estimator`.
        protocols: Names, files or protocols; by default the standard one.
        components: Also run each protocol with one selector, learner, size or step setting fixed.
        estimator: How to split the samples; by default nested cross-validation.

    Returns:
        The protocols' `standings`, the `best` one, and `results` for each cohort and protocol.

    Examples:
        >>> sv.benchmark({"leukaemia": sv.demo_cohort()}, ["quick"], estimator="holdout").best
        'quick'
    """
    if isinstance(protocols, str | Path | Protocol):
        protocols = [protocols]
    if isinstance(suite, Mapping):
        resampling = SPLITTERS.create(estimator or "nested")
        tasks = [
            Task(name, given, resampling)
            if isinstance(given, Cohort)
            else Task(name, given[0], resampling, given[1])
            for name, given in suite.items()
        ]
        chosen = Suite(tasks, [load_protocol(one) for one in protocols or ["standard"]], components)
    elif protocols or components or estimator:
        raise InputError("A suite file names its own protocols, components and estimator.")
    else:
        chosen = read_suite(Path(suite))
    return BenchmarkResult(study.benchmark(chosen, options["seed"], workers_of(options)))
