"""A table as people save and type it reads like a clean one, or is refused for a named cause."""

import bz2
import gzip
import lzma
import os
import threading
from compression import zstd

import numpy as np
import pytest

import omicsieve as sv
from tests.readers.files import SHEET, TABLE, TURNED, assert_holds, frame, labels, refused, said

SAVED = {
    "clean": TABLE,
    "turned": TURNED,
    "semicolons and decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": TURNED.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": TABLE.replace("1.5", '"1,5"').replace("8.5", '"8,5"'),
    "sep line": "sep=;\n" + TABLE.replace(",", ";"),
    "spaces": TURNED.replace(",", "  "),
    "crlf": TABLE.replace("\n", "\r\n"),
    "cr": TABLE.replace("\n", "\r"),
    "no last newline": TABLE[:-1],
    "byte-order mark": '\ufeff"sample"' + TABLE.removeprefix("sample"),
    "utf-16": TABLE.encode("utf-16"),
    "utf-16, big-endian": ("\ufeff" + TABLE).encode("utf-16-be"),
    "windows title": ("Größe in µg\n\n" + TABLE).encode("cp1252"),
    "padded title": "Study 4,,\n,,\n" + TABLE,
    "comments": "# made by a tool, version 2\n" + TABLE + "# end\n",
    "empty rows and columns": "\n" + "".join(f",{line},,\n,,,,,\n" for line in TABLE.split()),
    "stray spaces": TABLE.replace(",", " , ").replace("\n", "\u00a0\n"),
    "total": TABLE + "Total,16.5,20.5\n",
    "units": TABLE.replace("g2\n", "g2\n,ng/ml,ng/ml\n"),
    "groups above the ids": ",x,y,x,y\n" + TURNED.removeprefix("gene"),
    "index named on its own line": TURNED.replace("gene,a,b,c,d", ",a,b,c,d\ngene,,,,"),
    "short header": TURNED.removeprefix("gene,"),
    "short header, quoted": '"g1" "g2"\n"a" 1.5 2\n"b" 3 4\n"c" 5 6\n"d" 7 8.5\n',
    "row numbers": ",sample,g1,g2\n0,a,1.5,2\n1,b,3,4\n2,c,5,6\n3,d,7,8.5\n",
    "row numbers named X": "X,sample,g1,g2\n1,a,1.5,2\n2,b,3,4\n3,c,5,6\n4,d,7,8.5\n",
    "row numbers before genes": "X,gene,a,b,c,d\n1,g1,1.5,3,5,7\n2,g2,2,4,6,8.5\n",
    "gzip": gzip.compress(TABLE.encode()),
    "bzip2": bz2.compress(TABLE.encode()),
    "zstd": zstd.compress(TABLE.encode()),
    "xz": lzma.compress(TABLE.encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_table_reads_like_a_clean_one(read, form):
    cohort = read(SAVED[form], SHEET)
    assert_holds(cohort)
    assert labels(cohort) == list("xyxy")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_megabytes_into_a_file(read, encoding):
    text = TURNED + f"{'g' * 500},1,2,3,4\n" * 4500 + "Größe,4,3,2,1\n"
    assert frame(read(text.encode(encoding), SHEET))["Größe"].tolist() == [4, 3, 2, 1]


@pytest.mark.parametrize("shift", range(3))
def test_letters_and_quotes_across_the_edges_of_blocks(read, shift):
    names = [f"{'x' * shift}{j}\n{'語' * 400}" for j in range(1000)]
    text = "gene,a,b,c,d\n" + "".join(f'"{name}",{j},2,3,4\n' for j, name in enumerate(names))
    assert frame(read(text, SHEET)).loc["a"].to_dict() == {n: j for j, n in enumerate(names)}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=(TABLE,), daemon=True).start()
    assert_holds(sv.read(pipe))


@pytest.mark.parametrize(
    "cell", ["", "NA", "n/a", "NaN", "#N/A", "null", "?", ".", "-", "#DIV/0!", "<LOD", "n.d."]
)
def test_spellings_of_a_missing_value(read, cell):
    assert_holds(read(TABLE.replace("3", cell)), {"g1": [1.5, np.nan, 5, 7], "g2": [2, 4, 6, 8.5]})


def test_values_under_a_limit_are_counted_and_keep_their_feature(read):
    cohort = read("sample,g1,g2\na,<LOD,2\nb,<LOD,4\nc,<0.5,6\nd,7,8.5\n")
    assert_holds(cohort, {"g1": [np.nan] * 3 + [7], "g2": [2, 4, 6, 8.5]})
    assert "3 cells with '<LOD', '<0.5' taken as beyond the assay's range" in said(cohort)


@pytest.mark.parametrize(
    "cell", ["about 3", "inf", "-Inf", "1e999", "3%", "(3)", ">a lot", "1.2.3"]
)
@pytest.mark.parametrize(
    ("table", "place"), [(TABLE, "row 'b', column 'g1'"), (TURNED, "row 'g1', column 'b'")]
)
def test_stray_text_and_infinities_are_refused_with_their_place(read, table, place, cell):
    with refused(place):
        read(table.replace("3", cell), SHEET)


@pytest.mark.parametrize("cells", [["-Inf"] * 4, ["-Inf"] * 3 + ["0"], ["OOR"] * 4])
def test_a_feature_that_is_out_of_range_throughout_is_not_taken_for_labels(read, cells):
    with refused("row 'g3', column 'a'"):
        read(TURNED + ",".join(["g3", *cells]), SHEET)
    assert list(frame(read(TURNED + "g3" + ",>ULOQ" * 4, SHEET))) == ["g1", "g2", "g3"]


@pytest.mark.parametrize(
    ("cells", "delimiter", "values"),
    [
        (['"1,234.5"', "12"], ",", [1234.5, 12]),
        (['"1,234"', "12"], ",", [1234, 12]),
        (["1.234,5", "12"], ";", [1234.5, 12]),
        (["1,234", "12"], ";", [1.234, 12]),
        (["1 234,5", "−2"], ";", [1234.5, -2]),
        (["1.234", "2.500"], "\t", [1.234, 2.5]),
    ],
)
def test_thousands_and_decimal_marks(read, cells, delimiter, values):
    text = f"sample{delimiter}g1\na{delimiter}{cells[0]}\nb{delimiter}{cells[1]}\n"
    assert_holds(read(text), {"g1": values}, "ab")


@pytest.mark.parametrize(
    "text",
    [
        "sample\tg1\na\t1,234\nb\t12\n",
        "sample;g1\na;1.234\nb;12\nc;7\n",
        'sample,g1\na,"8,123"\nb,"7,500"\n',
    ],
)
def test_a_mark_that_could_be_either_is_refused(read, text):
    with refused("could be a fraction or a number over a thousand"):
        read(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("sample,g1,g2\n", "no rows below its header"),
        (TABLE[:-5], "line 5 .*has 2 cells, but the header has 3"),
        (TABLE.replace("3,4", "3,4,9"), "line 3 .*has 4 cells"),
        (TABLE.replace("b,", '"b,'), "line 3 opens a quotation mark"),
        (TABLE + '"', "line 6 opens a quotation mark"),
        (TABLE.replace("b,", "a,"), "several samples have the id 'a'"),
        (TABLE.replace("b,", ","), "sample number 2 has no id"),
        (TABLE.replace("g1", ""), "column 2 has numbers but no name"),
        (TABLE.partition("\n")[2], "starts with values"),
        ("1,2\n3,4\n5,6\n", "starts with values"),
        (gzip.compress(TABLE.encode())[:-12], "damaged or cut short"),
        (gzip.compress(TABLE.encode())[:12] + b"\xff" * 40, "damaged or cut short"),
        (zstd.compress(TABLE.encode())[:6] + b"\xff" * 40, "damaged or cut short"),
        (b"PK\x03\x04\x00\x00\x81\x90", "neither text nor a format"),
    ],
)
def test_a_faulty_table_is_refused_by_its_cause(read, content, cause):
    with refused(cause):
        read(content, SHEET)


def test_compression_goes_by_content_and_not_by_name(read):
    assert_holds(read(TABLE, name="unpacked.csv.gz"))
    assert_holds(read(gzip.compress(TABLE.encode()), name="packed.csv"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_file_longer_than_the_head_that_shows_its_encoding(read, monkeypatch, encoding):
    monkeypatch.setattr("omicsieve.readers.bytes.text._BLOCK", 64)
    names = [f"{'ö' * 9}{j}" for j in range(40)]
    text = "gene,a,b,c,d\n" + "".join(f"{name},1,2,3,4\n" for name in names)
    for blocks in range(1, 6):
        monkeypatch.setattr("omicsieve.readers.bytes.text._HEAD", 64 * blocks)
        assert list(frame(read(text.encode(encoding), SHEET))) == names


def test_a_misspelt_path_gets_the_nearest(write):
    with refused("There is no file .*Did you mean 'table.csv'"):
        sv.read(write(TABLE).with_name("tabel.csv"))
