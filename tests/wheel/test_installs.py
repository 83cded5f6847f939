"""The pip installs, each in a new virtual environment. `scripts/test wheel` runs these."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

import boxilies

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".venv.wheel/python-3.11/bin"
OLDEST, BEYOND = re.search(
    r'"torch>=2\.(\d+),<2\.(\d+)"', (ROOT / "pyproject.toml").read_text()
).groups()

pytestmark = pytest.mark.timeout(1800)

WITHOUT_TORCH = """
import importlib.resources, sys, boxilies
assert boxilies.__file__.startswith(sys.prefix)
assert (importlib.resources.files("boxilies") / "py.typed").is_file()
envs = boxilies.VectorEnv("four-by-four", num_envs=8, opponent="level:0.8")
envs.reset(seed=0)
assert envs.step(envs.sample_actions())[0].shape[0] == 8
assert boxilies.solve(boxilies.Game.load().new_state()).margin == 1
assert boxilies.play_match("master", "greedy", "five-by-five", games=4)["score"]["value"] == 1
assert "libtorch" not in open("/proc/self/maps").read()
"""

TRAINING = """
import boxilies
for run in ("command", boxilies.train("smoke", out="module")):
    score = boxilies.play_match(boxilies.Player(run, simulations=0), "random")["score"]["value"]
    assert score > 0.75, f"{run} scores {score} against random"
try:
    boxilies.train("smoke", out="gpu", device="cuda:15")
except ValueError as error:
    assert "cuda" in str(error).lower(), error
else:
    raise AssertionError("an error of the learner's didn't reach Python")
"""


class Environment:
    """Its commands find no compiler, and nothing of the checkout."""

    def __init__(self, folder):
        self.folder = folder
        subprocess.run([TOOLS / "python", "-m", "venv", folder / "venv"], check=True)

    def run(self, name, *arguments, status=0, path=""):
        variables = os.environ | {"PATH": f"{self.folder}/venv/bin{path}", "PYTHONPATH": ""}
        done = subprocess.run(
            [self.folder / "venv/bin" / name, *arguments],
            cwd=self.folder,
            env=variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def install(self, *packages, **how):
        self.run("pip", "install", "--no-compile", "--no-cache-dir", *packages, **how)

    def check_playing(self):
        self.run("python", "-c", WITHOUT_TORCH)
        assert "@" in self.run("boxilies", "move", "master", "--game", "triple-triad")
        for kind in ("c", "js", "onnx", "web"):
            self.run("boxilies", "export", "master", "--format", kind, "--out", f"exported-{kind}")
        assert (self.folder / "exported-c/third_party/hwy/highway.h").exists()

    def check_training(self):
        subprocess.run(["rm", "-rf", "command", "module", "sweep"], cwd=self.folder, check=True)
        self.run("boxilies", "train", "smoke", "--out", "command")
        short = ["--game", "four-by-four", "--set", "iterations=2", "--set", "checkpoints=1"]
        short += ["--set", "games_per_iteration=32", "--seeds", "1"]
        self.run("boxilies", "sweep", "four-by-four", *short, "--out", "sweep")
        self.run("python", "-c", TRAINING)


@pytest.fixture(scope="module")
def wheel():
    (path,) = (ROOT / "dist").glob(f"boxilies-{boxilies.__version__}-cp311-*.whl")
    return path


@pytest.fixture(scope="module")
def with_torch(wheel, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("train"))
    environment.install(f"{wheel}[train]", "ray[rllib]", "stable-baselines3", "torchrl")
    return environment


def test_it_is_a_small_manylinux_wheel_that_names_no_folder_of_its_builder(wheel):
    said = subprocess.check_output([TOOLS / "auditwheel", "show", wheel], text=True)
    assert 'platform tag: "manylinux_2_2' in " ".join(said.split())
    assert wheel.stat().st_size < 25_000_000
    with zipfile.ZipFile(wheel) as files:
        assert [name for name in files.namelist() if bytes(ROOT) in files.read(name)] == []
        assert any("licenses/yaml-cpp" in name for name in files.namelist())


def test_it_runs_without_vector_instructions_and_refuses_an_older_processor(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as files:
        program = Path(files.extract("boxilies/boxilies", tmp_path))
    program.chmod(0o755)
    for processor, answer in (("Nehalem", b"@"), ("Penryn", b"too old")):
        command = ["qemu-x86_64", "-cpu", processor, program, "move", "master,simulations=8"]
        done = subprocess.run(command, capture_output=True, check=False)
        assert answer in done.stdout + done.stderr


def test_without_pytorch_all_but_training_works_also_with_the_oldest_libraries(wheel, tmp_path):
    environment = Environment(tmp_path)
    environment.install(wheel)
    environment.check_playing()
    assert "pip install 'torch>=" in environment.run("boxilies", "train", "smoke", status=1)
    training = "import boxilies; boxilies.train('smoke')"
    assert "pip install 'torch>=" in environment.run("python", "-c", training, status=1)
    assert not (tmp_path / "runs").exists()

    with zipfile.ZipFile(wheel) as files:
        metadata = files.read(f"boxilies-{boxilies.__version__}.dist-info/METADATA").decode()
    floors = re.findall(r"Requires-Dist: (gymnasium|numpy|pettingzoo)>=([\d.]+)", metadata)
    assert len(floors) == 3
    environment.install(*map("==".join, floors), "pytest", "pytest-timeout")
    tests = [ROOT / f"tests/python/test_{name}.py" for name in ("environments", "vector_env")]
    options = ["--noconftest", "-p", "no:cacheprovider", "-c", os.devnull, "-k", "not any_player"]
    environment.run("pytest", *options, *tests)


def test_it_trains_beside_rllib_stable_baselines_and_torchrl(with_torch):
    with_torch.run("pip", "check")
    with_torch.check_training()
    with_torch.run("boxilies", "eval", "command", "--positions", "100")
    beside = """import boxilies
boxilies.train("smoke", out="first")
import stable_baselines3, torchrl.envs
env = torchrl.envs.GymEnv("Boxilies-v0")
assert env.reset()["observation"].numel() == boxilies.Game.load().observation_size"""
    with_torch.run("python", "-c", beside)


@pytest.mark.parametrize("minor", reversed(range(int(OLDEST), int(BEYOND) - 1)))
def test_it_trains_with_each_older_pytorch(with_torch, minor):
    with_torch.install(f"torch==2.{minor}.*")
    with_torch.check_training()


def test_an_install_from_git_plays_and_trains(with_torch):
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    with_torch.run("pip", "uninstall", "--yes", "boxilies")
    with_torch.install(f"git+{ROOT.as_uri()}@{commit}", path=f":{os.defpath}")
    with_torch.check_playing()
    with_torch.check_training()
