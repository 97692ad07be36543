#!/usr/bin/env python3
"""Compare the time and the memory of a step between walls with those of a periodic step."""

import argparse
import statistics
import tempfile
from pathlib import Path

from harness import Report, print_table, run_deck

WALLS = ["", "x", "y", "z", "xyz"]


def take_steps(walls: str, points: int, steps: int, threads: int) -> Report:
    """Takes default steps of the Taylor-Green vortex, with free-slip walls along some axes."""
    bases = ", ".join("sine_cosine" if axis in walls else "fourier" for axis in "xyz")
    settings = [
        f"grid={{points: {[points] * 3}, basis: [{bases}]}}",
        f"time={{steps: {steps}, max_dt: 0.002}}",
        f"compute.threads={threads}",
        "output={checkpoints: false}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        return run_deck([], Path(folder), settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=128)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    rounds = [
        {walls: take_steps(walls, args.points, args.steps, args.threads) for walls in WALLS}
        for _ in range(args.rounds)
    ]

    def ratio(walls: str, key: str) -> str:
        return f"{statistics.median(runs[walls][key] / runs[''][key] for runs in rounds):.2f}"

    print_table(
        [f"Walls on {args.points}^3 points", "Time of a step", "Peak memory"],
        (
            [walls, ratio(walls, "seconds_per_step"), ratio(walls, "peak_memory_bytes")]
            for walls in WALLS[1:]
        ),
    )


if __name__ == "__main__":
    main()
