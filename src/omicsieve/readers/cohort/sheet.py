"""The sample sheet, and how its rows are joined to the samples."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.errors import InputError, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.grid import all_columns, read_grid, where_text
from omicsieve.readers.cells.numbers import is_plain_number
from omicsieve.readers.cells.source import Source
from omicsieve.readers.cohort.repeated_rows import merge_repeats
from omicsieve.readers.formats import read_special_sheet
from omicsieve.readers.table import barcodes, ids
from omicsieve.readers.table.sample_columns import column_texts, distinct_columns, mark_missing
from omicsieve.runtime.arrays import Ints, Objects


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    frame: pd.DataFrame
    written: dict[str, Objects]  # the columns that could be ids, exactly as written
    notes: tuple[str, ...] = ()
    outcome: str | None = None  # the column to use if the user names none


def read_frame(given: Any, what: str) -> tuple[str, pd.DataFrame, tuple[str, ...]]:
    """A small table's name, columns and notes. A file's cells are text as written, "" if empty."""
    if isinstance(given, str | Path):
        source = Source(given)
        what, given = source.title, read_special_sheet(source)
        if given is None:
            grid = read_grid(source, columns=all_columns, ragged=True)
            frame = pd.DataFrame(
                column_texts(grid, np.arange(len(grid.header)), np.arange(len(grid)))
            )
            frame = frame.set_axis(grid.header, axis=1)
            frame = frame.loc[:, (grid.header != "") | (frame != "").any().to_numpy()]
            if len(frame) and frame.shape[1]:  # QIIME 2's directives, such as #q2:types
                frame = frame[~frame.iloc[:, 0].str.startswith("#q2:")].reset_index(drop=True)
            return what, frame, tuple(grid.all_notes)
    try:
        frame = pd.DataFrame(given)
    except ValueError, TypeError:
        raise InputError(f"{what} is not a table. Give a path or a DataFrame.") from None
    if frame.index.names != [None] or not frame.index.equals(pd.RangeIndex(len(frame))):
        unnamed = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=unnamed, allow_duplicates=True)
    return what, frame.set_axis(as_text(frame.columns), axis=1), ()


def read_sheet(given: Any) -> Sheet:
    if isinstance(given, str | Path) and Source(given).suffix == ".cls":
        return _read_cls(Source(given))
    name, frame, notes = read_frame(given, "the sample sheet")
    if frame.empty:
        raise InputError(f"{name} has no rows below its header. Give a row for each sample.")
    frame = distinct_columns(frame, name)
    written = {column: as_text(frame[column]) for column in frame}
    order = sorted(written, key=lambda column: not names.is_named(column, names.SAMPLE))
    could_be_ids = {
        column: written[column]
        for column in order
        if column in (order[0], frame.columns[0]) or _could_be_ids(column, written[column])
    }
    return Sheet(name, mark_missing(frame), could_be_ids, notes)


def _could_be_ids(name: str, texts: Objects) -> bool:
    """Ages and the like would match numbered samples by chance."""
    filled = texts[texts != ""]
    if 2 * len(set(filled)) <= len(filled):
        return False
    named = names.is_named(name, names.SAMPLE, names.ANY_ID, names.PATIENT)
    return named or names.fold(name).endswith("id") or not where_text(filled, is_plain_number).all()


def _read_cls(source: Source) -> Sheet:
    """GenePattern's labels: counts, the class names, then a label or class number per sample."""
    lines = [words for line in source.lines() if (words := line.split())]
    labels = [word for words in lines[2:] for word in words]
    if len(lines) == 3 and lines[0][0].lower() == "#numeric":
        name = " ".join(lines[1]).lstrip("# ")
        return Sheet(source.title, mark_missing(pd.DataFrame({name: labels})), {}, outcome=name)
    if len(lines) < 3 or not lines[1][0].startswith("#") or lines[0][0] != str(len(labels)):
        raise InputError(
            f"{source.name} is not a valid CLS file. It needs three lines: the numbers of samples "
            "and classes, then # and the class names, then one label for each sample."
        )
    labels = _class_names(labels, " ".join(lines[1]).lstrip("#").split(), source.name)
    return Sheet(source.title, pd.DataFrame({"class": labels}), {}, outcome="class")


def _class_names(labels: list[str], classes: list[str], name: str) -> list[str]:
    """GSEA gives the first name to the first label seen, and GenePattern gives it to 0."""
    seen, by_case = list(dict.fromkeys(labels)), {each.casefold(): each for each in classes}
    if all(label.casefold() in by_case for label in seen):
        return [label if label in classes else by_case[label.casefold()] for label in labels]
    if len(seen) != len(classes) and not set(seen) <= set(map(str, range(len(classes)))):
        raise InputError(
            f"{name} names the classes {listing(classes)}, but its labels are {listing(seen)}. "
            "Give one name for each."
        )
    if all(map(str.isdecimal, seen)):
        first = min(map(int, seen)) if len(seen) == len(classes) else 0
        for place, label in enumerate(seen):
            if int(label) != first + place:
                raise InputError(
                    f"{name} is ambiguous: GSEA names the labels in the order in which they "
                    f"appear, so {label} is {classes[place]!r}, but GenePattern names them in "
                    f"numerical order, so {first + place} is {classes[place]!r}. Write the class "
                    "names themselves on line 3, in place of the numbers."
                )
    return [classes[seen.index(label)] for label in labels]


def match_rows(
    sheet: Sheet, spellings: list[Objects], numbered: bool, options: ReadOptions, notes: list[str]
) -> tuple[Sheet, Ints, str | None]:
    """The sheet with its repeated rows merged, each sample's row of it or -1, and the column that
    holds the ids.

    `spellings` are the samples' ids, followed by any other names that they go by.
    """
    count = len(spellings[0])
    choices = [(column, own) for column in sheet.written for own in spellings]
    shared = [
        tuple(ids.overlap(own, [sheet.written[column]], loosely) for loosely in (True, False))
        for column, own in choices
    ]
    if not choices or (numbered and max(shared)[0] < count):
        if len(sheet.frame) != count:
            raise InputError(
                f"{sheet.name} has {len(sheet.frame):,} rows and the data has {count:,} samples, "
                "and there are no ids to join them by. Give one row for each sample, in order."
            )
        notes.append(
            f"{sheet.name} was matched to the samples by position, since there are no ids."
        )
        return sheet, np.arange(count), None
    column, own = choices[shared.index(max(shared))]
    written = sheet.written[column]
    if not max(shared)[0]:
        raise InputError(
            f"The data and {sheet.name} share no sample id. The data has {listing(own, 3)}, and "
            f"the sheet has {listing(written, 3)}. Use the same ids in both, or check "
            f"{option('layout')}."
        )
    if column in own and column not in written and not names.is_id(column):
        raise InputError(f"{sheet.name} starts with the sample {column!r}. Add a header row.")
    keys, written = _paired_barcodes(own, written)
    distinct = np.flatnonzero((written != "") & ~pd.Index(written, dtype=object).duplicated())
    places = ids.pair(keys, written[distinct], "the data", sheet.name)
    in_use = pd.Index(written, dtype=object).isin(written[distinct[places[places >= 0]]])
    if in_use.sum() > in_use[distinct].sum():
        frame = merge_repeats(
            sheet.frame, np.where(in_use, written, ""), column, sheet.name, options, notes
        )
        sheet = replace(sheet, frame=frame)
    if keys is own:
        notes += ids.spelling_notes(own, written[distinct], places)
    elif (places >= 0).any():
        first = int((places >= 0).argmax())
        notes.append(
            f"Barcodes were paired by the part that both files have: {own[first]!r} with "
            f"{sheet.written[column][distinct[places[first]]]!r}."
        )
    if len(unused := np.delete(written[distinct], places[places >= 0])):
        notes.append(
            f"In the sample sheet but not in the data ({len(unused):,}): {listing(unused)}."
        )
    return sheet, np.where(places < 0, -1, distinct[places]), column


def _paired_barcodes(own: Objects, written: Objects) -> tuple[Objects, Objects]:
    """Both cut to the shorter kind, if more then pair. A patient's row serves all their samples."""
    ours, theirs = barcodes.depth(own), barcodes.depth(written)
    if ours is None or theirs is None:
        return own, written
    shortest = min(ours, theirs)
    depths = range(shortest, min(shortest, barcodes.SAMPLE) - 1, -1)
    ways = [
        (own, written),
        *([barcodes.shortened(side, to) for side in (own, written)] for to in depths),
    ]
    keys, others = max(ways, key=lambda way: pd.Index(way[0], dtype=object).isin(way[1]).sum())
    return keys, others
