"""From allele counts to tag SNPs without gaps, and to ancestry components."""

from omicsieve.steps.genotypes import ancestry, calls, tags

__all__ = ["ancestry", "calls", "tags"]
