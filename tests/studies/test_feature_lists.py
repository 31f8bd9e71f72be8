"""--keep and --drop limit the markers, and leave the values' preparation as it was."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import omicsieve as sv
from omicsieve.assays.base import assay_of
from omicsieve.studies.inspect import as_one_table
from tests import support

PATHWAY = ["g0", "g1", "g2", "g3"]


@pytest.fixture(scope="module")
def study():
    """A pathway that doubles as a whole, under depths that vary far more. g9 is off the list."""
    rng, ids = np.random.default_rng(0), pd.Index([f"s{i}" for i in range(40)], name="sample")
    means, case = np.tile(rng.lognormal(3, 2.5, 300), (40, 1)), np.arange(40) % 2
    means[:, :4], means[:, 9], means[:, 10] = 200 * (1 + case[:, None]), 50 + 500 * case, 0.1
    counts = rng.poisson(means * rng.lognormal(0, 1, (40, 1)))
    sheet = pd.DataFrame({"class": np.array(["control", "case"])[case]}, ids)
    return pd.DataFrame(counts, ids, [f"g{j}" for j in range(300)]), sheet


def read(table, sheet, **lists):
    return sv.read(table, samples=sheet, outcome="class", **lists)


def test_unlisted_genes_give_the_library_size_but_are_never_markers(study, tmp_path):
    table, sheet = study
    result = sv.discover(read(table, sheet, keep=PATHWAY), "quick", jobs=1)
    assert set(result.signature) <= set(PATHWAY)
    assert result.performance.estimate > 0.98
    result.model.save(tmp_path / "model.json")
    model = sv.load_model(tmp_path / "model.json")
    assert_allclose(model.predict(3 * table)["score"], result.model.predict(table)["score"], 0.01)


def test_rankings_comparisons_and_the_exported_table_hold_listed_genes_alone(study):
    cohort = read(*study, keep=[*PATHWAY, "g20", "g21", "g22"], drop=["g0"])
    expected = {"g1", "g2", "g3", "g20", "g21", "g22"}
    assert set(sv.rank(cohort)["feature"]) == expected
    assert set(as_one_table(cohort)) == {"sample", "class", *expected}
    compared = sv.compare(cohort, methods=["relieff", "moderated_t"], top=2, subsamples=3, jobs=1)
    assert set(compared.rankings["feature"]) == expected


def test_a_dropped_gene_is_gone(study):
    assert "g9" in sv.discover(read(*study), "quick", jobs=1).signature
    assert "g9" not in read(*study, drop=["g9"]).blocks[0].features.ids


def test_a_list_of_unexpressed_genes_and_steps_without_a_library_size_are_refused(study):
    with pytest.raises(sv.InputError, match="`keep` lists has enough reads"):
        sv.discover(read(*study, keep=["g10"]), "quick", jobs=1)
    with pytest.raises(sv.InputError, match='Add "tmm"'):
        sv.discover(read(*study, keep=PATHWAY), support.protocol(["log", "impute"]), jobs=1)


def test_a_short_list_of_intensities_is_still_logged():
    table, y = support.simulate()
    (block,) = read(4**table, y.to_frame(), keep=PATHWAY).blocks
    assert (list(block.features.ids), assay_of(block).name) == (PATHWAY, "intensity")
