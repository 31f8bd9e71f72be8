"""Recognises a cohort and outcome by their content, whatever file they come in."""

from hashlib import sha256
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.data.cohort import Cohort
from omicsieve.data.sampling import evenly
from omicsieve.readers.cells.names import fold

_FEATURES_COMPARED = 500


class Identity(BaseModel):
    """Digests only: it outlives the files of a deleted run."""

    samples: frozenset[str]  # one for each sample in each block
    outcome: frozenset[str]  # of its name, and of how it divides the samples

    def matches(self, other: Self) -> bool:
        """Leaving out samples, or adding a block, is one more try on the same cohort."""
        fewer = min(len(self.samples), len(other.samples))
        return bool(self.outcome & other.outcome) and 2 * len(self.samples & other.samples) > fewer


def sample_digests(cohort: Cohort) -> frozenset[str]:
    digests: set[str] = set()
    for block in cohort.blocks:
        by_name = np.argsort(block.features.ids)
        # A column of text is a feature to `causal` alone, so numbers decide where there are any.
        if len(numeric := by_name[~block.features.categorical[by_name]]):
            by_name = numeric
        columns = by_name[evenly(len(by_name), _FEATURES_COMPARED)]
        digests.update(
            map(_digest, block.take(np.flatnonzero(block.measured)).sample_keys(columns))
        )
    return frozenset(digests)


def outcome_digests(name: str, values: pd.Series | None) -> frozenset[str]:
    """`values` are indexed by sample id."""
    division = [] if values is None else [pd.factorize(values.sort_index())[0].tobytes()]
    return frozenset(map(_digest, [fold(name).encode(), *division]))


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:12]
