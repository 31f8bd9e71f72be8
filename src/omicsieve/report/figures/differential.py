"""Figures of every feature's effect and test."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from omicsieve.document.style import (
    ACCENT,
    CONTRAST,
    GREY,
    INK,
    colour,
    legend,
    marker,
    short,
    short_apart,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DRAWN_AS_PIXELS = 1500
_NAMED_POINTS, _TRIED_POINTS = 12, 40
_HEAT_LIMIT = 2.5
# The size of a character of a point's label, as shares of the axes.
_LETTER_WIDTH, _LETTER_HEIGHT = 0.017, 0.04


def _points(ax: Axes, data: pd.DataFrame, x: pd.Series, y: pd.Series) -> None:
    """`data` has `effect` and `discovery`."""
    found, rises = data["discovery"], data["effect"] > 0
    kinds = {"higher": found & rises, "lower": found & ~rises, "others": ~found}
    handles = [
        ax.plot(
            x[rows],
            y[rows],
            shape,
            color=shade,
            markersize=3 if rows.sum() > _DRAWN_AS_PIXELS / 3 else 4.2,
            markeredgewidth=0,
            alpha=0.5 if shade == GREY else 0.8,
            zorder=1 if shade == GREY else 2,
            rasterized=len(data) > _DRAWN_AS_PIXELS,
        )[0]
        for rows, shape, shade in zip(kinds.values(), "^vo", (CONTRAST, ACCENT, GREY), strict=True)
    ]
    names = [f"{rows.sum():,} {name}" for name, rows in kinds.items()]
    legend(ax, handles, names, markerscale=1.5, ncols=3, handlelength=1)


def _name_points(ax: Axes, labels: pd.Series, x: pd.Series, y: pd.Series) -> None:
    """In order, each beside its point, unless it would cover something or leave the axes."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    across, up = (x.to_numpy() - left) / (right - left), (y.to_numpy() - bottom) / (top - bottom)
    taken: list[tuple[float, float, float]] = []
    for i, (label, at_x, at_y) in enumerate(zip(labels.head(_TRIED_POINTS), x, y, strict=False)):
        text = short(label, 24)
        width = _LETTER_WIDTH * len(text) + 0.015
        level = across[np.abs(up - up[i]) < _LETTER_HEIGHT / 3]
        lines = [(a, b) for a, b, height in taken if abs(up[i] - height) < _LETTER_HEIGHT]
        for side in (1, -1) if at_x > 0 else (-1, 1):
            start, stop = sorted((across[i], across[i] + side * width))
            covers = any(
                start < b and a < stop for a, b in [*lines, *zip(level, level, strict=True)]
            )
            if start >= 0 and stop <= 1 and not covers and len(taken) < _NAMED_POINTS:
                taken.append((start, stop, up[i]))
                place: Any = {"ha": "left" if side > 0 else "right", "va": "center"}
                ax.annotate(
                    text, (at_x, at_y), (3 * side, 0), textcoords="offset points", size=7, **place
                )
                break


def volcano(data: pd.DataFrame, ax: Axes, effect: str) -> None:
    """`data` has label, effect, p_value and discovery, the strongest first."""
    height, found = -np.log10(data["p_value"].clip(lower=1e-300)), data["discovery"]
    _points(ax, data, data["effect"], height)
    reach = 1.2 * data["effect"].abs().max() or 1
    ax.set(xlabel=short(effect, 60), ylabel="-log10 p", xlim=(-reach, reach))
    ax.set_ylim(0, max(1.06 * height.max(), 2))
    if found.any():
        ax.axhline(height[found].min(), color=GREY, linestyle=":", linewidth=1)
        _name_points(ax, data["label"][found], data["effect"][found], height[found])


def mean_difference(data: pd.DataFrame, ax: Axes, effect: str) -> None:
    """`data` has mean, effect and discovery."""
    _points(ax, data, data["mean"], data["effect"])
    ax.axhline(0, color=INK, linewidth=0.6)
    ax.set(xlabel="Mean value after preprocessing", ylabel=short(effect, 44))


def p_value_histogram(data: pd.DataFrame, ax: Axes) -> None:
    """`data` has from, to and features."""
    widths = data["to"] - data["from"]
    ax.bar(data["from"], data["features"], widths, align="edge", color=ACCENT, edgecolor="white")
    ax.axhline(data["features"].mean(), color=INK, linestyle=":", linewidth=1)
    ax.set(xlabel="p-value", ylabel="Features", xlim=(0, 1))


def mean_variance(data: pd.DataFrame, ax: Axes) -> None:
    """`data` has log2_count, root_sd and trend, by rising count."""
    style: Any = {"markersize": 2, "markeredgewidth": 0, "alpha": 0.5, "rasterized": True}
    ax.plot(data["log2_count"], data["root_sd"], "o", color=GREY, **style)
    ax.plot(data["log2_count"], data["trend"], color=CONTRAST)
    ax.set(xlabel="Mean log2 count", ylabel="Square root of the standard deviation")


def heat_map(data: pd.DataFrame, ax: Axes) -> None:
    """`data` has sample, group (categorical, in order), and standard scores for each feature."""
    from matplotlib import colormaps

    scores, groups = data.iloc[:, 2:].to_numpy(np.float64).T, data.iloc[:, 1].cat
    shades = colormaps["RdBu_r"].with_extremes(bad="#B8BEC4")
    image = ax.imshow(
        scores, shades, aspect="auto", interpolation="nearest", vmin=-_HEAT_LIMIT, vmax=_HEAT_LIMIT
    )
    ax.set_yticks(range(len(scores)), short_apart(data.columns[2:], 30), size=7)
    sizes, handles = np.bincount(groups.codes, minlength=len(groups.categories)), []
    for code, (size, stop) in enumerate(zip(sizes, np.cumsum(sizes) - 0.5, strict=True)):
        handles.append(ax.barh(-1.2, size, 0.9, stop - size, color=colour(code)))
        ax.axvline(stop, color="white", linewidth=2)
    ax.set(
        xticks=[], xlabel="Samples", xlim=(-0.5, len(data) - 0.5), ylim=(len(scores) - 0.5, -1.7)
    )
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    scale = ax.figure.colorbar(image, ax=ax, shrink=0.6, pad=0.015, aspect=25)
    scale.set_label("Standard deviations")
    legend(ax, handles, list(groups.categories))


def effects_by_study(data: pd.DataFrame, ax: Axes, effect: str) -> None:
    """`data` has label, study, effect, low and high. The last study is the summary."""
    rows, labels = pd.factorize(data["label"])
    studies, handles = data["study"].cat, []
    count = len(studies.categories)
    for code in range(count):
        own, is_summary = studies.codes == code, code == count - 1
        shade, part = INK if is_summary else colour(code), data[own]
        places = rows[own] - 0.4 + 0.8 * (code + 0.5) / count
        ax.hlines(
            places, part["low"], part["high"], color=shade, linewidth=1.8 if is_summary else 0.8
        )
        shape, size = ("D", 4.5) if is_summary else (marker(code), 3)
        handles += ax.plot(part["effect"], places, shape, color=shade, markersize=size)
    lines = np.arange(1, len(labels)) - 0.5
    ax.hlines(lines, 0, 1, transform=ax.get_yaxis_transform(), color="#E4E8EC", linewidth=0.6)
    ax.axvline(0, color=GREY, linestyle=":", linewidth=1)
    ax.set_yticks(range(len(labels)), short_apart(labels, 30))
    ax.set(xlabel=short(effect, 80), ylim=(len(labels) - 0.5, -0.5))
    legend(ax, handles, list(studies.categories))


def gene_set_bars(data: pd.DataFrame, ax: Axes) -> None:
    """`data` has label, statistic and discovery."""
    shades = np.where(data["discovery"], np.where(data["statistic"] > 0, CONTRAST, ACCENT), GREY)
    ax.barh(range(len(data)), data["statistic"], 0.7, color=list(shades))
    ax.axvline(0, color=INK, linewidth=0.6)
    ax.set_yticks(range(len(data)), short_apart(data["label"], 52), size=8)
    ax.set(xlabel="t statistic of the set against the other features", ylim=(len(data) - 0.4, -0.6))
