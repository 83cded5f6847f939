"""The examples, the snippets of the docs, what names a page of them, and the type stubs."""

import ast
import re
import runpy
import sys
from pathlib import Path

import pytest
import torch

import boxilies
from boxilies import _core

# The fewest snippets of Python that each page has.
SNIPPETS = {
    "README.md": 1,
    "docs/environments.md": 6,
    "docs/evaluating.md": 1,
    "docs/experiments.md": 5,
    "docs/exporting.md": 1,
    "docs/games.md": 5,
    "docs/models.md": 5,
    "docs/training.md": 1,
    "docs/truth.md": 4,
}


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


@pytest.mark.parametrize(
    "command", ["maskable_ppo.py --steps 12000", "alpha_zero.py --iterations 10"]
)
def test_an_example_learns_to_beat_random(command, root, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", command.split())
    runpy.run_path(str(root / "python/examples" / sys.argv[0]), run_name="__main__")
    untrained, trained = map(float, re.findall(r"([\d.]+)% of", capsys.readouterr().out))
    assert trained > max(65, untrained + 5)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("transformer.py --iterations 4 --games 64", "of the points against greedy"),
        ("sweep.py --iterations 3 --seeds 2", "width=128 simulations=32: margin"),
        ("ownership.py --iterations 2", "Mean margin "),
    ],
)
def test_an_example_runs_at_a_small_size(command, said, root, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [*command.split(), "--out", str(tmp_path / "out")])
    runpy.run_path(str(root / "python/examples" / sys.argv[0]), run_name="__main__")
    assert said in capsys.readouterr().out
    assert (tmp_path / "out/report.html").exists()


@pytest.mark.parametrize("command", ["size_free.py --iterations 3", "ppo.py --updates 2"])
def test_an_example_ends_with_its_grades_on_unseen_games(
    command, root, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [*command.split(), "--positions", "16"])
    runpy.run_path(str(root / "python/examples" / sys.argv[0]), run_name="__main__")
    assert len(re.findall(r"In unseen games: [\d.]+%", capsys.readouterr().out)) == 2


@pytest.mark.parametrize(
    "name", ["alpha_zero", "maskable_ppo", "ownership", "ppo", "size_free", "transformer"]
)
def test_an_example_says_what_to_install(name, root, monkeypatch):
    for missing in ("torch", "sb3_contrib"):
        monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(SystemExit, match="pip install"):
        runpy.run_path(str(root / f"python/examples/{name}.py"))


@pytest.mark.parametrize(("name", "least"), SNIPPETS.items())
def test_the_snippets_run_one_after_another(name, least, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (root / name).read_text()
    snippets = list(re.finditer(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    assert len(snippets) >= least
    names = {}
    for snippet in snippets:
        lines_before = "\n" * page.count("\n", 0, snippet.start(1))
        exec(compile(lines_before + snippet[1], root / name, "exec"), names)


def test_no_page_has_snippets_that_never_run(root):
    pages = [*root.glob("*.md"), *root.glob("docs/*.md")]
    with_snippets = [page for page in pages if "```python" in page.read_text()]
    assert {page.relative_to(root).as_posix() for page in with_snippets} == set(SNIPPETS)


def test_the_readme_lists_every_page(root):
    listed = re.findall(r"^\| \[.*?]\(docs/(.*?)\)", (root / "README.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(page.name for page in root.glob("docs/*.md"))


def test_the_pages_that_code_and_messages_name_exist(root):
    layers = ["env", "agents", "evaluate", "train", "export", "cli", "python"]
    mentions = [
        (path.relative_to(root).as_posix(), page)
        for folder in [*layers, "configs", "scripts", "tests"]
        for path in (root / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
        for page in re.findall(rb"(?<![\w/])docs/[\w-]+\.md", path.read_bytes())
    ]
    assert mentions
    assert [(path, page) for path, page in mentions if not (root / page.decode()).exists()] == []


def test_the_stubs_name_all_that_the_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def declared(body):
        return public(
            getattr(node, "name", None) or node.target.id
            for node in body
            if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AnnAssign)
        )

    package = Path(boxilies.__file__).parent
    stubs = ast.parse((package / "_core.pyi").read_text()).body
    assert (package / "py.typed").exists()
    assert declared(stubs) == public(dir(_core))
    classes = {node.name: node for node in stubs if isinstance(node, ast.ClassDef)}
    for name in public(classes):
        own = [classes[name], *(classes[base.id] for base in classes[name].bases)]
        members = {member for each in own for member in declared(each.body)}
        assert members == public(dir(getattr(_core, name)))
