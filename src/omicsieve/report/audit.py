"""The report of `audit`."""

import pandas as pd

from omicsieve.document.page import Fact, Item, Page, Section, Table, account_section
from omicsieve.errors import option
from omicsieve.report.figures.estimates import null_figure
from omicsieve.studies.audit.study import UNCLEAR, AuditSummary, Decomposition, VcBound


def audit_page(summary: AuditSummary) -> Page:
    optimism = summary.optimism
    facts = [
        Fact(
            "On the real labels",
            f"{summary.observed:.2f}",
            f"p = {summary.p_value:.2g} against the shuffles",
        ),
        Fact(
            "On shuffled labels",
            f"{summary.mean:.2f}",
            f"mean of {summary.shuffles}; chance is {summary.chance:g}",
        ),
        Fact(
            "Above chance by",
            f"{optimism.estimate:+z.2f}",
            f"95% interval {optimism.low:+.2f} to {optimism.high:+.2f}",
        ),
    ]
    reading = (
        "Shuffled labels cannot be predicted, so an honest analysis scatters around chance. A mean "
        "to the right of chance is performance that the analysis makes up."
    )
    marks = {"Real labels": summary.observed, "Mean": summary.mean, "Chance": summary.chance}
    figure = null_figure(
        "shuffles", "Estimates on shuffled labels", reading, summary.null, "Estimate", marks
    )
    limits = (
        "An audit sees only what is rerun. It cannot find a table that was filtered on the labels "
        "beforehand, confounding, or one patient on both sides of a split."
    )
    sections = [
        Section("Shuffled labels", [figure, limits]),
        Section("Bias and variance", _decomposition(summary.decomposition)),
        Section("The VC bound", _bound(summary.vc_bound)),
        account_section(summary.account),
    ]
    clear = not summary.overfits and optimism.high <= UNCLEAR and not summary.caveats
    return Page(
        f"Audit of {summary.analysis}",
        summary.verdict,
        sections,
        facts,
        tone="good" if clear else "caution",
    )


def _decomposition(parts: Decomposition | None) -> list[Item]:
    if parts is None:
        return ["This needs an estimator or a protocol, and classes or a continuous outcome."]
    rows = [
        ("Bias (squared) and noise", parts.bias, "A richer model or better features lower it."),
        ("Variance", parts.variance, "More samples or a simpler model lower it."),
        ("Total", parts.error, ""),
    ]
    caption = (
        f"The squared error of the predicted {parts.of}, in samples left out of bootstrap "
        "training sets."
    )
    return [Table(pd.DataFrame(rows, columns=["Part", "Squared error", "What helps"]), caption)]


def _bound(vc: VcBound | None) -> list[Item]:
    if vc is None:
        return [
            (
                "This needs two classes and a linear model. For a function, give "
                f"{option('panel_size')}."
            )
        ]
    text = (
        f"A linear rule on {vc.panel_size} features with a training error of "
        f"{vc.training_error:.2f} has, with 95% confidence, a true error of at most "
        f"{vc.bound:.2f}; or {vc.fixed_panel:.2f}, had the features been named in advance."
    )
    if vc.vacuous:
        text += (
            " The bound is vacuous: always guessing the larger class has an error of "
            f"{vc.guessing_error:.2f}. With so few samples, theory promises nothing, and only "
            "held-out samples can show that the rule works."
        )
    return [text]
