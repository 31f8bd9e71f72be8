"""Figures of how far methods agree: heat maps, their tree, and overlap by size."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omicsieve.document import style
from omicsieve.report.figures.curves import size_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NUMBERED = 12


def heat_map(table: pd.DataFrame, ax: Axes, *, label: str, floor: float = 0.0) -> None:
    """The lower triangle of a similarity matrix. White is `floor`, and a missing value is "n/a"."""
    labels = style.short_apart(table["method"], 18)
    values = table.iloc[1:, 1:-1].to_numpy(np.float64)
    count, below = len(values), np.tri(len(values), dtype=bool)
    shades = np.ma.masked_invalid(np.where(below, values, np.nan))
    mesh = ax.pcolormesh(shades, cmap="Blues", vmin=floor, vmax=1, edgecolors="white")
    if count < _MOST_NUMBERED:
        for row, column in np.argwhere(below):
            value = values[row, column]
            ink = "white" if value > floor + 0.6 * (1 - floor) else style.INK
            text = "n/a" if np.isnan(value) else f"{value:.2f}"
            size: float = 8 if count < 9 else 6
            ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=size)
    else:
        ax.figure.colorbar(mesh, ax=ax, shrink=0.7, label=label)
    centres, size = np.arange(count) + 0.5, min(9, 160 / count)
    ax.set_xticks(centres, labels[:-1], rotation=35, ha="right", rotation_mode="anchor", size=size)
    ax.set_yticks(centres, labels[1:], size=size)
    ax.set(xlim=(0, count), ylim=(count, 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def dendrogram(nodes: pd.DataFrame, ax: Axes, *, alike: float) -> None:
    methods, likeness = nodes["method"].dropna(), nodes["likeness"]
    order: list[int] = []

    def draw(node: int) -> float:
        """Returns the node's height on the page."""
        if node < len(methods):
            order.append(node)
            return len(order) - 1
        first, second = nodes.loc[node, ["first", "second"]]
        heights = draw(first), draw(second)
        across = [likeness[first], likeness[node], likeness[node], likeness[second]]
        colour = style.CONTRAST if likeness[node] >= alike else style.INK
        ax.plot(across, np.repeat(heights, 2), color=colour, linewidth=1.3, clip_on=False)
        return sum(heights) / 2

    draw(len(nodes) - 1)
    ax.axvline(alike, color=style.GREY, linestyle="--", linewidth=1)
    labels = style.short_apart((methods[node] for node in order), 18)
    ax.set_yticks(range(len(order)), labels, size=min(9, 200 / len(order)))
    ax.set(xlim=(1, 0), ylim=(len(order) - 0.5, -0.5), xlabel="Similarity of the rankings")
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def overlap_by_size(table: pd.DataFrame, ax: Axes) -> None:
    sizes = table["size"]
    band = ax.fill_between(sizes, table["lowest"], table["highest"], alpha=0.15, linewidth=0)
    (mean,) = ax.plot(sizes, table["mean"], marker="o", markersize=4, color=style.ACCENT)
    (chance,) = ax.plot(sizes, table["chance"], linestyle="--", color=style.GREY)
    size_axis(ax, sizes)
    ax.set(ylim=(-0.02, 1.02), ylabel="Jaccard index")
    style.legend(ax, [mean, band, chance], ["Mean", "Range of the pairs", "Chance"])
