"""Loading a cohort."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from omicsieve.data.cohort import Cohort
from omicsieve.readers.cohort.assemble import read_cohort
from omicsieve.readers.options import ReadOptions

DEMO = Path(__file__).parents[1] / "demo"


def read(
    *data: Any,
    samples: Any = None,
    outcome: str | None = None,
    event: str | None = None,
    positive: Any = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    group: str | None = None,
    batch: str | None = None,
    covariates: str | Sequence[str] | None = None,
    annotation: Any = None,
    keep: Any = None,
    drop: Any = None,
    assay: str | Mapping[str, str] | None = None,
    layout: str | None = None,
    variables: bool = False,
) -> Cohort:
    """Read one table, or several as the blocks of one cohort. `cohort.notes` says what was done.

    Args:
        data: Paths, DataFrames, arrays or AnnData. Several are joined by sample id; a dict, or
            `"name=path"`, names them.
        samples: A sample sheet (a path or a DataFrame), joined by id, or a CLS file.
        outcome: The column to predict, in the sheet or the table. Samples without it are left out.
        event: The column of survival status; `outcome` is then the time.
        positive: The positive class, or the status that marks the event.
        where: The samples to keep: `"class=A,B"`, several of those, or `{"class": ["A", "B"]}`.
        group: The column that names each sample's patient, or `"none"`. By default, one that is
            plainly named so and has repeats.
        batch: The column of batches, or `"none"`. By default, one that is plainly named for a
            batch, plate, site or study.
        covariates: Columns that are always in the model, and never features.
        annotation: The features' symbols: a path, a DataFrame, or a dict by feature id.
        keep: The only features to use, by id or symbol: a list, or a list, table or GMT file.
        drop: Features to leave out, given in the same way.
        assay: The kind of measurement, or a dict of them by block. By default the format or the
            values show it.
        layout: `"samples-in-rows"` or `"samples-in-columns"`, where nothing else shows it.
        variables: Read a table of assorted variables, as for `causal_structure`: every column of
            text is a categorical feature, and ids are optional.

    Raises:
        InputError: If a file cannot be read without a guess. The message names the remedy.
    """
    options = {name: value for name, value in locals().items() if name != "data"}
    return read_cohort(data, ReadOptions(**options))


def demo_cohort() -> Cohort:
    """79 adults with B-cell acute lymphoblastic leukaemia, with and without the BCR/ABL fusion."""
    return read(
        DEMO / "expression.csv.gz",
        samples=DEMO / "samples.csv",
        outcome="class",
        annotation=DEMO / "probes.tsv",
    )
