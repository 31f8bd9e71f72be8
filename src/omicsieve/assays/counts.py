"""Read counts of genes."""

import numpy as np

from omicsieve.assays.base import ASSAYS, Assay
from omicsieve.data.block import Block
from omicsieve.data.sampling import Distribution


@ASSAYS.register
class Counts(Assay):
    name = "counts"
    title = "sequencing read counts"
    difference = "log2 fold change"
    has_count_noise = True
    testing_steps = ("drop_low_counts",)
    steps = ("drop_low_counts", "tmm", "drop_uninformative", "impute")
    precedence = 50
    is_raw = has_level = depends_on_depth = True

    def recognises(self, values: Distribution, block: Block) -> bool:
        """Counts run all the way down to one and zero. Rounded intensities thin out before zero,
        and peak heights jump to it from a detection limit. Estimated counts are partly whole."""
        if not values.lies_between(0):
            return False
        zeros, ones = values.share_between(0, 0), values.share_between(1, 1)
        positive = values.values[values.values > 0]
        whole = bool((positive == np.rint(positive)).mean() > 0.3)
        return whole and zeros / 200 < ones <= 10 * zeros and values.share_between(0, 3) > 0.007
