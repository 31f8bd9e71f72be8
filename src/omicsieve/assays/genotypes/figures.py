"""Figures of a genome-wide scan."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omicsieve.document.style import ACCENT, CONTRAST, GREY, INK, colour, legend, marker, short
from omicsieve.runtime.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GENOME_WIDE = 5e-8
_LETTERS_ACROSS = 62


def draw_manhattan(data: pd.DataFrame, ax: Axes) -> None:
    numbers, names = pd.factorize(data["chromosome"])
    places, heights = data["position"].to_numpy(np.float64), data["log10_p_adjusted"].to_numpy()
    if len(names) > 1:
        ends = pd.Series(places).groupby(numbers).agg(["min", "max"]).to_numpy()
        spans = ends[:, 1] - ends[:, 0]
        spans += 0.004 * spans.sum() + 1
        starts = np.cumsum(spans) - spans
        places = places + (starts - ends[:, 0])[numbers]
        ax.set_xticks(*_spaced_labels(starts + spans / 2, list(names), spans.sum()), size=7)
        ax.set_xlabel("Chromosome")
    elif names[0]:
        places = places / 1e6
        ax.set_xlabel(f"Position on chromosome {short(names[0])} (Mb)")
    else:
        ax.set_xlabel("Column")
    # Of the points that would cover one another, one is drawn.
    cells = {"x": places * 800 // (np.ptp(places) or 1), "y": heights * 40 // 1, "c": numbers}
    visible = ~pd.DataFrame(cells).duplicated().to_numpy()
    for parity, shade in enumerate((ACCENT, GREY)):
        own = visible & (numbers % 2 == parity)
        ax.plot(places[own], heights[own], "o", color=shade, ms=2, mew=0, rasterized=True)
    panel = data["marker"].to_numpy()
    marks = ax.plot(places[panel], heights[panel], "D", color=CONTRAST, ms=4.5)
    line = ax.axhline(-np.log10(GENOME_WIDE), color=INK, linewidth=0.7, linestyle="--")
    ax.set(ylabel="−log10 p", ylim=(0, 1.08 * max(heights.max(), -np.log10(GENOME_WIDE))))
    ax.margins(x=0.01)
    legend(ax, [*marks, line], ["in the panel", "genome-wide level"])


def _spaced_labels(
    centres: Floats, names: list[str], width: float
) -> tuple[list[float], list[str]]:
    """Leaves out each name that would touch the one before it."""
    places, labels, free = [], [], -np.inf
    for centre, label in zip(centres, (short(name, 12) for name in names), strict=True):
        reach = width * (len(label) + 0.8) / (2 * _LETTERS_ACROSS)
        if centre - reach >= free:
            places.append(centre)
            labels.append(label)
            free = centre + reach
    return places, labels


def draw_frequencies(data: pd.DataFrame, ax: Axes) -> None:
    """`data` has the SNP's label, and a column of allele frequencies for each group."""
    rows, groups = np.arange(len(data)), list(data.columns[1:])
    values = data.iloc[:, 1:].to_numpy(np.float64)
    ax.hlines(rows, 0, 1, color=GREY, linewidth=0.3)
    points = [
        ax.plot(own, rows, marker(code), color=colour(code), ms=5, alpha=0.85, clip_on=False)[0]
        for code, own in enumerate(values.T)
    ]
    ax.set_yticks(rows, [short(label, 22) for label in data.iloc[:, 0]])
    ax.set(xlabel="Frequency of the counted allele", xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    legend(ax, points, groups, ncols=2)


def draw_quantiles(data: pd.DataFrame, ax: Axes) -> None:
    series, expected = list(data.columns[1:]), data["expected"]
    ax.plot([0, expected.max()], [0, expected.max()], color=INK, linewidth=0.7)
    styles = [("s", GREY), ("o", ACCENT)][-len(series) :]
    points = [
        ax.plot(expected, data[name], shape, color=shade, ms=3, mew=0)[0]
        for name, (shape, shade) in zip(series, styles, strict=True)
    ]
    ax.set(xlabel="Expected −log10 p", ylabel="Observed −log10 p", xlim=(0, None), ylim=(0, None))
    legend(ax, points, series)


def quantiles(observed: dict[str, pd.Series]) -> pd.DataFrame:
    """The strongest results in full, and ever fewer of the weaker ones."""
    count = len(next(iter(observed.values())))
    ranks = np.unique(np.geomspace(1, count, 600).round().astype(np.int64)) - 1
    columns = {name: np.sort(values)[::-1][ranks] for name, values in observed.items()}
    return pd.DataFrame({"expected": -np.log10((ranks + 0.5) / count), **columns})
