"""Required edges, forbidden edges and tiers, from the names that users give."""

import graphlib
from collections.abc import Iterable
from typing import Any

from omicsieve.causal.knowledge import Knowledge, Pair
from omicsieve.errors import InputError, listing, option
from omicsieve.options.lists import as_list
from omicsieve.studies.causal.table import VariableTable


def read_knowledge(
    table: VariableTable, required: Iterable[Any], forbidden: Iterable[Any], tiers: Iterable[Any]
) -> Knowledge:
    knowledge = Knowledge(
        _pairs(table, required, option("required")),
        _pairs(table, forbidden, option("forbidden")),
        _tiers(table, tiers),
    )
    causes: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for cause, effect in knowledge.required:
        causes.add(effect, cause)
    try:
        causes.prepare()
    except graphlib.CycleError as error:
        raise InputError(
            f"The required edges form a cycle through {listing(table.features.ids[error.args[1]])}."
            " Take one of them out."
        ) from None
    for cause, effect in knowledge.required:
        if not knowledge.allows(cause, effect):
            raise InputError(
                f"The edge from {table.features.ids[cause]!r} to {table.features.ids[effect]!r} "
                "is required, but is also forbidden or runs against the tiers. Drop one of the two."
            )
    return knowledge


def _pairs(table: VariableTable, given: Iterable[Any], asker: str) -> tuple[Pair, ...]:
    pairs = []
    for pair in as_list(given):
        if len(names := as_list(pair)) != 2:
            raise InputError(f"{asker} has {pair!r}. Give each edge as two names: cause, effect.")
        cause, effect = (table.find_one(name, asker) for name in names)
        if cause == effect:
            raise InputError(f"{asker} joins {names[0]!r} to itself. Give two variables.")
        pairs.append((cause, effect))
    return tuple(dict.fromkeys(pairs))


def _tiers(table: VariableTable, given: Iterable[Any]) -> dict[int, int]:
    """A variable named on its own leaves the tier of its block."""
    by_block: dict[int, int] = {}
    by_name: dict[int, int] = {}
    for tier, names in enumerate(as_list(given)):
        for name in as_list(names):
            found = by_block if table.is_block(name) else by_name
            for variable in table.find_all(name, option("tiers")):
                if found.setdefault(variable, tier) != tier:
                    raise InputError(f"{name!r} is in two tiers. Keep it in one.")
    return by_block | by_name
