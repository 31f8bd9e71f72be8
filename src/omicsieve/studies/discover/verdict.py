"""The answer in a sentence."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.data.outcomes import Outcome
from omicsieve.errors import counted
from omicsieve.resampling.performance import Performance
from omicsieve.studies.discover.outer import ACROSS_BATCHES, BATCH_ALONE
from omicsieve.studies.discover.permutation import Permutation
from omicsieve.studies.summary import headline

Signal = Literal["found", "uncertain", "none", "confounded"]

LEVEL = 0.05
_FEW_UNITS = 20


def signed(gain: Performance) -> str:
    return f"{gain.estimate:+z.2f} (95% interval {gain.low:+.2f} to {gain.high:+.2f})"


def confounded(outcome: Outcome, batch: str, performance: Performance) -> tuple[Signal, str]:
    return "confounded", (
        f"The outcome {outcome.name} is confounded with the batch, {batch}: the two cannot be told "
        f"apart, so the markers may mark the batch alone. The {outcome.metric_title} of "
        f"{performance} is no evidence about {outcome.name}."
    )


def judge(
    outcome: Outcome,
    performance: Performance,
    gain: Performance | None,
    permutation: Permutation,
    size: int,
    units: int,
    caveats: Sequence[str] = (),
) -> tuple[Signal, str]:
    """With covariates, `gain` is what the markers add to them, and the verdict is about that.

    `caveats` qualify a signal that is found.
    """
    judged, nothing = (performance, outcome.chance) if gain is None else (gain, 0.0)
    figures = f"{outcome.metric_title} {performance}"
    if gain is not None:
        figures = f"gain in {outcome.metric_title} {signed(gain)}"
    clear, signal = judged.low > nothing, "none"
    doubt = "The interval and the permutation test disagree."
    # Too few permutations could never reach the level, so the interval must decide.
    if permutation.p_value is not None and (permutation.count + 1) * LEVEL >= 1:
        figures += f", permutation p = {permutation.p_value:.2g}"
        tested = permutation.p_value <= LEVEL
        signal = "found" if tested and clear else "uncertain" if tested or clear else "none"
    else:
        figures += ", without a permutation test that could confirm it"
        signal = "none" if not clear else "found" if units >= _FEW_UNITS else "uncertain"
        doubt = f"With {units} independent samples, the interval alone cannot settle it."
    panel = f"a panel of {counted(size, 'marker')}"
    claim = f"predicts {outcome.subject}" if gain is None else "adds to the covariates"
    if size == 0 and signal != "none":
        return "uncertain", f"No marker was selected from all samples, though {figures}."
    if size == 0:
        return "none", f"No signal found: no marker was selected. {figures}."
    if signal == "found":
        return "found", headline("There is a signal", caveats, f"{panel} {claim}, {figures}")
    if signal == "uncertain":
        return "uncertain", f"The evidence is inconclusive that {panel} {claim}: {figures}. {doubt}"
    finding = (
        f"{outcome.subject} is not predicted reliably better than by chance"
        if gain is None
        else "the markers add nothing reliable to the covariates"
    )
    small = f", though {units} independent samples are too few to rule one out"
    return "none", (
        f"No signal found{small * (units < _FEW_UNITS)}: {finding}, {figures}. Do not report the "
        "markers as findings."
    )


def caveats(
    outcome: Outcome, performance: Performance, batch_checks: dict[str, Performance], units: int
) -> list[str]:
    """A batch that predicts is no caveat where the markers do as well in batches held out."""
    found, title = [], outcome.metric_title
    alone, across = batch_checks.get(BATCH_ALONE), batch_checks.get(ACROSS_BATCHES)
    falls = across is not None and across.estimate < performance.low
    holds = across is not None and not falls and across.low > outcome.chance
    predicts = alone is not None and alone.low > outcome.chance
    if alone is not None and predicts and (alone.estimate >= performance.low or not holds):
        found.append(f"the batch alone predicts the outcome too ({title} {alone.estimate:.2f})")
    elif across is not None and falls:
        found.append(f"the {title} falls to {across.estimate:.2f} with whole batches held out")
    if units < _FEW_UNITS:
        found.append(f"it rests on only {units} independent samples")
    return found


def cautions(
    cohort: Cohort, performance: Performance, batch_checks: dict[str, Performance], signal: Signal
) -> list[str]:
    lines, outcome, units = [], cohort.outcome, len(np.unique(cohort.units))
    if units < _FEW_UNITS:
        noun = "samples" if cohort.groups is None else f"independent groups ({cohort.groups.name})"
        lines.append(
            f"With only {units} {noun}, this is a pilot: it can neither show nor rule out a useful "
            "signal with any precision, and another cohort would give other markers."
        )
    alone, across = batch_checks.get(BATCH_ALONE), batch_checks.get(ACROSS_BATCHES)
    if alone is not None and alone.low > outcome.chance and signal != "confounded":
        lines.append(
            f"The batch alone predicts {outcome.subject}, with {outcome.metric_title} {alone}. "
            "Judge the markers by how they do in batches that were held out."
        )
    elif across is not None and across.estimate < performance.low:
        lines.append(f"With whole batches held out, the {outcome.metric_title} falls to {across}.")
    return lines
