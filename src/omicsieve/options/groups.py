"""Reads a group of options: a TypedDict whose keys are each annotated with an `Option`."""

from collections.abc import Mapping
from functools import cache
from typing import Any, get_args

from omicsieve.errors import InputError, suggestion
from omicsieve.options.kinds import Option


@cache
def declared(group: Any) -> dict[str, Option]:
    return {name: get_args(hint)[1] for name, hint in group.__annotations__.items()}


def python_type(group: Any, name: str) -> Any:
    return get_args(group.__annotations__[name])[0]


def checked(group: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option of the group, with the value given or its default."""
    options = declared(group)
    for name in given.keys() - options.keys():
        raise InputError(f"There is no option {name!r}. {suggestion(name, options)}")
    return {name: one.check(name, given.get(name, one.default)) for name, one in options.items()}


def only(group: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the given options that belong to the group."""
    return {name: given[name] for name in declared(group) if name in given}


def changed(group: Any, given: Mapping[str, Any]) -> list[str]:
    """The names of the group's options that are given something other than their default."""
    options = declared(group)
    return [
        name for name, value in only(group, given).items() if value is not options[name].default
    ]
