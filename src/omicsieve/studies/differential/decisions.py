"""What was left out and what was chosen, in sentences for the report and the methods text."""

from collections.abc import Sequence

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.errors import counted, listing
from omicsieve.studies.differential.block_tests import BlockTests
from omicsieve.studies.differential.layout import Repeats
from omicsieve.studies.differential.models import NOMINAL_RATE


def decisions(cohort: Cohort, blocks: Sequence[BlockTests]) -> list[str]:
    return [
        f"{tests.measurements.name}: {line}" if len(blocks) > 1 else line
        for tests in blocks
        for line in (
            _samples(cohort, tests),
            _batches(tests),
            _features(tests),
            repeats(tests),
            shuffles(tests),
        )
        if line
    ]


def _samples(cohort: Cohort, tests: BlockTests) -> str:
    used = set(tests.measurements.cohort.sample_ids)
    if not (absent := [name for name in cohort.sample_ids if name not in used]):
        return ""
    return (
        f"Left out for lack of values or of a covariate: {counted(len(absent), 'sample')} "
        f"({listing(absent)})."
    )


def _batches(tests: BlockTests) -> str:
    cohort = tests.measurements.cohort
    if cohort.batches is None:
        return ""
    outcomes = cohort.outcome.table().groupby(cohort.batches.labels).nunique().max(axis=1)
    if not len(idle := outcomes.index[outcomes == 1]):
        return ""
    return f"A batch with a single outcome says nothing about the effects: {listing(idle)}."


def _features(tests: BlockTests) -> str:
    found, untested = tests.measurements, int(np.isnan(tests.effects.overall_p).sum())
    lines = []
    if (dropped := found.given - len(found.features)) > 0:
        lines.append(f"The filters removed {dropped:,} of {counted(found.given, 'feature')}.")
    if untested:
        lines.append(f"Too few values were left to test {counted(untested, 'feature')}.")
    return " ".join(lines)


def repeats(tests: BlockTests) -> str:
    layout = tests.models.layout
    sizes = np.bincount(layout.units)
    lead = f"The {len(layout.rows):,} samples came from {counted(len(sizes), 'group')}."
    averaged = " A group's samples with the same outcome were averaged first."
    averaged *= len(layout.design) < len(layout.rows)
    match layout.repeats:
        case Repeats.WITHIN:
            alone = int((sizes == 1).sum())
            idle = f" Those with a single outcome ({alone:,}) therefore added nothing." * (
                alone > 0
            )
            return f"{lead} Each group had its own intercept, as in a paired test.{idle}{averaged}"
        case Repeats.BETWEEN:
            return f"{lead} Each group's samples were averaged, so that it counted once."
        case Repeats.MIXED:
            return (
                f"{lead} Some classes differed within groups and others between them, so each "
                "group counted once in each class, and the overall p-value is Bonferroni's for the "
                f"strongest contrast. That is cautious for the contrasts within groups.{averaged}"
            )
        case Repeats.CLUSTERED:
            return (
                f"{lead} Variances were raised by the ratio of the score's cluster-robust variance "
                f"to its variance in independent samples.{averaged}"
            )
    return ""


def shuffles(tests: BlockTests) -> str:
    correction = (
        "each p-value below 0.05 was raised to that of the feature's permutation distribution, by "
        "a saddlepoint approximation, where that was larger."
    )
    if tests.false_alarms is None:
        return f"To allow for skewed features, {correction}" if tests.is_corrected else ""
    rate, count = tests.false_alarms
    measured = (
        f"In {count:,} shuffles of the outcome, the model's own p-values gave a discovery in "
        f"{rate:.1%}, where {NOMINAL_RATE:.0%} is expected"
    )
    if tests.is_corrected:
        return f"{measured}. So {correction}"
    return f"{measured} at most, so they were used as they are."
