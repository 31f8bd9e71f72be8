"""STAR's ReadsPerGene.out.tab, and the GDC's gene counts, which add symbols and TPM to it."""

import re
from dataclasses import replace

import numpy as np

from omicsieve.errors import InputError, listing, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells.grid import Grid, read_grid
from omicsieve.readers.cells.header import Header
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format, sample_files
from omicsieve.readers.formats.sample_files import Column
from omicsieve.readers.table import families
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Floats

_STRANDS = ("unstranded", "stranded_first", "stranded_second")
_SUFFIXES = (".tab", ".tsv", ".txt", ".csv")
_OWN_TEXT = re.compile(r"[._-]?(ReadsPerGene.*|rna_seq\.(augmented_)?star_gene_counts.*)$")
_START = re.compile(
    r"N_unmapped(\t\d+)\1\1$|(gene_id\tgene_name\tgene_type|#gene)\tunstranded\tstranded_first\t"
)
_SUMMARIES = 4
_ONE_STRAND = 0.8  # the share of reads on one strand above which a library is stranded


def _files(source: Source) -> list[Source]:
    files = sample_files.files_of(source, _SUFFIXES)
    return [file for file in files if sample_files.starts_like(file, _START, source)]


def _claims(source: Source, options: ReadOptions) -> bool:
    return bool(_files(source))


def _grid(file: Source) -> Grid:
    headers = (Header(cells, line) for line, cells in file.head[:3] if _STRANDS[0] in cells)
    header = next(headers, Header(["gene_id", *_STRANDS], 0))
    return read_grid(file, header, ragged=True)


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    files = _files(source)
    first = _grid(files[0])
    labels = list(first.header[list(first.header).index(_STRANDS[0]) :])
    wanted = list(_STRANDS)
    if options.quantity is not None:
        wanted = [families.named_quantity(options.quantity, labels, source.name)]

    def column(file: Source) -> Column:
        grid = first if file is files[0] else _grid(file)
        if lacking := set(wanted).difference(grid.header):
            raise InputError(f"{grid.name} has no {listing(lacking)}. Give files of one kind.")
        places = [list(grid.header).index(name) for name in wanted]
        return sample_files.column_of(grid, places, slice(_SUMMARIES, None))

    genes, values = sample_files.stacked(files, map(column, files))
    chosen, why = _strand(values) if len(wanted) > 1 else (0, "")
    symbols = first.text(1)[_SUMMARIES:] if first.header[1] == "gene_name" else None
    what = f"{'STAR' if symbols is None else 'GDC'} gene counts, from the column {wanted[chosen]!r}"
    table = sample_files.table_of(
        source,
        files,
        Column(genes, values[:, :, chosen]),
        symbols,
        options,
        what,
        lambda name: _OWN_TEXT.sub("", name),
    )
    block = replace(table.block, assay="counts" if wanted[chosen] in _STRANDS else None)
    return replace(table, block=block, notes=(*table.notes, *filter(None, [why])))


def _strand(counts: Floats) -> tuple[int, str]:
    """The column that suits every library, and a note on why."""
    _, first, second = counts.sum(axis=1).T
    share = (first / np.maximum(first + second, 1))[first + second > 0]
    kinds = set(np.select([share > _ONE_STRAND, share < 1 - _ONE_STRAND], [1, 2], 0).tolist())
    chosen = min(kinds) if len(kinds) == 1 else 0
    if not kinds:
        return chosen, ""
    spread = " to ".join(dict.fromkeys(f"{own:.0%}" for own in (share.min(), share.max())))
    mixed = "The libraries differ in strandedness: " if len(kinds) > 1 else ""
    return chosen, (
        f"{mixed}{spread} of a sample's reads are on the first strand, so the column "
        f"{_STRANDS[chosen]!r} was read. {option('quantity')} picks another."
    )


FORMAT = Format(_claims, _read, by_content=True, takes_folders=True)
