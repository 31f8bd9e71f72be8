"""Checks a new cohort against what a model needs, and gives its parts the model's names."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from omicsieve.assays.base import assay_named, assay_of
from omicsieve.data.block import COVARIATES, Block, as_block
from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features, Unnamed
from omicsieve.data.outcomes import Predictions
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.protocol.model import Branch, Model
from omicsieve.protocol.model_file import ModelFile
from omicsieve.protocol.scales import check_scale, on_training_scale
from omicsieve.runtime.arrays import Objects
from omicsieve.runtime.workers import one_thread
from omicsieve.steps.combat import BatchCorrection

LEAST_SHARE_PRESENT = 0.5


def all_branches(model: Model) -> list[Branch]:
    return [branch for member in model.members for branch in (*member.covariates, *member.branches)]


def covariate_names(model: Model) -> list[str]:
    branches = (branch for branch in all_branches(model) if branch.block == COVARIATES)
    return list(dict.fromkeys(name for branch in branches for name in branch.inputs.ids))


def input_ids(model: Model) -> frozenset[str]:
    branches = (branch for branch in all_branches(model) if branch.block != COVARIATES)
    return frozenset(name for branch in branches for name in branch.inputs.ids)


class Matched(NamedTuple):
    cohort: Cohort  # as `Model.predict` needs it; its notes tell of every allowance that was made
    declined: Objects  # for each sample, why it gets no call; empty if it gets one


def match(stored: ModelFile, cohort: Cohort, standardise: bool = False) -> Matched:
    model, notes = stored.model, list(cohort.notes)
    branches = [branch for branch in all_branches(model) if branch.block != COVARIATES]
    levels = {level.block: level for level in stored.levels}
    blocks = {}
    for name in dict.fromkeys(branch.block for branch in branches):
        own = [branch for branch in branches if branch.block == name]
        block = _find_block(own[-1], cohort, {branch.block for branch in branches})
        if block is None and model.blend is None:
            raise InputError(
                f"The model needs the block {name!r}, which these samples lack. Give it as "
                f"{name}=FILE, or run discover without that block."
            )
        if block is None:
            notes.append(f"There is no block {name!r}, so the other blocks' models decide.")
            absent = np.zeros(len(cohort), np.bool_)
            blocks[name] = Block(
                name, np.empty((len(cohort), 0)), Features.numbered(0), None, absent
            )
            continue
        if (assay := assay_named(own[-1].assay)).is_table != block.is_table:
            raise InputError(
                f"The model takes {assay.title} as {name!r}, but the data holds "
                f"{assay_of(block).title}. Give data of the model's kind, with "
                f"{option('assay', own[-1].assay)} if need be.",
                about="assay",
            )
        block = replace(block, name=name)
        if isinstance(block.features, Unnamed):
            _check_array(stored, own[-1], block)
        block = _named_by_symbol(block, own[-1].inputs, notes)
        for branch in own:
            block = block.named_like(branch.inputs)
            _check_features(branch, block, notes)
        if name in levels and standardise:
            block = on_training_scale(block, own[-1], levels[name], notes)
        elif name in levels:
            check_scale(block, own[-1], levels[name])
        blocks[name] = block
    declined = _check_samples(model, blocks, cohort, notes)
    _check_batches(branches, cohort, notes)
    covariates = _covariates(covariate_names(model), cohort)
    if covariates is not None and (gaps := np.isnan(covariates.numbers())).any():
        notes.append(
            f"The covariates {listing(covariates.features.ids[gaps.any(axis=0)])} have gaps in "
            f"{listing(cohort.sample_ids[gaps.any(axis=1)])}, which get the usual training value."
        )
    cohort = cohort.replace(
        blocks=tuple(blocks.values()), covariates=covariates, notes=tuple(notes)
    )
    return Matched(cohort, declined)


def apply(stored: ModelFile, matched: Cohort, standardise: bool = False) -> Predictions:
    with one_thread():
        return stored.model.predict(matched, standardise)


def _check_batches(branches: list[Branch], cohort: Cohort, notes: list[str]) -> None:
    steps = [step for b in branches for step in b.steps if isinstance(step, BatchCorrection)]
    known = sorted({name for step in steps for name in step.batches})
    labels = [None] * len(cohort) if cohort.batches is None else cohort.batches.labels
    if known and (count := sum(label not in known for label in labels)):
        notes.append(
            f"{counted(count, 'sample')} left without batch correction: the model corrects only "
            f"the batches {listing(known)}, in the column that {option('batch')} names."
        )


def _find_block(branch: Branch, cohort: Cohort, model_blocks: set[str]) -> Block | None:
    """The block of that name, or else the unclaimed one with most of the inputs."""
    if named := [block for block in cohort.blocks if block.name == branch.block]:
        return named[0]
    others = [block for block in cohort.blocks if block.name not in model_blocks]
    found = [int((block.features.positions(branch.inputs.ids) >= 0).sum()) for block in others]
    if not others or (max(found) == 0 and len(model_blocks) > 1):
        return None
    return others[found.index(max(found))]


def _check_array(stored: ModelFile, branch: Branch, block: Block) -> None:
    """Columns without names are matched by position, so one more or less would shift them all."""
    if not all(re.fullmatch(r"x\d+", name) for name in branch.inputs.ids):
        raise InputError(
            f"The model knows its features by name ({listing(branch.inputs.ids, 3)}), and an "
            "array has no names. Give a DataFrame."
        )
    if len(block.features) != stored.widths[branch.block]:
        raise InputError(
            f"The array has {counted(len(block.features), 'column')}, and the model was trained "
            f"on {stored.widths[branch.block]:,}. Give the same columns in the same order, with "
            "samples in rows."
        )


def _named_by_symbol(block: Block, inputs: Features, notes: list[str]) -> Block:
    """Adds each absent input that another platform's features carry the symbol of: their mean."""
    absent = np.flatnonzero(block.features.positions(inputs.ids) < 0)
    if len(absent) == 0 or not block.holds_numbers:
        return block
    by_symbol = pd.Series(np.arange(len(block.features))).groupby(block.features.labels).indices
    labels = inputs.labels
    matched = [j for j in absent if labels[j] in by_symbol]
    # On the model's own platform, another probe of the gene is no stand-in for a lost one.
    if not matched or 2 * len(absent) <= len(inputs):
        return block
    values = pd.DataFrame(block.numbers())
    added = np.column_stack([values.iloc[:, by_symbol[labels[j]]].mean(axis=1) for j in matched])
    notes.append(
        f"{counted(len(matched), 'feature')} of the model were matched by symbol, not by id. "
        "Where several features share a symbol, their mean is used."
    )
    features = Features.join([block.features, inputs.take(np.array(matched))])
    return Block(block.name, np.hstack((values, added)), features, block.assay, block.measured)


def _check_features(branch: Branch, block: Block, notes: list[str]) -> None:
    found = block.features.positions(branch.inputs.ids) >= 0
    if (lost := branch.required & ~found).any():
        raise InputError(
            f"The data lacks {counted(int(lost.sum()), 'feature')} that the model needs: "
            f"{listing(branch.inputs.ids[lost], 10)}. Add them, or match another platform's ids "
            f"to their symbols with {option('annotation')}.",
            about="annotation",
        )
    if found.mean() < LEAST_SHARE_PRESENT:
        raise InputError(
            "The model works on each sample as a whole, and needs at least half of its "
            f"{len(found):,} features, but the data has {found.sum():,}. Give the whole table, or "
            f"run discover with {option('panel_only')} for a model that needs the markers alone.",
            about="panel_only",
        )
    if not found.all():
        notes.append(
            f"{(~found).sum():,} of the model's {len(found):,} features are absent. None is a "
            "marker, and the rest make up for them."
        )


def _check_samples(
    model: Model, blocks: dict[str, Block], cohort: Cohort, notes: list[str]
) -> Objects:
    known, gaps = np.zeros(len(cohort), np.bool_), np.zeros(len(cohort), np.bool_)
    for branch in model.branches:
        block, assay = blocks[branch.block], assay_named(branch.assay)
        markers, rows = branch.inputs.ids[branch.required], np.flatnonzero(block.measured)
        if len(rows) == 0:
            continue
        ids = cohort.sample_ids[rows]
        present, remarks = assay.check_samples(block.take(rows), markers, branch.steps, ids)
        notes += remarks
        known[rows] |= present.any(axis=1) | assay.missing_means_low | (present.shape[1] == 0)
        gaps |= ~block.measured
        gaps[rows] |= ~present.all(axis=1)
    known |= not model.branches
    gaps &= known
    if not known.all():
        notes.append(f"No marker has a value in {listing(cohort.sample_ids[~known])}.")
    if gaps.any():
        notes.append(
            f"Some markers have no value in {counted(int(gaps.sum()), 'sample')} "
            f"({listing(cohort.sample_ids[gaps])}), which makes those predictions less sure."
        )
    return np.where(known, "", "No call: none of the model's markers has a value.").astype(object)


def _covariates(names: list[str], cohort: Cohort) -> Block | None:
    if not names:
        return None
    sheet, columns = cohort.samples, {}
    tables = [block for block in (cohort.covariates, *cohort.blocks) if block is not None]
    for name in names:
        wanted = np.array([name], dtype=object)
        holder = next((t for t in tables if t.features.positions(wanted)[0] >= 0), None)
        spelt = next((c for c in sheet if str(c).casefold() == name.casefold()), None)
        if holder is not None:
            columns[name] = holder.to_frame(sheet.index, holder.features.positions(wanted))[name]
        elif spelt is not None:
            columns[name] = sheet[spelt]
        else:
            raise InputError(
                f"The model needs the covariate {name!r}. Add that column to the table, or give a "
                f"sample sheet that has it with {option('samples')}.",
                about="samples",
            )
    return as_block(pd.DataFrame(columns), COVARIATES, "clinical")
