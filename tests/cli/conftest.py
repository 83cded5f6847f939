"""For the tests of the page: a server on loopback."""

import re
import subprocess

import pytest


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
def site(request, cli, tmp_path_factory):
    """The address of the page: as a file, or with the parameter "served" from the server."""
    if getattr(request, "param", "offline") == "served":
        return request.getfixturevalue("server") + "/"
    path = tmp_path_factory.mktemp("page") / "boxilies.html"
    cli("export", "master", "--format", "web", "--out", path)
    return path.as_uri()
