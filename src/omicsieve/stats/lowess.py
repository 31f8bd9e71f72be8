"""Robust locally weighted regression (Cleveland 1979)."""

import numpy as np

from omicsieve.runtime.arrays import Floats, Ints
from omicsieve.runtime.kernels import summing_kernel

_ROBUST_PASSES = 3
# Lines are fitted this share of the range apart, and the curve is straight between them.
_KNOT_SPACING = 0.01


def lowess(x: Floats, y: Floats, span: float) -> tuple[Floats, Floats]:
    """The knots and heights of the curve. Each local line uses the share `span` of the points."""
    order = np.argsort(x)
    x, y = x[order], y[order]
    knots, neighbours = _knots(x), min(max(int(span * len(x) + 1e-7), 2), len(x))
    heights = _local_lines(x, y, np.ones(len(x)), knots, neighbours)
    for _ in range(_ROBUST_PASSES):
        misfit = np.abs(y - np.interp(x, x[knots], heights))
        limit = 6 * np.median(misfit)
        if limit <= 1e-7 * misfit.mean():
            break
        trust = (1 - _snapped(misfit / limit) ** 2) ** 2
        heights = _local_lines(x, y, trust, knots, neighbours)
    return x[knots], heights


def _snapped(shares: Floats) -> Floats:
    """Cleveland's program takes a distance within 0.001 of none or of the limit to be that."""
    return np.where(shares <= 0.001, 0, np.where(shares > 0.999, 1, shares))


def _knots(x: Floats) -> Ints:
    spacing, knots = _KNOT_SPACING * (x[-1] - x[0]), [0]
    while (here := x[knots[-1]]) < x[-1]:
        following, beyond = x.searchsorted([here, here + spacing], "right")
        knots.append(max(following, beyond - 1))
    return np.array(knots)


@summing_kernel
def _local_lines(x: Floats, y: Floats, trust: Floats, knots: Ints, neighbours: int) -> Floats:
    heights, left = np.empty(len(knots)), 0
    for k in range(len(knots)):
        here = x[knots[k]]
        while left + neighbours < len(x) and here - x[left] > x[left + neighbours] - here:
            left += 1
        right = left + neighbours
        reach = max(here - x[left], x[right - 1] - here, 1e-300)
        while right < len(x) and x[right] == here:
            right += 1
        near_x, near_y, near_trust = x[left:right], y[left:right], trust[left:right]
        total = sum_x = sum_y = sum_xx = sum_xy = 0.0
        for i in range(len(near_x)):
            offset = near_x[i] - here
            share = abs(offset) * (1 / reach)
            share = 0.0 if share <= 0.001 else (1.0 if share > 0.999 else share)
            weight = near_trust[i] * (1 - share * share * share) ** 3
            total += weight
            sum_x += weight * offset
            sum_y += weight * near_y[i]
            sum_xx += weight * offset * offset
            sum_xy += weight * offset * near_y[i]
        if total <= 0:
            heights[k] = y[knots[k]]
            continue
        centre, heights[k] = sum_x / total, sum_y / total
        spread = sum_xx / total - centre * centre
        if spread > (0.001 * (x[-1] - x[0])) ** 2:
            heights[k] -= centre * (sum_xy / total - centre * heights[k]) / spread
    return heights
