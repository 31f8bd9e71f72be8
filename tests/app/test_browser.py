"""The page as a user meets it, in a real browser."""

import io
import zipfile

import pandas as pd
import pytest

from tests.app.site import csv, table

expect = pytest.importorskip("playwright.sync_api").expect


def choose_file(page, field, name, content):
    with page.expect_file_chooser() as chooser:
        page.locator(f"#field-{field} .button").first.click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})
    expect(page.locator(f"#field-{field} .upload").last).to_contain_text(name)


def settled(page):
    page.wait_for_timeout(100)
    expect(page.locator("#status")).to_be_hidden()


def run(page):
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#done, #failed, .problem:visible")).to_be_visible()
    assert page.locator(".state").inner_text() == "done", page.locator("main").inner_text()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value.path().read_bytes()


def workbook(**sheets):
    with pd.ExcelWriter(buffer := io.BytesIO()) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name)
    return buffer.getvalue()


def fits(page):
    """Whether a phone shows the page without scrolling sideways."""
    page.set_viewport_size({"width": 390, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= 390


def test_from_a_workbook_to_predictions(page):
    cohort = table(seed=1)
    train, new = cohort[:24], cohort[24:]
    # The way to a report: a click for the file, two for the outcome and one for Run.
    choose_file(page, "data", "My cohort.xlsx", workbook(values=train))
    page.get_by_label("Outcome", exact=True).select_option("class")
    expect(page.locator(".account")).to_contain_text("24 samples x 20 features")
    page.get_by_text("Quick", exact=True).click()  # only to keep the test short
    run(page)
    report = page.frame_locator("iframe")
    expect(report.locator(".verdict")).to_contain_text("predicts class, AUC")
    expect(report.locator("main")).to_contain_text("My cohort.xlsx was read as")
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
    expect(message).to_have_text(said.removeprefix("Error: "), timeout=60_000)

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
    page.get_by_label("Or take it from the data's workbook").select_option(index=2)
    page.get_by_label("Outcome", exact=True).select_option("class")
    page.get_by_label("Positive class").select_option("control")
    for fold in page.locator("summary:visible").all():
        fold.click()
    page.get_by_role("group", name="Covariates").get_by_label("age", exact=True).check()
    page.get_by_label("Add a filter on").select_option(odd)
    page.get_by_label("north").check()
    page.get_by_label("west").check()
    page.get_by_label("Most markers").press_sequentially("12", delay=60)
    settled(page)

    controls = "() => [...new FormData(document.forms.choices)]"
    before = page.evaluate(controls)
    assert ["max_size", "12"] in before
    page.reload()
    assert page.evaluate(controls) == before
    for understood in ("keeps 20 of 30", "positive class is control", "Covariates: age"):
        assert understood in page.locator(".account").inner_text()
    assert page.locator("i, b:text-is('site')").count() == 0
    assert fits(page)


def test_the_demo_is_one_click_away_and_can_be_cancelled(page):
    page.get_by_role("button", name="Try the demo").click()
    expect(page.locator("#notes")).to_contain_text("79 samples")
    expect(page.locator(".stages")).to_contain_text(" of 50")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    page.on("dialog", lambda question: question.accept())
    address = page.url
    page.get_by_role("button", name="Delete").click()
    page.wait_for_url("**/runs")
    assert page.goto(address).status == 404
