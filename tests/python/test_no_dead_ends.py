"""A bot in any of its forms, every setting of the search, and openings of the caller's own."""

import json

import numpy as np
import pytest

import boxilies
from boxilies import Bot, Player
from small_models import GAME, TINY, bot_bytes

STATES = [GAME.new_state(text) for text in ("", "4@b2", "1@a1 2@c3", "5@b1 3@a2r90 1@c3")]
USES = {
    "Bot.load": lambda bot, _: Bot.load(bot).predict(STATES).value,
    "Player": lambda bot, _: Player(bot, simulations=8).moves(STATES),
    "a level's bot": lambda bot, _: Player("hard", "five-by-five", bot=bot).move(
        boxilies.Game.load("five-by-five").new_state(), seed=0
    ),
    "search": lambda bot, _: boxilies.search(bot, STATES, simulations=8, seed=0).policy,
    "self_play": lambda bot, _: boxilies.self_play(bot, games=2, seed=0).action,
    "init": lambda bot, out: bot_bytes(boxilies.train(TINY, iterations=2, init=bot, out=out)),
    "opponents": lambda bot, out: bot_bytes(
        boxilies.train(TINY, iterations=2, opponents=[bot], out=out)
    ),
    "teacher": lambda bot, out: bot_bytes(boxilies.train(TINY, iterations=2, teacher=bot, out=out)),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_bot_a_path_and_master_do_the_same(use, root, tmp_path):
    path = root / "configs/bots/master.safetensors"
    forms = ["master", path, str(path), Bot.load("master")]
    first, *others = (use(bot, tmp_path / str(n)) for n, bot in enumerate(forms))
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.parametrize(
    ("usual", "setting"),
    [
        ({}, {"search": "gumbel"}),
        ({}, {"c_puct": 20}),
        ({}, {"margin_weight": 4}),
        ({}, {"prior_temperature": 0.2}),
        ({}, {"optimism": 0}),
        ({}, {"noise_share": 0.9}),
        ({"noise_share": 0.9}, {"noise_concentration": 0.1}),
        ({"search": "gumbel"}, {"candidates": 2}),
        ({"search": "gumbel"}, {"c_scale": 0.001}),
    ],
)
def test_each_setting_of_the_search_changes_a_players_moves(usual, setting, smoke_run):
    states = boxilies.self_play(smoke_run, games=30, simulations=2, seed=0).states

    def moves(player, **options):
        return Player(player, simulations=32, **options).moves(states, seed=0).tolist()

    changed = moves(smoke_run, **usual, **setting)
    assert changed != moves(smoke_run, **usual)
    written = "".join(f",{key}={value}" for key, value in (usual | setting).items())
    assert changed == moves(f"{smoke_run}{written}")


@pytest.mark.parametrize(
    ("player", "said"),
    [
        ("master,candidates=4", "belongs to search=gumbel"),
        ("master,search=gumbel,c_puct=2", "belongs to search=puct"),
        ("master,simulations=0,optimism=1", "nothing is searched"),
        ("master,search=gumbel,seconds=1", "need search=puct"),
        ("greedy,c_puct=1", "c_puct"),
    ],
)
def test_a_setting_of_the_search_without_effect_is_refused(player, said):
    with pytest.raises(ValueError, match=said):
        Player(player)


@pytest.mark.parametrize(
    "data",
    [
        b"4@b2\n1@a1 2@c3\n",
        b"\xef\xbb\xbf# Mine\r\n4@b2  # the centre\r\n\r\n1@a1 2@c3",
        "4@b2\r\n1@a1 2@c3\r\n".encode("utf-16"),
    ],
)
def test_a_match_plays_each_of_the_callers_openings_from_both_seats(data, tmp_path, cli):
    (tmp_path / "openings.txt").write_bytes(data)
    forms = [STATES[1:3], ["4@b2", "1@a1 2@c3"], tmp_path / "openings.txt"]
    records = tmp_path / "games.jsonl"
    first, *others = (
        boxilies.play_match("greedy", "random", openings=each, records=records) for each in forms
    )
    assert others == [first] * 2
    printed = tmp_path / "printed.jsonl"
    cli("eval", "greedy", "random", "--openings", forms[2], "--records", printed)
    for file in (records, printed):
        games = [json.loads(line) for line in file.read_text().splitlines()]
        starts = [(g["moves"].split()[: g["opening_plies"]], g["players"][0]) for g in games]
        assert sorted(starts) == [
            (moves, name) for moves in (["1@a1", "2@c3"], ["4@b2"]) for name in ("greedy", "random")
        ]


@pytest.mark.parametrize(
    ("text", "said"),
    [("4@b2\n4@b2 1@b2\n", ":2: .*b2 is taken"), ("# none\n", "holds no position")],
)
def test_a_bad_file_of_openings_is_named(text, said, tmp_path):
    (tmp_path / "openings.txt").write_text(text)
    with pytest.raises(ValueError, match=f"openings.txt.*{said}"):
        boxilies.play_match("greedy", "random", openings=tmp_path / "openings.txt")


def test_openings_may_be_of_several_games():
    openings = [boxilies.Game.load(name).new_state("1@a1") for name in ("ring", "four-by-four")]
    assert boxilies.play_match("greedy", "random", openings=openings)["games_of_set"] == 2


def test_a_tournament_plays_all_pairs(cli):
    players = [f"alphabeta:{nodes}" for nodes in range(10, 20)]
    rated = boxilies.play_tournament(players, games=2, all_pairs=True)
    assert len(rated["matches"]) == 45 > len(boxilies.play_tournament(players, games=2)["matches"])
    assert json.loads(cli("eval", *players, "--games", 2, "--all-pairs", "--json").stdout) == rated
