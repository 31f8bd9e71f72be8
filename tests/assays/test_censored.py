"""Cells beyond an assay's range, and qPCR."""

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from omicsieve.assays.base import assay_of
from omicsieve.data.censoring import NOT_DETECTED, TOO_HIGH, are
from omicsieve.protocol.prepare import Preprocessor
from tests.readers.files import block, frame

CASES = np.arange(40) % 2 == 0


def table(width, centre, seed=0):
    rng = np.random.default_rng(seed)
    values = centre + rng.uniform(-3, 3, width) + rng.normal(0, 0.7, (40, width))
    index = pd.Index([f"s{i}" for i in range(40)], name="sample")
    return pd.DataFrame(values.round(2), index).add_prefix("m")


def labelled(values):
    return values.assign(status=np.where(CASES, "case", "control"))


def with_word(values, word, rows=~CASES):
    return values.assign(m0=values["m0"].astype(object).mask(rows, word))


def discovered(data, **options):
    return sv.discover(
        labelled(data), "quick", outcome="status", positive="case", jobs=1, **options
    )


def test_marks_outlive_a_change_of_precision_and_sign():
    values = -np.array([NOT_DETECTED, TOO_HIGH, np.nan, 1], np.float64)
    for own in (values, values.astype(np.float32), values * 2 - 1):
        assert list(are(own, NOT_DETECTED) + 2 * are(own, TOO_HIGH)) == [1, 2, 0, 0]


@pytest.mark.parametrize("width", [3, 40])
@pytest.mark.parametrize(
    ("scale", "word", "sign"),
    [
        (np.positive, "<LOD", 1),
        (np.exp2, "n.d.", 1),
        (np.exp2, ">ULOQ", -1),
        (lambda x: x + 18, "No Ct", 1),
    ],
)
def test_a_censored_cell_goes_to_its_end_and_a_missing_one_does_not(width, scale, word, sign):
    data = with_word(scale(table(width, 8)), word)
    data.iloc[0, 0] = None
    cohort = sv.read(labelled(data), outcome="status")
    chain = assay_of(block(cohort)).default_chain
    unnormalised = tuple(step for step in chain if not step.needs_whole_sample)
    values = sign * Preprocessor(cohort, 0).prepare("data", unnormalised).values[:, 0]
    assert values[~CASES].max() < values[0]
    assert values[~CASES].max() < values[CASES][1:].min()


@pytest.mark.parametrize("word", ["Undetermined", 40])
def test_a_qpcr_panel_holds_delta_ct_and_its_directions_are_of_amounts(word, tmp_path):
    cycles = table(25, 26)
    cycles.loc[CASES, "m1"] -= 3
    result = discovered(data := with_word(cycles, word))
    signature = result.tables["signature"].set_index("feature")
    assert signature.index[0] == "m0"
    assert result.performance.estimate > 0.98
    assert set(signature["direction"].filter(["m0", "m1"])) == {"higher in case"}
    result.model.save(tmp_path / "model.json")
    scores = sv.predict(tmp_path / "model.json", data)["score"]
    for other in ("Undetermined", 45):
        diluted = with_word(cycles + 2, other)[result.signature]
        np.testing.assert_allclose(result.model.predict(diluted)["score"], scores, atol=1e-6)
        assert result.model.predict(diluted[1:2])["score"][0] == pytest.approx(scores[1])


def test_a_marker_that_was_always_detected_in_training_is_low_where_it_is_not():
    values = table(25, 8)
    values.loc[CASES, "m0"] += 4
    model = discovered(values, max_size=2).model
    assert set(model.predict(with_word(values, "<LOD", CASES))["prediction"][CASES]) == {"control"}


def test_the_table_as_read_keeps_its_censored_cells(tmp_path):
    with_word(table(5, 26), "Undetermined").to_csv(tmp_path / "ct.csv")
    sv.inspect(tmp_path / "ct.csv", to=tmp_path / "again.csv")
    again = block(sv.read(tmp_path / "again.csv"))
    assert again.assay == "qpcr"
    assert list(are(again.numbers()[:, 0], NOT_DETECTED)) == list(~CASES)


def test_a_covariate_under_its_limit_is_low():
    sheet = pd.DataFrame({"crp": ["<4", ">90", *map(str, range(5, 43))]}, table(3, 8).index)
    cohort = sv.read(table(3, 8), samples=sheet, covariates="crp")
    assert list(cohort.samples["crp"][:3]) == [2, 90, 5]


WELLS = [
    ("a", "ACTB", "UNKNOWN", "20.5"),
    ("a", "ACTB", "UNKNOWN", "21.5"),
    ("a", "IL6", "UNKNOWN", "Undetermined"),
    ("007", "ACTB", "UNKNOWN", "19"),
    ("007", "IL6", "UNKNOWN", "33"),
    ("007", "IL6", "UNKNOWN", "Undetermined"),
    ("c", "ACTB", "UNKNOWN", "22"),
    ("water", "IL6", "NTC", "38"),
]


@pytest.mark.parametrize("form", ["text", "workbook", "cfx"])
def test_results_by_well(write, tmp_path, form):
    wells = pd.DataFrame(WELLS, columns=["Sample Name", "Target Name", "Task", "CT"])
    wells.insert(0, "Well", range(1, 9))
    if form == "text":
        settings = "".join(f"* Setting {n} = 384-Well Block, or No\n" for n in range(40))
        parts = {"Sample Setup": wells.iloc[:, :4], "Results": wells, "Melt Curve": wells}
        texts = (f"\n[{n}]\n" + part.to_csv(sep="\t", index=False) for n, part in parts.items())
        path = write(settings + "".join(texts), "run.txt")
    elif form == "cfx":
        wells.columns = ["Well", "Sample", "Target", "Content", "Cq"]
        path = write(wells.replace("Undetermined", "NaN").set_axis([""] * 8).to_csv())
    else:
        with pd.ExcelWriter(path := tmp_path / "run.xlsx") as book:
            for name, part in (("Sample Setup", wells.iloc[:, :4]), ("Results", wells)):
                pd.DataFrame([["Block Type", "96-Well"]]).to_excel(
                    book, sheet_name=name, header=False, index=False
                )
                part.to_excel(book, sheet_name=name, startrow=3, index=False)
    values = frame(cohort := sv.read(path))
    assert list(values.index) == ["a", "007", "c"]
    assert block(cohort).assay == "qpcr"
    np.testing.assert_array_equal(values, [[21, np.nan], [19, 33], [22, np.nan]])
    assert list(are(values["IL6"].to_numpy(), NOT_DETECTED)) == [True, False, False]


@pytest.mark.parametrize("name", ["data.csv", "data40.csv"])
def test_shared_undetermined_marker_leads_the_panel(shared, name):
    folder = shared / "faults" / "qpcr-undetermined"
    reading = {"samples": folder / "samples.csv", "outcome": "class"}
    result = sv.discover(folder / name, "quick", jobs=1, **reading)
    assert result.signature[0] == "miR-1"
    assert result.performance.estimate > 0.98
