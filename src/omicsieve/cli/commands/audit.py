from typing import Annotated

import typer

import omicsieve
from omicsieve.cli.options import Data, Reading, Running, command
from omicsieve.errors import InputError


@command
def audit(
    data: Data,
    reading: Reading,
    running: Running,
    analysis: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:FUNCTION", help="A function of X and y, or an estimator."),
    ] = None,
    protocol: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="A protocol.")] = None,
    permutations: Annotated[int, typer.Option(help="How often to shuffle the labels.")] = 100,
    chance: Annotated[
        float | None, typer.Option(help="What the function should return on noise; 0.5 for AUC.")
    ] = None,
    panel_size: Annotated[
        int | None, typer.Option(min=1, help="The size of its linear panel, for the VC bound.")
    ] = None,
) -> None:
    """Find over-fitting in an analysis, by running it on shuffled labels."""
    from omicsieve.studies.audit.file_function import FileFunction

    if (analysis is None) == (protocol is None):
        raise InputError(
            "Name what to audit with either --analysis FILE.py:FUNCTION or --protocol."
        )
    audited = FileFunction.load(analysis) if analysis else omicsieve.load_protocol(protocol)
    running.run(
        "audit",
        lambda **how: omicsieve.audit(
            audited,
            reading.read(data),
            permutations=permutations,
            chance=chance,
            panel_size=panel_size,
            **how,
        ),
    )
