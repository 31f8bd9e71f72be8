"""SNP quality control, and the imputation of missing genotype calls."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from omicsieve.data.block import Storage
from omicsieve.data.factor import Factor
from omicsieve.data.genotypes import as_calls, autosomal
from omicsieve.data.training import Training
from omicsieve.runtime.arrays import Array, Bools, Ints
from omicsieve.stats.columns import row_blocks
from omicsieve.stats.genetics import GenotypeCounts, count_genotypes, hardy_weinberg_p
from omicsieve.steps.base import STEPS, FittedStep, Narrowed, Step, check_width, keep


class GenotypeStep(Step):
    takes = (Storage.CALLS, Storage.NUMBERS)


def genotype_counts(training: Training) -> GenotypeCounts:
    return count_genotypes(as_calls(training.storage), training.rows)


@STEPS.register
class SnpQuality(GenotypeStep):
    """Filters by call rate, minor allele frequency and the exact Hardy-Weinberg test.

    Mixed ancestry, inbreeding and true association all lower the number of heterozygotes. With
    `spare_mild_shortage`, a shortage therefore counts only where a SNP has under half of those
    that the cohort's typical SNP would lead one to expect.
    """

    name = "snp_quality"
    title = "SNP filters on call rate, allele frequency and Hardy-Weinberg equilibrium"
    source = "Wigginton JE, Cutler DJ, Abecasis GR (2005). Am J Hum Genet 76:887-893."

    call_rate: float = Field(0.95, ge=0, le=1)
    minor_frequency: float = Field(0.01, ge=0, le=0.5)
    hardy_weinberg: float = Field(1e-6, ge=0, le=0.05)
    spare_mild_shortage: bool = True

    def fit(self, training: Training) -> FittedStep:
        return keep(~np.any(list(self.failures(training).values()), axis=0))

    def failures(self, training: Training) -> dict[str, Bools]:
        """The SNPs that fail, each under the first filter that it fails."""
        counts = training.shared(genotype_counts)
        sparse = counts.called < self.call_rate * training.n_samples - 1e-9
        frequency = counts.minor_frequency
        rare = ~sparse & ((frequency < self.minor_frequency) | (frequency == 0))
        tested = ~sparse & ~rare & autosomal(training.features)
        return {
            "call rate": sparse,
            "allele frequency": rare,
            "Hardy-Weinberg": self._fails_hwe(self._hwe_counts(training), tested),
        }

    def _hwe_counts(self, training: Training) -> GenotypeCounts:
        return training.shared(genotype_counts)

    def _fails_hwe(self, counts: GenotypeCounts, tested: Bools) -> Bools:
        expected = counts.expected_heterozygotes
        ratio = counts.one / np.maximum(expected, 1e-9)
        # Within one standard error of equilibrium, the exact test cannot reach 0.05.
        suspect = tested & (expected > 0) & (counts.called * (ratio - 1) ** 2 > 1)
        if self.spare_mild_shortage and suspect.any():
            suspect &= (ratio > 1) | (ratio < 0.5 * min(float(np.median(ratio[tested])), 1.0))
        p_values = hardy_weinberg_p(*(column[suspect] for column in counts))
        suspect[suspect] = p_values < self.hardy_weinberg
        return suspect


@STEPS.register
class SnpQualityInControls(SnpQuality):
    """Tests Hardy-Weinberg equilibrium outside the positive class only."""

    name = "snp_quality_in_controls"
    title = "SNP filters on call rate, allele frequency and Hardy-Weinberg equilibrium in controls"
    outcomes = ("binary",)
    uses_outcome = True

    def _hwe_counts(self, training: Training) -> GenotypeCounts:
        return genotype_counts(training.take(np.flatnonzero(training.outcome.targets[:, 0] == 0)))


@dataclass(frozen=True)
class FilledCalls(FittedStep, kind="filled_calls"):
    replacements: Ints

    fills_gaps = True

    def apply(self, values: Array, batches: Factor | None) -> Array:
        check_width(values, self.replacements)
        calls, replacements = as_calls(values), self.replacements.astype(np.int8)
        for block in row_blocks(calls, 1 << 18):
            np.maximum(block, (block < 0) * replacements, out=block)
        return calls

    def narrow(self, columns: Ints | None) -> Narrowed:
        return (self if columns is None else FilledCalls(self.replacements[columns]),), columns


@STEPS.register
class FillCalls(GenotypeStep):
    """Imputes whole allele counts, so that a genotype still fits in one byte."""

    name = "fill_calls"
    title = "imputation of missing calls with the genotype nearest the training mean"

    def fit(self, training: Training) -> FilledCalls:
        return FilledCalls(np.rint(training.shared(genotype_counts).mean).astype(np.int64))
