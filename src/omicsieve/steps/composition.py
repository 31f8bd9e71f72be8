"""Taxa as shares of their sample's total."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field, PositiveFloat

from omicsieve.data.factor import Factor
from omicsieve.data.features import Features
from omicsieve.data.training import Training
from omicsieve.errors import InputError, option
from omicsieve.runtime.arrays import Array
from omicsieve.steps.base import STEPS, FittedStep, Pick, Step


@dataclass(frozen=True)
class LogShares(FittedStep, kind="log_shares"):
    """A taxon without a value counts as absent. A sample without any has no values afterwards."""

    pseudo_share: PositiveFloat
    common: Pick

    def apply(self, values: Array, batches: Factor | None) -> Array:
        np.fmax(values, 0, out=values)
        totals = values.sum(axis=1, dtype=np.float64, keepdims=True)
        shares = self.common.apply(values, None)
        shares /= np.where(totals > 0, totals, np.nan)
        shares += self.pseudo_share
        return np.log2(shares, out=shares)

    def features(self, inputs: Features) -> Features:
        return self.common.features(inputs)

    def describe(self) -> str:
        return f", with {self.pseudo_share:g} added to each share"


@STEPS.register
class LogShare(Step):
    """log2 of each taxon's share of its sample's total, for the taxa found in at least
    `prevalence` of the training samples. Counts, fractions and percentages give the same values.

    Added to each share is 0.3 of the smallest that a typical sample can show.
    """

    name = "log_share"
    title = "log2 relative abundance of the prevalent taxa"
    source = "Wirbel J et al. (2021). Genome Biol 22:93."
    needs_whole_sample = True

    prevalence: float = Field(0.05, ge=0, le=1)

    def fit(self, training: Training) -> LogShares:
        found, smallest = np.zeros(training.n_features), []
        for row in training.rows:
            cells = training.storage[row]
            found += (present := cells > 0)
            if (cells < 0).any():
                raise InputError(
                    "The data holds negative values, so it cannot be abundances of taxa. Give "
                    f"counts or shares, or for transformed values {option('assay', 'log')}.",
                    about="assay",
                )
            if present.any():
                smallest.append(cells[present].min() / cells[present].sum())
        prevalent = found >= max(self.prevalence * training.n_samples, 2)
        common = np.flatnonzero(prevalent & ~training.features.unlisted)
        if prevalent.any() and not len(common):
            raise InputError(
                "No listed taxon is found in enough samples. List more taxa, or lower the "
                "prevalence of 'log_share' in a protocol file.",
                about="keep",
            )
        return LogShares(float(f"{0.3 * np.median(smallest or [1]):.2g}"), Pick(common))
