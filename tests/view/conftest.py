"""A headless Chromium that opens local files, and fails a test on any error or request."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("there is no `chromium` on PATH to drive the report in")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, since a new tab is most of a test's cost."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda own: own.url.startswith("file:") or faults.append(own.url))
    return page, faults


@pytest.fixture
def visit(tab):
    page, faults = tab

    def visit(path, width=1400, ready="body[data-document]"):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        page.wait_for_selector(ready)
        return page

    faults.clear()
    yield visit
    assert not faults
