"""The report's section on genotypes."""

from omicsieve.assays.genotypes.figures import (
    draw_frequencies,
    draw_manhattan,
    draw_quantiles,
    quantiles,
)
from omicsieve.assays.genotypes.summary import BlockGenotypes
from omicsieve.document.page import Bullets, Figure, Item, Section, Table


def genotypes_section(block: BlockGenotypes, suffix: str) -> Section:
    return Section("The SNPs", [Bullets([*block.notes, *block.warnings]), *_scan(block, suffix)])


def _scan(block: BlockGenotypes, suffix: str) -> list[Item]:
    observed = {f"unadjusted, λ = {block.inflation:.2f}": block.snps["log10_p"]}
    test = "trend test"
    if block.adjusted_inflation is not None:
        observed[f"adjusted, λ = {block.adjusted_inflation:.2f}"] = block.snps["log10_p_adjusted"]
        test = "trend test given the covariates"
    items: list[Item] = [
        Figure(
            f"manhattan{suffix}",
            "Manhattan plot",
            f"Each SNP's {test}, on all samples. The dashed line is p = 5e-8. A true association "
            "usually lifts its neighbours too. The figure's CSV file lists every SNP with its tag.",
            block.snps,
            draw_manhattan,
        ),
        Figure(
            f"qq{suffix}",
            "QQ plot",
            "Most SNPs should lie on the line, with an inflation factor λ near 1. A rise from the "
            "very start points to ancestry, kinship or batch, not to many true associations.",
            quantiles(observed),
            draw_quantiles,
        ),
    ]
    if len(block.markers) == 0:
        return items
    frequencies = Figure(
        f"allele_frequencies{suffix}",
        "The panel's alleles by outcome",
        "Among the samples that were called, and not adjusted for ancestry. These samples chose "
        "the SNPs, so the gaps look wider than they will in new ones.",
        block.frequencies,
        draw_frequencies,
        (4.6, 1.1 + 0.2 * len(block.frequencies) + 0.09 * block.frequencies.shape[1]),
    )
    caption = (
        f"The panel's SNPs, with the p-value of the {test}. The first allele is the counted one, "
        "to which directions refer. The data cannot tell a tag from the SNPs that it stands for."
    )
    return [*items, frequencies, Table(block.markers, caption)]
