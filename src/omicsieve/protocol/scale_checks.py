"""Whether new samples lie where a model can call them.

The mix of outcomes in a new table is unknown, so a shift along the way that the features move with
the outcome is no fault. What is left over shows offsets of the lab or platform. Offsets of that
size are taken to move the score too, though by how much cannot be seen.
"""

import numpy as np

from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.protocol.model import Member
from omicsieve.protocol.model_file import ModelFile
from omicsieve.protocol.profiles import (
    LEAST_GROUP,
    Level,
    PanelProfile,
    Profile,
    deviations_from,
    marker_part,
    marker_scores,
    sample_spreads,
)
from omicsieve.runtime.arrays import Bools, Floats
from omicsieve.steps.level import log_values

# Offsets are tolerated if they should move the score by less than this many standard deviations.
_MOST_SHIFT = 0.85
_LEVERAGES = 0.6, 1.0
# A model file without profiles cannot tell a change in the mix of outcomes from an offset.
_MOST_OFFSET_WITHOUT_PROFILE = 2.3
_MOST_SPREAD_FACTOR = 1.8
# Natural logs and log2 differ by a factor of 1.44.
_LEAST_GAIN = 1.3
_FAR_BEYOND_CLIP = 2.0


def far_outside(stored: ModelFile, cohort: Cohort) -> Bools:
    """The samples in which half of a panel lies far beyond what training showed."""
    far = np.zeros(len(cohort), np.bool_)
    for member in (member for member in stored.model.members if member.branches):
        limits = np.broadcast_to(member.limits, member.centre.shape)[member.n_covariates :]
        far |= (np.abs(marker_scores(member, cohort)) > limits + _FAR_BEYOND_CLIP).mean(
            axis=1
        ) > 0.5
    return far


def scale_problem(stored: ModelFile, cohort: Cohort) -> str | None:
    """What shows that the table is on another scale, if anything does."""
    members, leverage = stored.model.members, _LEVERAGES[0]
    for member, profile in zip(members, stored.profiles or [None] * len(members), strict=True):
        served = cohort.take(np.flatnonzero(member.serves(cohort)))
        if member.branches and len(served) and (found := _in_panel(member, profile, served)):
            return found
        if profile is not None:
            leverage = max(leverage, min(profile.leverage, _LEVERAGES[1]))
    blocks = {block.name: block for block in cohort.blocks}
    for level in stored.levels:
        if found := _in_table(level, blocks[level.block], leverage, cohort):
            return found
    return None


def _in_panel(member: Member, profile: PanelProfile | None, cohort: Cohort) -> str | None:
    scores, units = marker_scores(member, cohort), len(np.unique(cohort.units))
    if profile is None:
        offset = np.sqrt(max((scores.mean(axis=0) ** 2).mean() - _chance(units, np.inf), 0))
        return _offset_words("markers", offset) if offset > _MOST_OFFSET_WITHOUT_PROFILE else None
    everything = np.ones(scores.shape[1], np.bool_)
    offset = _offset(
        scores.mean(axis=0), profile.markers, everything, _chance(units, profile.samples)
    )
    if offset * np.clip(profile.leverage, *_LEVERAGES) > _MOST_SHIFT:
        return _offset_words("markers", offset)
    factor = _spread_factor(scores, profile.markers, units)
    if abs(np.log(factor)) > np.log(_MOST_SPREAD_FACTOR):
        return f"its markers vary {factor:.2g} times as much as in training"
    mean = marker_part(member, scores).mean(axis=0) / profile.score_spread
    beyond = np.maximum(profile.score_range[0] - mean, mean - profile.score_range[1]).max()
    if beyond > _MOST_SHIFT + 3.5 / np.sqrt(units):
        return (
            f"its mean score lies {beyond:.1f} standard deviations beyond any group's in training"
        )
    return None


def _in_table(level: Level, block: Block, leverage: float, cohort: Cohort) -> str | None:
    """Other features show another base of logarithm, or offsets that a short panel cannot."""
    profile, rows = level.profile, np.flatnonzero(block.measured)
    if profile is None or len(rows) == 0:
        return None
    columns = block.features.positions(level.features[: len(profile.centre)])
    logs = log_values(block.take(rows).numbers(np.maximum(columns, 0)), level.scale)
    present = (columns >= 0) & (np.isnan(logs).mean(axis=0) <= 0.5)
    if present.sum() < max(2 * LEAST_GROUP, len(present) / 3):
        return None
    logs, centre, scale = logs[:, present], profile.centre[present], profile.scale[present]
    units, means = len(np.unique(cohort.units[rows])), np.nanmean(logs, axis=0)
    scores = np.clip(np.nan_to_num(deviations_from(logs, centre) / scale), -5, 5)
    gain = _gain(means, centre, scale)
    # Where all features have one level, their spread must confirm the ratio of the levels.
    ratio = means.mean() / centre.mean() if centre.mean() > 3 * np.median(scale) else 1.0
    spread = scores.std(axis=0).mean() * np.sqrt(units / max(units - 1.5, 0.5)) / profile.spreads[1]
    if (
        gain == 1
        and units >= 5
        and ratio > 0
        and abs(spread / ratio - 1) < 0.1 < abs(spread - 1) / 2
    ):
        gain = ratio
    if gain == 1 and present.mean() > 0.9:
        own, (low, high) = np.median(sample_spreads(logs, centre)), level.sample_spreads
        gain = own / high if own > high else min(own / max(low, 1e-9), 1)
    if not 1 / _LEAST_GAIN < gain < _LEAST_GAIN:
        return (
            f"differences between its features are {gain:.2g} times those in training, as when "
            "logs have another base, or only one of the tables is logged"
        )
    offset = _offset(scores.mean(axis=0), profile, present, _chance(units, 30))
    return _offset_words("features", offset) if offset * leverage > _MOST_SHIFT else None


def _gain(means: Floats, centre: Floats, scale: Floats) -> float:
    """The slope of the features' means on their training means, or 1 unless it clearly differs."""
    if centre.std() < np.median(scale) or means.std() == 0:
        return 1.0
    slope, correlation = np.polyfit(centre, means, 1)[0], np.corrcoef(centre, means)[0, 1]
    error = means.std() / centre.std() * np.sqrt((1 - correlation**2) / (len(means) - 2))
    return float(slope) if correlation > 0.8 and abs(slope - 1) > 0.1 + 3 * error else 1.0


def _chance(units: int, training_units: float) -> float:
    """A mean square of standardised offsets that sampling alone seldom exceeds."""
    return (3 + 3 / units) * (1 / units + 1 / training_units)


def _offset(means: Floats, profile: Profile, present: Bools, chance: float) -> float:
    """The root mean square of what no mix of outcomes and of training batches explains."""
    slopes, batches = profile.slopes[:, present].T, profile.batch_offsets.reshape(-1, len(present))
    rest = np.eye(len(means)) - slopes @ np.linalg.pinv(slopes, rtol=1e-2)
    left = rest @ means
    if len(batches):
        from scipy.optimize import nnls

        # The shares of the batches, and of their average, sum to 1.
        corners = rest @ np.pad(batches[:, present], ((0, 1), (0, 0))).T
        shares = nnls(np.vstack((corners, np.full(len(batches) + 1, 100))), np.append(left, 100))[0]
        left -= corners @ shares
    return float(np.sqrt(max(left @ left / max(np.trace(rest), 1) - chance, 0)))


def _spread_factor(scores: Floats, profile: Profile, units: int) -> float:
    """How far the spread lies outside that of the training groups, if clearly; otherwise 1."""
    spread, slack = scores.std(axis=0).mean() + 1e-3, np.exp(3 / units)
    low, high = profile.spreads
    if units < LEAST_GROUP or low / slack <= spread <= high * slack:
        return 1.0
    return float(spread * slack / low if spread < low else spread / slack / (high + 1e-3))


def _offset_words(noun: str, offset: float) -> str:
    return f"its {noun} lie {offset:.1f} standard deviations from their levels in training"
