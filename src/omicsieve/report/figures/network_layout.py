"""Where the boxes of a graph go, so that they cover neither each other nor an edge."""

import numpy as np

from omicsieve.runtime.arrays import Bools, Floats, Ints

# In inches: the room for an arrow between joined boxes, and that between a box and anything else.
_ARROW_ROOM, _CLEARANCE = 0.24, 0.05
_ROUNDS, _PLACES_TRIED = 40, 80


def place_boxes(halves: Floats, pairs: Ints, frame: Floats) -> Floats:
    """The centres of boxes with these half widths and heights, of which `pairs` are joined."""
    low, high = halves + _CLEARANCE, frame - halves - _CLEARANCE
    wanted = low + _kamada_kawai(len(halves), pairs) * (high - low)
    centres, rng = wanted.copy(), np.random.default_rng(0)
    for turn in range(_ROUNDS):
        overlapping = 0
        for box in range(len(halves)):
            if _overlap_cost(box, centres[[box]], centres, halves, pairs)[0]:
                overlapping += 1
                steps = rng.normal(size=(_PLACES_TRIED, 2)) * rng.random((_PLACES_TRIED, 1))
                steps[0] = 0
                places = np.clip(centres[box] + steps * (0.5 + turn / 12), low[box], high[box])
                displacement = np.hypot(*(places - wanted[box]).T)
                cost = _overlap_cost(box, places, centres, halves, pairs)
                cost += displacement / (1 + turn / 4)
                # A box moves even if it still overlaps, to escape a local minimum.
                cost[0] += turn / _ROUNDS
                centres[box] = places[cost.argmin()]
        if not overlapping:
            break
    return np.asarray(centres)


def bend(a: int, b: int, centres: Floats, halves: Floats, frame: Floats) -> Floats:
    """A point between two boxes, as near the straight line as the boxes in the way allow."""
    step, others = centres[b] - centres[a], np.delete(np.arange(len(centres)), [a, b])
    along, across = np.reshape(np.meshgrid(np.linspace(0.1, 0.9, 17), np.arange(-15, 16)), (2, -1))
    normal = np.array([-step[1], step[0]]) / (np.hypot(*step) or 1.0)
    points = centres[a] + np.outer(along, step) + np.outer(0.08 * across, normal)
    points = np.clip(points, 0, frame)[:, None]
    boxes = centres[others], halves[others] + _CLEARANCE / 2
    covered = (
        _intersects(centres[a], points, *boxes) | _intersects(points, centres[b], *boxes)
    ).sum(axis=1)
    gaps = (np.abs(points - centres[[a, b]]) - halves[[a, b]]).max(axis=2).min(axis=1)
    cramped = gaps < np.where(across, _ARROW_ROOM, _CLEARANCE) / 2
    cost = 1000 * cramped + 100 * covered + np.abs(across) - np.minimum(gaps, 0.9)
    return np.asarray(points[cost.argmin(), 0])


def _kamada_kawai(count: int, pairs: Ints) -> Floats:
    """Kamada and Kawai's layout in the unit square, with its longer axis across."""
    import networkx

    graph = networkx.empty_graph(count)
    graph.add_edges_from(pairs.tolist())
    steps = networkx.floyd_warshall_numpy(graph)
    # The root keeps long chains from squeezing the rest. Separate parts lie a few steps apart.
    lengths = np.where(np.isfinite(steps), steps, steps[np.isfinite(steps)].max() * 0.4 + 2) ** 0.8
    placed = networkx.kamada_kawai_layout(graph, {a: dict(enumerate(lengths[a])) for a in graph})
    points = np.array([placed[node] for node in range(count)])
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    spans = np.ptp(points, axis=0)
    spans = np.maximum(spans, 0.3 * spans.max() + 1e-9)
    unit = 0.5 + (points - (points.max(axis=0) + points.min(axis=0)) / 2) / spans
    # Going part of the way to evenly spaced ranks opens crowds and closes gaps.
    ranks, share = points.argsort(axis=0).argsort(axis=0) / (count - 1), min(count / 60, 0.6)
    return np.asarray((1 - share) * unit + share * ranks)


def _overlap_cost(box: int, places: Floats, centres: Floats, halves: Floats, pairs: Ints) -> Floats:
    """For each place of one box, a weighted count of what would be covered."""
    own, others = (pairs == box).any(axis=1), np.delete(np.arange(len(centres)), box)
    joined, here, padded = pairs[own].sum(axis=1) - box, places[:, None], halves + _CLEARANCE
    gaps = (np.abs(here - centres) - halves - halves[box]).max(axis=2)
    hidden = _intersects(centres[pairs[~own, 0]], centres[pairs[~own, 1]], here, padded[box])
    passed = _intersects(here[:, None], centres[joined, None], centres[others], padded[others])
    return np.asarray(
        10.0 * (gaps[:, others] < 2 * _CLEARANCE).sum(axis=1)
        + 2 * (gaps[:, joined] < _ARROW_ROOM).sum(axis=1)
        + hidden.sum(axis=1)
        + (passed & (joined[:, None] != others)).sum(axis=(1, 2))
    )


def _intersects(start: Floats, end: Floats, centre: Floats, half: Floats) -> Bools:
    """Whether a line meets a box: neither axis separates them, nor does the line's normal."""
    reach, offset = (end - start) / 2, centre - (end + start) / 2
    (x, y), (dx, dy), (wide, tall) = (np.moveaxis(part, -1, 0) for part in (offset, reach, half))
    beside = np.abs(x * dy - y * dx) > wide * np.abs(dy) + tall * np.abs(dx)
    return np.asarray((np.abs(x) < wide + np.abs(dx)) & (np.abs(y) < tall + np.abs(dy)) & ~beside)
