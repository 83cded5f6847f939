"""Does a wider network or a deeper search learn more? Three seeds of each combination say."""

import argparse

import boxilies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", default="runs/sweep")
    arguments = parser.parse_args()

    summary = boxilies.sweep(
        "smoke",
        vary={"width": [32, 128], "simulations": [8, 32]},
        seeds=arguments.seeds,
        iterations=arguments.iterations,
        out=arguments.out,
        progress=print,
    )
    for setting in summary["settings"]:
        margin, seconds = setting["lead"]["value"], setting["cpu_seconds"]["value"]
        print(
            f"{setting['name']}: margin {margin:+.2f} in {seconds:.1f} CPU s, {setting['verdict']}"
        )
    print(f"The curves are in {arguments.out}/report.html")


if __name__ == "__main__":
    main()
