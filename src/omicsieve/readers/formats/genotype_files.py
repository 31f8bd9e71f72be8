"""What the readers of PLINK and VCF files share."""

from omicsieve.errors import InputError, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers.cells.source import Source


def check_assay(source: Source, options: ReadOptions) -> None:
    if options.assay not in (None, "genotypes"):
        raise InputError(
            f"{source.name} holds genotypes, not {options.assay}. Leave {option('assay')} out, or "
            f"name the block that it is for: {option('assay', f'NAME={options.assay}')}.",
            about="assay",
        )
