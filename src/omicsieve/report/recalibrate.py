"""The report of `recalibrate`."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omicsieve.document.page import Bullets, Fact, Figure, Page, Section, account_section
from omicsieve.document.style import ACCENT, GREY, short_apart
from omicsieve.errors import counted
from omicsieve.report.markdown import sections_markdown
from omicsieve.studies.recalibrate import Recalibration

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def recalibration_page(recalibration: Recalibration) -> Page:
    summary, shifts = recalibration.summary, recalibration.shifts
    reading = (
        "Where each marker lay in this lab, in standard deviations of the training cohort: the "
        "point is its mean and the bar its spread. The new model moves each to 0, with a bar of 1."
    )
    size = (4.6, 1 + 0.22 * len(shifts))
    figure = Figure("shifts", "The lab's offsets", reading, shifts, _draw, size)
    sections = [
        Section("What changed", [figure] if len(shifts) else ["The model has no markers."]),
        Section("The model", [Bullets(recalibration.model.about)]),
        account_section(summary.account),
        Section("Methods", [_methods(recalibration)]),
    ]
    facts = [
        Fact("Samples", f"{summary.samples:,}", "labelled" if summary.labelled else "unlabelled"),
        Fact("Markers", str(len(shifts))),
    ]
    title = "A model adapted to a new lab"
    return Page(title, summary.verdict, sections, facts, summary.warnings, "caution")


def _draw(data: pd.DataFrame, ax: Axes) -> None:
    rows = np.arange(len(data))
    ax.errorbar(data["offset"], rows, xerr=data["spread"], fmt="o", color=ACCENT, markersize=4)
    ax.axvline(0, color=GREY, linestyle=":", linewidth=1)
    ax.set_yticks(rows, short_apart(data["symbol"].fillna(data["feature"]), 26))
    ax.set(xlabel="Standard deviations from training", ylim=(len(rows) - 0.5, -0.5))


def _methods(recalibration: Recalibration) -> str:
    summary = recalibration.summary
    mix = "their observed outcomes" if summary.labelled else "their estimated mix of outcomes"
    return (
        f"The locked model (checksum {summary.parent}) was adapted to a new laboratory with "
        f"{counted(summary.samples, 'sample')}. Each marker's offset was the mean of those "
        f"samples, less the part that {mix} explained, and its gain was shrunk towards one common "
        "to all markers. The panel, its weights and the threshold were not changed. The analysis "
        f"used omicsieve {summary.omicsieve_version}."
    )


def recalibration_methods(recalibration: Recalibration) -> str:
    summary = recalibration.summary
    result = [summary.verdict, *summary.warnings]
    return sections_markdown({"Methods": [_methods(recalibration)], "Result": result})
