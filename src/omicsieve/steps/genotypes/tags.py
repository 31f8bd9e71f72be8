"""Tag SNPs, each of which stands for its neighbours in linkage disequilibrium."""

import numpy as np
from pydantic import Field

from omicsieve.data.features import Features
from omicsieve.data.genotypes import as_calls, loci
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.linkage import find_tags
from omicsieve.steps.base import STEPS, FittedStep, keep
from omicsieve.steps.genotypes.calls import GenotypeStep


@STEPS.register
class TagSnps(GenotypeStep):
    """Drops a SNP only for a kept one on its chromosome, at most `window` SNPs away, with which
    its r² is at least `r2`."""

    name = "tag_snps"
    title = "selection of tag SNPs"
    source = "Carlson CS et al. (2004). Am J Hum Genet 74:106-120."

    r2: float = Field(0.8, gt=0, le=1)
    window: int = Field(50, ge=1, le=2000)

    def fit(self, training: Training) -> FittedStep:
        tags, _ = self.tags(as_calls(training.storage), training.rows, training.features)
        return keep(tags == np.arange(len(tags)))

    def tags(self, calls: Array, rows: Ints, features: Features) -> tuple[Ints, Floats]:
        """For each SNP, the column of its tag and their r²."""
        chromosomes, positions, _ = loci(features)
        order = np.lexsort((positions, chromosomes))
        return find_tags(calls, rows, order, chromosomes, self.window, self.r2)
