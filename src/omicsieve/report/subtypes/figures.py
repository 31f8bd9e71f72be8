"""The evidence for each number of groups, the consensus matrix and the markers' heat map."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from omicsieve.document.style import ACCENT, GREY, INK, colour, legend, short, short_apart
from omicsieve.runtime.arrays import Floats
from omicsieve.studies.subtypes.number import LEVEL

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LEVELS = 6  # of a track that has a legend
_SATURATED = 2.5  # standard deviations


def evidence(data: pd.DataFrame, ax: Axes) -> None:
    numbers, passes = data["clusters"], data["p_value"] <= LEVEL
    low, high = data["reference_low"], data["reference_high"]
    bars = ax.bar(numbers, high - low, 0.35, low, color=GREY, alpha=0.35)
    (filled,) = ax.plot(numbers[passes], data["evidence"][passes], "o", color=ACCENT)
    (hollow,) = ax.plot(numbers[~passes], data["evidence"][~passes], "o", color=INK, mfc="white")
    ax.use_sticky_edges = False
    ax.set(xlabel="Number of groups", ylabel="Evidence of a gap", xticks=numbers)
    legend(ax, [filled, hollow, bars], [f"p ≤ {LEVEL}", f"p > {LEVEL}", "One population"])


def consensus(data: pd.DataFrame, ax: Axes) -> None:
    """`data` has sample, group, and a column for each sample."""
    image = ax.imshow(
        data.iloc[:, 2:].to_numpy(np.float64), "Blues", vmin=0, vmax=1, interpolation="none"
    )
    middles, names = _mark_groups(data.iloc[:, 1], ax)
    ax.set_yticks(middles, names)
    ax.figure.colorbar(image, ax=ax, shrink=0.7, ticks=[0, 0.5, 1], label="Share of subsamples")


def heat_map(data: pd.DataFrame, ax: Axes, tracks: int) -> None:
    """`data` has sample, group, the `tracks`, and the markers' standard scores."""
    from matplotlib import colormaps
    from matplotlib.colors import to_rgba_array
    from matplotlib.patches import Patch

    palette = colormaps["tab20"](np.r_[0:20:2, 1:20:2][::-1])
    rows: list[Floats] = [to_rgba_array([colour(code) for code in data.iloc[:, 1].cat.codes])]
    keys: list[tuple[str, Any]] = []
    for place in range(2, 2 + tracks):
        column = data.iloc[:, place]
        codes, levels = pd.factorize(column, sort=column.dtype.kind != "O")
        if len(levels) > _MOST_LEVELS and column.dtype.kind in "iuf":
            row = colormaps["Greys"](0.15 + 0.85 * column.rank(pct=True).fillna(0).to_numpy(float))
        else:
            own = palette[(len(keys) + np.arange(len(levels))) % len(palette)]
            row = own[codes] if len(levels) else np.ones((len(column), 4))
            if len(levels) <= _MOST_LEVELS:
                texts = (f"{level:g}" if isinstance(level, float) else level for level in levels)
                keys += zip((f"{short(column.name, 14)}: {t}" for t in texts), own, strict=True)
        row[codes < 0] = 1
        rows.append(row)
    scores = data.iloc[:, 2 + tracks :].to_numpy(np.float64).T
    cells = colormaps["RdBu_r"](scores / (2 * _SATURATED) + 0.5)
    picture = np.concatenate((rows, np.ones((1, len(data), 4)), cells))
    ax.imshow(picture, aspect="auto", interpolation="none")
    places = np.delete(np.arange(len(picture)), len(rows))
    ax.set_yticks(places, ["Subtype", *short_apart(data.columns[2:], 30)], fontsize=7)
    _mark_groups(data.iloc[:, 1], ax)
    if keys:
        handles = [Patch(color=shade) for _, shade in keys]
        legend(ax, handles, [text for text, _ in keys], ncols=4, fontsize=7)


def _mark_groups(groups: pd.Series, ax: Axes) -> tuple[Floats, list[str]]:
    sizes = groups.value_counts(sort=False)
    ends, names = sizes.cumsum().to_numpy() - 0.5, [str(name) for name in sizes.index]
    for end in ends[:-1]:
        ax.axvline(end, color=INK, linewidth=0.6)
    middles = ends - sizes.to_numpy() / 2
    ax.set_xticks(middles, names)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return middles, names
