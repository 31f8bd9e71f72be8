"""Genotypes: allele counts of SNPs, judged beside ancestry.

Every command imports every assay, so what only genotypes need is imported when it is used.
"""

from omicsieve.assays.base import ASSAYS, Assay, Findings, FittedBlock


@ASSAYS.register
class Genotypes(Assay):
    name = "genotypes"
    title = "genotypes"
    steps = ("snp_quality", "tag_snps", "fill_calls")
    testing_steps = ("snp_quality", "fill_calls")
    difference = "difference in allele count"
    shares_variance = False
    covariate_steps = ("ancestry_snps", "ancestry")

    def findings(self, block: FittedBlock) -> Findings:
        from omicsieve.assays.genotypes.section import genotypes_section
        from omicsieve.assays.genotypes.summary import summarise_genotypes

        summary = summarise_genotypes(block)
        return Findings(genotypes_section(summary, block.suffix), summary.warnings)
