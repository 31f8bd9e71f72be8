import shutil

import pytest

pytest.importorskip("fastapi")
pytest.importorskip("uvicorn")

from tests.app.site import opened, served


@pytest.fixture(scope="session")
def _site(tmp_path_factory):
    with served(tmp_path_factory.mktemp("page") / "it's my runs") as site:
        yield site


@pytest.fixture
def site(_site):
    """One server for most tests, with empty forms and no run under way."""
    yield _site
    _site.workspace.forms.forget_tabs()
    for form in ("analyse", "apply"):
        _site.http.post(f"/forms/{form}/clear")
    for run in _site.workspace.runs.all():
        _site.workspace.runner.cancel(run)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs a chromium on the PATH")
    playwright.expect.set_options(timeout=240_000)  # A first run compiles the kernels.
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, site):
    with opened(browser, site) as page:
        yield page
