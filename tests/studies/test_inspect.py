import gzip
import html

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.errors import WORDING
from omicsieve.options.commands import as_flag
from omicsieve.studies.inspect import account
from tests.support import protocol, simulate


@pytest.fixture
def files(tmp_path):
    table, outcome = simulate(n=24, p=40)
    table.iloc[1] = table.iloc[3]
    table.iloc[7] += 6
    table["g38"], table["g39"] = 5.0, np.nan
    table.iloc[2, 2] = np.nan
    sheet = pd.DataFrame({"class": outcome, "patient": np.arange(24) // 2, "plate": [1, 2] * 12})
    sheet.iloc[-1, 0] = None
    table.T.to_csv(tmp_path / "table.tsv", sep="\t")
    sheet.to_csv(tmp_path / "sheet.csv")
    return tmp_path / "table.tsv", "--samples", tmp_path / "sheet.csv", "--outcome", "class"


@pytest.mark.parametrize(
    "fact",
    [
        "table.tsv was read as tab-separated text, with samples in columns.",
        "23 samples x 40 features; values already on a log",
        "24 missing values (2.61%); 1 constant feature; 1 empty feature",
        "1 sample without a value of 'class' left out: 's23'",
        "The positive class is case",
        "Groups: 12, from 'patient', of 1 to 2 samples each",
        "Batches: 2, from 'plate', of 11 to 12 samples each",
        "'s1 = s3'",
        "1 outlying sample, far from the rest across the features, kept: 's7'",
    ],
)
def test_it_says_what_was_understood(cli, files, fact):
    code, out, _ = cli("inspect", *files)
    assert code == 0
    assert fact in out


def test_a_sample_is_compared_with_its_own_batch():
    table, y = simulate(n=62, p=100)
    batches = np.repeat(["array", "other", "tiny"], [40, 19, 3])
    table[batches != "array"] -= 8
    table.iloc[45] += 8  # like the first batch, and unlike its own
    known = "\n".join(account(sv.Cohort(table, y, batches=batches)))
    assert "1 outlying sample, far from the rest across the features, kept: 's45'." in known
    assert "the batches 'other', 'tiny' lie far from the rest" in known
    unknown = "\n".join(account(sv.Cohort(table, y)))
    assert "outlying" not in unknown
    assert "21 of 62 samples lie far from the rest" in unknown


@pytest.mark.parametrize("size", [4, 8, 9, 15])
def test_noise_in_small_batches_has_no_outlying_sample(size):
    for seed in range(5):
        cohort = sv.Cohort(*simulate(n=10 * size, seed=seed), batches=np.arange(10 * size) // size)
        assert "far from the rest" not in "".join(account(cohort))


def test_noise_has_no_outlying_sample():
    accounts = (account(sv.Cohort(*simulate(n=40, p=100, seed=seed))) for seed in range(20))
    assert not any("outlying" in line for lines in accounts for line in lines)


def test_the_report_gives_the_same_account(cli, files, tmp_path):
    with WORDING.set(as_flag):
        cohort = sv.read(files[0], samples=files[2], outcome="class")
        sv.discover(cohort, protocol=protocol(), jobs=1).save(tmp_path / "out")
    report = html.unescape((tmp_path / "out" / "report.html").read_text())
    assert all(line in report for line in cli("inspect", *files).out.splitlines())


def test_to_writes_sample_features_then_outcome(cli, files, tmp_path):
    assert cli("inspect", *files, "--to", tmp_path / "read.csv.gz").code == 0
    with gzip.open(tmp_path / "read.csv.gz") as file:
        written = pd.read_csv(file)
    assert list(written) == ["sample", *(f"g{j}" for j in range(40)), "class"]
    given = pd.read_csv(files[0], sep="\t", index_col=0).T[:-1]
    np.testing.assert_allclose(written.iloc[:, 1:-1], given, rtol=1e-14)


def test_to_loses_no_file(cli, files, tmp_path):
    (other := tmp_path / "other.csv").write_text("mine")
    assert "--overwrite" in cli("inspect", *files, "--to", other).err
    assert other.read_text() == "mine"
    assert cli("inspect", *files, "--to", other, "--overwrite").code == 0
    assert other.read_text().startswith("sample,g0")
    assert "is being read" in cli("inspect", *files, "--to", files[2], "--overwrite").err


def test_a_fault_exits_with_2_and_one_message(cli, files):
    code, out, err = cli("inspect", *files[:-1], "clas")
    assert (code, out) == (2, "")
    assert err == "Error: There is no column 'clas' for --outcome. Did you mean 'class'?\n"
