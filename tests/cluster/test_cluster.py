"""Training on real Ray nodes. `scripts/test cluster` runs this in a network namespace."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

import boxilies
from local_cluster import ADDRESS, HOST, local_cluster
from small_models import TINY, bot_bytes, rows_of, with_everything

SETTINGS = {"seed": 1, "threads": 1}
SHORT = ("smoke", "--threads", 1, "--set", "iterations=3", "--set", "checkpoints=1")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with local_cluster() as nodes:
        nodes.start_head()
        yield nodes


@pytest.fixture
def start_worker(cluster):
    yield cluster.start_worker
    for node in cluster.nodes[1:]:
        node.kill()


def actors_on(node):
    return [process for process in node.processes() if process.name().startswith("ray::Worker")]


def libraries_of(process):
    return " ".join(mapped.path for mapped in process.memory_maps())


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def states_of_actors():
    script = f"import ray; ray.init({ADDRESS!r}); print(ray._private.state.actors())"
    return subprocess.check_output([sys.executable, "-c", script], text=True)


def counts(run):
    rows = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    return [
        [row[key] for key in ("iteration", "games", "positions", "simulations")] for row in rows
    ]


def assert_resumes(cli, run):
    cli("train", "--out", run, "--resume")
    assert [row[0] for row in counts(run)] == [1, 2, 3]


# It comes first, while the cluster has never had a CPU.
def test_a_command_that_waits_for_workers_stops_at_ctrl_c_and_resumes_on_the_cluster(
    cli, program, start_worker, tmp_path
):
    command = [str(word) for word in (program, "train", *SHORT, "--out", tmp_path)]
    with subprocess.Popen([*command, "--ray", ADDRESS], stderr=subprocess.PIPE, text=True) as run:
        assert any("waiting for a node" in line for line in run.stderr)
        states = states_of_actors()
        [driver] = psutil.Process(run.pid).children()
        run.send_signal(signal.SIGINT)
    # That is what makes an autoscaler add a node.
    assert states.count("PENDING_CREATION") == 1
    assert run.returncode == 1
    assert not driver.is_running()

    start_worker()
    done = cli("train", "--out", tmp_path, "--resume", "--ray", "auto", "--json")
    assert len([json.loads(line) for line in done.stdout.splitlines()]) == 1
    assert [row[0] for row in counts(tmp_path)] == [1, 2, 3]


def test_nodes_join_and_die_and_the_bot_is_that_of_a_local_run(start_worker, tmp_path, caplog):
    nodes = [start_worker()]

    def change_the_cluster(row):
        if row["iteration"] == 5:
            nodes.append(start_worker())
        if 5 <= row["iteration"] < 15 and not actors_on(nodes[1]):
            time.sleep(1.1)  # The driver looks for new nodes once a second.
        if row["iteration"] == 15:
            wait_for(lambda: any("/_core." in libraries_of(actor) for actor in actors_on(nodes[1])))
            assert ["libtorch" in libraries_of(actor) for actor in actors_on(nodes[0])] == [False]
            nodes[0].kill()

    remote = boxilies.train(
        "smoke", out=tmp_path / "ray", ray_address=ADDRESS, progress=change_the_cluster, **SETTINGS
    )
    local = boxilies.train("smoke", out=tmp_path / "local", **SETTINGS)

    assert "a Ray worker was lost" in caplog.text
    assert counts(remote) == counts(local)
    assert (remote / "bot.safetensors").read_bytes() == (local / "bot.safetensors").read_bytes()
    assert (remote / "report.html").exists()
    match = boxilies.play_match(boxilies.Player(remote, simulations=0), "random", games=400)
    assert match["score"]["value"] > 0.75
    wait_for(lambda: not actors_on(nodes[1]))


def test_a_hung_workers_games_are_taken_back(start_worker, tmp_path, caplog):
    nodes = [start_worker(), start_worker()]

    def hang_one(row):
        if row["iteration"] == 3:
            wait_for(lambda: actors_on(nodes[0]))
            actors_on(nodes[0])[0].suspend()

    run = boxilies.train("smoke", out=tmp_path, ray_address=ADDRESS, progress=hang_one, **SETTINGS)
    assert "a Ray worker was lost" in caplog.text
    assert len(counts(run)) == 30


def test_drawn_games_give_the_bot_of_a_local_run(start_worker, tmp_path):
    start_worker()
    settings = {"iterations": 3, "games_per_iteration": 96, "checkpoints": 1, "max_side": 4}
    remote = boxilies.train("any-board", out=tmp_path / "ray", ray_address=ADDRESS, **settings)
    local = boxilies.train("any-board", out=tmp_path / "local", **settings)
    assert (remote / "bot.safetensors").read_bytes() == (local / "bot.safetensors").read_bytes()


def test_opponents_give_the_bot_of_a_local_run(start_worker, tmp_path):
    start_worker()
    settings = TINY | {"opponents": ["past", "greedy", "master,simulations=2"]}
    remote = boxilies.train(settings, out=tmp_path / "ray", ray_address=ADDRESS)
    assert bot_bytes(remote) == bot_bytes(boxilies.train(settings, out=tmp_path / "local"))
    with pytest.raises(ValueError, match="a cluster's workers can't"):
        boxilies.train(TINY, opponents=[lambda state: 0], out=tmp_path / "no", ray_address=ADDRESS)


def test_workers_play_a_model_whose_file_they_lack(start_worker, tmp_path):
    start_worker()
    settings = TINY | {"iterations": 12, "games_per_iteration": 256, "opponents": ["past"]}
    run = boxilies.train(settings, model=with_everything, out=tmp_path, ray_address=ADDRESS)
    first, *_, last = rows_of(run)
    assert last["lead"] > first["lead"] + 0.3
    assert "score_against_past" in last


def test_a_worker_of_another_version_is_named(cli, start_worker, tmp_path):
    (tmp_path / "boxilies.py").write_text("__version__ = '0.0.9'")
    start_worker(PYTHONPATH=str(tmp_path))
    done = cli("train", *SHORT, "--out", tmp_path / "run", "--ray", ADDRESS, status=2)
    assert f"has boxilies 0.0.9, and the learner has boxilies {boxilies.__version__}" in done.stderr
    assert_resumes(cli, tmp_path / "run")


@pytest.mark.parametrize(
    ("address", "cause"), [(f"{HOST}:9", "refused"), ("local", "HOST:PORT"), ("", "HOST:PORT")]
)
def test_a_wrong_address_is_named(cli, tmp_path, address, cause):
    done = cli("train", *SHORT, "--out", tmp_path, "--ray", address, status=2)
    assert f"cluster at '{address}'" in done.stderr
    assert cause in done.stderr
    assert_resumes(cli, tmp_path)


def test_an_address_that_never_answers_is_given_up(tmp_path):
    with socket.create_server((HOST, 0)) as silent:
        address = f"{HOST}:{silent.getsockname()[1]}"
        with pytest.raises(ValueError, match="no answer in 20 s"):
            boxilies.train("smoke", out=tmp_path, ray_address=address)


def test_a_wrong_token_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", "another")
    with pytest.raises(ValueError, match=r"(?i)authentication"):
        boxilies.train("smoke", out=tmp_path, ray_address=ADDRESS)


def test_a_run_that_loses_its_driver_keeps_every_finished_iteration(start_worker, tmp_path):
    def kill_the_driver(row):
        for child in psutil.Process().children():
            if row["iteration"] == 2 and "boxilies._ray.driver" in child.cmdline():
                child.kill()

    start_worker()
    with pytest.raises(RuntimeError, match=r"connection to the Ray cluster .* ended"):
        boxilies.train("smoke", out=tmp_path, ray_address=ADDRESS, progress=kill_the_driver)
    done, rows = len(counts(tmp_path)), []
    boxilies.train(out=tmp_path, resume=True, iterations=done + 1, progress=rows.append)
    assert [row["iteration"] for row in rows] == [done + 1]


def test_without_ray_it_says_what_to_install(cli, tmp_path, monkeypatch):
    (tmp_path / "ray.py").write_text("raise ModuleNotFoundError(\"No module named 'ray'\")")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    done = cli("train", *SHORT, "--out", tmp_path / "run", "--ray", ADDRESS, status=2)
    assert "pip install ray" in done.stderr
    assert_resumes(cli, tmp_path / "run")
