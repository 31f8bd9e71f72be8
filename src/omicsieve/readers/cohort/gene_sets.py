"""Named sets of genes, from a GMT file or a dict."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from omicsieve.data.features import Features
from omicsieve.errors import InputError, errors_about, option
from omicsieve.readers.cells.source import Source
from omicsieve.readers.cohort.feature_lists import feature_keys, name_key


@dataclass(frozen=True)
class GeneSets:
    source: str
    genes: dict[str, list[str]]

    def members(self, features: Features) -> csr_array:
        """Sets by features, which are matched by id or symbol as those of a list are."""
        columns = defaultdict(list)
        for column, keys in enumerate(feature_keys(features)):
            for key in keys:
                columns[key].append(column)
        found = [
            sorted({column for gene in genes for column in columns.get(name_key(gene), ())})
            for genes in self.genes.values()
        ]
        indices = np.array([column for own in found for column in own], np.int64)
        parts = np.ones(len(indices), np.bool_), indices, np.cumsum([0, *map(len, found)])
        return csr_array(parts, shape=(len(found), len(features)))


def read_gene_sets(given: str | Path | Mapping[str, Iterable[str]]) -> GeneSets:
    if isinstance(given, Mapping) and not any(isinstance(one, str) for one in given.values()):
        genes = {str(name): [str(gene).strip() for gene in own] for name, own in given.items()}
        return GeneSets("The collection", genes)
    if not isinstance(given, str | Path):
        raise InputError(
            f"Give {option('gene_sets')} a GMT file, or a dict with a list of genes for each name.",
            about="gene_sets",
        )
    with errors_about("gene_sets"):
        source, genes = Source(given), {}
        for line in source.lines():
            name, *cells = (cell.strip().strip('"') for cell in line.split("\t"))
            if not any(cells[1:]):
                continue
            if name in genes:
                raise InputError(f"{source.name} has two sets named {name!r}. Rename one.")
            genes[name] = [gene for gene in cells[1:] if gene]
        if not genes:
            raise InputError(
                f"{source.name} holds no gene set. In a GMT file, each line has a set's name, a "
                "description and its genes, with tabs between them."
            )
    return GeneSets(source.title, genes)
