"""From allele counts to imputed tag SNPs, and to ancestry components."""

from omicsieve.steps.genotypes import ancestry, calls, tags

__all__ = ["ancestry", "calls", "tags"]
