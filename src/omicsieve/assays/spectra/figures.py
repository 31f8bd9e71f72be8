"""Figures of mass spectra."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from omicsieve.document.style import ACCENT, CONTRAST, GREY, INK, colour, dashes, legend
from omicsieve.runtime.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PEAKS_EACH_SIDE = 10


def _root(values: Floats) -> Floats:
    return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))


def _square(values: Floats) -> Floats:
    return np.asarray(values * np.abs(values))


def middle_part(data: pd.DataFrame) -> pd.DataFrame:
    """The stretch of a spectrum that holds about twenty peaks, or else a tenth of its points."""
    rows = np.flatnonzero(data["peak"])
    if len(rows) <= 2 * _PEAKS_EACH_SIDE:
        return data.iloc[len(data) * 9 // 20 : len(data) * 11 // 20 + 1]
    first, last = rows[len(rows) // 2 + np.array([-_PEAKS_EACH_SIDE, _PEAKS_EACH_SIDE])]
    margin = (last - first) // 30
    return data.iloc[max(first - margin, 0) : last + margin + 1]


def draw_profile(data: pd.DataFrame, ax: Axes) -> None:
    peaks = data[data["peak"]]
    lines = {"spectrum": ax.plot(data["mz"], data["intensity"], color=INK, linewidth=0.5)[0]}
    if data["baseline"].notna().any():
        lines["baseline"] = ax.plot(data["mz"], data["baseline"], color=CONTRAST, linewidth=1)[0]
    if len(peaks):
        lines["peak"] = ax.plot(peaks["mz"], peaks["intensity"], "o", color=ACCENT, ms=2.5)[0]
    ax.set_yscale("function", functions=(_root, _square))
    ax.set(xlabel="m/z", ylabel="Intensity (square-root scale)")
    ax.set_ylim(max(ax.get_ylim()[0], 0), None)
    low, high = _root(np.array(ax.get_ylim()))
    roots = np.linspace(low, high, 11)[1::2]
    ax.set_yticks(np.unique([float(f"{tick:.2g}") for tick in _square(roots)]))
    ax.locator_params(axis="x", nbins=6)
    legend(ax, list(lines.values()), list(lines))


def draw_centroids(data: pd.DataFrame, ax: Axes) -> None:
    ax.vlines(data["mz"], 0, data["intensity"], color=ACCENT, linewidth=0.8)
    _label_window(ax, "Intensity")


def draw_overlay(column: str, data: pd.DataFrame, ax: Axes) -> None:
    for _, own in data.groupby("sample", sort=False):
        ax.plot(own["mz"], own[column] / (own[column].max() or 1), color=ACCENT, alpha=0.45, lw=0.8)
    ax.axvline(data["mz"].median(), color=CONTRAST, linewidth=0.8, linestyle="--")
    _label_window(ax, "Relative intensity")


def draw_marker(data: pd.DataFrame, ax: Axes) -> None:
    inside = data.loc[data["in_bin"], "mz"]
    ax.axvspan(inside.min(), inside.max(), color=GREY, alpha=0.15, linewidth=0)
    lines = {}
    for number, (group, own) in enumerate(data.groupby("group", sort=False)):
        look = dashes(number)
        lines[group] = ax.plot(own["mz"], own["intensity"], look, color=colour(number), lw=1.3)[0]
    _label_window(ax, "Mean processed intensity")
    legend(ax, list(lines.values()), list(lines))


def _label_window(ax: Axes, height: str) -> None:
    ax.set(xlabel="m/z", ylabel=height, ylim=(0, None))
    ax.locator_params(nbins=5)
    ax.ticklabel_format(axis="x", useOffset=False)
