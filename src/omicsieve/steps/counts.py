"""Sequencing read counts: the low-count filter, TMM and log-CPM."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from omicsieve.data.factor import Factor
from omicsieve.data.features import Features
from omicsieve.data.training import Training
from omicsieve.errors import InputError, option
from omicsieve.runtime.arrays import Array, Floats, Ints
from omicsieve.runtime.kernels import summing_kernel
from omicsieve.stats.tmm import tmm_factor
from omicsieve.steps.base import STEPS, FittedStep, Narrowed, Pick, Step, check_width, keep


@STEPS.register
class DropLowCounts(Step):
    """Keeps a gene that has `count` reads, scaled to the median library, in at least `share` of
    the training samples and in two at least. Library sizes are not needed to apply it."""

    name = "drop_low_counts"
    title = "removal of genes with low counts"
    source = "Chen Y, Lun ATL, Smyth GK (2016). F1000Res 5:1438."

    count: NonNegativeFloat = 10
    share: float = Field(0.1, ge=0, le=1)

    def fit(self, training: Training) -> FittedStep:
        sizes = _library_sizes(training)
        least = np.maximum(self.count * sizes / np.median(sizes[sizes > 0]), 1e-9)
        enough = _samples_at_least(training.storage, training.rows, least)
        wanted = enough >= max(self.share * training.n_samples, 2)
        if not wanted.any():
            raise InputError(
                f"No feature has {self.count:g} reads in enough samples to pass the low-count "
                "filter. If the values are not read counts, say what they are with "
                f"{option('assay')}.",
                about="assay",
            )
        return keep(wanted)


@dataclass(frozen=True)
class LogCountsPerMillion(FittedStep, kind="log_cpm"):
    """`reference` is the average training sample: its mean share of reads for each gene, times
    the mean library size. A sample without reads has no values afterwards. `listed` are the
    genes to return, if not all."""

    reference: Floats
    prior: PositiveFloat
    tmm: bool
    listed: Ints | None = None

    def apply(self, values: Array, batches: Factor | None) -> Array:
        check_width(values, self.reference)
        usual = self.reference.sum()
        for row in values:
            log_cpm(row, self._library_size(row, usual), usual, self.prior)
        return values if self.listed is None else Pick(self.listed).apply(values, None)

    def features(self, inputs: Features) -> Features:
        return inputs if self.listed is None else inputs.take(self.listed)

    def for_ratios(self) -> tuple[FittedStep, ...]:
        logs = LogCounts(float(self.reference.sum()), self.prior)
        return (logs,) if self.listed is None else (logs, Pick(self.listed))

    def _library_size(self, row: Array, usual: float) -> float:
        """Genes without a value are taken to have their usual share of the reads."""
        counts, reference = np.maximum(row, 0, out=row).astype(np.float64), self.reference
        size, part = counts.sum(), usual
        if np.isnan(size):
            known = ~np.isnan(counts)
            counts, reference = counts[known], reference[known]
            size, part = counts.sum(), reference.sum()
        if not (size > 0 and part > 0):
            return np.nan
        return float(size * usual / part * (tmm_factor(counts, reference) if self.tmm else 1))


@dataclass(frozen=True)
class LogCounts(FittedStep, kind="log_counts"):
    """log2 counts per million, of counts that are already scaled to a library of `size` reads."""

    size: PositiveFloat
    prior: PositiveFloat

    def apply(self, values: Array, batches: Factor | None) -> Array:
        log_cpm(np.maximum(values, 0, out=values), self.size, self.size, self.prior)
        return values

    def narrow(self, columns: Ints | None) -> Narrowed:
        return (self,), columns


def log_cpm(counts: Array, size: float, usual_size: float, prior: float) -> None:
    """In place. The prior count grows with the library, so a zero count has one value in all."""
    share = prior / usual_size
    counts *= 1e6 / (size * (1 + 2 * share))
    counts += 1e6 * share / (1 + 2 * share)
    np.log2(counts, out=counts)


@STEPS.register
class LogCpm(Step):
    """log2 counts per million reads, after adding `prior` reads to an average library."""

    name = "log_cpm"
    title = "log2 counts per million"
    source = "Law CW et al. (2014). Genome Biol 15:R29."
    needs_whole_sample = removes_level = True
    trims: ClassVar[bool] = False

    prior: PositiveFloat = 2

    def fit(self, training: Training) -> LogCountsPerMillion:
        unlisted = training.features.unlisted
        if unlisted.all():
            raise InputError(
                f"No gene that {option('keep')} lists has enough reads to pass the low-count "
                "filter. List more genes, or lower the count of 'drop_low_counts' in a protocol "
                "file.",
                about="keep",
            )
        listed = np.flatnonzero(~unlisted) if unlisted.any() else None
        return LogCountsPerMillion(_average_sample(training), self.prior, self.trims, listed)


@STEPS.register
class Tmm(LogCpm):
    """As `log_cpm`, with each library size corrected by the trimmed mean of M values against the
    average training sample."""

    name = "tmm"
    title = "log2 counts per million with TMM library sizes"
    source = "Robinson MD, Oshlack A (2010). Genome Biol 11:R25."
    trims = True


def _library_sizes(training: Training) -> Floats:
    sizes, negatives = _row_sums(training.storage, training.rows)
    if negatives or not sizes.any():
        raise InputError(
            f"The data holds {'negative values' if negatives else 'no reads'}, so it cannot be "
            "treated as read counts. Give raw counts, or say what the values are with "
            f"{option('assay')}.",
            about="assay",
        )
    return sizes


def _average_sample(training: Training) -> Floats:
    sizes = _library_sizes(training)
    rows, sizes = training.rows[sizes > 0], sizes[sizes > 0]
    return _weighted_means(training.storage, rows, sizes.mean() / sizes)


@summing_kernel
def _row_sums(values: Array, rows: Ints) -> tuple[Floats, int]:
    sums, negatives = np.empty(len(rows)), 0
    for i in range(len(rows)):
        row, total = values[rows[i]], 0.0
        for j in range(len(row)):
            total += row[j] if row[j] > 0 else 0.0
            negatives += row[j] < 0
        sums[i] = total
    return sums, negatives


@summing_kernel
def _samples_at_least(values: Array, rows: Ints, least: Floats) -> Floats:
    times = np.zeros(values.shape[1])
    for i in range(len(rows)):
        row, bar = values[rows[i]], least[i]
        for j in range(len(row)):
            times[j] += row[j] >= bar
    return times


@summing_kernel
def _weighted_means(values: Array, rows: Ints, gains: Floats) -> Floats:
    sums, known = np.zeros(values.shape[1]), np.full(values.shape[1], 1e-300)
    for i in range(len(rows)):
        row, gain = values[rows[i]], gains[i]
        for j in range(len(row)):
            sums[j] += gain * row[j] if row[j] == row[j] else 0.0
            known[j] += row[j] == row[j]
    sums /= known
    return sums
