"""Saying what was understood of the input."""

import tempfile
from pathlib import Path
from typing import Unpack

from omicsieve.api.command import with_options
from omicsieve.api.read import Data, as_cohort
from omicsieve.errors import InputError, option
from omicsieve.options.commands import Inspect
from omicsieve.runtime.inputs import is_input
from omicsieve.runtime.output import explained_write_errors, replacing
from omicsieve.runtime.progress import note
from omicsieve.runtime.spreadsheet import write_csv
from omicsieve.studies.inspect import as_one_table, inspection


@with_options
def inspect(cohort: Data, **options: Unpack[Inspect]) -> list[str]:
    """Describe how the files were read.

    Args:
        cohort: A Cohort, or the data to read with the options of `read`.

    Returns:
        The sentences that every report repeats: samples, features, scale, outcome and design.
        A likely leak, or an outcome that is confounded with the batch, comes first.

    Examples:
        >>> lines = sv.inspect("expression.csv.gz", samples="samples.csv", outcome="class")
        >>> any("79 samples" in line for line in lines)
        True
    """
    if options["to"] is None:
        return inspection(as_cohort(cohort, options))
    _check_target(to := Path(options["to"]).expanduser(), options["overwrite"])
    cohort = as_cohort(cohort, options)
    _check_target(to, options["overwrite"])  # Only now are the files of a folder known as inputs.
    with replacing(to) as scratch:
        write_csv(as_one_table(cohort), scratch)
    if any(part is not None for part in (cohort.groups, cohort.batches, cohort.covariates)):
        note(f"{to} has no groups, batches or covariates. To analyse it, add {option('samples')}.")
    return inspection(cohort)


def _check_target(to: Path, overwrite: bool) -> None:
    if not to.name.lower().endswith((".csv", ".csv.gz")):
        fault = f"{option('to')} writes CSV, so {str(to)!r} must end in .csv or .csv.gz."
    elif is_input(to):
        fault = f"{option('to', str(to))} would replace a file that is being read. Name another."
    elif to.exists() and not to.is_file():
        fault = f"{option('to', str(to))} is not a plain file. Name another."
    elif to.exists() and to.stat().st_size and not overwrite:
        fault = f"{to} exists. Name another file. {option('overwrite')} would discard its content."
    else:
        with explained_write_errors(to):
            return tempfile.TemporaryFile(dir=to.parent).close()
    raise InputError(fault, about="to")
