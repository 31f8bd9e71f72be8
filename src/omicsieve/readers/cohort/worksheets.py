"""In a workbook, tells the worksheet of measurements from the one about the samples."""

import copy
import filecmp
from collections.abc import Sequence
from os import PathLike
from typing import Any

from omicsieve.data.features import objects
from omicsieve.errors import InputError, errors_about, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.numbers import looks_numeric
from omicsieve.readers.cells.source import Source
from omicsieve.readers.table import annotation_names, ids
from omicsieve.runtime.arrays import Objects

_MOST_OTHER_NUMBERS = 10  # columns of a sample sheet that have no clinical or technical name
_ID_COLUMNS = 5


def assign_worksheets(
    sources: Sequence[Any], options: ReadOptions, notes: list[str]
) -> tuple[Sequence[Any], ReadOptions]:
    """Names the worksheets that the user did not, so that none is both data and sample sheet."""
    given = sources[0] if len(sources) == 1 else None
    given = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    with errors_about("data"):
        if (data := _workbook(given)) is None:
            return sources, options
        tables = _tables(data)
    with errors_about("samples"):
        sheet = _workbook(options.samples)
        if sheet is not None and not filecmp.cmp(sheet.path, data.path, shallow=False):
            sheet = None  # Only the data's workbook, or a copy of it, has its worksheets.
        stated = sheet.worksheet.sheet.name if sheet and sheet.worksheet else None
    if len(tables) < 2:
        if sheet is not None and stated in tables:
            notes.append(f"{data.title} has one table, which was read as the data alone.")
            options = copy.replace(options, samples=None)
        return sources, options
    own, about = data.worksheet_name, sheet.worksheet_name if sheet else None
    if own is None:
        first, *later = (name for name in tables if name != about)
        own = next((name for name in later if _describes(tables[first], tables[name])), first)
    if about is None and own in tables and (sheet is not None or options.samples is None):
        lacking = _lacks(tables[own], options.roles)
        others = [name for name in tables if name != own and _describes(tables[name], tables[own])]
        others.sort(key=lambda name: len(_lacks(tables[name], options.roles)))
        is_needed = sheet is not None or lacking or not options.roles
        about = others[0] if others and is_needed else None
    if sheet is not None and (about or stated) == own:
        raise InputError(
            f"The worksheet {own!r} of {data.name} cannot be both the data and the sample sheet. "
            f"Name two of {listing(tables, 10)}, as in {data.file_name}#NAME, or leave out "
            f"{option('samples')}.",
            about="samples",
        )
    if about is not None:
        options = copy.replace(options, samples=f"{data.path}#{about}")
    if data.worksheet_name is None or (about and not (sheet and sheet.worksheet_name)):
        role = f", and {about!r} as the sample sheet" if about else ""
        notes.append(
            f"Of the worksheets {listing(tables)}, {own!r} was read{' as the data' * bool(role)}"
            f"{role}. Name another as {data.file_name}#NAME."
        )
    return [f"{data.path}#{own}"], options


def _workbook(given: object) -> Source | None:
    if not isinstance(given, str | PathLike):
        return None
    try:
        source = Source(str(given))
    except InputError:  # It may be NAME=FILE. A missing file is reported when it is read.
        return None
    return source if source.worksheet is not None else None


def _tables(book: Source) -> dict[str, Source]:
    """The visible worksheets that hold a table."""
    shown = book.worksheet.shown if book.worksheet else ()
    if len(shown) < 2:
        return dict.fromkeys(shown, book)
    tables = {}
    for name in shown:
        try:
            source = Source(f"{book.path}#{name}")
            if len(source.header.names) > 1:
                tables[name] = source
        except InputError:  # an empty one
            continue
    return tables


def _leading_columns(table: Source) -> list[Objects]:
    rows = [[*cells, *[""] * _ID_COLUMNS] for line, cells in table.head if line > table.header.line]
    return [objects(row[j] for row in rows) for j in range(_ID_COLUMNS)]


def _lacks(table: Source, roles: Sequence[str]) -> list[str]:
    labels = [*table.header.names, *_leading_columns(table)[0]]
    return [role for role in roles if not names.spelt(role, labels)]


def _describes(sheet: Source, data: Source) -> bool:
    """Whether `sheet` has few numbers, and a row for each sample of `data`, which has more."""
    header = sheet.header.names
    rows = [cells for line, cells in sheet.head if line > sheet.header.line]
    numeric = [
        name
        for j, name in enumerate(header)
        if j and any(j < len(row) and looks_numeric(row[j]) for row in rows[:5])
    ]
    others = [
        name
        for name in numeric
        if not (annotation_names.is_clinical(name) or annotation_names.is_technical(name))
    ]
    if len(others) >= _MOST_OTHER_NUMBERS or not rows:
        return False
    across = objects(data.header.names[1:])
    down = objects(record.cells[data.header.first_column] for record in data.records())
    own = [column for column in _leading_columns(sheet) if len(set(column)) > len(column) / 2]
    for samples, features in ((across, len(down) - 1), (down, len(across))):
        shared = ids.overlap(samples, own, True) if own else 0
        if 2 * shared > min(len(rows), len(samples)) and features > len(others):
            # Two panels of the same samples describe each other, unless one has labels.
            return len(others) < len(header) - 1 and (samples is across or features > len(header))
    return False
