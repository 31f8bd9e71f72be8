"""Runs the final search, the outer loop and the permutations, and gathers what they show."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.assays.base import Findings
from omicsieve.data.batches import inseparable_from_batch
from omicsieve.data.cohort import Cohort
from omicsieve.data.features import Features
from omicsieve.ontology.enrichment import Enrichment, enrich
from omicsieve.ontology.genes import MeasuredGenes
from omicsieve.ontology.ontology import Ontology
from omicsieve.protocol.model import Model
from omicsieve.protocol.model_file import ModelFile, needs
from omicsieve.protocol.search import Search
from omicsieve.protocol.spec import Protocol
from omicsieve.resampling.performance import Performance, all_metrics
from omicsieve.resampling.splitters import Splitter
from omicsieve.resampling.tested import out_of_fold, stacked
from omicsieve.runtime.arrays import Floats
from omicsieve.runtime.methods import Method
from omicsieve.runtime.progress import note
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers, one_thread
from omicsieve.studies import confounding
from omicsieve.studies.by_batch import (
    BatchResult,
    batches_sentence,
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
from omicsieve.studies.discover import signature, verdict
from omicsieve.studies.discover.assay_findings import (
    assay_findings,
    fitted_blocks,
    with_final_names,
)
from omicsieve.studies.discover.assessment import Assessment, outer_splits, prediction_table
from omicsieve.studies.discover.decisions import decisions
from omicsieve.studies.discover.outer import COVARIATES_ALONE, Job, Panel, panel_stability
from omicsieve.studies.discover.permutation import Permutation, permutation_test
from omicsieve.studies.discover.q_values import marker_q_values
from omicsieve.studies.inspect import account
from omicsieve.studies.leaks import leaking_features
from omicsieve.studies.summary import Summary


class DiscoverySummary(Comparisons, Summary):
    kind: str = "discover"
    signal: verdict.Signal
    warnings: list[str]
    performance: Performance
    permutation: Permutation
    signature: list[str]
    stability: float | None  # Nogueira's index of the outer splits' panels
    gain: Performance | None  # over the covariates alone
    metrics: dict[str, Performance]
    by_size: dict[int, Performance]
    alternatives: dict[str, Performance]
    by_batch: list[BatchResult]  # each as predicted by a search that never saw it
    new_batch: Performance | None  # with a prediction interval
    block_shares: dict[str, float]  # of the markers in the outer splits
    tied_columns: dict[str, float]
    recipes: list[dict[str, Any]]
    decisions: list[str]
    runs_on_cohort: int | None
    protocol: dict[str, Any]


@dataclass(frozen=True)
class Discovery:
    summary: DiscoverySummary
    cohort: Cohort
    protocol: Protocol
    estimator: Splitter  # as it ran
    model: ModelFile
    methods: list[Method]  # all that the search tried
    signature: pd.DataFrame
    predictions: pd.DataFrame
    curves: dict[str, pd.DataFrame]
    cohort_table: pd.DataFrame
    marker_scores: Floats
    effects_by_batch: pd.DataFrame
    sample_map: pd.DataFrame
    findings: dict[str, Findings]  # by block, what its assay adds to the report
    enrichment: Enrichment | None


def discover(
    cohort: Cohort,
    protocol: Protocol,
    seed: int,
    workers: Workers,
    ontology: Ontology | None = None,
    runs_on_cohort: int | None = None,
    questions: Questions = Questions(),  # noqa: B008
) -> Discovery:
    cohort.outcome.check_prevalence(protocol.prevalence)
    cohort = cohort.replace(outcome=cohort.outcome.with_purpose(protocol.purpose))
    questions.answer(cohort, [], None)  # fails now, not after the search, for a wrong column
    job = Job(cohort, protocol, seed)
    splits = outer_splits(job)
    measured = Features.join([block.listed().features for block in cohort.blocks])
    if ontology is not None:
        MeasuredGenes.of(measured, ontology)  # fails now, not after the search, if none maps
    with one_thread():
        search = Search(cohort, protocol, spawn(seed, "final"))
        model = search.model()
        search.free_pools()
        blocks = fitted_blocks(search, model)
        findings = assay_findings(blocks)
        job = replace(job, adjusted=bool(search.preprocessor.covariates))
        search.preprocessor.free_memory()
        assessment = Assessment.run(job, splits, search, workers)
        panels = with_final_names(blocks, assessment.panels)
        summary = _summary(job, search, model, assessment, panels, findings, questions, workers)
        summary.runs_on_cohort = runs_on_cohort
        alone = search.model(search.covariates_alone()) if job.adjusted else None
        for line in (*needs(model), *summary.warnings):
            note(line)
        rows, predictions = stacked(out_of_fold(assessment.tested))
        times = Counter(marker for panel in panels for marker in set(panel))
        tried = (method for c in search.choices for r in c.recipes for method in r.methods)
        scores = signature.marker_scores(model, cohort)
        table = signature.signature_table(model, search, times, len(panels))
        doubt = None if summary.signal == "found" else summary.verdict
        return Discovery(
            summary=summary,
            cohort=cohort,
            protocol=protocol,
            estimator=assessment.estimator,
            model=ModelFile.of(model, cohort, summary.performance, doubt, alone),
            methods=list(dict.fromkeys(tried)),
            signature=table.assign(q_value=marker_q_values(model, search)),
            predictions=prediction_table(cohort, model.link, assessment.tested),
            curves=cohort.outcome.take(rows).curves(predictions, len(np.unique(rows))),
            cohort_table=cohort_table(cohort),
            marker_scores=scores,
            effects_by_batch=signature.effects_by_batch(cohort, scores),
            sample_map=signature.sample_map(search),
            findings=findings,
            enrichment=None if ontology is None else enrich(measured, summary.signature, ontology),
        )


def _summary(
    job: Job,
    search: Search,
    model: Model,
    assessment: Assessment,
    panels: list[Panel],
    findings: dict[str, Findings],
    questions: Questions,
    workers: Workers,
) -> DiscoverySummary:
    cohort, protocol = job.cohort, job.protocol
    performance, gain = assessment.performance(), assessment.gain_over(COVARIATES_ALONE)
    across = assessment.across_batches(workers)
    alternatives, batch_checks = assessment.alternatives(), assessment.batch_checks(across)
    batches = assessment.by_batch(across)
    next_batch = new_batch(cohort.outcome, batches)
    permutation = permutation_test(job, search, workers)
    size, units = len(model.markers), len(np.unique(cohort.units))
    outcome = cohort.outcome
    compared = questions.answer(cohort, assessment.tested, protocol.resampling)
    leaks, ties = leaking_features(cohort), confounding.tied_columns(cohort)
    shares = _associated_shares(search)
    caveats = [
        *confounding.leak_caveats(leaks),
        *verdict.caveats(outcome, performance, batch_checks, units),
        *unseen_batch_caveats(cohort, performance, batches, next_batch),
        *comparison_caveats(compared, outcome.metric_title),
        *confounding.tie_caveats(ties),
        *confounding.filtering_caveats(shares),
    ]
    signal, sentence = verdict.judge(outcome, performance, gain, permutation, size, units, caveats)
    if cohort.batches is not None and inseparable_from_batch(cohort):
        signal, sentence = verdict.confounded(cohort.outcome, cohort.batches.name, performance)
    sentence += batches_sentence(outcome, batches, next_batch)
    by_name = {name: value for name, value in alternatives.items() if isinstance(name, str)}
    return DiscoverySummary(
        **dict(compared),
        verdict=sentence + comparisons_sentence(compared, outcome.metric_title),
        caveats=caveats if signal == "found" else [],
        seed=job.seed,
        account=account(cohort),
        signal=signal,
        warnings=[
            *confounding.cautions(cohort, leaks, shares, ties),
            *verdict.cautions(cohort, performance, batch_checks, signal),
            *cohort.outcome.purpose_cautions(cohort.units, locking=True),
            *(warning for found in findings.values() for warning in found.warnings),
        ],
        performance=performance,
        permutation=permutation,
        signature=list(model.markers.ids),
        stability=panel_stability(panels, search.n_features),
        gain=gain,
        metrics=all_metrics(cohort, assessment.tested, protocol.resampling, protocol.prevalence),
        by_size={size: value for size, value in alternatives.items() if isinstance(size, int)},
        alternatives=by_name | batch_checks,
        by_batch=batches,
        new_batch=next_batch,
        block_shares=_block_shares(cohort, panels),
        tied_columns=ties,
        recipes=[member.recipe for member in model.members],
        decisions=decisions(search, model, [result.tested.split for result in assessment.results]),
        runs_on_cohort=None,
        protocol=protocol.model_dump(mode="json", exclude_none=True),
    )


def _associated_shares(search: Search) -> dict[str, float]:
    shares = {}
    for name in search.best.chains:
        training, _ = search.preprocessor.training([signature.prepared_block(search, name)])
        shares[name] = confounding.associated_share(training)
    return shares


def _block_shares(cohort: Cohort, panels: list[Panel]) -> dict[str, float]:
    owners = Counter(block for panel in panels for block, _ in panel)
    blocks = cohort.blocks if len(cohort.blocks) > 1 else ()
    return {block.name: owners[block.name] / max(owners.total(), 1) for block in blocks}
