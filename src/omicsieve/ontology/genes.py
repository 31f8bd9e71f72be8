"""Which genes a table's features measure."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from scipy.sparse import csr_array

from omicsieve.data.features import Features
from omicsieve.errors import InputError, listing, option
from omicsieve.ontology.files import Release
from omicsieve.ontology.ontology import Ontology
from omicsieve.runtime.arrays import Ints

# Between the genes of one probe, or the proteins of one group.
_SEPARATOR = re.compile(r"\s*(?:///|[;,|])\s*")
_ISOFORM = re.compile(r"(?<=^[A-Z][0-9][A-Z0-9]{3}[0-9])-\d+$")


class Coverage(BaseModel):
    features: int
    annotated_features: int
    annotated_genes: int


@dataclass(frozen=True, eq=False)
class MeasuredGenes:
    ontology: Ontology
    feature_genes: csr_array  # features by genes; only genes with an annotation

    @staticmethod
    def of(features: Features, ontology: Ontology) -> MeasuredGenes:
        """By each feature's symbol, or else its id."""
        names = _GeneNames(ontology.release)
        found = [
            names.genes(str(label)) or (names.genes(own_id) if own_id != label else [])
            for label, own_id in zip(features.labels, features.ids, strict=True)
        ]
        rows = np.repeat(np.arange(len(found)), [len(genes) for genes in found])
        genes = np.array([gene for genes in found for gene in genes], np.int64)
        kept = np.diff(ontology.gene_terms.indptr)[genes] > 0
        if not kept.any():
            raise InputError(
                f"No feature is a gene with a known {ontology.aspect}. The features are named "
                f"like {listing(features.labels[:3])}, and the annotated genes like "
                f"{listing(ontology.release.genes[:3])}. Give the features' gene symbols with "
                f"{option('annotation')}, and check the species.",
                about="annotation",
            )
        shape = len(features), len(ontology.release.genes)
        table = csr_array((np.ones(kept.sum(), np.bool_), (rows[kept], genes[kept])), shape)
        return MeasuredGenes(ontology, table)

    def genes(self, columns: Ints) -> Ints:
        return np.unique(self.feature_genes[columns].indices)

    @property
    def coverage(self) -> Coverage:
        return Coverage(
            features=self.feature_genes.shape[0],
            annotated_features=int(np.count_nonzero(np.diff(self.feature_genes.indptr))),
            annotated_genes=len(np.unique(self.feature_genes.indices)),
        )

    def account(self) -> list[str]:
        known = self.coverage
        return [
            *self.ontology.account(),
            f"{known.annotated_features:,} of {known.features:,} features "
            f"({known.annotated_features / known.features:.0%}) map to a gene with a known "
            f"{self.ontology.aspect}; they are {known.annotated_genes:,} distinct genes.",
        ]

    def symbols(self, genes: Ints) -> str:
        return ", ".join(sorted(self.ontology.release.genes[gene] for gene in genes))


class _GeneNames:
    """A symbol comes first, then an accession, a symbol in other capitals, and a synonym."""

    def __init__(self, release: Release) -> None:
        symbols = {symbol: gene for gene, symbol in enumerate(release.genes)}
        accessions = zip(release.accessions, release.accession_genes.tolist(), strict=True)
        self._exact = dict(accessions) | symbols
        self._folded = _unambiguous((name.casefold(), gene) for name, gene in symbols.items())
        self._synonyms = _unambiguous(
            zip(release.synonyms, release.synonym_genes.tolist(), strict=True)
        )

    def genes(self, label: str) -> list[int]:
        if (gene := self._gene(label)) >= 0:
            return [gene]
        parts = (_ISOFORM.sub("", part) for part in _SEPARATOR.split(label.strip()))
        return [gene for gene in map(self._gene, parts) if gene >= 0]

    def _gene(self, name: str) -> int:
        if name in self._exact:
            return self._exact[name]
        return self._folded.get(name.casefold(), self._synonyms.get(name, -1))


def _unambiguous(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
    """A name that several genes bear gets -1."""
    genes: dict[str, int] = {}
    for name, gene in pairs:
        genes[name] = gene if genes.get(name, gene) == gene else -1
    return genes
