"""Predictions against the observed outcome."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from omicsieve.document.page import Figure
from omicsieve.document.style import GREY, INK, colour, dashes, legend, marker, short_apart

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _by_class(data: pd.DataFrame, ax: Axes, x: str, y: str, points: bool) -> None:
    ax.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
    curves = list(data.groupby("horizon" if "horizon" in data else "class", sort=False))
    lines = [
        ax.plot(
            curve[x],
            curve[y],
            color=colour(number),
            linestyle=dashes(number),
            marker=marker(number) if points else "",
            markersize=4,
            linewidth=1.4,
        )[0]
        for number, (_, curve) in enumerate(curves)
    ]
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    if "low" in data:
        for number, (_, curve) in enumerate(curves):
            ax.vlines(curve[x], curve["low"], curve["high"], colour(number), linewidth=0.8)
    if len(curves) > 1 or "horizon" in data:
        legend(ax, lines, [name for name, _ in curves])


def roc_curve(data: pd.DataFrame, ax: Axes) -> None:
    _by_class(data, ax, "false_positive_rate", "sensitivity", points=False)
    ax.set(xlabel="1 − specificity", ylabel="Sensitivity")


def calibration_curve(data: pd.DataFrame, ax: Axes) -> None:
    _by_class(data, ax, "predicted", "observed", points=True)
    ax.set(xlabel="Predicted probability", ylabel="Observed share")
    if "horizon" in data and len(data):
        limits = 0, min(1.1 * data[["predicted", "high"]].max(axis=None), 1.02)
        ax.set(xlim=limits, ylim=limits, ylabel="Observed risk (Kaplan-Meier, 95% interval)")


def decision_curve(data: pd.DataFrame, ax: Axes) -> None:
    """Any column between `model` and `treat_all` is a rival."""
    names = list(data.loc[:, "model":"treat_all"])[:-1]
    models = [
        ax.plot(data["threshold"], data.iloc[:, 1 + n], color=colour(n), linestyle=dashes(2 * n))[0]
        for n in range(len(names))
    ]
    (everyone,) = ax.plot(data["threshold"], data["treat_all"], color=GREY, linestyle="--")
    nobody = ax.axhline(0, color=INK, linewidth=0.8)
    top = data["treat_all"].max()
    ax.set(
        xlim=(0, 1),
        ylim=(-0.15 * top, 1.1 * top),
        xlabel="Threshold probability",
        ylabel="Net benefit",
    )
    legend(ax, [*models, everyone, nobody], ["Model", *names[1:], "Act on all", "Act on none"])


def confusion_matrix(data: pd.DataFrame, ax: Axes) -> None:
    labels = short_apart(data["observed"].unique(), 16)
    counts = data["samples"].to_numpy().reshape(len(labels), -1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    calls = short_apart(data["predicted"].iloc[: counts.shape[1]], 16)
    places, columns = np.arange(len(labels)), np.arange(len(calls))
    ax.pcolormesh(columns, places, shares, cmap="Blues", vmin=0, vmax=1.15)
    for (row, column), count in np.ndenumerate(counts):
        ink = "white" if shares[row, column] > 0.65 else INK
        size = min(11, 66 / len(labels))
        ax.text(column, row, f"{round(count, 1):g}", ha="center", va="center", color=ink, size=size)
    crowded = sum(map(len, calls)) > 36
    ax.set_xticks(columns, calls, rotation=45 * crowded, ha="right" if crowded else "center")
    ax.set_yticks(places, labels)
    ax.set(xlabel="Predicted", ylabel="Observed", ylim=(len(labels) - 0.5, -0.5))


def predicted_against_observed(data: pd.DataFrame, ax: Axes) -> None:
    ax.scatter(data["observed"], data["predicted"], s=14, alpha=0.75, rasterized=len(data) > 2000)
    ends = [data["observed"].min(), data["observed"].max()]
    ax.plot(ends, ends, color=GREY, linestyle=":", linewidth=1)
    ax.set(xlabel="Observed", ylabel="Predicted")


def survival_curves(data: pd.DataFrame, ax: Axes) -> None:
    groups = list(data.groupby("group", sort=False))
    lines = [
        ax.step(
            curve["time"], curve["event_free"], where="post", color=colour(n), linestyle=dashes(n)
        )[0]
        for n, (_, curve) in enumerate(groups)
    ]
    for n, (_, curve) in enumerate(groups):
        band = curve["time"], curve["low"], curve["high"]
        ax.fill_between(*band, step="post", color=colour(n), alpha=0.15, linewidth=0)
        left = curve[curve["censored"]]
        ax.plot(left["time"], left["event_free"], "|", color=colour(n), markersize=5, mew=0.7)
    end = max(data["time"].max(), 1e-300)
    ax.set(ylabel="Share without the event", ylim=(0, 1.02), xlim=(0, end))
    ax.locator_params(axis="x", nbins=5)
    ax.set_xlabel(f"Time in {unit}" if (unit := data["unit"].iloc[0]) else "Time")
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= end])
    _numbers_at_risk(ax, groups)
    legend(ax, lines, [name for name, _ in groups])


def _numbers_at_risk(ax: Axes, groups: list[tuple[str, pd.DataFrame]]) -> None:
    """A row for each group under the time axis, as journals ask."""
    ticks, names = ax.get_xticks(), short_apart((name for name, _ in groups), 12)

    def write(text: str, time: float, row: int, shift: int = 0, **look: Any) -> None:
        offset, along = (shift, -42 - 11 * row), ax.get_xaxis_transform()
        look |= {"size": 8, "annotation_clip": False}
        ax.annotate(text, (time, 0), offset, along, "offset points", **look)

    write("At risk", 0, 0, -16, ha="right", color=INK)
    for n, (name, (_, curve)) in enumerate(zip(names, groups, strict=True)):
        write(name, 0, n + 1, -16, ha="right", color=colour(n))
        counts = np.append(curve["at_risk"], 0)[np.searchsorted(curve["time"], ticks)]
        for tick, count in zip(ticks, counts, strict=True):
            write(f"{count:.0f}", tick, n + 1, ha="center", color=colour(n))


_CURVES: dict[str, tuple[str, str, Callable[[pd.DataFrame, Axes], None]]] = {
    "kaplan_meier": (
        "Survival by predicted risk",
        "Kaplan-Meier curves of the risk groups, with 95% bands. A tick marks a sample that was "
        "censored. The wider apart, the better.",
        survival_curves,
    ),
    "roc": (
        "ROC curve",
        "The nearer the top left corner, the better the classes are told apart; the dotted line "
        "is chance.",
        roc_curve,
    ),
    "confusion": (
        "Confusion matrix",
        "Samples by their observed and predicted class, with the rule that training locked. "
        "Right calls lie on the diagonal.",
        confusion_matrix,
    ),
    "calibration": (
        "Calibration",
        "Samples are grouped by predicted probability. Points on the dotted line mean that the "
        "probabilities can be taken at face value.",
        calibration_curve,
    ),
    "decision": (
        "Decision curve",
        "Where the model's line is the highest, acting on it does more good than acting on all or "
        "on none. It holds for this cohort's share of cases.",
        decision_curve,
    ),
    "predicted": (
        "Predicted against observed",
        "Each point is a sample; on the dotted line the prediction is exact.",
        predicted_against_observed,
    ),
}


def prediction_figures(curves: dict[str, pd.DataFrame]) -> list[Figure]:
    """From `Outcome.curves`."""
    figures = []
    for name, (title, reading, draw) in _CURVES.items():
        if name == "decision" and "horizon" in curves.get(name, ()):
            for number, (when, data) in enumerate(curves[name].groupby("horizon", sort=False), 1):
                stem = name if number == 1 else f"{name}_{number}"
                figures.append(Figure(stem, f"{title} at {when}", reading, data, draw))
        elif name in curves:
            figures.append(Figure(name, title, reading, curves[name], draw))
    return figures
