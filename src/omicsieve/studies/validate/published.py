"""Validates a published signature, and sets it against random ones of its size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome, Predictions
from omicsieve.data.outcomes.metrics import PairMetric
from omicsieve.errors import InputError, counted, option
from omicsieve.readers.cohort.published import Signature
from omicsieve.resampling.performance import Performance, performance
from omicsieve.resampling.tested import on_all_rows
from omicsieve.runtime.progress import note
from omicsieve.runtime.seeds import spawn
from omicsieve.stats.p_values import monte_carlo_p
from omicsieve.studies.by_batch import BatchResult, by_batch, new_batch, unseen_batch_caveats
from omicsieve.studies.cohort_table import cohort_table
from omicsieve.studies.comparisons.questions import (
    Comparisons,
    Questions,
    comparison_caveats,
    comparisons_sentence,
)
from omicsieve.studies.comparisons.versus import calibrated
from omicsieve.studies.confounding import batch_caveats
from omicsieve.studies.inspect import account
from omicsieve.studies.summary import Summary, headline
from omicsieve.studies.validate.hazards import Hazards, hazard_caveats, hazard_sentence, hazards
from omicsieve.studies.validate.signature_score import ScoredSignature, score_signature
from omicsieve.studies.validate.study import measured_performance

RANDOM_SIGNATURES = 999
_MOST_ABSENT = 0.1  # of its features, for a signature to count as the published one
# The other curves would judge a calibration that was fitted on these very samples.
_CURVES = ("roc", "kaplan_meier", "predicted")


class RandomSignatures(BaseModel):
    count: int
    median: float
    p_value: float  # the share that do at least as well
    null: list[float]


class SignatureSummary(Comparisons, Hazards, Summary):
    kind: str = "validate"
    performance: Performance
    metrics: dict[str, Performance]
    random_signatures: RandomSignatures | None
    by_batch: list[BatchResult]
    new_batch: Performance | None
    signature: list[str]  # its features that the data has
    absent: list[str]
    standardised: bool = True
    samples: int
    warnings: list[str]


@dataclass(frozen=True)
class SignatureValidation:
    summary: SignatureSummary
    outcome: Outcome
    predictions: pd.DataFrame
    curves: dict[str, pd.DataFrame]
    cohort_table: pd.DataFrame
    signature: Signature


def validate_signature(
    signature: Signature, cohort: Cohort, questions: Questions, seed: int
) -> SignatureValidation:
    outcome, rows = cohort.outcome, np.arange(len(cohort))
    if outcome.targets.shape[1] > 1:
        raise InputError(
            f"A signature gives one score, which cannot tell {len(outcome.levels)} classes apart. "
            f"Choose two with {option('where')}.",
            about="where",
        )
    outcome.most_folds(cohort.units, 1)
    scored = score_signature(signature, cohort)
    predicted = calibrated(cohort, scored.scores, rows, rows)
    tested = on_all_rows(predicted)
    measured = measured_performance(cohort, predicted)
    of_order = [metric for metric in outcome.metrics()[1:] if isinstance(metric, PairMetric)]
    metrics = [measured, *(performance(cohort, tested, None, metric) for metric in of_order)]
    above_median = 1 * (scored.scores[:, 0] > np.median(scored.scores))
    by_median = Predictions(predicted.values, above_median, predicted.by_horizon)
    ratios, cautions = hazards(cohort, Predictions(scored.scores, above_median))
    random = _random_signatures(outcome, scored, measured.estimate, seed)
    comparisons, batches = questions.answer(cohort, tested, None), by_batch(cohort, rows, predicted)
    for group in (*batches, *(group for one in comparisons.subgroups for group in one.groups)):
        group.sensitivity = group.specificity = group.accuracy = None
    warnings = [*scored.notes, *cautions]
    for line in warnings:
        note(line)
    next_batch, listed = new_batch(outcome, batches), len(scored.found) + len(scored.absent)
    is_ordinary = random is not None and random.p_value > 0.05
    caveats = [
        *["it is not shown to beat random signatures of its size"] * is_ordinary,
        *batch_caveats(cohort),
        *hazard_caveats(ratios),
        *comparison_caveats(comparisons, outcome.metric_title),
        *unseen_batch_caveats(cohort, measured, batches, next_batch),
    ] * (measured.low > outcome.chance)
    if len(scored.absent) > _MOST_ABSENT * listed:
        caveats.append(f"the data has only {len(scored.found):,} of its {listed:,} features")
    summary = SignatureSummary(
        **dict(ratios),
        **dict(comparisons),
        verdict=_sentence(outcome, measured, random, caveats)
        + hazard_sentence(ratios)
        + comparisons_sentence(comparisons, outcome.metric_title),
        caveats=caveats,
        seed=seed,
        account=account(cohort),
        performance=measured,
        metrics={one.metric: one for one in metrics if one is not None},
        random_signatures=random,
        by_batch=batches,
        new_batch=next_batch,
        signature=scored.found,
        absent=scored.absent,
        samples=len(cohort),
        warnings=warnings,
    )
    table = cohort.labelled(pd.DataFrame({"score": scored.scores[:, 0]}), rows)
    curves = outcome.curves(by_median, len(cohort))
    curves = {name: curves[name] for name in _CURVES if name in curves}
    return SignatureValidation(summary, outcome, table, curves, cohort_table(cohort), signature)


def _random_signatures(
    outcome: Outcome, scored: ScoredSignature, observed: float, seed: int
) -> RandomSignatures | None:
    """Each points whichever way suits it. None if the table has too few other features."""
    if scored.candidates < max(2 * len(scored.found), 20):
        return None
    rng = np.random.default_rng(spawn(seed, "random signatures"))
    scores = np.array([scored.random_scores(rng) for _ in range(RANDOM_SIGNATURES)])
    scores *= np.where(scores[:, :, 0] @ outcome.residuals(None) < 0, -1, 1)[:, None]
    if outcome.squared_loss:
        scores = np.array([outcome.calibrate(one).apply(one).values for one in scores])
    null = outcome.performance(scores).tolist()
    p_value = monte_carlo_p(observed, null)
    return RandomSignatures(count=len(null), median=np.median(null), p_value=p_value, null=null)


def _sentence(
    outcome: Outcome, measured: Performance, random: RandomSignatures | None, caveats: list[str]
) -> str:
    figures = f"{outcome.metric_title} {measured} in {counted(len(outcome), 'sample')}"
    if measured.high < outcome.chance and not outcome.squared_loss:
        text = headline("The signature points the wrong way", caveats, figures)
        return f"{text} Check that a positive weight means higher {outcome.rising}."
    if measured.low <= outcome.chance:
        return headline("The signature is not confirmed", caveats, figures)
    text = headline("The signature predicts better than chance", caveats, figures)
    if random is None:
        return f"{text} The table has too few other features to draw random signatures from."
    median = f"{random.median:.2f} (p = {random.p_value:.2g})"
    if random.p_value > 0.05:
        return f"{text} Random signatures have a median of {median}."
    return f"{text} It beats random signatures of its size, whose median is {median}."
