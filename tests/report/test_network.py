"""In a drawn graph, no label is hidden, cut off or ambiguous."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from omicsieve.document.style import GREY, INK, styled
from omicsieve.report.figures.network import box_labels, draw_network, figure_size


def test_an_arrow_head_is_drawn_by_the_support_of_its_direction():
    labels, _ = box_labels({"a": "a", "b": "b"})
    edges = pd.DataFrame({"source": ["a"], "target": ["b"], "kind": "directed", "confidence": 0.9})

    def drawn(support):
        ax = Figure().add_subplot()
        data = edges.assign(direction_confidence=support)
        draw_network(labels, dict.fromkeys(labels, "other"), data, ax)
        return [line.get_linestyle() for line in ax.lines], to_hex(ax.patches[-1].get_facecolor())

    assert drawn(0.08) == (["-", "--"], GREY.lower())
    assert drawn(0.85) == (["-"], INK.lower())


NAMES = ["G{}", "Phosphatidylcholine diacyl C{}:4 in fasting plasma (µmol/L)", "WWWWWWWWWWWWWWW{}"]


@pytest.mark.parametrize("name", NAMES, ids=["short", "long", "wide"])
@pytest.mark.parametrize(
    "graph",
    [nx.path_graph(2), nx.star_graph(11), nx.barabasi_albert_graph(50, 1, 0)],
    ids=["pair", "star", "tree"],
)
def test_boxes_hold_their_labels_and_stay_apart(graph, name):
    labels, cut = box_labels({node: name.format(node) for node in graph})
    assert len(set(labels.values())) == len(graph)
    assert len(cut) == len(graph) * ("plasma" in name)
    edges = pd.DataFrame(graph.edges, columns=["source", "target"]).assign(kind="directed")
    with styled():
        figure = Figure(figure_size(labels), layout="constrained")
        ax = figure.add_subplot()
        draw_network(labels, dict.fromkeys(graph, "other"), edges.assign(confidence=1.0), ax)
        figure.draw_without_rendering()
    boxes = [patch.get_window_extent() for patch in ax.patches[: len(graph)]]
    for text, box in zip(ax.texts, boxes, strict=True):
        assert all(box.contains(*corner) for corner in text.get_window_extent().corners())
        assert all(figure.bbox.contains(*corner) for corner in box.corners())
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    paths = (ax.transData.transform(line.get_xydata()) for line in ax.lines)
    lines = [np.linspace(path[:-1], path[1:], 50).reshape(-1, 2) for path in paths]
    covered = sum(any(box.count_contains(line) for box in boxes) for line in lines)
    assert covered <= len(lines) // 20
