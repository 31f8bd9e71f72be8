"""DNA methylation."""

import re

from omicsieve.assays.base import ASSAYS, Assay
from omicsieve.data.block import Block
from omicsieve.data.sampling import Distribution


@ASSAYS.register
class Methylation(Assay):
    name = "methylation"
    title = "methylation beta values"
    difference = "difference in M values"
    steps = ("beta_to_m", "drop_uninformative", "impute")
    precedence = 20

    def recognises(self, values: Distribution, block: Block) -> bool:
        """Both ends are crowded, as they are not in uniform numbers, ranks or rescaled values."""
        if not values.lies_between(0, 1):
            return False
        if all(re.fullmatch(r"cg\d{8}\w*", name) for name in block.features.ids[:10]):
            return True
        if len(block.features) < 100:
            return False
        low, high = values.share_between(0, 0.25), values.share_between(0.7, 1)
        exact = values.share_between(0, 0) + values.share_between(1, 1)
        return min(low, high) > 0.1 and low + high > 0.65 and exact < 0.6
