"""Fixtures for the tests of the pages: a server on loopback, and Chromium."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

# The browser reaches nothing but the tests' own server and files.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def server(program):
    """The address of `boxilies serve`, without a slash at the end."""
    # With time enough to be exact on any machine.
    command = [program, "serve", "--port", "0", "--time-limit", "60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"(http://\S+)/", process.stdout.readline())[1]
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed, so the pages were not tested in a browser")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=path, args=[*OFFLINE, "--disable-gpu"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """`visit(url, **context)` opens a page. A script error or an outside request fails the test."""
    pages, faults = [], []

    def open_page(url, reduced_motion="reduce", **context):
        page = browser.new_page(reduced_motion=reduced_motion, **context)
        pages.append(page)
        home = ("/".join(url.split("/")[:3]) + "/", "blob:")
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url.startswith(home) or faults.append(asked.url))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
