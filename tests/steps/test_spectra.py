import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import savgol_filter

import omicsieve as sv
from omicsieve.assays.base import assay_named
from omicsieve.data.spectra import SpectraBlock, Spectrum
from omicsieve.errors import InputError
from omicsieve.protocol.prepare import Preprocessor
from omicsieve.steps.base import STEPS
from omicsieve.steps.spectra.signal import BaselineRemoved, Smoothed
from omicsieve.steps.spectra.trace import PeakFinder, Trace
from tests import support
from tests.cases.spectra import PEAKS, draw_spectrum, simulate_spectra, spectra_cohort

PER_SPECTRUM = ["mz_range", "stabilise", "smooth", "baseline", "ion_current", "detect_peaks"]
CENTROIDS = ["detect_peaks", "align", "bin_peaks"]
signals = arrays(np.float64, st.integers(1, 80), elements=st.integers(0, 30).map(float))


def prepared(spectra, steps=None):
    chain = (
        assay_named("spectra").default_chain if steps is None else tuple(map(STEPS.create, steps))
    )
    cohort = sv.Cohort(SpectraBlock.of(spectra), np.arange(len(spectra)) % 2)
    return Preprocessor(cohort, 0).prepare("data", chain)


def applied(part, spectra):
    values = SpectraBlock.of(spectra).copy_values()
    for step in part.steps:
        values = step.apply(values, None)
    return values


@pytest.fixture(scope="module")
def fiedler(shared):
    return list(sv.read(shared / "data/spectra/fiedler").blocks[0].storage[:, 0])


def test_stages_match_maldiquant(fiedler, shared):
    reference = pd.read_csv(shared / "reference/spectra/stages.csv.gz")
    for name, own in reference.groupby("sample"):
        spectra = [spectrum for spectrum in fiedler if spectrum.name == name] * 2
        smoothed, level, normalised = (
            prepared(spectra, PER_SPECTRUM[:stop]).values[0, 0].intensity[own["index"]]
            for stop in (3, 4, 5)
        )
        np.testing.assert_allclose(smoothed, own["smoothed"], rtol=1e-6)
        np.testing.assert_allclose(smoothed - level, own["baseline"], rtol=1e-6)
        np.testing.assert_allclose(normalised, own["tic_normalised"], rtol=1e-6, atol=1e-15)


def test_peaks_match_maldiquant(fiedler, shared):
    reference = pd.read_csv(shared / "reference/spectra/peaks_unaligned.csv")
    for trace in prepared(fiedler, PER_SPECTRUM).values[:, 0]:
        own = reference[reference["sample"] == trace.spectrum.name]
        assert list(trace.mz.searchsorted(trace.peaks.mz)) == list(own["index"])
    table = pd.read_csv(shared / "reference/spectra/feature_matrix.csv", index_col=0)
    part = prepared(fiedler, [*PER_SPECTRUM, "align", {"method": "bin_peaks", "frequency": 0.25}])
    theirs, ours = table.columns.astype(float).to_numpy(), part.steps[-1].centres
    nearest = np.abs(ours[:, None] - theirs).argmin(axis=0)
    assert (np.abs(ours[nearest] / theirs - 1) < 0.002).mean() >= 0.95
    assert len(ours) <= 1.05 * len(theirs)
    heights = table.loc[[spectrum.name for spectrum in fiedler]].to_numpy()
    assert np.isclose(part.values[:, nearest], heights, rtol=0.02).mean() > 0.95


@given(signals, st.integers(1, 12), st.integers(0, 4))
def test_smoothing_matches_scipy(signal, half, degree):
    smooth = Smoothed(half, degree).run(np.arange(len(signal)), signal, False)
    width = 2 * min(half, (len(signal) - 1) // 2) + 1
    expected = savgol_filter(signal, width, degree).clip(0) if width > degree else signal
    np.testing.assert_allclose(smooth, expected, atol=1e-7)


@given(signals, st.integers(1, 50))
def test_baselines_follow_their_definitions(signal, half):
    mz, snip = np.arange(len(signal)), signal.copy()
    for k in range(min(half, (len(signal) - 1) // 2), 0, -1):
        snip[k:-k] = np.minimum(snip[k:-k], (snip[: -2 * k] + snip[2 * k :]) / 2)
    np.testing.assert_allclose(BaselineRemoved("snip", half).run(mz, signal, False), signal - snip)
    windows = [slice(max(i - half, 0), i + half + 1) for i in mz]
    eroded = np.array([signal[window].min() for window in windows])
    opened = [eroded[window].max() for window in windows]
    top_hat = BaselineRemoved("top_hat", half).run(mz, signal, False)
    np.testing.assert_allclose(top_hat, signal - opened)


@given(signals, st.integers(1, 9))
def test_peaks_top_their_windows_and_stand_apart(signal, half):
    peaks = PeakFinder(half, 0).find(np.arange(len(signal)), signal, False)
    assert all(signal[i] == signal[max(i - half, 0) : i + half + 1].max() for i in peaks.mz)
    assert (np.diff(peaks.mz) > half).all()
    assert peaks.height.max(initial=0) == signal.max()


@pytest.mark.parametrize("warp", ["lowess", "linear", "quadratic"])
def test_a_new_spectrum_is_warped_onto_the_training_peaks(warp):
    rng, heights = np.random.default_rng(0), np.full(len(PEAKS), 3000.0)
    spectra = [draw_spectrum(f"s{i}", heights, rng, True, drift=0) for i in range(10)]
    part = prepared(spectra, ["detect_peaks", {"method": "align", "warp": warp}])
    trace = applied(part, [draw_spectrum("new", heights, rng, True, drift=0.0015)])[0, 0]
    assert np.abs(trace.peaks.mz - PEAKS).min() > 2.5
    np.testing.assert_allclose(trace.aligned(trace.peaks.mz), PEAKS, atol=0.35)
    np.testing.assert_allclose(trace.measured(trace.aligned(trace.mz)), trace.mz, atol=1e-3)


@pytest.mark.parametrize("drift", [-0.009, -0.003, 0.002, 0.005])
def test_a_spectrum_that_is_off_by_over_the_tolerance_gives_the_same_peaks(drift):
    rng = np.random.default_rng(0)
    mz, heights = np.sort(rng.uniform(2000, 9000, 120)), rng.uniform(1, 9, 120)
    part = prepared([Spectrum.of(f"s{i}", mz, heights) for i in range(4)], CENTROIDS)
    values = applied(part, [Spectrum.of("new", mz * (1 + drift), heights)])
    np.testing.assert_allclose(values, part.values[:1])


def test_runs_that_were_calibrated_differently_share_their_bins():
    rng = np.random.default_rng(0)
    mz, heights = np.geomspace(2000, 9000, 150) + rng.uniform(-4, 4, 150), rng.uniform(1, 9, 150)
    drifts = np.repeat([0, 0.004, -0.003], 5)
    spectra = [Spectrum.of(f"s{i}", mz * (1 + d), heights, True) for i, d in enumerate(drifts)]
    np.testing.assert_allclose(prepared(spectra, CENTROIDS).values, np.tile(heights, (15, 1)))


def test_a_rare_class_keeps_its_peak_and_no_bin_is_one_spectrum_s_own():
    def peaks(number):
        mz = [1000, 2000, *[3000] * (number < 4), *[4000] * (number == 9)]
        return Spectrum.of(f"s{number}", mz, np.full(len(mz), 1.0 + number))

    part = prepared([peaks(number) for number in range(40)])
    assert list(part.features.ids) == ["m/z 1000.0", "m/z 2000.0", "m/z 3000.0"]
    assert list(np.flatnonzero(part.values[:, 2])) == [0, 1, 2, 3]


def test_even_bins_hold_the_area():
    mz = np.linspace(100, 199.9, 1000)
    spectra = [Spectrum.of(name, mz, mz) for name in "ab"]
    part = prepared(spectra, [{"method": "bin_evenly", "width": 10}])
    assert part.features.ids[0] == "m/z 105.0"
    np.testing.assert_allclose(part.values[0, :-1], 10 * np.arange(105, 195, 10))


@pytest.mark.parametrize("intensity", [0.0, 7.0, None])
def test_an_empty_spectrum_stays_empty(intensity):
    spectra, _ = simulate_spectra(n=8)
    mz = [] if intensity is None else spectra[3].mz
    spectra[3] = Spectrum.of("blank", mz, np.full(len(mz), intensity))
    values = prepared(spectra).values
    assert not values[3].any()
    assert values[[2, 4]].max(axis=1).min() > 0


def test_a_wider_spectrum_is_cut_to_the_training_range():
    spectra, _ = simulate_spectra(n=8)
    part, own = prepared(spectra), spectra[0]
    wider = Spectrum.of(
        "wide", np.append(own.mz, np.arange(4001, 5000)), np.pad(own.intensity, (0, 999), "wrap")
    )
    np.testing.assert_allclose(applied(part, [wider]), part.values[:1])


def test_each_spectrum_is_processed_once_per_run_and_pickles_without_the_results(monkeypatch):
    cohort, runs, compute = spectra_cohort(n=24), [], BaselineRemoved.run
    before = pickle.dumps(cohort)
    monkeypatch.setattr(BaselineRemoved, "run", lambda *a: runs.append(1) or compute(*a))
    sv.discover(cohort, support.protocol(permutations=2), jobs=1)
    # The report's example is drawn from a run of its own.
    assert len(cohort) <= len(runs) <= len(cohort) + 1
    assert len(pickle.dumps(cohort.blocks[0].storage)) < len(before)


def test_a_spectrum_remembers_a_bounded_number_of_settings():
    spectrum = simulate_spectra(n=4)[0][0]
    traces = [Trace(spectrum, 0, 1500, (Smoothed(half, 2),)) for half in range(2, 30)]
    results = [trace.intensity for trace in traces]
    assert traces[-1].intensity is results[-1]
    assert traces[0].intensity is not results[0]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["align"], 'need the step "detect_peaks"'),
        (["detect_peaks", "smooth"], 'go before "detect_peaks"'),
        ([{"method": "mz_range", "low": 9000}], "outside the range"),
        ([{"method": "mz_range", "low": 9000, "high": 10}], "low must be below high"),
        ([{"method": "bin_evenly", "width": 1e-6}], "Widen the bins"),
    ],
)
def test_wrong_steps_are_explained(steps, message):
    with pytest.raises(InputError, match=message):
        prepared(simulate_spectra(n=4)[0], steps)


def test_profiles_and_centroids_do_not_mix():
    profiles, centroids = (simulate_spectra(n=4, centroided=mode)[0] for mode in (False, True))
    with pytest.raises(InputError, match="Export all in one mode"):
        prepared(profiles + centroids)
    with pytest.raises(InputError, match="'s0' is a list of peaks"):
        applied(prepared(profiles), centroids)
