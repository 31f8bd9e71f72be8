"""Features that repeated runs of one pooled sample do not reproduce."""

import numpy as np
from pydantic import Field

from omicsieve.data.sampling import looks_logged, sampled_cells
from omicsieve.data.training import Training
from omicsieve.stats.columns import gather, summarise
from omicsieve.steps.base import STEPS, FittedStep, Step, keep


@STEPS.register
class DropIrreproducible(Step):
    """Drops a feature whose relative standard deviation in the QC samples is over 30%, if their
    variance is also over `most_noise` of that among the training samples. It runs first wherever
    QC samples show such a feature."""

    name = "drop_irreproducible"
    title = "removal of features that the QC samples do not reproduce"
    source = "Broadhurst D et al. (2018). Metabolomics 14:72."

    most_noise: float = Field(0.5, ge=0)

    def fit(self, training: Training) -> FittedStep:
        spreads = training.features.detail("qc_spread")
        noisy = np.flatnonzero(spreads.astype(bool))
        cells = gather(training.storage, training.rows, noisy)
        if not looks_logged(sampled_cells(training.storage, training.rows)):
            cells = np.log2(np.where(cells > 0, cells, np.nan))
        known, _, variance = summarise(cells, np.arange(len(cells)))
        wanted = np.ones(training.n_features, np.bool_)
        wanted[noisy] = spreads[noisy].astype(float) ** 2 <= self.most_noise * variance
        # Whether a feature is detected may tell more than its values.
        wanted[noisy] |= known < 0.75 * len(cells)
        return keep(wanted)
