"""sb3-contrib's MaskablePPO learns to beat `random`. Needs: pip install sb3-contrib"""

import argparse
from typing import Any

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

import boxilies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    steps = parser.parse_args().steps

    def make_env() -> gymnasium.Env[Any, Any]:
        # The margin says more about a move than a win or a loss does.
        return gymnasium.make("Boxilies-v0", opponent="random", seat="random", reward="margin")

    model = MaskablePPO(
        "MlpPolicy",
        DummyVecEnv([make_env] * 64),
        n_steps=16,
        batch_size=256,
        n_epochs=4,
        learning_rate=3e-3,
        gamma=1,
        seed=0,
        device="cpu",
    )
    policy = boxilies.BatchPolicy(
        lambda observations, masks: model.predict(
            observations, action_masks=masks, deterministic=True
        )[0]
    )

    def report(when: str) -> None:
        score = boxilies.play_match(policy, "random", games=2000)["score"]["value"]
        print(f"{when}: {score:.1%} of the points against random")

    report("untrained")
    model.learn(steps)
    report("trained")


if __name__ == "__main__":
    main()
