"""Random cohorts in random dialects read back equal, and mangled files never crash."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import omicsieve as sv
from omicsieve.readers.cells.numbers import NumberReader
from omicsieve.runtime.spreadsheet import write_csv
from omicsieve.studies.inspect import account, as_one_table
from tests.readers import examples
from tests.readers.files import SHEET, TABLE, TURNED, assert_holds, labels

NO_IDS = np.empty(0, int)
ODD_IDS = ["007", "1e5", "NA", "nan", "TRUE", "1-Mar", "a,b", "a;b", 'a"b', "a b", "Größe", "3'UTR"]
ODD_IDS += ["-5", "=x", "@y", "a|b", "1.10", "<b>", "$x$", "(R)-x", "#7", "µ"]


def random_cohort(rng):
    n, p = rng.integers(3, 12), rng.integers(2, 12)
    odd = list(rng.permutation(ODD_IDS))
    samples = [odd.pop() if rng.random() < 0.3 else f"S{i}" for i in range(n)]
    features = [odd.pop() if rng.random() < 0.3 else f"g{j}" for j in range(p)]
    values = rng.normal(size=(n, p)) * 10.0 ** rng.integers(-7, 8)
    values = [values, values.round(2), values.round()][rng.integers(3)] + 0.0
    values[:, 1:][rng.random((n, p - 1)) < 0.15] = np.nan
    classes = pd.DataFrame({"class": np.resize(["süß", "no, never"], n)}, samples)
    return pd.DataFrame(values, samples, features), classes


def in_a_dialect(table, corner, rng):
    def pick(*options):
        return options[rng.integers(len(options))]

    delimiter, gap = pick(",", ";", "\t"), pick("", "NA", "NaN", "n/a", "#N/A")
    mark = "." if delimiter == "," else pick(".", ",")

    def spelt(cell):
        if isinstance(cell, str):
            return cell
        return gap if np.isnan(cell) else repr(cell).removesuffix(".0").replace(".", mark)

    rows = [[corner, *table.columns], *([*map(spelt, row)] for row in table.itertuples())]
    if pick(False, False, True):
        rows = [[*row, ""] for row in rows]
    rows = pick([], [], [["Results of the study"], []]) + rows + pick([], [[], [""] * 3])
    ending, quoting = pick("\n", "\r\n", "\r"), pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(rows)
    content = text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    return pick(content, content, gzip.compress(content))


@pytest.mark.parametrize("seeds", np.arange(200).reshape(4, -1))
def test_random_cohorts_read_back_equal(read, seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        table, classes = random_cohort(rng)
        content = in_a_dialect(table.T if seed % 2 else table, "id" if seed % 3 else "", rng)
        cohort = read(content, in_a_dialect(classes.sample(frac=1, random_state=rng), "id", rng))
        assert_holds(cohort, table.to_dict("list"), table.index)
        assert labels(cohort) == list(classes["class"]), seed


def test_our_own_table_reads_back_equal(tmp_path):
    for seed in range(50):
        table, classes = random_cohort(np.random.default_rng(seed))
        cohort = sv.read(table, samples=classes, outcome="class")
        write_csv(as_one_table(cohort), tmp_path / "again.csv")
        again = sv.read(tmp_path / "again.csv", outcome="class")
        assert_holds(again, table.to_dict("list"), table.index)
        assert labels(again) == list(classes["class"]), seed


@settings(max_examples=150)
@given(
    st.lists(
        st.floats(allow_nan=False, allow_infinity=False).map(repr)
        | st.from_regex(
            r"[+-]?([0-9]{1,22}\.?[0-9]{0,22}|\.[0-9]+)([eE][+-]?[0-9]{1,2})?", fullmatch=True
        ),
        min_size=1,
    )
)
def test_numbers_round_exactly_as_python_rounds_them(cells):
    assert_read_exactly(cells)


def test_long_numbers_and_ties_round_exactly():
    rng = np.random.default_rng(0)
    wholes = rng.integers(2**53, 10**19, 20_000, np.uint64)
    cells = [f"{whole}e-{rng.integers(23)}" for whole in wholes]
    assert_read_exactly([*cells, *(f"{2**52 + k}.5" for k in range(9)), str(2**53 + 1), "9" * 20])


def assert_read_exactly(texts):
    for others in ([], ["1.2.3"]):
        values = NumberReader("table", ",").read(pa.array(texts + others), NO_IDS)
        assert values[: len(texts)].tolist() == list(map(float, texts))


@pytest.mark.parametrize(
    "cell", ["1e", "1e+", "-", ".", "e5", "1x", "--1", "1.2.3", "1 2", "0x1", "1_0", "-nan(1)", ""]
)
def test_what_only_starts_like_a_number_is_none(cell):
    values = NumberReader("table", ",").read(pa.array([cell, "2"]), NO_IDS)
    np.testing.assert_array_equal(values, [np.nan, 2])


SCRAPS = [
    b'"',
    b"\t",
    b",",
    b";",
    b"\n",
    b"\r",
    b"#",
    b"\0",
    b"\xff",
    b"\xc3",
    b"-",
    b"{",
    b" ",
    b"9" * 30,
]


def mangled(content, rng):
    for _ in range(rng.integers(1, 4)):
        at, lines = rng.integers(len(content) + 1), content.splitlines(keepends=True) or [b""]
        line = rng.integers(len(lines))
        content = [
            content[:at],
            content[at:],
            content[:at] + content[at + rng.integers(1, 12) :],
            content[:at] + SCRAPS[rng.integers(len(SCRAPS))] + content[at:],
            content[:at] + SCRAPS[rng.integers(len(SCRAPS))] + content[at + 1 :],
            b"".join(lines[:line] + lines[line + 1 :]),
            b"".join(lines[: line + 1] + lines[line:]),
        ][rng.integers(7)]
    return content


TOOLS = ("GEO", "GCT", "GCT3", "ARFF", "FEATURECOUNTS", "MAXQUANT", "DIANN", "OLINK")
ORIGINALS = {
    **{name: ("data", getattr(examples, name)) for name in TOOLS},
    "table": ("data", TABLE),
    "turned": ("data", TURNED),
    "htseq": ("data", "g1\tA\t10\ng2\t\t7\n__no_feature\t\t99\n"),
    "sheet": ("samples", SHEET),
    "CLS": ("samples", examples.CLS),
    "annotation": ("annotation", "feature,symbol\ng1,A\ng2,B\n"),
    "list": ("keep", "gene,rank\ng1,1\ng2,2\n"),
}


@pytest.mark.parametrize("name", ORIGINALS)
def test_a_mangled_file_reads_or_gets_one_message(write, name):
    role, original = ORIGINALS[name]
    rng, table, messages = np.random.default_rng(0), write(TABLE), []
    for _ in range(50):
        path = write(mangled(original.encode(), rng), f"mangled.{name.lower()}")
        options = {role: path, **({"outcome": "class"} if role == "samples" else {})}
        try:
            account(sv.read(options.pop("data", table), **options))
        except sv.InputError as error:
            messages.append(str(error))
    assert messages
    assert all(len(message) < 1000 and "\n" not in message for message in messages)
