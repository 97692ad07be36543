#!/usr/bin/env python3
"""Compare the time of a step, for each point, on grids of awkward sizes and shapes."""

import argparse
import math
from functools import partial

from harness import best_of, print_table, time_steps

GRIDS = {
    (128, 128, 128): "radices 8 and 16",
    (112, 112, 112): "radices 7 and 16",
    (154, 154, 154): "radices 11 and 14",
    (127, 127, 127): "Rader",
    (136, 136, 136): "Bluestein",
    (8, 8, 4096): "three of eight lanes",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    cases = {
        grid: partial(
            time_steps, [], grid[0], args.steps, [f"grid.points={list(grid)}", "compute.threads=1"]
        )
        for grid in GRIDS
    }
    best = best_of(args.rounds, "seconds_per_step", cases)
    times = {grid: best[grid]["seconds_per_step"] / math.prod(grid) for grid in GRIDS}
    print_table(
        ["Grid", "Transforms", "Time for each point, relative to the first row"],
        (
            [" x ".join(map(str, grid)), kind, f"{times[grid] / times[128, 128, 128]:.1f}"]
            for grid, kind in GRIDS.items()
        ),
    )


if __name__ == "__main__":
    main()
