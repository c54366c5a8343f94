"""Each test runs in Firefox and in WebKit, and fails on an error in a script."""

import pytest

from tests.engines.browsers import BROWSERS
from tests.engines.driver import App


@pytest.fixture(scope="package", params=BROWSERS)
def browser(request):
    with BROWSERS[request.param]() as started:
        yield started


@pytest.fixture
def app(browser, server):
    driver = App(browser, server).resize(1440, 810)
    yield driver
    problems = driver.run("localStorage.clear(); return window.problems")
    assert problems == []
