"""A set of games in JAX, as jax_boxilies.py has one game: each episode has another.

It draws no games. It takes them from a table of starts, which is the cheaper way.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

import boxilies
from jax_boxilies import draw_from

STARTS = 4096


class State(NamedTuple):
    """From the view of the player to move."""

    arrows: jax.Array  # [cells, 4]
    owner: jax.Array  # [cells]: 1 for the mover, -1 for the opponent, else 0.
    empty: jax.Array  # [cells]
    stones: jax.Array  # [2, slots, 4]
    hands: jax.Array  # [2, slots]
    seat: jax.Array  # [1]
    rules: jax.Array  # [2]


class FrameRules:
    def __init__(self, games: boxilies.Games) -> None:
        self.game, self.cells = games, games.rows * games.columns
        envs = boxilies.VectorEnv(games, STARTS)
        self.starts = self.states_of(envs.reset(seed=0)[0])

    def states_of(self, observations: np.ndarray) -> State:
        part = {name: observations[:, at] for name, at in self.game.observation_layout.items()}
        size = len(observations)
        stones = np.stack([part["my_arrows"], part["their_arrows"]], 1).reshape(size, 2, -1, 4)
        hands = np.stack([part["my_hand"], part["their_hand"]], 1) > 0
        board = (
            part["arrows"].reshape(size, -1, 4),
            part["mine"] - part["theirs"],
            part["empty"] > 0,
        )
        return State(*map(jnp.asarray, (*board, stones, hands, part["seat"], part["rules"])))

    def step(self, state: State, action: jax.Array) -> tuple[State, jax.Array, jax.Array]:
        """The next state, the reward of the player who moved, and whether the game is over."""
        choice, cell = jnp.divmod(action, self.cells)
        stone = state.stones[0, choice // 4][(np.arange(4) - choice) % 4]
        cells, side = np.arange(self.cells), self.game.columns
        captured = (
            ((cell == cells + side) & (stone[0] > state.arrows[:, 2]))
            | ((cell == cells - 1) & (cells % side > 0) & (stone[1] > state.arrows[:, 3]))
            | ((cell == cells - side) & (stone[2] > state.arrows[:, 0]))
            | ((cell == cells + 1) & (cells % side < side - 1) & (stone[3] > state.arrows[:, 1]))
        ) & (state.owner < 0)
        placed = cells == cell
        owner = jnp.where(captured | placed, 1, state.owner)
        kept = np.arange(self.game.slots) != choice // 4
        after = State(
            jnp.where(placed[:, None], stone, state.arrows),
            -owner,
            state.empty & ~placed,
            jnp.stack([state.stones[1], state.stones[0] * kept[:, None]]),
            jnp.stack([state.hands[1], state.hands[0] & kept]),
            1 - state.seat,
            state.rules,
        )
        margin = owner.sum() + state.rules[1] * (after.hands[1].sum() - after.hands[0].sum())
        over = ~after.empty.any()
        return after, jnp.where(over, jnp.sign(margin), 0).astype(jnp.float32), over

    def restart_if(self, over: jax.Array, state: State, bits: jax.Array) -> State:
        pairs = zip(self.starts, state, strict=True)
        return State(*(jnp.where(over, new[bits % STARTS], old) for new, old in pairs))

    def observe(self, state: State) -> jax.Array:
        parts = [state.arrows, state.owner > 0, state.owner < 0, *state[2:]]
        return jnp.concatenate([part.ravel().astype(jnp.int8) for part in parts])

    def legal_choices(self, state: State) -> jax.Array:
        north, east, south, west = state.stones[0].T
        half_differs = (north != south) | (east != west)
        halves, quarters = state.rules[0] > 1, state.rules[0] > 2
        turns = [
            jnp.ones_like(half_differs),
            (half_differs | (north != east)) & quarters,
            half_differs & halves,
            half_differs & quarters,
        ]
        return (jnp.stack(turns, 1) & state.hands[0][:, None]).ravel()

    def legal_action_mask(self, state: State) -> jax.Array:
        return (self.legal_choices(state)[:, None] & state.empty).ravel()

    def sample_action(self, state: State, bits: jax.Array) -> jax.Array:
        choice = draw_from(self.legal_choices(state), bits >> 16)
        return choice * self.cells + draw_from(state.empty, bits)
