"""Neighbours, Markov blankets and causal networks."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from omicsieve.api.command import with_options, workers_of
from omicsieve.api.read import as_cohort, is_paths, read
from omicsieve.api.results import KeysOf, Result
from omicsieve.causal.independence import DataTests
from omicsieve.causal.queries import DF, LOG_P, STATISTIC, Query
from omicsieve.data.cohort import Cohort
from omicsieve.document.page import Page
from omicsieve.errors import InputError
from omicsieve.options.commands import CAUSAL_METHOD, Causal, CausalSearch, Network
from omicsieve.options.groups import changed, only
from omicsieve.options.lists import as_list
from omicsieve.options.shared import Reading
from omicsieve.report.causal import causal_page
from omicsieve.report.graphml import write_graphml
from omicsieve.runtime.progress import note
from omicsieve.runtime.workers import one_thread
from omicsieve.studies.causal.question import NETWORKS, prepare_question
from omicsieve.studies.causal.study import CausalSummary, Structure, find_structure


class CausalResult(Result, KeysOf[CausalSummary]):
    """The result of `causal_structure` or `learn_network`. A search around a target also has the
    tables `members`, `equivalents` and `left_out`."""

    members: pd.DataFrame
    equivalents: pd.DataFrame
    left_out: pd.DataFrame

    def __init__(self, structure: Structure) -> None:
        self._structure, self.tables = structure, structure.tables

    @cached_property
    def summary(self) -> CausalSummary:  # type: ignore[override]
        return self._structure.summary

    @property
    def edges(self) -> pd.DataFrame:
        """The content of edges.csv, with each edge's source, target and kind."""
        return self.tables["edges"]

    @property
    def nodes(self) -> pd.DataFrame:
        """The network's variables, each with its label and role."""
        return self._structure.nodes

    def page(self) -> Page:
        return causal_page(self._structure)

    def write(self, folder: Path, jobs: int | None = None) -> None:
        super().write(folder, jobs)
        write_graphml(self.nodes, self.tables["edges"], folder / "network.graphml")


class Independence(NamedTuple):
    """`statistic` is Fisher's z, F, G² or a score statistic. All are NaN without a test."""

    statistic: float
    df: float
    p_value: float


@with_options
def neighbours(
    table: Any, target: Any = None, method: str = "hiton", **options: Unpack[CausalSearch]
) -> list[Any]:
    """Find the target's direct causes and effects: the columns that no others explain away.

    Args:
        table: A DataFrame or an array, whose values are used as given, or a Cohort.
        target: A column's name or number. A Cohort's target is by default its outcome.
        method: "hiton" or "mmpc".

    Returns:
        Their names, starting with the most significant.

    Examples:
        >>> a, b, c = np.random.default_rng(0).normal(size=(3, 500)).cumsum(axis=0)
        >>> chain = pd.DataFrame({"a": a, "b": b, "c": c})
        >>> sv.neighbours(chain, "a")
        ['b']
    """
    return _members(table, target, _local(method, "hiton_pc", "mmpc"), options)


@with_options
def markov_blanket(
    table: Any, target: Any = None, method: str = "hiton", **options: Unpack[CausalSearch]
) -> list[Any]:
    """Find the target's Markov blanket: the columns given which it is independent of all others.

    Args:
        table: A DataFrame or an array, whose values are used as given, or a Cohort.
        target: A column's name or number. A Cohort's target is by default its outcome.
        method: "hiton" or "mmpc".

    Returns:
        The target's `neighbours`, and then the other causes of its effects.

    Examples:
        >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
        >>> sv.markov_blanket(pd.DataFrame({"a": a, "b": b, "sum": a + b + noise}), "a")
        ['sum', 'b']
    """
    return _members(table, target, _local(method, "hiton_mb", "mmmb"), options)


@with_options
def learn_network(
    table: Any, method: str = "mmhc", *, bootstraps: int = 0, **options: Unpack[Network]
) -> CausalResult:
    """Learn a causal network of all the columns of a table.

    Args:
        table: A DataFrame or an array, whose values are used as given, or a Cohort.
        method: "mmhc", "pc" or "fci".
        bootstraps: The number of bootstrap samples from which each edge's confidence is estimated.

    Returns:
        The network, whose `edges` have a source, a target and a kind.

    Examples:
        >>> a, b, c = np.random.default_rng(0).normal(size=(3, 500)).cumsum(axis=0)
        >>> chain = pd.DataFrame({"a": a, "b": b, "c": c})
        >>> len(sv.learn_network(chain, "pc").edges)
        2
    """
    if str(method).strip().lower() not in NETWORKS:
        raise InputError(f"There is no network method {method!r}. Choose mmhc, pc or fci.")
    return causal_structure(table, method=method, bootstraps=bootstraps, **options)


@with_options
def causal_structure(
    cohort: Any, target: Any = None, method: str | None = None, **options: Unpack[Causal]
) -> CausalResult:
    """Find the causal network around a target or outcome, or else the whole network.

    This is the command `omicsieve causal`.

    Args:
        cohort: A DataFrame or an array, whose values are used as given, a Cohort, or the data to
            read with the options of `read`.

    Returns:
        The `nodes`, and the `edges` with each one's share of the bootstraps.

    Examples:
        >>> a, b, c = np.random.default_rng(0).normal(size=(3, 500)).cumsum(axis=0)
        >>> chain = pd.DataFrame({"a": a, "b": b, "c": c})
        >>> sv.causal_structure(chain, "a", bootstraps=5).neighbours
        ['b']
    """
    from_files = is_paths(cohort)
    if from_files or changed(Reading, options):
        cohort = as_cohort(cohort, options, partial(read, variables=True))
    method = CAUSAL_METHOD.check("method", method or None)
    with one_thread():
        table, question = prepare_question(
            _cohort(cohort), target, method, **only(CausalSearch, options)
        )
        depth, bootstraps, seed = options["depth"], options["bootstraps"], options["seed"]
        result = CausalResult(
            find_structure(table, question, depth, bootstraps, seed, workers_of(options))
        )
    if from_files:
        for line in (*result.account, *result.decisions, *result.warnings):
            note(line)
    return result


@with_options
def independence_test(
    table: Any, x: Any, y: Any, given: Sequence[Any] = (), **options: Unpack[CausalSearch]
) -> Independence:
    """Test two columns for independence given others, as the searches do.

    Args:
        table: A DataFrame or an array, whose values are used as given, or a Cohort.
        x: The first column.
        y: The second column.
        given: The columns to condition on.

    Returns:
        The `statistic`, its degrees of freedom `df`, and the `p_value`.

    Examples:
        >>> a, b, c = np.random.default_rng(0).normal(size=(3, 500)).cumsum(axis=0)
        >>> chain = pd.DataFrame({"a": a, "b": b, "c": c})
        >>> sv.independence_test(chain, "a", "c", given=["b"]).p_value > 0.01
        True
    """
    names = [x, y, *as_list(given)]
    if isinstance(table, pd.DataFrame) and all(name in table for name in names):
        table = table[list(dict.fromkeys([*names, *options["categorical"]]))]
    found, question = prepare_question(_cohort(table), x, None, **options)
    chosen = np.array([found.find_one(name, "The test") for name in names])
    if len(set(chosen)) < len(chosen):
        raise InputError("The test names a variable twice. Give x, y and the others once each.")
    query = Query(chosen[0], chosen[1:2], chosen[2:], np.arange(len(names) - 2)[None], 0.0, True)
    answer = DataTests(question.variables, question.settings).largest_p(query)[0]
    if answer[LOG_P] == -np.inf:
        return Independence(np.nan, np.nan, np.nan)
    return Independence(float(answer[STATISTIC]), float(answer[DF]), float(np.exp(answer[LOG_P])))


def _cohort(table: Any) -> Cohort:
    if isinstance(table, str | Path):
        raise InputError("Give a table, not its path: omicsieve.read(path, variables=True).")
    return table if isinstance(table, Cohort) else Cohort(table, assay="as-is")


def _local(method: str, hiton: str, max_min: str) -> str:
    name = str(method).strip().lower().replace("-", "_")
    if name not in ("hiton", "hiton_pc", "hiton_mb", "mmpc", "mmmb"):
        raise InputError(f"There is no local method {method!r}. Choose hiton or mmpc.")
    return hiton if name.startswith("hiton") else max_min


def _members(table: Any, target: Any, method: str, options: Mapping[str, Any]) -> list[Any]:
    table = pd.DataFrame(table) if isinstance(table, np.ndarray) and table.ndim == 2 else table
    with one_thread():
        found, question = prepare_question(_cohort(table), target, method, **options)
        members = list(question.members(question.local_search()))
    names = table.columns if isinstance(table, pd.DataFrame) else found.features.ids
    return list(names[members].tolist())
