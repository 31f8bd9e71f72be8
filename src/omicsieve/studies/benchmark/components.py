"""Variants of a protocol, each with one step, selector, size or learner fixed."""

from collections.abc import Iterator
from typing import Any

from omicsieve.protocol.spec import Candidates, Protocol
from omicsieve.runtime.methods import Method
from omicsieve.steps.base import STEPS


def components(protocol: Protocol, outcome_kind: str) -> dict[str, Protocol]:
    """By name, a protocol for each step setting, selector, size and learner that the search
    chooses among. The other choices are still searched."""
    entries = protocol.candidates_for(outcome_kind)
    roles: dict[str, dict[str, list[Candidates]]] = {}
    for entry in entries:
        for role, label, changes in _choices(entry):
            fixed = Candidates.model_validate(entry.model_dump() | changes)
            roles.setdefault(role, {}).setdefault(label, []).append(fixed)
    return {
        f"{protocol.name}: {label}": protocol.model_copy(update={"candidates": tuple(fixed)})
        for choices in roles.values()
        if len(choices) > 1
        for label, fixed in choices.items()
    }


def _choices(entry: Candidates) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for place, spec in enumerate(entry.steps):
        if len(steps := STEPS.expand(spec)) > 1:
            for step in steps:
                chain = (*entry.steps[:place], step.spec(), *entry.steps[place + 1 :])
                yield step.name, _label(step, steps), {"steps": chain}
    for key, methods in (
        ("selectors", entry.selector_methods),
        ("learners", entry.learner_methods),
    ):
        for method in methods:
            yield key, _label(method, methods), {key: (method.spec(),)}
    for size in entry.sizes:
        yield "sizes", f"size {size}", {"sizes": (size,)}


def _label(method: Method, rivals: Any) -> str:
    """Its name, with the settings that tell it from its rivals of the same name."""
    others = [rival.model_dump(mode="json") for rival in rivals if rival.name == method.name]
    settings = [
        f"{key} = {value}".lower()
        for key, value in method.model_dump(mode="json").items()
        if any(other[key] != value for other in others)
    ]
    return f"{method.name} ({', '.join(settings)})" if settings else method.name
