"""The estimates of salmon, kallisto and RSEM: one sample's file, or a folder of them."""

import re
from dataclasses import replace
from typing import NamedTuple

from omicsieve.data.features import objects
from omicsieve.errors import option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells.grid import read_grid
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format, sample_files
from omicsieve.readers.formats.sample_files import Column
from omicsieve.readers.table import families
from omicsieve.readers.table.genes import summed_to_genes
from omicsieve.readers.table.parsed import ParsedTable


class _Program(NamedTuple):
    name: str
    header: str  # how it starts
    quantities: tuple[str, ...]  # the counts first
    has_genes: bool = False


_RSEM = ("expected_count", "TPM", "FPKM")
_PROGRAMS = (
    _Program("RSEM", "gene_id\ttranscript_id(s)\tlength\teffective_length", _RSEM, has_genes=True),
    _Program("RSEM", "transcript_id\tgene_id\tlength\teffective_length", _RSEM),
    _Program("salmon", "Name\tLength\tEffectiveLength\tTPM\tNumReads", ("NumReads", "TPM")),
    _Program("kallisto", "target_id\tlength\teff_length\test_counts\ttpm", ("est_counts", "tpm")),
)
_SUFFIXES = (".sf", ".results", ".tsv", ".txt")
_OWN_TEXT = re.compile(
    r"[._-]?(quant(\.genes)?|abundance|(rsem\.)?(genes|isoforms))?(\.sf|\.results)?$"
)


def _files(source: Source, options: ReadOptions) -> tuple[_Program, list[Source]] | None:
    """RSEM and salmon may write both genes and transcripts. A map is for transcripts."""
    candidates = sample_files.files_of(source, _SUFFIXES)
    for program in _PROGRAMS[:: 1 if options.gene_map is None else -1]:
        start = re.compile(re.escape(program.header))
        files = [file for file in candidates if sample_files.starts_like(file, start, source)]
        of_genes = [file for file in files if "genes.sf" in file.file_name]
        if of_genes and (options.gene_map is None or of_genes == files):
            return program._replace(has_genes=True), of_genes
        if files:
            return program, [file for file in files if file not in of_genes]
    return None


def _claims(source: Source, options: ReadOptions) -> bool:
    return _files(source, options) is not None


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    program, files = _files(source, options) or (_PROGRAMS[0], [source])
    counts = program.quantities[0]
    quantity = families.named_quantity(options.quantity or counts, program.quantities, source.name)
    first = read_grid(files[0])

    def column(file: Source) -> Column:
        grid = first if file is files[0] else read_grid(file)
        return sample_files.column_of(grid, [list(grid.header).index(quantity)])

    names, values = sample_files.stacked(files, map(column, files))
    # GENCODE's sequences are named transcript|gene|...|transcript name|symbol|length|type|.
    fields = [name.split("|") for name in names]
    is_gencode = all(len(own) > 6 and own[1].startswith("ENS") for own in fields)
    names = objects(own[0] for own in fields) if is_gencode else names
    table = sample_files.table_of(
        source,
        files,
        Column(names, values[:, :, 0]),
        objects(own[5] for own in fields) if is_gencode else None,
        options,
        f"{program.name} estimates, from the column {quantity!r}",
        lambda name: _OWN_TEXT.sub("", name, count=1),
    )
    table = replace(
        table, block=replace(table.block, assay="counts" if quantity == counts else None)
    )
    if program.has_genes or options.gene_map is not None:
        return table
    if is_gencode or first.header[1] == "gene_id":
        genes = objects(own[1] for own in fields) if is_gencode else first.text(1)
        return summed_to_genes(table, genes, table.block.features.detail("symbol"))
    note = f"The features are transcripts. To sum them to genes, add {option('gene_map')}."
    return replace(table, notes=(*table.notes, note))


FORMAT = Format(_claims, _read, by_content=True, takes_folders=True)
