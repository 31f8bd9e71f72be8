"""Sets of genes, tested on the whole ranking."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from scipy.sparse import csr_array

from omicsieve.data.features import Features, objects
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.ontology.genes import MeasuredGenes
from omicsieve.ontology.ontology import Ontology
from omicsieve.readers.cohort.gene_sets import GeneSets
from omicsieve.runtime.arrays import Objects
from omicsieve.stats.linear_models import residuals
from omicsieve.stats.set_tests import competitive_tests
from omicsieve.studies.differential.block_tests import BlockTests

LEAST_FEATURES = 5
_LEADING = 8


@dataclass(frozen=True)
class _Membership:
    ids: Objects
    names: Objects
    members: csr_array  # sets by features
    account: list[str]


def gene_set_tests(
    blocks: Sequence[BlockTests], collection: GeneSets | Ontology
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each set, block and contrast; and what was matched. Some blocks, such as one of
    metabolites, may hold no set."""
    tables, account, refusals = [], [], []
    for tests in blocks:
        try:
            found = _membership(collection, tests.measurements.features)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        tables += _tested(tests, found)
        account += found.account
    if len(refusals) == len(blocks):
        raise refusals[0]
    if not any(map(len, tables)):
        examples = listing(blocks[0].measurements.features.labels[:3])
        raise InputError(
            f"No gene set has {LEAST_FEATURES} of the tested features, and as many outside it. "
            f"The features are named like {examples}. If the sets name them otherwise, give "
            f"their symbols with {option('annotation')}.",
            about="annotation",
        )
    return pd.concat(tables, ignore_index=True), list(dict.fromkeys(account))


def _membership(collection: GeneSets | Ontology, features: Features) -> _Membership:
    if isinstance(collection, GeneSets):
        members, names = collection.members(features), objects(collection.genes)
        line = (
            f"{collection.source} has {counted(len(names), 'gene set')}, which hold "
            f"{len(np.unique(members.indices)):,} of {counted(len(features), 'feature')}."
        )
        return _Membership(names, names, members, [line])
    measured, release = MeasuredGenes.of(features, collection), collection.release
    terms = collection.terms_of(np.unique(measured.feature_genes.indices))
    direct = measured.feature_genes @ collection.gene_terms[:, terms]
    members = (direct @ collection.ancestry(terms).astype(np.bool_)).T.tocsr()
    return _Membership(objects(release.terms), objects(release.names), members, measured.account())


def _tested(tests: BlockTests, found: _Membership) -> list[pd.DataFrame]:
    models, labels, tables = tests.models, tests.measurements.features.labels, []
    left = residuals(models.values, models.linear_design, models.weights)
    left *= 1 if models.weights is None else np.sqrt(models.weights)
    contrasts = models.outcome.contrasts, models.effects.statistics, models.effects.p_values
    for contrast, statistics, p_values in zip(*contrasts, strict=True):
        known = np.flatnonzero(~np.isnan(p_values))
        z = -np.sign(statistics[known]) * special.ndtri(np.maximum(p_values[known], 1e-300) / 2)
        sets = found.members[:, known].astype(np.float64)
        sizes = np.diff(sets.indptr)
        kept = np.flatnonzero(np.minimum(sizes, len(known) - sizes) >= LEAST_FEATURES)
        if not len(kept):
            continue
        sets, sizes = sets[kept], sizes[kept]
        result = competitive_tests(z, sets, left[:, known], models.linear_design.residual_df)
        members, own_labels = np.split(sets.indices, sets.indptr[1:-1]), labels[known]
        leading = (
            ", ".join(dict.fromkeys(own_labels[own[np.argsort(-shift * z[own])[:_LEADING]]]))
            for own, shift in zip(members, result.shift, strict=True)
        )
        table = {
            "set": found.ids[kept],
            "name": found.names[kept],
            "block": tests.measurements.name,
            "contrast": contrast,
            "features": sizes,
            "direction": np.where(result.shift > 0, "up", "down"),
            **result._asdict(),
            "fdr": np.nan,
            "leading": objects(leading),
        }
        tables.append(pd.DataFrame(table))
    return tables
