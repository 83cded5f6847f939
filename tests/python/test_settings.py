"""A setting takes effect, or it is refused with the cause."""

import json
import subprocess
import sys

import gymnasium
import pytest
import yaml

import boxilies

GAME = boxilies.Game.load("standard")
TINY = {"iterations": 3, "games_per_iteration": 64, "batch_size": 32, "checkpoints": 1, "width": 16}
ANY = {"game": "any", "max_side": 3, "layers": 1}

FRAME = ("rows", "columns", "slots")  # Only a model sees it.

# Each key with another value than its default, beside the settings that leave it idle.
IDLE = [
    ("c_puct", 2, {}),
    ("noise_share", 0.5, {}),
    ("noise_concentration", 2, {}),
    ("temperature", 1, {}),
    ("candidates", 4, {"search": "puct"}),
    ("c_scale", 1, {"search": "puct"}),
    ("noise_concentration", 2, {"search": "puct", "noise_share": 0}),
    ("short_openings", 0.9, {"random_openings": 3}),
    ("opponent_share", 0.9, {}),
    ("symmetric", True, {"architecture": "conv"}),
    ("square_share", 0.1, ANY | {"min_side": 3}),
    ("hole_share", 0.9, ANY | {"max_side": 1}),
    ("max_arrows", 2, ANY | {"free_stones": 0}),
    *((key, 6 if key != "slots" else 30, ANY) for key in FRAME),
]
PUCT = {"search": "puct"}
# And beside those with which it changes the bot.
EFFECTIVE = [
    (
        {},
        {
            "seed": 1,
            "iterations": 4,
            "games_per_iteration": 65,
            "random_openings": 2,
            "short_openings": 0.9,
            "search": "puct",
            "simulations": 9,
            "margin_weight": 0.2,
            "prior_temperature": 3,
            "optimism": 2,
            "candidates": 4,
            "c_scale": 2,
            "width": 32,
            "layers": 1,
            "symmetric": False,
            "batch_size": 16,
            "learning_rate": 0.001,
            "weight_decay": 1,
            "value_weight": 2,
            "reuse": 3,
            "replay_size": 40,
            "evaluator": "libtorch",
            "architecture": "conv",
            "opponents": ["greedy"],
        },
    ),
    ({"opponents": ["greedy"]}, {"opponent_share": 0.9}),
    ({"architecture": "conv", "layers": 1}, {"teacher": "careful"}),
    ({"precision": "float32"}, {"precision": "bfloat16"}),
    (PUCT, {"c_puct": 0.3, "noise_share": 0.6, "noise_concentration": 1, "temperature": 3}),
    (
        ANY,
        {
            "td_lambda": 0.2,
            "min_side": 3,
            "max_side": 2,
            "square_share": 0.1,
            "hole_share": 0.9,
            "standard_stones": 5,
            "official_stones": 5,
            "free_stones": 5,
            "max_arrows": 1,
            "rotations": "none",
            "count": 3,
            "game_seed": 1,
            "exclude": {"max_side": 2},
        },
    ),
    ({"game": ["standard", "ring"], "layers": 1}, {"weights": [1, 4]}),
]
# These say where and for how long it runs.
PACING = {"format_version", "game", "threads", "device", "time_limit", "checkpoints"}


@pytest.mark.parametrize(("key", "value", "others"), IDLE)
def test_an_idle_key_is_refused_before_anything_is_written(tmp_path, key, value, others):
    with pytest.raises(ValueError, match=f"'{key}' would have no effect"):
        boxilies.train(TINY | others | {key: value}, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_every_other_key_changes_the_bot(tmp_path):
    def bot_of(settings):
        run = boxilies.train(TINY | settings, out=tmp_path / str(len([*tmp_path.iterdir()])))
        keys.update(yaml.safe_load((run / "config.yaml").read_text()))
        return (run / "bot.safetensors").read_bytes()

    keys = set()
    for others, changes in EFFECTIVE:
        usual = bot_of(others)
        assert [key for key in changes if bot_of(others | {key: changes[key]}) == usual] == []
    assert keys == PACING.union(FRAME, *(changes for _, changes in EFFECTIVE))


def test_a_default_asks_for_nothing_so_a_runs_config_can_be_copied_and_changed(tmp_path):
    run = boxilies.train(TINY, out=tmp_path / "a", c_puct=1.5, candidates=4)
    copy = boxilies.train(run / "config.yaml", out=tmp_path / "b")
    assert (copy / "bot.safetensors").read_bytes() == (run / "bot.safetensors").read_bytes()
    boxilies.train(out=run, resume=True, iterations=4, search="puct")

    config = copy / "config.yaml"
    config.write_text(config.read_text().replace("c_puct: auto", "c_puct: 3"))
    with pytest.raises(ValueError, match=r"config\.yaml:\d+: 'c_puct' would have no effect"):
        boxilies.train(out=copy, resume=True, iterations=4)


def test_auto_is_the_cpu_even_beside_a_gpu_and_a_sweep_knows_it(tmp_path):
    with pytest.raises(ValueError, match="are the same setting"):
        boxilies.sweep(TINY, out=tmp_path, vary={"device": ["auto", "cpu"]})


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ("c_puct=1,2", "'c_puct' would have no effect"),
        ("c_puct=1.5,2", "'c_puct' would have no effect"),
        ("checkpoints=1,2", "doesn't depend on its checkpoints"),
        ("random_openings=8,9", "are the same setting"),
        ("width=40,48 --set architecture=conv", "are the same setting"),
    ],
)
def test_a_sweep_never_trains_one_bot_twice(cli, tmp_path, vary, cause):
    assert (
        cause
        in cli("sweep", "smoke", "--vary", *vary.split(), "--out", tmp_path / "a", status=2).stderr
    )
    assert not (tmp_path / "a").exists()


def test_a_sweeps_key_need_take_effect_in_only_some_settings(tmp_path):
    boxilies.sweep(TINY, out=tmp_path, seeds=1, vary={"search": ["gumbel", "puct"]}, c_puct=3)
    assert "c_puct: 3\n" in (tmp_path / "search-puct_seed-0/config.yaml").read_text()


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("move greedy --simulations 8", "--simulations"),
        ("move hard --simulations 8", "--simulations"),
        ("play easy --simulations 8", "--simulations"),
        ("eval greedy random --simulations 8", "--simulations"),
        ("move easy --game five-by-five --bot RUN", "--bot"),
        ("eval master greedy --bot RUN", "--bot"),
        ("serve RUN --bot RUN --port 0", "--bot"),
        ("move hard,simulations=8", "simulations"),
        ("move easy,temperature=1 --game five-by-five", "temperature"),
        ("move careful,threads=2", "threads"),
        ("move medium,seconds=1", "seconds"),
        ("move master,simulations=0,threads=2", "threads"),
        ("move master,simulations=0,seconds=1", "seconds"),
        ("move master,memory=8,threads=64", "needs memory="),
        ("eval easy hard --opening-plies 8", "at most 7 moves"),
        ("eval easy hard --opening-plies 0 --openings balanced", "balanced"),
        ("export easy,simulations=8 --format web --out a", "simulations"),
        ("export master,endgame=auto --format onnx --out a", "no search"),
        ("design --all-sets --seed 1 --time-limit 1", "--seed"),
        ("bench solve --threads 4", "--threads"),
        ("bench env --set width=32", "--set"),
        ("bench move --set c_puct=2", "c_puct"),
        ("bench move --bot master --set width=32", "width"),
        ("train smoke --set evaluator=libtorch --ray auto", "evaluator"),
    ],
)
def test_an_idle_option_is_refused(program, smoke_run, tmp_path, command, named):
    words = [smoke_run if word == "RUN" else word for word in command.split()]
    # It could not start Ray.
    how = {"cwd": tmp_path, "env": {"BOXILIES_PYTHON": "false"}, "stdin": subprocess.DEVNULL}
    done = subprocess.run(
        [program, *words], capture_output=True, text=True, timeout=30, check=False, **how
    )
    assert (done.returncode, named in done.stderr) == (2, True), done.stderr
    assert [*tmp_path.iterdir()] == []


def test_a_record_is_not_reviewed_as_another_game(cli, tmp_path):
    boxilies.play_match("easy", "hard", "any-stones", games=2, records=tmp_path / "games")
    cli("review", tmp_path / "games", "--number", 1, "--game", "any-stones")
    assert "its own game" in cli("review", tmp_path / "games", "--game", "ring", status=2).stderr


def test_the_memory_cap_holds_for_all_threads(program):
    def megabytes(player):
        game = "{board: 8x8, stones: random}"
        code = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True)\n"
        code += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss >> 10)"
        command = [sys.executable, "-c", code, program, "move", player, "--game", game]
        return int(subprocess.check_output(command).split()[-1])

    bare = megabytes("master,simulations=0")
    assert megabytes("master,memory=64,threads=9,simulations=200000") < bare + 64


@pytest.mark.parametrize(
    "call",
    [
        lambda: boxilies.Player("greedy", bot="master"),
        lambda: boxilies.Player("master", bot="master"),
        lambda: boxilies.Player("hard", GAME, bot="master"),
        lambda: boxilies.Player("hard", temperature=1).move(GAME.new_state()),
        lambda: boxilies.evaluate("hard", simulations=8),
        lambda: boxilies.Player("easy", simulations=8),
        lambda: boxilies.Player(boxilies.Bot.load("master"), simulations=0, threads=2),
        lambda: boxilies.VectorEnv(GAME, seat="second"),
        lambda: boxilies.BoxiliesEnv(GAME, threads=2),
        lambda: boxilies.pettingzoo_env(GAME, seat="second"),
        lambda: boxilies.pettingzoo_env(GAME, packed=True),
        lambda: boxilies.review(GAME.new_state("1@a1"), "ring"),
        lambda: boxilies.search(boxilies.Bot.load("master"), [GAME.new_state()], c_puct=2),
        lambda: boxilies.search(boxilies.Bot.load("master"), [GAME.new_state()], random_openings=2),
        lambda: boxilies.search(boxilies.Bot.load("master"), [GAME.new_state()], game="ring"),
        lambda: boxilies.search(
            boxilies.Bot.load("master"), [GAME.new_state()], search="puct", noise_share=0.5
        ),
        lambda: boxilies.self_play(boxilies.Bot.load("master"), games=1, temperature=2),
    ],
)
def test_an_idle_keyword_is_refused(call):
    with pytest.raises((ValueError, TypeError), match=r"no effect|use for|is for|needs an|another"):
        call()


CHANGES = {
    "reward": "margin",
    "seat": "second",
    "illegal_action": "raise",
    "threads": 2,
    "packed": True,
    "random_openings": 2,
    "max_episode_steps": 2,
    "dtype": "float32",
}


@pytest.mark.parametrize(("name", "value"), CHANGES.items())
def test_an_attribute_that_would_only_read_back_is_refused(name, value):
    envs, sb3 = boxilies.VectorEnv(GAME, 2, opponent="random"), boxilies.sb3_vec_env(GAME, 2)
    wrapped = gymnasium.make("Boxilies-v0")
    for change in (
        lambda: setattr(envs, name, value),
        lambda: setattr(sb3, name, value),
        lambda: sb3.set_attr(name, value),
        lambda: wrapped.set_wrapper_attr(name, value),
        lambda: setattr(boxilies.pettingzoo_env(), name, value),
    ):
        with pytest.raises(AttributeError, match=f"{name} can't be changed"):
            change()
    assert sb3.get_attr(name) == [getattr(envs, name)] * 2 != [value] * 2


def test_a_players_option_is_no_attribute_to_set():
    for player in (boxilies.Player("master"), boxilies.Bot.load("master")):
        with pytest.raises(AttributeError, match="seconds can't be changed"):
            player.seconds = 1


def test_one_version_reaches_the_program_the_package_and_every_export(cli, root, tmp_path):
    version = boxilies.__version__
    assert cli("--version").stdout == f"{version}\n"
    assert f"\n## {version}" in (root / "CHANGELOG.md").read_text()
    for name in ("c", "js", "onnx", "web"):
        cli("export", "master", "--format", name, "--out", tmp_path / name)
    assert json.loads((tmp_path / "js/package.json").read_text())["version"] == version
    for name in ("c/boxilies_bot.h", "js/boxilies.mjs", "onnx", "onnx.vectors.json", "web"):
        assert version.encode() in (tmp_path / name).read_bytes()[:1000], name
