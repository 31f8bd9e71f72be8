"""A model against an existing score or test, on the same samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field
from scipy.special import ndtr

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Predictions
from omicsieve.data.outcomes.class_measures import decision_curve
from omicsieve.data.outcomes.classes import label_text
from omicsieve.data.outcomes.metrics import FREE, PooledMetric
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.resampling.performance import Performance, difference, performance
from omicsieve.resampling.splitters import Splitter
from omicsieve.resampling.tested import Tested, out_of_fold, restricted, stacked
from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.stats.classification import net_benefit
from omicsieve.stats.intervals import Z, delong

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5)
_LEAST_SAMPLES = 10


class PairedDifference(Performance):
    p_value: float
    by_delong: bool


class Benefit(Performance):
    """The model's net benefit minus the other's, at one threshold probability."""

    threshold: float
    model: float
    other: float


class Versus(BaseModel):
    column: str
    direction: str  # which of its values point to the outcome
    samples: int  # that have a value
    model: Performance
    other: Performance
    difference: PairedDifference
    net_benefit: list[Benefit]
    decision_curve: dict[str, list[float]] = Field({}, exclude=True)


@dataclass(frozen=True)
class Score:
    name: str
    values: Floats  # one column, rising with the outcome, and NaN for a gap
    direction: str


def as_score(column: pd.Series, cohort: Cohort) -> Score:
    """The direction, and a logarithm for a skewed score, are chosen once and in its favour."""
    outcome, name, rows = cohort.outcome, str(column.name), np.flatnonzero(column.notna())
    if outcome.targets.shape[1] > 1:
        raise InputError(
            f"One column cannot score several classes. Choose two with {option('where')}, or "
            f"leave {option('versus')} out.",
            about="versus",
        )
    levels = sorted(map(label_text, column.dropna().unique()))
    if len(rows) < _LEAST_SAMPLES or len(levels) < 2:
        raise InputError(
            f"{name!r} has {counted(len(levels), 'distinct value')} in "
            f"{counted(len(rows), 'sample')}. {option('versus')} needs a score that varies, in at "
            f"least {_LEAST_SAMPLES}.",
            about="versus",
        )
    values = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(np.float64, copy=True)
    ends = ["lower", "higher"]
    if len(levels) == 2:
        values[rows] = [label_text(value) == levels[1] for value in column.iloc[rows]]
        ends = [repr(level) for level in levels]
    elif (wrong := ~np.isfinite(values[rows])).any():
        raise InputError(
            f"{option('versus')} needs numbers, or a test with two results, but {name!r} holds "
            f"{listing(column.iloc[rows[wrong]].unique())}. Give numbers in the order of risk.",
            about="versus",
        )
    own = outcome.take(rows)
    rises = bool(own.residuals(None)[:, 0] @ pd.Series(values[rows]).rank() >= 0)
    forms = [values, np.log(values)] if (values[rows] > 0).all() else [values]
    values = max(forms, key=lambda v: abs(np.corrcoef(v[rows], own.targets[:, 0])[0, 1]))
    return Score(name, (values if rises else -values)[:, None], f"{ends[rises]} {outcome.rising}")


def calibrated(cohort: Cohort, scores: Floats, learn_from: Ints, rows: Ints) -> Predictions:
    """A plain score as a model's predictions. Their order is that of the scores."""
    outcome, own = cohort.outcome.take(learn_from), scores[learn_from]
    link = outcome.lock(outcome.calibrate(own), own, cohort.units[learn_from], outcome.purpose)
    return link.apply(scores[rows])


def versus(
    cohort: Cohort, tested: Sequence[Tested], splitter: Splitter | None, score: Score
) -> Versus:
    """The score is calibrated in each training set or, beside a locked model, in this cohort."""
    known = ~np.isnan(score.values[:, 0])
    own, other = restricted(tested, known), []
    for one in own:
        train = one.split.train[known[one.split.train]]
        train = train if len(train) else np.flatnonzero(known)
        other.append(Tested(one.split, calibrated(cohort, score.values, train, one.split.test)))
    first, second = (performance(cohort, side, splitter) if own else None for side in (own, other))
    if first is None or second is None or (gap := paired_difference(cohort, own, other)) is None:
        raise InputError(
            f"The samples that have {score.name!r} do not differ enough in their outcome for a "
            f"comparison. Fill that column in, or leave {option('versus')} out.",
            about="versus",
        )
    benefits, curve = _net_benefit(cohort, own, other)
    return Versus(
        column=score.name,
        direction=score.direction,
        samples=len(np.unique(stacked(own)[0])),
        model=first,
        other=second,
        difference=gap,
        net_benefit=benefits,
        decision_curve=curve,
    )


def paired_difference(
    cohort: Cohort, first: Sequence[Tested], second: Sequence[Tested]
) -> PairedDifference | None:
    """By DeLong's test for locked scores of two classes in independent samples, and otherwise
    from each patient's influence on the difference."""
    gap, rows = difference(cohort, first, second), first[0].split.test
    if gap is None:
        return None
    outcome, variance = cohort.outcome.take(rows), 0.0
    is_locked = len(first[0].split.train) == 0 and len(np.unique(cohort.units[rows])) == len(rows)
    if is_locked and len(outcome.levels) == 2 and outcome.counts.min() > 1:
        scores = np.array([side[0].predictions.values[:, 0] for side in (first, second)])
        variance = float(delong(outcome.y == 1, scores)[1].ravel() @ [1, -1, -1, 1])
    if by_delong := variance > 1e-12:
        margin = Z * np.sqrt(variance)
        gap.low, gap.high = max(gap.estimate - margin, -1), min(gap.estimate + margin, 1)
    error = max(gap.high - gap.estimate, gap.estimate - gap.low) / Z
    p_value = 2 * ndtr(-abs(gap.estimate) / error)
    return PairedDifference(**dict(gap), p_value=p_value, by_delong=by_delong)


def _benefit_metric(cases: Floats, others: Floats, threshold: float) -> PooledMetric:
    def benefit(rows: Ints, predicted: Predictions) -> float:
        chances, at = predicted.chances[:, 0], np.array([threshold])
        return float(net_benefit(cases[rows], others[rows], chances, at)[0])

    return PooledMetric("net_benefit", "Net benefit", benefit, FREE)


def _net_benefit(
    cohort: Cohort, own: list[Tested], other: list[Tested]
) -> tuple[list[Benefit], dict[str, list[float]]]:
    (rows, ours), (_, theirs) = stacked(out_of_fold(own)), stacked(out_of_fold(other))
    # Those who have the score may have been followed for longer, so they are weighted alone.
    samples = np.unique(rows)
    if (found := cohort.outcome.take(samples).decision_weights()) is None or not found[0].any():
        return [], {}
    weights = np.zeros((2, len(cohort)))
    weights[:, samples] = found
    cases, others = (weight[rows] for weight in weights)
    curve = decision_curve(cases, others, ours.chances[:, 0])
    curve.insert(2, "other", decision_curve(cases, others, theirs.chances[:, 0])["model"])
    benefits = []
    for threshold in THRESHOLDS:
        metric = _benefit_metric(weights[0], weights[1], threshold)
        if (gap := difference(cohort, own, other, metric)) is not None:
            both = {"model": metric.function(rows, ours), "other": metric.function(rows, theirs)}
            benefits.append(Benefit(**dict(gap), **both, threshold=threshold))
    return benefits, {str(name): column.tolist() for name, column in curve.items()}
