"""Orientation, ids, the sample sheet, and which columns are never features."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.readers.files import (
    FRAME,
    SHEET,
    TABLE,
    TURNED,
    VALUES,
    assert_holds,
    block,
    frame,
    labels,
    refused,
    said,
)

SQUARE = "id,p,q\nr,1,2\ns,3,4\n"


def sheet(**columns):
    return pd.DataFrame({"sample": list("abcd"), "class": list("xyxy"), **columns}).to_csv(
        index=False
    )


def test_shape_never_decides_the_layout(read):
    with refused("`layout="):
        read(SQUARE + "t,5,6\n")
    assert_holds(read(SQUARE, layout="samples-in-rows"), {"p": [1, 3], "q": [2, 4]}, "rs")
    assert_holds(read(SQUARE, layout="samples-in-columns"), {"r": [1, 2], "s": [3, 4]}, "pq")


def test_the_sheet_decides_the_layout(read):
    assert_holds(read(SQUARE, "id,class\nq,x\np,y\n"), {"r": [1, 2], "s": [3, 4]}, "pq")
    assert_holds(read(SQUARE, "id,class\nr,x\ns,y\n"), {"p": [1, 3], "q": [2, 4]}, "rs")


def test_ids_on_both_sides_decide_nothing(read):
    with refused("`layout="):
        read("id,1,2\n1,5,6\n2,7,8\n3,1,1\n", "id,class\n1,x\n2,y\n")


@pytest.mark.parametrize(
    "table",
    [
        "id,g1,resp,g2\na,1.5,0,2\nb,3,1,4\nc,5,0,6\nd,7,1,8.5\n",
        "id,a,b,c,d\ng1,1.5,3,5,7\nResp,0,1,0,1\ng2,2,4,6,8.5\n",
    ],
)
def test_the_outcome_decides_the_layout_and_is_no_feature(read, table):
    cohort = read(table, outcome="resp")
    assert_holds(cohort)
    assert labels(cohort) == list("0101")


def test_no_column_with_a_role_is_a_feature(read):
    table = FRAME.assign(t=[9, 4, 3, 8], e=[1, 0, 1, 1], fam=[1, 1, 2, 2], day=[1, 2] * 2, age=60.5)
    roles = {"outcome": "t", "event": "e", "group": "fam", "batch": "day", "covariates": "age"}
    cohort = read(table.assign(patient_id=[4, 3, 2, 1], label=[0, 1] * 2).to_csv(), **roles)
    assert_holds(cohort)
    assert (cohort.groups.name, cohort.batches.name) == ("fam", "day")


def test_annotation_columns_are_no_samples(read):
    cohort = read(
        "Hugo_Symbol,Entrez_Gene_Id,Description,Length,a,b,c,d\n"
        "g1,7157,a kinase,900,1.5,3,5,7\ng2,672,,1200,2,4,6,8.5\n"
    )
    assert_holds(cohort)
    assert "not samples: 'Entrez_Gene_Id', 'Description', 'Length'" in said(cohort)


@pytest.mark.parametrize("name", ["MRN", "Lab ID", "Akte"])
def test_whole_numbers_ahead_of_the_outcome_are_ids(read, name):
    rows = "1017,x,4\n1003,y,4\n1009,x,5\n1001,y,7\n1002,y,7\n"
    cohort = read(f"{name},class,g1\n{rows}", outcome="class")
    assert_holds(cohort, {"g1": [4, 4, 5, 7, 7]}, ["1017", "1003", "1009", "1001", "1002"])


@pytest.mark.parametrize("turned", [False, True])
def test_ids_stay_as_written(read, turned):
    samples, features = ["001", "1", "1e3", "NA", "1.0"], ["007", "1e5", "NA", "TRUE", "nan", "#N"]
    table = pd.DataFrame(np.arange(30.0).reshape(5, 6), samples, features)
    classes = pd.DataFrame({"class": list("vwxyz")}, samples)[::-1].to_csv(index_label="id")
    cohort = read((table.T if turned else table).to_csv(index_label="id"), classes)
    assert_holds(cohort, table.to_dict("list"), samples)
    assert labels(cohort) == list("vwxyz")


def test_ids_with_points_beside_decimal_commas(read):
    cohort = read("id;g1\n1.234;1,5\n12 345;2\n", "id;class;bmi\n1.234;x;21,5\n12 345;y;30,25\n")
    assert_holds(cohort, {"g1": [1.5, 2]}, ["1.234", "12 345"])
    assert cohort.samples["bmi"].tolist() == [21.5, 30.25]


def test_the_sheet_is_joined_by_id_and_strays_are_named(read):
    cohort = read(TABLE + "e,1,1\n", "sample,class\nd,y\nz,x\nb,y\nc,x\na,x\n")
    assert_holds(cohort)
    assert labels(cohort) == list("xyxy")
    assert "In the sample sheet but not in the data (1): 'z'" in said(cohort)
    assert "1 sample not in the sample sheet left out: 'e'" in said(cohort)


def test_ids_that_r_respelt_are_paired_one_to_one(read):
    table = "gene,X1.A,X2.B\ng1,1,2\ng2,3,4\n"
    cohort = read(table, "sample,class\n2-B,y\n1-A,x\n")
    assert labels(cohort) == ["x", "y"]
    assert "'X1.A' with '1-A'" in said(cohort)
    with refused("'X1.A' in the data and '1-A', '1_A' in sheet.csv"):
        read(table, "sample,class\n2-B,y\n1-A,x\n1_A,y\n")


def test_plus_and_minus_are_different_samples(read):
    cohort = read(TABLE + "e+,1,1\n", SHEET + "e-,x\n")
    assert list(cohort.sample_ids) == list("abcd")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("sample,class\nv,x\nw,y\n", "share no sample id.*'a'.*'v'"),
        (SHEET + "a,y\n", "rows that differ for 'a'"),
        (SHEET.partition("\n")[2], "Add a header row"),
        (SHEET.replace("class", "clas"), "no column 'class'.*Did you mean 'clas'"),
        ("sample,class,class\na,x,y\nb,y,y\n", "two different columns named 'class'"),
    ],
)
def test_a_faulty_sheet_is_refused_by_its_cause(read, content, cause):
    with refused(cause):
        read(TABLE, content)


def test_table_and_sheet_must_agree_on_the_outcome(read):
    with refused("disagree on 'd'"):
        read(FRAME.assign(**{"class": list("xyxx")}).to_csv(), SHEET)


def test_case_and_spaces_in_names_and_labels(read):
    cohort = read(TABLE, "Sample ID;CLASS\na;Tumour\nb;normal \nc;tumour\nd;normal\n")
    assert labels(cohort) == ["Tumour", "normal", "Tumour", "normal"]


@pytest.mark.parametrize("cell", ["", "NA", "-", ".", "#REF!", "Unknown", "[Not Available]"])
def test_a_sample_without_an_outcome_is_left_out_and_counted(read, cell):
    cohort = read(TABLE + "e,1,1\n", f"{SHEET}e,{cell}\n")
    assert_holds(cohort)
    assert "1 sample without a value of 'class' left out: 'e'" in said(cohort)


@pytest.mark.parametrize("pair", [["+", "-"], ["None", "severe"], ["known", "unknown"]])
def test_labels_that_only_resemble_gaps(read, pair):
    assert labels(read(TABLE, sheet(**{"class": pair * 2}))) == pair * 2


def test_where(read):
    assert_holds(read(TABLE, SHEET, where="class=X"), {"g1": [1.5, 5], "g2": [2, 6]}, "ac")
    kept = read(TABLE, sheet(visit=[1, 1, 2, 1]), where=["visit=1.0", "class=x,y"])
    assert list(kept.sample_ids) == list("abd")
    with refused("no sample has 'z' in 'class'. The choices are 'x', 'y'"):
        read(TABLE, SHEET, where="class=x,z")


def test_a_patient_column_with_repeats_is_the_group(read):
    content = sheet(patient=["P1", "p1", "P2", "P3"])
    cohort = read(TABLE, content)
    assert pd.factorize(cohort.groups.codes)[0].tolist() == [0, 0, 1, 2]
    assert "`group='none'`" in said(cohort)
    assert read(TABLE, content, group="none").groups is None


def test_a_status_of_1_and_2_needs_the_event_named(read):
    content, roles = sheet(t=[5, 9, 2, 7], s=[1, 2, 2, 2]), {"outcome": "t", "event": "s"}
    with refused("`positive`"):
        read(TABLE, content, **roles)
    assert "3 events and 1 censored" in read(TABLE, content, positive=2, **roles).outcome.describe()


def test_text_in_a_numeric_covariate_is_refused_with_its_sample(read):
    with refused("'age' holds '61 y' for 'c'"):
        read(TABLE, sheet(age=[50, 43, "61 y", 70]), covariates="age")


def test_repeated_symbols_and_dates_are_never_merged(read):
    cohort = read("gene,a,b\nTP53,1,2\nTP53,3,4\n1-Mar,5,6\n1-Mar,7,8\n2-Sep,9,9\nTP53.1,0,1\n")
    assert frame(cohort).loc["a"].to_dict() == {
        **{"TP53": 1, "TP53.2": 3, "TP53.1": 0},
        **{"1-Mar": 5, "1-Mar.1": 7, "2-Sep": 9},
    }
    assert "turned into dates: '1-Mar', '1-Mar', '2-Sep'" in said(cohort)


def test_blocks_are_joined_by_id(write):
    other = write("id,b,e,a\np1,20,50,10\n", "protein.csv")
    cohort = sv.read(f"rna={write(TURNED)}", other)
    rna, protein = cohort.blocks
    assert (rna.name, protein.name, list(cohort.sample_ids)) == ("rna", "protein", list("abcde"))
    np.testing.assert_array_equal(protein.numbers()[:, 0], [10, 20, np.nan, np.nan, 50])
    np.testing.assert_array_equal(rna.numbers()[:, 0], [*VALUES["g1"], np.nan])


NAMED = "sample,HLA.DRA,Müller,CD4-,g4\na,1.5,2,3,4\nb,5,6,7,8\n"


@pytest.mark.parametrize(
    "content",
    [
        "feature,symbol\nHLA.DRA,A\nMüller,B\ng4,---\n",
        "HLA.DRA\tA\nMüller\tB\n",
        "Gene Symbol;note;ID\nA;1;HLA-DRA\nB;2;Mu\u0308ller\nC;3;CD4+\n;4;g4\n",
    ],
)
def test_annotation(read, write, content):
    cohort = read(NAMED, annotation=write(content, "probes.txt"))
    assert list(block(cohort).features.labels) == ["A", "B", "CD4-", "g4"]


@pytest.mark.parametrize(
    "content",
    [
        "HLA.DRA\nMüller\n",
        "hla-dra, MU\u0308LLER, CD4+\n",
        "rank,gene\n1,Müller\n2,HLA-DRA\n",
        "# chosen\r\nMüller\r\n\r\nHLA.DRA ".encode("utf-16"),
    ],
)
def test_keep_and_drop(read, write, content):
    path = write(content, "list.txt")
    assert list(frame(read(NAMED, keep=path))) == ["HLA.DRA", "Müller"]
    assert list(frame(read(NAMED, drop=path))) == ["CD4-", "g4"]


def test_lists_that_name_nothing_are_refused(read, write):
    other = write("id,symbol\nq,Q\n", "other.csv")
    with refused("has none of the data's features"):
        read(TABLE, annotation=other)
    with refused("names none of the features"):
        read(TABLE, keep=other)


@pytest.mark.parametrize("patients", [[1, 1, 2, 2], list("ppqq")])
def test_a_table_of_variables_has_the_same_roles(read, patients):
    table = FRAME.assign(patient=patients, plate=[1, 2] * 2, y=[0, 1, 1, 0], label=[0, 1, 1, 0])
    table = table.set_axis(pd.Index([7, 3, 9, 4], name="Lab ID"))
    cohort = read(table.to_csv(), outcome="y", variables=True)
    assert_holds(cohort, samples="7394")
    assert (cohort.groups.name, cohort.batches.name) == ("patient", "plate")
    assert list(frame(read(table.to_csv(), variables=True))) == ["g1", "g2", "y", "label"]


@pytest.mark.parametrize(
    ("options", "about"),
    [
        ({"samples": "absent.csv"}, "samples"),
        ({"samples": pd.DataFrame({"sample": ["v", "w"]})}, "samples"),
        ({"annotation": {"q": "Q"}}, "annotation"),
        ({"keep": "absent.txt"}, "keep"),
        ({"drop": ["q"]}, "drop"),
        ({"assay": "other=log"}, "assay"),
        ({"outcome": "absent"}, "outcome"),
        ({"outcome": "class", "event": "class"}, "event"),
        ({"outcome": "class", "covariates": "class"}, "covariates"),
        ({"group": "absent"}, "group"),
        ({"batch": "absent"}, "batch"),
        ({"where": "class=z"}, "where"),
    ],
)
def test_an_error_carries_its_option_and_spells_no_flag(read, options, about):
    with pytest.raises(sv.InputError) as raised:
        read(FRAME.assign(**{"class": list("xyxy")}).to_csv(), **options)
    assert raised.value.about == about
    assert "--" not in str(raised.value)


@pytest.mark.parametrize(("table", "about"), [(SQUARE, "layout"), (TABLE[:-5], "data")])
def test_an_error_in_the_table_says_so(read, table, about):
    with pytest.raises(sv.InputError) as raised:
        read(table)
    assert raised.value.about == about
