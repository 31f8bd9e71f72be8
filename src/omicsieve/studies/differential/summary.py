"""What result.json holds of a differential analysis, and what it says in words."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.data.cohort import Cohort
from omicsieve.errors import counted, joined, listing, option
from omicsieve.studies.confounding import tie_caveats
from omicsieve.studies.differential.block_tests import BlockTests
from omicsieve.studies.differential.layout import Repeats
from omicsieve.studies.summary import Summary, headline

NOT_FOR_DISCOVER = (
    "Do not give this list to discover, or to any classifier, on these same samples. It was "
    "chosen with their outcomes, so even a cross-validated accuracy would be far too high. Give "
    "discover the whole table: it selects within each training set."
)

# Shares of the discoveries that differ between studies (5% by chance), and of samples left out.
_MANY_HETEROGENEOUS, _MANY_LEFT_OUT = 0.25, 0.25


class BlockSummary(BaseModel):
    name: str
    assay: str
    effect: str  # what its numbers are, such as "log2 fold change"
    samples: int
    features: int
    tested: int
    repeats: Repeats
    prior_df: float | None  # null without moderation, and where all variances are taken as equal
    prior_variance: float | None
    normalised: bool
    rescaled: dict[str, float]
    # The share of shuffled outcomes with a discovery before any correction, if that was measured.
    false_alarm_rate: float | None
    shuffles: int
    skew_correction: bool


class DifferentialSummary(Summary):
    kind: Literal["differential"] = "differential"
    outcome: str
    contrasts: list[str]
    samples: int
    fdr: float
    tested: int
    discoveries: int
    higher: int | None  # with one contrast
    lower: int | None
    detection_discoveries: int | None
    studies: list[str]
    heterogeneous: int | None  # discoveries whose effect differs between the studies at p < 0.05
    gene_sets_tested: int | None
    gene_set_discoveries: int | None
    gene_set_sources: list[str]
    blocks: list[BlockSummary]
    caution: str = NOT_FOR_DISCOVER
    warnings: list[str]
    decisions: list[str]


def block_summary(tests: BlockTests) -> BlockSummary:
    found, effects = tests.measurements, tests.effects
    rate, shuffles = tests.false_alarms or (None, 0)
    return BlockSummary(
        name=found.name,
        assay=found.assay.name,
        effect=found.cohort.outcome.effect_title(found.assay.difference),
        samples=len(found.cohort),
        features=found.given,
        tested=np.count_nonzero(~np.isnan(effects.overall_p)),
        repeats=tests.models.layout.repeats,
        prior_df=effects.prior_df if 0 < effects.prior_df < np.inf else None,
        prior_variance=effects.prior_variance or None,
        normalised=tests.normalised,
        rescaled=tests.rescaled,
        false_alarm_rate=rate,
        shuffles=shuffles,
        skew_correction=tests.is_corrected,
    )


def caveats(
    cohort: Cohort,
    summary: DifferentialSummary,
    blocks: Sequence[BlockTests],
    ties: dict[str, float],
) -> list[str]:
    lines = []
    if summary.discoveries:
        lines += tie_caveats(ties)
        if any(tests.level_differs and not tests.normalised for tests in blocks):
            lines.append("the samples' overall level differs too, as it would with unequal loading")
        if (count := summary.heterogeneous or 0) > max(
            _MANY_HETEROGENEOUS * summary.discoveries, 1
        ):
            lines.append(f"the effects of {count:,} differ in size between the batches or studies")
    elif count := summary.detection_discoveries or 0:
        lines.append(f"detection rates differ for {count:,}")
    if summary.samples < (1 - _MANY_LEFT_OUT) * len(cohort):
        lines.append(f"only {summary.samples:,} of the {len(cohort):,} samples could be used")
    return lines


def verdict(
    cohort: Cohort, table: pd.DataFrame, fdr: float, paired: bool, qualified_by: Sequence[str]
) -> str:
    outcome, found = cohort.outcome, table[table["fdr"] < fdr]
    tested = counted(int(table["p_value"].count()), "tested feature")
    claim = f"associated with {outcome.subject} at a false discovery rate (FDR) of {fdr * 100:g}%"
    adjusted = [cohort.batches.name] if cohort.batches else []
    adjusted += [cohort.groups.name] if cohort.groups and paired else []
    adjusted += list(cohort.covariates.features.ids) if cohort.covariates else []
    claim += f", adjusted for {joined(adjusted)}" if adjusted else ""
    if found.empty:
        claim = f"None of {tested} is {claim}, which does not show that none differs"
        return headline(claim, qualified_by)
    lead = f"{len(found):,} of {tested} {'is' if len(found) == 1 else 'are'} {claim}"
    higher = int((found["statistic"] > 0).sum())
    lower = f"{len(found) - higher:,} lower {outcome.rising}" if len(outcome.contrasts) == 1 else ""
    verb = "is" if higher == 1 else "are"
    return headline(lead, qualified_by, lower and f"{higher:,} {verb} higher and {lower}")


def cautions(cohort: Cohort, blocks: Sequence[BlockTests], ties: dict[str, float]) -> list[str]:
    lines = []
    for tests in blocks:
        name = f" of {tests.measurements.name!r}" if len(blocks) > 1 else ""
        if tests.rescaled:
            first, *others = tests.rescaled.items()
            factors = joined(f"{batch} by {factor:.2g}" for batch, factor in others)
            lines.append(
                f"The batches{name} differ in spread, as platforms or log bases do. Effects are in "
                f"the units of {first[0]}, after multiplying {factors}. If the units were the same "
                f"already, add {option('normalise', False)}."
            )
        if tests.level_differs and tests.normalised:
            lines.append(
                f"The samples' overall level{name} goes with the outcome (p = {tests.level_p:.1g}),"
                " as it would with unequal loading, so each sample's median was taken out. If most "
                f"features really move one way, add {option('normalise', False)}."
            )
        elif tests.level_differs:
            lines.append(
                f"The samples' overall level{name} goes with the outcome (p = {tests.level_p:.1g}),"
                " so many features move one way. If that may come from loading or dilution, add "
                f"{option('normalise', True)}."
            )
        if np.isnan(tests.effects.estimates).all(axis=1).any():
            lost = np.array(list(cohort.outcome.contrasts))
            lost = lost[np.isnan(tests.effects.estimates).all(axis=1)]
            lines.append(f"The design{name} cannot estimate {listing(lost)}.")
    if cohort.covariates is not None:
        gaps = np.isnan(cohort.covariates.numbers())
        if lacking := int(gaps.any(axis=1).sum()):
            names = listing(cohort.covariates.features.ids[gaps.any(axis=0)])
            lines.append(
                f"Left out for lack of a covariate ({names}): {counted(lacking, 'sample')}."
            )
    if ties:
        lines.append(
            f"Other sample columns are strongly tied to the outcome: {listing(ties, 8)}. The list "
            f"may reflect these. Name a technical one with {option('batch')} and a clinical one "
            f"with {option('covariates')}, unless it follows from the outcome."
        )
    return lines
