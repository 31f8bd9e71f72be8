from typing import Annotated

import typer

import omicsieve
from omicsieve.cli.options import Data, ProtocolName, Reading, Running, command


@command
def plan(
    data: Data,
    reading: Reading,
    running: Running,
    interval_width: Annotated[
        float, typer.Option(help="The wanted width of the validation's 95% interval.")
    ] = 0.1,
    protocol: ProtocolName = "standard",
) -> None:
    """From pilot data, say what more samples would bring and how many a validation needs."""
    running.run(
        "plan",
        lambda **how: omicsieve.plan(
            reading.read(data), protocol, interval_width=interval_width, **how
        ),
    )
