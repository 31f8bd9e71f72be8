import gzip
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.errors import InputError
from omicsieve.readers.formats import vcf as vcf_format
from omicsieve.stats.genetics import MISSING
from tests.support import needs_reader

HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc\n"


def vcf(tmp_path, *records, header=HEADER):
    needs_reader("calls.vcf")
    lines = "".join("\t".join(record.split()) + "\n" for record in records)
    (tmp_path / "calls.vcf").write_text(header + lines)
    return tmp_path / "calls.vcf"


@pytest.fixture
def plink(tmp_path):
    # Two bits per sample, from the lowest: 00 two copies of A1, 10 one, 11 none, 01 missing.
    (tmp_path / "x.bed").write_bytes(bytes([0x6C, 0x1B, 1, 0b01111000, 0b11, 0b11111111, 0b10]))
    (tmp_path / "x.bim").write_bytes(b"1 rs1 0 10 A G\r\n2\trs2\t0\t20\tC\tT\r\n")
    people = ["f 1 0 0 1 2", "f 2 0 0 2 1", "g 3 0 0 1 1", "h 4 0 0 0 2", "i 5 0 0 1 2"]
    (tmp_path / "x.fam").write_text("\n".join(people))
    return tmp_path / "x.bed"


def test_plink_counts_the_first_allele_and_brings_its_phenotype(plink):
    cohort = sv.read(plink)
    calls = cohort.blocks[0].copy_values()
    assert calls.dtype == np.int8
    assert calls.T.tolist() == [[2, 1, 0, MISSING, 0], [0, 0, 0, 0, 1]]
    assert list(cohort.blocks[0].features.details["counted_allele"]) == ["A", "C"]
    assert list(cohort.outcome.codes) == [1, 0, 0, 1, 1]


def test_relatives_share_a_fold(plink):
    units = sv.read(plink).units
    assert units[0] == units[1]
    assert len(set(units)) == 4


def test_the_phenotype_gives_way_to_an_outcome_from_the_sheet(plink):
    sheet = pd.DataFrame({"sample": list("12345"), "class": list("abbaa")})
    assert "phenotype" not in sv.read(plink, samples=sheet, outcome="class").samples
    assert (
        "phenotype"
        in sv.read(plink, samples=sheet, outcome="class", covariates="phenotype").samples
    )


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        (".fam", None, "three uncompressed files"),
        (".bed", b"chr1\t10\t20\n", "not a PLINK 1 file"),
        (".bed", b"\x6c\x1b\x01\x00", "cut short"),
        (".bim", b"1 rs1 0 10 A G\n1 rs 2 0 20 A G\n", "Line 2 .* 7 columns"),
        (".bim", b"1 rs1 0 10 A G\n1 rs2 0 near A G\n", "position 'near'"),
    ],
)
def test_broken_plink_files_are_explained(plink, suffix, content, message):
    plink.with_suffix(suffix).unlink()
    if content is not None:
        plink.with_suffix(suffix).write_bytes(content)
    with pytest.raises(InputError, match=message):
        sv.read(plink)


def test_vcf_calls_of_every_kind(tmp_path):
    path = vcf(
        tmp_path,
        "chr1 10 rs1 G A . PASS . GT:DP 0/1:9 1|1:9 ./.:0",
        "chr1 20 rs2 G A,T . . . GT 1/2 2/2 0/.",
        "chr1 30 rs3 G A . LowQual . GT 0/1 0/1 0/1",
        "chr1 40 . C <NON_REF> . . . GT 0/0 0/0 .",
        "chrX 50 rs5 G A . . . GT 1 0/1 0",
        "chrY 60 rs6 G A . . . GT 1 . 0",
        "",
    )
    cohort = sv.read(path)
    block = cohort.blocks[0]
    assert dict(zip(block.features.ids, block.copy_values().T.tolist(), strict=True)) == {
        "rs1": [1, 2, MISSING],
        "rs2:A:G": [1, 0, MISSING],
        "rs2:G:T": [1, 2, MISSING],
        "1:40": [0, 0, MISSING],
        "rs5": [2, 1, 0],
        "rs6": [2, MISSING, 0],
    }
    assert "1 variant with a failed FILTER left out." in cohort.notes


@pytest.mark.parametrize(
    ("record", "header", "message"),
    [
        ("1 10 rs1 G A . . . GT 0/1 0/1 0/1", HEADER.partition("\n")[2], "##fileformat=VCF"),
        ("1 10 rs1 G A . . . GT 0/1 0/1 0/1", HEADER.replace("\tb", "\ta"), "distinct sample"),
        ("1 10 rs1 G A . . .", HEADER.partition("\tFORMAT")[0] + "\n", "no samples"),
        ("1 10 rs1 G A . . . GT 0/1 0/1", HEADER, "damaged or cut short"),
        ("1 10 rs1 G A . . . DP 10 12 20", HEADER, "no genotype calls"),
        ("1 10 rs1 G A . . . GT 0/1/1 0/1 0/1", HEADER, "polyploids"),
    ],
)
def test_unusable_vcf_is_explained(tmp_path, record, header, message):
    with pytest.raises(InputError, match=message):
        sv.read(vcf(tmp_path, record, header=header))


def test_a_compressed_vcf_that_is_cut_short_is_refused(tmp_path):
    whole = vcf(tmp_path, *(f"1 {i} rs{i} G A . . . GT 0/1 0/0 1/1" for i in range(1, 9000)))
    (tmp_path / "cut.vcf.gz").write_bytes(gzip.compress(whole.read_bytes())[:-2000])
    with pytest.raises(InputError, match="cut short"):
        sv.read(tmp_path / "cut.vcf.gz")


def test_the_shared_vcf_equals_its_plink_files(shared):
    needs_reader("chr10.vcf")
    bed, text = (
        sv.read(shared / "data/genotypes" / n) for n in ("chr10.bed", "chr10_first200.vcf.gz")
    )
    assert list(bed.sample_ids) == list(text.sample_ids)
    calls = text.blocks[0].conform(bed.blocks[0].features.take(np.arange(200)), np.arange(200))
    np.testing.assert_array_equal(calls, bed.blocks[0].storage[:, :200])


def test_plink_needs_no_extra(plink, monkeypatch):
    monkeypatch.setitem(sys.modules, "cyvcf2", None)
    monkeypatch.setitem(sys.modules, "bed_reader", None)
    assert len(sv.read(plink)) == 5


@pytest.mark.parametrize("shape", [(2, 3), (4, 1000), (5, 1001), (7, 2500), (130, 40)])
def test_plink_calls_are_those_that_bed_reader_wrote(tmp_path, shape):
    calls = np.random.default_rng(0).choice(np.array([0, 1, 2, MISSING], np.int8), shape)
    pytest.importorskip("bed_reader").to_bed(tmp_path / "x.bed", calls)
    np.testing.assert_array_equal(sv.read(tmp_path / "x.bed").blocks[0].copy_values(), calls)


@pytest.mark.parametrize(
    ("version", "platform", "remedy"),
    [
        ((3, 14), "linux", "cyvcf2: pip install"),
        ((3, 15), "linux", "Under Python 3.14"),
        ((3, 14), "win32", "--make-bed"),
    ],
)
def test_vcf_without_its_library_says_what_it_needs(write, monkeypatch, version, platform, remedy):
    monkeypatch.setitem(sys.modules, "cyvcf2", None)
    monkeypatch.setattr(vcf_format, "sys", SimpleNamespace(version_info=version, platform=platform))
    with pytest.raises(InputError, match=f"calls.vcf needs .*{remedy}"):
        sv.read(write(HEADER, "calls.vcf"))
