"""The peers' work. Each function returns one that does a piece of it and says how much that was."""

import random
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import pgx
import pyspiel

import boxilies
from jax_boxilies import Rules, State, draw_from
from jax_games import FrameRules
from jax_networks import Network

Workload = Callable[[], int]

# So many run inside one compiled loop, so Python costs JAX next to nothing.
STEPS_PER_CALL = 9
# Between stages. Without it XLA fuses them, works out a stage again for each number that depends
# on it, and steps at a third of the speed.
settled = jax.lax.optimization_barrier


def repeated(part: jax.Array, games: int) -> jax.Array:
    return jnp.broadcast_to(part, (games, *part.shape))


def starts(rules: Rules, games: int) -> State:
    return State(*(repeated(part, games) for part in rules.init()))


def check_jax_rules(rules: Rules, games: int = 1000) -> None:
    """Plays the JAX sampler's games in both environments, and compares all that they give."""
    env = boxilies.VectorEnv(rules.game, games, illegal_action="raise")
    env.reset(seed=0)
    state = starts(rules, games)
    observe, masks_of, sample, step = (
        jax.jit(jax.vmap(function))
        for function in (rules.observe, rules.legal_action_mask, rules.sample_action, rules.step)
    )
    for key in jax.random.split(jax.random.key(0), rules.cells):
        np.testing.assert_array_equal(masks_of(state), env.action_masks())
        actions = sample(state, jax.random.bits(key, (games,)))
        state, jax_rewards, over = step(state, actions)
        observations, rewards, terminated, _, _ = env.step(np.asarray(actions))
        np.testing.assert_array_equal(observe(state), observations)
        np.testing.assert_array_equal(jax_rewards, rewards)
        np.testing.assert_array_equal(over, terminated)


def check_frame_rules(rules: FrameRules, games: int = 1000) -> None:
    """The same for a set, whose new games the JAX side takes from the other."""
    env = boxilies.VectorEnv(rules.game, games, autoreset_mode="same_step", illegal_action="raise")
    observations, _ = env.reset(seed=1)
    functions = rules.observe, rules.legal_action_mask, rules.sample_action, rules.step
    observe, masks_of, sample, step = (jax.jit(jax.vmap(each)) for each in functions)
    for key in jax.random.split(jax.random.key(0), 2 * rules.cells):
        state = rules.states_of(observations)
        np.testing.assert_array_equal(masks_of(state), env.action_masks())
        actions = sample(state, jax.random.bits(key, (games,)))
        state, jax_rewards, over = step(state, actions)
        observations, rewards, terminated, _, _ = env.step(np.asarray(actions))
        np.testing.assert_array_equal(observe(state)[~over], observations[~terminated])
        np.testing.assert_array_equal(jax_rewards, rewards)
        np.testing.assert_array_equal(over, terminated)


def python_steps(rules: Rules, games: int, copy: bool) -> Workload:
    """This project's own, through boxilies.VectorEnv."""
    env = boxilies.VectorEnv(rules.game, games, copy=copy)
    env.reset(seed=0)

    def work() -> int:
        # The step after an ending starts the next game. It takes time, and is not counted.
        for _ in range(rules.game.length + 1):
            env.step(env.sample_actions())
        return games * rules.game.length

    return work


def looped(step: Callable[[Any, jax.Array], Any], carried: Any, work_per_step: int) -> Workload:
    """`step(carried, key)` returns the next `carried`, all of which every step has to write."""

    def loop(carried: Any, key: jax.Array) -> tuple[Any, jax.Array]:
        keys = jax.random.split(key, STEPS_PER_CALL + 1)
        return jax.lax.scan(lambda old, one: (step(old, one), None), carried, keys[1:])[0], keys[0]

    compiled, key = jax.jit(loop), jax.random.key(0)

    def work() -> int:
        nonlocal carried, key
        carried, key = jax.block_until_ready(compiled(carried, key))
        return STEPS_PER_CALL * work_per_step

    return work


def jax_steps(rules: Rules, games: int) -> Workload:
    def step_one(state: State, bits: jax.Array) -> tuple[Any, ...]:
        state, reward, over = settled(rules.step(state, settled(rules.sample_action(state, bits))))
        state = settled(rules.restart_if(over, state))
        return state, rules.observe(state), rules.legal_action_mask(state), reward, over

    def step(carried: tuple[Any, ...], key: jax.Array) -> Any:
        return jax.vmap(step_one)(carried[0], settled(jax.random.bits(key, (games,))))

    return looped(step, jax.jit(step)((starts(rules, games),), jax.random.key(1)), games)


def jax_steps_in_frame(rules: FrameRules, games: int) -> Workload:
    def step_one(state: Any, bits: jax.Array) -> tuple[Any, ...]:
        state, reward, over = settled(rules.step(state, settled(rules.sample_action(state, bits))))
        state = settled(rules.restart_if(over, state, bits))
        return state, rules.observe(state), rules.legal_action_mask(state), reward, over

    def step(carried: tuple[Any, ...], key: jax.Array) -> Any:
        return jax.vmap(step_one)(carried[0], settled(jax.random.bits(key, (games,))))

    first = jax.tree.map(lambda part: part[np.arange(games) % len(part)], rules.starts)
    return looped(step, jax.jit(step)((first,), jax.random.key(1)), games)


def pgx_tic_tac_toe_steps(games: int) -> Workload:
    env = pgx.make("tic_tac_toe")
    start = env.init(jax.random.key(0))

    def step_one(state: Any, bits: jax.Array) -> Any:
        state = settled(env.step(state, settled(draw_from(state.legal_action_mask, bits))))
        return jax.tree.map(lambda new, old: jnp.where(state.terminated, new, old), start, state)

    def step(states: Any, key: jax.Array) -> Any:
        return jax.vmap(step_one)(states, settled(jax.random.bits(key, (games,))))

    return looped(step, jax.tree.map(lambda part: repeated(part, games), start), games)


def open_spiel_tic_tac_toe_steps() -> Workload:
    game, choose = pyspiel.load_game("tic_tac_toe"), random.Random(0).choice

    def work() -> int:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.observation_tensor()
            state.legal_actions_mask()
            state.apply_action(choose(state.legal_actions()))
        return int(state.move_number())

    return work


def mctx_simulations(
    rules: Rules, network: Network, games: int, settings: dict[str, Any]
) -> Workload:
    """Gumbel self-play with the simulations and candidates of `settings`."""

    def evaluate(states: State) -> tuple[jax.Array, jax.Array]:
        logits, value = network(states)
        return jnp.where(jax.vmap(rules.legal_action_mask)(states), logits, -1e9), value

    def expand(_: None, key: jax.Array, action: jax.Array, states: State) -> tuple[Any, Any]:
        states, reward, over = settled(jax.vmap(rules.step)(states, action))
        logits, value = evaluate(states)
        discount = jnp.where(over, 0.0, -1.0)
        output = mctx.RecurrentFnOutput(
            reward=reward, discount=discount, prior_logits=logits, value=jnp.where(over, 0, value)
        )
        return output, states

    def step(carried: tuple[State, jax.Array], key: jax.Array) -> Any:
        states = carried[0]
        logits, value = evaluate(states)
        found = mctx.gumbel_muzero_policy(
            None,
            key,
            mctx.RootFnOutput(prior_logits=logits, value=value, embedding=states),
            expand,
            settings["simulations"],
            invalid_actions=~jax.vmap(rules.legal_action_mask)(states),
            max_depth=rules.cells,
            max_num_considered_actions=settings["candidates"],
        )
        states, _, over = jax.vmap(rules.step)(states, found.action)
        return jax.vmap(rules.restart_if)(over, states), found.action_weights

    carried = starts(rules, games), jnp.zeros((games, rules.game.action_count))
    return looped(step, carried, games * settings["simulations"])
