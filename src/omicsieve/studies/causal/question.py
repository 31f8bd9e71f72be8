"""The target, method and settings of a causal search, validated before it starts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from omicsieve.causal.fci import fci
from omicsieve.causal.independence import DataTests
from omicsieve.causal.knowledge import Knowledge
from omicsieve.causal.local import LocalSearch
from omicsieve.causal.networks import mmhc, pc
from omicsieve.causal.settings import Settings
from omicsieve.causal.variables import MAX_LEVELS, Variables
from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, option
from omicsieve.options.commands import CAUSAL_METHOD
from omicsieve.options.lists import as_list
from omicsieve.studies.causal.knowledge import read_knowledge
from omicsieve.studies.causal.table import VariableTable, make_table

NETWORKS = {"mmhc": mmhc, "pc": pc, "fci": fci}
TITLES = {name: name.upper().replace("_", "-") for name in CAUSAL_METHOD.choices}
MAX_NETWORK = 2000


@dataclass(frozen=True)
class Question:
    variables: Variables
    method: str
    target: int | None
    settings: Settings
    knowledge: Knowledge

    @property
    def wants_spouses(self) -> bool:
        return self.method.endswith("mb")

    def local_search(self) -> LocalSearch:
        tests = DataTests(self.variables, self.settings)
        return LocalSearch(tests, self.settings, self.method.startswith("mm"), self.knowledge)

    def members(self, search: LocalSearch) -> dict[int, float]:
        assert self.target is not None
        return (search.blanket if self.wants_spouses else search.neighbours)(self.target)


def prepare_question(
    cohort: Cohort,
    target: object,
    method: str | None,
    *,
    required: Any = (),
    forbidden: Any = (),
    tiers: Any = (),
    categorical: Any = (),
    seed: int = 0,
    **settings: Any,
) -> tuple[VariableTable, Question]:
    """Without a `target`, it is the outcome if there is one."""
    chosen, centred = Settings(**settings), target is not None or cohort.has_outcome
    name = method or ("hiton_mb" if centred else "mmhc")
    if name not in NETWORKS and not centred:
        raise InputError(
            f"{TITLES[name]} searches around one variable. Name it with {option('target')} or "
            f"{option('outcome')}, or choose mmhc, pc or fci for the whole network.",
            about="target",
        )
    table = make_table(cohort, as_list(categorical), chosen.ranks, seed)
    if name in NETWORKS and len(table.variables) > MAX_NETWORK:
        raise InputError(
            f"A whole network is limited to {MAX_NETWORK:,} variables, and there are "
            f"{len(table.variables):,}. Grow the region around one, with {option('target')}, "
            f"{option('depth')} and {option('method', 'hiton_mb')}, or choose some with "
            f"{option('keep')}.",
            about="target",
        )
    number = len(table.variables) - 1 if centred else None
    if target is not None:
        number = table.find_one(target, option("target"))
    if number is not None:
        _check_varies(table, number)
    knowledge = read_knowledge(table, required, forbidden, tiers)
    return table, Question(table.variables, name, number, chosen, knowledge)


def _check_varies(table: VariableTable, target: int) -> None:
    values = table.variables.values(np.array([target]))
    if (values == values[0]).all():
        levels = table.variables.levels[target]
        fault = f"has {levels:,} categories" if levels > MAX_LEVELS else "is constant"
        raise InputError(
            f"{table.features.ids[target]!r} {fault}, so it cannot be tested. Choose another."
        )
