"""Methylation beta values as M values."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from omicsieve.data.factor import Factor
from omicsieve.data.sampling import sampled_cells
from omicsieve.data.training import Training
from omicsieve.errors import InputError, option
from omicsieve.runtime.arrays import Array, Ints
from omicsieve.steps.base import STEPS, FittedStep, Narrowed, Step

Margin = Annotated[float, Field(ge=1e-6, lt=0.5)]


@dataclass(frozen=True)
class Logit(FittedStep, kind="logit"):
    margin: Margin

    def apply(self, values: Array, batches: Factor | None) -> Array:
        np.clip(values, self.margin, 1 - self.margin, out=values)
        # The odds as 1 / (1 / beta - 1), which needs no second array.
        np.reciprocal(values, out=values)
        values -= 1
        return np.negative(np.log2(values, out=values), out=values)

    def narrow(self, columns: Ints | None) -> Narrowed:
        return (self,), columns


@STEPS.register
class BetaToM(Step):
    """log2(beta / (1 - beta)), with beta held `margin` away from 0 and 1."""

    name = "beta_to_m"
    title = "conversion of beta values to M values"
    source = "Du P et al. (2010). BMC Bioinformatics 11:587."

    margin: Margin = 0.001

    def fit(self, training: Training) -> Logit:
        cells = sampled_cells(training.storage, training.rows)
        if (np.abs(cells - 0.5) > 0.55).mean() > 0.05:
            raise InputError(
                f"Beta values lie between 0 and 1, but these run from {np.nanmin(cells):.3g} to "
                f"{np.nanmax(cells):.3g}. Divide percentages by 100, or for M values use "
                f"{option('assay', 'log')}.",
                about="assay",
            )
        return Logit(self.margin)
