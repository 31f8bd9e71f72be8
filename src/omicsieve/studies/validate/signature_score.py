"""A published signature's score in a cohort, and the scores of random signatures like it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from omicsieve.assays.base import assay_of
from omicsieve.data.batches import inseparable_from_batch
from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features
from omicsieve.data.outcomes import Continuous
from omicsieve.errors import InputError, listing, option
from omicsieve.protocol.adapt import LEAST_TO_STANDARDISE
from omicsieve.protocol.matching import LEAST_SHARE_PRESENT
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.readers.cohort.feature_lists import feature_keys, name_key
from omicsieve.readers.cohort.published import Signature
from omicsieve.runtime.arrays import Array, Floats, Ints

_POWER_STEPS = 20


@dataclass(frozen=True)
class ScoredSignature:
    found: list[str]
    absent: list[str]
    scores: Floats  # one column
    within_batches: bool
    _standard: Array  # features by samples: all that could have been in it
    _weights: Floats

    @property
    def notes(self) -> list[str]:
        where = "each batch of this cohort" if self.within_batches else "this cohort"
        lines = [
            f"A signature has no training scale, so its features were standardised within {where}. "
            "Each score thus depends on the other samples, and there is no locked threshold."
        ]
        if self.absent:
            lines.append(
                f"{len(self.absent)} of the signature's {len(self.absent) + len(self.found)} "
                f"features are absent or hardly measured, and left out: {listing(self.absent, 10)}."
            )
        return lines

    @property
    def candidates(self) -> int:
        return len(self._standard)

    def random_scores(self, rng: np.random.Generator) -> Floats:
        """Of as many random features, with the same sizes of weight. Their signs are those of
        their first principal component, so that they add up as a real signature's do."""
        drawn = self._standard[rng.choice(self.candidates, len(self._weights), replace=False)]
        loadings = rng.standard_normal(len(drawn)).astype(drawn.dtype)
        for _ in range(_POWER_STEPS):
            loadings = drawn @ (loadings @ drawn)
            loadings /= np.abs(loadings).max() or 1
        return np.asarray(np.copysign(self._weights, loadings) @ drawn)[:, None]


def score_signature(signature: Signature, cohort: Cohort) -> ScoredSignature:
    """The weighted sum of standard scores, after the assay's default steps. Features that share
    a symbol share its weight."""
    if len(cohort) < LEAST_TO_STANDARDISE:
        raise InputError(
            f"A signature is standardised within the cohort, so it needs at least "
            f"{LEAST_TO_STANDARDISE} samples, and there are {len(cohort)}."
        )
    batches = _batches(cohort)
    features, standard = _standardised(cohort, batches)
    columns = defaultdict(list)
    for column, keys in enumerate(feature_keys(features)):
        for key in set(keys):
            columns[key].append(column)
    # R may have respelt either side: HLA.DRA for HLA-DRA.
    respelt = {key.replace("-", "."): own for key, own in columns.items()}
    places = {
        name: columns.get(name_key(name)) or respelt.get(name_key(name).replace("-", "."))
        for name in signature.weights
    }
    found = {name: own for name, own in places.items() if own}
    absent = [name for name in places if name not in found]
    if len(found) < LEAST_SHARE_PRESENT * len(places):
        raise InputError(
            f"The data measures {len(found)} of the {len(places)} features of {signature.name}, "
            f"and at least half are needed. It lacks {listing(absent)}, and has "
            f"{listing(features.ids, 3)}. Use the same ids, or give their symbols with "
            f"{option('annotation')}.",
            about="annotation",
        )
    weights = np.array([signature.weights[name] for name in found])
    values = np.array([standard[own].mean(axis=0, dtype=np.float64) for own in found.values()])
    scores = weights @ (values / np.maximum(values.std(axis=1, keepdims=True), 1e-12))
    return ScoredSignature(
        list(found), absent, scores[:, None], bool(batches.any()), standard, weights
    )


def _batches(cohort: Cohort) -> Ints:
    """Those to standardise within: none if any is small, or if they stand for the outcome."""
    if cohort.batches is not None and not (cohort.has_outcome and inseparable_from_batch(cohort)):
        _, codes, sizes = np.unique(cohort.batches.codes, return_inverse=True, return_counts=True)
        if sizes.min() >= LEAST_TO_STANDARDISE:
            return codes
    return np.zeros(len(cohort), np.int64)


def _standardised(cohort: Cohort, batches: Ints) -> tuple[Features, Array]:
    """Features by samples. The steps are given no outcome to see."""
    blind = cohort.replace(outcome=Continuous("none", np.zeros(len(cohort))), batches=None)
    preprocessor, tables, parts = Preprocessor(blind, 0), [], []
    for block in cohort.blocks:
        part = preprocessor.prepare(block.name, assay_of(block).default_chain)
        standard = np.zeros((len(part.features), len(cohort)), np.float32)
        for batch in np.unique(batches[part.rows]):
            own = batches[part.rows] == batch
            cells = part.values[own].astype(np.float64)
            cells -= cells.mean(axis=0)
            spreads = cells.std(axis=0)
            standard[:, part.rows[own]] = (cells / np.where(spreads > 1e-9, spreads, np.inf)).T
        tables.append(part.features)
        parts.append(standard)
    return Features.join(tables), np.vstack(parts)
