"""Filling the forms in a real browser: files find their fields, and faults show before a run."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

import omicsieve as sv
from tests.app.site import csv, table
from tests.app.user import (
    choose,
    choose_file,
    choose_files,
    download,
    drop,
    expect,
    holds,
    pick,
    press,
    refused,
    run,
    settled,
    understood,
    unfold,
    workbook,
)
from tests.ontology import toy
from tests.support import simulate

COHORT = table()
VALUES, SHEET = COHORT.iloc[:, :20], COHORT[["class"]].assign(age=range(30, 60), BMI=25.5)
BOOK = "Or take it from the data's workbook"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The files of a model with a signal, and of one without."""
    folder = tmp_path_factory.mktemp("models")
    for name, effect in (("good", 2.0), ("noise", 0.0)):
        cohort = sv.Cohort(*simulate(p=20, effect=effect))
        sv.discover(cohort, "quick", jobs=1).model.save(folder / name)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def started(page, site):
    """Press Run, and return the run's arguments without waiting for its result."""
    press(page, "Run")
    page.wait_for_url("**/runs/*")
    begun = site.workspace.runs.get(int(page.url.rpartition("/")[2]))
    site.workspace.runner.cancel(begun)
    return begun


@pytest.mark.parametrize("stated", [False, True])
def test_the_data_leaves_the_worksheet_that_becomes_the_sheet(page, stated):
    choose_file(page, "data", "study.xlsx", workbook(clinical=SHEET, expression=VALUES))
    if stated:
        page.locator("#field-data").get_by_label("Worksheet").select_option("clinical")
    pick(page, BOOK, label="clinical, of study.xlsx")
    holds(page, "samples", "study.xlsx")
    choose(page, "Outcome", "class")
    understood(page).to_contain_text("Outcome class")
    understood(page).to_contain_text("30 samples x 20 features")


@pytest.mark.parametrize("duplicated", [False, True])
def test_two_tabs_each_run_what_they_show(page, site, duplicated):
    choose_file(page, "data", "first.csv", csv(COHORT))
    with page.context.expect_page() as opening:
        # A tab that a script opens inherits the session's storage, as a duplicated one does.
        page.evaluate("window.open(location.href)") if duplicated else page.context.new_page()
    (other := opening.value).goto(page.url)
    press(other, "Remove first.csv")
    holds(other, "data")
    choose_file(other, "data", "second.csv", csv(table(seed=3).rename(columns={"class": "arm"})))
    choose(page, "Outcome", "class")
    choose(other, "Outcome", "arm")
    understood(other).to_contain_text("Outcome arm")
    page.reload()
    holds(page, "data", "first.csv")
    runs = [started(tab, site) for tab in (page, other)]
    assert [(one.title, one.outcome) for one in runs] == [
        ("first.csv", "class"),
        ("second.csv", "arm"),
    ]
    assert all((site.workspace.root / one.arguments[1]).exists() for one in runs)


def test_names_with_commas_and_equals_signs_run(page):
    odd = {"Age, years": range(30), "Smoker (1=yes)": [1, 1, 0] * 10}
    choose_files(
        page, "data", {"a.csv": csv(VALUES), "b.csv": csv(COHORT[["class"]].assign(**odd))}
    )
    page.get_by_text("Which features differ?").click()
    choose(page, "Outcome", "class")
    unfold(page, "covariates")
    page.get_by_role("group", name="Covariates").get_by_label("Age, years").check()
    unfold(page, "Use only some")
    pick(page, "Add a filter on", value="Smoker (1=yes)")
    page.get_by_label("1 (20)").check()
    run(page)
    expect(page.locator(".about-run")).to_contain_text("only Smoker (1=yes): 1")
    for said in ("keeps 20 of 30", "Covariates: Age, years"):
        assert said in page.locator("#notes").text_content()


def test_roles_follow_content_and_no_file_leaves_in_silence(page):
    protein = gzip.compress(csv(VALUES.iloc[:, :12].add_prefix("p")))
    choose_files(page, "data", {"mrna.csv": csv(VALUES), "protein_150_samples.csv.gz": protein})
    holds(page, "data", "mrna.csv", "protein_150_samples.csv.gz")
    holds(page, "samples")
    choose_files(page, "data", {"who.csv": csv(SHEET)})
    holds(page, "samples", "who.csv")
    expect(page.locator("#notice")).to_have_text("'who.csv' went to “Sample sheet”.")
    press(page, "Remove mrna.csv")
    holds(page, "data", "protein_150_samples.csv.gz")
    choose_file(page, "samples", "new.csv", csv(SHEET))
    expect(page.locator("#notice")).to_have_text("'new.csv' took the place of 'who.csv'.")


def test_a_sheet_that_came_first_makes_room_for_the_data(page):
    choose_file(page, "data", "who.csv", csv(SHEET))
    choose_file(page, "data", "values.csv", csv(VALUES))
    holds(page, "data", "values.csv")
    holds(page, "samples", "who.csv")
    expect(page.locator("#notice")).to_have_text("'who.csv' went to “Sample sheet”.")


@pytest.mark.parametrize("field", ["data", "samples"])
def test_a_studys_folder_fills_table_sheet_and_annotation(page, tmp_path, field):
    (folder := tmp_path / "study/tables").mkdir(parents=True)
    VALUES.T.to_csv(folder / "expression.csv")
    SHEET.to_csv(folder.parent / "patients.tsv", sep="\t")
    (folder / "probes.tsv").write_text("feature\tsymbol\ng0\tTP53\ng1\tMYC\n")
    pd.DataFrame({f"repeat_{n}": [0, 1, 2] * 10 for n in "123"}, SHEET.index).to_csv(
        folder / "folds.csv"
    )
    (folder.parent / "README.md").write_text("# A study\n")
    drop(page, field, folder.parent)
    holds(page, "data", "expression.csv")
    holds(page, "samples", "patients.tsv")
    holds(page, "annotation", "probes.tsv")
    expect(page.locator("#field-annotation")).to_be_visible()
    unused = page.locator("#notice").inner_text().partition("Not used:")[2]
    assert "'README.md'" in unused
    assert "'folds.csv'" in unused
    understood(page).to_contain_text("names 2 of 20 features")


def test_a_gct_and_its_cls_are_data_and_sheet(page, tmp_path):
    rows = VALUES.T.rename_axis("Name")
    rows.insert(0, "Description", "na")
    (tmp_path / "a.gct").write_text("#1.2\n20\t30\n" + rows.to_csv(sep="\t"))
    (tmp_path / "a.cls").write_text(f"30 2 1\n# case control\n{' '.join(SHEET['class'])}\n")
    drop(page, "data", *tmp_path.iterdir())
    holds(page, "samples", "a.cls")
    understood(page).to_contain_text("Outcome class")


def test_several_studies_each_have_their_sheet(page, site):
    other = table(seed=4)
    choose_files(page, "data", {"oslo.csv": csv(VALUES), "lyon.csv": csv(other.iloc[:, :20])})
    holds(page, "data", "oslo.csv", "lyon.csv")
    choose_file(page, "samples", "oslo sheet.csv", csv(SHEET))
    choose_file(page, "samples", "lyon sheet.csv", csv(other[["class"]]))
    choose(page, "Outcome", "class")
    understood(page).to_contain_text("The studies oslo (30 samples) and lyon (30 samples)")
    assert sum(word.startswith("--samples=") for word in started(page, site).arguments) == 2


def test_a_fault_of_the_sheet_stands_beside_the_sheet(page):
    choose_file(page, "data", "a.csv", csv(VALUES))
    choose_file(page, "samples", "b.csv", csv(SHEET.rename(index="other {}".format)))
    expect(page.locator("#field-samples .problem")).to_contain_text("share no sample id")


def test_one_ontology_file_and_an_unknown_target_are_refused_before_the_run(page, site):
    earlier = len(site.workspace.runs.all())
    choose_file(page, "data", "a.csv", csv(COHORT))
    choose(page, "Outcome", "class")
    unfold(page, "Gene Ontology")
    choose_file(page, "ontology", "go.obo", toy.OBO.encode())
    assert "both “Gene Ontology terms” and “Gene Ontology annotations”" in refused(
        page, "go_annotations"
    )
    unfold(page, "Other questions")
    page.get_by_text("What is directly linked?").click()
    page.get_by_label("Feature to search around").fill("g111")
    assert "'g111'" in refused(page, "target")
    assert len(site.workspace.runs.all()) == earlier


def test_labels_that_the_model_lacks_are_refused_before_the_run(page, models):
    page.get_by_role("button", name="Does my panel hold elsewhere?").click()
    expect(page.get_by_role("radio", name="Does my panel hold elsewhere?")).to_be_checked()
    choose_file(page, "model", "model.json", models["good"])
    choose_file(page, "data", "a.csv", csv(COHORT.replace({"case": "tumour"})))
    expect(page.locator("#field-where .problem")).to_contain_text("but not 'tumour'")
    assert "“Use only some of the samples”" in refused(page, "where")


def test_a_survival_time_finds_its_status_or_is_a_quantity_on_purpose(page, site):
    time = "Overall survival (mo)"
    clinic = {time: 1.5 + np.arange(30), "Vital status": ["Dead", "Alive", "Dead"] * 10}
    choose_file(page, "data", "a.csv", csv(VALUES.assign(**clinic)))
    choose(page, "Outcome", time)
    understood(page).to_contain_text("20 events")
    expect(page.locator("#event option:checked")).to_have_text("Vital status (automatic)")
    assert "--event=Vital status" in started(page, site).arguments
    page.get_by_role("link", name="Analyse").click()
    choose(page, "Survival status", "none")
    understood(page).to_contain_text("(mo): continuous")
    assert "--event=none" in started(page, site).arguments


def test_the_warning_of_a_model_without_a_signal_leads(page, models):
    warning = "Do not rely on this model. At its discovery: No signal found"
    page.get_by_role("link", name="Use a model").click()
    choose_file(page, "model", "model.json", models["noise"])
    expect(page.locator("h1 + .warning")).to_contain_text(warning)
    choose_file(page, "data", "new.csv", csv(simulate(p=20, effect=0.0)[0][:5]))
    run(page)
    assert page.locator("#done > :first-child").inner_text().startswith(warning)
    notes = pd.read_csv(io.BytesIO(download(page, "predictions.csv")))["note"]
    assert notes.str.startswith(warning).tolist() == [True] * 5
    page.get_by_role("link", name="Runs").click()
    expect(page.locator("article .warning").first).to_contain_text(warning)


def test_lists_of_worksheets_and_filters_can_be_browsed_by_keyboard(page):
    sheet = COHORT[["class"]].assign(sex=["f", "m"] * 15)
    choose_file(page, "data", "a.xlsx", workbook(values=VALUES, clinic=sheet))

    def browse(chosen, *values):
        expect(chosen.locator("option").nth(len(values))).to_be_attached()
        chosen.focus()
        for value in values:
            page.keyboard.press("ArrowDown")
            settled(page)
            assert chosen.input_value().endswith(value)
            expect(chosen).to_be_focused(timeout=1000)

    browse(page.get_by_label(BOOK), "values", "clinic")
    holds(page, "samples")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    holds(page, "samples", "a.xlsx")
    unfold(page, "Use only some")
    browse(page.get_by_label("Add a filter on"), "class", "sex")
    expect(page.locator("#filters fieldset")).to_have_count(0)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#filters legend")).to_have_text("Keep samples whose sex is")
    expect(page.get_by_role("button", name="Add the filter")).to_be_focused()
    browse(page.locator("#field-data").get_by_label("Worksheet"), "values", "clinic")
