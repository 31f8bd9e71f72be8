"""What the public functions share: declared options, reading, workers and the result's folder."""

import os
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any

from omicsieve.options.commands import COMMANDS
from omicsieve.options.keywords import with_keywords
from omicsieve.runtime.inputs import FileId, file_ids
from omicsieve.runtime.result_folder import staging
from omicsieve.runtime.result_names import result_names
from omicsieve.runtime.workers import Workers

_BY_FUNCTION = {command.function or command.name: command for command in COMMANDS.values()}


class LoadedFromFile:
    """An argument whose file no result may replace."""

    source: frozenset[FileId]


def with_options[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Like `with_keywords`. Given `out`, the function's result is also saved there."""
    command = _BY_FUNCTION.get(function.__qualname__)

    @wraps(function)
    def saving(*arguments: Any, **options: Any) -> Any:
        call: Callable[..., Any] = function
        if (out := options.get("out")) is None:
            return call(*arguments, **options)
        options["out"] = None
        names = result_names(command.result or command.name) if command else ()
        inputs = _named_files([arguments, options])
        with staging(out, options["overwrite"], names=names, inputs=inputs, rescue=True) as folder:
            options["checkpoints"] = options["checkpoints"] or folder.parent
            result = call(*arguments, **options)
            result.write(folder, options["jobs"])
        return result

    return with_keywords(saving, command.positional if command else None)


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


def workers_of(options: Mapping[str, Any]) -> Workers:
    return Workers(options["jobs"], options["scheduler"], options["checkpoints"])
