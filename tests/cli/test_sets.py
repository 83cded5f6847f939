"""Sets of games in commands and configs."""

import json
import shlex

import pytest

TINY = [
    "--set=iterations=3",
    "--set=games_per_iteration=16",
    "--set=batch_size=16",
    "--set=width=16",
    "--set=layers=1",
    "--set=checkpoints=1",
]


def test_a_grade_over_a_set_breaks_down_and_its_mistake_can_be_solved(cli):
    text = cli(
        "eval", "greedy", "--game", "{max_side: 3}", "--positions", 100, "--mistakes", 1
    ).stdout
    assert "longer side 3" in text
    assert "free stones" in text
    place = text.splitlines()[2].partition(", at ")[2]
    assert cli("solve", *shlex.split(place)).stdout


@pytest.mark.parametrize("games", ["standard,ring", "[standard, ring]", "sets/two.yaml"])
def test_a_list_has_commas_or_brackets_or_is_a_file(games, cli, tmp_path):
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/mine.yaml").write_text("board: 3x2\n")
    (tmp_path / "sets/two.yaml").write_text("games: [standard, mine.yaml]\nweights: [1, 3]\n")
    done = cli("eval", "greedy", "random", "--game", games, "--games", 60, "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["matches"][0]["games_of_set"] == 2


def test_a_count_outlasts_a_resume_with_its_preset(cli, tmp_path):
    options = ["train", "any-board", "--resume", "--out", tmp_path / "run"]
    text = cli(*options, "--set=max_side=3", "--set=count=4", "--set=game_seed=2", *TINY).stdout
    assert "seen/unseen games" in text
    cli(*options, "--set=iterations=4")
    assert "count: 4\ngame_seed: 2\n" in (tmp_path / "run/config.yaml").read_text()
    compared = cli(
        "eval",
        tmp_path / "run",
        "--checkpoints",
        "--game",
        "{max_side: 2}",
        "--positions",
        20,
        "--games",
        4,
        "--simulations",
        0,
    )
    assert "The best" in compared.stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve --game any", "one game is needed"),
        ("move master --game standard,ring", "one game is needed"),
        ("eval random --prove --game any", "--prove needs one game"),
        ("train --game standard,ring --set architecture=mlp", "mlp plays only one game"),
        ("train --game standard,ring --set weights=[1]", "1 weights for 2 games"),
        ("train --game standard,ring --set max_side=3", "these are a list"),
        ("train --set count=3", "needs `game: any`"),
        ("train --game any --set exclude=any", "leaves out all"),
    ],
)
def test_what_does_not_fit_is_refused(command, cause, cli, tmp_path):
    assert cause in cli(*command.split(), status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_set_that_names_itself_is_refused(cli, tmp_path):
    (tmp_path / "set.yaml").write_text("games: any\nexclude: set.yaml\n")
    assert "too deep" in cli("eval", "random", "--game", tmp_path / "set.yaml", status=2).stderr
