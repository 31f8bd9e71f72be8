"""What a benchmark runs, and the TOML file that lists it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, listing
from omicsieve.options.commands import DATA
from omicsieve.options.groups import declared
from omicsieve.options.lists import as_list
from omicsieve.options.reading import ReadOptions
from omicsieve.options.shared import Reading
from omicsieve.protocol.file import MAX_BYTES, load_protocol, shipped_names
from omicsieve.protocol.spec import Protocol
from omicsieve.readers.cohort.assemble import read_cohort
from omicsieve.resampling.splitters import SPLITTERS, Splitter
from omicsieve.runtime.methods import Spec
from omicsieve.runtime.stored import parse_toml, read_versioned

FORMAT_VERSION = 1
_FILE_OPTIONS = [name for name, one in declared(Reading).items() if one.widget == "file"]


@dataclass(frozen=True)
class Task:
    """A cohort that is resampled by `estimator`, or that trains one model for `test`."""

    name: str
    cohort: Cohort
    estimator: Splitter
    test: Cohort | None = None
    standardise: bool = False


@dataclass(frozen=True)
class Suite:
    tasks: list[Task]
    protocols: list[Protocol]  # the first is the one that the others are set against
    components: bool

    def __post_init__(self) -> None:
        for noun, items in (("cohort", self.tasks), ("protocol", self.protocols)):
            names = [item.name for item in items]
            if not names:
                raise InputError(f"A benchmark needs at least one {noun}.")
            if repeated := sorted({name for name in names if names.count(name) > 1}):
                raise InputError(
                    f"More than one {noun} is named {listing(repeated)}. Give each its own name."
                )


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


# A suite file takes every reading option of the command line.
_WRITTEN = {"file": str, "column": str, "choice": str}
_FIELDS: dict[str, Any] = {
    name: (_WRITTEN.get(one.widget, str | list[str] | dict[str, str]) | None, None)
    for name, one in {"data": DATA, **declared(Reading)}.items()
}
_Reading: Any = create_model("_Reading", __base__=_Section, **_FIELDS)


class _Test(_Reading):
    """An option that is not given is that of the training cohort, except `where`."""

    standardise: bool = False


class _Entry(_Reading):
    name: str
    data: str | list[str] | dict[str, str]
    splits: str | None = None
    test: _Test | None = None


class _SuiteFile(_Section):
    format_version: Literal[1] = 1
    protocols: list[str] = Field(["standard"], min_length=1)
    components: bool = False
    estimator: Spec = "nested"
    cohorts: list[_Entry] = Field(min_length=1)


def read_suite(path: Path) -> Suite:
    """Paths in the file start from its own folder."""
    listed = read_versioned(
        path,
        "suite",
        version=FORMAT_VERSION,
        max_bytes=MAX_BYTES,
        parse=parse_toml,
        build=_SuiteFile.model_validate,
    )
    protocols = [
        load_protocol(name if name.lower() in shipped_names() else path.parent / name)
        for name in listed.protocols
    ]
    tasks = []
    for entry in listed.cohorts:
        try:
            tasks.append(_task(entry, listed.estimator, path.parent))
        except InputError as error:
            raise InputError(f"In the cohort {entry.name!r} of {path}: {error}") from None
    return Suite(tasks, protocols, listed.components)


def _task(entry: _Entry, estimator: Spec, folder: Path) -> Task:
    options = entry.model_dump(include=set(_Reading.model_fields), exclude_none=True)
    if entry.splits is not None:
        if entry.test is not None:
            raise InputError("Give either splits or a test cohort, not both.")
        estimator = {"method": "splits", "path": str(folder / entry.splits)}
    cohort, resampling = _read(options, folder), SPLITTERS.create(estimator)
    if entry.test is None:
        return Task(entry.name, cohort, resampling)
    own = entry.test.model_dump(exclude={"standardise"}, exclude_none=True)
    test = _read({**options, "where": None, **own}, folder)
    return Task(entry.name, cohort, resampling, test, entry.test.standardise)


def _read(options: dict[str, Any], folder: Path) -> Cohort:
    files = {key: folder / options[key] for key in _FILE_OPTIONS if key in options}
    given = options["data"]
    data: Sequence[Any]
    if isinstance(given, dict):
        data = [{name: folder / file for name, file in given.items()}]
    else:
        data = [folder / file for file in as_list(given)]
    others = {key: value for key, value in options.items() if key != "data"}
    return read_cohort(data, ReadOptions(**others | files))
