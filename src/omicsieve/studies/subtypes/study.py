"""Tests for subtypes, forms them, and gathers what they are."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from omicsieve.data.cohort import Cohort
from omicsieve.errors import listing
from omicsieve.protocol.model_file import ModelFile, needs
from omicsieve.runtime.arrays import Ints
from omicsieve.runtime.progress import note
from omicsieve.runtime.seeds import spawn
from omicsieve.runtime.workers import Workers, one_thread
from omicsieve.studies.inspect import account
from omicsieve.studies.subtypes import panel, verdict
from omicsieve.studies.subtypes.clustering import Clustering, Samples, cluster, jaccard, matching
from omicsieve.studies.subtypes.markers import marker_table
from omicsieve.studies.subtypes.number import LEVEL, Candidate, Number, choose_number
from omicsieve.studies.subtypes.recurrence import Recurrence, recurrence
from omicsieve.studies.subtypes.table import Table, require_patients
from omicsieve.studies.subtypes.ties import OutcomeTie, Tie, outcome_tie, ties
from omicsieve.studies.summary import Summary

SUBSAMPLES = 40


class Group(BaseModel):
    name: str
    samples: int
    stability: float  # its mean Jaccard index with its counterpart in each subsample's clustering


class SubtypesSummary(Summary):
    kind: str = "subtypes"
    finding: verdict.Finding
    clusters: int  # 1 where there are no subtypes
    clusters_given: bool
    p_value: float
    references: int
    candidates: list[Candidate]
    patients: int  # that formed the groups
    decisions: list[str]
    warnings: list[str] = Field(default_factory=list)
    groups: list[Group] = Field(default_factory=list)
    ties: list[Tie] = Field(default_factory=list)
    outcome: OutcomeTie | None = None
    recurrence: list[Recurrence] = Field(default_factory=list)
    signature: list[str] = Field(default_factory=list)
    agreement: panel.Agreement | None = None


@dataclass(frozen=True)
class Grouping:
    """The best number of groups, numbered by size, whether or not they are subtypes."""

    table: Table
    number: Number
    clustering: Clustering
    labels: Ints
    resampled: Ints  # each subsample's groups, under the numbers of their counterparts

    @staticmethod
    def of(cohort: Cohort, clusters: int | None, seed: int, workers: Workers) -> Grouping:
        require_patients(cohort, clusters)
        table = Table.of(cohort, seed)
        number = choose_number(Samples.of(table), clusters, seed, workers)
        count, core = number.best, table.core
        clustering = cluster(table, core, count, SUBSAMPLES, seed)
        labels = clustering.labels(table, core)
        sizes = np.bincount(labels[table.measured], minlength=count)
        labels = np.argsort(-sizes, kind="stable").argsort()[labels]
        resampled = [matching(own[core], labels[core], count)[own] for own in clustering.resampled]
        return Grouping(table, number, clustering, labels, np.array(resampled))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"S{number + 1}" for number in range(self.number.best))

    @property
    def groups(self) -> list[Group]:
        core, count = self.table.core, self.number.best
        overlaps = [jaccard(own[core], self.labels[core], count) for own in self.resampled]
        sizes = np.bincount(self.labels[self.table.measured], minlength=count)
        return [
            Group(name=name, samples=size, stability=stability)
            for name, size, stability in zip(self.names, sizes, np.mean(overlaps, 0), strict=True)
        ]


@dataclass(frozen=True)
class Subtypes:
    summary: SubtypesSummary
    cohort: Cohort
    grouping: Grouping
    assignments: pd.DataFrame
    markers: pd.DataFrame | None = None  # indexed by the table's columns
    tied_values: dict[str, pd.Series] = field(default_factory=dict)  # in the core's samples
    model: ModelFile | None = None


def subtypes(cohort: Cohort, clusters: int | None, seed: int, workers: Workers) -> Subtypes:
    with one_thread():
        grouping = Grouping.of(cohort, clusters, seed, workers)
        table, number = grouping.table, grouping.number
        summary = SubtypesSummary(
            verdict=verdict.no_subtypes(number, len(table.core)),
            seed=seed,
            account=account(cohort),
            finding="none",
            clusters=1,
            clusters_given=clusters is not None,
            p_value=number.p_value,
            references=number.references,
            candidates=number.candidates,
            patients=len(table.core),
            decisions=_decisions(cohort, table),
        )
        if clusters is None and number.p_value > LEVEL:
            return Subtypes(summary, cohort, grouping, _assignments(cohort, table, "S1", np.nan))
        return _described(cohort, grouping, summary, seed, workers)


def _described(
    cohort: Cohort, grouping: Grouping, summary: SubtypesSummary, seed: int, workers: Workers
) -> Subtypes:
    table, labels, names, groups = grouping.table, grouping.labels, grouping.names, grouping.groups
    tied, tied_values = ties(cohort, table, labels)
    studies = recurrence(cohort, table, labels, len(names), seed, workers)
    sizes = [group.samples for group in groups]
    stability = {group.name: group.stability for group in groups}
    finding, sentence, caveats = verdict.judge(
        cohort, grouping.number, sizes, stability, tied, studies
    )
    labelled = panel.with_subtypes(cohort, labels, names).take(table.core)
    model = panel.fit_panel(labelled, spawn(seed, "panel"))
    agreement = panel.agreement(labelled, names, spawn(seed, "agreement"), workers)
    found = {
        "verdict": sentence,
        "caveats": caveats,
        "finding": finding,
        "clusters": len(names),
        "warnings": verdict.cautions(cohort, stability, tied, agreement),
        "groups": groups,
        "ties": tied,
        "outcome": outcome_tie(cohort, table, labels, seed) if cohort.has_outcome else None,
        "recurrence": studies,
        "signature": list(model.markers.ids),
        "agreement": agreement,
    }
    summary = summary.model_copy(update=found)
    for line in (*needs(model), *summary.warnings):
        note(line)
    confidence = (grouping.resampled == labels).mean(axis=0)
    return Subtypes(
        summary,
        cohort,
        grouping,
        _assignments(cohort, table, np.array(names, object)[labels], confidence),
        marker_table(table, labels, names),
        tied_values,
        ModelFile.of(model, labelled, doubt=None if finding == "found" else sentence),
    )


def _assignments(cohort: Cohort, table: Table, subtype: object, confidence: object) -> pd.DataFrame:
    frame = pd.DataFrame(
        {"sample": cohort.sample_ids, "subtype": subtype, "confidence": confidence}
    )
    frame.loc[~table.measured, ["subtype", "confidence"]] = np.nan
    return frame


def _decisions(cohort: Cohort, table: Table) -> list[str]:
    lines = []
    if unused := [block.name for block in cohort.blocks if block.name not in table.chains]:
        lines.append(
            f"Left out of the clustering: {listing(unused)}. A block is used if its features vary, "
            "and half the samples have it along with the others."
        )
    if (assigned := int(table.measured.sum()) - len(table.core)) > 0:
        lines.append(
            f"The groups were formed and tested on {len(table.core):,} samples that have every "
            f"block in use, each of another patient. The other {assigned:,} were assigned to them."
        )
    if not table.measured.all():
        absent = listing(cohort.sample_ids[~table.measured])
        lines.append(f"Without a block in use, and so without a subtype: {absent}.")
    if cohort.batches is not None:
        lines.append(
            f"Differences between the batches of {cohort.batches.name!r} were removed first. A "
            "subtype that has a batch to itself is removed with them."
        )
    if cohort.covariates is not None:
        lines.append("What the covariates explain of each feature was removed first.")
    return lines
