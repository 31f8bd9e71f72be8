"""Neighbours, Markov blankets and causal networks.

Every function takes a DataFrame or an array, whose values are used as given, or a Cohort. They
share these options:

- `alpha`, `fdr`, `max_conditioning`, `symmetry`, `ranks`, `correlation_test`, `adjusted_df`;
- `required` and `forbidden`, lists of (cause, effect), and `tiers`, lists of names or blocks;
- `categorical`, the columns of numbers that are codes.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omicsieve.api.results import Result
from omicsieve.causal.independence import DataTests
from omicsieve.causal.queries import DF, LOG_P, STATISTIC, Query
from omicsieve.data.cohort import Cohort
from omicsieve.document.page import Page
from omicsieve.errors import InputError
from omicsieve.report.causal import causal_page
from omicsieve.report.graphml import write_graphml
from omicsieve.runtime.workers import Workers, one_thread
from omicsieve.studies.causal.knowledge import several
from omicsieve.studies.causal.question import NETWORKS, prepare_question
from omicsieve.studies.causal.study import CausalSummary, Structure, find_structure


class CausalResult(Result):
    """Beside the keys of result.json: `edges` and `nodes`, and around a target `members`,
    `equivalents` and `left_out`."""

    def __init__(self, structure: Structure) -> None:
        self._structure, self.tables = structure, structure.tables

    @cached_property
    def summary(self) -> CausalSummary:  # type: ignore[override]
        return self._structure.summary

    @property
    def edges(self) -> pd.DataFrame:
        return self.tables["edges"]

    @property
    def nodes(self) -> pd.DataFrame:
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


def neighbours(table: Any, target: Any = None, method: str = "hiton", **options: Any) -> list[Any]:
    """The columns that no set of others separates from the target, the surest first.

    `method` is "hiton" or "mmpc". A Cohort's target is its outcome unless you name another.
    """
    return _members(table, target, _local(method, "hiton_pc", "mmpc"), options)


def markov_blanket(
    table: Any, target: Any = None, method: str = "hiton", **options: Any
) -> list[Any]:
    """The target's `neighbours`, and then the other causes of its effects."""
    return _members(table, target, _local(method, "hiton_mb", "mmmb"), options)


def learn_network(
    table: Any, method: str = "mmhc", *, bootstraps: int = 0, **options: Any
) -> CausalResult:
    """A whole network, by "mmhc", "pc" or "fci". Its `edges` are source, target and kind."""
    if str(method).strip().lower() not in NETWORKS:
        raise InputError(f"There is no network method {method!r}. Choose mmhc, pc or fci.")
    return causal_structure(table, method=method, bootstraps=bootstraps, **options)


def causal_structure(
    cohort: Any,
    target: Any = None,
    method: str | None = None,
    *,
    depth: int = 1,
    bootstraps: int = 100,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Any = None,
    checkpoints: str | Path | None = None,
    **options: Any,
) -> CausalResult:
    """The region within `depth` edges of a target or outcome, or else the whole network, with
    each edge's share of bootstraps. This is `omicsieve causal`."""
    workers = Workers(jobs, scheduler, checkpoints)
    with one_thread():
        table, question = prepare_question(_cohort(cohort), target, method, seed=seed, **options)
        return CausalResult(find_structure(table, question, depth, bootstraps, seed, workers))


def independence_test(
    table: Any, x: Any, y: Any, given: Sequence[Any] = (), **options: Any
) -> Independence:
    """Test two columns for independence given others, as the searches do."""
    names = [x, y, *several(given)]
    if isinstance(table, pd.DataFrame) and all(name in table for name in names):
        table = table[list(dict.fromkeys([*names, *several(options.get("categorical", ()))]))]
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


def _members(table: Any, target: Any, method: str, options: dict[str, Any]) -> list[Any]:
    table = pd.DataFrame(table) if isinstance(table, np.ndarray) and table.ndim == 2 else table
    with one_thread():
        found, question = prepare_question(_cohort(table), target, method, **options)
        members = list(question.members(question.local_search()))
    names = table.columns if isinstance(table, pd.DataFrame) else found.features.ids
    return list(names[members].tolist())
