"""A cohort as one table to cluster: preprocessed, and without its batches and covariates."""

from dataclasses import dataclass

import numpy as np

from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features, objects
from omicsieve.data.outcomes import Continuous
from omicsieve.errors import InputError, counted, option
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.runtime.seeds import spawn
from omicsieve.stats.subspace import most_variable
from omicsieve.steps.base import Chain, Prepared
from omicsieve.steps.combat import LEAST_SAMPLES

MOST_PATIENTS = 2000  # that form the groups; the others are assigned to them
POOL = 3000  # features of each block, among which every clustering chooses
_LEAST_FOR_LEVEL = 100  # features; the level of fewer may be the biology itself
_LEAST_FOR_SPREAD = 8  # samples of a batch
_CHUNK = 500


@dataclass(frozen=True)
class Table:
    """`values` has a row for each of the cohort's samples. All that was learnt, was learnt from
    the `core`: one sample of each patient, since repeated samples would be groups by themselves."""

    values: Array
    features: Features  # with the detail `block`
    blocks: Ints  # the number of each column's block
    batches: Ints  # those of too few samples count as one
    core: Ints
    measured: Bools  # the samples that have a block in use
    chains: dict[str, Chain]
    levelled: list[str]  # the blocks whose samples' overall level was removed

    @staticmethod
    def of(cohort: Cohort, seed: int) -> Table:
        used = _usable_blocks(cohort)
        cohort = _unlabelled(cohort)
        core = one_per_patient(cohort, np.all([block.measured for block in used], axis=0), seed)
        preprocessor = Preprocessor(cohort.take(core), seed, derive_covariates=False)
        covariates = None
        if cohort.covariates is not None:
            covariates = Preprocessor(cohort, seed, derive_covariates=False).covariate_values()
        batches = _batch_numbers(cohort, core)
        parts, features, chains, levelled = [], [], {}, []
        for block in used:
            assay = preprocessor.assays[block.name]
            prepared = preprocessor.prepare(block.name, assay.default_chain)
            has_level = assay.has_level and len(prepared.features) >= _LEAST_FOR_LEVEL
            values, columns = _pool(block, prepared, core, batches, covariates, has_level)
            if len(columns):
                parts.append((values, block.measured))
                names = objects([block.name] * len(columns))
                features.append(prepared.features.take(columns).with_detail("block", names))
                chains[block.name] = assay.default_chain
                levelled += [block.name] * has_level
        if not parts:
            raise InputError(
                "No feature varies among the samples, beyond their batches and covariates. Check "
                f"the table, {option('batch')} and {option('covariates')}."
            )
        blocks = np.repeat(np.arange(len(parts)), [len(part) for part in features])
        measured = np.any([present for _, present in parts], axis=0)
        values = _completed(parts, core)
        return Table(
            values, Features.join(features), blocks, batches, core, measured, chains, levelled
        )


def _unlabelled(cohort: Cohort) -> Cohort:
    """With an outcome that is the same in all samples, so that no step can learn from one."""
    return cohort.replace(outcome=Continuous("none", np.zeros(len(cohort))))


def one_per_patient(cohort: Cohort, eligible: Bools, seed: int) -> Ints:
    """The draw goes by the samples' ids, so their order in the file does not matter."""
    rows = np.flatnonzero(eligible)
    rows = rows[np.argsort([spawn(seed, name) for name in cohort.sample_ids[rows]], kind="stable")]
    first = np.unique(cohort.units[rows], return_index=True)[1]
    return rows[np.sort(first)[:MOST_PATIENTS]]


def _usable_blocks(cohort: Cohort) -> list[Block]:
    """The best-measured blocks, as long as half the samples have all of them."""
    used: list[Block] = []
    for block in sorted(cohort.blocks, key=lambda block: -int(block.measured.sum())):
        if not used or np.all([b.measured for b in (*used, block)], axis=0).mean() >= 0.5:
            used.append(block)
    return [block for block in cohort.blocks if block in used]


def _batch_numbers(cohort: Cohort, core: Ints) -> Ints:
    if cohort.batches is None:
        return np.zeros(len(cohort), np.int64)
    codes = cohort.batches.codes
    sizes = np.bincount(codes[core], minlength=codes.max() + 1)
    return np.unique(np.where(sizes[codes] < LEAST_SAMPLES, -1, codes), return_inverse=True)[1]


def centre_batches(values: Array, batches: Ints) -> Array:
    """Subtracts each batch's mean, in place."""
    for batch in np.flatnonzero(np.bincount(batches) >= LEAST_SAMPLES):
        rows = batches == batch
        values[rows] -= values[rows].mean(axis=0)
    return values


def _pool(
    block: Block,
    prepared: Prepared,
    core: Ints,
    batches: Ints,
    covariates: Floats | None,
    has_level: bool,
) -> tuple[Array, Ints]:
    """The most variable features after the corrections, for all samples; and their numbers.

    A sample's level is subtracted. The step `normalise` also divides by the sample's spread,
    which would bend a gradient and crowd its two ends.
    """
    if not len(prepared.features):
        return np.empty((len(block), 0), np.float32), np.empty(0, np.int64)
    mean = prepared.values.mean(axis=0, dtype=np.float64)

    def levelled(values: Array) -> Array:
        cells = np.subtract(
            values, mean, out=np.empty(values.shape, np.float32), casting="same_kind"
        )
        if has_level:
            cells -= cells.mean(axis=1, keepdims=True)
        return cells

    own = batches[:, None] == np.flatnonzero(np.bincount(batches[core]) >= LEAST_SAMPLES)
    design = np.hstack((own, np.empty((len(own), 0)) if covariates is None else covariates))
    design = (design - design[core].mean(axis=0)).astype(np.float32)
    cells = levelled(prepared.values)
    before = np.einsum("ij,ij->j", cells, cells)
    effects = np.linalg.pinv(design[core], rcond=1e-5) @ cells
    cells -= design[core] @ effects
    squares = np.einsum("ij,ij->j", cells, cells)
    squares[squares < 1e-8 * before] = 0
    columns = most_variable(squares, np.zeros(len(squares), np.int64), POOL)
    values = np.zeros((len(block), len(columns)), np.float32)
    values[core] = cells[:, columns]
    others = np.setdiff1d(np.flatnonzero(block.measured), core)
    for start in range(0, len(others), _CHUNK):
        rows = others[start : start + _CHUNK]
        cells = block.take(rows).copy_values()
        for step in prepared.steps:
            cells = step.apply(np.ascontiguousarray(cells), None)
        values[rows] = levelled(cells)[:, columns] - design[rows] @ effects[:, columns]
    return _with_equal_spreads(values, core, batches), columns


def _with_equal_spreads(values: Array, core: Ints, batches: Ints) -> Array:
    """One factor for each batch: one for each feature would shrink the markers of its subtypes."""
    sizes = np.bincount(batches[core])
    if len(sizes) > 1 and values.shape[1] >= _LEAST_FOR_LEVEL:
        pooled = values[core].std(axis=0)
        for batch in np.flatnonzero(sizes >= _LEAST_FOR_SPREAD):
            ratios = values[core[batches[core] == batch]].std(axis=0, ddof=1) / pooled
            values[batches == batch] /= max(float(np.sqrt(np.mean(ratios**2))), 1e-3)
    return values


def _completed(parts: list[tuple[Array, Bools]], core: Ints) -> Array:
    """Side by side. A block that a sample lacks is predicted from those that it has, by kernel
    ridge regression on the core."""
    patterns = np.column_stack([present for _, present in parts])
    for pattern in np.unique(patterns[patterns.any(axis=1) & ~patterns.all(axis=1)], axis=0):
        rows = np.flatnonzero((patterns == pattern).all(axis=1))
        known = [values for (values, _), has in zip(parts, pattern, strict=True) if has]
        cells = np.hstack([v / v[core].std(axis=0) / np.sqrt(v.shape[1]) for v in known])
        gram = cells[core] @ cells[core].T + 0.5 * len(known) * np.eye(len(core))
        weights = np.linalg.solve(gram, cells[core] @ cells[rows].T).T
        for (values, _), has in zip(parts, pattern, strict=True):
            if not has:
                values[rows] = weights @ values[core]
    return np.hstack([values for values, _ in parts])


def require_patients(cohort: Cohort, clusters: int | None) -> None:
    complete = np.all([block.measured for block in _usable_blocks(cohort)], axis=0)
    have, needed = len(np.unique(cohort.units[complete])), max(20, 8 * (clusters or 0))
    if have < needed:
        fewer = clusters is not None and have >= 20
        remedy = f"Lower {option('clusters')} to {have // 8}." if fewer else "Add patients."
        raise InputError(
            f"Looking for {f'{clusters} ' * fewer}subtypes needs at least {needed} independent "
            f"samples, and the cohort has {counted(have, 'such sample')}. {remedy}",
            about="clusters" if fewer else None,
        )
