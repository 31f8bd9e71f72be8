"""NanoString's nCounter: a table of probes by code class, and the RCC file of each lane."""

import re
from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd

from omicsieve.data.features import objects
from omicsieve.errors import InputError, counted, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells import names
from omicsieve.readers.cells.delimited import Record
from omicsieve.readers.cells.grid import read_grid, where_text
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format, sample_files
from omicsieve.readers.formats.sample_files import Column
from omicsieve.readers.table.by_columns import read_family, sample_columns
from omicsieve.readers.table.column_roles import text_columns
from omicsieve.readers.table.feature_names import Naming
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.readers.table.sample_columns import mark_missing
from omicsieve.runtime.arrays import Bools, Objects

_CLASS, _NAME = ("codeclass", "classname"), ("name", "probename", "genename")
_CONTROL = re.compile(
    r"positive|negative|ligation|spike|binding|purification|reserved|message", re.I
)
_ATTRIBUTES = ("CartridgeID", "ScannerID", "FovCount", "FovCounted", "BindingDensity", "Date")
_SECTION = re.compile(r"^<(\w+)>,*$(.*?)^</\1>", re.MULTILINE | re.DOTALL)
_PLEX_SET = re.compile(r"Endogenous\ds")


def _header(source: Source) -> Record | None:
    for record in source.head:
        folded = set(map(names.fold, record.cells[:12]))
        if folded.intersection(_CLASS) and folded.intersection(_NAME):
            return record
    return None


def _lanes(source: Source) -> list[Source]:
    if source.path.is_dir():
        files = sample_files.files_of(source, (".rcc", ""))
        return [file for file in files if ".rcc" in file.file_name.lower()]
    return [source] if source.head[0].cells[0] == "<Header>" else []


def _claims(source: Source, options: ReadOptions) -> bool:
    return bool(_lanes(source)) or _header(source) is not None


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    lanes, header = _lanes(source), _header(source)
    table = (
        _read_table(source, header, options)
        if header and not lanes
        else _read_lanes(source, lanes, options)
    )
    values = table.block.storage
    is_raw = not ((values % 1 > 0) | (values < 0)).any()
    return replace(table, block=replace(table.block, assay="counts" if is_raw else None))


def _probes(classes: Objects, written: Objects, name: str) -> tuple[Objects, Bools, str]:
    """The probes' names, which of them measure the sample, and a note on the others."""
    if any(map(_PLEX_SET.fullmatch, set(classes))):
        raise InputError(
            f"{name} is from a PlexSet run, with eight samples in a lane. Export the table of "
            "counts from nSolver, and give that."
        )
    is_control = where_text(classes, lambda text: bool(_CONTROL.match(text)))
    if is_control.all():
        raise InputError(f"{name} has no probes but controls. Give the whole table.")
    kinds = listing(pd.unique(classes[is_control]), 10)
    note = f"{counted(int(is_control.sum()), 'control probe')} left out: the classes {kinds}."
    # The name of a miRNA's probe ends in a bar and its background factor.
    probes = objects(re.sub(r"\|[\d.]+$", "", text) for text in written)
    return probes, ~is_control, note if is_control.any() else ""


def _read_table(source: Source, header: Record, options: ReadOptions) -> ParsedTable:
    above = {names.fold(row[0]): row for line, row in source.head if line < header.line}
    # nSolver and the RCC collector name the samples in a row further up.
    named = above.get("filename") or above.get("sampleid") or []
    cells = [*header.cells, *[""] * len(named)][: max(len(header.cells), len(named))]
    cells = [cell or (named[j] if 0 < j < len(named) else "") for j, cell in enumerate(cells)]
    grid = read_grid(source, Header(cells, header.line))
    folded = [names.fold(name) for name in grid.header]
    classes, written = (
        next(j for j, own in enumerate(folded) if own in k) for k in (_CLASS, _NAME)
    )
    probes, kept, note = _probes(grid.text(classes), grid.text(written), grid.name)
    is_text = text_columns(grid, grid.non_numeric_cells(), np.arange(len(grid)))
    used = np.setdiff1d(np.flatnonzero(grid.header != ""), [classes, written])
    family, notes = sample_columns(grid, used, is_text, options)
    grid = replace(grid, notes=(*grid.notes, *notes))
    table = read_family(grid, family, Naming(probes, None, note), options, np.flatnonzero(kept))
    return replace(table, format="a NanoString table")


def _read_lane(file: Source) -> tuple[Column, dict[str, str], str]:
    sections = {name: text.strip() for name, text in _SECTION.findall("".join(file.lines()))}
    try:
        codes = pd.read_csv(StringIO(sections["Code_Summary"]), keep_default_na=False, dtype=str)
        classes, written = (codes[name].to_numpy(object) for name in ("CodeClass", "Name"))
        counts = codes["Count"].to_numpy(object).astype(np.float64)
    except KeyError, ValueError:
        raise InputError(
            f"{file.name} is not a whole RCC file: it needs a <Code_Summary> with each probe's "
            "CodeClass, Name and Count. Copy it again."
        ) from None
    probes, kept, note = _probes(classes, written, file.name)
    # The sample's ID comes last, and so replaces the lane's.
    lines = "\n".join(sections.get(f"{part}_Attributes", "") for part in ("Lane", "Sample"))
    pairs = (line.partition(",") for line in lines.splitlines())
    attributes = {name: value.strip(" ,") for name, _, value in pairs}
    return Column(probes[kept], counts[kept]), attributes, note


def _read_lanes(source: Source, files: list[Source], options: ReadOptions) -> ParsedTable:
    columns, attributes, notes = zip(*map(_read_lane, files), strict=True)
    table = sample_files.table_of(
        source,
        files,
        sample_files.stacked(files, columns),
        None,
        options,
        "NanoString RCC counts",
        lambda name: name,
    )
    samples = pd.DataFrame(list(attributes), dtype=object).fillna("")
    table = table.with_samples(mark_missing(samples.filter(_ATTRIBUTES)))
    own = samples["ID"].to_numpy(object) if "ID" in samples else objects(())
    aliases = (own,) if len(set(own) - {""}) == len(files) else ()
    notes = (*table.notes, *filter(None, notes[:1]))
    return replace(table, aliases=(*table.aliases, *aliases), notes=notes)


FORMAT = Format(_claims, _read, by_content=True, takes_folders=True)
