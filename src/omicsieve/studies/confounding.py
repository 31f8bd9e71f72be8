"""Other explanations of a good result: batches, sheet columns, leaks and filtered tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from omicsieve.data.batches import inseparable_from_batch
from omicsieve.data.cohort import Cohort
from omicsieve.data.factor import Factor
from omicsieve.data.outcomes import Predictions
from omicsieve.data.presence import marks_outcome
from omicsieve.data.training import Training
from omicsieve.errors import listing, option
from omicsieve.resampling.splitters import Split
from omicsieve.resampling.tested import Tested
from omicsieve.stats.ties import STRONG_TIE, explained_share
from omicsieve.studies.leaks import leaking_features

_INSEPARABLE = 0.9  # of the outcome's variance
_NEARLY_ALL_FEATURES = 0.8


def batch_alone(cohort: Cohort, batches: Factor, splits: Sequence[Split]) -> list[Tested]:
    """Predict each test sample by the mean outcome of its batch in training."""
    tested = []
    for split in splits:
        targets = pd.DataFrame(cohort.outcome.take(split.train).targets)
        means = (
            targets.groupby(batches.codes[split.train]).mean().reindex(batches.codes[split.test])
        )
        values = means.fillna(targets.mean()).to_numpy()
        tested.append(Tested(split, Predictions(values, np.zeros(len(values), np.int64))))
    return tested


def tied_columns(cohort: Cohort) -> dict[str, float]:
    """Sheet columns without a role that are strongly tied to the outcome, with the share of its
    variance that each explains."""
    roles = [factor.name for factor in (cohort.groups, cohort.batches) if factor is not None]
    roles += [
        *cohort.outcome.table(),
        *(cohort.covariates.features.ids if cohort.covariates else ()),
    ]
    # Replicates repeat their patient's columns, and are no further evidence of a tie.
    kinds = np.column_stack((cohort.units, cohort.outcome.strata))
    cohort = cohort.take(np.unique(kinds, axis=0, return_index=True)[1])
    sheet = cohort.samples.drop(columns=roles, errors="ignore")
    ties = {}
    for name, column in sheet.items():
        # Many whole numbers may be a quantity, or the numbers of runs or patients.
        guises = (
            explained_share(cohort.outcome.targets, c) for c in (column, column.astype(object))
        )
        ties[str(name)] = min(guises, key=lambda tie: tie[1])
    return {
        name: share
        for name, (share, p_value) in sorted(ties.items(), key=lambda item: -item[1][0])
        if share >= STRONG_TIE and p_value * len(ties) < 0.01
    }


def associated_share(training: Training) -> float:
    """Storey's estimate of the share of features that are associated with the outcome."""
    p_values = training.test.p_values()[~training.constant]
    return max(1 - 2 * float(np.mean(p_values > 0.5)), 0.0) if len(p_values) >= 20 else 0.0


def leak_caveats(leaks: Sequence[str]) -> list[str]:
    verb = "equals" if len(leaks) == 1 else "equal"
    return [f"{listing(leaks, 3)} nearly {verb} the outcome, which is a likely leak"] * bool(leaks)


def batch_caveats(cohort: Cohort) -> list[str]:
    if cohort.batches is None or not inseparable_from_batch(cohort):
        return []
    return [f"the outcome is confounded with the batch, {cohort.batches.name!r}"]


def design_caveats(cohort: Cohort) -> list[str]:
    """What voids any accuracy that is measured on this cohort."""
    return [*leak_caveats(leaking_features(cohort)), *batch_caveats(cohort)]


def tie_caveats(ties: dict[str, float]) -> list[str]:
    noun, verb = ("columns", "are") if len(ties) > 1 else ("column", "is")
    caveat = f"the result may reflect the {noun} {listing(ties, 3)}, which {verb} strongly tied to "
    return [f"{caveat}the outcome"] * bool(ties)


def filtering_caveats(shares: dict[str, float]) -> list[str]:
    caveat = "nearly every feature goes with the outcome, as in a table that was filtered on it"
    return [caveat] * any(share >= _NEARLY_ALL_FEATURES for share in shares.values())


def cautions(
    cohort: Cohort, leaks: Sequence[str], shares: dict[str, float], ties: dict[str, float]
) -> list[str]:
    """`shares` are the `associated_share` of each block."""
    lines = []
    if leaks:
        lines.append(
            f"Likely leak: {listing(leaks)} all but equals the outcome. Unless a measurement can "
            f"really be that good, leave it out with {option('drop')} and run again."
        )
    lines += [
        f"Which samples have the block {block.name!r} is strongly tied to the outcome, so it is "
        "left out: a model with it would profit from its presence alone. To study it, give only "
        "the samples that have it."
        for block in cohort.blocks
        if marks_outcome(block, cohort.outcome)
    ]
    if ties:
        named = ", ".join(f"{name} ({share:.0%})" for name, share in list(ties.items())[:8])
        lines.append(
            "Other sample columns are strongly tied to the outcome (with the share of its "
            f"variance that each explains): {named}. The markers may reflect these. Name a "
            f"technical one with {option('batch')}, one that links repeated samples with "
            f"{option('group')}, and a clinical one with {option('covariates')}, unless it "
            "follows from the outcome."
        )
    lines += [
        f"Nearly every feature of {name!r} (about {share:.0%}) is associated with the outcome. If "
        "the table was filtered on these labels beforehand, the estimate is too high: start from "
        "the unfiltered table. Otherwise the samples differ throughout, as tissues or batches do."
        for name, share in shares.items()
        if share >= _NEARLY_ALL_FEATURES
    ]
    return lines
