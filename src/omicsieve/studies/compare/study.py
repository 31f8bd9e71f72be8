"""Ranks the whole cohort and its subsamples with every method, and gathers what they show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.data.cohort import Cohort
from omicsieve.data.design import require_design
from omicsieve.errors import InputError, counted, option
from omicsieve.ontology.genes import MeasuredGenes
from omicsieve.ontology.ontology import Ontology
from omicsieve.resampling.folds import holdout
from omicsieve.runtime.progress import note
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers, one_thread
from omicsieve.studies.compare import findings
from omicsieve.studies.compare.curves import HeldOut, best_point, curve_table
from omicsieve.studies.compare.function import Functions, compare_functions
from omicsieve.studies.compare.lineup import methods_by_label
from omicsieve.studies.compare.lists import WholeCohort
from omicsieve.studies.compare.subsample import CompareJob, Subsample, run_subsample
from omicsieve.studies.compare.summary import Agreement, ComparisonSummary, Gain, Overlap, Settings
from omicsieve.studies.inspect import account


@dataclass(frozen=True)
class CompareOptions:
    methods: Any
    top: int
    sizes: Sequence[int]
    subsamples: int
    fraction: float

    def job(self, cohort: Cohort) -> CompareJob:
        lineup = methods_by_label(self.methods, cohort.outcome.kind)
        # One unit of each class to test on, and two to learn from.
        require_design(cohort, 3)
        # By way of the numbers, so that raw spectra are refused for what they are.
        width = sum(block.take(np.arange(1)).numbers().shape[1] for block in cohort.blocks)
        sizes = np.array(sorted({size for size in self.sizes if size < width}), np.int64)
        if not len(sizes):
            raise InputError(
                f"The data has {counted(width, 'feature')}, and no size of panel is below that. "
                f"Give more features, or smaller {option('sizes')}.",
                about="sizes",
            )
        return CompareJob(cohort, lineup, sizes, min(self.top, width))

    def draw(self, cohort: Cohort, seed: int) -> list[Subsample]:
        seeds = [spawn(seed, "subsample", number) for number in range(self.subsamples)]
        outcome, units, share = cohort.outcome, cohort.units, 1 - self.fraction
        return [
            Subsample(*holdout(outcome, units, share, np.random.default_rng(own)), own)
            for own in seeds
        ]


@dataclass(frozen=True)
class Comparison:
    summary: ComparisonSummary
    job: CompareJob
    tables: dict[str, pd.DataFrame]
    dendrogram: pd.DataFrame
    functions: Functions | None


def compare(
    cohort: Cohort, design: CompareOptions, ontology: Ontology | None, seed: int, workers: Workers
) -> Comparison:
    job, outcome = design.job(cohort), cohort.outcome
    with one_thread():
        whole = WholeCohort(job, seed)
        measured = None if ontology is None else MeasuredGenes.of(whole.features, ontology)
        subsamples = design.draw(cohort, seed)
        trials = workers.map(run_subsample, job, subsamples, "Subsamples")
        held_out = HeldOut(job, subsamples, trials)
        curves = curve_table(job, trials, held_out.performance, len(whole.features))
        corrected = held_out.corrected_best(np.random.default_rng(spawn(seed, "optimism")))
        lists = whole.lists()
        functions = compare_functions(measured, lists, whole.panel, seed) if measured else None
    overlaps = whole.overlap_curve()
    tables = {
        "rankings": whole.ranking_table(),
        "overlap": whole.square(whole.overlap()),
        "overlap_by_size": overlaps,
        "consensus": whole.consensus_table(trials),
        "curves": curves,
    }
    if functions is not None:
        tables |= {
            "functional": whole.square(functions.matrix),
            "functional_pairs": functions.pairs,
            "shared_functions": functions.shared,
            "enrichment": functions.enrichment.table,
        }
    at_top = overlaps.set_index("size").loc[job.top]
    size = int(job.sizes[np.abs(np.log(job.sizes / job.top)).argmin()])
    summary = ComparisonSummary(
        verdict="",
        seed=seed,
        account=[*account(cohort), *(measured.account() if measured else ())],
        methods=list(job.lineup),
        settings=Settings(
            subsamples=design.subsamples,
            fraction=design.fraction,
            mean_left_out=float(np.mean([len(subsample.test) for subsample in subsamples])),
            sizes=job.sizes.tolist(),
            learner=job.learner.describe(),
        ),
        overlap=Overlap(
            top=job.top,
            mean=at_top["mean"],
            unpadded=whole.unpadded_overlap(),
            chance=at_top["chance"],
        ),
        functional=None if functions is None else functions.summary,
        consensus=_agreement(job, whole, curves) if len(job.lineup) > 1 else None,
        best=best_point(curves, outcome.metric, corrected),
        unbeaten=list(curves["method"][curves["unbeaten"] & (curves["size"] == size)]),
        unbeaten_size=size,
        findings=[],
        warnings=[
            *whole.warnings(),
            *findings.depth_warnings(job),
            *findings.coverage_warnings(functions),
        ],
    )
    summary.caveats = findings.caveats(summary, cohort, curves)
    summary.verdict = findings.verdict(summary, cohort, curves)
    summary.findings = findings.findings(summary, tables, outcome)
    for line in summary.warnings:
        note(line)
    return Comparison(summary, job, tables, whole.dendrogram(), functions)


def _agreement(job: CompareJob, whole: WholeCohort, curves: pd.DataFrame) -> Agreement:
    means = curves.groupby("method")[["nogueira", job.cohort.outcome.metric]].mean()

    def gain(rivals: list[str]) -> Gain:
        stability, performance = means.loc["consensus"] - means.loc[rivals].mean()
        return Gain(stability=stability, performance=performance)

    return Agreement(
        features=list(whole.features.ids[whole.panel]),
        families=whole.family_labels(),
        family_likeness=whole.families.alike,
        over_mean_rank=gain(["mean_rank"]),
        over_average_method=gain(list(job.lineup)),
    )
