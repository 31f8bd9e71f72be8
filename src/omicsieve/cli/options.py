"""The options that commands share, and how a command takes them as one argument."""

import inspect
import os
from annotationlib import Format
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from omicsieve import __version__
from omicsieve.runtime.inputs import forget_inputs, remember_inputs
from omicsieve.runtime.progress import note
from omicsieve.runtime.result_folder import staging
from omicsieve.runtime.result_names import result_names

if TYPE_CHECKING:
    from omicsieve.api.results import Result
    from omicsieve.data.cohort import Cohort

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"omicsieve {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find a short marker panel, with an accuracy figure that holds in new patients."""


def _reading(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Reading the data")


def _running(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, **settings, rich_help_panel="Running")


Data = Annotated[
    list[str],
    typer.Argument(metavar="DATA...", help="A table or folder. Several are blocks: name=path."),
]
ProtocolName = Annotated[
    str, typer.Option(metavar="NAME|FILE", help="quick, standard, thorough, or a TOML file.")
]
Permutations = Annotated[
    int | None, typer.Option(help="Permutations for the p-value; by default the protocol's.")
]
Prevalence = Annotated[
    float | None, typer.Option(help="Also give predictive values where this share are positive.")
]
Standardise = Annotated[
    bool, typer.Option("--standardise", help="Standardise the markers within the new cohort.")
]
Seed = Annotated[int, _running(help="The same seed gives the same result.")]


@dataclass(frozen=True)
class Reading:
    samples: Annotated[Path | None, _reading("FILE", "A sample sheet, joined by id.")] = None
    outcome: Annotated[str | None, _reading("COL", "The column to predict.")] = None
    event: Annotated[str | None, _reading("COL", "Survival status; --outcome is the time.")] = None
    positive: Annotated[str | None, _reading("VALUE", "The positive class, or the event.")] = None
    where: Annotated[list[str] | None, _reading("COL=A,B", "Keep only these samples.")] = None
    group: Annotated[str | None, _reading("COL", "The patient of each sample, or 'none'.")] = None
    batch: Annotated[str | None, _reading("COL", "The batch or site, or 'none'.")] = None
    covariates: Annotated[str | None, _reading("A,B", "Columns always in the model.")] = None
    annotation: Annotated[Path | None, _reading("FILE", "Symbols of the features.")] = None
    keep: Annotated[Path | None, _reading("FILE", "Use only the features listed.")] = None
    drop: Annotated[Path | None, _reading("FILE", "Leave out the features listed.")] = None
    assay: Annotated[
        str | None,
        _reading(
            "NAME", "intensity, log, counts, abundance, methylation, spectra, genotypes or as-is."
        ),
    ] = None
    layout: Annotated[str | None, _reading("WAY", "samples-in-rows or samples-in-columns.")] = None

    def read(self, data: list[str]) -> Cohort:
        """Read the cohort, and say what was understood."""
        from omicsieve.api.read import read

        return told(read(*data, **asdict(self)))


def told(cohort: Cohort) -> Cohort:
    from omicsieve.studies.inspect import account

    for line in account(cohort):
        note(line)
    return cohort


@dataclass(frozen=True)
class Running:
    out: Annotated[Path, _running(metavar="DIR", help="The folder for the results.")]
    overwrite: Annotated[bool, _running("--overwrite", help="Replace an earlier result.")] = False
    seed: Seed = 0
    jobs: Annotated[int | None, _running(help="Cores to use; all by default.")] = None
    scheduler: Annotated[str | None, _running(metavar="ADDRESS", help="A Dask scheduler.")] = None

    def start_workers(self, kind: str) -> None:
        """Their imports then run beside this process's own."""
        from omicsieve.runtime.workers import Workers

        Workers(self.jobs, self.scheduler).start(f"omicsieve.api.{kind}")

    def run(self, kind: str, study: Callable[..., Result]) -> None:
        """Call `study(seed=, jobs=, scheduler=, checkpoints=)`, save its result and say so."""
        self.start_workers(kind)
        with staging(self.out, self.overwrite, names=result_names(kind), rescue=True) as folder:
            result = study(
                seed=self.seed, jobs=self.jobs, scheduler=self.scheduler, checkpoints=folder.parent
            )
            result.write(folder, self.jobs)
        print(result.summary.verdict)
        note(f"Report: {self.out / 'report.html'}")


@dataclass(frozen=True)
class Unneeded:
    """Shared options that change nothing here, so that a script may give them to every command."""

    jobs: Annotated[int | None, typer.Option(hidden=True)] = None
    scheduler: Annotated[str | None, typer.Option(hidden=True)] = None


UnneededSeed = Annotated[int, typer.Option(hidden=True)]
UnneededOverwrite = Annotated[bool, typer.Option("--overwrite", hidden=True)]


def _named_files(given: dict[str, Any]) -> Iterator[Path]:
    """Whatever a command's arguments may name, as `path`, `name=path` or a result's folder."""
    for option, value in given.items():
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, str | Path) and option not in ("out", "to"):
                for text in filter(None, (str(item), str(item).partition("=")[2])):
                    path = Path(os.path.expanduser(text))
                    yield from (path, path / "model.json")


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Register a command. A parameter annotated with a dataclass becomes that class's options."""
    parameters: list[inspect.Parameter] = []
    bundles: dict[str, Any] = {}
    for name, parameter in _signature(function).parameters.items():
        if is_dataclass(parameter.annotation):
            bundles[name] = parameter.annotation
            parameters += _signature(bundles[name]).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(function)
    def unbundled(**given: Any) -> None:
        forget_inputs()
        remember_inputs(*_named_files(given))
        for name, bundle in bundles.items():
            given[name] = bundle(**{key: given.pop(key) for key in bundle.__dataclass_fields__})
        if isinstance(running := given.get("running"), Running):
            running.start_workers(function.__name__)
        function(**given)

    named = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    unbundled.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    unbundled.__annotations__ = {parameter.name: parameter.annotation for parameter in named}
    return app.command(function.__name__.removesuffix("_command"))(unbundled)


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    """Annotations may name classes that are imported only for the type checker."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)
