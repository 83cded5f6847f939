"""A position's one complete text, in Python and in the commands."""

import json
import pickle
import re
import shlex

import pytest

import boxilies

DEALT = boxilies.Game.load("any-stones")
STANDARD = boxilies.Game.load("standard")
# In no order of these moves would b2 have changed owner.
TABLE = "setup=(4@b2* 1@a1 2@c2 2@a3)"


def played_on(state, moves):
    for _ in range(moves):
        state = state.play(state.legal_actions()[-1])
    return state


def margins_of(state):
    return {
        state.format_action(action): margin
        for action, margin in boxilies.solve(state, all_moves=True).margins.items()
    }


@pytest.fixture(params=["dealt", "set up", "both"])
def state(request):
    if request.param == "set up":
        return played_on(STANDARD.new_state(TABLE), 2)
    # Its deal is beyond 31 bits.
    start = DEALT.new_state("" if request.param == "dealt" else TABLE, seed=3)
    return played_on(start, 6 - start.ply)


def game_of(state):
    return "--game", "standard" if state.game == STANDARD else "any-stones"


def test_the_text_gives_the_same_position(state):
    for copy in (state.game.new_state(state.text), pickle.loads(pickle.dumps(state))):
        assert (copy, copy.text) == (state, state.text)


def test_with_fixed_stones_it_is_the_moves():
    assert STANDARD.new_state("4@b2, 1@A1").text == "4@b2 1@a1"


def test_moves_without_their_deal_are_refused(cli, tmp_path):
    state = played_on(DEALT.new_state(seed=41), 4)
    assert DEALT.new_state(state.moves, seed=41) == state
    (tmp_path / "game.txt").write_text(state.moves)
    for call in (
        lambda: DEALT.new_state(state.moves),
        lambda: boxilies.review(state.moves, DEALT),
        lambda: boxilies.prove("greedy", DEALT, start=state.moves),
        lambda: boxilies.load_records(tmp_path / "game.txt", DEALT),
    ):
        with pytest.raises(ValueError, match="deals its stones"):
            call()
    for command in (
        ["review"],
        ["solve"],
        ["move", "greedy"],
        ["play"],
        ["eval", "easy", "--prove"],
    ):
        done = cli(*command, "--game", "any-stones", "--moves", state.moves, status=2)
        assert "deals its stones" in done.stderr
    lines = f"{state.moves}\n{state.text}\n"
    done = cli("solve", "--game", "any-stones", "--stdin", "--json", stdin=lines, status=2)
    refused, solved = map(json.loads, done.stdout.splitlines())
    assert "deals its stones" in refused["error"]
    assert solved["text"] == state.text


def test_two_deals_at_once_are_refused(cli):
    with pytest.raises(ValueError, match="was asked for"):
        DEALT.new_state("deal=1 1@a1", seed=0)
    done = cli("solve", "--game", "any-stones", "--deal", 2, "--moves", "deal=1", status=2)
    assert "deal 2 was asked for" in done.stderr


def test_the_deal_option_takes_any_deal(cli):
    state = played_on(DEALT.new_state(seed=3), 5)
    deal = int(re.match(r"deal=(\d+)", state.text)[1])
    assert deal >= 2**31
    done = cli("solve", *game_of(state), "--deal", deal, "--moves", state.moves, "--all", "--json")
    assert json.loads(done.stdout)["margins"] == margins_of(state)


def test_the_commands_take_it(cli, state, tmp_path):
    position = *game_of(state), "--moves", state.text
    margins = margins_of(state)
    assert json.loads(cli("solve", *position, "--all", "--json").stdout)["margins"] == margins
    assert margins[cli("move", "perfect", *position).stdout.strip()] == max(margins.values())

    (tmp_path / "game.txt").write_text(state.text)
    review = json.loads(cli("review", *game_of(state), tmp_path / "game.txt", "--json").stdout)
    assert review == json.loads(cli("review", *position, "--json").stdout) == boxilies.review(state)
    assert review["text"] == state.text
    last = review["moves"][-1]
    assert (last["ply"], last["exact"], last["margin"]) == (5, True, -max(margins.values()))


def test_the_commands_give_it(cli, state):
    position = *game_of(state), "--moves", state.text
    proof = json.loads(cli("eval", "greedy", "--prove", *position, "--json").stdout)
    end = state.game.new_state(proof["first"]["line"])
    assert (proof["moves"], -end.margin) == (state.text, proof["first"]["worst_margin"])

    move = state.format_action(state.legal_actions()[0])
    printed = cli("play", "easy", *position, stdin=f"{move}\nundo\nquit\n").stdout
    assert printed.endswith(f"Position: {state.text}\n")


def test_a_graded_mistake_names_its_position():
    for mistake in boxilies.evaluate("random", DEALT, positions=50)["random_play"]["mistakes"]:
        assert (
            margins_of(DEALT.new_state(mistake["moves"]))[mistake["best"]] == mistake["best_margin"]
        )


def test_an_engine_can_start_from_it(program, state):
    engine = boxilies.Player(
        "engine:" + shlex.join([str(program), "move", "perfect", "--stdin"]), state.game
    )
    margins = margins_of(state)
    assert margins[state.format_action(engine.move(state))] == max(margins.values())


def test_a_set_up_has_no_moves_from_the_start():
    with pytest.raises(ValueError, match="its `text` names it"):
        _ = STANDARD.new_state(TABLE + " 1@c3").moves


@pytest.mark.parametrize("options", [{}, {"copy": False}, {"opponent": "greedy"}])
def test_an_environment_keeps_it(state, options):
    envs = boxilies.VectorEnv(state.game, 2, **options)
    envs.reset(seed=0, options={"states": [state, state]})
    envs.step(envs.sample_actions())
    for copy in (envs, pickle.loads(pickle.dumps(envs))):
        for later in copy.game_states():
            assert state.game.new_state(later.text) == later
            assert later.text.startswith(state.text) == envs.copy


def test_a_record_may_have_its_deal_apart():
    state = played_on(DEALT.new_state("deal=7"), 7)
    assert (
        boxilies.review({"game": "any-stones", "deal": 7, "moves": state.moves})["text"]
        == state.text
    )
