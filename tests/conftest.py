"""Fixtures for every pytest file: the built program, a way to run it, a bot and Chromium."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("BOXILIES_BUILD", ROOT / "build"))

# The package is that of this tree's build, also in the processes that tests start.
sys.path.insert(0, str(BUILD / "package"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (sys.path[0], os.getenv("PYTHONPATH"))))

# PyTorch's idle threads would spin, on cores that other checks could use.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

# A shell's background job ignores Ctrl-C, and so would every process that a test sends it to.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The browser reaches nothing but the tests' own server and files.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

Cli = Callable[..., subprocess.CompletedProcess[str]]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--real-gpu", action="store_true", help="test a GPU, not the stand-in")


@pytest.fixture(scope="session")
def root() -> Path:
    """The top folder of the source tree."""
    return ROOT


@pytest.fixture(scope="session")
def program() -> Path:
    """The built `boxilies` program."""
    path = BUILD / "bin" / "boxilies"
    assert path.exists(), f"{path} is not built; scripts/test builds it"
    return path


@pytest.fixture(scope="session")
def cli(program: Path) -> Cli:
    """`cli("move", "greedy", stdin="", status=0, cwd=None)` runs the program to its end.

    It asserts the exit status, unless that is None, and returns the finished process.
    """

    def run(
        *arguments: object, stdin: str = "", status: int | None = 0, cwd: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        command = [str(part) for part in (program, *arguments)]
        done = subprocess.run(
            command, input=stdin, cwd=cwd, capture_output=True, text=True, check=False
        )
        assert status in (None, done.returncode), f"exit status {done.returncode}: {done.stderr}"
        return done

    return run


@pytest.fixture(scope="session")
def smoke_run(cli: Cli, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The run folder of `train smoke`. All tests share it, so copy it before changing it."""
    folder = tmp_path_factory.mktemp("smoke") / "run"
    cli("train", "smoke", "--out", folder, "--seed", 1)
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright  # A machine that tests a GPU may lack it.

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*OFFLINE, "--disable-gpu"]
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
        own = url.split("#")[0] if url.startswith("file:") else "/".join(url.split("/")[:3]) + "/"
        home = (own, "blob:", "data:")
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url.startswith(home) or faults.append(asked.url))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
