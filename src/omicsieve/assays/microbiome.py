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


@ASSAYS.register
class Microbiome(Assay):
    name = "microbiome"
    title = "relative abundances of microbial taxa"
    testing_steps = ()
    difference = "log2 fold change"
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
        rows = np.flatnonzero(block.measured)
        cells = np.nan_to_num(block.take(rows[evenly(len(rows), 9)]).numbers())
        totals = cells.sum(axis=1)
        if values.is_whole:
            # Unlike genes, a few taxa take much of a sample, and hardly any is in every sample.
            dominance = np.median(cells.max(axis=1) / np.maximum(totals, 1))
            are_counts = values.share_between(1, 1) > 0.005 and dominance > 0.1
            return bool(zeros >= 0.6 and are_counts and cells.all(axis=0).mean() < 0.03)
        return zeros >= 0.3 and any(0.8 < np.median(totals) / whole < 1.01 for whole in (1, 100))
