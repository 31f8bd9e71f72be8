"""featureCounts and HTSeq: one table of read counts, or a folder of them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from omicsieve.data.features import objects
from omicsieve.errors import InputError, counted, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.cells import names
from omicsieve.readers.cells.grid import read_grid
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.table import ids
from omicsieve.readers.table.measurements import features_in_rows
from omicsieve.readers.table.parsed import ParsedTable

_FEATURECOUNTS = ["geneid", "chr", "start", "end", "strand", "length"]
_FRACTION = re.compile(r"\d+\.\d+")
_TEXT_SUFFIXES = ("", ".txt", ".tsv", ".csv", ".tab", ".out", ".count", ".counts", ".htseq")


def _is_featurecounts(source: Source) -> bool:
    return any(list(map(names.fold, cells[:6])) == _FEATURECOUNTS for _, cells in source.head[:5])


def _is_headless(source: Source) -> bool:
    """Whether even the first line is a gene and its counts."""
    first = source.head[0].cells
    named = not first[0] or names.is_named(first[0], names.FEATURE, names.ANY_ID, names.SAMPLE)
    counts = all(len(cells) == len(first) > 1 and cells[-1].isdecimal() for _, cells in source.head)
    are_masses = any(_FRACTION.fullmatch(cells[0]) for _, cells in source.head)
    return counts and not named and not are_masses


def _count_files(folder: Source, options: ReadOptions) -> list[Source]:
    sheet = Path(options.samples).resolve() if isinstance(options.samples, str | Path) else None
    texts = (f for f in folder.files if f.suffix in _TEXT_SUFFIXES and f.path.resolve() != sheet)
    found = [file for file in texts if _is_featurecounts(file) or _is_headless(file)]
    # The GDC's older downloads have a folder for each file.
    return found or [
        f for own in folder.folders for f in own.files if ".htseq.count" in f.file_name
    ]


def _claims(source: Source, options: ReadOptions) -> bool:
    if source.path.is_dir():
        return bool(_count_files(source, options))
    if _is_featurecounts(source):
        return True
    summaries = ("__no_feature", "no_feature")
    return _is_headless(source) and any(line.startswith(summaries) for line in source.lines())


def _read_one(source: Source, options: ReadOptions) -> ParsedTable:
    if _is_featurecounts(source):
        kind, header, first = "featureCounts", source.header, len(_FEATURECOUNTS)
    else:
        width = len(source.head[0].cells)
        numeric = [all(cells[j].isdecimal() for _, cells in source.head) for j in range(width)]
        first = max(j + 1 for j in range(width) if j == 0 or not numeric[j])
        stem = ids.file_sample(source.file_name)
        samples = [f"{stem}_{n + 1}" for n in range(width - first)] if width > first + 1 else [stem]
        kind, header = "HTSeq", Header(["gene", *["gene_name"] * (first - 1), *samples], 0)
    grid = read_grid(source, header._replace(titles=0))
    extra = [j for j, name in enumerate(grid.header) if names.is_named(name, names.ANNOTATION)]
    symbols = [j for j in extra[1:] if names.is_named(grid.header[j], names.SYMBOL)]
    columns = np.setdiff1d(np.flatnonzero(grid.header != ""), [*range(first), *extra])
    symbol_texts = grid.text(symbols[0]) if symbols else None
    table = features_in_rows(grid, grid.text(0), columns, options, symbol_texts)
    table = replace(table, format=f"{kind} output", block=replace(table.block, assay="counts"))
    return table.named_by_files()


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    if not source.path.is_dir():
        return _read_one(source, options)
    files = _count_files(source, options)
    first = _read_one(files[0], options)
    features = first.block.features
    limits.check_cells(source.name, len(files) * len(features))
    parts, sample_ids, file_names = [], list[str](), []
    for file in files:
        table = first if file is files[0] else _read_one(file, options)
        own = table.block.features
        columns = np.arange(len(own))
        if not np.array_equal(own.ids, features.ids):
            columns = own.positions(features.ids)
        if len(own) != len(features) or (columns < 0).any():
            raise InputError(
                f"{file.name} and {files[0].name} do not count the same genes: "
                f"{listing(sorted(set(own.ids) ^ set(features.ids)))} are in only one. Count "
                "every sample against one annotation."
            )
        parts.append(table.block.storage.take(columns, axis=1))
        sample_ids += list(table.sample_ids)
        file_names += [file.file_name] * len(table.sample_ids)
    if not pd.Index(sample_ids).is_unique and len(sample_ids) == len(files):
        sample_ids = [ids.file_sample(name) for name in file_names]
    others = [file.file_name for file in source.files if file not in files]
    return ParsedTable(
        replace(first.block, storage=np.vstack(parts)),
        objects(sample_ids),
        f"{counted(len(files), 'file')} of {first.format}",
        aliases=(objects(file_names),) if len(sample_ids) == len(files) else (),
        notes=(*first.notes, *([f"Not counts, and skipped: {listing(others)}."] if others else [])),
    )


FORMAT = Format(_claims, _read, by_content=True, takes_folders=True, is_vague=True)
