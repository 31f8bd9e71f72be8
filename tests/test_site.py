"""The manual's site builds without warnings, has the whole reference, and works offline."""

import html
import inspect
import re
import shutil
import subprocess
import sys

import pytest
import typer.main

import omicsieve as sv
from omicsieve.cli.commands import command_line
from omicsieve.options.groups import declared
from omicsieve.options.shared import Reading
from tests.support import ROOT


def build(folder):
    pytest.importorskip("sphinx")
    unwanted = shutil.ignore_patterns("generated", "__pycache__")
    for name in ("docs", "scripts"):
        shutil.copytree(ROOT / name, folder / name, ignore=unwanted)
    for page in ROOT.glob("*.md"):
        shutil.copy(page, folder)
    command = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", "docs", "site"]
    built = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return folder / "site"


def terms(page):
    """The text of the page's headwords: its signatures and its options."""
    found = re.findall(r"<dt\b.*?</dt>", page.read_text("utf-8"), re.S)
    return html.unescape(re.sub(r"<.*?>", " ", " ".join(found))).replace(",", " ").split()


def check_commands(site):
    shared = terms(site / "commands.html")
    for name, command in typer.main.get_command(command_line()).commands.items():
        page = site / f"generated/commands/{name}.html"
        assert f"generated/commands/{name}.html" in (site / "commands.html").read_text("utf-8")
        flags = {flag for one in command.params if not one.hidden for flag in one.opts}
        described = {*terms(page), *shared}
        assert {flag for flag in flags if flag.startswith("--")} - described == set(), name


def check_public_names(site):
    for name in sv.__all__:
        text = (site / f"generated/python/{name}.html").read_text("utf-8")
        assert f'id="omicsieve.{name}"' in text
        assert f"#omicsieve.{name}" in (site / "api.html").read_text("utf-8")
        described = set(re.findall(r"<strong>\**(\w+)</strong>", text))
        if "reading" in described:
            described |= declared(Reading).keys()
        assert inspect.signature(getattr(sv, name)).parameters.keys() - described == set(), name
    assert "<strong>model_</strong>" in (
        site / "generated/python/SignatureClassifier.html"
    ).read_text("utf-8")


def check_that_files_are_local(site):
    for page in site.rglob("*.html"):
        loaded = r'<(?:link|script|img|iframe)\b[^>]*\b(?:src|href)="(?:\w+:)?//[^"]*'
        assert re.findall(loaded, page.read_text("utf-8")) == [], page
    for style in site.rglob("*.css"):
        loaded = r"""(?:url\(|@import )["']?(?:https?:)?//"""
        assert re.findall(loaded, style.read_text("utf-8")) == [], style


def check_search(site):
    playwright = pytest.importorskip("playwright.sync_api")
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("the search needs a chromium on the PATH")
    requested = []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.set_default_timeout(120_000)
        page.on("request", lambda request: requested.append(request.url))
        page.goto(f"{(site / 'search.html').as_uri()}?q=markov_blanket")
        page.locator("#search-results a", has_text="omicsieve.markov_blanket").first.click()
        page.locator('[id="omicsieve.markov_blanket"]').wait_for()
    assert [url for url in requested if not url.startswith(site.as_uri())] == []


def test_the_site(tmp_path):
    """One test, since each process that got a test of its own would build the site again."""
    site = build(tmp_path)
    check_commands(site)
    check_public_names(site)
    check_that_files_are_local(site)
    check_search(site)
