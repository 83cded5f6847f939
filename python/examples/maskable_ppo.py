"""sb3-contrib's MaskablePPO learns to beat `random`."""

import argparse

import boxilies

try:
    from sb3_contrib import MaskablePPO

except ModuleNotFoundError as error:
    raise SystemExit(f"{error}; install it with scripts/test or pip install sb3-contrib") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000)
    steps = parser.parse_args().steps

    # The margin says more about a move than a win or a loss does.
    envs = boxilies.sb3_vec_env("standard", num_envs=64, opponent="random", reward="margin")

    model = MaskablePPO(
        "MlpPolicy",
        envs,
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
