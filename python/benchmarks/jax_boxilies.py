"""The game in JAX, in the style of Pgx: pure functions of one game, for `jax.vmap`.

It is a peer for the benchmark, with this project's observation and actions. Nothing scatters or
branches, which XLA does slowly on a CPU.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

import boxilies


class State(NamedTuple):
    """From the view of the player to move."""

    arrows: jax.Array  # [cells, 4]
    owner: jax.Array  # [cells]: 1 for the mover, -1 for the opponent, else 0.
    hands: jax.Array  # [2, slots]
    ply: jax.Array


class Rules:
    """Of a preset with a square board and equal hands, whose stones may be turned."""

    def __init__(self, preset: str) -> None:
        self.game = boxilies.Game.load(preset)
        first = boxilies.observe([self.game.new_state()])[0][0]
        layout = self.game.observation_layout
        self.stones = first[layout["my_arrows"]].reshape(-1, 4)
        self.cells = len(first[layout["empty"]])
        self.side = round(self.cells**0.5)
        # By choice, which is slot * 4 + quarter turns.
        turned = np.array([np.roll(stone, turns) for stone in self.stones for turns in range(4)])
        repeats = [(turned[i - i % 4 : i] == turned[i]).all(1).any() for i in range(len(turned))]
        self.turned, self.is_distinct = turned, ~np.array(repeats)

    def init(self) -> State:
        return State(
            jnp.zeros((self.cells, 4), jnp.int8),
            jnp.zeros(self.cells, jnp.int8),
            jnp.ones((2, len(self.stones)), bool),
            jnp.int8(0),
        )

    def step(self, state: State, action: jax.Array) -> tuple[State, jax.Array, jax.Array]:
        """The next state, the reward of the player who moved, and whether the game is over."""
        choice, cell = jnp.divmod(action, self.cells)
        stone = jnp.asarray(self.turned)[choice]
        cells, side = np.arange(self.cells), self.side
        captured = (
            ((cell == cells + side) & (stone[0] > state.arrows[:, 2]))
            | ((cell == cells - 1) & (cells % side > 0) & (stone[1] > state.arrows[:, 3]))
            | ((cell == cells - side) & (stone[2] > state.arrows[:, 0]))
            | ((cell == cells + 1) & (cells % side < side - 1) & (stone[3] > state.arrows[:, 1]))
        ) & (state.owner < 0)
        placed = cells == cell
        owner = jnp.where(captured | placed, 1, state.owner)
        kept = np.arange(len(self.stones)) != choice // 4
        after = State(
            jnp.where(placed[:, None], stone, state.arrows),
            -owner,
            jnp.stack([state.hands[1], state.hands[0] & kept]),
            state.ply + 1,
        )
        over = after.ply >= self.cells
        return after, jnp.where(over, jnp.sign(owner.sum()), 0).astype(jnp.float32), over

    def restart_if(self, over: jax.Array, state: State) -> State:
        pairs = zip(self.init(), state, strict=True)
        return State(*(jnp.where(over, new, old) for new, old in pairs))

    def observe(self, state: State) -> jax.Array:
        parts = [
            state.arrows,
            state.owner > 0,
            state.owner < 0,
            state.owner == 0,
            state.hands[:, :, None] * self.stones,
            state.hands,
            state.ply % 2,
        ]
        return jnp.concatenate([part.ravel().astype(jnp.int8) for part in parts])

    def legal_choices(self, state: State) -> jax.Array:
        return jnp.repeat(state.hands[0], 4) & self.is_distinct

    def legal_action_mask(self, state: State) -> jax.Array:
        return (self.legal_choices(state)[:, None] & (state.owner == 0)).ravel()

    def sample_action(self, state: State, bits: jax.Array) -> jax.Array:
        choice = draw_from(self.legal_choices(state), bits >> 16)
        return choice * self.cells + draw_from(state.owner == 0, bits)


def draw_from(mask: jax.Array, bits: jax.Array) -> jax.Array:
    """One of the true entries, by 16 random bits: far cheaper than `jax.random.categorical`."""
    counts = mask.astype(jnp.float32) @ np.triu(np.ones((len(mask), len(mask)), np.float32))
    return (counts <= counts[-1] * (bits % 65536) / 65536).sum()
