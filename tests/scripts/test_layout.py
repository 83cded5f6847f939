"""The rules of docs/architecture.md that a compiler doesn't check."""

import collections
import re
import shutil
import subprocess

import pytest

LAYERS = ["env", "agents", "evaluate", "train", "export", "cli", "python"]


@pytest.fixture(scope="module")
def sources(root):
    found = {
        path.relative_to(root).as_posix(): path.read_text()
        for layer in LAYERS
        for path in (root / layer).rglob("*")
        if path.suffix in (".h", ".cc", ".c", ".py", ".pyi", ".js") or path.name == "CMakeLists.txt"
    }
    assert len(found) > 200
    return found


@pytest.fixture(scope="module")
def check_includes(root, tmp_path_factory):
    """`check_includes(target, file, header)` takes that step of the build in a changed copy."""
    copy = tmp_path_factory.mktemp("source")
    for folder in [*LAYERS, "configs", "scripts"]:
        shutil.copytree(root / folder, copy / folder)
    shutil.copy(root / "CMakeLists.txt", copy)
    options = ["-DBOXILIES_LEARNER=OFF", "-DBOXILIES_PYTHON=OFF"]
    subprocess.run(["cmake", "-G", "Ninja", "-S", copy, "-B", copy / "build", *options], check=True)

    def check(target, file, header):
        (copy / file).write_text(f'#include "{header}"\n')
        for stamp in (copy / "build").rglob("*.includes"):
            stamp.unlink()
        command = ["ninja", "-C", copy / "build", f"boxilies_{target}_includes"]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        shutil.copy(root / file, copy / file)
        return done

    return check


@pytest.mark.parametrize(
    ("target", "file", "header"),
    [
        ("core", "agents/search/search.cc", "env/system/disk.h"),
        ("core", "env/game/rules.h", "agents/player.h"),
        ("agents", "agents/io/names.cc", "evaluate/matches/match.h"),
        ("evaluate", "evaluate/design/verdict.cc", "train/train.h"),
        ("train", "train/train.cc", "export/export.h"),
        ("export", "export/onnx/onnx.cc", "train/train.h"),
    ],
)
def test_the_build_refuses_an_include_that_runs_the_wrong_way(check_includes, target, file, header):
    assert check_includes(target, file, "env/base/error.h").returncode == 0
    done = check_includes(target, file, header)
    assert done.returncode != 0
    assert f"{file} may not include {header}" in " ".join(done.stdout.split())


def test_only_the_learner_includes_libtorch(sources):
    users = [path for path, text in sources.items() if re.search("#include <(ATen|torch)/", text)]
    assert users
    assert [path for path in users if not path.startswith("train/learner/")] == []


def test_the_learner_does_without_fmt_since_pytorch_brings_another(sources):
    learner = [text for path, text in sources.items() if path.startswith("train/learner/")]
    assert learner
    assert not any("fmt::" in text for text in learner)


def test_one_place_writes_files(sources):
    writing = (
        r"ofstream|O_CREAT|fopen\(|::rename\(|::unlink\("
        r"|(fs|filesystem)::(remove|copy)|write_(text|bytes)\("
    )
    writers = {path for path, text in sources.items() if re.search(writing, text)}
    # The benchmarks have temporary folders, and a run removes the drafts of format version 1.
    others = {
        path
        for path in writers
        if not path.startswith(("env/system/", "cli/bench/", "python/benchmarks/"))
    }
    assert others == {"train/run/run_folder.cc"}


def test_one_line_outside_its_folders_names_an_architecture(sources, root):
    names = [path.name for path in (root / "agents/network").iterdir() if path.is_dir()]
    assert names
    for name in names:
        naming = [
            path
            for path, text in sources.items()
            if f"/{name}/" not in path
            for line in text.splitlines()
            if re.search(rf"(?<![a-z]){name}(?![a-z])", line, re.IGNORECASE)
        ]
        assert naming == ["agents/network/architecture.h"], name


def test_a_folder_can_be_taken_in_at_a_glance(sources):
    sizes = collections.Counter(path.rpartition("/")[0] for path in sources if ".txt" not in path)
    assert {folder: size for folder, size in sizes.items() if size > 22} == {}


def test_the_links_of_the_docs_lead_somewhere(root):
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for page in [*root.glob("*.md"), *(root / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"
