"""The `boxilies` command of a pip install: it checks torch, then becomes the C++ program.

This module is outside the package so that a command doesn't wait for NumPy and Gymnasium to load.
"""

import os
import signal
import sys
from pathlib import Path

PACKAGE = Path(__file__).with_name("boxilies")
COMMANDS_WITH_LIBTORCH = {"train", "sweep", "bench"}


def torch_libraries() -> Path | None:
    """Where the torch package keeps LibTorch; None for a build that doesn't take it from there.

    Raises ImportError unless that is the release which the learner was built against.
    """
    from importlib import metadata

    record = PACKAGE / "torch_version.txt"
    if not record.exists():
        return None
    built_for = record.read_text()
    torch = next(iter(metadata.distributions(name="torch")), None)
    if torch is not None and torch.version.partition("+")[0] == built_for:
        return Path(str(torch.locate_file("torch/lib")))
    found = "torch is not installed" if torch is None else f"torch {torch.version} is installed"
    raise ImportError(
        f"this boxilies was built to train with torch {built_for}, but {found}. Either run "
        f"`pip install torch=={built_for}`, or build boxilies again from its source with "
        "`pip install --force-reinstall --no-deps --no-cache-dir SOURCE`."
    )


def main() -> None:
    if COMMANDS_WITH_LIBTORCH.intersection(sys.argv[1:2]):
        try:
            libraries = torch_libraries()
        except ImportError as error:
            sys.exit(f"error: {error}")
        folders = (libraries, os.environ.get("LD_LIBRARY_PATH"))
        os.environ["LD_LIBRARY_PATH"] = ":".join(str(folder) for folder in folders if folder)
    os.environ.setdefault("BOXILIES_PYTHON", sys.executable)
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PACKAGE / "boxilies", ["boxilies", *sys.argv[1:]])
