"""Brings a model to the scale of another lab. Its panel, weights and threshold stay."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from omicsieve.assays.base import assay_named, assay_of
from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.sampling import looks_logged, sampled_cells
from omicsieve.errors import InputError, option
from omicsieve.protocol.model import Branch, Member, Model
from omicsieve.protocol.model_file import ModelFile
from omicsieve.protocol.profiles import Level, PanelProfile
from omicsieve.runtime.arrays import Floats
from omicsieve.stats.columns import summarise
from omicsieve.steps.base import FittedStep
from omicsieve.steps.log import Log2
from omicsieve.steps.missing import Fill
from omicsieve.steps.rescale import Antilog, Rescale

LEAST_TO_STANDARDISE = 10
# Markers were chosen for their large effects, of which new samples show about this share.
_EFFECT_KEPT = 0.7
# The training effects, and a common gain for all markers, each count as this many new samples.
_PRIOR_SAMPLES = 30
# Without labels, the mix of outcomes may differ from training by this share of their spread.
_MIX_SPREAD = 0.3


class Shift(NamedTuple):
    """The new lab's markers in standard scores, which become `(score - offsets) / spreads`."""

    offsets: Floats
    spreads: Floats


type Estimate = Callable[[Floats, Cohort, PanelProfile | None], Shift]


def standardised(stored: ModelFile, cohort: Cohort) -> tuple[Model, Cohort]:
    """A model that gives each marker its training mean and spread within this very cohort, and
    the cohort with its depths of sequencing made equal."""
    if len(cohort) < LEAST_TO_STANDARDISE:
        raise InputError(
            f"{option('standardise')} learns from the new cohort, so it needs at least "
            f"{LEAST_TO_STANDARDISE} samples, and there are {len(cohort)}. To predict single "
            "samples of another lab, adapt the model with recalibrate.",
            about="standardise",
        )
    cohort = cohort.replace(blocks=tuple(_at_one_depth(b, stored.model) for b in cohort.blocks))
    return _adapted(stored, cohort, _as_observed)[0], cohort


def recalibrated(stored: ModelFile, cohort: Cohort) -> tuple[Model, list[Shift]]:
    """From a few samples, whose outcomes are used if the cohort has them."""
    for branch in stored.model.branches:
        if _needs_depth(branch, cohort.block(branch.block)):
            raise InputError(
                "These are raw counts, and this model does not cancel a sample's depth itself. "
                "Give log counts per million, now and when predicting."
            )
    return _adapted(stored, cohort, _shrunken)


def _needs_depth(branch: Branch, block: Block) -> bool:
    handles_depth = branch.level is not None or assay_named(branch.assay).depends_on_depth
    return (
        not handles_depth
        and block.holds_numbers
        and bool(block.measured.any())
        and assay_of(block).depends_on_depth
    )


def _at_one_depth(block: Block, model: Model) -> Block:
    if not any(b.block == block.name and _needs_depth(b, block) for b in model.branches):
        return block
    counts = block.numbers()
    depths = np.maximum(np.nansum(counts, axis=1, keepdims=True), 1)
    values = counts * (np.median(depths) / depths)
    return Block(block.name, values, block.features, assay_of(block).name, block.measured)


def _adapted(stored: ModelFile, cohort: Cohort, estimate: Estimate) -> tuple[Model, list[Shift]]:
    levels, members, shifts = {level.block: level for level in stored.levels}, [], []
    for number, member in enumerate(stored.model.members):
        served = cohort.take(np.flatnonzero(member.serves(cohort)))
        count = len(member.order)
        shift = Shift(np.zeros(count), np.ones(count))
        if count and len(served):
            branches = (_converted(b, served, levels.get(b.block)) for b in member.branches)
            member = replace(member, branches=tuple(branches))
            bare = replace(member, branches=tuple(map(_without_mean_filling, member.branches)))
            scores = (bare.panel(served) - member.centre) / member.scale
            profile = stored.profiles[number] if stored.profiles else None
            shift = estimate(
                np.ascontiguousarray(scores[:, member.n_covariates :]), served, profile
            )
            member = _shifted(member, shift)
        members.append(member)
        shifts.append(shift)
    return replace(stored.model, members=tuple(members)), shifts


def _converted(branch: Branch, cohort: Cohort, level: Level | None) -> Branch:
    """With steps in front that log or unlog the values, and bring raw ones to their usual size."""
    # An earlier adaptation's steps are for another lab.
    steps = tuple(step for step in branch.steps if not isinstance(step, Rescale | Antilog))
    steps = steps[1:] if branch.converts_to_log else steps
    branch, block = replace(branch, steps=steps, converts_to_log=False), cohort.block(branch.block)
    assay = assay_named(branch.assay)
    if level is None or not block.measured.any() or not assay.has_level:
        return branch
    cells = sampled_cells(block.storage, block.row_numbers[block.measured])
    now = assay_of(block)
    is_raw = np.nanmax(cells) > 100 or (now.is_raw and not looks_logged(cells))
    was_raw = assay.is_raw and (level.profile is None or level.scale == "raw")
    front: tuple[FittedStep, ...] = ()
    if is_raw and not was_raw:
        floor = float(f"{np.quantile(cells[cells > 0], 0.001) / 2:.1g}")
        return replace(branch, steps=(Log2(floor), *steps), converts_to_log=True)
    if was_raw and not is_raw:
        front = (Antilog(),)
    if was_raw and branch.level is None:
        columns = block.features.positions(level.features)
        values = block.numbers(columns[columns >= 0])
        own = np.nanmedian(np.abs(front[0].apply(values, None) if front else values))
        gain = np.median(np.abs(np.sinh(level.means[columns >= 0]))) / own if own > 0 else 1
        front += (Rescale(np.full(len(branch.inputs), gain), np.zeros(len(branch.inputs))),)
    return replace(branch, steps=(*front, *steps))


def _shifted(member: Member, shift: Shift) -> Member:
    centre, scale = (part[member.n_covariates :] for part in (member.centre, member.scale))
    gains = 1 / shift.spreads
    shifts = centre - (centre + scale * shift.offsets) * gains
    branches = []
    for branch, own in zip(member.branches, member.places, strict=True):
        steps, place = branch.steps, len(_without_mean_filling(branch).steps)
        rescale = Rescale(gains[own], shifts[own])
        branches.append(replace(branch, steps=(*steps[:place], rescale, *steps[place:])))
    return replace(member, branches=tuple(branches))


def _without_mean_filling(branch: Branch) -> Branch:
    """A gap that gets the training mean says nothing of the new scale, and needs no rescaling."""
    assay = assay_named(branch.assay)
    if branch.steps and isinstance(branch.steps[-1], Fill) and not assay.missing_means_low:
        return replace(branch, steps=branch.steps[:-1])
    return branch


def _observed(scores: Floats) -> tuple[Floats, Floats]:
    _, means, variances = summarise(scores, np.arange(len(scores)))
    return means, np.sqrt(variances)


def _as_observed(scores: Floats, cohort: Cohort, profile: PanelProfile | None) -> Shift:
    means, spreads = _observed(scores)
    return Shift(means, np.where(spreads > 1e-9, spreads, 1))


def _shrunken(scores: Floats, cohort: Cohort, profile: PanelProfile | None) -> Shift:
    """Few samples show a lab's offsets poorly, so the estimates lean on what all markers share."""
    n, (means, spreads) = len(np.unique(cohort.units)), _observed(scores)
    common = max(float(np.sqrt(np.mean(spreads**2) * n / max(n - 1, 1))), 1e-9)
    spreads = common * np.clip(spreads / common, 0.5, 2) ** (n / (n + _PRIOR_SAMPLES))
    means = means / spreads
    if profile is None:
        return Shift(means * spreads, spreads)
    slopes = _EFFECT_KEPT * profile.markers.slopes
    rest = means - np.linalg.lstsq(slopes.T, means, rcond=1e-2)[0] @ slopes
    variance = max(float(rest @ rest) / max(len(rest) - len(slopes), 1), 1 / n)
    if cohort.has_outcome:
        targets = cohort.outcome.targets
        centred = targets - targets.mean(axis=0)
        prior = _PRIOR_SAMPLES * profile.target_spread**2 * np.eye(len(slopes))
        slopes = np.linalg.solve(
            centred.T @ centred + prior,
            centred.T @ np.nan_to_num(scores / spreads - means) + prior @ slopes,
        )
        mix = targets.mean(axis=0) - profile.mean_targets
    else:
        penalty = variance / (_MIX_SPREAD * profile.target_spread) ** 2 * np.eye(len(slopes))
        mix = np.linalg.solve(slopes @ slopes.T + penalty, slopes @ means)
    return Shift((means - mix @ slopes) * spreads, spreads)
