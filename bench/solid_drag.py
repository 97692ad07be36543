#!/usr/bin/env python3
"""Compare the drag of solids, under default settings, with published values.

Each grid starts from the end of the run on the coarser one before it.
"""

import argparse
import csv
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import harness
import numpy as np
from harness import ROOT, last_statistics, print_table, run_deck

SLOW = 1e-3  # the mean velocity, which is also the Reynolds number of the cell


class Array(NamedTuple):
    """One body in a periodic cell of side one."""

    name: str
    dimensions: int
    radius: float
    drag: float  # the published F / (viscosity U), with U the mean over the whole cell


def cylinders(fraction: float, drag: float) -> Array:
    return Array(f"Cylinders, {fraction}", 2, math.sqrt(fraction / math.pi), drag)


SPHERE_RADIUS = (3 * 0.125 / (4 * math.pi)) ** (1 / 3)
ARRAYS = {
    # Sangani and Acrivos (1982)
    "cylinders": [cylinders(0.1, 24.83), cylinders(0.5, 532.55)],
    # Zick and Homsy (1982)
    "spheres": [Array("Spheres, 0.125", 3, SPHERE_RADIUS, 4.292 * 6 * math.pi * SPHERE_RADIUS)],
}


def stokes_errors(array: Array, grids: list[int], folder: Path) -> Iterator[str]:
    squares = " + ".join(f"{axis}^2" for axis in "xyz"[: array.dimensions])
    start = ["time.end=0.15"]
    for points in grids:
        run = folder / f"drag_{array.drag}_on_{points}"
        settings = [
            f"grid.points={[points] * array.dimensions}",
            f"physics.mean_velocity={[SLOW, 0, 0][: array.dimensions]}",
            f"physics.solid.where={squares} < {array.radius}^2",
            "output.snapshots=false",
        ]
        run_deck([], run, [*settings, *start], ROOT / "inputs/packed_bed.yaml")
        yield f"{last_statistics(run)['solid_force_x'] / SLOW / array.drag - 1:+.2%}"
        start = [f"initial={{from: {run}}}", "time.end=0.025"]


def last_period(run: Path) -> list[str]:
    """The Strouhal number, the mean drag and the highest lift, over the last period of the lift."""
    rows = list(csv.DictReader((run / "statistics.csv").read_text().splitlines()))
    time, drag, lift = (
        np.array([float(row[name]) for row in rows])
        for name in ("time", "drag_coefficient", "lift_coefficient")
    )
    rises = np.flatnonzero((lift[:-1] < 0) & (lift[1:] >= 0))[-2:]
    begin, end = (np.interp(0, lift[i : i + 2], time[i : i + 2]) for i in rises)
    period = slice(rises[0], rises[1])
    return [f"{1 / (end - begin):.4f}", f"{drag[period].mean():.3f}", f"{lift[period].max():.3f}"]


def wake_rows(resolutions: list[int], folder: Path) -> Iterator[list[object]]:
    start: list[str] = []
    for cells in resolutions:
        run = folder / f"wake_on_{cells}"
        settings = [f"grid.points={[24 * cells, 16 * cells]}", "output.snapshots=false"]
        run_deck([], run, [*settings, *start], ROOT / "inputs/cylinder_wake.yaml")
        yield [cells, *last_period(run)]
        start = [f"initial={{from: {run}}}", "time.end=18"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=[*ARRAYS, "wake"])
    parser.add_argument(
        "--points",
        type=int,
        nargs="+",
        help="along a side of the cell, or across the cylinder of the wake",
    )
    parser.add_argument("--whorl", type=Path, default=harness.WHORL, help="the program")
    arguments = parser.parse_args()
    harness.WHORL = arguments.whorl
    with tempfile.TemporaryDirectory() as name:
        if arguments.case == "wake":
            header = ["Cells across the cylinder", "Strouhal number", "Mean drag", "Highest lift"]
            print_table(header, wake_rows(arguments.points or [16, 24, 32], Path(name)))
            return
        grids = arguments.points or [32, 64, 128]
        print_table(
            ["Array and solid fraction", *(f"{points} points" for points in grids)],
            ([it.name, *stokes_errors(it, grids, Path(name))] for it in ARRAYS[arguments.case]),
        )


if __name__ == "__main__":
    main()
