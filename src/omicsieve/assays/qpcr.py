"""Quantification cycles (Ct or Cq) of qPCR: a log scale on which high means little."""

from dataclasses import replace

import numpy as np

from omicsieve.assays.base import ASSAYS, Assay
from omicsieve.data.block import Block
from omicsieve.data.censoring import NOT_DETECTED, with_censoring
from omicsieve.data.sampling import Distribution
from omicsieve.steps.censored import CYCLES

_RUN_LENGTHS = (40, 45, 50)


@ASSAYS.register
class Qpcr(Assay):
    name = "qpcr"
    title = "qPCR Ct values"
    steps = ("fill_undetermined", "ct_to_log", "drop_uninformative", "normalise", "impute")
    precedence = 25
    has_level = True

    def recognises(self, values: Distribution, block: Block) -> bool:
        """Wells without a signal were given the run's last cycle, and pile up there."""
        if not values.lies_between(4, max(_RUN_LENGTHS)) or values.is_whole:
            return False
        last = values.quantile(1)
        piled = values.share_between(last, last) * len(values.values) >= 3
        return last in _RUN_LENGTHS and piled and values.quantile(0.5) > 18

    def steps_before(self, block: Block) -> tuple[str, ...]:
        return ()

    def with_limits_marked(self, block: Block) -> Block:
        if not block.holds_numbers or not (late := block.storage >= CYCLES).any():
            return block
        values = np.where(late, NOT_DETECTED, block.storage)
        features = with_censoring(block.features, values)
        return replace(block, storage=values, features=features, assay=self.name)
