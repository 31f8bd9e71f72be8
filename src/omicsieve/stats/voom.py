"""Log counts with precision weights from their mean-variance trend (Law et al. 2014)."""

from typing import NamedTuple

import numpy as np

from omicsieve.runtime.arrays import Array, Floats
from omicsieve.runtime.kernels import kernel
from omicsieve.stats.linear_models import Design, column_slices, fit_columns, residuals
from omicsieve.stats.lowess import lowess
from omicsieve.stats.tmm import tmm_factor

VOOM = "Law CW et al. (2014). Genome Biol 15:R29."

_SPAN = 0.5
_LOOKUP_CELLS = 4096


class Trend(NamedTuple):
    """Each gene's mean log2 count and root standard deviation, and the curve through them."""

    levels: Floats
    spreads: Floats
    knots: Floats
    heights: Floats


def library_sizes(counts: Array) -> Floats:
    """Totals, corrected by TMM against the sample whose upper quartile is the most typical.

    Genes with a missing count are left out, unless they are the most, so that all totals are over
    the same genes.
    """
    if (gaps := np.isnan(counts.sum(axis=0))).any():
        counts = np.nan_to_num(counts) if gaps.mean() > 0.5 else counts[:, ~gaps]
    totals = counts.sum(axis=1, dtype=np.float64)
    quartiles = np.array([_upper_quartile(row) for row in counts]) / totals
    if np.median(quartiles) > 0:
        typical = np.abs(quartiles - quartiles.mean()).argmin()
    else:
        typical = np.sqrt(counts).sum(axis=1).argmax()
    reference = counts[typical].astype(np.float64)
    factors = np.array(
        [tmm_factor(row.astype(np.float64), reference, log_levels=True) for row in counts]
    )
    return np.asarray(totals * factors / np.exp(np.log(factors).mean()))


def _upper_quartile(row: Array) -> float:
    """As np.quantile, which is several times slower because it partitions at two places."""
    place, part = divmod(0.75 * (len(row) - 1), 1)
    rest = np.partition(row, int(place))[int(place) :]
    return float(rest[0] + part * (float(rest[1:].min()) - float(rest[0])) if part else rest[0])


def log_counts_per_million(counts: Array, sizes: Floats) -> tuple[Floats, Floats]:
    """The values, and for each sample what turns them back into log2 counts."""
    depths = np.log2((sizes + 1) / 1e6)
    values = np.add(counts, 0.5, dtype=np.float64)
    np.log2(values, out=values)
    values -= depths[:, None]
    return values, depths


def precision_weights(values: Floats, depths: Floats, design: Design) -> tuple[Floats, Trend]:
    """The inverse of the variance that the trend gives for each value's fitted count."""
    spreads = fit_columns(values, design, np.empty((0, design.tested.shape[1]))).variances ** 0.25
    levels = values.mean(axis=0)
    gaps = np.isnan(levels) & ~np.isnan(spreads)
    levels[gaps] = np.nanmean(values[:, gaps], axis=0)
    levels += depths.mean()
    usable = spreads > 0
    weights = np.ones(values.shape)
    if usable.sum() < 2:
        return weights, Trend(levels, spreads, levels[:0], spreads[:0])
    knots, heights = lowess(levels[usable], spreads[usable], _SPAN)
    heights = np.maximum(heights, spreads[usable].min() / 2)
    for part in column_slices(values):
        fitted = values[:, part] - residuals(values[:, part], design) + depths[:, None]
        weights[:, part] = _weights(fitted, knots, heights)
    return weights, Trend(levels, spreads, knots, heights)


@kernel
def _weights(fitted: Floats, knots: Floats, heights: Floats) -> Floats:
    """np.interp(...) ** -4, with a table in place of its binary search."""
    low, high = knots[0], knots[-1]
    if high == low:
        return np.full(fitted.shape, heights[0] ** -4)
    slopes, scale = np.diff(heights) / np.diff(knots), _LOOKUP_CELLS / (high - low)
    starts, k = np.empty(_LOOKUP_CELLS + 1, np.int64), 0
    for cell in range(len(starts)):
        while k < len(slopes) - 1 and knots[k + 1] < low + cell / scale:
            k += 1
        starts[cell] = k
    weights = np.empty(fitted.shape)
    for i in range(fitted.shape[0]):
        for j in range(fitted.shape[1]):
            level = min(fitted[i, j], high) if fitted[i, j] > low else low
            k = starts[int((level - low) * scale)]
            while knots[k + 1] < level:
                k += 1
            weights[i, j] = 1 / (heights[k] + slopes[k] * (level - knots[k])) ** 4
    return weights
