"""DNA methylation."""

from omicsieve.assays.base import ASSAYS, Assay
from omicsieve.data.features import Features
from omicsieve.data.sampling import Distribution


@ASSAYS.register
class Methylation(Assay):
    name = "methylation"
    title = "methylation beta values"
    steps = ("beta_to_m", "drop_uninformative", "impute")
    precedence = 20

    def recognises(self, values: Distribution, features: Features) -> bool:
        """Both ends are crowded, as they are not in uniform numbers, ranks or rescaled values."""
        if len(features) < 100 or not values.lies_between(0, 1):
            return False
        low, high = values.share_between(0, 0.25), values.share_between(0.7, 1)
        exact = values.share_between(0, 0) + values.share_between(1, 1)
        return min(low, high) > 0.1 and low + high > 0.65 and exact < 0.6
