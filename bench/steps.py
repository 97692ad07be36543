#!/usr/bin/env python3
"""Time the Taylor-Green step and measure its memory, as a Markdown table.

The cases alternate and each keeps its best round, because a shared machine only ever adds time.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DECK = ROOT / "inputs/taylor_green_re1600.yaml"


@dataclass(frozen=True)
class Case:
    points: int
    ranks: int
    threads: int


@dataclass(frozen=True, order=True)
class Result:
    seconds_per_step: float
    bytes_per_point: float


def measure(whorl: Path, case: Case, steps: int, extra: list[str]) -> Result:
    settings = [
        f"grid.points={[case.points] * 3}",
        f"time={{dt: 0.002, steps: {steps}}}",
        "output={checkpoints: false}",
        f"compute.threads={case.threads}",
        *extra,
    ]
    launcher = ["mpirun", "-n", str(case.ranks)] if case.ranks > 1 else []
    with tempfile.TemporaryDirectory() as folder:
        command = [*launcher, str(whorl), "run", str(DECK), "--quiet", "--output", folder]
        subprocess.run(command + [f"--set={setting}" for setting in settings], check=True)
        summary = json.loads(Path(folder, "run.json").read_text())
    return Result(summary["seconds_per_step"], summary["peak_memory_bytes"] / case.points**3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", type=int, nargs="+", help="sides of the cubic grids")
    parser.add_argument("--cores", type=int, default=2, help="used as threads, then as ranks")
    parser.add_argument("--steps", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--whorl", type=Path, default=ROOT / "build/bin/whorl")
    args = parser.parse_args()

    splits = sorted({(1, args.cores), (args.cores, 1)})
    results: dict[Case, list[Result]] = {
        Case(n, *split): [] for n in args.points for split in splits
    }
    for _ in range(args.rounds):
        for case, rounds in results.items():
            rounds.append(measure(args.whorl, case, args.steps, args.set))

    print("| Grid | Ranks x threads | Seconds a step | Bytes a point |\n|---|---|---|---|")
    for case, rounds in results.items():
        best = min(rounds)
        print(
            f"| {case.points}^3 | {case.ranks} x {case.threads} "
            f"| {best.seconds_per_step:.3g} | {best.bytes_per_point:.1f} |"
        )


if __name__ == "__main__":
    main()
