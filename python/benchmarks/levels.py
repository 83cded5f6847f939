"""The mean margin of eleven levels against `master`, on three games."""

import argparse

import boxilies
from javascript import square_game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="on 3x3; a tenth of it on 5x5")
    games = parser.parse_args().games
    for name, game, count in (
        ("3x3", boxilies.Game.load(), games),
        ("cards", boxilies.Game.load("triple-triad"), games),
        ("5x5", square_game(5), games // 20 * 2),
    ):
        margins = [
            boxilies.play_match(f"level:{tenths / 10}", "master", game, games=count)["margin"]
            for tenths in range(11)
        ]
        error = max(margin["high"] - margin["low"] for margin in margins) / 2
        print(f"{name:6}", *(f"{margin['value']:+6.2f}" for margin in margins), f"±{error:.2f}")


if __name__ == "__main__":
    main()
