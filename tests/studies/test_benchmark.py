import numpy as np
import pandas as pd
import pytest
from scipy import stats

import omicsieve as sv
from omicsieve.protocol.spec import Protocol
from omicsieve.studies.benchmark.components import components
from tests import support
from tests.support import simulate, write_study

ONE_REPEAT = {"method": "nested", "folds": 3, "repeats": 1}


def test_protocols_share_splits_and_are_compared_in_pairs():
    cohorts = {f"c{seed}": support.cohort(n=90, effect=0.7, seed=seed) for seed in range(4)}
    protocols = [support.protocol(name=f"size {size}", sizes=[size]) for size in (1, 4)]
    result = sv.benchmark(cohorts, protocols, estimator=ONE_REPEAT, jobs=1)
    scores = result.results.pivot(index="cohort", columns="protocol", values="estimate")
    expected = stats.ttest_rel(scores["size 4"], scores["size 1"]).confidence_interval()
    small, large = result.standings
    assert (large.difference_low, large.difference_high) == pytest.approx(expected)
    assert (result.best, large.mean_rank, small.mean_rank) == ("size 4", 1, 2)
    assert (small.size, large.size) == (1, 4)
    assert large.stability > small.stability
    alone = sv.discover(cohorts["c0"], protocols[1], jobs=1)
    assert alone.performance.estimate == pytest.approx(scores.loc["c0", "size 4"])


def test_each_choice_of_a_protocol_is_a_component():
    entry = {
        "steps": [{"method": "assay", "normalise": [False, True]}],
        "selectors": ["test", "forward"],
        "sizes": [3, 5, 10, 20],
        "learners": ["ridge", "linear_svm"],
    }
    found = components(Protocol(name="mine", candidates=[entry]), "binary")
    assert [name.removeprefix("mine: ") for name in found] == [
        *("assay (normalise = false)", "assay (normalise = true)"),
        *("test", "forward", "ridge", "linear_svm"),
        *("size 3", "size 5", "size 10", "size 20"),
    ]
    (entry,) = found["mine: forward"].candidates
    assert ([one.name for one in entry.selector_methods], len(entry.sizes)) == (["forward"], 4)


def test_a_suite_file_with_own_splits_and_a_test_cohort(cli, tmp_path):
    table, y = simulate(n=90)
    write_study(tmp_path / "study", table, y, site=["here"] * 50 + ["there"] * 40)
    pd.DataFrame({"fold": np.arange(90) % 3}, table.index).to_csv(tmp_path / "folds.csv")
    reading = 'data = "study/data.csv"\nsamples = "study/samples.csv"\noutcome = "class"\n'
    (tmp_path / "suite.toml").write_text(
        'protocols = ["quick"]\ncomponents = true\n'
        f'[[cohorts]]\nname = "own"\n{reading}splits = "folds.csv"\n'
        f'[[cohorts]]\nname = "across"\n{reading}where = "site=here"\n'
        'test = { where = "site=there" }\n'
    )
    assert cli("benchmark", tmp_path / "suite.toml", "--jobs", 1, "--out", tmp_path / "o").code == 0
    results = pd.read_csv(tmp_path / "o/results.csv", index_col=["cohort", "protocol"])
    small, middle, large = results.loc["own", "size"][1:]  # less the markers without weight
    assert 3 == small < middle <= 10 < large <= 30
    model = sv.discover(sv.Cohort(table[:50], y[:50]), "quick", jobs=1).model
    expected = sv.validate(model, sv.Cohort(table[50:], y[50:])).performance
    assert results.loc[("across", "quick"), "estimate"] == pytest.approx(expected.estimate)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cohorts = []", "cohorts"),
        ('[[cohorts]]\nname = "a"\ndata = "x.csv"\nsamplez = "y"', "samplez.*no such setting"),
        ('[[cohorts]]\nname = "a"\ndata = "absent.csv"', "In the cohort 'a'.*absent.csv"),
        ("format_version = 2", "Upgrade"),
        pytest.param("a" + ".a" * 200_000 + " = 1", "nests deeper", id="deep key"),
    ],
)
def test_a_faulty_suite(text, message, tmp_path):
    (tmp_path / "suite.toml").write_text(text)
    with pytest.raises(sv.InputError, match=message):
        sv.benchmark(tmp_path / "suite.toml")


def test_training_samples_left_out_of_a_test_cohort_are_counted():
    table, y = simulate(n=90)
    pair = sv.Cohort(table[:50], y[:50]), sv.Cohort(table[40:], y[40:])
    result = sv.benchmark({"pair": pair}, support.protocol(), jobs=1)
    assert any("Left out: 10 samples" in line for line in result.account)
