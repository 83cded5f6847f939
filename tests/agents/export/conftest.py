"""Bots for games that differ from the standard one in all that an export depends on."""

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
    for name, text in games.items():
        (folder / f"{name}.yaml").write_text(text, encoding="utf-8")
        settings = [word for setting in short for word in ("--set", setting)]
        cli("train", "smoke", "--game", folder / f"{name}.yaml", "--out", folder / name, *settings)
    return {"standard": smoke_run} | {name: folder / name for name in games}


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
