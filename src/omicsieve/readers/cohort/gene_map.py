"""The file that gives each transcript its gene."""

import re
from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.assays.base import assay_of
from omicsieve.data.features import objects
from omicsieve.errors import InputError, listing, option
from omicsieve.readers.cells import names
from omicsieve.readers.cells.frames import as_text
from omicsieve.readers.cells.source import Source
from omicsieve.readers.cohort.sheet import read_frame
from omicsieve.readers.table.genes import summed_to_genes
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Ints, Objects

_VERSION = re.compile(r"(\.\d+)?(\|.*)?$")
_ATTRIBUTE = re.compile(r'(transcript_id|gene_id|gene_name) "([^"]*)"')
_GTF_COLUMNS = ("transcript_id", "gene_id", "gene_name")
_GENE_ID = re.compile(r"(ensembl)?gene(stable)?(id)?(version)?$")


def by_gene(tables: Sequence[ParsedTable], given: Any, notes: list[str]) -> list[ParsedTable]:
    """Each table of the map's transcripts, summed."""
    gene_map = _GeneMap(given)
    summed = [gene_map.apply(table) for table in tables]
    if not any(summed):
        raise InputError(
            f"{gene_map.name} has none of the data's features, which are "
            f"{listing(tables[0].block.features.ids, 3)}. Give the map of the same annotation."
        )
    notes += [table.notes[-1] for table in summed if table]
    return [new or table for new, table in zip(summed, tables, strict=True)]


def _read_gtf(source: Source) -> pd.DataFrame:
    """A row for each transcript, with its gene's id and name."""
    rows = {}
    for line in source.lines():
        if (at := line.find('transcript_id "')) >= 0:
            name = line[at + 15 : line.find('"', at + 15)]
            if name not in rows:
                rows[name] = dict(_ATTRIBUTE.findall(line))
    return pd.DataFrame(list(rows.values()), columns=list(_GTF_COLUMNS), dtype=object).fillna("")


class _GeneMap:
    """Columns of text: one of transcripts, one of their genes, and perhaps one of symbols."""

    def __init__(self, given: Any) -> None:
        if isinstance(given, str | PathLike) and (source := Source(str(given))).suffix == ".gtf":
            name, frame = source.title, _read_gtf(source)
        else:
            given = pd.Series(given, name="gene") if isinstance(given, dict) else given
            name, frame, _ = read_frame(given, "the gene map")
        header = list(frame.columns)
        columns = [as_text(frame.iloc[:, j]) for j in range(len(header))]
        if len(columns) < 2 or not len(columns[0]):
            raise InputError(f"{name} needs rows of two cells: a transcript, and its gene.")
        # The header counts as a row, since such maps often have none.
        self.name, self._header = name, header
        self._columns = [np.append(*pair) for pair in zip(columns, header, strict=True)]

    def apply(self, table: ParsedTable) -> ParsedTable | None:
        """The table by gene, or None if it has none of the transcripts."""
        own = table.block.features.ids
        bare = _without_versions(own)
        keys = [_without_versions(column) for column in self._columns]
        shared = [len(set(bare).intersection(key)) for key in keys]
        if not max(shared) or not table.block.holds_numbers:
            return None
        if table.block.assay is None and assay_of(table.block).name == "log":
            raise InputError(
                "The transcripts' values are on a log scale, and so cannot be summed. Give their "
                f"counts or TPM, or leave out {option('gene_map')}."
            )
        key = shared.index(max(shared))
        # In some species .1 and .2 are a gene's transcripts, so exact ids come first.
        rows = _positions(self._columns[key], own)
        rows = np.where(rows < 0, _positions(keys[key], bare), rows)
        others = [j for j in range(len(keys)) if j != key]
        others.sort(key=lambda j: (len(set(keys[j])) == len(keys[j]), self._rank(j)))
        genes = np.append(self._columns[others[0]], "")[rows]
        named = [j for j in others[1:] if names.is_named(self._header[j], names.SYMBOL)]
        symbols = np.append(self._columns[named[0]], "")[rows] if named else None
        if 2 * (genes == "").sum() > len(genes):
            raise InputError(
                f"{self.name} lacks {(genes == '').sum():,} of {len(genes):,} transcripts, such "
                f"as {listing(own[genes == ''], 3)}. Give the map of the same annotation."
            )
        return summed_to_genes(table, genes, symbols)

    def _rank(self, column: int) -> tuple[bool, bool]:
        name = self._header[column]
        return not names.is_named(name, _GENE_ID), not names.is_named(name, names.FEATURE)


def _without_versions(ids: Objects) -> Objects:
    return objects(_VERSION.sub("", name, count=1) for name in ids)


def _positions(keys: Objects, wanted: Objects) -> Ints:
    first = pd.Series(np.arange(len(keys)), pd.Index(keys, dtype=object))
    return np.asarray(first[~first.index.duplicated()].reindex(wanted, fill_value=-1))
