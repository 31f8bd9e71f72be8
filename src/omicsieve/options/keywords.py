"""Gives a Python function the keywords of a group of options."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, get_args

from omicsieve.options.groups import checked, declared, python_type
from omicsieve.options.kinds import Option


def with_keywords[**P, R](
    function: Callable[P, R], positional: Mapping[str, Option] | None = None
) -> Callable[P, R]:
    """Complete a function that ends in `**options: Unpack[Group]`.

    The function gets every option of the group, checked, and its signature lists them. Its
    docstring describes them, after the `positional` ones.
    """
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    (group,) = get_args(rest.annotation)

    @wraps(function)
    def complete(*arguments: Any, **given: Any) -> Any:
        named = {one.name: given.pop(one.name) for one in own if one.name in given}
        return function(*arguments, **named, **checked(group, given))

    keywords = [
        rest.replace(
            name=name,
            kind=rest.KEYWORD_ONLY,
            default=option.default,
            annotation=python_type(group, name),
        )
        for name, option in declared(group).items()
    ]
    complete.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
    complete.__doc__ = documented(function.__doc__, {**(positional or {}), **declared(group)})
    return complete


def documented(docstring: str | None, options: Mapping[str, Option]) -> str:
    """The docstring, with the options at the end of its section "Args"."""
    before, heading, after = inspect.cleandoc(docstring or "").partition("Args:\n")
    own, _, later = after.partition("\n\n") if after[:1] != "\n" else ("", "", after[1:])
    entries = [
        textwrap.fill(
            f"{name}: {option.described} {option.in_python}",
            96,
            initial_indent=" " * 4,
            subsequent_indent=" " * 8,
        )
        for name, option in options.items()
    ]
    return before + heading + "\n".join(filter(None, [own, *entries])) + "\n\n" + later
