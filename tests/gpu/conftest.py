"""The tests of this folder run on a stand-in for CUDA, or with --real-gpu on a GPU."""

import json
import subprocess
import sys

import pytest

PRELUDE = """
import ctypes, json, boxilies
def traffic():
    count = ctypes.CDLL(None).stand_in_traffic
    count.restype = ctypes.c_char_p
    return json.loads(count())
"""


@pytest.fixture(autouse=True)
def gpu(request, program, monkeypatch):
    """Whether it is real. The processes that a test starts find it as `cuda`."""
    is_real = request.config.getoption("--real-gpu")
    if not is_real:
        monkeypatch.setenv("LD_PRELOAD", str(program.with_name("libstand_in_gpu.so")))
    return is_real


@pytest.fixture
def stand_in(gpu, monkeypatch):
    """`stand_in(gpus=2)` changes the stand-in. A test that needs it is skipped on a real GPU."""
    if gpu:
        pytest.skip("only the stand-in can show this")

    def change(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"STAND_IN_{name.upper()}", str(value))

    return change


@pytest.fixture
def in_python(tmp_path):
    """Runs code that sets `result`, and returns that. It may call the stand-in's `traffic()`."""

    def run(code):
        script = f"{PRELUDE}\n{code}\nprint(json.dumps(result))"
        done = subprocess.run(
            [sys.executable, "-c", script],
            cwd=tmp_path,
            text=True,
            capture_output=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run
