"""QC samples, blanks and calibrators."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.assays.base import assay_of
from omicsieve.protocol.prepare import Preprocessor
from tests.readers.files import block, frame, said

ORDER = np.arange(61)
POOLS = ORDER % 5 == 0
IDS = pd.Index([f"run{n}" for n in ORDER], name="sample")
CLASSES = np.where(POOLS, "Pooled QC", np.where(ORDER % 2, "case", "control"))


def experiment(seed=0):
    """True log2 values, what the instrument gave, and the sheet."""
    rng = np.random.default_rng(seed)
    truth = rng.uniform(8, 20, 30) + rng.normal(0, 0.6, (61, 30)) * ~POOLS[:, None]
    drift = np.outer(np.sin(ORDER / 15), rng.normal(0, 1, 30)) - ORDER[:, None] / 60
    seen = pd.DataFrame(2 ** (truth + drift + rng.normal(0, 0.05, truth.shape)), IDS)
    return truth, seen.add_prefix("m"), pd.DataFrame({"class": CLASSES, "Run order": ORDER}, IDS)


@pytest.mark.parametrize(
    "sheet",
    [
        {"class": ["x", "y", "x", "y", "QC", "Solvent blank"]},
        {"class": list("xyxyxy"), "SampleType": [*["Sample"] * 4, "Calibrator", "Buffer"]},
        {"class": [*"xyxy", None, None]},
    ],
)
def test_controls_are_set_aside(sheet):
    ids = [*"abcd", "QC_01", "blank2"]
    data = pd.DataFrame(np.arange(12.0).reshape(6, 2), ids, ["g1", "g2"])
    cohort = sv.read(data, samples=pd.DataFrame(sheet, ids), outcome="class")
    assert list(cohort.sample_ids) == list("abcd")
    assert "were set aside" in said(cohort)


def test_patients_and_chosen_classes_stay():
    ids = ["QC1", "QC2", *"abcd"]
    data = pd.DataFrame(np.arange(12.0).reshape(6, 2), ids, ["g1", "g2"])
    for labels, options in (
        (["Control", "Standard", "Buffer"] * 2, {}),
        (["QC", "ON", "BC"] * 2, {"qc": "keep"}),
        (["QC", "ON", "BC"] * 2, {"where": "class=QC,ON,BC"}),
        (["QC", "ON"] * 3, {}),
    ):
        sheet = pd.DataFrame({"class": labels}, ids)
        assert len(sv.read(data, samples=sheet, outcome="class", **options)) == 6


@pytest.mark.parametrize("logged", [False, True])
def test_drift_is_corrected_from_the_pools_alone(logged):
    truth, seen, sheet = experiment()
    given, back = (np.log2(seen), np.positive) if logged else (seen, np.log2)

    def error(**options):
        values = back(frame(sv.read(given, samples=sheet, outcome="class", **options)))
        return (values - truth[~POOLS]).std().mean()

    assert error() < 0.1
    assert error(qc="set-aside") > 0.4
    before = frame(sv.read(given, samples=sheet, outcome="class"))
    given.iloc[1] *= 1.5
    after = frame(sv.read(given, samples=sheet, outcome="class"))
    pd.testing.assert_frame_equal(after[1:], before[1:])


def test_without_drift_the_correction_adds_little_noise():
    truth, _, sheet = experiment()
    seen = truth + np.random.default_rng(1).normal(0, 0.2, truth.shape)
    cohort = sv.read(pd.DataFrame(seen, IDS).add_prefix("m"), samples=sheet, outcome="class")
    assert (frame(cohort) - truth[~POOLS]).std().mean() < 0.21


def test_a_feature_that_is_mostly_noise_is_dropped():
    truth, _, sheet = experiment()
    truth[:, :2] += np.random.default_rng(1).normal(0, 1.5, (61, 2))
    truth[~POOLS, 1] += 8 * (CLASSES[~POOLS] == "case")
    data = pd.DataFrame(2**truth, IDS).add_prefix("m")
    cohort = sv.read(data, samples=sheet[["class"]], outcome="class")
    prepared = Preprocessor(cohort, 0).prepare("data", assay_of(block(cohort)).default_chain)
    assert set(data) - set(prepared.features.ids) == {"m0"}


@pytest.mark.parametrize(
    ("types", "kept"),
    [
        (["Case", "Control", "Healthy control", "PLATE_CONTROL"], 3),
        (["SAMPLE"] * 2 + ["CONTROL"] * 2, 2),
    ],
)
def test_only_olinks_own_controls_are_left_out(read, types, kept):
    rows = "".join(f"s{n},OID1,{n}.5,{kind}\n" for n, kind in enumerate(types))
    assert len(read("SampleID,OlinkID,NPX,Sample_Type\n" + rows)) == kept


def test_shared_controls(shared):
    folder = shared / "data" / "gastric_nmr"
    cohort = sv.read(folder / "expression.csv.gz", samples=folder / "samples.csv", outcome="class")
    assert frame(cohort).shape == (123, 149)
    assert set(cohort.outcome.levels) == {"GC", "BN", "HE"}
    olink = sv.read(shared / "faults" / "olink-sample-type" / "olink_type.csv")
    assert set(olink.samples["Sample_Type"]) == {"Case", "Control"}


def test_many_qc_samples_outside_the_sheet_are_no_mismatch_of_ids():
    ids = [*"abcd", *(f"QC{n}" for n in range(6))]
    data = pd.DataFrame(np.arange(20.0).reshape(10, 2), ids, ["g1", "g2"])
    sheet = pd.DataFrame({"class": list("xyxyx")}, list("abcde"))
    assert len(sv.read(data, samples=sheet, outcome="class")) == 4
