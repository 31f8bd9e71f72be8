"""What the public functions share: declared options, reading, workers and the result's folder."""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any, get_args

from omicsieve.options.commands import COMMANDS
from omicsieve.options.groups import checked, declared, python_type
from omicsieve.options.kinds import Option
from omicsieve.runtime.inputs import FileId, file_ids
from omicsieve.runtime.result_folder import staging
from omicsieve.runtime.result_names import result_names
from omicsieve.runtime.workers import Workers

_BY_FUNCTION = {command.function or command.name: command for command in COMMANDS.values()}


class LoadedFromFile:
    """An argument whose file no result may replace."""

    source: frozenset[FileId]


def with_options[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Complete a function that ends in `**options: Unpack[Group]`.

    The function gets every option of the group, checked, and its signature and docstring list
    them. Given `out`, its result is saved there.
    """
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    (group,) = get_args(rest.annotation)
    command = _BY_FUNCTION.get(function.__qualname__)

    @wraps(function)
    def complete(*arguments: Any, **given: Any) -> Any:
        named = {one.name: given.pop(one.name) for one in own if one.name in given}
        options = checked(group, given)
        call: Callable[..., Any] = function
        if (out := options.get("out")) is None:
            return call(*arguments, **named, **options)
        names = result_names(command.result or command.name) if command else ()
        inputs = _named_files([arguments, named, options | {"out": None}])
        with staging(out, options["overwrite"], names=names, inputs=inputs, rescue=True) as folder:
            checkpoints = options["checkpoints"] or folder.parent
            result = call(
                *arguments, **named, **options | {"out": None, "checkpoints": checkpoints}
            )
            result.write(folder, options["jobs"])
        return result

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
    described = command.options if command and command.keywords is group else declared(group)
    complete.__doc__ = documented(function.__doc__, described)
    return complete


def _named_files(given: Any) -> set[FileId]:
    """The files that arguments name: as `path`, `name=path`, a result's folder or a model."""
    if isinstance(given, Mapping):
        given = list(given.values())
    if isinstance(given, list | tuple):
        return {file for item in given for file in _named_files(item)}
    if not isinstance(given, str | Path):
        return set(given.source) if isinstance(given, LoadedFromFile) else set()
    texts = filter(None, (str(given), str(given).partition("=")[2]))
    paths = [Path(os.path.expanduser(text)) for text in texts]
    return file_ids([*paths, *(path / "model.json" for path in paths)])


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


def workers_of(options: Mapping[str, Any]) -> Workers:
    return Workers(options["jobs"], options["scheduler"], options["checkpoints"])
