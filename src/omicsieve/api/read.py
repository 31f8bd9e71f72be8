"""Loading a cohort."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from omicsieve.api.command import with_options
from omicsieve.data.cohort import Cohort
from omicsieve.errors import InputError, option
from omicsieve.options.groups import changed, only
from omicsieve.options.reading import ReadOptions
from omicsieve.options.shared import Reading
from omicsieve.readers.cohort.assemble import read_cohort
from omicsieve.runtime.progress import note
from omicsieve.studies.inspect import account

DEMO = Path(__file__).parents[1] / "demo"

type Data = (
    Cohort | str | PathLike[str] | pd.DataFrame | Sequence[str | PathLike[str]] | Mapping[str, Any]
)


@with_options
def read(*data: Any, variables: bool = False, **options: Unpack[Reading]) -> Cohort:
    """Read one table, or several as the blocks of one cohort.

    Args:
        data: Paths, DataFrames, arrays or AnnData. Several are joined by sample id; a dict, or
            `"name=path"`, names them.
        variables: Read a table of mixed variables, as for `causal_structure`: every column of
            text is a categorical feature, and ids are optional.

    Returns:
        The cohort, without the samples that lack the outcome. Its `notes` say what was done.

    Raises:
        InputError: If a file cannot be read without a guess. The message names the remedy.

    Examples:
        >>> len(sv.read("expression.csv.gz", samples="samples.csv", outcome="class"))
        79
    """
    return read_cohort(data, ReadOptions(variables=variables, **options))


def demo_cohort() -> Cohort:
    """Load 79 adults with B-cell acute lymphoblastic leukaemia, with or without BCR/ABL.

    Returns:
        Their expression of 2,000 probes, with the fusion as the outcome.

    Examples:
        >>> len(sv.demo_cohort())
        79
    """
    return read(
        DEMO / "expression.csv.gz",
        samples=DEMO / "samples.csv",
        outcome="class",
        annotation=DEMO / "probes.tsv",
    )


def is_paths(data: object) -> bool:
    items = data.values() if isinstance(data, Mapping) else data
    several = isinstance(data, list | tuple | Mapping)
    return all(isinstance(item, str | PathLike) for item in (items if several else [data]))  # type: ignore[attr-defined]


def check_data(data: object, options: Mapping[str, Any]) -> None:
    """Refuse X and y in place of a cohort, and reading options that could have no effect."""
    given = changed(Reading, options)
    if isinstance(data, Cohort) and given:
        raise InputError(
            f"{option(given[0])} says how to read files, but this cohort is read already. Give it "
            "to omicsieve.read, or give the files here.",
            about=given[0],
        )
    if not (isinstance(data, Cohort) or given or is_paths(data)):
        raise InputError(
            "Give a cohort, from omicsieve.read(...) or omicsieve.Cohort(X, y), or a table with "
            f"{option('outcome')}."
        )


def as_cohort(
    data: Any, options: Mapping[str, Any], reader: Callable[..., Cohort] = read
) -> Cohort:
    """A cohort as it is, or else the data read with the reading options among `options`."""
    check_data(data, options)
    if isinstance(data, Cohort):
        return data
    return reader(*(data if isinstance(data, list | tuple) else [data]), **only(Reading, options))


def cohort_of(data: Any, options: Mapping[str, Any]) -> Cohort:
    """Like `as_cohort`, and the notes say what was understood of anything that was read."""
    cohort = as_cohort(data, options)
    if cohort is not data:
        note_account(cohort)
    return cohort


def note_account(cohort: Cohort) -> None:
    for line in account(cohort):
        note(line)
