"""MaskablePPO's steps a second while it collects, on sb3_vec_env and on DummyVecEnv."""

import time
from statistics import median
from typing import Any

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

import boxilies

ROUNDS = 5
STEPS = 64


def collector(envs: Any) -> Any:
    model = MaskablePPO("MlpPolicy", envs, n_steps=STEPS, seed=0, device="cpu")
    callback = model._setup_learn(10**9)[1]

    def rate() -> float:
        began = time.perf_counter()
        model.collect_rollouts(model.env, callback, model.rollout_buffer, STEPS)
        return float(STEPS * envs.num_envs / (time.perf_counter() - began))

    return rate


def main() -> None:
    for games in (64, 256, 1024):
        ours = collector(boxilies.sb3_vec_env(num_envs=games, opponent="random"))
        dummy = collector(
            DummyVecEnv([lambda: gymnasium.make("Boxilies-v0", opponent="random")] * games)
        )
        # The sides take turns, since a machine's speed drifts.
        rounds = [(ours(), dummy()) for _ in range(ROUNDS)]
        rate, ratio = median(one for one, _ in rounds), median(one / two for one, two in rounds)
        print(f"{games:4} games: {rate:9,.0f} steps/s, {ratio:.1f} times DummyVecEnv")


if __name__ == "__main__":
    main()
