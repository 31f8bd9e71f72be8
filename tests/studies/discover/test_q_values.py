"""The false discovery rate holds among the selected markers, whatever the design."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import omicsieve as sv
from benchmarks.q_values import at_level, draw
from omicsieve.data.cohort import Cohort
from omicsieve.protocol.search import Search
from omicsieve.studies.discover.q_values import among_selected, marker_q_values
from tests import support


def q_values(cohort, seed=0, **settings):
    search = Search(cohort, support.protocol(**{"sizes": [20]} | settings), seed)
    model = search.model()
    return pd.Series(marker_q_values(model, search), model.markers.ids)


def test_with_every_feature_selected_they_are_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(50) ** 3
    assert among_selected(-p_values, 50 * p_values) == pytest.approx(
        false_discovery_control(p_values)
    )


@pytest.mark.parametrize("design", ["10 markers, 40 samples", "3 whole modules"])
def test_a_tenth_at_most_of_the_established_markers_are_unrelated(design):
    """Forward selection keeps few of a module, so a rate over all features would not hold."""
    runs = []
    for seed in range(20):
        cohort, true = draw(design, np.random.default_rng(seed))
        found = q_values(cohort, seed, selector="forward")
        runs.append((-found.to_numpy(), found.index.isin(cohort.blocks[0].features.ids[true])))
    false, found = at_level(runs, -0.1)
    assert false.mean() <= 0.1 + 2 * false.std() / np.sqrt(len(runs))
    assert found.mean() >= 3


@pytest.mark.parametrize("kind", ["binary", "multiclass", "continuous", "survival"])
def test_planted_markers_are_established_for_every_outcome(kind):
    found = q_values(support.cohort(kind, n=120, effect=1.5))
    planted = found.index.isin(["g0", "g1", "g2", "g3"])
    assert planted.sum() == 4
    assert found[planted].max() <= 0.01
    assert found[~planted].median() > 0.3


@pytest.mark.parametrize("link", ["groups", "batches", "covariates"])
def test_what_the_design_explains_is_no_discovery(link):
    """Told nothing of the design, the same tables nearly always show established markers."""
    told, untold = [], []
    for rng in map(np.random.default_rng, range(15)):
        sets = np.arange(90) // (3 if link == "groups" else 45)
        y = sets % 2 if link == "groups" else 1 * (rng.random(90) < 0.2 + 0.6 * sets)
        values = rng.standard_normal((90, 200)) + 2 * rng.standard_normal((30, 200))[sets]
        design = pd.DataFrame({"age": 1.0 * sets}) if link == "covariates" else sets
        told.append(q_values(Cohort(values, y, **{link: design})).min() <= 0.1)
        untold.append(q_values(Cohort(values, y)).min() <= 0.1)
    assert sum(told) <= 4
    assert sum(untold) >= 13


def test_markers_are_found_within_pairs_of_samples():
    rng, pairs, y = np.random.default_rng(0), np.arange(40) // 2, np.arange(40) % 2
    values = rng.standard_normal((40, 100)) + 2 * rng.standard_normal((20, 100))[pairs]
    values[:, :3] += 2.5 * y[:, None]
    cohort = Cohort(values, y, pairs)
    assert q_values(cohort)[cohort.blocks[0].features.ids[:3]].max() <= 0.05


def test_there_are_none_where_the_batch_is_the_outcome_or_a_step_has_seen_it():
    table, y = support.simulate("binary")
    assert q_values(Cohort(table, y, batches=y)).isna().all()
    assert q_values(Cohort(table, y), steps=("assay", "pls"), sizes=[2]).isna().all()


def test_a_quick_run_writes_and_explains_them(tmp_path):
    table, y = support.simulate("binary", effect=2.0)
    sv.discover(sv.Cohort(table, y), protocol="quick", jobs=1, out=tmp_path / "result")
    signature = pd.read_csv(tmp_path / "result/signature.csv")
    assert signature.columns[-1] == "q_value"
    assert signature["q_value"].isna().equals(signature["role"] == "reference")
    count = (signature["q_value"] <= 0.1).sum()
    assert count >= 2
    assert f"0.1 or less for {count} of" in (tmp_path / "result/report.html").read_text("utf-8")
    assert "Katsevich" in (tmp_path / "result/methods.md").read_text("utf-8")
