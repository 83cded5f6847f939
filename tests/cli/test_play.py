"""`play`, driven through a terminal and through pipes."""

import json
import os
import pty
import re
import subprocess

import pytest


class Terminal:
    """`play` on a pseudo-terminal."""

    def __init__(self, program, *arguments, **variables):
        self.screen, device = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        self.process = subprocess.Popen(
            [program, "play", *arguments], stdin=device, stdout=device, env=environment
        )
        os.close(device)

    def read(self):
        """All up to the next prompt, or to the end."""
        text = b""
        while not re.search(rb"\n[XO]> $", text):
            try:
                text += os.read(self.screen, 4096)
            except OSError:
                os.close(self.screen)
                break
        return text.decode().replace("\r", "")

    def type(self, line):
        os.write(self.screen, line.encode() + b"\n")
        return self.read()


def moves_in(text):
    return re.search(r"^Moves: (.*)$", text, re.MULTILINE)[1].split()


def test_following_the_hints_beats_the_perfect_player(program, cli):
    terminal = Terminal(program, "perfect", "--time-limit", "60")
    assert "\x1b[" in terminal.read()
    for _ in range(5):
        best = re.search(r"(\S+) +wins by 1", terminal.type("hint"))[1]
        screen = terminal.type(best)
    assert "X wins by 1.\nYou win!" in screen
    assert terminal.process.wait() == 0
    moves = moves_in(screen)
    solved = json.loads(cli("solve", "--all", "--json", "--moves", " ".join(moves[:8])).stdout)
    assert solved["margins"][moves[8]] == 1


def test_no_color_is_obeyed(program):
    terminal = Terminal(program, "random", NO_COLOR="1")
    assert "\x1b" not in terminal.read() + terminal.type("quit")
    assert terminal.process.wait() == 0


def test_undo_takes_back_the_users_move_and_the_reply(cli):
    typed = "undo\n1@a1\nundo\n4@c3\n"
    screen = cli("play", "greedy", "--seat", "second", "--moves", "5@b2", stdin=typed).stdout
    assert "no move to take back" in screen
    assert moves_in(screen)[:2] == ["5@b2", "4@c3"]
    assert len(moves_in(screen)) == 3
    assert "\x1b" not in screen


def test_a_bad_line_loses_nothing(cli):
    screen = cli(
        "play", "random", stdin="3@b2\n1@b2\n3\nnonsense\n" + "x" * 70_000 + "\n1\n"
    ).stdout
    for message in ("b2 is taken", "you hold no stone 3", "not a move", "as is    r90"):
        assert message in screen
    assert len(moves_in(screen)) == 2


def test_the_printed_deal_and_moves_resume_the_game(cli):
    arguments = ("play", "greedy", "--game", "any-stones", "--seat", "second")
    screen = cli(*arguments).stdout
    deal = re.search(r"^Deal: (\d+)$", screen, re.MULTILINE)[1]
    resumed = cli(*arguments, "--deal", deal, "--moves", moves_in(screen)[0]).stdout
    assert screen[screen.index("      a ") :] == resumed[resumed.index("      a ") :]


def test_hints_beyond_the_solver_are_called_estimates(cli):
    assert "an estimate" in cli("play", "random", "--game", "five-by-five", stdin="hint\n").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--seat", "third"], "first or second"),
        (["--moves", "9@a1"], "9@a1"),
        (["nobody"], "nobody"),
    ],
)
def test_bad_arguments_are_refused(cli, arguments, cause):
    assert cause in cli("play", *arguments, status=2).stderr
