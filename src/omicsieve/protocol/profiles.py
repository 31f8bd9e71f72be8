"""What a model remembers of how its training cohort varied, to notice another scale."""

from dataclasses import dataclass

import numpy as np

from omicsieve.assays.base import assay_named
from omicsieve.data.block import Block
from omicsieve.data.cohort import Cohort
from omicsieve.data.sampling import evenly
from omicsieve.learners.linear import Linear
from omicsieve.protocol.model import Branch, Member, Model
from omicsieve.runtime.arrays import Floats, Ints, Objects
from omicsieve.stats.batches import batch_effects, within_batches, within_slopes
from omicsieve.stats.columns import summarise
from omicsieve.steps.level import Scale, log_values

_WITNESSES = 160
# The means of fewer samples would be unsteady, and would say too much about each.
LEAST_GROUP = 8


@dataclass(frozen=True)
class Profile:
    """Some features in training. The last three are in standard scores, from the first two."""

    centre: Floats
    scale: Floats
    slopes: Floats  # how they move with each of the outcome's targets
    batch_offsets: Floats  # a row for each large batch
    spreads: Floats  # the lowest and highest mean standard deviation within a class or batch

    @staticmethod
    def of(scores: Floats, centre: Floats, scale: Floats, cohort: Cohort) -> Profile:
        """`scores` are the cohort's standard scores, without gaps."""
        targets, batches = cohort.outcome.targets, _batches(cohort)
        sizes = np.unique(batches, return_counts=True)[1]
        effects = batch_effects(scores, targets, batches) / np.sqrt(sizes / len(cohort))[:, None]
        spreads = [scores[rows].std(axis=0).mean() for rows in _groups(cohort)]
        return Profile(
            centre,
            scale,
            within_slopes(scores, targets, batches).round(3),
            effects[(sizes >= LEAST_GROUP) & (len(sizes) > 1)].round(3),
            np.array([min(spreads), max(spreads)]).round(3),
        )


@dataclass(frozen=True)
class Level:
    """Features from all over a block, most of which the model does not need.

    `means` and `spreads` are of the inverse hyperbolic sine of their values as given. `profile`
    covers the first of them, as log values less each sample's median deviation.
    """

    block: str
    features: Objects
    means: Floats
    spreads: Floats
    scale: Scale = "log"
    profile: Profile | None = None
    sample_spreads: tuple[float, float] = (0, 0)  # the range of their spread within a sample

    def __post_init__(self) -> None:
        if not self.features.shape == self.means.shape == self.spreads.shape:
            raise ValueError("the levels do not match their features")


@dataclass(frozen=True)
class PanelProfile:
    """A member's markers and scores in training."""

    markers: Profile
    samples: int
    mean_targets: Floats
    target_spread: float
    # How far offsets of one standard deviation in every marker move the score, and the scores'
    # lowest and highest mean in a class or batch. The unit is `score_spread`, within the classes.
    leverage: float
    score_range: Floats
    score_spread: Floats


def _batches(cohort: Cohort) -> Ints:
    return np.zeros(len(cohort), np.int64) if cohort.batches is None else cohort.batches.codes


def _groups(cohort: Cohort) -> list[Ints]:
    """What a new table from the same population might consist of."""
    strata, batches = cohort.outcome.strata, _batches(cohort)
    both = batches * (strata.max() + 1) + strata
    groups = [np.flatnonzero(strata == code) for code in np.unique(strata)]
    for codes in (batches, both) if np.ptp(batches) else ():
        parts = (np.flatnonzero(codes == code) for code in np.unique(codes))
        groups += [rows for rows in parts if len(rows) >= LEAST_GROUP]
    return [np.arange(len(cohort)), *(rows for rows in groups if len(rows) > 2)]


def marker_scores(member: Member, cohort: Cohort) -> Floats:
    """Standard scores of the markers, held only so far that one wild value cannot dominate."""
    limits = member.limits + 2.5
    scores = np.clip((member.panel(cohort) - member.centre) / member.scale, -limits, limits)
    return np.asarray(np.nan_to_num(scores)[:, member.n_covariates :])


def marker_part(member: Member, scores: Floats) -> Floats:
    """The member's scores for these standard scores of markers, at average covariates."""
    padded = np.pad(scores, ((0, 0), (member.n_covariates, 0)))
    return member.predictor.scores(np.clip(padded, -member.limits, member.limits))


def panel_profile(member: Member, cohort: Cohort) -> PanelProfile | None:
    if not member.branches:
        return None
    cohort = cohort.take(np.flatnonzero(member.serves(cohort)))
    markers, own, outcome = (
        marker_scores(member, cohort),
        slice(member.n_covariates, None),
        cohort.outcome,
    )
    scores = marker_part(member, markers)
    cells = _batches(cohort) * len(cohort) + (outcome.strata if outcome.levels else 0)
    spread = within_batches(scores, cells).std(axis=0) + 1e-12
    means = np.array([scores[rows].mean(axis=0) for rows in _groups(cohort)]) / spread
    # Without classes, a table may hold only the highest or the lowest outcomes.
    reach = 0 if outcome.levels else 1
    leverage = 1.0
    if isinstance(member.predictor, Linear):
        leverage = float((np.linalg.norm(member.predictor.weights[:, own], axis=1) / spread).mean())
    return PanelProfile(
        markers=Profile.of(markers, member.centre[own], member.scale[own], cohort),
        samples=len(np.unique(cohort.units)),
        mean_targets=outcome.targets.mean(axis=0),
        target_spread=float(outcome.targets.std(axis=0).mean()),
        leverage=round(leverage, 3),
        score_range=np.array([means.min(axis=0) - reach, means.max(axis=0) + reach]).round(3),
        score_spread=spread,
    )


def levels(model: Model, cohort: Cohort) -> list[Level]:
    branches = {branch.block: branch for branch in model.branches}.values()
    having = (b for b in branches if assay_named(b.assay).has_level)
    return [_level(branch, cohort) for branch in having]


def _level(branch: Branch, cohort: Cohort) -> Level:
    cohort = cohort.take(np.flatnonzero(cohort.block(branch.block).measured))
    block, rows = cohort.block(branch.block), np.arange(len(cohort))
    scale, columns = assay_named(branch.assay).scale_of(block), evenly(len(block.features), 256)
    known, _, variances = summarise(log_values(block.numbers(columns), scale), rows)
    columns = columns[(known >= 0.9 * len(rows)) & (variances > 0)]
    columns = columns[evenly(len(columns), _WITNESSES)]
    cells, profile, spreads = block.numbers(columns), None, (0.0, 0.0)
    if len(columns) >= LEAST_GROUP:
        centre = summarise(logs := log_values(cells, scale), rows).mean.round(3)
        deviations = deviations_from(logs, centre)
        spread = np.sqrt(summarise(deviations, rows).variance).round(3) + 0.001
        profile = Profile.of(np.nan_to_num(deviations / spread), centre, spread, cohort)
        low, high = np.quantile(sample_spreads(logs, centre), [0.01, 0.99]).round(2)
        spreads = float(low), float(high)
    columns = np.append(columns, _marker_columns(branch, block, columns))
    _, means, variances = summarise(np.arcsinh(block.numbers(columns)), rows)
    ids = block.features.ids[columns]
    return Level(
        block.name, ids, means.round(3), np.sqrt(variances).round(3), scale, profile, spreads
    )


def _marker_columns(branch: Branch, block: Block, taken: Ints) -> Ints:
    return np.setdiff1d(block.features.positions(branch.inputs.ids[branch.required]), taken)


def deviations_from(logs: Floats, centre: Floats) -> Floats:
    """Less each sample's level, which is the median of its deviations."""
    deviations = logs - centre
    ordered, count = np.sort(deviations, axis=1), (~np.isnan(deviations)).sum(axis=1)
    rows = np.arange(len(logs))
    middle = ordered[rows, np.maximum(count - 1, 0) // 2] + ordered[rows, count // 2]
    return np.asarray(deviations - middle[:, None] / 2)


def sample_spreads(logs: Floats, centre: Floats) -> Floats:
    """Each sample's standard deviation over the features, with gaps at their usual deviation."""
    deviations = np.nan_to_num(deviations_from(logs, centre))
    return np.asarray((centre + deviations).std(axis=1))
