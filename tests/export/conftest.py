"""Bots for games that differ from the standard one in all that an export depends on."""

import json
import random

import numpy as np
import pytest

import boxilies

# Names that would end a C string or a comment, were they pasted into the source.
ODD_GAME = """
board: ["..x.", "....", "x..."]
rotation: half
score: board_and_hand
stone_rule: free
stones:
  first:
    - {name: '"}); #error */ \\\\', arrows: [7, 0, 2, 0]}
    - {name: "Großstein ✨", arrows: [0, 0, 0, 0]}
    - [1, 3, 0, 9]
    - [0, 9, 1, 3]
    - [2, 2, 2, 2]
  second: [[1, 0, 0, 0], [4, 4, 0, 1], [0, 5, 0, 5], [3, 1, 2, 0], [8, 0, 0, 0], [1, 1, 6, 1]]
"""


@pytest.fixture(scope="session")
def bots(cli, smoke_run, tmp_path_factory):
    """Run folders by name."""
    folder = tmp_path_factory.mktemp("bots")
    games = {"odd": ODD_GAME, "dealt": "board: 4x3\nstones: random\n"}
    short = ["iterations=3", "games_per_iteration=64", "checkpoints=1", "learning_rate=0.05"]
    settings = [word for setting in short for word in ("--set", setting)]
    for name, text in games.items():
        (folder / f"{name}.yaml").write_text(text, encoding="utf-8")
        cli("train", "smoke", "--game", folder / f"{name}.yaml", "--out", folder / name, *settings)
    settings += ["--set", "symmetric=true"]
    cli("train", "smoke", "--game", "any-stones", "--out", folder / "deep", *settings)
    return {"standard": smoke_run} | {name: folder / name for name in [*games, "deep"]}


@pytest.fixture(scope="session")
def random_positions():
    """`random_positions(game, count)`: states, and their observations and masks, of every ply."""

    def draw(game, count):
        env = boxilies.VectorEnv(game, num_envs=count // 8)
        observations, _ = env.reset(seed=5)
        states, seen, masks = [], [], []
        while not env.game_states()[0].is_over:
            states += env.game_states()
            seen.append(observations)
            masks.append(env.action_masks())
            observations = env.step(env.sample_actions())[0]
        assert len(states) >= count
        return states, np.concatenate(seen), np.concatenate(masks)

    return draw


def random_rules(draw):
    """A game file's keys: any board, and official, dealt or free stones."""
    columns, rows = draw.randint(1, 8), draw.randint(2, 8)
    holes = set(draw.sample(range(columns * rows), draw.randint(0, (columns * rows - 2) // 3)))
    cells = ["x" if cell in holes else "." for cell in range(columns * rows)]
    rules = {
        "board": ["".join(cells[row * columns :][:columns]) for row in range(rows)],
        "rotation": draw.choice(["any", "half", "none"]),
        "score": draw.choice(["board", "board_and_hand"]),
    }
    if draw.random() < 0.25:
        return rules | {"stones": "random"}
    most, least = draw.choice([2, 5, 15]), (cells.count(".") + 1) // 2
    hands = {
        seat: [[draw.randint(0, most) for _ in range(4)] for _ in range(least + draw.randint(0, 3))]
        for seat in ("first", "second")
    }
    return rules | {"stones": hands, "stone_rule": "free"}


def deal_of(seed):
    """The deal that `new_state(seed=seed)` draws: SplitMix64's first number."""
    mixed = seed + 0x9E3779B97F4A7C15
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> shift) * factor % 2**64
    return (mixed ^ mixed >> 31) % 2**32


@pytest.fixture(scope="session")
def random_cases():
    """`random_cases(count, rules=None)`: positions of random games, each with a move to play."""

    def cases(count, rules=None):
        draw, found = random.Random(18), []
        while len(found) < count:
            keys = json.loads(rules.to_json()) if rules else random_rules(draw)
            game, seed = boxilies.Game.load(keys), draw.randrange(1000)
            state, moves = game.new_state(seed=seed), []
            for _ in range(draw.randrange(game.length)):
                moves.append(state.format_action(draw.choice(state.legal_actions())))
                state = state.play(moves[-1])
            move = state.format_action(draw.choice(state.legal_actions()))
            found.append(
                ({"rules": keys, "deal": deal_of(seed), "moves": moves, "move": move}, state)
            )
        return found

    return cases


@pytest.fixture(scope="session")
def check_answers():
    """`check_answers(bot, cases, answers, tolerance)`: another platform agrees with this one."""

    def owners(state, seat):
        parts, seen = state.game.observation_layout, state.observation(seat)
        return seen[parts["mine"]].reshape(-1)

    def check(bot, cases, answers, tolerance):
        worst = np.zeros(3)
        for (case, state), answer in zip(cases, answers, strict=True):
            legal, after = state.legal_actions(), state.play(case["move"])
            assert answer["legal"] == [state.format_action(action) for action in legal], case
            lost = owners(state, 1 - state.seat) - owners(after, 1 - state.seat)
            assert answer["captured"] == np.flatnonzero(lost).tolist(), case
            assert answer["margin"] == after.margin * (-1) ** after.seat, case
            native = bot.predict([state])
            for outputs in answer["outputs"]:
                errors = [
                    np.abs(native.policy[0][legal] - outputs["policy"]).max(),
                    abs(native.value[0] - outputs["value"]),
                    abs(native.margin[0] - outputs["margin"]),
                ]
                assert np.all(np.less(errors, tolerance)), case
                worst = np.maximum(worst, errors)
        assert sum(bool(answer["captured"]) for answer in answers) > len(answers) / 10
        print(f"The largest differences of policy, value and margin are {worst}.")

    return check
