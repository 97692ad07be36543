#!/usr/bin/env python3
"""Compare a turbulent channel at a friction Reynolds number of 180 with published profiles.

The box is 4 pi x 4 pi / 3 x 2. The flow becomes turbulent on a coarse grid, and is then refined.
Its bulk velocity is held at one, in the frame that moves with it, which allows longer steps. Run
the command again to continue after an interruption. It needs the package in postproc/.
"""

import argparse
from pathlib import Path

import harness
import numpy as np
from harness import ROOT, print_table, run_deck
from whorl_post import open_run

REYNOLDS = 2825
CHANNEL = [
    "grid.length=[4*pi, 4*pi/3, 2]",
    f"parameters.Re={REYNOLDS}",
    "physics.mean_velocity=[0, 0, 0]",
    "boundaries={velocity: {z: {velocity: [-1, 0, 0]}}}",
    "compute.precision=single",
]
DECK = ROOT / "inputs/minimal_channel.yaml"
SETTLING_TIME = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "reference", type=Path, help="a CSV file with y_plus, U, u_rms, v_rms, w_rms and uv"
    )
    parser.add_argument("runs", type=Path, help="a directory for the runs")
    parser.add_argument("--points", type=int, nargs=3, default=[192, 160, 108])
    parser.add_argument("--time", type=float, default=100, help="the length of the average")
    parser.add_argument("--start", type=Path, help="a turbulent run to start from")
    parser.add_argument("--whorl", type=Path, default=harness.WHORL, help="the program")
    arguments = parser.parse_args()
    harness.WHORL = arguments.whorl
    start = arguments.start or arguments.runs / "coarse"
    if not arguments.start:
        coarse = ["grid.points=[128, 96, 72]", "initial={velocity: {noise: 0.3}}", "time.end=150"]
        run_deck([], start, [*CHANNEL, *coarse], DECK)
    fine = [
        f"grid.points={arguments.points}",
        f"initial={{from: {start.resolve()}}}",
        f"time.end={SETTLING_TIME + arguments.time}",
        "output.profiles={every: 0.5}",
    ]
    run_deck([], arguments.runs / "fine", [*CHANNEL, *fine], DECK)

    found = open_run(arguments.runs / "fine").wall_units(start=SETTLING_TIME)
    published = np.genfromtxt(arguments.reference, delimiter=",", names=True)
    y_plus = published["y_plus"]
    mean = np.sum(np.diff(y_plus) * (published["U"][1:] + published["U"][:-1]) / 2) / y_plus[-1]
    rows = [
        ("friction Reynolds number", found.friction_reynolds, 180),
        ("bulk velocity", 1 / found.friction_velocity, mean),
        ("highest U", found.U_plus.max(), published["U"].max()),
    ]
    for name in ("u_rms", "v_rms", "w_rms", "uv"):
        peaks = np.abs(found[f"{name}_plus"]).max(), np.abs(published[name]).max()
        rows.append((f"peak of {name}", *peaks))
    print_table(
        ["In wall units", "Whorl", "Published", "Difference"],
        ([name, f"{a:.4g}", f"{b:.4g}", f"{a / b - 1:+.1%}"] for name, a, b in rows),
    )


if __name__ == "__main__":
    main()
