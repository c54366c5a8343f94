"""One Chromium for all tests. Each test fails on a console error or an outside request."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import NoChromium, chromium
from tests.browser.driver import App

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def context():
    """Shared, so that its cache spares each test Streamlit's download. A page is a new visitor."""
    try:
        with chromium() as browser:
            yield browser.new_context(viewport={"width": 1280, "height": 720})
    except NoChromium as error:
        pytest.skip(str(error))


@pytest.fixture
def app(context, server):
    driver = App(context.new_page(), server)
    yield driver
    problems = list(driver.problems)
    if driver.page.url.startswith("http"):
        driver.page.evaluate("localStorage.clear()")
    driver.page.close()
    assert problems == []
