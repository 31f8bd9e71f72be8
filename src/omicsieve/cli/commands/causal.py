import csv
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

import omicsieve
from omicsieve.cli.options import Data, Reading, Running, command
from omicsieve.runtime.progress import note

if TYPE_CHECKING:
    from omicsieve.api.results import Result


def _tests(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="The tests", **settings)


def _known(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="What you know already")


def _lists(given: list[str] | None) -> list[list[str]]:
    """Each option is a line of CSV, so a name with a comma goes in double quotes."""
    lines = (" ".join(text.splitlines()) for text in given or ())
    rows = (next(csv.reader([line], skipinitialspace=True), []) for line in lines)
    return [[name.strip() for name in row if name.strip()] for row in rows]


@command
def causal(
    data: Data,
    reading: Reading,
    running: Running,
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="The feature to search around.")
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Around a target or outcome: hiton_mb (default), hiton_pc, mmmb or mmpc. "
            "For a whole network: mmhc (default), pc or fci.",
        ),
    ] = None,
    depth: Annotated[int, typer.Option(help="How many edges to grow out from the target.")] = 1,
    bootstraps: Annotated[int, typer.Option(help="Resamples for the edges' confidence.")] = 100,
    alpha: Annotated[float, _tests("A larger p-value separates two variables.")] = 0.05,
    fdr: Annotated[float, _tests("The false discovery rate; 1 for no control.")] = 0.05,
    max_conditioning: Annotated[int, _tests("The largest set to try; -1 for no limit.")] = 3,
    symmetry: Annotated[bool, _tests("Check each neighbour from its own side too.")] = True,
    ranks: Annotated[bool, _tests("Test quantities by their ranks.", "--ranks")] = False,
    categorical: Annotated[
        list[str] | None, _tests("Columns whose numbers are codes, or a block.", metavar="A,B")
    ] = None,
    require: Annotated[list[str] | None, _known("A,B", "A causes B. Repeat for more.")] = None,
    forbid: Annotated[list[str] | None, _known("A,B", "No edge from A to B.")] = None,
    tier: Annotated[
        list[str] | None, _known("A,B", "Variables or blocks. Repeat, earliest tier first.")
    ] = None,
) -> None:
    """Find the causal structure around an outcome or target, or a whole network."""

    def study(**how: Any) -> Result:
        cohort = omicsieve.read(*data, **asdict(reading), variables=True)
        result: Result = omicsieve.causal_structure(
            cohort,
            target,
            method,
            depth=depth,
            bootstraps=bootstraps,
            alpha=alpha,
            fdr=fdr,
            max_conditioning=None if max_conditioning == -1 else max_conditioning,
            symmetry=symmetry,
            ranks=ranks,
            categorical=[name for names in _lists(categorical) for name in names],
            required=_lists(require),
            forbidden=_lists(forbid),
            tiers=_lists(tier),
            **how,
        )
        for line in (*result.account, *result.decisions, *result.warnings):
            note(line)
        return result

    running.run("causal", study)
