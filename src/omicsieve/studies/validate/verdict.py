"""Whether the ranking and the calls hold, judged apart."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from omicsieve.data.cohort import Cohort
from omicsieve.errors import counted
from omicsieve.resampling.performance import Performance
from omicsieve.studies.summary import headline

Agreement = Literal[
    "agrees", "calls fail", "inconclusive", "worse", "better", "too few samples", "unknown"
]

# To agree with discovery, a cohort must rule out a fall of this size.
MARGIN = 0.1


def difference(now: Performance, then: Performance | None) -> Performance | None:
    """Newcombe's interval, from the arms of the two independent intervals."""
    if then is None:
        return None
    change = now.estimate - then.estimate
    low = change - np.hypot(now.estimate - now.low, then.high - then.estimate)
    high = change + np.hypot(now.high - now.estimate, then.estimate - then.low)
    return Performance(metric=now.metric, estimate=change, low=low, high=high)


def agreement(
    now: Performance, then: Performance | None, chance: float, calls_hold: bool
) -> Agreement:
    if then is None or (change := difference(now, then)) is None:
        return "unknown"
    if change.high < 0:
        return "worse"
    if now.low <= chance < then.estimate:
        return "too few samples" if now.high >= then.estimate else "worse"
    if not calls_hold:
        return "calls fail"
    if change.low > 0:
        return "better"
    return "agrees" if change.low > -MARGIN else "inconclusive"


def caveats(
    found: Agreement, gain: Performance | None, metrics: dict[str, Performance], standardised: bool
) -> list[str]:
    """Of a model whose scores beat chance."""
    lines = ["it does worse than at discovery"] * (found == "worse")
    if gain is not None and gain.low <= 0:
        lines.append("its markers are not shown to add to its covariates")
    excesses = [one for name, one in metrics.items() if name.startswith("excess_risk")]
    if wrong := next((one for one in excesses if one.low > 0 or one.high < 0), None):
        lines.append(f"the risks that it predicts are too {'low' if wrong.low > 0 else 'high'}")
    return lines + ["its markers were first rescaled to this cohort"] * standardised


def sentence(
    cohort: Cohort,
    now: Performance,
    then: Performance | None,
    found: Agreement,
    failure: str | None,
    choice: str,
    qualified_by: Sequence[str],
) -> str:
    """`failure` says how the calls fail, and `choice` which of several models this is."""
    outcome, works = cohort.outcome, now.low > cohort.outcome.chance
    figures = f"{outcome.metric_title} {now} in {counted(len(cohort), 'new sample')}{choice}"
    claim = "The model predicts better than chance" if works else "The model is not confirmed"
    opening = headline(claim, qualified_by, figures)
    if failure is not None and works:
        scores = headline("It does rank the samples better than chance", qualified_by, figures)
        opening = f"The model's calls fail in this cohort: {failure}. {scores}"
    if then is None or (change := difference(now, then)) is None:
        return f"{opening} It has no discovery estimate to compare with."
    if found == "too few samples":
        return (
            f"This cohort is too small to confirm or refute the model: {figures}. The interval "
            f"holds both chance and the discovery estimate of {then.estimate:.2f}."
        )
    gap = f"{change.estimate:+z.2f} ({change.low:+.2f} to {change.high:+.2f})"
    relations = {"agrees": "agrees with", "worse": "is worse than", "better": "is better than"}
    if found == "worse" and change.high >= 0:
        closing = (
            f"That interval holds chance, and lies below the discovery estimate of {then}. The "
            f"difference is {gap}."
        )
    elif found in relations:
        closing = (
            f"That {relations[found]} the discovery estimate of {then}, by a difference of {gap}."
        )
    else:
        closing = f"The difference from the discovery estimate of {then.estimate:.2f} is {gap}"
        closing += (
            f", which does not rule out a fall of {MARGIN:g}." if found == "inconclusive" else "."
        )
    return f"{opening} {closing}"
