"""Starts the system's Firefox and WebKit, which Playwright cannot drive, under WebDriver."""

import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from pyvirtualdisplay.display import Display
from selenium import webdriver

# Where `make browser` puts geckodriver, which Debian does not package.
SEARCHED = os.pathsep.join([os.environ["PATH"], str(Path(sys.prefix, "geckodriver", "bin"))])


def program(*names):
    """Given every path, Selenium never goes to download a browser or a driver."""
    found = next(filter(None, (shutil.which(name, path=SEARCHED) for name in names)), None)
    return found or pytest.skip(f"needs {names[0]}, which `make browser` could not install")


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)  # so it reaches no outside host
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as browser:
        yield browser


@contextmanager
def webkit():
    """Safari's engine, as built for GTK. It has no headless mode."""
    driver = program("WebKitWebDriver")
    program("Xvfb")
    with Display(size=(2000, 1300), manage_global_env=False) as screen:
        env = screen.env() | {"GDK_BACKEND": "x11"}
        service = webdriver.WebKitGTKService(driver, env=env)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as browser:
            yield browser


BROWSERS = {"firefox": firefox, "webkit": webkit}
