"""The examples, the snippets of the Python page, and the type stubs."""

import ast
import re
import runpy
import sys
from pathlib import Path

import pytest
import torch

import boxilies
from boxilies import _core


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
    ],
)
def test_an_example_runs_at_a_small_size(command, said, root, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [*command.split(), "--out", str(tmp_path / "out")])
    runpy.run_path(str(root / "python/examples" / sys.argv[0]), run_name="__main__")
    assert said in capsys.readouterr().out
    assert (tmp_path / "out/report.html").exists()


@pytest.mark.parametrize("name", ["alpha_zero.py", "maskable_ppo.py", "transformer.py"])
def test_an_example_says_what_to_install(name, root, monkeypatch):
    for missing in ("torch", "sb3_contrib"):
        monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(SystemExit, match="pip install"):
        runpy.run_path(str(root / "python/examples" / name))


@pytest.mark.parametrize(
    ("name", "least"), [("README.md", 1), ("docs/python.md", 5), ("docs/models.md", 5)]
)
def test_the_snippets_run_one_after_another(name, least, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (root / name).read_text()
    snippets = list(re.finditer(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    assert len(snippets) >= least
    names = {}
    for snippet in snippets:
        lines_before = "\n" * page.count("\n", 0, snippet.start(1))
        exec(compile(lines_before + snippet[1], root / name, "exec"), names)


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
    for node in stubs:
        if isinstance(node, ast.ClassDef):
            assert declared(node.body) == public(dir(getattr(_core, node.name)))
