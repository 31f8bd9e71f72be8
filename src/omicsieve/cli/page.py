"""The command that opens the web page."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from omicsieve.errors import InputError


def open_page(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 0,
    folder: Annotated[
        Path, typer.Option(metavar="DIR", help="Where uploaded files and runs are kept.")
    ] = Path("~/omicsieve-runs"),
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use; all by default.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page, or only print its link.")] = True,
) -> None:
    """Open a web page, on this machine alone, that does all this without a terminal."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError('The web page needs FastAPI and uvicorn: pip install "omicsieve[app]".')
    from omicsieve.app.server import serve

    serve(folder, port, jobs, browser)
