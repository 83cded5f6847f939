"""The layers of this project's networks in JAX, with random weights, for mctx to search with.

They read the observation through one product, which costs far less than the real features would.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax.nn import relu

from jax_boxilies import Rules, State

# From a batch of states to their logits and values.
Network = Callable[[State], tuple[jax.Array, jax.Array]]

STONE_WIDTH = 32
SIDE_TERMS = 16

generator = np.random.default_rng(0)


def matrix(inputs: int, outputs: int) -> jax.Array:
    return jnp.asarray(generator.normal(0, inputs**-0.5, (inputs, outputs)), jnp.float32)


def dense(rules: Rules, width: int, layers: int) -> Network:
    first = matrix(rules.game.observation_size, width)
    hidden_layers = [matrix(width, width) for _ in range(layers)]
    head = matrix(width, rules.game.action_count + 1)

    def evaluate(states: State) -> tuple[jax.Array, jax.Array]:
        observations = jax.lax.optimization_barrier(jax.vmap(rules.observe)(states))
        hidden = observations.astype(jnp.float32) @ first
        for layer in hidden_layers:
            hidden += relu(hidden) @ layer
        outputs = relu(hidden) @ head
        return outputs[:, 1:], jnp.tanh(outputs[:, 0])

    return evaluate


def pool(rows: jax.Array) -> jax.Array:
    total = relu(rows).sum(1)
    return jnp.concatenate([total / rows.shape[1], total / 8], -1)


def neighbours_sum(cells: jax.Array, side: int) -> jax.Array:
    board = jnp.pad(cells.reshape(len(cells), side, side, -1), ((0, 0), (1, 1), (1, 1), (0, 0)))
    around = board[:, :-2, 1:-1] + board[:, 2:, 1:-1] + board[:, 1:-1, :-2] + board[:, 1:-1, 2:]
    return around.reshape(cells.shape)


def convolutional(rules: Rules, width: int, layers: int) -> Network:
    """The layers of `master`, but over every cell, since JAX needs fixed shapes."""
    cells, hands = matrix(5, width), matrix(4 * STONE_WIDTH, 2 * width)
    stones = jnp.asarray(rules.stones, jnp.float32) @ matrix(4, STONE_WIDTH)
    shapes = (width, 2 * width), (2 * width, width), (width, width), (2 * width, 2 * width)
    blocks = [[matrix(*shape) for shape in shapes] for _ in range(layers)]
    policy = matrix(width, STONE_WIDTH + SIDE_TERMS)
    value_hidden, value = matrix(2 * width, width), matrix(width, 1)

    def evaluate(states: State) -> tuple[jax.Array, jax.Array]:
        e = states.hands[..., None] * stones
        seen = jnp.concatenate([states.arrows, states.owner[..., None]], -1)
        h = seen.astype(jnp.float32) @ cells
        g = jnp.concatenate([pool(e[:, 0]), pool(e[:, 1])], -1) @ hands
        for mix, broadcast, out, pooled in blocks:
            own, passed = jnp.split(relu(h) @ mix, 2, -1)
            u = own + neighbours_sum(passed, rules.side) + (relu(g) @ broadcast)[:, None]
            h += relu(u) @ out
            g += pool(u) @ pooled
        outputs = (relu(h) @ policy).swapaxes(1, 2)
        products = relu(e[:, 0]) @ outputs[:, :STONE_WIDTH]
        logits = products[:, :, None] + outputs[:, None, STONE_WIDTH : STONE_WIDTH + 4]
        return logits.reshape(len(h), -1), jnp.tanh(relu(relu(g) @ value_hidden) @ value)[:, 0]

    return evaluate
