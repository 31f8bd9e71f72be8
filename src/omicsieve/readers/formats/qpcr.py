"""qPCR results with a row for each well, as QuantStudio, SDS and CFX export them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.data.block import Block
from omicsieve.data.censoring import NOT_DETECTED, with_censoring
from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.data.features import Features
from omicsieve.errors import InputError, counted, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells import delimited, names
from omicsieve.readers.cells.grid import Grid, read_grid, where_text
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.numbers import are_not_measured, censored_ends
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import sheet_columns
from omicsieve.runtime.arrays import Ints
from omicsieve.steps.censored import CYCLES

_SAMPLE = re.compile(r"sample(name|id)?$")
_TARGET = re.compile(r"(target|detector|gene|assay|primer)(name|id)?$")
_CYCLE = re.compile(r"c(t|т|q|rt)(value)?$")  # StepOne writes a Cyrillic т.
_TASK = re.compile(r"task|content$")
_NO_SAMPLE = re.compile(r"(?i)ntc|nrt|std|standard|(pos|neg)(itive|ative)?.?(ctrl|control)|blank")
_LONGEST_HEADER = 2000


class _Layout(NamedTuple):
    source: Source
    header: Header
    delimiter: str | None
    sample: int
    target: int
    cycle: int


def _column(header: Sequence[str], kind: re.Pattern[str]) -> int | None:
    return next((j for j, name in enumerate(header) if names.is_named(name, kind)), None)


def _possible_headers(source: Source) -> Iterator[tuple[int, list[str], str | None]]:
    """With their lines and delimiters. The run's settings above them show no delimiter."""
    if source.worksheet is not None:
        yield from ((line, cells, None) for line, cells in source.head)
        return
    has_sections = source.head[0].cells[0].startswith("* ")
    for number, line in enumerate(islice(source.lines(), None if has_sections else 100), 1):
        if len(line) > _LONGEST_HEADER:
            return
        if "sample" in line.lower():
            delimiter = max("\t;,", key=line.count)
            yield number, [cell.strip().strip('"') for cell in line.split(delimiter)], delimiter


def _layout(source: Source) -> _Layout | None:
    for line, cells, delimiter in _possible_headers(source):
        if (sample := _column(cells, _SAMPLE)) is None:
            continue
        if (target := _column(cells, _TARGET)) is None:
            continue
        if (cycle := _column(cells, _CYCLE)) is not None:
            return _Layout(source, Header(cells, line), delimiter, sample, target, cycle)
        if source.worksheet is not None and source.stem != "Results" and "Well" in cells:
            with suppress(InputError):  # QuantStudio's workbook starts with the plate's setup.
                return _layout(Source(f"{source.path}#Results"))
    return None


def _results(layout: _Layout, options: ReadOptions) -> Grid:
    """Down to the next section, such as [Melt Curve Raw Data]."""
    source, header, chunks = layout.source, layout.header, None
    if layout.delimiter is not None:
        source.delimiter = layout.delimiter
        lines = takewhile(lambda line: line[:1] != "[", islice(source.lines(), header.line, None))
        chunks = delimited.chunks(lines, layout.delimiter, source.name, header.line)
    is_text = names.about_samples(header.names, options.roles)
    is_text[[layout.sample, layout.target]] = True
    return read_grid(
        source, header, columns=lambda _: is_text, ragged=True, long=True, chunks=chunks
    )


def _wells_in_use(grid: Grid, layout: _Layout, notes: list[str]) -> Ints:
    samples = grid.text(layout.sample)
    named = (samples != "") & (grid.text(layout.target) != "")
    unused = np.zeros(len(grid), np.bool_)
    if (task := _column(layout.header.names, _TASK)) is not None:
        unused |= where_text(grid.text(task), lambda text: bool(_NO_SAMPLE.match(text)))
    for j in np.flatnonzero(grid.header == "Omit").tolist():
        unused |= where_text(grid.text(j), lambda text: text.lower() == "true")
    if count := int((named & unused).sum()):
        notes.append(f"{counted(count, 'well')} of controls, standards or marked Omit left out.")
    if not (named & ~unused).any():
        raise InputError(f"{grid.name} has no well with a sample and a target. Name them.")
    return np.flatnonzero(named & ~unused)


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    layout = _layout(source)
    assert layout is not None

    notes: list[str] = []
    grid = _results(layout, options)
    rows = _wells_in_use(grid, layout, notes)
    cells = grid.non_numeric_cells()
    words = pd.unique(cells.texts[(cells.columns == layout.cycle) & np.isin(cells.rows, rows)])
    if (wrong := ~are_not_measured(words) & ~np.logical_or(*censored_ends(words))).any():
        raise InputError(
            f"In {source.name}, {grid.header[layout.cycle]!r} holds {listing(words[wrong])}. Give "
            "a number there, or Undetermined."
        )
    sample, sample_ids = pd.factorize(grid.text(layout.sample)[rows])
    target, targets = pd.factorize(grid.text(layout.target)[rows])
    limits.check_cells(source.name, (size := len(sample_ids) * len(targets)), 16)
    # CFX leaves a well without a signal empty, or gives it 0.
    cycles, cell = grid.values[rows, layout.cycle], sample * len(targets) + target
    signal = (cycles > 0) & (cycles < CYCLES)
    wells, detected = (np.bincount(own, minlength=size) for own in (cell, cell[signal]))
    values = np.bincount(cell[signal], cycles[signal], size) / np.maximum(detected, 1)
    values[2 * detected < wells], values[wells == 0] = NOT_DETECTED, np.nan
    if wells.max() > 1:
        notes.append(
            "Replicate wells were averaged. A target with a signal in under half of a sample's "
            "wells counts as not detected."
        )
    values = values.reshape(len(sample_ids), -1)
    block = Block(DEFAULT_BLOCK, values, with_censoring(Features(targets), values), "qpcr")
    table = ParsedTable(block, sample_ids, "qPCR results by well", notes=tuple(notes))
    first = rows[np.unique(sample, return_index=True)[1]]
    about = [
        j
        for j in np.flatnonzero(names.about_samples(grid.header, options.roles)).tolist()
        if j != layout.sample and ((texts := grid.text(j))[rows] == texts[first][sample]).all()
    ]
    return replace(table, samples=sheet_columns(grid, np.array(about, np.int64), first))


FORMAT = Format(lambda source, _: _layout(source) is not None, _read, by_content=True)
