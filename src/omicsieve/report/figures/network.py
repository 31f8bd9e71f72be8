"""A graph, with a box for each variable."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from omicsieve.causal.graph import BIDIRECTED, PARTLY_DIRECTED, UNDIRECTED
from omicsieve.document.style import ACCENT, CONTRAST, GREY, INK, legend
from omicsieve.report.figures.network_layout import bend, place_boxes
from omicsieve.runtime.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEW = 12
_FILLS = {"target": ACCENT, "other": "white", "spouse": "#FDF0E6"}
_MEMBER_FILL = "#DDEDF7"
# Each line style, with the lowest bootstrap confidence that gets it.
_LINES: tuple[tuple[float, str, dict[str, Any]], ...] = (
    (0.8, "80% or more", {"linewidth": 1.9, "color": INK, "linestyle": "-"}),
    (0.5, "50% to 80%", {"linewidth": 1.0, "color": INK, "linestyle": "-"}),
    (0.0, "under 50%", {"linewidth": 1.0, "color": GREY, "linestyle": "--"}),
)


def box_labels(names: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """Each name on a few short lines, and the names that had to be cut, which are numbered."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    glyphs = get_font(findfont(FontProperties(family=["DejaVu Sans"]))).get_charmap()
    width, most = (18, 3) if len(names) <= _FEW else (18, 2) if len(names) <= 50 else (12, 2)
    labels, cut = {}, []
    for feature, name in names.items():
        text = "".join(c if c.isprintable() and ord(c) in glyphs else "?" for c in name)
        if not 0 < len(lines := textwrap.wrap(text, width)) <= most or text != name:
            cut.append(name)
            text = f"[{len(cut)}] {text}"
            if len(lines := textwrap.wrap(text, width)) > most:
                lines[most - 1 :] = [lines[most - 1] + "…"]
        labels[feature] = "\n".join(lines)
    return labels, cut


def figure_size(labels: Mapping[str, str]) -> tuple[float, float]:
    """In inches, with the legend. A small graph is narrow enough for a phone."""
    frame = _frame(_half_sizes(labels))
    return float(frame[0]), float(frame[1]) + 0.45


def _font_size(count: int) -> float:
    return 9 if count <= 20 else 8 if count <= 50 else 6.5


def _half_sizes(labels: Mapping[str, str]) -> Floats:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    points, measure = _font_size(len(labels)), text_to_path.get_text_width_height_descent
    font = FontProperties(family=["DejaVu Sans"], size=points)
    sizes = [
        (max(measure(line, font, ismath=False)[0] for line in lines), 1.2 * points * len(lines))
        for lines in (label.split("\n") for label in labels.values())
    ]
    return np.asarray((np.array(sizes) * [1.06, 1] + np.array([points, 0.6 * points])) / 144)


def _frame(halves: Floats) -> Floats:
    area = (2 * halves + 0.2).prod(axis=1).sum()
    width = 4.8 if len(halves) <= _FEW and area <= 6 else 9.0
    least = np.sqrt(len(halves)) * 1.2
    return np.array([width, min(max(least, 4.5 * area / width), 16.0)])


def draw_network(
    labels: Mapping[str, str], roles: Mapping[str, str], edges: pd.DataFrame, ax: Axes
) -> None:
    """The units of the axes are inches."""
    from matplotlib.lines import Line2D
    from matplotlib.patches import FancyBboxPatch

    number = {name: place for place, name in enumerate(labels)}
    pairs = [(number[a], number[b]) for a, b in zip(edges["source"], edges["target"], strict=True)]
    points, frame = _font_size(len(labels)), _frame(halves := _half_sizes(labels))
    centres = place_boxes(halves, np.array(pairs), frame)
    for (name, label), centre, half in zip(labels.items(), centres, halves, strict=True):
        role = roles[name]
        outline = {"other": GREY, "spouse": CONTRAST}.get(role, ACCENT)
        box = FancyBboxPatch(centre - half, 2 * half[0], 2 * half[1], "round,pad=0.01", zorder=3)
        box.set(facecolor=_FILLS.get(role, _MEMBER_FILL), edgecolor=outline, linewidth=0.7)
        ax.add_patch(box)
        text = ax.text(centre[0], centre[1], label, size=points, ha="center", va="center", zorder=4)
        text.set_color("white" if role == "target" else INK)
    shares = edges.reindex(columns=["confidence", "direction_confidence"])
    shares = shares.ffill(axis=1).fillna(0.5).to_numpy()
    for (a, b), kind, (joined, directed) in zip(pairs, edges["kind"], shares, strict=True):
        middle = bend(a, b, centres, halves, frame)
        path = [
            _box_border(centres[a], halves[a], middle),
            middle,
            _box_border(centres[b], halves[b], middle),
        ]
        looks = _look(directed if kind == BIDIRECTED else joined), _look(directed)
        _draw_edge(ax, path, kind, looks)
    ax.set(xlim=(0, frame[0]), ylim=(0, frame[1]), aspect="equal")
    ax.set_axis_off()
    if "confidence" in edges:
        handles = [Line2D([], [], **look) for *_, look in _LINES]
        texts = [text for _, text, _ in _LINES]
        legend(
            ax,
            handles,
            texts,
            ncols=3,
            title="Share of bootstraps",
            title_fontsize=8,
            alignment="left",
        )


def _look(share: float) -> dict[str, Any]:
    return next(look for least, _, look in _LINES if share >= least)


def _draw_edge(ax: Axes, path: list[Floats], kind: str, looks: Sequence[dict[str, Any]]) -> None:
    """`looks` are those of the two halves."""
    from matplotlib.patches import Circle, Polygon

    for end, has_head, look in zip(
        (0, 2), (kind == BIDIRECTED, kind != UNDIRECTED), looks, strict=True
    ):
        tip = path[end]
        back = (path[1] - tip) / (np.hypot(*(path[1] - tip)) or 1.0)
        if has_head:
            path[end], across = tip + 0.1 * back, 0.04 * np.array([-back[1], back[0]])
            corners = np.array([tip, path[end] + across, path[end] - across])
            ax.add_patch(Polygon(corners, color=look["color"], linewidth=0, zorder=5))
        elif kind == PARTLY_DIRECTED:
            centre = tuple(tip + 0.03 * back)
            ax.add_patch(Circle(centre, 0.03, facecolor="white", edgecolor=look["color"], zorder=5))
    parts = [path] if looks[0] is looks[1] else [path[:2], path[1:]]
    for part, look in zip(parts, looks, strict=False):
        ax.plot(*np.transpose(part), **look, solid_capstyle="butt", zorder=2)


def _box_border(centre: Floats, half: Floats, towards: Floats) -> Floats:
    """Where the line to another point leaves a box."""
    step = towards - centre
    return np.asarray(centre + step / max((np.abs(step) / (half + 0.025)).max(), 1.0))
