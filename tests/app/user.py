"""What a user does on the page, in Playwright's terms."""

import io

import pandas as pd
import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def choose_files(page, field, files):
    with page.expect_file_chooser() as chooser:
        page.locator(f"#field-{field} .button").first.click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "text/plain", "buffer": body} for name, body in files.items()]
    )


def choose_file(page, field, name, content):
    choose_files(page, field, {name: content})
    expect(page.locator(f"#field-{field} .upload").last).to_contain_text(name)
    settled(page)


def drop(page, field, *paths):
    """From the desktop. Only the browser's own protocol can drag a folder."""
    settled(page)
    zone = page.locator(f"#field-{field}")
    zone.scroll_into_view_if_needed()
    box, browser = zone.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        browser.send("Input.dispatchDragEvent", event)


def holds(page, field, *names):
    settled(page)
    expect(page.locator(f"#field-{field} .upload")).to_contain_text(list(names))
    expect(page.locator(f"#field-{field} .upload")).to_have_count(len(names))


def pick(page, name, **option):
    """Choose from a list that has a button."""
    (chosen := page.get_by_label(name)).select_option(**option)
    chosen.locator("+ button").click()
    settled(page)


def choose(page, label, value):
    page.get_by_label(label, exact=True).select_option(value)
    settled(page)


def unfold(page, title):
    expect(summary := page.locator("summary", has_text=title)).to_be_visible()
    if summary.locator("..").get_attribute("open") is None:
        summary.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def understood(page):
    return expect(page.locator("#understood .account"))


def settled(page):
    """Wait until every change is saved, and the form shows what follows from it."""
    expect(page.locator("body:not(.loading, .working)")).to_be_attached()


def run(page, state="done"):
    press(page, "Run")
    page.wait_for_url(lambda url: "/runs/" in url or url.endswith("check=true"))
    assert "/runs/" in page.url, page.locator(".problem:not([hidden])").all_inner_texts()
    expect(page.locator("#done, #failed")).to_be_visible()
    assert page.locator(".state").inner_text() == state, page.locator("main").inner_text()


def refused(page, field):
    """Press Run, and return the message that stands beside the field in place of a run."""
    with page.expect_navigation():
        press(page, "Run")
    assert page.url.endswith("check=true")
    expect(message := page.locator(f"#field-{field} .problem")).to_be_visible()
    return message.inner_text()


def report(page):
    return page.frame_locator("iframe")


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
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
