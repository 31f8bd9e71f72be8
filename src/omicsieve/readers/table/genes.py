"""Sums the transcripts of each gene."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from omicsieve.data.features import Features
from omicsieve.errors import counted, listing
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Objects


def summed_to_genes(table: ParsedTable, genes: Objects, symbols: Objects | None) -> ParsedTable:
    """`genes` has each transcript's gene, or "" to leave it out."""
    block, columns = table.block, np.flatnonzero(genes != "")
    codes, distinct = pd.factorize(genes[columns])
    shape = (len(distinct), len(genes))
    members = scipy.sparse.csr_array((np.ones(len(columns)), (codes, columns)), shape)
    sums = np.array([members @ row for row in block.storage])
    features = Features(distinct)
    if symbols is not None and symbols.any():
        own = symbols[columns[np.unique(codes, return_index=True)[1]]]
        features = features.with_detail("symbol", np.where(own == "", np.array(None), own))
    note = f"{counted(len(columns), 'transcript')} summed to {counted(len(distinct), 'gene')}."
    if len(lost := block.features.ids[genes == ""]):
        note += f" Without a gene, and left out ({len(lost):,}): {listing(lost)}."
    block = replace(block, storage=sums, features=features)
    return replace(table, block=block, notes=(*table.notes, note))
