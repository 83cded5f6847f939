"""The commands inside Python, where the program starts again when it meets a user's model."""

import os
import signal
import sys
import traceback
from pathlib import Path

from boxilies import _core
from boxilies_command import find_torch

try:
    import torch
except ModuleNotFoundError as missing:
    sys.exit(f"error: a model of your own needs PyTorch ({missing}). Run `pip install torch`")

BAD_INPUT = 2


def report(error: BaseException) -> None:
    """With the traceback from the user's own code on, if that raised it."""
    frames = error.__traceback__
    ours = (str(Path(__file__).parent), str(Path(torch.__file__).parent), "<frozen ")
    while frames is not None and frames.tb_frame.f_code.co_filename.startswith(ours):
        frames = frames.tb_next
    notes = getattr(error, "__notes__", [])
    if frames is None and not isinstance(error, SyntaxError):
        print("error:", *notes, error, file=sys.stderr)
        return
    error.__notes__ = []
    traceback.print_exception(type(error), error, frames)
    print("error:", *notes, f"your code raised {type(error).__name__}", file=sys.stderr)


def main() -> int:
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    # What a model prints is no part of a command's result.
    sys.stdout = sys.stderr
    # One core searches.
    torch.set_num_threads(max(1, min(torch.get_num_threads(), _core.available_cores()) - 1))
    try:
        find_torch()
        return _core.run_command([os.fsencode(word) for word in sys.argv[1:]])
    except (Exception, SystemExit) as error:
        report(error)
        return BAD_INPUT


if __name__ == "__main__":
    sys.exit(main())
