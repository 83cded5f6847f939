"""The standard game in JAX, in the style of Pgx: pure functions of one game, for `jax.vmap`.

It is a peer for the benchmark, with this project's observation and actions. Nothing scatters or
branches, which XLA does slowly on a CPU.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

SIDE, CELLS, SLOTS = 3, 9, 5
STONES = np.array([[1, 0, 0, 0], [1, 0, 1, 0], [2, 1, 0, 0], [1, 1, 1, 1], [2, 1, 1, 1]], np.int8)
# By choice, which is slot * 4 + quarter turns.
TURNED = np.array([np.roll(stone, turns) for stone in STONES for turns in range(4)])
IS_DISTINCT = np.array(
    [not (TURNED[i - i % 4 : i] == TURNED[i]).all(axis=1).any() for i in range(len(TURNED))]
)


class State(NamedTuple):
    """From the view of the player to move."""

    arrows: jax.Array  # [cells, 4]
    owner: jax.Array  # [cells]: 1 for the mover, -1 for the opponent, else 0.
    hands: jax.Array  # [2, slots]
    ply: jax.Array


def init() -> State:
    return State(
        jnp.zeros((CELLS, 4), jnp.int8),
        jnp.zeros(CELLS, jnp.int8),
        jnp.ones((2, SLOTS), bool),
        jnp.int8(0),
    )


def step(state: State, action: jax.Array) -> tuple[State, jax.Array, jax.Array]:
    """The next state, the reward of the player who moved, and whether the game is over."""
    choice, cell = jnp.divmod(action, CELLS)
    stone = jnp.asarray(TURNED)[choice]
    cells = np.arange(CELLS)
    captured = (
        ((cell == cells + SIDE) & (stone[0] > state.arrows[:, 2]))
        | ((cell == cells - 1) & (cells % SIDE > 0) & (stone[1] > state.arrows[:, 3]))
        | ((cell == cells - SIDE) & (stone[2] > state.arrows[:, 0]))
        | ((cell == cells + 1) & (cells % SIDE < SIDE - 1) & (stone[3] > state.arrows[:, 1]))
    ) & (state.owner < 0)
    placed = cells == cell
    owner = jnp.where(captured | placed, 1, state.owner)
    after = State(
        jnp.where(placed[:, None], stone, state.arrows),
        -owner,
        jnp.stack([state.hands[1], state.hands[0] & (np.arange(SLOTS) != choice // 4)]),
        state.ply + 1,
    )
    over = after.ply >= CELLS
    return after, jnp.where(over, jnp.sign(owner.sum()), 0).astype(jnp.float32), over


def restart_if(over: jax.Array, state: State) -> State:
    return State(*(jnp.where(over, new, old) for new, old in zip(init(), state, strict=True)))


def observe(state: State) -> jax.Array:
    parts = [
        state.arrows,
        state.owner > 0,
        state.owner < 0,
        state.owner == 0,
        state.hands[:, :, None] * STONES,
        state.hands,
        state.ply % 2,
    ]
    return jnp.concatenate([part.ravel().astype(jnp.int8) for part in parts])


def legal_choices(state: State) -> jax.Array:
    return jnp.repeat(state.hands[0], 4) & IS_DISTINCT


def legal_action_mask(state: State) -> jax.Array:
    return (legal_choices(state)[:, None] & (state.owner == 0)).ravel()


def draw_from(mask: jax.Array, bits: jax.Array) -> jax.Array:
    """One of the true entries, by 16 random bits: far cheaper than `jax.random.categorical`."""
    counts = mask.astype(jnp.float32) @ np.triu(np.ones((len(mask), len(mask)), np.float32))
    return (counts <= counts[-1] * (bits % 65536) / 65536).sum()


def sample_action(state: State, bits: jax.Array) -> jax.Array:
    return draw_from(legal_choices(state), bits >> 16) * CELLS + draw_from(state.owner == 0, bits)
