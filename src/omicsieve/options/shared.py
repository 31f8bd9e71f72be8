"""The groups of options that several commands take."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol, TypedDict, get_args

from omicsieve.options.kinds import (
    Choice,
    Column,
    Columns,
    Conditions,
    Count,
    File,
    Files,
    Flag,
    Limit,
    Number,
    Option,
    Several,
)

if TYPE_CHECKING:
    import pandas as pd


class LoadedOntology(Protocol):
    """What `load_ontology` returns."""

    def account(self) -> list[str]: ...


# An alias is evaluated only on demand, so it may name a class that is not imported.
type PathOrTable = str | PathLike[str] | pd.DataFrame
type PathOrOntology = str | Path | LoadedOntology
type Names = str | Sequence[str]
type TimeUnits = Literal["days", "weeks", "months", "years"]

TAXON_RANKS = ("kingdom", "phylum", "class", "order", "family", "genus", "species", "strain")

_READING, _RUNNING, _GO = "Reading the data", "Running", "Gene Ontology"
_column = partial(Column, metavar="COL", section=_READING)
_file = partial(File, metavar="FILE", section=_READING)
_files = partial(
    Files, metavar="FILE", section=_READING, in_python="A list gives one for each study's table."
)
_go = partial(Option, section=_GO)


class Reading(TypedDict, total=False):
    samples: Annotated[
        PathOrTable | Sequence[PathOrTable] | None,
        _files(
            "Sample sheet",
            "A table with a row for each sample: its id, its outcome and anything else known of "
            "it.",
        ),
    ]
    outcome: Annotated[
        str | None,
        _column("Outcome", "The column to predict: classes, a quantity, or a survival time."),
    ]
    event: Annotated[
        str | None,
        _column("Survival status", "The column that says who had the event, beside the time."),
    ]
    positive: Annotated[
        object,
        Option(
            "Positive class",
            "Of two classes, the one to detect. For survival, the status that marks the event.",
            "VALUE",
            section=_READING,
        ),
    ]
    where: Annotated[
        Names | Mapping[str, Any] | None,
        Conditions(
            "Use only some of the samples",
            "Keep only the samples with one of these values in the column.",
            "COL=A,B",
            in_python='Give `"class=A,B"`, several of those, or `{"class": ["A", "B"]}`.',
            section=_READING,
        ),
    ]
    group: Annotated[
        str | None,
        _column(
            "Patient or other group",
            "The column that names each sample's patient or family. A group is never split "
            "between training and testing. By default it is a column named for the patient; "
            "'none' turns that off.",
        ),
    ]
    batch: Annotated[
        str | None,
        _column(
            "Batch or site",
            "The column that names each sample's batch. The report checks whether batches could "
            "explain the result. By default it is a column named for a batch, plate, site or "
            "study; 'none' turns that off.",
        ),
    ]
    covariates: Annotated[
        Names | None,
        Columns(
            "Covariates",
            "Columns that are always in the model, such as age. The verdict is then about what "
            "the markers add.",
            "A,B",
            section=_READING,
        ),
    ]
    annotation: Annotated[
        PathOrTable | Sequence[PathOrTable] | Mapping[str, str] | None,
        _files("Annotation", "A table of feature ids and their symbols."),
    ]
    gene_map: Annotated[
        PathOrTable | Mapping[str, str] | None,
        _file(
            "Genes of transcripts",
            "A table of transcripts and their genes, or a GTF file. Each gene's transcripts are "
            "summed.",
        ),
    ]
    keep: Annotated[
        PathOrTable | Iterable[str] | None,
        _file("Use only these features", "The features to use: a list of ids or symbols, or GMT."),
    ]
    drop: Annotated[
        PathOrTable | Iterable[str] | None,
        _file("Leave out these features", "Features to leave out: ids or symbols, or GMT."),
    ]
    for_: Annotated[
        PathOrTable | Iterable[str] | None,
        _file(
            "Target platform",
            "A table or list of the features that the next platform measures. Only those can be "
            "markers.",
        ),
    ]
    assay: Annotated[
        str | Mapping[str, str] | None,
        Option(
            "Kind of values",
            "The kind of measurement, which decides the preprocessing: intensity, log, counts, "
            "abundance, microbiome, methylation, qpcr, spectra, genotypes, clinical or as-is. By "
            "default it is recognised from the format or the values.",
            "NAME",
            in_python="A dict gives one for each block.",
            section=_READING,
        ),
    ]
    missing: Annotated[
        str | float | Iterable[str | float] | None,
        Several(
            "Codes for missing",
            "Values that stand for a missing one, in the data and the sheet. A code such as -999 "
            "far outside the other values is found by itself; 'none' turns that off.",
            "VALUE",
            section=_READING,
        ),
    ]
    qc: Annotated[
        str | None,
        Choice(
            "QC samples",
            "What to do with pooled QC samples, blanks and calibrators. By default they are set "
            "aside, and QC samples serve to correct drift and to find irreproducible features.",
            "WAY",
            choices={
                "use": "Set aside, and use for drift and reproducibility",
                "set-aside": "Only set aside",
                "keep": "Keep as samples",
            },
            section=_READING,
        ),
    ]
    taxon_rank: Annotated[
        str | None,
        Choice(
            "Rank of taxa",
            "The taxonomic rank to analyse. If a table has all ranks, the default is species.",
            "RANK",
            choices={rank: rank.capitalize() for rank in TAXON_RANKS},
            section=_READING,
        ),
    ]
    layer: Annotated[
        str | None,
        Option(
            "AnnData layer",
            "The matrix to read: X, raw or a layer's name. By default it is X or, for single "
            "cells, the one that holds counts.",
            "NAME",
            section=_READING,
        ),
    ]
    cell_sample: Annotated[
        str | None,
        Option(
            "Single cells' sample",
            "The column of obs by which single cells are summed. By default it is those named for "
            "the sample and the donor; 'none' keeps each row.",
            "COL",
            section=_READING,
        ),
    ]
    cell_type: Annotated[
        str | None,
        Option(
            "Single cells' type",
            "The column of obs that names each cell's type. Each gene is then a feature in each "
            "cell type.",
            "COL",
            section=_READING,
        ),
    ]
    quantity: Annotated[
        str | None,
        Option(
            "Quantity",
            "Where each sample has several columns, the label of the one to read, such as "
            "'Intensity' or 'TPM'. By default it is the best quantity there is.",
            "LABEL",
            section=_READING,
        ),
    ]
    measured: Annotated[
        Names | None,
        Columns(
            "Measurements after all",
            "Columns such as age, which are set aside by default, to use as features after all; "
            "or 'all'.",
            "A,B",
            section=_READING,
        ),
    ]
    layout: Annotated[
        str | None,
        Choice(
            "Layout",
            "The table's orientation, for when it cannot be recognised.",
            "WAY",
            choices={
                "samples-in-rows": "Each row is a sample",
                "samples-in-columns": "Each column is a sample",
            },
            section=_READING,
        ),
    ]


class Seeded(TypedDict, total=False):
    seed: Annotated[
        int,
        Count(
            "Seed",
            "The seed of the random numbers. The same seed gives the same result.",
            default=0,
            section=_RUNNING,
        ),
    ]


class Running(Seeded, total=False):
    out: Annotated[
        str | Path | None,
        File(
            "Results",
            "The folder for the results. To resume an interrupted run, repeat it with the same "
            "folder.",
            "DIR",
            section=_RUNNING,
            on_page=False,
        ),
    ]
    overwrite: Annotated[
        bool,
        Flag(
            "Overwrite",
            "Replace an earlier result.",
            default=False,
            section=_RUNNING,
            on_page=False,
        ),
    ]
    jobs: Annotated[
        int | None,
        Limit(
            "Cores",
            "The number of cores to use; all by default.",
            least=1,
            section=_RUNNING,
            on_page=False,
        ),
    ]
    scheduler: Annotated[
        Any,
        Option(
            "Scheduler",
            "The address of a Dask scheduler, to run on a cluster.",
            "ADDRESS",
            in_python="You can also give a Dask client.",
            section=_RUNNING,
            on_page=False,
        ),
    ]
    checkpoints: Annotated[
        str | Path | None,
        File(
            "Checkpoints",
            "A folder in which to save finished work, so that the same call can resume from it.",
            on_command_line=False,
        ),
    ]


class GoSelection(TypedDict, total=False):
    go: Annotated[
        str | None,
        _go(
            "Gene Ontology species",
            "Download the files of a species, such as human, once.",
            "SPECIES",
        ),
    ]
    go_aspect: Annotated[
        str | None,
        _go(
            "Gene Ontology aspect",
            "The part to use: function (the default), process or component.",
            "NAME",
        ),
    ]
    go_evidence: Annotated[
        Names | None,
        _go(
            "Evidence", "Use only annotations with these evidence codes, or 'experimental'.", "A,B"
        ),
    ]
    go_drop_evidence: Annotated[
        Names | None,
        _go(
            "Evidence to drop",
            "Leave out annotations with these evidence codes, such as IEA.",
            "A,B",
        ),
    ]
    go_refresh: Annotated[
        bool,
        Flag("Refresh", "Download the files again.", default=False, section=_GO, on_page=False),
    ]


class GeneOntology(GoSelection, total=False):
    ontology: Annotated[
        PathOrOntology | None,
        File(
            "Gene Ontology terms",
            "The ontology's OBO file, such as go-basic.obo, to analyse the markers' functions.",
            "OBO",
            in_python="You can also give the result of `load_ontology`.",
            section=_GO,
        ),
    ]
    go_annotations: Annotated[
        str | Path | None,
        File("Gene Ontology annotations", "The GAF file of your species.", "GAF", section=_GO),
    ]


class Permutations(TypedDict, total=False):
    permutations: Annotated[
        int | None,
        Count(
            "Permutations",
            "The number of label permutations for the p-value. By default the protocol sets it.",
            least=0,
        ),
    ]


class Prevalence(TypedDict, total=False):
    prevalence: Annotated[
        float | None,
        Number(
            "Prevalence",
            "The share of positives in the population where the test would be used, such as 0.05. "
            "The report then gives the predictive values at that prevalence too.",
            above=0,
            below=1,
        ),
    ]


class Horizon(TypedDict, total=False):
    horizon: Annotated[
        float | Iterable[float] | str | None,
        Several(
            "Horizons",
            "For survival, the times by which to give the probability of the event, in the unit "
            "of the model's training times.",
            "T,T",
            each=Number("", "", above=0),
        ),
    ]


class Comparing(TypedDict, total=False):
    versus: Annotated[
        str | None,
        Column(
            "Compare with",
            "A column with an existing score or test, to compare with on the same samples.",
            "COL",
        ),
    ]
    subgroups: Annotated[
        Names | None,
        Columns("Subgroups", "Columns, such as sex, within which to give the performance.", "A,B"),
    ]


class TimeUnit(TypedDict, total=False):
    time_unit: Annotated[
        str | None,
        Choice(
            "Unit of time",
            "The unit of these survival times, where their column's name does not show it.",
            "UNIT",
            choices={unit: unit.capitalize() for unit in get_args(TimeUnits.__value__)},
        ),
    ]


class Applying(Reading, Horizon, total=False):
    standardise: Annotated[
        bool,
        Flag(
            "Standardise the markers",
            "Rescale each marker within the new cohort, if it was measured on another scale.",
            default=False,
        ),
    ]
