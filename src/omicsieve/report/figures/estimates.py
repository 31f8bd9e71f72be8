"""Estimates with their intervals, and null distributions."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from omicsieve.document.page import Figure
from omicsieve.document.style import ACCENT, CONTRAST, GREY, INK, legend, short
from omicsieve.resampling.performance import Performance
from omicsieve.runtime.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def estimates_table(estimates: Mapping[Any, Performance], key: str) -> pd.DataFrame:
    rows = [(name, one.estimate, one.low, one.high) for name, one in estimates.items()]
    return pd.DataFrame(rows, columns=[key, "estimate", "low", "high"])


def _errors(data: pd.DataFrame) -> Floats:
    return np.array([data["estimate"] - data["low"], data["high"] - data["estimate"]])


def forest(data: pd.DataFrame, ax: Axes, metric: str, chance: float) -> None:
    """Names stand above their intervals, so that the figure fits a phone."""
    places = np.arange(len(data))
    across: Any = {"transform": ax.get_yaxis_transform(), "linewidth": 0.8, "zorder": 0}
    ax.hlines(places, 0, 1, color="#DDE2E7", **across)  # leads from each name to its interval
    ax.errorbar(data["estimate"], places, xerr=_errors(data), fmt="o", color=ACCENT, capsize=3)
    ax.axvline(chance, color=GREY, linestyle=":", linewidth=1)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    for place, name in enumerate(data.iloc[:, 0]):
        where = {"transform": ax.get_yaxis_transform(), "color": INK, "bbox": backing}
        ax.text(0, place - 0.24, short(name, 56), where)
    ax.set(xlabel=metric, ylim=(len(data) - 0.6, -0.7), yticks=[])
    ax.spines["left"].set_visible(False)


def forest_figure(
    name: str,
    title: str,
    reading: str,
    estimates: Mapping[str, Performance],
    metric: str,
    chance: float,
) -> Figure:
    data = estimates_table(estimates, "analysis")
    draw = partial(forest, metric=metric, chance=chance)
    return Figure(name, title, reading, data, draw, (4.6, 0.7 + 0.42 * len(data)))


def by_panel_size(data: pd.DataFrame, ax: Axes, metric: str, chance: float) -> None:
    """The last row is the model on all features."""
    from matplotlib.ticker import NullLocator

    panels, everything = data.iloc[:-1], data.iloc[-1]
    sizes = panels["size"].astype(int)
    line = ax.errorbar(sizes, panels["estimate"], yerr=_errors(panels), fmt="o-", capsize=3)
    reference = ax.axhline(everything["estimate"], color=CONTRAST, linestyle="--", linewidth=1.2)
    ax.axhline(chance, color=GREY, linestyle=":", linewidth=1)
    ax.set(xscale="log", xlabel="Markers in the panel", ylabel=metric)
    ax.set_xticks(sizes, [str(size) for size in sizes])
    ax.xaxis.set_minor_locator(NullLocator())
    legend(ax, [line, reference], ["Panel", "All features"])


def null_histogram(
    data: pd.DataFrame, ax: Axes, label: str, marks: Mapping[str, float], counted: str
) -> None:
    from matplotlib.ticker import MaxNLocator

    ax.hist(
        data.iloc[:, 0], bins=min(max(len(data) // 6, 5), 30), color="#B9C2CB", edgecolor="white"
    )
    styles = ((CONTRAST, "-"), (INK, "--"), (ACCENT, ":"))
    lines = [
        ax.axvline(value, color=ink, linestyle=dashes)
        for value, (ink, dashes) in zip(marks.values(), styles, strict=False)
    ]
    ax.set(xlabel=label, ylabel=counted)
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    legend(ax, lines, list(marks))


def null_figure(
    name: str,
    title: str,
    reading: str,
    null: Sequence[float],
    label: str,
    marks: Mapping[str, float],
    counted: str = "Shuffles",
) -> Figure:
    draw = partial(null_histogram, label=label, marks=marks, counted=counted)
    return Figure(name, title, reading, pd.DataFrame({"shuffled": null}), draw)
