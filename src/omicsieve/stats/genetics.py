"""Statistics of allele counts: int8 matrices of 0, 1, 2 or MISSING, with samples in rows."""

from typing import NamedTuple

import numpy as np
import scipy

from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.kernels import kernel
from omicsieve.stats.columns import column_chunks, project
from omicsieve.stats.feature_tests import FeatureTest

MISSING = -127

# Rows whose tallies fit in a byte.
_BYTE_ROWS = 255


class GenotypeCounts(NamedTuple):
    """For each SNP, the samples with no, one and two copies of the counted allele."""

    none: Ints
    one: Ints
    two: Ints

    @property
    def called(self) -> Ints:
        return np.asarray(self.none + self.one + self.two)

    @property
    def mean(self) -> Floats:
        return np.asarray((self.one + 2 * self.two) / np.maximum(self.called, 1))

    @property
    def minor_frequency(self) -> Floats:
        minor = self.one + 2 * np.minimum(self.none, self.two)
        return np.asarray(minor / np.maximum(2 * self.called, 1))

    @property
    def expected_heterozygotes(self) -> Floats:
        return np.asarray(self.called * self.mean * (1 - self.mean / 2))


def count_genotypes(calls: Array, rows: Ints) -> GenotypeCounts:
    counts = np.zeros((3, calls.shape[1]), np.int64)
    for start in range(0, len(rows), _BYTE_ROWS):
        tallies = np.zeros(counts.shape, np.uint8)
        _tally(calls, rows[start : start + _BYTE_ROWS], *tallies)
        counts += tallies
    return GenotypeCounts(*counts)


@kernel
def _tally(calls: Array, rows: Ints, none: Array, one: Array, two: Array) -> None:
    for row in rows:
        cells = calls[row]
        for j in range(len(cells)):
            none[j] += cells[j] == 0
            one[j] += cells[j] == 1
            two[j] += cells[j] == 2


@kernel
def hardy_weinberg_p(none: Ints, one: Ints, two: Ints) -> Floats:
    """The exact test (Wigginton, Cutler and Abecasis 2005): given the allele counts, the chance
    of a number of heterozygotes that is no likelier than the one observed."""
    p_values = np.empty(len(one))
    for j in range(len(one)):
        # Likelihoods are relative to the observed one, and are followed until they vanish.
        total = tail = 1.0
        for step in (-1, 1):
            a, h, b, likelihood = float(none[j]), float(one[j]), float(two[j]), 1.0
            while 1e-18 < likelihood < 1e300:
                if step < 0:
                    likelihood *= h * (h - 1) / (4 * (a + 1) * (b + 1))
                else:
                    likelihood *= 4 * a * b / ((h + 1) * (h + 2))
                a, h, b = a - step, h + 2 * step, b - step
                total += likelihood
                tail += likelihood if likelihood <= 1 + 1e-9 else 0.0
        p_values[j] = tail / total
    return p_values


def trend_test(values: Array, rows: Ints, contrasts: Floats, nuisance: Floats) -> FeatureTest:
    """The Cochran-Armitage statistic N r², for values without gaps.

    `contrasts` and `nuisance` are orthonormal, centred rows. r is then the partial correlation,
    and N is less by one for each nuisance row.
    """
    if len(contrasts) == 0:
        return FeatureTest(np.zeros(values.shape[1]), 1, np.inf)
    squares, products = project(values, rows, np.concatenate((contrasts, nuisance)))
    return _trend(squares, products, len(contrasts), len(rows), 1.0)


def trend_test_of_called(calls: Array, contrasts: Floats, nuisance: Floats) -> FeatureTest:
    """`trend_test` over the samples that are called at each SNP."""
    rows, tested = np.arange(len(calls)), len(contrasts)
    if tested == 0:
        return trend_test(calls, rows, contrasts, nuisance)
    counts, basis = count_genotypes(calls, rows), np.concatenate((contrasts, nuisance))
    mean, called = counts.mean, counts.called
    products, spread = np.empty((len(basis), len(mean))), np.empty((tested, len(mean)))
    with_squares = np.concatenate((basis, contrasts**2 - 1 / len(rows)))
    for columns in column_chunks(*calls.shape):
        part = slice(columns[0], columns[-1] + 1)
        lost = project((calls[:, part] < 0).view(np.int8), rows, with_squares)[1]
        # A gap that holds the SNP's mean adds nothing to a centred product.
        products[:, part] = project(np.maximum(calls[:, part], 0), rows, basis)[1]
        products[:, part] += mean[part] * lost[: len(basis)]
        spread[:, part] = called[part] / len(rows) - lost[len(basis) :]
        spread[:, part] -= lost[:tested] ** 2 / np.maximum(called[part], 1)
    squares = counts.one + 4 * counts.two - called * mean**2
    return _trend(squares, products, tested, called, spread)


def _trend(
    squares: Floats, products: Floats, tested: int, n: int | Ints, spread: float | Floats
) -> FeatureTest:
    """`spread` is each contrast's sum of squares over the `n` samples that count."""
    left = squares - (products[tested:] ** 2).sum(axis=0)
    explained = (products[:tested] ** 2 / np.maximum(spread, 1e-9)).sum(axis=0)
    share = np.divide(
        explained, left, out=np.zeros(len(left)), where=left > 1e-9 * squares + 1e-300
    )
    samples = np.maximum(n - (len(products) - tested), 0)
    return FeatureTest(samples * np.minimum(share, 1) / tested, tested, np.inf)


def inflation(statistics: Floats, df: int) -> float:
    """The genomic inflation factor of chi-squared statistics that were divided by `df`."""
    return float(np.median(statistics) * df / scipy.special.chdtri(df, 0.5))
