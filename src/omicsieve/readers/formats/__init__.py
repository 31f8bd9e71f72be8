"""One module per file format. Each defines `FORMAT`, and is found without being listed."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

import pandas as pd

from omicsieve.errors import InputError, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells.grid import Grid
from omicsieve.readers.cells.source import Source
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.plain import read_plain


@dataclass(frozen=True)
class Format:
    """`read` returns a ParsedTable, or a Grid if the format leaves the orientation open.

    Formats that go by a file's name or by an option are asked first, so that those which look at
    `source.head` (`by_content`) never see a binary file.
    """

    claims: Callable[[Source, ReadOptions], bool]
    read: Callable[[Source, ReadOptions], ParsedTable | Grid]
    by_content: bool = False
    takes_folders: bool = False
    is_vague: bool = False  # Its files are bare columns of numbers, so it is asked last.
    # For a format that can also serve as a sample sheet or an annotation.
    read_samples: Callable[[Source], pd.DataFrame] | None = None


@cache
def _formats() -> list[Format]:
    modules = (
        import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    formats = [module.FORMAT for module in modules if hasattr(module, "FORMAT")]
    return sorted(formats, key=lambda format: (format.by_content, format.is_vague))


def read_special_sheet(source: Source) -> pd.DataFrame | None:
    """The columns of a sheet that is not a plain table."""
    for format in _formats():
        if format.read_samples is not None and format.claims(source, ReadOptions()):
            return format.read_samples(source)
    return None


def has_own_container(source: Source) -> bool:
    """Whether its name shows a format, whose features are not simply cells of a table."""
    named = (format for format in _formats() if not format.by_content)
    return source.path.is_dir() or any(format.claims(source, ReadOptions()) for format in named)


def format_of(source: Source, options: ReadOptions | None = None) -> Format | None:
    """None for a plain table."""
    possible = (one for one in _formats() if one.takes_folders or not source.path.is_dir())
    return next((one for one in possible if one.claims(source, options or ReadOptions())), None)


def read_file(source: Source, options: ReadOptions) -> ParsedTable | Grid:
    if (format := format_of(source, options)) is not None:
        return format.read(source, options)
    if uses := {".cls": ["samples"], ".gmt": ["keep", "drop"]}.get(source.suffix):
        advice = " or ".join(map(option, uses))
        raise InputError(f"{source.name} holds no measurements. Give it as {advice}.")
    if source.path.is_dir():
        held = listing(file.file_name for file in source.files) or "no file"
        raise InputError(
            f"The folder {source.name} holds {held}. Name the table itself, or a folder of "
            "counts (featureCounts, HTSeq, STAR, GDC, salmon, kallisto, RSEM or RCC), or of "
            "spectra (if they are text, with "
            f"{option('assay', 'spectra')})."
        )
    return read_plain(source, options)
