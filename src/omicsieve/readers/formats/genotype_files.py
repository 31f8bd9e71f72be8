"""What the readers of PLINK and VCF files share."""

from omicsieve.errors import InputError
from omicsieve.readers.cells.source import Source
from omicsieve.readers.options import ReadOptions


def check_assay(source: Source, options: ReadOptions) -> None:
    if options.assay not in (None, "genotypes"):
        raise InputError(
            f"{source.name} holds genotypes, not {options.assay}. Leave --assay out, or name the "
            f"block that it is for: --assay NAME={options.assay}."
        )
