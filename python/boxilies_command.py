"""The `boxilies` command of a pip install: it finds torch, then becomes the C++ program.

This module is outside the package so that a command doesn't wait for NumPy and Gymnasium to load.
"""

import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).with_name("boxilies")


def find_torch() -> bool:
    """Tells a wheel's C++ where the torch package is. False if it has no use for one."""
    if not any(PACKAGE.glob("libboxilies_learner-*.so")):
        return False
    torch = find_spec("torch")
    os.environ["BOXILIES_TORCH"] = os.path.dirname(torch.origin) if torch and torch.origin else ""
    return bool(os.environ["BOXILIES_TORCH"])


def main() -> None:
    find_torch()
    os.environ.setdefault("BOXILIES_PYTHON", sys.executable)
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PACKAGE / "boxilies", ["boxilies", *sys.argv[1:]])
