"""The page as a user meets it, in a real browser."""

import io
import json
import re
import zipfile

import pandas as pd
import pytest

from tests.app.site import ENDLESS, csv, table, until
from tests.app.user import (
    choose,
    choose_file,
    download,
    expect,
    fits,
    pick,
    press,
    report,
    run,
    settled,
    understood,
    unfold,
    workbook,
)


def test_from_a_workbook_to_predictions(page):
    cohort = table(seed=1)
    train, new = cohort[:24], cohort[24:]
    # The way to a report: a click for the file, two for the outcome and one for Run.
    choose_file(page, "data", "My cohort.xlsx", workbook(values=train))
    choose(page, "Outcome", "class")
    understood(page).to_contain_text("24 samples x 20 features")
    page.get_by_text("Quick", exact=True).click()  # only to keep the test short
    run(page)
    expect(report(page).locator(".verdict")).to_contain_text("predicts class, AUC")
    expect(report(page).locator("main")).to_contain_text("My cohort.xlsx was read as")
    page.wait_for_function("() => document.querySelector('iframe').offsetHeight > 2000")

    bundle = zipfile.ZipFile(io.BytesIO(download(page, "Download everything")))
    files = {name.partition("/")[2]: name for name in bundle.namelist()}
    assert {"report.html", "model.json", "command.txt", "figures/roc.pdf"} <= set(files)
    assert b"analysis number 1 of this cohort" in bundle.read(files["methods.md"])
    model = download(page, "Download the model")

    page.get_by_role("link", name="Use a model").click()
    choose_file(page, "model", "model.json", model)
    choose_file(page, "data", "new.csv", csv(new.drop(columns="class")))
    run(page)
    predicted = pd.read_csv(io.BytesIO(download(page, "predictions.csv")), index_col="sample")
    assert predicted["prediction"].to_dict() == new["class"].to_dict()
    assert page.locator("tbody td:nth-child(2)").all_inner_texts() == list(new["class"])
    assert fits(page)
    assert page.locator(".scroll").evaluate("table => table.scrollWidth <= table.clientWidth")


@pytest.mark.parametrize(
    ("field", "name", "content"),
    [("data", "not really.xlsx", b"just text"), ("samples", "empty.csv", b"")],
)
def test_a_bad_file_gets_the_command_lines_message(
    page, site, cli, tmp_path, monkeypatch, field, name, content
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(content)
    said = cli("inspect", name, *(["--samples", name] * (field == "samples"))).err
    assert name in said
    choose_file(page, field, name, content)
    message = page.locator(f"#field-{field} .problem")
    expect(message).to_have_text(said.removeprefix("Error: "))

    runs = len(site.workspace.runs.all())
    page.get_by_role("button", name="Run", exact=True).click()
    page.wait_for_url("**check=true")
    expect(message).to_be_visible()
    assert len(site.workspace.runs.all()) == runs


def test_reloading_keeps_every_choice_and_names_stay_text(page):
    odd = "<b>site</b> & " + "long_" * 30
    cohort = table().assign(**{odd: ["north", "south", "west"] * 10}, age=range(30))
    book = workbook(values=cohort.iloc[:, :20], **{"clinic #2": cohort.iloc[:, 20:]})
    choose_file(page, "data", f"<i>{'x' * 150}.xlsx", book)
    pick(page, "Or take it from the data's workbook", index=2)
    choose(page, "Outcome", "class")
    choose(page, "Positive class", "control")
    for fold in page.locator("summary:visible").all():
        fold.click()
    page.get_by_role("group", name="Covariates").get_by_label("age", exact=True).check()
    pick(page, "Add a filter on", value=odd)
    page.get_by_label("north").check()
    page.get_by_label("west").check()
    page.get_by_label("Most markers").press_sequentially("12", delay=60)
    settled(page)

    controls = "() => [...new FormData(document.forms.choices)]"
    before = page.evaluate(controls)
    assert ["max_size", "12"] in before
    page.reload()
    settled(page)
    assert page.evaluate(controls) == before
    for said in ("keeps 20 of 30", "positive class is control", "Covariates: age"):
        understood(page).to_contain_text(said)
    assert page.locator("i, b:text-is('site')").count() == 0
    assert fits(page)


def test_the_demo_is_one_click_away_and_says_what_its_cohort_is(page):
    expect(page.locator("#demo")).to_contain_text("leukaemia")
    press(page, "Try the demo")
    expect(page.locator("h1")).to_contain_text("Demo: leukaemia")
    expect(page.locator("main")).to_contain_text("Its classes are BCR/ABL, the 37")
    expect(page.locator("#notes")).to_contain_text("79 samples")
    expect(page.locator("#notes")).to_contain_text("BCR/ABL 37")


def test_progress_goes_on_after_resume_and_a_run_can_be_deleted(page, site):
    def shown():
        return int(re.search(r"Permutations: (\d+)", page.locator(".stages").inner_text())[1])

    choose_file(page, "data", "a.csv", csv(table()))
    choose(page, "Outcome", "class")
    unfold(page, "own protocol")
    choose_file(page, "protocol", "long.toml", ENDLESS)
    press(page, "Run")
    expect(page.locator(".stages")).to_contain_text(re.compile(r"Permutations: [1-9]"))
    press(page, "Cancel")
    expect(page.locator("#cancelled")).to_be_visible()
    stopped_at, address = shown(), page.url
    log = site.workspace.runs.folder(int(address.rpartition("/")[2])) / "progress.jsonl"
    earlier = len(log.read_text().splitlines())

    press(page, "Resume")
    expect(page.locator("#running")).to_be_visible()
    assert shown() >= stopped_at > 0
    until(lambda: shown() > stopped_at + 1)
    press(page, "Cancel")
    expect(page.locator("#cancelled")).to_be_visible()
    steps = map(json.loads, log.read_text().splitlines()[earlier:])
    assert min(done for label, done, _ in steps if label == "Permutations") >= stopped_at

    page.on("dialog", lambda question: question.accept())
    press(page, "Delete")
    page.wait_for_url("**/runs")
    assert page.goto(address).status == 404
