"""The whole differential analysis."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omicsieve.assays.base import assay_of
from omicsieve.data.block import Block, with_distinct_ids
from omicsieve.data.cohort import Cohort
from omicsieve.data.design import require_design
from omicsieve.errors import InputError, option
from omicsieve.ontology.ontology import Ontology
from omicsieve.readers.cohort.gene_sets import GeneSets
from omicsieve.runtime.progress import note
from omicsieve.runtime.workers import one_thread
from omicsieve.studies.confounding import tied_columns
from omicsieve.studies.differential.block_tests import BlockTests, run_tests
from omicsieve.studies.differential.decisions import decisions
from omicsieve.studies.differential.gene_sets import gene_set_tests
from omicsieve.studies.differential.layout import Repeats
from omicsieve.studies.differential.measurements import usable_rows
from omicsieve.studies.differential.summary import (
    DifferentialSummary,
    block_summary,
    cautions,
    caveats,
    verdict,
)
from omicsieve.studies.differential.tables import PLACE, BlockTables, false_discovery_rates
from omicsieve.studies.inspect import account

_FIRST_COLUMNS = ["feature", "effect", "low", "high", "statistic", "p_value", "fdr"]


@dataclass(frozen=True)
class Differential:
    cohort: Cohort
    summary: DifferentialSummary
    blocks: list[BlockTests]
    # By the stem of their files: differential, and perhaps contrasts, studies and gene_sets.
    # They still have the columns of `PLACE`, and those that may say the same in every row.
    found: dict[str, pd.DataFrame]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        idle = [*PLACE, *["block"] * (len(self.blocks) == 1)]
        idle += ["contrast"] * (len(self.summary.contrasts) == 1)
        idle += ["symbol"] * bool(self.found["differential"]["symbol"].isna().all())
        return {stem: t.drop(columns=idle, errors="ignore") for stem, t in self.found.items()}


def differential(
    cohort: Cohort,
    collections: list[GeneSets | Ontology],
    *,
    fdr: float,
    normalise: bool | None,
    skew_correction: bool | None,
    seed: int,
) -> Differential:
    require_design(cohort, 1)
    with one_thread():
        blocks = [
            run_tests(_with_block(cohort, block), normalise, skew_correction, seed)
            for block in with_distinct_ids(list(cohort.blocks))
        ]
        found, notes = _feature_tables(blocks), []
        if collections:
            tables, accounts = zip(*(gene_set_tests(blocks, c) for c in collections), strict=True)
            found["gene_sets"] = _ranked(pd.concat(tables, ignore_index=True))
            notes = [line for lines in accounts for line in lines]
    return Differential(cohort, _summary(cohort, blocks, found, notes, fdr, seed), blocks, found)


def _with_block(cohort: Cohort, block: Block) -> Cohort:
    """The block alone, on the samples that can be used."""
    block = replace(block, assay=assay_of(block).name)
    rows = usable_rows(cohort, block)
    if len(rows) < 3 or not np.ptp(cohort.outcome.take(rows).terms, axis=0).any():
        advice = f"name fewer {option('covariates')}" if cohort.covariates else "leave it out"
        raise InputError(
            f"Only {len(rows)} of the samples have values in {block.name!r}"
            f"{' and every covariate' if cohort.covariates else ''}, too few or too alike in "
            f"outcome to compare. Add samples, or {advice}."
        )
    return cohort.replace(blocks=(block,)).take(rows)


def _feature_tables(blocks: list[BlockTests]) -> dict[str, pd.DataFrame]:
    """The false discovery rate is over all blocks, which make one list."""
    parts = [BlockTables(tests, number) for number, tests in enumerate(blocks)]
    table = _ranked(pd.concat([part.features() for part in parts], ignore_index=True))
    if "detection_fdr" in table:
        table["detection_fdr"] = false_discovery_rates(table["detection_p_value"])
    if table["p_value"].isna().all():
        raise InputError(
            "No feature has enough values to be tested: each is missing or constant in nearly all "
            "samples of a class, batch or group."
        )
    found = {"differential": table[[*_FIRST_COLUMNS, *table.columns.drop(_FIRST_COLUMNS)]]}
    if len(blocks[0].models.contrasts) > 1:
        table = pd.concat([one for part in parts for one in part.contrasts()], ignore_index=True)
        ranked = (_ranked(own) for _, own in table.groupby("_contrast"))
        found["contrasts"] = pd.concat(ranked, ignore_index=True)
    if studies := [one for part in parts for one in part.studies()]:
        found["studies"] = pd.concat(studies).sort_values(PLACE, kind="stable", ignore_index=True)
    return found


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    """The strongest first, with false discovery rates."""
    order = np.lexsort((-table["statistic"].abs(), table["p_value"]))
    return (
        table.assign(fdr=false_discovery_rates(table["p_value"])).iloc[order].reset_index(drop=True)
    )


def _summary(
    cohort: Cohort,
    blocks: list[BlockTests],
    found: dict[str, pd.DataFrame],
    notes: list[str],
    fdr: float,
    seed: int,
) -> DifferentialSummary:
    def count(table: pd.DataFrame | None, column: str, below: float) -> int | None:
        return int((table[column] < below).sum()) if table is not None and column in table else None

    table, sets, contrasts = found["differential"], found.get("gene_sets"), cohort.outcome.contrasts
    discoveries = table[table["fdr"] < fdr]
    lower = count(discoveries, "statistic", 0) if len(contrasts) == 1 else None
    ties = tied_columns(cohort)
    summary = DifferentialSummary(
        verdict="",
        seed=seed,
        account=account(cohort),
        outcome=cohort.outcome.name,
        contrasts=list(contrasts),
        samples=len({name for tests in blocks for name in tests.measurements.cohort.sample_ids}),
        fdr=fdr,
        tested=table["p_value"].count(),
        discoveries=len(discoveries),
        higher=None if lower is None else len(discoveries) - lower,
        lower=lower,
        detection_discoveries=count(table, "detection_fdr", fdr),
        studies=sorted(found["studies"]["study"].unique()) if "studies" in found else [],
        heterogeneous=count(discoveries, "heterogeneity_p_value", 0.05),
        gene_sets_tested=None if sets is None else len(sets),
        gene_set_discoveries=count(sets, "fdr", fdr),
        gene_set_sources=notes,
        blocks=[block_summary(tests) for tests in blocks],
        warnings=cautions(cohort, blocks, ties),
        decisions=decisions(cohort, blocks),
    )
    paired = blocks[0].models.layout.repeats is Repeats.WITHIN
    summary.caveats = caveats(cohort, summary, blocks, ties)
    summary.verdict = verdict(cohort, table, fdr, paired, summary.caveats)
    for line in summary.warnings:
        note(line)
    return summary
