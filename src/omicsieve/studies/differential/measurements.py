"""A block's values on the scale that they are tested on. Nothing is imputed."""

from dataclasses import dataclass, replace

import numpy as np

from omicsieve.assays.base import Assay, assay_of
from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features
from omicsieve.errors import InputError, option
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.stats.columns import summarise
from omicsieve.stats.compositions import log_ratios
from omicsieve.stats.voom import library_sizes, log_counts_per_million
from omicsieve.steps.base import Chain

LEAST_PREVALENCE = 0.1
# Batches this large, whose features' typical spreads differ this many times, are in other units.
_PLATFORM_SAMPLES, _PLATFORM_FEATURES, _PLATFORM_RATIO = 20, 30, 2


@dataclass(frozen=True)
class Measurements:
    """Of the samples that have the block and all covariates, which make up `cohort`."""

    name: str
    assay: Assay
    cohort: Cohort
    features: Features
    values: Array
    covariates: Floats
    covariate_names: list[str]
    steps: Chain
    given: int  # how many features there were before the filters
    nonzero: Bools | None = None  # where a zero means "not detected" and yet is a value
    depths: Floats | None = None  # of counts: what turns each sample's values into log2 counts

    @property
    def detected(self) -> Bools:
        return ~np.isnan(self.values) if self.nonzero is None else self.nonzero

    def narrowed(self, wanted: Bools) -> Measurements:
        if wanted.all():
            return self
        nonzero = None if self.nonzero is None else self.nonzero[:, wanted]
        features = self.features.take(np.flatnonzero(wanted))
        return replace(self, features=features, values=self.values[:, wanted], nonzero=nonzero)


def usable_rows(cohort: Cohort, block: Block) -> Ints:
    """A filled-in covariate would leave part of its confounding in, so such samples go."""
    usable, assay = block.measured, assay_of(block)
    if cohort.covariates is not None:
        usable &= ~np.isnan(cohort.covariates.numbers()).any(axis=1)
    if assay.has_count_noise or assay.is_compositional:
        usable &= (np.fmax.reduce(block.storage, axis=1) > 0)[block.row_numbers]
    elif block.holds_numbers:
        suspects = np.flatnonzero(np.isnan(block.storage[block.row_numbers, 0]))
        usable[suspects] &= ~np.isnan(block.take(suspects).numbers()).all(axis=1)
    return np.flatnonzero(usable)


def measure(cohort: Cohort, seed: int) -> Measurements:
    """Of a cohort with one block, which every sample has."""
    (block,) = cohort.blocks
    assay, preprocessor = assay_of(block), Preprocessor(cohort, seed)
    steps = assay.testing_chain
    prepared, parts = preprocessor.prepare(block.name, steps), preprocessor.covariates
    found = Measurements(
        block.name,
        assay,
        cohort,
        prepared.features,
        prepared.values,
        np.hstack([np.empty((len(cohort), 0)), *(part.values for part in parts)]),
        [
            name
            for part in parts
            for name in (
                part.features if part.block.name == block.name else part.block.features
            ).ids
        ],
        steps,
        int((~block.features.unlisted).sum()) if block.is_table else len(prepared.features),
    )
    if assay.is_compositional:
        found = _as_composition(found)
    elif assay.has_count_noise:
        counts = np.maximum(found.values, 0, out=found.values)
        values, depths = log_counts_per_million(counts, library_sizes(counts))
        found = replace(found, values=values, depths=depths, nonzero=counts > 0)
    return found.narrowed(~found.features.unlisted)


def _as_composition(found: Measurements) -> Measurements:
    """A sample's limit of detection is a covariate, since it decides how many zeros it has."""
    amounts = found.values.astype(np.float64)
    if (amounts < 0).any():
        raise InputError(
            f"{found.name!r} holds negative values, so it cannot be treated as shares of each "
            f"sample. If it is on a log scale already, add {option('assay', 'log')}.",
            about="assay",
        )
    values, limits = log_ratios(amounts)
    covariates = np.column_stack((found.covariates, limits - limits.mean()))
    found = replace(found, values=values, nonzero=amounts > 0, covariates=covariates)
    return found.narrowed((amounts > 0).sum(axis=0) >= max(LEAST_PREVALENCE * len(amounts), 2))


def on_one_scale(found: Measurements) -> tuple[Measurements, dict[str, float]]:
    """Logged studies may differ in base or platform, which would pass for heterogeneity. If so,
    each is stretched about its own means to the spread of the largest; these are the factors."""
    batches = found.cohort.batches
    if batches is None or len(found.features) < _PLATFORM_FEATURES:
        return found, {}
    codes, sizes = np.unique(batches.codes, return_counts=True)
    codes = codes[np.argsort(-sizes, kind="stable")][: (sizes >= _PLATFORM_SAMPLES).sum()]
    if len(codes) < 2:
        return found, {}
    rows = [np.flatnonzero(batches.codes == code) for code in codes]
    summaries = [summarise(found.values, own) for own in rows]
    varies = np.all([one.variance > 0 for one in summaries], axis=0)
    if varies.sum() < _PLATFORM_FEATURES:
        return found, {}
    spreads = np.sqrt([np.median(one.variance[varies]) for one in summaries])
    if spreads.max() < _PLATFORM_RATIO * spreads.min():
        return found, {}
    values, factors = found.values.copy(), spreads[0] / spreads
    for own, one, factor in zip(rows, summaries, factors, strict=True):
        values[own] = one.mean + factor * (values[own] - one.mean)
    return replace(found, values=values), dict(zip(batches.levels[codes], factors, strict=True))


def sample_levels(values: Array) -> Floats:
    """Each sample's median distance from the features' means."""
    known = ~np.isnan(values)
    means = np.where(known, values, 0).sum(axis=0, dtype=np.float64) / np.maximum(known.sum(0), 1)
    ordered, count = np.sort(values - means, axis=1), known.sum(axis=1)
    middle = np.take_along_axis(ordered, np.column_stack(((count - 1) // 2, count // 2)), axis=1)
    return np.asarray(middle.mean(axis=1))
