"""Differences between batches, and effects within them."""

import numpy as np

from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.stats.columns import summarise

# A feature disagrees across batches once one batch's effect is this many standard errors above
# that of the others.
_DISAGREEMENT = 2.5


def centre_batches(values: Array, codes: Ints) -> Floats:
    """Move every batch to the overall mean, in place. Returns how far each code lay from it."""
    sizes = np.bincount(codes)
    offsets = np.zeros((len(sizes), values.shape[1]))
    for code in np.flatnonzero(sizes):
        offsets[code] = summarise(values, np.flatnonzero(codes == code)).mean
    offsets[sizes > 0] -= sizes @ offsets / len(codes)
    for row, code in zip(values, codes, strict=True):
        row -= offsets[code]
    return offsets


def _membership(codes: Ints) -> Floats:
    """A row of indicators for each batch that occurs."""
    return np.asarray(np.unique(codes)[:, None] == codes, np.float64)


def within_batches(values: Floats, codes: Ints) -> Floats:
    members = _membership(codes)
    return np.asarray(values - members.T @ (members @ values / members.sum(axis=1)[:, None]))


def within_slopes(values: Floats, targets: Floats, codes: Ints) -> Floats:
    """Of each column on the targets, from differences within batches: targets by columns."""
    return np.asarray(np.linalg.lstsq(within_batches(targets, codes), values, rcond=1e-9)[0])


def batch_effects(values: Floats, targets: Floats, codes: Ints) -> Floats:
    """Each batch's offset beyond what its mix of outcomes explains, times the root of its share
    of the samples. For weights w, the squared length of `effects @ w` is the variance that
    batches add to a score."""
    members = _membership(codes)
    sizes = members.sum(axis=1)[:, None]
    rest = values - targets @ within_slopes(values, targets, codes)
    return np.asarray((members @ rest / sizes - rest.mean(axis=0)) * np.sqrt(sizes / len(codes)))


def agreement(values: Floats, targets: Floats, codes: Ints) -> Floats:
    """For each column, 1 unless a single batch clearly carries its association with the targets.
    Then it is the square of the share of its effect that the other batches show."""
    members, targets = _membership(codes), within_batches(targets, codes)
    centred = within_batches(values, codes)
    spreads = np.sqrt(members @ centred**2 / members.sum(axis=1)[:, None])
    scores = centred / (members.T @ spreads + 1e-9)
    total = targets.T @ scores
    length = np.linalg.norm(total, axis=0) + 1e-300
    along = targets @ (total / length)
    own, information = members @ (along * scores), members @ along**2 + 1e-9
    whole = information.sum(axis=0)
    rest = np.maximum(whole - information, 1e-9)
    others = (length - own) / rest
    excess = (own / information - others) / np.sqrt(1 / information + 1 / rest)
    shares = np.where(excess > _DISAGREEMENT, np.clip(others * whole / length, 0, 1), 1)
    return np.asarray(shares.min(axis=0) ** 2)
