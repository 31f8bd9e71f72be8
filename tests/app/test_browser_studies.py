"""One run of each study in a real browser, and the steps from one to the next."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from tests.app.site import csv, opened, served, table
from tests.app.user import (
    choose,
    choose_file,
    download,
    expect,
    fits,
    holds,
    press,
    report,
    run,
    settled,
    unfold,
)
from tests.ontology.test_download import server  # noqa: F401
from tests.support import ROOT, simulate

PROTOCOL = b'format_version = 1\nextends = "quick"\n'


def result(page):
    return json.loads(download(page, "result.json"))


def ask(page, question, cohort, outcome="class"):
    unfold(page, "Other questions")
    page.get_by_text(question).click()
    choose_file(page, "data", "cohort.csv", csv(cohort))
    if outcome:
        choose(page, "Outcome", outcome)


@pytest.mark.timeout(900)  # Its four runs may each have kernels to compile.
def test_from_differences_to_a_panel_to_another_lab(page):
    values, y = simulate(n=80, p=80, effect=2, seed=7)
    cohort = values.join(y).assign(sex=["f", "f", "m", "m"] * 20)
    ask(page, "Which features differ?", cohort[:40])
    run(page)
    expect(page.locator(".about-run")).to_contain_text(f"{result(page)['discoveries']} discoveries")
    report(page).get_by_label("Search the table").first.fill("g77")
    expect(report(page).locator(".search output").first).to_have_text("1 of 1 rows")

    press(page, "Find a panel")
    holds(page, "data", "cohort.csv")
    for title in ("The panel's use", "The platform", "Compare with an existing", "own protocol"):
        unfold(page, title)
    choose_file(page, "protocol", "mine.toml", PROTOCOL)
    choose_file(page, "for_", "platform.txt", b"g1\ng2\ng3\ng7\ng8\n")
    page.get_by_label("Sensitivity to hold").fill("0.8")
    choose(page, "Compare with", "g7")
    page.get_by_role("group", name="Subgroups").get_by_label("sex").check()
    run(page)
    found = result(page)
    assert set(found["signature"]) <= {"g1", "g2", "g3", "g7", "g8"}
    assert (found["protocol"]["sensitivity"], found["versus"]["column"]) == (0.8, "g7")
    assert [one["column"] for one in found["subgroups"]] == ["sex"]
    unfold(page, "Name this run")
    page.get_by_label("A name that tells").fill("<b>Oslo</b> pilot")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text(": <b>Oslo</b> pilot")
    expect(page.locator(".about-run")).to_contain_text(
        f"{len(found['signature'])} markers, AUC {found['performance']['estimate']:.2f}"
    )
    discovery = page.url

    press(page, "Test it in another cohort")
    choose_file(page, "data", "lab.csv", csv(cohort[40:]))
    page.get_by_label("Standardise the markers").check()
    run(page)
    assert (result(page)["samples"], result(page)["standardised"]) == (40, True)
    press(page, "Adapt it to this lab")
    holds(page, "data", "lab.csv")
    run(page)
    assert (result(page)["kind"], result(page)["labelled"]) == ("recalibrate", True)
    adapted = page.url.rpartition("/")[2]

    page.goto(discovery)
    press(page, "Use on new samples")
    holds(page, "model", f"model of run {discovery.rpartition('/')[2]}.json")
    holds(page, "data")
    expect(page.get_by_role("radio", name="Predict new samples")).to_be_checked()
    expect(page.get_by_label("Standardise the markers")).not_to_be_checked()

    settled(page)
    (models := page.get_by_label("Or take it from a run")).focus()
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    expect(models.locator(":checked")).to_contain_text("<b>Oslo</b> pilot")
    for key in ("ArrowUp", "Tab", "Enter"):
        page.keyboard.press(key)
    holds(page, "model", f"model of run {adapted}.json")
    assert fits(page)


def test_a_report_may_run_no_script_but_its_search(page, site):
    ask(page, "What is directly linked?", table(seed=8))
    unfold(page, "More settings")
    page.get_by_label("Bootstraps").fill("3")
    run(page)
    assert (result(page)["target"], result(page)["bootstraps"]) == ("class", 3)
    path = site.workspace.root / page.url.partition(site.origin)[2][1:] / "result/report.html"
    path.write_text("<title>still</title><script>document.title = 'ran'</script>")
    with page.context.browser.new_context(storage_state=page.context.storage_state()) as context:
        (alone := context.new_page()).goto(f"{page.url}/report")
        assert alone.title() == "still"


def test_subtypes_need_no_outcome(page):
    values = simulate(n=30, p=20, effect=0)[0] + np.outer([0, 5] * 15, [1, -1] * 10)
    ask(page, "Are there subtypes?", values, outcome=None)
    page.get_by_label("Number of subtypes").fill("2")
    run(page)
    expect(page.locator(".about-run")).to_contain_text("2 subtypes")
    subtypes = pd.read_csv(io.BytesIO(download(page, "subtypes.csv")))["subtype"]
    assert subtypes[::2].nunique() == subtypes[1::2].nunique() == subtypes.nunique() - 1
    expect(page.locator("#next .primary")).to_have_text("Use on new samples")


def test_compare_takes_methods_and_downloads_the_ontology(page, server):  # noqa: F811
    ask(page, "Do selection methods agree?", table(seed=9))
    for title in ("Choose the methods", "Gene Ontology", "More settings"):
        unfold(page, title)
    for method in ("chi2", "test"):
        page.locator(f"[name=methods][value={method}]").check()
    page.get_by_label("Subsamples", exact=True).fill("2")
    page.get_by_label("Panel sizes").fill("2")
    choose(page, "Gene Ontology species", "mouse")
    run(page, "failed")
    message = page.locator("#failed > .warning").inner_text()
    assert "answered 404" in message
    assert "“Gene Ontology terms” and “Gene Ontology annotations”" in message
    assert "--" not in message + page.locator("#notes").inner_text()

    press(page, "Change the settings")
    choose(page, "Gene Ontology species", "human")
    run(page)
    assert result(page)["methods"][:2] == ["chi2", "test"]
    assert result(page)["functional"]["source"]["annotation_release"] == "2024-06-07"


def test_a_folder_of_version_1_opens_with_its_reports_and_models(browser, tmp_path):
    """Release 0.1.0 wrote it: a discovery, a prediction, a deleted run and a cancelled one."""
    shutil.unpack_archive(ROOT / "tests/stored/page_version_1.zip", tmp_path)
    with served(tmp_path) as site, opened(browser, site) as page:
        holds(page, "data", "train.csv")
        expect(page.locator("#tried")).to_contain_text("have had 2 runs")
        expect(page.locator("#panel_only")).to_have_value("")
        page.get_by_role("link", name="Runs").click()
        expect(page.locator(".state")).to_have_text(["cancelled", "done", "done"])
        page.goto(f"{site.origin}/runs/2")
        then = pd.read_csv(io.BytesIO(download(page, "predictions.csv")))
        page.goto(f"{site.origin}/runs/1")
        expect(page.locator(".about-run")).to_contain_text("3 markers, AUC 1.00")
        expect(report(page).locator(".verdict")).to_contain_text("There is a signal")
        press(page, "Use on new samples")
        choose_file(page, "data", "new.csv", csv(table(seed=1)[24:]))
        run(page)
        now = pd.read_csv(io.BytesIO(download(page, "predictions.csv")))
        pd.testing.assert_frame_equal(now[then.columns], then)
