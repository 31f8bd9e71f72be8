"""Figures of stability and accuracy, by method and size."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from omicsieve.document import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STABILITY = "Stability (Nogueira)"
_COMBINED: dict[str, dict[str, Any]] = {
    "consensus": {"color": "black", "marker": "*", "linewidth": 2.2, "zorder": 3, "markersize": 7},
    "mean_rank": {"color": style.GREY, "marker": "h", "linewidth": 2.0, "linestyle": "--"},
}
_COLOURS = [colour for colour in style.COLOURS if colour != "#000000"]
# Eight shapes and nine colours pair up in 72 ways.
_MARKERS = style.MARKERS[:8]
_LEGEND_COLUMNS = 3


def _line_style(method: str, number: int) -> dict[str, Any]:
    own = {"color": _COLOURS[number % len(_COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}
    return {"linewidth": 1.1, "markersize": 3.5, **_COMBINED.get(method, own)}


def _legend(ax: Axes, handles: list[Any], labels: list[str]) -> None:
    texts = style.short_apart(labels, 15)
    style.legend(ax, handles, texts, ncols=_LEGEND_COLUMNS, handlelength=1.6, columnspacing=0.8)


def size_axis(ax: Axes, sizes: pd.Series) -> None:
    every = sorted(set(sizes))
    # On the log axis, sizes nearer than this would print over each other.
    least_ratio, ticks = (every[-1] / every[0]) ** (1 / 13), every[:1]
    for size in every[1:]:
        ticks += [size] if size >= least_ratio * ticks[-1] else []
    ax.set_xscale("log")
    ax.set_xticks(ticks, [str(size) for size in ticks])
    ax.minorticks_off()
    ax.set_xlabel("Features in the list")


def by_size(table: pd.DataFrame, ax: Axes, *, column: str, label: str) -> None:
    lines = {}
    for number, (method, rows) in enumerate(table.groupby("method", sort=False)):
        look = _line_style(method, number)
        (lines[method],) = ax.plot(rows["size"], rows[column], **look)
        if f"{column}_low" in rows:
            limits = rows[f"{column}_low"], rows[f"{column}_high"]
            ax.fill_between(rows["size"], *limits, color=look["color"], alpha=0.07, linewidth=0)
    size_axis(ax, table["size"])
    ax.set_ylabel(label)
    _legend(ax, list(lines.values()), list(lines))


def trade_off(table: pd.DataFrame, ax: Axes, *, column: str, label: str) -> None:
    """One row per method. Those on the Pareto front are ringed, and joined by a line."""
    handles = []
    for number, row in enumerate(table.itertuples()):
        look = _line_style(row.method, number)
        look.update(linestyle="none", zorder=3)
        look["markersize"] = 11 if look["marker"] == "*" else 7
        height = getattr(row, column)
        ax.hlines(height, row.nogueira_low, row.nogueira_high, color=look["color"], alpha=0.35)
        handles += ax.plot(row.nogueira, height, **look)
    front = table[table["unbeaten"]].sort_values("nogueira")
    ring: Any = {"marker": "o", "markersize": 14, "markerfacecolor": "none", "linewidth": 0.8}
    ax.plot(front["nogueira"], front[column], color=style.INK, linestyle=":", **ring)
    ax.set(xlabel=STABILITY, ylabel=label)
    ax.margins(0.08)
    ax.ticklabel_format(useOffset=False)
    _legend(ax, handles, list(table["method"]))
