"""PLINK 1 genotypes: a bed file with its bim and fam. The counted allele is A1."""

from pathlib import Path

import numpy as np
import pandas as pd

from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.data.genotypes import GenotypeBlock, snp_features
from omicsieve.errors import InputError, listing
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.bytes.text import explained_read_errors
from omicsieve.readers.cells import names
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.genotype_files import check_assay
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Array, Objects
from omicsieve.stats.genetics import MISSING

_SNP_MAJOR = b"\x6c\x1b\x01"
_COLUMNS = 6
# Not a power of two: rows that far apart evict one another from the cache when transposed.
_SNPS_AT_ONCE = 1000


def _claims(source: Source, options: ReadOptions) -> bool:
    return source.suffix in (".bed", ".bim", ".fam", ".pgen", ".ped")


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    check_assay(source, options)
    if source.suffix in (".pgen", ".ped"):
        raise InputError(f"omicsieve does not read {source.suffix}. Convert it: plink --make-bed.")
    bed, bim, fam = (_companion(source, suffix) for suffix in (".bed", ".bim", ".fam"))
    with explained_read_errors(bed), bed.open("rb") as file:
        if file.read(3) != _SNP_MAJOR:
            raise InputError(
                f"{bed} is not a PLINK 1 file of genotypes. Write it again with plink --make-bed."
            )
    chromosomes, snps, _, positions, first, second = _columns(bim)
    families, people, _, _, sexes, phenotypes = _columns(fam)
    n, p = len(people), len(snps)
    limits.check_shape(source.name, n, p)
    if (size := bed.stat().st_size) != (expected := 3 + p * ((n + 3) // 4)):
        raise InputError(
            f"{bed} has {size:,} bytes, but {n:,} samples and {p:,} SNPs take {expected:,}. It is "
            "cut short, or its bim or fam file was edited. Write all three again."
        )
    limits.check_memory(source.name, 2 * n * p)
    try:
        places = positions.astype(np.int64)
    except ValueError, OverflowError:
        wrong = (text for text in positions if not text.isdigit() or len(text) > 18)
        raise InputError(f"{bim} has the position {listing(wrong)}. Give whole numbers.") from None
    features = snp_features(snps, chromosomes, places, first, second)
    samples = pd.DataFrame({"sex": pd.Series(sexes).map({"1": "male", "2": "female"})})
    # Beside an outcome from the sheet, it would be reported as a column that explains the outcome.
    if options.outcome is None or any(names.spelt(role, ["phenotype"]) for role in options.roles):
        samples["phenotype"] = _phenotype(phenotypes)
    # Relatives must share a fold. But an id that many samples have names a population or a study.
    if 1 < pd.Series(families).value_counts().max() <= max(n // 10, 4):
        samples["family_id"] = families
    # PLINK joins the two ids like this when it writes a VCF.
    joined = families + "_" + people
    return ParsedTable(
        GenotypeBlock(DEFAULT_BLOCK, _calls(bed, n, p), features, "genotypes"),
        people if len(set(people)) == n else joined,
        "PLINK genotypes",
        samples=samples.dropna(axis=1, how="all"),
        outcome="phenotype" if samples.nunique().get("phenotype", 0) > 1 else None,
        aliases=(joined,),
        blank=MISSING,
    )


def _companion(source: Source, suffix: str) -> Path:
    suffix = suffix.upper() if source.path.suffix.isupper() else suffix
    stored = source.path.name  # not the label, which never locates a file
    path = source.path.with_name(stored[: stored.lower().rfind(source.suffix)] + suffix)
    if not path.is_file():
        raise InputError(
            f"There is no file {path}. PLINK genotypes are three uncompressed files with one name: "
            "bed, bim and fam. Put them side by side."
        )
    return path


def _columns(path: Path) -> list[Objects]:
    cells = []
    for number, line in enumerate(Source(path).lines(), 1):
        words = line.split()
        if len(words) not in (0, _COLUMNS):
            raise InputError(
                f"Line {number:,} of {path} has {len(words)} columns, and needs {_COLUMNS}. "
                "Correct it; an id may not hold a space."
            )
        cells += words
    if not cells:
        raise InputError(f"{path} is empty. Write the files again with plink --make-bed.")
    return [np.array(cells[j::_COLUMNS], object) for j in range(_COLUMNS)]


def _phenotype(texts: Objects) -> pd.Series:
    """As PLINK reads it: 1 and 2 are control and case and 0 is unknown, unless there are others."""
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce").mask(lambda values: values == -9)
    if set(numbers.dropna()) <= {0, 1, 2}:
        return numbers.map({1: "control", 2: "case"})
    return numbers


def _calls(bed: Path, n: int, p: int) -> Array:
    """A byte holds four samples, lowest bits first: 0 is two copies, 2 one, 3 none, 1 missing."""
    calls, stride = np.empty((n, p), np.int8), (n + 3) // 4
    with explained_read_errors(bed), bed.open("rb") as file:
        file.seek(len(_SNP_MAJOR))
        for start in range(0, p, _SNPS_AT_ONCE):
            part = calls[:, start : start + _SNPS_AT_ONCE]
            packed = np.frombuffer(file.read(stride * part.shape[1]), np.uint8)
            packed = np.ascontiguousarray(packed.reshape(part.shape[1], stride).T)
            for place in range(4):
                codes = (packed[: len(part[place::4])] >> 2 * place & 3).view(np.int8)
                gaps = (codes == 1).view(np.int8) * np.int8(MISSING - 1)
                part[place::4] = 2 - (codes > 0).view(np.int8) - (codes > 2).view(np.int8) + gaps
    return calls


FORMAT = Format(_claims, _read)
