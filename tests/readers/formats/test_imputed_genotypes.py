"""Imputation's filters and dosages, VCF 4.4, and other species' chromosomes."""

import numpy as np
import pytest

import omicsieve as sv
from omicsieve.data.genotypes import autosomal, snp_features
from tests.readers.files import assert_holds, block, frame, said
from tests.support import needs_reader

HEAD = """##fileformat=VCFv4.2
##INFO=<ID=R2,Number=1,Type=Float,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=DS,Number=A,Type=Float,Description="">
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c
"""
RECORDS = """1 1 rs1 A G . GENOTYPED_ONLY R2=0.1 GT 0|1 0|0 1|1
1 2 rs2 A C,T . PASS R2=0.8 DS 0.25,1.75 1.25,0 .
1 3 rs3 A G . PASS R2=0.1 DS 0.5 0.5 0.5
1 4 rs4 A G . LowQual;GENOTYPED . GT 0|1 0|0 1|1
"""


def test_dosages(write):
    needs_reader(path := write((HEAD + RECORDS).replace(" ", "\t"), "imputed.vcf"))
    calls = {"rs1": [1, 0, 2], "rs2:A:C": [0, 1, np.nan], "rs2:A:T": [2, 0, np.nan]}
    assert_holds(cohort := sv.read(path), calls, "abc")
    assert "1 variant imputed with an R2 under 0.3" in said(cohort)
    dosages = frame(sv.read(path, assay="as-is"))
    np.testing.assert_array_equal(dosages["rs2:A:T_T"], [1.75, 0, np.nan])


@pytest.mark.parametrize(
    ("chromosomes", "others"),
    [
        ([1, 22, 23, 26], [23, 26]),
        ([1, 26, 27], [27]),
        ([23, 29], []),
        ([38, 39, 42], [39, 42]),
        ([23, 26, "X"], ["X"]),
        (range(1, 21), [20]),
        ([20], []),
    ],
)
def test_sex_chromosomes_of_other_species(chromosomes, others):
    names, count = list(map(str, chromosomes)), len(chromosomes)
    features = snp_features(names, names, [1] * count, ["A"] * count, ["G"] * count)
    assert list(features.ids[~autosomal(features)]) == list(map(str, others))


def test_shared_faults_of_genotypes(shared):
    cattle = block(sv.read(shared / "faults" / "plink-cattle" / "cow.bed"))
    assert list(autosomal(cattle.features)) == [True, True, False]
    needs_reader(path := shared / "faults" / "vcf-filters" / "imp.vcf")
    assert frame(sv.read(path)).shape == (3, 3)
    assert_holds(sv.read(path.with_name("v44.vcf")), {"rs1": [1, 2, 2]}, "abc")
