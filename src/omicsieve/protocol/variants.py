"""Whether a chain of steps gives a panel of ratios, of values as they are, or both."""

from typing import NamedTuple

import numpy as np

from omicsieve.data.block import Block
from omicsieve.data.sampling import evenly
from omicsieve.protocol.prepare import Preparation, Preprocessor
from omicsieve.protocol.spec import Rule
from omicsieve.runtime.arrays import Floats
from omicsieve.stats.batches import within_batches
from omicsieve.stats.columns import orthonormal_basis, summarise
from omicsieve.steps.base import Chain
from omicsieve.steps.level import log_values

# A panel that depends on the sample's level travels worse, so it must win by this margin.
_LEVEL_HANDICAP = 1.0
_LEVEL_P_VALUE = 0.01
# In standard deviations of a typical feature. A few markers that rise together stay below it.
_LEVEL_EFFECT = 0.1


class Variant(NamedTuple):
    preparation: Preparation
    ratios: tuple[str, ...] = ()  # the blocks whose level cancels within the panel
    handicap: float = 0.0

    @property
    def is_self_contained(self) -> bool:
        chains = (chain for name, chain in self.preparation if name not in self.ratios)
        return not any(step.needs_whole_sample for chain in chains for step in chain)


def variants(preparation: Preparation, preprocessor: Preprocessor, rule: Rule) -> list[Variant]:
    """Ratios where the assay has a level. If that level goes with the outcome, it may be the
    signal itself, and the values as they are compete too."""
    assays = preprocessor.assays
    ratios = tuple(name for name, chain in preparation if assays[name].has_level and _allows(chain))
    if not ratios or rule.keep_level:
        return [Variant(preparation)]
    free = [name for name in ratios if not assays[name].depends_on_depth]
    if rule.max_size == 1:
        return [Variant(_unnormalised(preparation, free))]
    found = [Variant(preparation, ratios)]
    if rule.panel_only is False:
        found.append(Variant(preparation))
    kept = [name for name in free if _level_follows_outcome(name, preprocessor)]
    # A short list of genes may have no reference among them, and then needs the library size.
    listed = [name for name in ratios if _is_short_list(preprocessor.cohort.block(name))]
    if kept or listed:
        others = tuple(name for name in ratios if name not in (*kept, *listed))
        found.append(Variant(_unnormalised(preparation, kept), others, _LEVEL_HANDICAP))
    return found


def _unnormalised(preparation: Preparation, blocks: list[str]) -> Preparation:
    return tuple(
        (name, tuple(step for step in chain if not (step.removes_level and name in blocks)))
        for name, chain in preparation
    )


def _is_short_list(block: Block) -> bool:
    unlisted = block.features.unlisted
    return bool(unlisted.any() and (~unlisted).sum() < 100)


def _allows(chain: Chain) -> bool:
    return not any(s.uses_batches or (s.needs_whole_sample and not s.removes_level) for s in chain)


def sample_levels(name: str, preprocessor: Preprocessor) -> tuple[Floats, float]:
    """A column with the mean log value of each sample that has the block, about its batch's; and
    the length that a typical feature has on the same scale."""
    block = preprocessor.cohort.block(name)
    rows = np.flatnonzero(block.measured)
    cells = block.take(rows).numbers(evenly(len(block.features), 256))
    logs = log_values(cells, preprocessor.scale_of(name))
    deviations = np.nan_to_num(logs - summarise(logs, np.arange(len(rows))).mean)
    if preprocessor.batches is not None:
        deviations = within_batches(deviations, preprocessor.batches[rows])
    return deviations.mean(axis=1)[:, None], float(np.median(np.linalg.norm(deviations, axis=0)))


def _level_follows_outcome(name: str, preprocessor: Preprocessor) -> bool:
    levels, typical = sample_levels(name, preprocessor)
    cohort = preprocessor.cohort
    outcome = cohort.outcome.take(np.flatnonzero(cohort.block(name).measured))
    effect = np.linalg.norm(orthonormal_basis(outcome.residuals(None)) @ levels)
    if effect < _LEVEL_EFFECT * typical:
        return False
    return bool(outcome.test(levels, np.arange(len(levels)), None).p_values()[0] < _LEVEL_P_VALUE)
