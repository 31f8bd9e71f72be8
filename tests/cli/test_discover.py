import re

import pandas as pd
import pytest

import omicsieve as sv
from tests.support import simulate, write_study


def test_the_demo_writes_everything_and_its_protocol_repeats_it(cli, tmp_path):
    out = tmp_path / "out"
    code, verdict, notes = cli("demo", "--permutations", 19, "--jobs", 1, "--out", out)
    assert code == 0
    assert verdict.startswith("There is a signal")
    assert "The positive class is BCR/ABL" in notes
    assert {path.name for path in out.iterdir()} == {
        *("report.html", "figures", "result.json", "signature.csv", "predictions.csv"),
        *("model.json", "protocol.toml", "methods.md", ".omicsieve-files.json"),
    }
    drawn = {path.name for path in (out / "figures").iterdir()}
    stems = {name.partition(".")[0] for name in drawn}
    assert drawn == {f"{stem}.{kind}" for stem in stems for kind in ("svg", "pdf", "csv")}
    assert "ABL1" in set(pd.read_csv(out / "signature.csv")["symbol"])
    page = (out / "report.html").read_text()
    assert not re.search(r"""(src|href)=["'](?!data:|#|figures/)|<script|url\(""", page)
    again = sv.discover(sv.demo_cohort(), out / "protocol.toml", jobs=2)
    saved = sv.load_result(out)
    assert (saved.signature, saved.permutation.null) == (again.signature, again.permutation.null)


def test_a_patient_column_is_the_group_unless_turned_off(cli, tmp_path):
    table, y = simulate()
    data = write_study(tmp_path, table, y, patient=[f"P{n // 2}" for n in range(48)])

    def divided(*options):
        run = cli("discover", *data, "--protocol", "quick", "--out", tmp_path / "o", *options)
        folds = pd.read_csv(tmp_path / "o/predictions.csv", index_col="sample")["fold"][table.index]
        return (folds[::2].to_numpy() != folds[1::2].to_numpy()).any(), "--group none" in run.err

    assert divided() == (False, True)
    assert divided("--group", "none", "--overwrite") == (True, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--protocol", "standrad"], "Did you mean 'standard'"),
        (["--max-size", 0], "--max-size is 0"),
        (["--permutations", -1], "--permutations is -1"),
        (["--positive", "cases"], "Did you mean 'case'"),
        (["--prevalence", 5], "between 0 and 1"),
    ],
)
def test_a_fault_exits_with_2_and_one_message(options, message, cli, tmp_path):
    data = write_study(tmp_path, *simulate())
    code, out, err = cli("discover", *data, "--out", tmp_path / "out", *options)
    assert (code, out, err.count("Error:")) == (2, "", 1)
    assert message in err
    assert not list(tmp_path.glob("out*"))
