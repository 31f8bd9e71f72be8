"""Whether a new table is on the scale that a model was trained on, and how to bring it there."""

from dataclasses import replace

import numpy as np

from omicsieve.assays.base import assay_named, assay_of
from omicsieve.assays.intensities import Logged
from omicsieve.data.block import Block
from omicsieve.errors import InputError, option
from omicsieve.protocol.model import Branch
from omicsieve.protocol.recognition import Level
from omicsieve.runtime.arrays import Ints
from omicsieve.stats.columns import summarise

LEAST_TO_STANDARDISE = 10
# On the scale of a `Level`, about a factor of two.
_CLEAR_SHIFT = 0.7


def check_scale(block: Block, branch: Branch, level: Level) -> None:
    """Refuse values that are logged where the model's were raw, or the reverse."""
    columns, kept = _level_columns(block, level)
    count, means, _ = summarise(np.arcsinh(block.numbers(columns)), np.flatnonzero(block.measured))
    if not count.any():
        return
    kept, means = kept[count > 0], means[count > 0]
    usual = level.means[kept]
    shift = means - usual
    distance = np.median(np.abs(shift) / (level.spreads[kept] + 0.02))
    far_off = np.median(np.abs(shift)) > _CLEAR_SHIFT and distance > 3 + 3 / np.sqrt(len(block))
    # Logging shrinks the differences between features too, which chance does not.
    shrunken = len(shift) >= 3 and usual.min() > 4.5 and means.max() < 3.7 and means.min() > 1
    shifted = abs(np.median(shift)) > _CLEAR_SHIFT
    if far_off or shrunken or (shifted and _assay_changed(block, branch.assay)):
        raise InputError(
            "The data is on another scale than the model was trained on: a typical value is "
            f"{np.sinh(np.median(means)):.3g} here and was {np.sinh(np.median(usual)):.3g} then, "
            "as when one table is logged and the other raw. Give the values on the training "
            f"scale, or add {option('standardise')} to rescale each feature within this cohort.",
            about="standardise",
        )


def _assay_changed(block: Block, trained_on: str) -> bool:
    """From raw to logged or the reverse, in a table that is wide enough to show its assay."""
    if len(block.features) < 100:
        return False
    pair = assay_of(replace(block, assay=None)), assay_named(trained_on)
    return any(one.is_raw and isinstance(other, Logged) for one, other in (pair, pair[::-1]))


def on_training_scale(block: Block, branch: Branch, level: Level, notes: list[str]) -> Block:
    """Log or unlog the block if need be, and match its overall level, so that the model's steps
    get values that they can work on. `Model.predict` then standardises each marker."""
    if block.measured.sum() < LEAST_TO_STANDARDISE:
        raise InputError(
            f"{option('standardise')} learns from the new cohort, so it needs at least "
            f"{LEAST_TO_STANDARDISE} samples, and there are {block.measured.sum()}.",
            about="standardise",
        )
    notes.append(
        "Markers are standardised within this cohort, so each prediction depends on the other "
        "samples, and on their case mix being like that of the training cohort."
    )
    values, (columns, kept) = block.numbers(), _level_columns(block, level)
    now, was_raw = assay_of(block), assay_named(branch.assay).is_raw
    is_raw = now.is_raw or (now.is_used_as_given and np.nanmax(values) > 100)
    if is_raw and not was_raw:
        values = np.arcsinh(values) / np.log(2)
    elif was_raw:
        values = values if is_raw else np.exp2(np.minimum(values, 100))
        own = np.nanmedian(np.abs(values[:, columns]))
        values *= np.median(np.abs(np.sinh(level.means[kept]))) / own if own > 0 else 1
    return Block(block.name, values, block.features, block.assay, block.measured)


def _level_columns(block: Block, level: Level) -> tuple[Ints, Ints]:
    columns = block.features.positions(level.features)
    return columns[columns >= 0], np.flatnonzero(columns >= 0)
