#!/usr/bin/env python3
"""Time a step of a long 1D grid on one core, on two threads and on two ranks."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from harness import ROOT, Report, best_of, launcher, print_table, run_deck

# Each case has the ranks, and the threads of each.
CASES = {"one core": (1, 1), "two threads": (1, 2), "two ranks": (2, 1)}


def time_steps_of_line(points: int, ranks: int, threads: int) -> Report:
    settings = [
        f"grid={{points: [{points}], length: {points / 4}}}",
        "initial={u: {kind: random}}",
        "time={dt: 0.01, steps: 10}",
        "output={checkpoints: false}",
        f"compute.threads={threads}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        deck = ROOT / "inputs/kuramoto_sivashinsky.yaml"
        return run_deck(launcher(ranks), Path(folder), settings, deck)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=2**20)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    cases = {name: partial(time_steps_of_line, args.points, *how) for name, how in CASES.items()}
    best = best_of(args.rounds, "seconds_per_step", cases)
    print_table(
        [f"Kuramoto-Sivashinsky on {args.points} points", "Step (s)"],
        ([name, f"{run['seconds_per_step']:.3g}"] for name, run in best.items()),
    )


if __name__ == "__main__":
    main()
