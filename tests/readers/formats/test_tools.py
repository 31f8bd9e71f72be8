"""Small files in the text formats that tools and archives write."""

import numpy as np
import pytest

import omicsieve as sv
from tests.readers.examples import ARFF, CLS, DIANN, FEATURECOUNTS, GCT, GCT3, GEO, MAXQUANT, OLINK
from tests.readers.files import SHEET, assert_holds, block, labels, refused, said

NAN = np.nan


def test_geo_characteristics_go_by_their_own_keys(read):
    cohort = read(GEO, outcome="state")
    assert_holds(cohort, {"1": [1.5, 3, 5], "007": [2, NAN, 6]}, ["GSM1", "GSM2", "GSM3"])
    assert labels(cohort) == ["ill", "well", "ill"]
    np.testing.assert_array_equal(cohort.samples["age"], [40, NAN, 60])


def test_geo_without_values_or_an_end(read):
    with refused("supplementary files"):
        read(GEO[: GEO.index("1\t1.5")] + "!series_matrix_table_end\n")
    with refused("cut short"):
        read(GEO[: GEO.index('"007"')])


@pytest.mark.parametrize("last_line", ["x y x y", "0 1 0 1"])
def test_gct_with_cls(read, write, last_line):
    cohort = read(GCT, samples=write(CLS.replace("x y x y", last_line), "labels.cls"))
    assert_holds(cohort)
    assert labels(cohort) == list("xyxy")
    assert list(block(cohort).features.labels) == ["TP53", "g2"]


def test_gct_13_annotates_its_samples(read):
    cohort = read(GCT3, outcome="dose")
    assert_holds(cohort, {"g1": [1.5, 3, 5], "g2": [2, 4, 6]}, "abc")
    assert labels(cohort) == ["0", "10", "0"]


def test_gct_and_cls_must_keep_their_counts(read, write):
    with refused("promises 3 features and 4 samples, but there are 2 and 4"):
        read(GCT.replace("2\t4\n", "3\t4\n", 1))
    with refused("3 rows and the data has 4 samples"):
        read(GCT, samples=write("3 2 1\n# x y\nx y x\n", "labels.cls"))
    with refused("Give it as `samples`"):
        read(CLS, name="labels.cls")


def test_dense_arff(read):
    cohort = read(ARFF, name="x.arff")
    assert_holds(cohort, {"g 1": [1.5, NAN, 5], "g2": [2, 4, 0]}, "abc")
    assert labels(cohort) == ["no", "yes, late", "no"]


def test_sparse_arff_omits_zeros_and_first_levels(read):
    head = "@RELATION r\n@ATTRIBUTE Y {-1,1}\n@ATTRIBUTE g1 REAL\n@ATTRIBUTE g2 REAL\n@DATA\n"
    cohort = read(head + "{1 1.5}\n{0 1,2 ?}\n{}\n", name="x.arff")
    assert_holds(cohort, {"g1": [1.5, 0, 0], "g2": [0, NAN, 0]}, "123")
    assert labels(cohort) == ["-1", "1", "-1"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("g2 real", "g2 relational", "nested"),
        ("5,0,no", "5,0,maybe", "line 10 gives 'class' the value 'maybe'"),
        ("c,5,0,no", "{9 1}", "indices below 4"),
        ("5,0,no", "5,0,no,{2}", "weights"),
    ],
)
def test_faulty_arff(read, old, new, cause):
    with refused(cause):
        read(ARFF.replace(old, new), name="x.arff")


def test_featurecounts(read):
    cohort = read(FEATURECOUNTS, "sample,class\nb,y\na,x\n")
    assert_holds(cohort, {"g1": [10, 0], "g2": [7, 3]}, "ab")
    assert (block(cohort).assay, labels(cohort)) == ("counts", ["x", "y"])


def test_a_folder_of_htseq_files(write, tmp_path):
    write("g1\t10\ng2\t7\n__no_feature\t99\n", "counts/a.htseq.txt")
    write("g2\t3\ng1\t0\n__no_feature\t99\n", "counts/b.htseq.txt")
    sheet = write("sample,class\na,0\nb,1\n", "counts/samples.csv")
    cohort = sv.read(tmp_path / "counts", samples=sheet, outcome="class")
    assert_holds(cohort, {"g1": [10, 0], "g2": [7, 3]}, "ab")
    assert block(cohort).assay == "counts"
    write("g1\t1\ng3\t7\n__no_feature\t99\n", "counts/c.htseq.txt")
    with refused("do not count the same genes: 'g2', 'g3'"):
        sv.read(tmp_path / "counts", samples=sheet)


def test_a_folder_of_spectra_with_whole_intensities_is_not_htseq_output(write, tmp_path):
    for name in "ab":
        points = (f"{1000 + n * 0.102:.4f}\t{3000 + n % 7}\n" for n in range(2000))
        write("".join(points), f"spectra/{name}.txt")
    assert block(sv.read(tmp_path / "spectra")).assay == "spectra"


def test_a_folder_of_featurecounts_files(write, tmp_path):
    for name, count in (("a", 4), ("b", 9)):
        text = f"Geneid\tChr\tStart\tEnd\tStrand\tLength\t{name}.bam\ng1\t1\t5\t9\t+\t5\t{count}\n"
        write(text, f"counts/{name}.txt")
        write(f"Status\t{name}.bam\nAssigned\t{count}\n", f"counts/{name}.txt.summary")
    assert_holds(sv.read(tmp_path / "counts"), {"g1": [4, 9]}, "ab")


def test_maxquant(read):
    cohort = read(MAXQUANT)
    assert_holds(cohort, {"P1": [1000, NAN], "P2;P3": [3000, 4000]}, "ab")
    assert (block(cohort).assay, list(block(cohort).features.labels)) == ("abundance", ["A", "B"])
    assert "2 of 4 protein groups left out" in said(cohort)


def test_diann_with_raw_file_paths_and_cut_rows(read):
    cohort = read(DIANN, SHEET)
    assert_holds(cohort, {"P1": [1000, NAN], "P2": [3000, NAN]} | {"P3": [500, 600]}, "ab")
    assert block(cohort).assay == "abundance"


def test_olink(read):
    cohort = read(OLINK, outcome="Arm")
    assert_holds(cohort, {"OID1": [1.5, 3], "OID2": [-2, NAN]}, "ab")
    assert (block(cohort).assay, labels(cohort)) == ("log", ["x", "y"])
    assert "Control samples left out: 'CONTROL_SAMPLE 1'" in said(cohort)
    with refused("several values of one assay for 'a'"):
        read(OLINK + "a;OID1;IL6;9;0;x\n")


@pytest.mark.parametrize(
    "text",
    [
        "Sample,Label,g1,g2\na,x,1.5,2\nb,y,3,4\nc,x,5,6\nd,y,7,8.5\n",
        "Sample,a,b,c,d\nLabel,x,y,x,y\ng1,1.5,3,5,7\ng2,2,4,6,8.5\n",
    ],
)
def test_metaboanalyst_either_way(read, text):
    assert_holds(read(text))
    assert labels(read(text, outcome="label")) == list("xyxy")


def test_cbioportal(read):
    data = "Hugo_Symbol\tEntrez_Gene_Id\ta\tb\ng1\t7157\t1.5\t3\n\t672\t2\t4\n"
    clinical = (
        "#Patient\tSample\tClass\n#Who\tWhich\tKind\n#STRING\tSTRING\tSTRING\n#1\t1\t1\n"
        "PATIENT_ID\tSAMPLE_ID\tCLASS\np2\tb\ty\np1\ta\tx\n"
    )
    cohort = read(data, clinical)
    assert_holds(cohort, {"g1": [1.5, 3], "672": [2, 4]}, "ab")
    assert labels(cohort) == ["x", "y"]


@pytest.mark.parametrize("first", [[1.5, 2.5, 0.5, 4, 9], [73, 41, 58, 66, 30], [1, 1, 2, 2, 1]])
def test_a_numeric_first_attribute_is_a_feature(read, first):
    head = "@relation r\n@attribute age real\n@attribute g real\n@attribute class {x,y}\n@data\n"
    rows = "".join(f"{value},0.5,{label}\n" for value, label in zip(first, "xyxyx", strict=True))
    cohort = read(head + rows, name="x.arff")
    assert_holds(cohort, {"age": first, "g": [0.5] * 5}, "12345")


@pytest.mark.parametrize("line", ["1 0 1 0", "2 1 2 1"])
def test_class_numbers_that_gsea_and_genepattern_read_differently(read, write, line):
    with refused("GSEA.*GenePattern.*class names"):
        read(GCT, samples=write(CLS.replace("x y x y", line), "labels.cls"))


def test_class_names_in_another_case_and_order(read, write):
    cohort = read(GCT, samples=write(CLS.replace("x y x y", "Y X Y X"), "labels.cls"))
    assert labels(cohort) == list("yxyx")
