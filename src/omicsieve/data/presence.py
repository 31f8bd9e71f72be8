"""Which blocks a model may use, when not every sample has every block.

The scores of samples with and without a block never have quite the same distribution, however
they are centred. If having the block goes with the outcome, that difference alone moves the
performance of pure noise away from chance, by an amount that depends on the learner.
"""

import numpy as np
import pandas as pd

from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Classes, Outcome
from omicsieve.stats.ties import STRONG_TIE, explained_share


def marks_outcome(block: Block, outcome: Outcome) -> bool:
    """Whether the block's missingness is strongly associated with the outcome."""
    share, p_value = explained_share(outcome.targets, pd.Series(block.measured))
    return share >= STRONG_TIE and p_value < 0.01


def spans_outcome(block: Block, cohort: Cohort) -> bool:
    """Whether the block was measured in enough units to learn from: two in each of two strata, and
    two in every class (one, if the class has no more than two units)."""
    kinds = np.column_stack((cohort.outcome.strata, cohort.units))
    sizes = np.bincount(np.unique(kinds, axis=0)[:, 0])
    held = np.bincount(np.unique(kinds[block.measured], axis=0)[:, 0], minlength=len(sizes))
    if isinstance(cohort.outcome, Classes) and (held < np.minimum(sizes / 2, 2)).any():
        return False
    return bool(np.count_nonzero(held >= 2) >= 2)


def learnable_blocks(cohort: Cohort) -> tuple[str, ...]:
    return tuple(
        block.name
        for block in cohort.blocks
        if block.measured.all()
        or (spans_outcome(block, cohort) and not marks_outcome(block, cohort.outcome))
    )
