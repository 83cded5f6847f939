"""Files and move lists as editors save them, and the limits on them, through the real program."""

import json
import random
import resource
import subprocess

import pytest
import yaml

import boxilies

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
ROOM = 256 * 1024 - 100

PAST_A_LIMIT = {
    "size": "#" * (1 << 20),
    "open lists": "[" * ROOM,
    "open maps": "{" * ROOM,
    "dashes": "- " * (ROOM // 2),
    "values": "stones: [" + "1," * (ROOM // 2) + "]",
    "keys": "".join(f"k{i}: 1\n" for i in range(20_000)),
    "aliases": "a0: &a0 [1]\n"
    + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12)),
    "rows": "board: |\n" + " .\n" * (ROOM // 3),
    "columns": "board: " + "…" * (ROOM // 3),
    "hand": "stone_rule: free\nstones:\n" + "- [1, 0, 0, 0]\n" * 1000,
}


def run_capped(*command, memory=300 << 20):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    return subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_in_little_time_and_memory(program, tmp_path, name):
    path = tmp_path / "game.yaml"
    path.write_text(PAST_A_LIMIT[name], encoding="utf-8")
    result = run_capped(program, "move", "random", "--game", path)
    assert result.returncode == 2
    assert str(path) in result.stderr
    assert "limit" in result.stderr


def test_an_endless_file_is_refused(program):
    result = run_capped(program, "move", "random", "--game", "/dev/zero")
    assert result.returncode == 2
    assert "limit" in result.stderr


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("width=2049", "to 2048"),
        ("layers=17", "to 16"),
        ("batch_size=1e9", "to 1048576"),
        ("replay_size=1e12", "to 100000000"),
        ("replay_size=1e8", "GB of memory, and 1.1 GB are available"),
        ("width=2048 layers=8", "GB are for the network"),
        ("symmetric=false width=2048 layers=2", "GB are for the network"),
        ("simulations=1e6", "GB are for search trees"),
    ],
)
def test_a_run_past_a_limit_is_refused_in_little_time_and_memory(program, tmp_path, setting, cause):
    settings = [word for each in setting.split() for word in ("--set", each)]
    result = run_capped(program, "train", *settings, "--out", tmp_path / "a", memory=1 << 30)
    assert result.returncode == 2
    assert cause in result.stderr
    assert settings[-1] in result.stderr
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize("start", ["nothing", "a bot", "open lists"])
def test_a_huge_file_that_is_no_bot_is_refused_unread(program, smoke_run, tmp_path, start):
    starts = {
        "nothing": b"",
        "a bot": (smoke_run / "bot.safetensors").read_bytes(),
        "open lists": (1 << 20).to_bytes(8, "little") + b'{"a":' + b"[" * (1 << 20),
    }
    with (tmp_path / "huge").open("wb") as file:
        file.write(starts[start])
        file.truncate(8 << 30)
    result = run_capped(program, "move", tmp_path / "huge")
    assert result.returncode == 2
    assert "can't be used as a bot" in result.stderr


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_game_file_reads_the_same_in_every_encoding(cli, tmp_path, encoding):
    path = tmp_path / "pièce.yaml"
    text = "# Zoë's\nBoard: |\n  x . \nstone_rule: Free\nstones: [[1, 1, 1, 1]]\n"
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert cli("move", "random", "--game", path).stdout.split() == ["1@b1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_each_line_is_answered_before_the_next_is_sent(program, cli, encoding):
    command = ["move", "greedy", "--stdin", "--json"]
    expected = cli(*command, stdin="\n4@b2\n4@b2 3@a1r90\n").stdout.splitlines()
    lines = ["\r\n", "4@B2  # für Zoë\r\n", "4@b2\t3@a1R90 \r\n"]
    sent = 0
    with subprocess.Popen(
        ["timeout", "30", program, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        for number, answer in enumerate(expected, 1):
            so_far = "".join(lines[:number]).encode(encoding)
            sent += process.stdin.write(so_far[sent:])
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["move"] == json.loads(answer)["move"]
        process.stdin.close()
        assert process.stdout.read() == b""
    assert process.returncode == 0


@pytest.mark.parametrize(
    "moves",
    [
        "4@b2, 3@b1r180",
        "1. 4@b2 2. 3@b1r180",
        "1.4@b2 1...3@b1r180.",
        "1) 4@b2;\n2) 3@b1r180",
        "['4@b2', \"3@b1r180\"]",
    ],
)
def test_move_lists_are_read_as_people_write_them(moves):
    assert boxilies.Game.load().new_state(moves).moves == "4@b2 3@b1r180"


def test_ten_may_be_written_as_on_a_triple_triad_card():
    stones = {"stone_rule": "free", "stones": [["A", 6, "a", 5]] * 5}
    assert boxilies.Game.load(stones).new_state().hands[0][0].arrows == (10, 6, 10, 5)
    assert boxilies.Game.load("triple-triad").new_state().hands[0][-1].arrows[0] == 10


def test_json_may_have_comments_and_its_faults_are_named_as_json(tmp_path):
    path = tmp_path / "game.json"
    text = '// mine\n{\n\t"board": "2x2", // small\n\t/* or half */ "rotation": "any"\n}'
    path.write_text(text)
    assert boxilies.Game.load(path) == boxilies.Game.load({"board": "2x2"})
    path.write_text(text.replace('"any"', "@any"))
    with pytest.raises(ValueError, match=r"game.json:4: .*@any.* is not valid JSON"):
        boxilies.Game.load(path)


def test_whatever_pyyaml_and_json_write_loads(tmp_path):
    chance, path = random.Random(0), tmp_path / "game.yaml"
    pieces = [*"ab:#-'\"\\,[{&*!|>%é😀\t\n\x85\ufffd", "a\xa0b", " long words ", "null", "..."]
    for _ in range(400):
        name = "".join(chance.choices(pieces, k=chance.randint(1, 14)))
        hand = [{"name": name, "arrows": chance.choice([list, tuple])([1, 0, 2, 0])}] * 4
        board = chance.choice(["2x2", ["..", ".x"], "..\nx.\n"])
        game = {"board": board, "stone_rule": "free", "stones": hand}
        style = {
            "allow_unicode": "\x85" not in name and chance.random() < 0.5,
            "default_flow_style": chance.choice([None, False, True]),
            "default_style": chance.choice([None, None, None, '"', "'"]),
            "canonical": chance.random() < 0.1,
        }
        path.write_text(yaml.dump(game, **style), encoding="utf-8")
        loaded = boxilies.Game.load(path)
        path.write_text(json.dumps(game))
        assert loaded == boxilies.Game.load(path)
        assert loaded.new_state().hands[0][0].name.split() == name.split()
