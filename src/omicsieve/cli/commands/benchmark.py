from pathlib import Path
from typing import Annotated

import typer

import omicsieve
from omicsieve.cli.options import Running, command


@command
def benchmark(
    suite: Annotated[
        Path, typer.Argument(metavar="SUITE.toml", help="A file that lists cohorts and protocols.")
    ],
    running: Running,
) -> None:
    """Compare protocols, or their components, over several cohorts on the same splits."""
    running.run("benchmark", lambda **how: omicsieve.benchmark(suite, **how))
