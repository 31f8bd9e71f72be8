"""Tables that need no transformation."""

from omicsieve.assays.base import ASSAYS, Assay
from omicsieve.data.block import Block
from omicsieve.data.sampling import Distribution


@ASSAYS.register
class Clinical(Assay):
    name = "clinical"
    title = "clinical or categorical columns"
    shares_variance = False
    steps = ("encode", "drop_uninformative", "impute")
    precedence = 10
    is_used_as_given = True

    def recognises(self, values: Distribution, block: Block) -> bool:
        return bool(block.features.categorical.any())


@ASSAYS.register
class AsIs(Assay):
    name = "as-is"
    title = "values to be used as they are"
    steps = ("drop_uninformative", "impute")
    precedence = 30
    is_used_as_given = True

    def recognises(self, values: Distribution, block: Block) -> bool:
        """A few features, codes or scores, or fractions without a long tail."""
        if len(values.values) == 0 or len(block.features) < 10:
            return True
        are_codes = values.is_whole and values.quantile(1) - values.quantile(0) <= 10
        return are_codes or (values.lies_between(0, 1) and not values.is_skewed)
