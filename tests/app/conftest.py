import shutil

import pytest

pytest.importorskip("fastapi")
pytest.importorskip("uvicorn")

from tests.app.site import served


@pytest.fixture(scope="session")
def _site(tmp_path_factory):
    with served(tmp_path_factory.mktemp("page") / "it's my runs") as site:
        yield site


@pytest.fixture
def site(_site):
    """One server for most tests, with empty forms and no run under way."""
    yield _site
    for form in ("analyse", "apply"):
        _site.http.post(f"/forms/{form}/clear")
    for run in _site.workspace.runs.all():
        _site.workspace.runner.cancel(run)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs a chromium on the PATH")
    playwright.expect.set_options(timeout=300_000)  # A first run compiles the kernels.
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, site):
    """The open page. It must raise no error, break no policy, and ask no other address."""
    faults = []
    with browser.new_context(viewport={"width": 1100, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)  # A first reading compiles the kernels.
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda to: to.url.startswith(site.origin) or faults.append(to.url))
        page.goto(site.access.link)
        yield page
    assert not faults
