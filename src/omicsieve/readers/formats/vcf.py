"""Genotypes in VCF or BCF. Each ALT allele is a feature of its own, and is the one counted."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.data.features import objects
from omicsieve.data.genotypes import GenotypeBlock, snp_features
from omicsieve.errors import InputError, counted, option
from omicsieve.options.reading import ReadOptions
from omicsieve.readers import limits
from omicsieve.readers.bytes.text import explained_read_errors, open_bytes
from omicsieve.readers.cells.source import Source
from omicsieve.readers.formats import Format
from omicsieve.readers.formats.genotype_files import check_assay
from omicsieve.readers.table.parsed import ParsedTable
from omicsieve.runtime.arrays import Array
from omicsieve.stats.genetics import MISSING

# What a gVCF writes for any allele that was not seen.
_PLACEHOLDERS = ("<NON_REF>", "<*>")
_SNPS_AT_ONCE = 1000


def _claims(source: Source, options: ReadOptions) -> bool:
    return source.suffix in (".vcf", ".bcf")


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    check_assay(source, options)
    file = _opened(source)
    samples, snps, rows, failed = objects(file.samples), [], [], 0
    for record in _records(file, source.name):
        if record.FILTER is not None:
            failed += 1
            continue
        for allele, calls in _allele_counts(record, source.name):
            snps.append((record.ID, record.CHROM, record.POS, allele, record.REF))
            rows.append(calls)
            if len(rows) % (16 * _SNPS_AT_ONCE) == 0:
                limits.check_shape(source.name, len(samples), len(rows))
                limits.check_memory(source.name, len(samples) * len(rows))
    if not rows:
        raise InputError(
            f"{source.name} has no variant that passed its filters. Give one that has."
        )
    calls = np.empty((len(samples), len(rows)), np.int8)
    for start in range(0, len(rows), _SNPS_AT_ONCE):
        calls[:, start : start + _SNPS_AT_ONCE] = np.array(rows[start : start + _SNPS_AT_ONCE]).T
    notes = (f"{counted(failed, 'variant')} with a failed FILTER left out.",) if failed else ()
    block = GenotypeBlock(DEFAULT_BLOCK, calls, snp_features(*zip(*snps, strict=True)), "genotypes")
    return ParsedTable(block, samples, "VCF genotypes", notes=notes, blank=MISSING)


def _opened(source: Source) -> Any:
    # htslib opens other kinds of file too, and some of those send it to the network.
    with explained_read_errors(source.path), open_bytes(source.path) as raw:
        if not raw.read(16).startswith((b"##fileformat=VCF", b"BCF\x02")):
            raise InputError(
                f"{source.name} does not start with ##fileformat=VCF. Give the file with its whole "
                "header, as plain text without a byte-order mark, or gzipped."
            )
    try:
        import cyvcf2
    except ImportError:
        raise InputError(f"Reading {source.name} needs {_how_to_install()}") from None

    cyvcf2.cyvcf2.set_htslib_log_level(0)
    try:
        file = cyvcf2.VCF(str(source.path.resolve()))
    except Exception:  # The library raises nothing narrower.
        raise InputError(
            f"The header of {source.name} cannot be read. It needs a tab-separated #CHROM line "
            "with distinct sample names, and gzip compression or none."
        ) from None
    if not file.samples:
        raise InputError(f"{source.name} lists variants but no samples. Give one with genotypes.")
    return file


def _how_to_install() -> str:
    command = 'pip install "omicsieve[genotypes]"'
    if sys.version_info < (3, 15) and sys.platform != "win32":
        return f"cyvcf2: {command}."
    return (
        "cyvcf2, which has no build for Windows, and none for Python 3.15 yet. Under Python 3.14 "
        f"on Linux or macOS, run {command}. Or convert the file with plink2 --make-bed."
    )


def _records(file: Any, name: str) -> Iterator[Any]:
    place = "its header"
    try:
        for record in file:
            if record.CHROM:  # A blank line is read as a record too.
                place = f"{record.CHROM}:{record.POS}"
                yield record
    except Exception:  # The library raises nothing narrower.
        raise InputError(
            f"In {name}, the record after {place} is damaged or cut short. Correct it, or copy "
            "the file again."
        ) from None


def _allele_counts(record: Any, name: str) -> Iterator[tuple[str, Array]]:
    """A haploid call counts twice, as in PLINK. A call that is half missing is missing."""
    if "GT" not in record.FORMAT:
        raise InputError(
            f"In {name}, {record.CHROM}:{record.POS} has no genotype calls (GT). For dosages, give "
            f"a table of them with {option('assay', 'as-is')}."
        )
    # The last column tells the phase. An absent allele is -1, and -2 pads a lower ploidy.
    alleles = record.genotype.array()
    if alleles.shape[1] > 3:
        raise InputError(
            f"In {name}, {record.CHROM}:{record.POS} has a call of over two alleles. For "
            f"polyploids, give a table of counts with {option('assay', 'as-is')}."
        )
    first, second = alleles[:, 0], alleles[:, -2]
    second = np.where(second == -2, first, second)
    missing = (first | second) < 0
    real = [(k, allele) for k, allele in enumerate(record.ALT, 1) if allele not in _PLACEHOLDERS]
    for number, allele in real or [(1, ".")]:
        calls = np.add(first == number, second == number, dtype=np.int8)
        calls[missing] = MISSING
        yield allele, calls


FORMAT = Format(_claims, _read)
