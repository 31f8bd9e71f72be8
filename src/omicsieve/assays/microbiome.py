"""Abundances of taxa, which are known only as shares of each sample."""

import re

import numpy as np

from omicsieve.assays.base import ASSAYS, Assay
from omicsieve.data.block import Block
from omicsieve.data.sampling import Distribution, evenly

_TAXON = re.compile(
    r"(^|[|;\s])[dkpcofgst]__|^(z?otu|asv|sgb|motu)[\W_]*\d|^[0-9a-f]{32}$|unclassified|uncultured"
    r"|aceae|bacter|bacill|coccus|monas|clostridi|[a-z]{4}(ella|ales)([\W_]|$)",
    re.IGNORECASE,
)
# Whole transcriptomes are sparse too, but wider.
_MOST_UNNAMED_TAXA = 5000


@ASSAYS.register
class Microbiome(Assay):
    name = "microbiome"
    title = "relative abundances of microbial taxa"
    steps = ("log_share", "drop_uninformative", "impute")
    precedence = 35
    is_raw = missing_means_low = depends_on_depth = is_compositional = True

    def recognises(self, values: Distribution, block: Block) -> bool:
        """Many zeros, with taxa's names, or rows that sum to a whole, or sparse counts."""
        if not values.lies_between(0) or (zeros := values.share_between(0, 0)) < 0.1:
            return False
        names = block.features.labels[evenly(len(block.features), 100)]
        if np.mean([bool(_TAXON.search(name)) for name in names]) >= 0.25:
            return values.is_skewed or values.is_whole
        if values.is_whole:
            return zeros >= 0.7 and len(block.features) <= _MOST_UNNAMED_TAXA
        rows = np.flatnonzero(block.measured)
        total = np.median(np.nansum(block.take(rows[evenly(len(rows), 9)]).numbers(), axis=1))
        return zeros >= 0.3 and any(0.8 * whole < total < 1.01 * whole for whole in (1, 100))
