"""The methods of a comparison, by the labels that its tables use."""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

from omicsieve.errors import InputError, option
from omicsieve.selectors.base import SELECTORS, Selector
from omicsieve.selectors.consensus import Consensus, MeanRank, default_methods
from omicsieve.studies.compare.own_method import OwnMethod

Contender = Selector | OwnMethod

COMBINATIONS = {method.name: method() for method in (Consensus, MeanRank)}
MAX_METHODS = 40
_RESERVED = {"feature", "symbol", "method", *COMBINATIONS}


def methods_by_label(methods: Any, outcome_kind: str) -> dict[str, Contender]:
    """From "a,b", a list, or a dict by label. "default" stands for the outcome's usual methods."""
    lineup: dict[str, Contender] = {}
    for label, entry in _entries("default" if methods is None else methods, outcome_kind):
        contender = _contender(entry, outcome_kind)
        if label in _RESERVED:
            raise InputError(f"The results use the label {label!r} themselves. Choose another.")
        # The combinations of the others are always shown, and a repeat would vote twice.
        if label is None and contender in (*COMBINATIONS.values(), *lineup.values()):
            continue
        name = label or contender.name
        labels = (name if number == 1 else f"{name}_{number}" for number in count(1))
        lineup[next(free for free in labels if free not in {*lineup, *_RESERVED})] = contender
        if len(lineup) > MAX_METHODS:
            raise InputError(f"Give at most {MAX_METHODS} methods to compare.")
    if not lineup:
        raise InputError(
            f"{option('methods')} names nothing to compare. Give selectors, such as chi2,relieff; "
            "their consensus and mean_rank are added by themselves.",
            about="methods",
        )
    return lineup


def _entries(methods: Any, outcome_kind: str) -> Iterable[tuple[str | None, Any]]:
    if isinstance(methods, Mapping) and "method" not in methods:
        yield from ((str(label), entry) for label, entry in methods.items())
        return
    if isinstance(methods, str):
        methods = methods.replace(",", " ").split()
    alone = isinstance(methods, Mapping | Selector) or not isinstance(methods, Iterable)
    for entry in [methods] if alone else methods:
        is_default = isinstance(entry, str) and entry.strip().lower() == "default"
        yield from (
            (None, one) for one in (default_methods(outcome_kind) if is_default else [entry])
        )


def _contender(entry: Any, outcome_kind: str) -> Contender:
    if isinstance(entry, str | dict | Selector):
        selector = SELECTORS.create(entry)
        selector.require(outcome_kind)
        return selector
    if isinstance(entry, type) or not (callable(entry) or hasattr(entry, "fit")):
        raise InputError(
            f"{entry!r} is not a method. Give a selector's name, an instance of a scikit-learn "
            "selector, or a function of X and y that returns a score for each feature."
        )
    return OwnMethod(entry)
