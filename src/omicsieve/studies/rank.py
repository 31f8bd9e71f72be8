"""One selector's ranking of all features, on their values as given."""

from dataclasses import replace

import numpy as np

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block, with_distinct_ids
from omicsieve.data.cohort import Cohort
from omicsieve.data.design import require_design
from omicsieve.data.features import Features
from omicsieve.data.training import Training
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.runtime.arrays import Array
from omicsieve.runtime.workers import one_thread
from omicsieve.selectors.base import Ranking, Selector
from omicsieve.steps.missing import Fill


def as_given(cohort: Cohort, seed: int = 0) -> Training:
    """The cohort's blocks side by side, untransformed. All its rows are training rows.

    Gaps get the column's mean, or a categorical column's commonest level. Ids are prefixed with
    their block's name if two blocks share one.
    """
    blocks = with_distinct_ids([block.listed() for block in cohort.blocks])
    parts = [_numbers(block) for block in blocks]
    values = parts[0] if len(parts) == 1 else np.hstack(parts)
    features = Features.join([block.features for block in blocks])
    covariates = None
    if cohort.covariates is not None:
        covariates = Preprocessor(cohort, seed, derive_covariates=False).covariate_values()
    rows = np.arange(len(cohort))
    training = Training(
        values, rows, features, cohort.outcome, cohort.units, covariates, cohort.batches, seed
    )
    if not np.isnan(values.max(initial=0)):
        return training
    replacements = training.summary.mean
    for j in np.flatnonzero(features.categorical):
        known = values[~np.isnan(values[:, j]), j].astype(np.int64)
        replacements[j] = np.bincount(known, minlength=1).argmax()
    return replace(training, storage=Fill(replacements).apply(values.copy(), None))


def _numbers(block: Block) -> Array:
    whole = block.rows is None and block.holds_numbers
    return block.storage if whole else block.numbers()


def _peaks(cohort: Cohort, block: Block, seed: int) -> Block:
    """Raw spectra have no features before their default steps."""
    part = Preprocessor(cohort, seed).prepare(block.name, assay_of(block).default_chain)
    values = np.full((len(cohort), len(part.features)), np.nan)
    values[part.rows] = part.values
    return Block(block.name, values, part.features, "as-is")


def rank(cohort: Cohort, selector: Selector, seed: int = 0) -> tuple[Ranking, Features]:
    selector.require(cohort.outcome.kind)
    require_design(cohort, 1)
    blocks = (b if b.is_table else _peaks(cohort, b, seed) for b in cohort.blocks)
    training = as_given(cohort.replace(blocks=tuple(blocks)), seed)
    with one_thread():
        return selector.rank(training, training.n_features), training.features
