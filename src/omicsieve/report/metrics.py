"""Metrics as they are shown in several reports."""

import math

import pandas as pd

from omicsieve.data.outcomes import Outcome
from omicsieve.document.page import Fact, Table
from omicsieve.errors import option
from omicsieve.resampling.performance import Performance
from omicsieve.studies.validate.hazards import HazardRatio


def estimate_fact(label: str, performance: Performance | HazardRatio, sign: str = "") -> Fact:
    p = performance
    return Fact(
        label, f"{p.estimate:{sign}z.2f}", f"95% interval {p.low:{sign}.2f} to {p.high:{sign}.2f}"
    )


def locked_rate_facts(outcome: Outcome, metrics: dict[str, Performance]) -> list[Fact]:
    """What a threshold that was locked for a purpose gives."""
    if not (targets := outcome.purpose.targets):
        return []
    labels = {"sensitivity": "Sensitivity", "specificity": "Specificity", "grey_zone": "Grey zone"}
    labels |= {name: f"{labels[name]}, locked at {100 * r:g}%" for name, r in targets.items()}
    return [
        estimate_fact(label, metrics[name]) for name, label in labels.items() if name in metrics
    ]


def metrics_table(
    outcome: Outcome, metrics: dict[str, Performance], prevalence: float | None
) -> Table:
    def shown(one: Performance) -> tuple[str, str]:
        """Two decimals, unless the outcome's unit makes the whole row tiny or huge."""
        values = one.estimate, one.low, one.high
        largest = max(abs(value) for value in values if value != math.inf)
        style = ".2f" if 0.05 <= largest < 1000 else ".3g"
        estimate, low, high = (format(v, f"z{style}").replace("inf", "∞") for v in values)
        return estimate, f"{low} to {high}"

    rows = [
        (metric.title, *shown(one))
        for metric in outcome.metrics(prevalence)
        if (one := metrics.get(metric.name)) is not None
    ]
    caption = "A well calibrated model has a calibration slope of 1." * (
        "calibration_slope" in metrics
    )
    if "ppv" in metrics and prevalence is not None:
        caption += " The first two predictive values hold for this cohort's mix of classes."
    elif "ppv" in metrics:
        caption += " Predictive values hold for this cohort's mix of classes."
        caption += f" For another, give {option('prevalence')}." * (len(outcome.levels) == 2)
    if outcome.purpose.has_grey_zone:
        caption += (
            " Sensitivity is the share of cases that are not ruled out, and specificity the share "
            "of the others that are not ruled in."
        )
    if outcome.targets.shape[1] > 1:
        caption += " Rates and AUCs are means over each class against the rest."
    columns = ["Metric", "Estimate", "95% interval"]
    return Table(pd.DataFrame(rows, columns=columns), caption.strip())
