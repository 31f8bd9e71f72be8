import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import omicsieve
from omicsieve.cli.options import Data, Reading, Unneeded, UnneededSeed, command
from omicsieve.errors import InputError
from omicsieve.runtime.inputs import is_input
from omicsieve.runtime.output import explained_write_errors, replacing
from omicsieve.runtime.progress import note


@command
def inspect(
    data: Data,
    reading: Reading,
    unneeded: Unneeded,
    to: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the table as it was read.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
    seed: UnneededSeed = 0,
) -> None:
    """Say what was understood of the files."""
    from omicsieve.runtime.spreadsheet import write_csv
    from omicsieve.studies.inspect import account, as_one_table

    if to is not None:
        _check_target(to, overwrite)
    cohort = omicsieve.read(*data, **asdict(reading))
    print("\n".join(account(cohort)))
    if to is not None:
        _check_target(to, overwrite)  # Only now are the files of a folder known as inputs.
        with replacing(to) as scratch:
            write_csv(as_one_table(cohort), scratch)
        if any(part is not None for part in (cohort.groups, cohort.batches, cohort.covariates)):
            note(f"{to} has no groups, batches or covariates. To analyse it, add --samples.")


def _check_target(to: Path, overwrite: bool) -> None:
    if not to.name.lower().endswith((".csv", ".csv.gz")):
        raise InputError(f"--to writes CSV, so {str(to)!r} must end in .csv or .csv.gz.")
    if is_input(to):
        raise InputError(f"--to {to} would replace a file that is being read. Name another.")
    if to.exists() and not to.is_file():
        raise InputError(f"--to {to} is not a plain file. Name another.")
    with explained_write_errors(to):
        tempfile.TemporaryFile(dir=to.parent).close()
    if to.exists() and to.stat().st_size and not overwrite:
        raise InputError(f"{to} exists. Name another file. --overwrite would discard its content.")
