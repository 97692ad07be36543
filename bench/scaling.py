#!/usr/bin/env python3
"""How a step's time changes with the grid, the precision, the cores and the dimensions."""

import argparse
import math
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import ROOT, best_of, print_table, run_deck, time_steps


def start_up() -> float:
    """The whole life of a process that takes one step of the demo on a small grid."""
    settings = ["grid.points=[32, 32, 32]", "time={dt: 0.01, steps: 1}", "output={}"]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        run_deck([], Path(folder), settings, ROOT / "inputs/demo.yaml")
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    two_threads = "compute.threads=2"
    cases = {
        "plain": partial(time_steps, [], 256, 5, [two_threads]),
        "single": partial(time_steps, [], 256, 5, [two_threads, "compute.precision=single"]),
        "one core": partial(time_steps, [], 256, 3, ["compute.threads=1"]),
        "flat": partial(time_steps, [], 0, 15, [two_threads, "grid.points=[2048, 2048]"]),
        "large": partial(time_steps, [], 512, 3, [two_threads]),
    }
    best = best_of(args.rounds, "seconds_per_step", cases)
    seconds = {name: run["seconds_per_step"] for name, run in best.items()}
    plain = seconds["plain"]
    rows = {
        "large": (
            "512^3: time a point over log N, relative",
            seconds["large"] / (8 * math.log(512, 256) * plain),
        ),
        "single": ("single precision: speed, relative", plain / seconds["single"]),
        "one core": ("one core: time, relative", seconds["one core"] / plain),
        # A stage has four transforms in 2D, and eight in 3D.
        "flat": (
            "2048^2: time for each transformed point, relative",
            seconds["flat"] / (4 * 2048**2) / (plain / (8 * 256**3)),
        ),
    }
    print_table(
        ["Case", "Seconds a step", "Ratio"],
        [
            ["256^3, double precision, two threads", f"{plain:.3g}", 1],
            *([label, f"{seconds[name]:.3g}", f"{x:.2f}"] for name, (label, x) in rows.items()),
        ],
    )
    print(f"A run of one step at 32^3 takes {min(start_up() for _ in range(10)):.2f} s in all.")


if __name__ == "__main__":
    main()
