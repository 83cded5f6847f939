"""Picks the `torch` package that a source install is built against, and makes it require that.

LibTorch's C++ interface changes with every release, so a learner works with its own only.
scikit-build-core calls the three hooks, and CMake runs this file to learn the folder and release.
The wheel of scripts/build-wheel has learners for several releases, and requires none.
"""

import os
import re
import sys
import sysconfig
from importlib import metadata

OLDEST = (2, 11)
IS_MANYLINUX = "BOXILIES_MANYLINUX" in os.environ


def _find_torch() -> metadata.Distribution | None:
    # pip hides the target environment during a build. Using its torch all the same spares a large
    # download, and keeps the install from replacing it with another release.
    for torch in metadata.distributions(
        name="torch", path=[sysconfig.get_path("platlib"), *sys.path]
    ):
        if tuple(int(part) for part in re.findall(r"\d+", torch.version)[:2]) >= OLDEST:
            return torch
    return None


def _folder_and_release() -> tuple[str, str]:
    torch = _find_torch()
    if torch is None:
        raise SystemExit(f"the build needs {get_requires_for_dynamic_metadata(None)[0]}")
    # The patches and builds of one release, such as 2.13.0+cpu and 2.13.1, share their interface.
    return str(torch.locate_file("torch")), ".".join(torch.version.split(".")[:2])


def get_requires_for_dynamic_metadata(_settings: object) -> list[str]:
    return [] if IS_MANYLINUX or _find_torch() else [f"torch>={OLDEST[0]}.{OLDEST[1]}"]


def dynamic_metadata(_settings: object, _project: object) -> dict[str, list[str]]:
    torch = [] if IS_MANYLINUX else [f"torch=={_folder_and_release()[1]}.*"]
    return {"dependencies": ["gymnasium>=1.1", "numpy>=1.23.2", *torch]}


def dynamic_wheel(_settings: object) -> dict[str, bool]:
    return {"dependencies": True}


if __name__ == "__main__":
    print(*_folder_and_release(), sep=";")
