"""GO term enrichment of a panel against the measured genes, and terms that two lists share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln

from omicsieve.data.features import Features, objects
from omicsieve.ontology.genes import MeasuredGenes
from omicsieve.ontology.ontology import Ontology, Source
from omicsieve.runtime.arrays import Floats, Ints

# A term with fewer measured genes is not tested.
LEAST_GENES = 3


@dataclass(frozen=True)
class Enrichment:
    """`table` has each tested term that the panel holds, by p-value: term, name, count, expected,
    measured, p_value, fdr and genes."""

    table: pd.DataFrame
    panel_genes: int
    tested_terms: int
    source: Source
    account: list[str]


class SharedFunction(NamedTuple):
    term: str
    name: str
    measured: int  # how many measured genes have it
    first_genes: str
    second_genes: str
    distinct: bool  # whether each list holds it through a gene that the other lacks


class Background:
    """The measured genes under each term, its descendants' included. A gene counts once."""

    def __init__(self, measured: MeasuredGenes) -> None:
        self._measured, ontology = measured, measured.ontology
        self._genes = np.unique(measured.feature_genes.indices)
        terms = ontology.terms_of(self._genes)
        above = ontology.ancestry(terms).astype(np.bool_)
        self._under = ontology.gene_terms[self._genes][:, terms] @ above
        self._sizes = np.bincount(self._under.indices, minlength=above.shape[1])

    def _holders(self, columns: Ints) -> dict[int, Ints]:
        """By term, the genes of these features that it holds."""
        genes = self._measured.genes(columns)
        held = self._under[self._genes.searchsorted(genes)].tocsc()
        return {
            term: genes[held.indices[held.indptr[term] : held.indptr[term + 1]]]
            for term in np.flatnonzero(np.diff(held.indptr)).tolist()
        }

    def enrichment(self, columns: Ints) -> Enrichment:
        """One-sided Fisher tests. The false discovery rate counts the terms without a hit too."""
        from scipy.stats import false_discovery_control  # slow to import

        holders, n_panel = self._holders(columns), len(self._measured.genes(columns))
        total, release = len(self._genes), self._measured.ontology.release
        tested = np.flatnonzero((self._sizes >= LEAST_GENES) & (self._sizes < total))
        sizes = self._sizes[tested]
        counts = np.array([len(holders.get(term, ())) for term in tested.tolist()], np.int64)
        hit, p_values = np.flatnonzero(counts), np.ones(len(tested))
        p_values[hit] = hypergeometric_tail(counts[hit], sizes[hit], n_panel, total)
        hit = hit[p_values[hit].argsort(kind="stable")]
        table = {
            "term": objects(release.terms[term] for term in tested[hit]),
            "name": objects(release.names[term] for term in tested[hit]),
            "count": counts[hit],
            "expected": sizes[hit] * n_panel / total,
            "measured": sizes[hit],
            "p_value": p_values[hit],
            "fdr": false_discovery_control(p_values)[hit],
            "genes": objects(self._measured.symbols(holders[term]) for term in tested[hit]),
        }
        source, account = self._measured.ontology.source, self._measured.account()
        return Enrichment(pd.DataFrame(table), n_panel, len(tested), source, account)

    def shared_functions(self, first: Ints, second: Ints, most: int) -> list[SharedFunction]:
        """The rarest terms that both lists hold: `most` that are distinct, then `most` others.

        A term is left out if a rarer one has the same genes.
        """
        ours, theirs = self._holders(first), self._holders(second)
        release, symbols = self._measured.ontology.release, self._measured.symbols
        rarest: dict[tuple[str, str], SharedFunction] = {}
        for term in sorted(ours.keys() & theirs.keys(), key=lambda t: (self._sizes[t], t)):
            a, b, size = set(ours[term].tolist()), set(theirs[term].tolist()), self._sizes[term]
            genes = symbols(ours[term]), symbols(theirs[term])
            if size < len(self._genes) and genes not in rarest:
                name = release.terms[term], release.names[term]
                rarest[genes] = SharedFunction(*name, int(size), *genes, bool(a - b and b - a))
        distinct = [function for function in rarest.values() if function.distinct]
        others = [function for function in rarest.values() if not function.distinct]
        return distinct[:most] + others[:most]


def hypergeometric_tail(counts: Ints, marked: Ints, drawn: int, total: int) -> Floats:
    """The chance of `counts` or more marked items: the hypergeometric upper tail.

    SciPy's `hypergeom.sf` gives the same, but takes many times as long for a short panel.
    """

    def log_choose(n: Ints | int, k: Ints | int) -> Floats:
        return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))

    hits, marked = np.arange(drawn + 1), marked[:, None]
    logs = log_choose(marked, hits) + log_choose(total - marked, drawn - hits)
    chances = np.exp(logs - log_choose(total, drawn))
    return np.asarray(np.minimum((chances * (hits >= counts[:, None])).sum(axis=1), 1.0))


def enrich(features: Features, panel: Sequence[str], ontology: Ontology) -> Enrichment:
    """For a panel of ids among the measured `features`. Other ids have no gene."""
    columns = features.positions(objects(panel))
    return Background(MeasuredGenes.of(features, ontology)).enrichment(columns[columns >= 0])
