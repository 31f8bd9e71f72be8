"""Applies locked models to a cohort that they have not seen, and measures them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome, Predictions
from omicsieve.errors import InputError, counted, listing, option
from omicsieve.protocol.matching import covariate_names, match
from omicsieve.protocol.model_file import ModelFile
from omicsieve.resampling.performance import Performance, all_metrics, performance
from omicsieve.resampling.splitters import bootstrap
from omicsieve.resampling.tested import on_all_rows
from omicsieve.runtime.arrays import Ints
from omicsieve.runtime.progress import note
from omicsieve.runtime.seeds import spawn
from omicsieve.stats.intervals import Z, delong
from omicsieve.studies.by_batch import (
    BatchResult,
    batches_sentence,
    by_batch,
    new_batch,
    unseen_batch_caveats,
)
from omicsieve.studies.cohort_table import cohort_table
from omicsieve.studies.comparisons.questions import (
    Comparisons,
    Questions,
    comparison_caveats,
    comparisons_sentence,
)
from omicsieve.studies.comparisons.versus import PairedDifference, paired_difference
from omicsieve.studies.confounding import batch_caveats, leak_caveats
from omicsieve.studies.discover.verdict import signed
from omicsieve.studies.inspect import account
from omicsieve.studies.leaks import leaking_features
from omicsieve.studies.summary import Summary, doubt_caveats
from omicsieve.studies.validate import verdict
from omicsieve.studies.validate.hazards import Hazards, hazard_caveats, hazard_sentence, hazards

ANOTHER_SCALE = "The data is on another scale than the model was trained on"
_UNCHECKED = "could not be checked"
_BOOTSTRAPS = 500


class DeLong(BaseModel):
    variance: float
    low: float
    high: float


class ValidationSummary(Comparisons, Hazards, Summary):
    kind: str = "validate"
    performance: Performance  # of the best model, corrected for the choice if there were several
    agreement: verdict.Agreement
    calls_hold: bool
    difference: Performance | None  # from the discovery estimate
    gain: PairedDifference | None  # over the model's covariates alone
    by_batch: list[BatchResult]
    new_batch: Performance | None
    signature: list[str]
    model_checksum: str
    standardised: bool
    discovery: Performance | None
    metrics: dict[str, Performance]
    delong: DeLong | None
    samples: int
    training_samples_left_out: int
    best_model: str
    models: dict[str, Performance]  # each as measured, without the correction
    optimism: float
    warnings: list[str]
    prevalence: float | None


@dataclass(frozen=True)
class Validation:
    summary: ValidationSummary
    outcome: Outcome
    predictions: pd.DataFrame
    curves: dict[str, pd.DataFrame]
    cohort_table: pd.DataFrame
    model: ModelFile


def validate(
    models: dict[str, ModelFile],
    cohort: Cohort,
    standardise: bool,
    prevalence: float | None,
    seed: int,
    horizons: Any = None,
    questions: Questions = Questions(),  # noqa: B008
) -> Validation:
    given = len(cohort)
    checksums = {name: stored.checksum for name, stored in models.items()}
    models = {name: stored.facing(cohort.outcome).at(horizons) for name, stored in models.items()}
    cohort, warnings = unseen(models, cohort)
    cohorts, predictions = {}, {}
    for name, stored in models.items():
        cohorts[name], predictions[name] = applied(stored, cohort, standardise)
        cohorts[name].outcome.check_prevalence(prevalence)
    each = {name: measured_performance(cohorts[name], predictions[name]) for name in models}
    best = max(each, key=lambda name: each[name].estimate)
    optimism = _optimism(cohorts, predictions, each[best].estimate, seed) if len(each) > 1 else 0.0
    measured = _lowered(each[best], optimism, cohorts[best].outcome.metrics()[0].bounds[0])
    stored, predicted = models[best], predictions[best]
    cohort = cohort.replace(outcome=cohorts[best].outcome)
    if stored.doubt is not None:
        warnings.insert(0, f"At the model's discovery: {stored.doubt}")
    warnings += [line for line in cohorts[best].notes if line not in cohort.notes]
    gain = _gain(stored, cohorts[best], predicted)
    comparisons = questions.answer(cohort, on_all_rows(predicted), None)
    if gain is None and (covariates := covariate_names(stored.model)):
        warnings.append(
            f"The model includes the covariates {listing(covariates)}, so these figures do not "
            "show what the markers add to them. A model from a new run of discover would."
        )
    adjusting = cohort if cohort.covariates is not None else cohorts[best]
    ratios, cautions = hazards(adjusting, predicted)
    warnings += [*cautions, *cohort.outcome.purpose_cautions(cohort.units, locking=False)]
    for line in warnings:
        note(line)
    outcome, then = cohort.outcome, stored.performance
    failure = outcome.failure_of_calls(predicted)
    agreement = verdict.agreement(measured, then, outcome.chance, failure is None)
    choice = f" for {best}, corrected for being the best of {len(models)}" * (len(models) > 1)
    batches = by_batch(cohort, np.arange(len(cohort)), predicted)
    next_batch = new_batch(outcome, batches)
    metrics = all_metrics(cohort, on_all_rows(predicted), None, prevalence)
    markers = set(stored.signature)
    caveats = [
        *leak_caveats([one for one in leaking_features(cohorts[best]) if one in markers]),
        *batch_caveats(cohort),
        *["it may have been trained on these samples"] * any(_UNCHECKED in w for w in warnings),
        *hazard_caveats(ratios),
        *comparison_caveats(comparisons, outcome.metric_title),
        *unseen_batch_caveats(cohort, measured, batches, next_batch),
        *verdict.caveats(agreement, gain, metrics, standardise),
    ] * (measured.low > outcome.chance)
    sentence = verdict.sentence(cohort, measured, then, agreement, failure, choice, caveats)
    if failure is not None and measured.low > outcome.chance:
        caveats.insert(0, "calls fail in this cohort")
    if any(line.startswith(ANOTHER_SCALE) for line in warnings):
        sentence = f"{ANOTHER_SCALE}. {sentence}"
        caveats.insert(0, ANOTHER_SCALE.removeprefix("The "))
    if gain is not None:
        sentence += f" The gain over the covariates alone is {signed(gain)}."
    sentence += hazard_sentence(ratios) + comparisons_sentence(comparisons, outcome.metric_title)
    summary = ValidationSummary(
        **dict(comparisons),
        gain=gain,
        **dict(ratios),
        verdict=stored.with_doubt(sentence + batches_sentence(outcome, batches, next_batch)),
        seed=seed,
        account=account(cohort),
        performance=measured,
        agreement=agreement,
        caveats=[*doubt_caveats(stored.doubt), *caveats],
        calls_hold=failure is None,
        difference=verdict.difference(measured, then),
        by_batch=batches,
        new_batch=next_batch,
        signature=stored.signature,
        model_checksum=checksums[best],
        standardised=standardise,
        discovery=stored.performance,
        metrics=metrics,
        delong=_delong(cohort, predicted),
        samples=len(cohort),
        training_samples_left_out=given - len(cohort),
        best_model=best,
        models=each,
        optimism=optimism,
        warnings=warnings,
        prevalence=prevalence,
    )
    table = cohort.labelled(stored.model.link.table(predicted), np.arange(len(cohort)))
    curves = cohort.outcome.curves(predicted, len(cohort))
    return Validation(summary, cohort.outcome, table, curves, cohort_table(cohort), stored)


def applied(stored: ModelFile, cohort: Cohort, standardise: bool) -> tuple[Cohort, Predictions]:
    """The cohort with the model's names and classes, and the model's predictions for it."""
    matched = match(stored, cohort, standardise)
    notes = list(matched.cohort.notes)
    if matched.problem is not None:
        notes.append(
            f"{ANOTHER_SCALE}: {matched.problem}. predict would refuse it. The figures are for "
            f"the values as given; try {option('standardise')}, or recalibrate."
        )
    elif count := int(matched.declined.astype(bool).sum()):
        notes.append(f"The figures include {counted(count, 'sample')} that predict would not call.")
    outcome = stored.model.link.match(cohort.outcome)
    return matched.cohort.replace(outcome=outcome, notes=tuple(notes)), matched.predict()


def _gain(stored: ModelFile, cohort: Cohort, predicted: Predictions) -> PairedDifference | None:
    """Over the locked model of the covariates alone. `cohort` has the model's names."""
    if (alone := stored.covariates_alone) is None:
        return None
    return paired_difference(cohort, on_all_rows(predicted), on_all_rows(alone.predict(cohort)))


def unseen(models: dict[str, ModelFile], cohort: Cohort) -> tuple[Cohort, list[str]]:
    """Without the samples that any of the models learnt from, and the rest of their groups."""
    seen, warnings = np.zeros(len(cohort), np.bool_), []
    for name, stored in models.items():
        marks = [f.recognise(block) for f in stored.training_samples for block in cohort.blocks]
        if all(mark is None for mark in marks):
            warnings.append(
                f"Whether {name} was trained on any of these samples {_UNCHECKED}, as the "
                "data has no features by which the model can tell its samples apart."
            )
        seen |= np.any([mark for mark in marks if mark is not None], axis=0)
    seen = np.isin(cohort.units, cohort.units[seen])
    if seen.all():
        raise InputError(
            f"The model was trained on all {len(cohort)} of these samples, so they cannot validate "
            "it. Give an independent cohort."
        )
    if seen.any():
        warnings.append(
            f"Left out: {counted(int(seen.sum()), 'sample')} that the model was trained on, or of "
            f"the same group as one ({listing(cohort.sample_ids[seen])})."
        )
    return cohort.take(np.flatnonzero(~seen)), warnings


def measured_performance(cohort: Cohort, predictions: Predictions) -> Performance:
    measured = performance(cohort, on_all_rows(predictions), None)
    if measured is None:
        raise InputError(
            f"The {cohort.outcome.metric_title} needs samples with different outcomes, and these "
            f"have too few. {cohort.outcome.describe()} Check {option('where')}, or use predict.",
            about="where",
        )
    return measured


def _optimism(
    cohorts: dict[str, Cohort], predictions: dict[str, Predictions], best: float, seed: int
) -> float:
    """Pick the best model on a bootstrap draw and score it on the rest (Tsamardinos 2018)."""
    rng, fair = np.random.default_rng(spawn(seed, "choice")), []

    def score(name: str, rows: Ints) -> float:
        values = predictions[name].values[None, rows]
        return float(cohorts[name].outcome.take(rows).performance(values)[0])

    for _ in range(_BOOTSTRAPS):
        drawn, rest = bootstrap(next(iter(cohorts.values())), rng)
        scores = {name: score(name, drawn) for name in cohorts}
        fair.append(score(max(scores, key=scores.__getitem__), rest))
    return max(best - float(np.nanmean(fair)), 0.0)


def _lowered(measured: Performance, by: float, floor: float) -> Performance:
    ends = {end: max(getattr(measured, end) - by, floor) for end in ("estimate", "low", "high")}
    return measured.model_copy(update=ends)


def _delong(cohort: Cohort, predictions: Predictions) -> DeLong | None:
    """For two classes of independent samples."""
    outcome = cohort.outcome
    if len(outcome.levels) != 2 or outcome.counts.min() < 2:
        return None
    if len(np.unique(cohort.units)) < len(cohort):
        return None
    (auc,), ((variance,),) = delong(outcome.y == 1, predictions.values.T)
    margin = Z * np.sqrt(variance)
    return DeLong(variance=variance, low=max(auc - margin, 0), high=min(auc + margin, 1))
