"""discover and predict, from files of spectra."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.assays.spectra.replicates import replicate_warnings
from omicsieve.assays.spectra.section import spectra_section
from omicsieve.assays.spectra.summary import summarise_spectra
from omicsieve.data.spectra import SpectraBlock, Spectrum
from omicsieve.document.page import Page
from omicsieve.errors import InputError
from omicsieve.protocol.matching import match
from omicsieve.protocol.search import Search
from omicsieve.report.render import write_report
from omicsieve.selectors.base import SELECTORS
from omicsieve.steps.spectra.align import LEAST_MATCHES, Aligned
from omicsieve.steps.spectra.bins import mz_of
from omicsieve.studies.confounding import tied_columns
from omicsieve.studies.discover.assay_findings import fitted_blocks, with_final_names
from omicsieve.studies.rank import rank
from tests import support
from tests.cases.spectra import MARKERS, simulate_spectra, spectra_cohort
from tests.support import viewed


@pytest.fixture(scope="module")
def spectra_model():
    return sv.discover(spectra_cohort(effect=2.0), support.protocol(), jobs=1).model


def test_the_simulated_cohort_gives_the_leak_test_an_alignment_to_guard(spectra_model):
    (branch,) = spectra_model.stored.model.branches
    (aligned,) = (step for step in branch.steps if isinstance(step, Aligned))
    assert len(aligned.reference) >= LEAST_MATCHES


def test_markers_are_the_planted_peaks(spectra_model):
    places = np.array([float(marker.removeprefix("m/z ")) for marker in spectra_model.signature])
    assert np.abs(places[:, None] - MARKERS).min(axis=1).max() < 3


def test_splits_name_a_peak_as_the_final_search_does():
    search = Search(spectra_cohort(), support.protocol(), 0)
    marker = search.model().markers.ids[0]
    panel = [("data", f"m/z {float(marker[4:]) + 0.4:.1f}"), ("data", "m/z 9.0")]
    blocks = fitted_blocks(search, search.model())
    assert with_final_names(blocks, [panel]) == [[("data", marker), *panel[1:]]]


def test_one_mzml_file_is_predicted_as_in_a_batch(shared, tmp_path):
    folder = shared / "data/spectra/fiedler"
    cohort = sv.read(folder, samples=folder / "samples.csv", outcome="class")
    assert len(set(cohort.units)) == 8
    result = sv.discover(cohort, "quick", jobs=1)
    assert result.signal != "found"
    result.model.save(tmp_path / "model.json")
    model = sv.load_model(tmp_path / "model.json")
    batch = model.predict(folder).set_index("sample")["score"]
    assert model.predict(folder / "LT178_1.mzML")["score"][0] == pytest.approx(batch["LT178_1"])
    as_text = model.predict(shared / "data/spectra/fiedler_text/LT178_1.txt.gz")
    assert as_text["score"][0] == pytest.approx(batch["LT178_1"], abs=1e-3)


def test_a_spectra_model_refuses_what_it_cannot_measure(spectra_model):
    elsewhere = Spectrum.of("far", np.arange(6000, 7000), np.arange(1000) % 50)
    table = spectra_model.predict(sv.Cohort(SpectraBlock.of([elsewhere]), sample_ids=["far"]))
    assert table["prediction"].isna().all()
    with pytest.raises(InputError, match="takes mass spectra"):
        spectra_model.predict(support.cohort())


def test_empty_and_poor_spectra_are_named(tmp_path):
    spectra, y = simulate_spectra()
    mz, noise = spectra[0].mz, np.random.default_rng(0).poisson(200, 1500)
    spectra[1] = Spectrum.of("blank", mz, 0 * mz)
    spectra[2] = Spectrum.of("noise", mz, noise)
    spectra[3] = Spectrum.of("short", mz[:900], spectra[0].intensity[:900])
    cohort = sv.Cohort(SpectraBlock.of(spectra), y, sample_ids=[s.name for s in spectra])
    view = viewed(summarise_spectra, cohort)
    for fault, name in (("stays empty", "blank"), ("signal-to-noise", "noise"), ("short", "short")):
        assert any(fault in line and repr(name) in line for line in view.warnings), view.warnings
    assert not viewed(summarise_spectra, spectra_cohort()).warnings
    example = view.example
    assert 0.8 < (example["baseline"] / example["intensity"]).median() < 1
    write_report(Page("Spectra", "", [spectra_section(view, "spectra")]), tmp_path, jobs=1)
    assert "After alignment" in (tmp_path / "report.html").read_text()


def test_predict_names_the_spectra_that_it_cannot_trust(spectra_model):
    own = simulate_spectra(seed=5, n=4)[0][0]
    spectra = [
        own,
        Spectrum.of("blank", own.mz, 0 * own.mz),
        Spectrum.of("foreign", own.mz, np.roll(own.intensity, 60)),
        Spectrum.of("short", own.mz[:1300], own.intensity[:1300]),
    ]
    cohort = sv.Cohort(SpectraBlock.of(spectra), sample_ids=[s.name for s in spectra])
    notes = match(spectra_model.stored, cohort).cohort.notes
    for fault, name in (("empty", "blank"), ("reference peaks", "foreign"), ("shorter", "short")):
        assert any(fault in line and line.endswith(f": {name!r}.") for line in notes), notes
    assert not any(repr(own.name) in line for line in notes)


def test_steps_may_follow_the_bins():
    result = sv.discover(spectra_cohort(), support.protocol(steps=["assay", "pca"]), jobs=1)
    assert not any(marker.startswith("m/z") for marker in result.signature)


def test_spectra_are_ranked_by_their_peaks():
    ranking, features = rank(spectra_cohort(effect=2.0), SELECTORS.create("test"))
    places = np.array([mz_of(marker) for marker in features.ids[ranking.order[:4]]])
    np.testing.assert_allclose(np.sort(places), MARKERS, atol=3)


@pytest.mark.parametrize(
    ("noise", "sheet", "grouped", "remedy"),
    [
        (0.1, True, False, "`group='spot'`"),
        (0.1, False, False, "Add a column"),
        (0.1, True, True, None),
        (30.0, True, False, None),
    ],
)
def test_replicates_without_a_group_are_pointed_out(noise, sheet, grouped, remedy):
    rng, spots = np.random.default_rng(0), np.arange(60) // 3
    values = rng.normal(size=(20, 50))[spots] + noise * rng.normal(size=(60, 50))
    values += 3 * noise * (spots % 2)[:, None]
    ids = [f"spot{spot}_{i % 3}" for i, spot in enumerate(spots)]
    samples = pd.DataFrame({"lab": spots // 10, **({"spot": spots} if sheet else {})}, ids)
    cohort = sv.Cohort(
        values, spots % 2, spots if grouped else None, samples=samples, sample_ids=ids
    )
    warnings = replicate_warnings(cohort, values)
    assert [remedy in line for line in warnings] == [True] if remedy else not warnings


def test_replicates_are_no_evidence_of_a_tie_to_the_outcome():
    patients = np.arange(16) // 2
    samples = pd.DataFrame({"age": np.array([37, 58, 51, 60, 43, 53, 71, 59])[patients]})
    cohort = sv.Cohort(np.eye(16), patients % 2, patients, samples=samples)
    assert not tied_columns(cohort)
