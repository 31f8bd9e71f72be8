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
from omicsieve.protocol.adapt import standardised
from omicsieve.protocol.model import Branch, Model
from omicsieve.protocol.model_file import ModelFile
from omicsieve.protocol.scale_checks import far_outside, scale_problem
from omicsieve.runtime.arrays import Bools, Objects
from omicsieve.runtime.workers import one_numpy_thread
from omicsieve.steps.combat import BatchCorrection

LEAST_SHARE_PRESENT = 0.5
# Most taxa are rare, and another study finds other rare ones.
_LEAST_SHARE_OF_TAXA = 0.2
_FAR_OUTSIDE = (
    "No call: most markers lie far outside their range in training. Check this sample's quality "
    "and scale."
)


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
    model: Model  # the stored one, unless it was standardised to this cohort
    problem: str | None  # what shows that the table is on another scale

    def predict(self) -> Predictions:
        """For every sample, declined or not."""
        with one_numpy_thread():
            return self.model.predict(self.cohort)

    def require_scale(self) -> None:
        if self.problem is not None:
            raise InputError(
                f"The data is on another scale than the model was trained on, which would move "
                f"its calls: {self.problem}. Give the values on the training scale, add "
                f"{option('standardise')} to rescale the markers within this cohort, or adapt the "
                "model to this lab with recalibrate.",
                about="standardise",
            )


def match(stored: ModelFile, cohort: Cohort, standardise: bool = False) -> Matched:
    return judged(stored, *renamed(stored, cohort), standardise)


def judged(stored: ModelFile, cohort: Cohort, declined: Objects, standardise: bool) -> Matched:
    """For a cohort with the model's names: whether the table, and each sample, can be called."""
    if standardise:
        model, cohort = standardised(stored, cohort)
        stored = stored.model_copy(update={"model": model})
        caution = (
            "Markers are standardised within this cohort, so each prediction depends on the other "
            "samples, and on their case mix being like that of the training cohort."
        )
        cohort = cohort.replace(notes=(*cohort.notes, caution))
    far, problem = far_outside(stored, cohort) & (declined == ""), None
    called = np.flatnonzero(~far & (declined == ""))
    if far.sum() > len(called):
        problem = "most of its markers lie far outside their range in training"
    elif len(called) and not standardise:
        problem = scale_problem(stored, cohort.take(called))
    return Matched(cohort, np.where(far, _FAR_OUTSIDE, declined), stored.model, problem)


def renamed(stored: ModelFile, cohort: Cohort) -> tuple[Cohort, Objects]:
    """The cohort as `Model.predict` needs it, and for each sample why it can get no call."""
    model, notes = stored.model, list(cohort.notes)
    branches = [branch for branch in all_branches(model) if branch.block != COVARIATES]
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
        block = assay.with_limits_marked(replace(block, name=name))
        if isinstance(block.features, Unnamed):
            _check_array(stored, own[-1], block)
        block = _named_by_symbol(block.named_like(own[-1].inputs), own[-1].inputs, notes)
        for branch in own:
            block = block.named_like(branch.inputs)
            _check_features(branch, block, _references(model), notes)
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
    return cohort, declined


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


def _references(model: Model) -> set[str]:
    return {name for m in model.members for name in m.markers.ids[len(m.order) - m.n_references :]}


def _check_features(branch: Branch, block: Block, references: set[str], notes: list[str]) -> None:
    found = block.features.positions(branch.inputs.ids) >= 0
    if assay_named(branch.assay).is_compositional and branch.whole_sample:
        return _check_taxa(branch, found, notes)
    is_reference = pd.Index(branch.inputs.ids).isin(references)
    if not found.all() and found[~is_reference].all() and found[is_reference].mean() >= 0.5:
        absent = listing(branch.inputs.ids[~found])
        return notes.append(f"The references {absent} are absent. The others show the level.")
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


def _check_taxa(branch: Branch, found: Bools, notes: list[str]) -> None:
    if found.mean() < _LEAST_SHARE_OF_TAXA:
        raise InputError(
            f"The data has only {found.sum():,} of the model's {len(found):,} taxa, too few to "
            f"give each sample's total. Give the whole profiles, with taxa named as in training "
            f"({listing(branch.inputs.ids[branch.required], 3)})."
        )
    if not found.all():
        notes.append(
            f"{(~found).sum():,} of the model's {len(found):,} taxa are not in the table, and "
            f"count as absent. {(branch.required & ~found).sum()} of them are markers."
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
