"""Genotypes in VCF or BCF. Each ALT allele is a feature of its own, and is the one counted."""

import gzip
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from omicsieve.data.block import Block
from omicsieve.data.cohort import DEFAULT_BLOCK
from omicsieve.data.features import Features, objects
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
# Minimac tells in FILTER which variants were on the array.
_PASSING = {"PASS", ".", "GENOTYPED", "GENOTYPED_ONLY"}
_LEAST_R2 = 0.3
_SNPS_AT_ONCE = 1000


def _claims(source: Source, options: ReadOptions) -> bool:
    return source.suffix in (".vcf", ".bcf")


def _read(source: Source, options: ReadOptions) -> ParsedTable:
    with _readable(source) as path:
        return _read_records(source, path, options)


@contextmanager
def _readable(source: Source) -> Iterator[Path]:
    """The file, or from VCF 4.4 on a copy without the phase marks that may lead a call (|0|1).
    htslib stops at those, and the phase is not used."""
    with explained_read_errors(source.path), open_bytes(source.path) as raw:
        start = raw.read(24)
    # htslib opens other kinds of file too, and some of those send it to the network.
    if not start.startswith((b"##fileformat=VCF", b"BCF\x02")):
        raise InputError(
            f"{source.name} does not start with ##fileformat=VCF. Give the file with its whole "
            "header, as plain text without a byte-order mark, or gzipped."
        )
    if not re.match(rb"##fileformat=VCFv4\.[4-9]", start):
        yield source.path.resolve()
        return
    with TemporaryDirectory() as folder:
        copy, size = Path(folder) / "calls.vcf.gz", 0
        with (
            explained_read_errors(source.path),
            open_bytes(source.path) as raw,
            gzip.open(copy, "wb", 1) as out,
        ):
            while text := raw.read(1 << 24) + raw.readline(limits.MAX_LINE):
                limits.check_size(source.name, size := size + len(text))
                out.write(text.replace(b"\t|", b"\t").replace(b"\t/", b"\t"))
        yield copy


def _read_records(source: Source, path: Path, options: ReadOptions) -> ParsedTable:
    if not (as_dosages := options.assay == "as-is"):
        check_assay(source, options)
    file = _opened(source, path)
    samples, snps, rows, counts = objects(file.samples), [], [], Counter[str]()
    for record in _records(file, source.name):
        if not _PASSING.issuperset(record.FILTERS):
            counts["with a failed FILTER left out"] += 1
            continue
        if _is_poorly_imputed(record):
            counts[f"imputed with an R2 under {_LEAST_R2} left out"] += 1
            continue
        from_dosages = "DS" in record.FORMAT and (as_dosages or "GT" not in record.FORMAT)
        if from_dosages and not as_dosages:
            counts["without calls taken as the genotype nearest to the dosage"] += 1
        for allele, calls in (
            _dosages(record) if from_dosages else _allele_counts(record, source.name)
        ):
            if as_dosages:
                calls = np.where(calls < 0, np.float32(np.nan), calls)
            elif from_dosages:
                calls = np.rint(calls).astype(np.int8)
            snps.append((record.ID, record.CHROM, record.POS, allele, record.REF))
            rows.append(calls)
            if len(rows) % (16 * _SNPS_AT_ONCE) == 0:
                limits.check_shape(source.name, len(samples), len(rows))
                limits.check_memory(source.name, calls.nbytes * len(rows))
    if not rows:
        raise InputError(
            f"{source.name} has no variant that passed its filters. Give one that has."
        )
    calls = np.empty((len(samples), len(rows)), rows[0].dtype)
    for start in range(0, len(rows), _SNPS_AT_ONCE):
        calls[:, start : start + _SNPS_AT_ONCE] = np.array(rows[start : start + _SNPS_AT_ONCE]).T
    notes = tuple(f"{counted(count, 'variant')} {fate}." for fate, count in counts.items())
    features = snp_features(*zip(*snps, strict=True))
    if as_dosages:
        # A plain table cannot swap alleles, so the id names the one that is counted.
        named = Features(features.ids + "_" + features.details["counted_allele"].astype(str))
        return ParsedTable(Block(DEFAULT_BLOCK, calls, named), samples, "VCF dosages", notes=notes)
    block = GenotypeBlock(DEFAULT_BLOCK, calls, features, "genotypes")
    return ParsedTable(block, samples, "VCF genotypes", notes=notes, blank=MISSING)


def _is_poorly_imputed(record: Any) -> bool:
    """By Minimac's R2 or Beagle's DR2. A variant that was on the array is kept."""
    quality = record.INFO.get("R2", record.INFO.get("DR2"))
    if not isinstance(quality, float) or quality >= _LEAST_R2:
        return False
    typed = record.INFO.get("TYPED") or record.INFO.get("TYPED_ONLY")
    return not (typed or any(name.startswith("GENOTYPED") for name in record.FILTERS))


def _dosages(record: Any) -> Iterator[tuple[str, Array]]:
    """Each ALT allele's expected count, or MISSING."""
    dosages = record.format("DS").astype(np.float32)
    for allele, own in zip(record.ALT or ["."], dosages.T, strict=False):
        yield allele, np.where((own >= 0) & (own <= 2.001), own, np.float32(MISSING))


def _opened(source: Source, path: Path) -> Any:
    try:
        import cyvcf2
    except ImportError:
        raise InputError(f"Reading {source.name} needs {_how_to_install()}") from None

    cyvcf2.cyvcf2.set_htslib_log_level(0)
    try:
        file = cyvcf2.VCF(str(path))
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
            f"In {name}, {record.CHROM}:{record.POS} has no genotype calls (GT) and no dosages "
            "(DS). Give a file with one of them."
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
