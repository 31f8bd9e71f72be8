"""Finds the row of column names, below whatever titles and comments."""

from collections.abc import Sequence
from typing import NamedTuple

from omicsieve.readers.cells import names
from omicsieve.readers.cells.delimited import Record
from omicsieve.readers.cells.numbers import looks_numeric
from omicsieve.runtime.spreadsheet import unescape

_COLUMNS_SEEN = 200


class Header(NamedTuple):
    names: list[str]
    line: int  # the rows start on the next one
    first_column: int = 0  # those before it are empty
    titles: int = 0  # how many rows above it hold something


def find_header(head: Sequence[Record]) -> Header:
    rows = [record.cells[:_COLUMNS_SEEN] for record in head]
    at = _after_comments(rows)
    filled = [len(record.cells) - record.cells.count("") for record in head]
    fullest = sorted(filled[at:])[-2:][0]
    at = next(i for i in range(at, len(rows)) if filled[i] >= min(0.6 * fullest, fullest - 1))
    while at + 2 < len(rows) and _is_title(head, rows, filled, at):
        at += 1
    cells, below = list(map(unescape, head[at].cells)), [record.cells for record in head[at + 1 :]]
    longer = [row for row in below if len(row) == len(cells) + 1]
    if cells[0] and 2 * len(longer) > len(below) and any(row[-1] for row in longer):
        cells.insert(0, "")  # R leaves out the name above the row names.
    first = min(next(j for j, cell in enumerate(row) if cell) for row in [head[at].cells, *below])
    return Header(cells, head[at].line, first, at)


def _after_comments(rows: list[list[str]]) -> int:
    """A header may start with # too, as in #SampleID, if no other header follows."""
    count = next((i for i, row in enumerate(rows) if not row[0].startswith("#")), len(rows))
    if count == len(rows):
        return 0
    width = max(j + 1 for j, cell in enumerate(rows[count]) if cell or not j)
    wide = [
        i
        for i, row in enumerate(rows[:count])
        if all(row[1:width])
        and len(row) >= max(width, 2)
        and (not row[0].startswith("# ") or names.is_id(row[0]))
    ]
    if wide and rows[count - 1][0].startswith("#q2:"):  # QIIME 2's directives follow its header
        return wide[0]
    return wide[0] if wide and not _names_columns(rows, count) else count


def _names_columns(rows: list[list[str]], at: int) -> bool:
    """Whether a row is distinct words, above numbers or starting with the name of an id."""
    words = [cell for cell in rows[at] if cell]
    if len(set(words)) < len(words):
        return False
    if names.is_id(words[0]):
        return True
    numbers_below = any(looks_numeric(cell) for row in rows[at + 1 : at + 3] for cell in row[1:])
    return numbers_below and not any(map(looks_numeric, words))


def _is_title(head: Sequence[Record], rows: list[list[str]], filled: list[int], at: int) -> bool:
    """For a row that is nearly as full as the table, which happens above a narrow one."""
    first = next((cell for cell in rows[at] if cell), "")
    if filled[at] == 1 and filled[at + 1] == 1 and max(filled[at + 2 :]) > 1:
        return True
    if not any(rows[at + 1]) or names.is_id(first) or filled[at] > filled[at + 1] + 1:
        return False
    if 2 * len(set(rows[at]) - {""}) <= filled[at] > 3 and _names_columns(rows, at + 1):
        return True  # Groups, written above their samples.
    if names.is_named(rows[at + 1][0], names.SAMPLE, names.FEATURE):
        return bool(rows[at][0])
    if filled[at] == 1 and rows[at][0] and (" " in first or head[at + 1].line > head[at].line + 1):
        return filled[at + 1] > 1
    shorter = filled[at] < len(head[at + 1].cells) and bool(rows[at][0])
    return shorter and _names_columns(rows, at + 1)
