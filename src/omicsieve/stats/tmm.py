"""The trimmed mean of M values (Robinson and Oshlack 2010)."""

import numpy as np

from omicsieve.runtime.arrays import Floats
from omicsieve.runtime.kernels import kernel, summing_kernel

_RATIO_TRIM, _LEVEL_TRIM = 0.3, 0.05


def tmm_factor(counts: Floats, reference: Floats, log_levels: bool = False) -> float:
    """What a sample's library size must be multiplied by to compare with the reference's.

    Only the order of the genes' levels matters, so a product serves for the published sum of logs.
    `log_levels` takes that sum, whose rounding settles ties as in edgeR. It matters to 1 in 10,000.
    """
    size, reference_size = counts.sum(), reference.sum()
    own, other = _shared_shares(counts, reference, size, reference_size)
    if len(own) == 0:
        return 1.0
    ratios = np.log2(own / other)
    levels = np.log2(own) + np.log2(other) if log_levels else own * other
    bounds = *_untrimmed(ratios, _RATIO_TRIM), *_untrimmed(levels, _LEVEL_TRIM)
    return float(2 ** _weighted_mean(ratios, levels, own, other, size, reference_size, *bounds))


def _untrimmed(values: Floats, trim: float) -> tuple[float, float]:
    """The least and greatest value kept. Tied values stay or go together, by their mean rank."""
    # NumPy vectorises a partition at one place, but not at two.
    cut = int(len(values) * trim)
    rest = np.partition(values, cut)[cut:]
    low = rest[0]
    rest.partition(-1 - cut)
    return _settle_ties(values, low, rest[-1 - cut], cut)


@kernel
def _settle_ties(values: Floats, low: float, high: float, cut: int) -> tuple[float, float]:
    below = above = 0
    for j in range(len(values)):
        below += int(values[j] < low) + int(values[j] <= low)
        above += int(values[j] > high) + int(values[j] >= high)
    return (
        low if below > 2 * cut else np.nextafter(low, np.inf),
        high if above > 2 * cut else np.nextafter(high, -np.inf),
    )


@kernel
def _shared_shares(
    counts: Floats, reference: Floats, size: float, reference_size: float
) -> tuple[Floats, Floats]:
    """Each library's share of reads in the genes that both have."""
    own, other, found = np.empty(len(counts)), np.empty(len(counts)), 0
    for j in range(len(counts)):
        own[found], other[found] = counts[j], reference[j]
        found += (counts[j] > 0) & (reference[j] > 0)
    for j in range(found):
        own[j] /= size
        other[j] /= reference_size
    return own[:found], other[:found]


@summing_kernel
def _weighted_mean(
    ratios: Floats,
    levels: Floats,
    own: Floats,
    other: Floats,
    size: float,
    reference_size: float,
    low: float,
    high: float,
    low_level: float,
    high_level: float,
) -> float:
    """Weights are inverse binomial variances."""
    total = weights = 0.0
    for j in range(len(ratios)):
        inside = (low <= ratios[j]) & (ratios[j] <= high)
        inside &= (low_level <= levels[j]) & (levels[j] <= high_level)
        reads, reference_reads = own[j] * size, other[j] * reference_size
        spread = (1 - own[j]) * reference_reads + (1 - other[j]) * reads
        weight = inside * reads * reference_reads / (spread + 1e-300)
        total += weight * ratios[j]
        weights += weight
    return total / weights if 0 < weights < np.inf else 0.0
