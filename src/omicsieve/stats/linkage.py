"""Linkage disequilibrium between nearby SNPs, counted on 64 samples at a time."""

import numpy as np

from omicsieve.runtime.arrays import Array, Bools, Floats, Ints
from omicsieve.runtime.kernels import kernel
from omicsieve.stats.columns import column_chunks


def r_squared(calls: Array, rows: Ints, window: int, least: float = 0.0) -> Floats:
    """Entry [j, d] is for SNPs j and j + d + 1: the squared correlation of their allele counts
    over the samples called at both. It is 0 where either is constant, and past the last SNP.
    It may also be 0 where it is below `least`."""
    planes = np.empty((calls.shape[1], (len(rows) + 63) // 64, 3), np.uint64)
    _pack(calls, rows, planes)
    r2 = np.zeros((calls.shape[1], window))
    _correlate(planes, 1 - least + 1e-9, r2)
    return r2


def find_tags(
    calls: Array, rows: Ints, order: Ints, chromosomes: Ints, window: int, least_r2: float
) -> tuple[Ints, Floats]:
    """For each SNP, the column of its tag and their r². A tag stands for itself.

    `order` lists the columns along the genome. SNPs with the most partners become tags first,
    and take those of their partners that have no tag yet.
    """
    along, reach = chromosomes[order], np.arange(1, window + 1)
    ends = along.searchsorted(along, "right")
    in_order = bool((np.diff(order) == 1).all())
    firsts, seconds, strengths = [np.empty(0, np.int64)], [np.empty(0, np.int64)], [np.empty(0)]
    for run in column_chunks(max(len(rows) // 8, window), len(order), 1 << 19):
        span = slice(run[0], run[-1] + 1 + window)
        part = calls[:, span].copy() if in_order else calls.take(order[span], axis=1)
        r2 = r_squared(part, rows, window, least_r2)[: len(run)]
        near, gap = np.divmod(np.flatnonzero(r2 >= least_r2 - 1e-12), window)
        together = run[near] + reach[gap] < ends[run[near]]
        near, gap = near[together], gap[together]
        firsts.append(order[run[near]])
        seconds.append(order[run[near] + reach[gap]])
        strengths.append(r2[near, gap])
    snps, partners = np.concatenate(firsts + seconds), np.concatenate(seconds + firsts)
    by_snp, degrees = np.argsort(snps, kind="stable"), np.bincount(snps, minlength=len(order))
    tags, r2, taken = np.arange(len(order)), np.ones(len(order)), np.zeros(len(order), np.bool_)
    _claim(
        order[np.argsort(-degrees[order], kind="stable")],
        np.concatenate(([0], np.cumsum(degrees))),
        partners[by_snp],
        np.concatenate(strengths * 2)[by_snp],
        taken,
        tags,
        r2,
    )
    return tags, r2


@kernel
def _claim(
    turns: Ints, starts: Ints, partners: Ints, links: Floats, taken: Bools, tags: Ints, r2: Floats
) -> None:
    for snp in turns:
        if not taken[snp]:
            taken[snp] = True
            for link in range(starts[snp], starts[snp + 1]):
                other = partners[link]
                if not taken[other]:
                    taken[other], tags[other], r2[other] = True, snp, links[link]


@kernel
def _pack(calls: Array, rows: Ints, planes: Array) -> None:
    """A bit per sample in three planes: called, at least one copy, two copies."""
    width = calls.shape[1]
    # Bytes are filled first, since the processor handles eight times as many of them at once.
    octets, words = np.empty(width, np.uint8), np.empty(width, np.uint64)
    for word in range(planes.shape[1]):
        for plane in range(3):
            words[:], copies = 0, np.int8(plane)
            for first in range(64 * word, min(64 * word + 64, len(rows)), 8):
                octets[:] = 0
                for i in range(first, min(first + 8, len(rows))):
                    cells, bit = calls[rows[i]], np.uint8(1 << i % 8)
                    for j in range(width):
                        octets[j] |= bit if cells[j] >= copies else np.uint8(0)
                for j in range(width):
                    words[j] |= np.uint64(octets[j]) << np.uint64(first % 64)
            for j in range(width):
                planes[j, word, plane] = words[j]


@kernel
def _ones(word: np.uint64) -> np.int64:
    """The compiler turns this into the processor's population count."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def _correlate(planes: Array, unexplained: float, r2: Floats) -> None:
    """Gives up on a pair once one SNP is sure to leave more than the share `unexplained` of the
    other's sum of squares: the residual sum of squares can only grow with further samples."""
    (width, window), words = r2.shape, planes.shape[1]
    allowed = np.empty(width)
    for j in range(width):
        count = some = both = np.int64(0)
        for word in range(words):
            count += _ones(planes[j, word, 0])
            some += _ones(planes[j, word, 1])
            both += _ones(planes[j, word, 2])
        allowed[j] = unexplained * (some + 3 * both - (some + both) ** 2 / max(float(count), 1.0))
    step = int(1.2 * unexplained * words) + 1
    for j in range(width):
        for k in range(j + 1, min(j + 1 + window, width)):
            count = x_some = x_both = y_some = y_both = xy = np.int64(0)
            check = min(step, words) - 1
            for word in range(words):
                m, a, b = planes[j, word, 0], planes[j, word, 1], planes[j, word, 2]
                n, c, d = planes[k, word, 0], planes[k, word, 1], planes[k, word, 2]
                count += _ones(m & n)
                x_some, x_both = x_some + _ones(a & n), x_both + _ones(b & n)
                y_some, y_both = y_some + _ones(c & m), y_both + _ones(d & m)
                xy += _ones(a & c) + _ones((a & d) | (b & c)) + 2 * _ones(b & d)
                if word < check:
                    continue
                x, y = x_some + x_both, y_some + y_both
                xx = float(count * (x + 2 * x_both) - x * x)
                yy = float(count * (y + 2 * y_both) - y * y)
                shared = float(count * xy - x * y) ** 2
                if xx * yy - shared > count * min(allowed[k] * xx, allowed[j] * yy):
                    break
                if word == words - 1 and shared > 0:
                    r2[j, k - j - 1] = shared / (xx * yy)
                check = min(check + step // 2 + 1, words - 1)
