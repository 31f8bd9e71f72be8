"""The figures and table of each study or batch."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omicsieve.data.outcomes import Outcome
from omicsieve.document.page import Figure, Item, Table
from omicsieve.document.style import GREY, colour, legend, marker, short_apart
from omicsieve.report.figures.estimates import forest_figure
from omicsieve.resampling.performance import Performance
from omicsieve.studies.by_batch import BatchResult, GroupResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PREDICTION_INTERVAL = (
    "The figure for a new batch is the mean over batches, with Student's prediction interval from "
    "their scatter on the logit scale (for R², the log of the unexplained share)."
)
_MOST_DRAWN = 30


def batch_items(
    outcome: Outcome, results: list[BatchResult], new: Performance | None
) -> list[Item]:
    largest = sorted(results, key=lambda one: -one.samples)[:_MOST_DRAWN]
    shown = group_estimates(outcome, {one.batch: one for one in largest})
    reading = "Each by a model that never saw it, with 95% intervals; the dotted line is chance."
    if new is not None:
        shown["a new batch"] = new
        reading += " The last line is the range in which the next one's figure should fall."
    if len(results) > _MOST_DRAWN:
        reading += f" The largest {_MOST_DRAWN} are shown."
    figure = forest_figure(
        "by_batch", "Each batch", reading, shown, outcome.metric_title, outcome.chance
    )
    caption = (
        "A cell is empty where the batch has a single outcome, or where the other batches left "
        "nothing to learn from."
    ) * any(one.estimate is None for one in results)
    table = group_table(outcome, {one.batch: one for one in results}, "Batch", caption)
    return [*([figure] if shown else []), table]


def group_estimates(outcome: Outcome, groups: Mapping[str, GroupResult]) -> dict[str, Performance]:
    """The lines of a forest plot."""
    return {
        f"{name} ({one.samples:,} samples)": Performance(
            metric=outcome.metric, **one.model_dump(include={"estimate", "low", "high"})
        )
        for name, one in groups.items()
        if one.estimate is not None
    }


def group_table(
    outcome: Outcome, groups: Mapping[str, GroupResult], heading: str, caption: str
) -> Table:
    results = groups.values()
    table = pd.DataFrame(
        {
            heading: list(groups),
            "Samples": [f"{one.samples:,}" for one in results],
            outcome.metric_title: [
                ""
                if one.estimate is None
                else f"{one.estimate:.2f} ({one.low:.2f} to {one.high:.2f})"
                for one in results
            ],
        }
    )
    titles = {metric.name: metric.title for metric in outcome.metrics()}
    for name in ("sensitivity", "specificity", "accuracy"):
        values = [getattr(one, name) for one in results]
        if any(value is not None for value in values):
            table[titles[name]] = ["" if v is None else f"{v:.2f}" for v in values]
    return Table(table, caption)


def effects_figure(names: Sequence[str], effects: pd.DataFrame) -> Figure:
    data = effects.head(len(names)).iloc[:, :10].copy()
    data.insert(0, "marker", list(names), allow_duplicates=True)
    reading = (
        "Each marker's correlation with the outcome within each batch. A marker that holds in "
        "every batch has all its points on one side of zero."
    )
    size = (4.6, 1.3 + 0.22 * len(data))
    return Figure("effects_by_batch", "Each marker in each batch", reading, data, _draw, size)


def _draw(data: pd.DataFrame, ax: Axes) -> None:
    rows, effects = np.arange(len(data)), data.iloc[:, 1:]
    ax.hlines(rows, effects.min(axis=1), effects.max(axis=1), color="#C9D0D7", linewidth=1)
    points = [
        ax.plot(column, rows, marker(number), color=colour(number), markersize=4)[0]
        for number, (_, column) in enumerate(effects.items())
    ]
    ax.axvline(0, color=GREY, linestyle=":", linewidth=1)
    ax.set_yticks(rows, short_apart(data.iloc[:, 0], 26))
    ax.set(xlabel="Correlation with the outcome", ylim=(len(rows) - 0.5, -0.5))
    legend(ax, points, list(effects.columns))
