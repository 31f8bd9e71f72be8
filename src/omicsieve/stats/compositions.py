"""Tables in which only the ratios within a sample mean anything, and zero means "too rare"."""

import numpy as np

from omicsieve.runtime.arrays import Floats

_ROUNDS = 3


def log_ratios(amounts: Floats) -> tuple[Floats, Floats]:
    """log2 of each part relative to its sample's typical part, and each sample's log2 limit of
    detection on that scale. Every sample must hold something.

    A sample's scale is the median ratio of its detected parts to their usual amounts, so a bloom
    of a few parts does not make the others seem to fall. The median limit is added before the
    logarithm: zeros then have one value in all samples, whatever their depth or scale.
    """
    logs = np.log2(np.where(amounts > 0, amounts, np.nan))
    scales = np.log2(np.nansum(amounts, axis=1))
    shares = (amounts > 0).mean(axis=0)
    # Parts near the limit are seen only when they are high, so the common ones set the scale.
    common = logs[:, shares >= min(0.5, np.sort(shares)[-min(20, len(shares))]) - 1e-9]
    common = common[:, ~np.isnan(common).all(axis=0)]
    has_any = ~np.isnan(common).all(axis=1)
    totals = scales.copy()
    for _ in range(_ROUNDS):
        usual = np.nanmean(common - scales[:, None], axis=0)
        scales[has_any] = np.nanmedian(common[has_any] - usual, axis=1)
    scales += np.median(totals - scales)
    limits = np.nanmin(logs, axis=1) - scales
    return np.log2(amounts / 2 ** scales[:, None] + 2 ** np.median(limits)), limits
