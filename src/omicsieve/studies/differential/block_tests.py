"""All tests of one block."""

from dataclasses import dataclass, replace

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.data.sampling import evenly
from omicsieve.errors import InputError, option
from omicsieve.runtime.arrays import Array, Floats
from omicsieve.runtime.seeds import spawn
from omicsieve.stats.effects import Effects
from omicsieve.stats.voom import Trend, precision_weights
from omicsieve.studies.differential.layout import Layout, layout_of
from omicsieve.studies.differential.measurements import (
    Measurements,
    measure,
    on_one_scale,
    sample_levels,
)
from omicsieve.studies.differential.models import TOLERATED_RATE, FeatureModels

_LEAST_TO_MODERATE = 10
# The level of a sample is read from this many features: fewer could all be changed by the outcome.
_LEVEL_FEATURES = range(100, 401)
_LEVEL_P = 0.01
_LEAST_VALUES = 2
_LEAST_DETECTIONS = 3


@dataclass(frozen=True)
class BlockTests:
    measurements: Measurements
    models: FeatureModels
    effects: Effects  # corrected for skew, if that was needed or asked for
    false_alarms: tuple[float, int] | None  # of the models' own p-values: the rate and the shuffles
    trend: Trend | None
    level_p: float | None  # whether the samples' overall levels, as given, go with the outcome
    normalised: bool
    rescaled: dict[str, float]  # each batch's factor, if they were in other units
    detection_p: Floats | None

    @property
    def is_corrected(self) -> bool:
        return self.effects is not self.models.effects

    @property
    def level_differs(self) -> bool:
        return self.level_p is not None and self.level_p < _LEVEL_P


def run_tests(
    cohort: Cohort, normalise: bool | None, skew_correction: bool | None, seed: int
) -> BlockTests:
    """Of a cohort with one block, which every sample has."""
    found = measure(cohort, seed)
    assay, layout, width = found.assay, layout_of(cohort, found.covariates), len(found.features)
    if not width:
        raise InputError(
            f"No feature of {found.name!r} varies and was detected in enough samples to be "
            f"tested. Check {option('assay')} and {option('keep')}.",
            about="assay",
        )
    rescaled: dict[str, float] = {}
    if normalise is not False and assay.has_level and not assay.is_raw:
        found, rescaled = on_one_scale(found)
    level_p = _level_p(found, layout)
    if normalise is None:
        normalise = assay.is_raw and level_p is not None and level_p < _LEVEL_P
    if normalise := normalise and _has_free_level(found):
        found = replace(found, values=found.values - sample_levels(found.values)[:, None])
    values, weights, trend = layout.averaged(found.values), None, None
    if np.isnan(values.min()):
        values = _without_lone_values(values, layout)
    if found.depths is not None:
        depths = layout.averaged(found.depths[:, None])[:, 0]
        # In a Cox model the feature is a predictor, whose precision has no place.
        if cohort.outcome.risk_sets is None:
            weights, trend = precision_weights(values, depths, layout.design)
    moderate = assay.shares_variance and width >= _LEAST_TO_MODERATE
    models, alarms = FeatureModels(values, layout, weights, moderate), None
    if skew_correction is None:
        alarms = models.false_alarm_rate(np.random.default_rng(spawn(seed, "shuffles")))
        skew_correction = alarms is not None and alarms[0] > TOLERATED_RATE
    effects = models.corrected() if skew_correction else models.effects
    detection_p = _detection_p(found, layout)
    return BlockTests(
        found, models, effects, alarms, trend, level_p, normalise, rescaled, detection_p
    )


def _has_free_level(found: Measurements) -> bool:
    """Counts and compositions have lost theirs already."""
    return found.assay.has_level and found.nonzero is None


def _level_p(found: Measurements, layout: Layout) -> float | None:
    if not _has_free_level(found) or len(found.features) < _LEVEL_FEATURES[0]:
        return None
    levels = sample_levels(found.values[:, evenly(len(found.features), _LEVEL_FEATURES[-1])])
    return float(FeatureModels(layout.averaged(levels[:, None]), layout).effects.overall_p[0])


def _without_lone_values(values: Array, layout: Layout) -> Array:
    """The one value that a feature has in a class would decide its test alone."""
    if not layout.outcome.levels:
        return values
    classes = layout.outcome.y
    members = np.arange(classes.max() + 1)[:, None] == classes
    known = members.astype(np.float32) @ (~np.isnan(values)).astype(np.float32)
    lone = known < np.minimum(members.sum(axis=1), _LEAST_VALUES)[:, None]
    return np.where(lone[classes], np.nan, values)


def _detection_p(found: Measurements, layout: Layout) -> Floats | None:
    """Whether a feature is detected more often with the outcome, given how many of the other
    features each sample has. Such columns of ones and zeros are always skewed."""
    if not found.assay.missing_means_low or found.nonzero is not None:
        return None
    detected = found.detected
    times = detected.sum(axis=0)
    tested = np.minimum(times, len(detected) - times) >= _LEAST_DETECTIONS
    if not tested.any():
        return None
    design = layout.design
    if len(found.features) >= _LEVEL_FEATURES[0]:
        depth = layout.averaged(detected.mean(axis=1, keepdims=True))
        design = replace(design, adjusted=np.hstack((design.adjusted, depth)))
    flags = layout.averaged(detected[:, tested].astype(np.float32))
    p_values = np.full(len(tested), np.nan)
    p_values[tested] = FeatureModels(flags, replace(layout, design=design)).corrected().overall_p
    return p_values
