"""The report of `plan`."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from omicsieve.document.page import Fact, Figure, Page, Section, Table, account_section
from omicsieve.document.style import ACCENT, CONTRAST, GREY, INK, legend
from omicsieve.report.metrics import estimate_fact
from omicsieve.studies.plan import Plan

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def learning_curve(data: pd.DataFrame, ax: Axes, metric: str, chance: float) -> None:
    points, curve = data[data["measured"]], data[~data["measured"]]
    band = ax.fill_between(
        curve["samples"], curve["low"], curve["high"], color=ACCENT, alpha=0.15, linewidth=0
    )
    (line,) = ax.plot(curve["samples"], curve["estimate"], color=ACCENT)
    (dots,) = ax.plot(points["samples"], points["estimate"], "o", color=INK, markersize=4)
    ax.axhline(chance, color=GREY, linestyle=":", linewidth=1)
    ax.set(xlabel="Training samples", ylabel=metric, xlim=(0, None))
    legend(ax, [dots, line, band], ["Measured", "Fitted", "95% band"])


def interval_widths(data: pd.DataFrame, ax: Axes, wanted: float) -> None:
    (line,) = ax.plot(data["samples"], data["width"], color=ACCENT)
    goal = ax.axhline(wanted, color=CONTRAST, linestyle="--", linewidth=1.2)
    ax.set(
        xlabel="Validation samples",
        ylabel="Width of the 95% interval",
        xlim=(0, None),
        ylim=(0, 4 * wanted),
    )
    legend(ax, [line, goal], ["Expected", "Wanted"])


def plan_page(plan: Plan) -> Page:
    summary, metric = plan.summary, plan.metric_title
    doubled = summary.forecast[2]
    facts = [
        estimate_fact(f"{metric} of the pilot", summary.performance),
        Fact(
            f"{metric} with {doubled.samples} samples",
            f"{doubled.estimate:.2f}",
            f"95% band {doubled.low:.2f} to {doubled.high:.2f}",
        ),
        Fact(
            "Samples to validate",
            f"{summary.validation_samples:,}",
            f"up to {summary.validation_samples_if_weak:,} if the model is weaker",
        ),
    ]
    curve = Figure(
        "learning_curve",
        "Learning curve",
        "Points were measured on parts of the pilot. The band holds the curves that fit them, and "
        "assumes that further samples are like these.",
        plan.curve,
        partial(learning_curve, metric=metric, chance=plan.chance),
    )
    widths = Figure(
        "validation_size",
        "Size of a validation cohort",
        "Where the curve falls below the dashed line, a cohort with the pilot's mix of outcomes "
        "is large enough.",
        plan.widths,
        partial(interval_widths, wanted=summary.interval_width),
    )
    rows = [
        (p.samples, f"{p.estimate:.2f}", f"{p.low:.2f} to {p.high:.2f}") for p in summary.forecast
    ]
    table = Table(
        pd.DataFrame(rows, columns=["Training samples", f"Expected {metric}", "95% band"])
    )
    sections = [
        Section("What more samples bring", [curve, widths, table]),
        account_section(summary.account),
    ]
    return Page(
        "Planning a study",
        summary.verdict,
        sections,
        facts,
        tone="caution" if summary.caveats else "neutral",
    )
