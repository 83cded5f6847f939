"""Picks the `torch` package that a wheel is built against, and makes the wheel require it.

LibTorch's C++ interface changes with every release, so the wheel works with that release only.
scikit-build-core calls the three hooks, and CMake runs this file to learn the folder and version.
"""

import re
import sys
import sysconfig
from importlib import metadata

OLDEST = (2, 11)


def _find_torch() -> metadata.Distribution | None:
    # pip hides the target environment during a build. Using its torch all the same spares a large
    # download, and keeps the install from replacing it with another release.
    for torch in metadata.distributions(
        name="torch", path=[sysconfig.get_path("platlib"), *sys.path]
    ):
        if tuple(int(part) for part in re.findall(r"\d+", torch.version)[:2]) >= OLDEST:
            return torch
    return None


def _folder_and_version() -> tuple[str, str]:
    torch = _find_torch()
    if torch is None:
        raise SystemExit(f"the build needs {get_requires_for_dynamic_metadata(None)[0]}")
    # The builds of one release, such as 2.13.0+cpu and 2.13.0+cu130, share their interface.
    return str(torch.locate_file("torch")), torch.version.partition("+")[0]


def get_requires_for_dynamic_metadata(_settings: object) -> list[str]:
    return [] if _find_torch() else [f"torch>={OLDEST[0]}.{OLDEST[1]}"]


def dynamic_metadata(_settings: object, _project: object) -> dict[str, list[str]]:
    return {"dependencies": ["gymnasium>=1.4", "numpy>=1.26", f"torch=={_folder_and_version()[1]}"]}


def dynamic_wheel(_settings: object) -> dict[str, bool]:
    return {"dependencies": True}


if __name__ == "__main__":
    print(*_folder_and_version(), sep=";")
