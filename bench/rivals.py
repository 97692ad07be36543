#!/usr/bin/env python3
"""Compare the time to solution of Whorl and of its rivals, under default settings on one core.

Both programs of a case advance the same initial field to the same time, with the same modes and in
double precision. Times leave out the set-up and any compilation. An error is the largest relative
L2 error of any final field, against a run of Whorl with much shorter steps.

- fluidsim takes its default RK4 steps under its default CFL control.
- Exponax has no step control. It gets its scheme of order 4, and the longest step of a halving
  ladder that is as accurate as Whorl's default run. The search for that step is not timed.
- Dedalus has no default scheme, so it gets the settings of the convection example in its manual.

The scripts in rivals/ each take a folder, read problem.json and start.npz from it, and write
final.npz and report.json there. The arrays are laid out as in Whorl's snapshots.
"""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Optional

import h5py
import numpy as np
from harness import WHORL, Report, best_of, print_table
from numpy.typing import NDArray

LARGEST_ERROR = 0.03
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "NUMEXPR_MAX_THREADS": "1",
    "JAX_PLATFORMS": "cpu",
}
SECONDS_IN = {"ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0}

Fields = dict[str, NDArray[np.float64]]


@dataclass(frozen=True)
class Case:
    title: str
    rival: str
    end: float
    fields: list[str]  # the fields that the rival starts from, and that are compared
    deck: dict[str, Any]


CASES = {
    "taylor_green": Case(
        "Taylor-Green at Re 1600, 96^3",
        "fluidsim",
        2.5,
        ["velocity"],
        {
            "grid": {"points": [96, 96, 96], "length": [2 * math.pi] * 3},
            "physics": {"model": "navier_stokes", "viscosity": 1 / 1600},
            "initial": {"velocity": {"kind": "taylor_green"}},
        },
    ),
    "kuramoto_sivashinsky": Case(
        "Kuramoto-Sivashinsky, 256",
        "Exponax",
        100,
        ["u"],
        {
            "grid": {"points": [256], "length": [32 * math.pi]},
            "physics": {"model": "kuramoto_sivashinsky"},
            "initial": {"u": "cos(x/16) * (1 + sin(x/16))"},
        },
    ),
    "turbulence_2d": Case(
        "Decaying 2D turbulence, 256^2",
        "Exponax",
        2,
        ["vorticity"],
        {
            "grid": {"points": [256, 256], "length": [2 * math.pi] * 2},
            "physics": {"model": "navier_stokes", "viscosity": 1e-3},
            "initial": {
                "velocity": {"kind": "random", "spectrum": "batchelor", "peak": 4, "energy": 0.5}
            },
        },
    ),
    "gray_scott": Case(
        "Gray-Scott, 256^2",
        "Exponax",
        500,
        ["u", "v"],
        {
            "parameters": {"feed": 0.03, "kill": 0.062},
            "grid": {"points": [256, 256], "length": [1.5, 1.5]},
            "physics": {
                "model": "diffusion",
                "scalars": {
                    "u": {"diffusivity": 2e-5, "reaction": "-u*v^2 + feed*(1 - u)"},
                    "v": {"diffusivity": 1e-5, "reaction": "u*v^2 - (feed + kill)*v"},
                },
            },
            "initial": {
                "u": "1 - 0.5*exp(-((x - 0.75)^2 + 2*(y - 0.75)^2) / 0.01)",
                "v": "0.25*exp(-(2*(x - 0.77)^2 + (y - 0.76)^2) / 0.01)",
            },
        },
    ),
    "convection": Case(
        "Rayleigh-Benard at Ra 2e6, 384 x 96",
        "Dedalus",
        8,
        ["velocity", "T"],
        {
            "grid": {"points": [384, 96], "length": [4, 1], "basis": ["fourier", "chebyshev"]},
            "physics": {
                "model": "navier_stokes",
                "viscosity": 2e6**-0.5,
                "scalars": {"T": {"diffusivity": 2e6**-0.5, "buoyancy": [0, 1]}},
            },
            "boundaries": {"T": {"y": [1, 0]}},
            "initial": {"T": {"noise": 0.01}},
        },
    ),
}


def run(*command: object) -> str:
    """Runs a command and returns what it prints. If it fails, this script ends with its output."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{done.stdout}\nThis command failed: {' '.join(words)}")
    return done.stdout


def installed_version(python: str, package: str) -> Optional[str]:
    """Returns the version of a package, or None if the interpreter cannot import it."""
    code = f"import importlib.metadata, {package}; print(importlib.metadata.version('{package}'))"
    done = subprocess.run([python, "-c", code], capture_output=True, text=True, check=False)
    return done.stdout.split()[-1] if done.returncode == 0 else None


def read_snapshot(path: Path, names: list[str]) -> Fields:
    with h5py.File(path) as file:
        return {name: file[name][...] for name in names}


def write_fields(path: Path, fields: dict[str, Any]) -> None:
    np.savez(path, **fields)


def relative_error(fields: Fields, reference: Fields) -> float:
    norm = np.linalg.norm
    errors = [norm(fields[name] - exact) / norm(exact) for name, exact in reference.items()]
    return float(np.max(errors))


def seconds_of_job(log: str) -> float:
    """Reads the length of the whole job from Whorl's log, which rounds it to 0.1 s above 1 s."""
    line = re.search(r"^Finished at .*?\) in (.*?),", log, re.MULTILINE)
    parts = re.findall(r"([\d.]+) ?([a-z]+)", line[1]) if line else []
    if not parts:
        sys.exit(f"{log}\nWhorl did not say how long it took.")
    return sum(float(number) * SECONDS_IN[unit] for number, unit in parts)


def run_whorl(case: Case, time: dict[str, float]) -> Report:
    """Runs Whorl, and returns its time, its steps, and its first and last fields."""
    output = {"checkpoints": False, "snapshots": {"fields": case.fields}}
    with tempfile.TemporaryDirectory() as name:
        deck, folder = Path(name, "deck.yaml"), Path(name, "output")
        settings = {"time": time, "output": output, "compute": {"threads": 1}}
        deck.write_text(json.dumps({**case.deck, **settings}))
        log = run(WHORL, "run", deck, "--output", folder)
        summary = json.loads((folder / "run.json").read_text())
        first, last = sorted((folder / "snapshots").iterdir())
        phases = summary["seconds_by_phase"]
        # The median step in run.json would hide the rejected steps, and the work between steps.
        return {
            "seconds": seconds_of_job(log) - phases["setup"] - phases["snapshots"],
            "steps": summary["step"],
            "start": read_snapshot(first, case.fields),
            "final": read_snapshot(last, case.fields),
        }


def run_reference(case: Case, end: float, default_steps: int) -> Fields:
    """Returns the final fields of a run whose steps are about a quarter as long, or shorter."""
    time = {"end": end, "accuracy": 3e-4 / 4**3, "max_dt": end / default_steps / 4}
    if case.deck["physics"]["model"] == "navier_stokes":
        time["cfl"] = 0.4
    final: Fields = run_whorl(case, time)["final"]
    return final


def run_rival(python: str, case: Case, folder: Path, problem: dict[str, Any]) -> Report:
    """Runs the rival from the fields in a folder, and returns its time, steps and last fields."""
    (folder / "problem.json").write_text(json.dumps({**case.deck, **problem}))
    run(python, Path(__file__).with_name("rivals") / f"run_{case.rival.lower()}.py", folder)
    with np.load(folder / "final.npz") as final:
        return {**json.loads((folder / "report.json").read_text()), "final": dict(final)}


def compare(case: Case, python: str, end: float, rounds: int, folder: Path) -> list[Report]:
    """Returns the best reports of Whorl and of the rival, with the error of each."""
    first = run_whorl(case, {"end": end})
    reference = run_reference(case, end, first["steps"])
    write_fields(folder / "start.npz", first["start"])
    problem: dict[str, Any] = {"end": end}
    if case.rival == "Exponax":
        write_fields(folder / "reference.npz", reference)
        ladder = {"error": relative_error(first["final"], reference), "near": first["steps"]}
        problem["steps"] = run_rival(python, case, folder, {**problem, "ladder": ladder})["steps"]
    programs = {
        "Whorl": partial(run_whorl, case, {"end": end}),
        case.rival: partial(run_rival, python, case, folder, problem),
    }
    return [
        {**report, "error": relative_error(report["final"], reference)}
        for report in best_of(rounds, "seconds", dict(programs)).values()
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--python", default=sys.executable, help="the interpreter that has fluidsim and Exponax"
    )
    parser.add_argument(
        "--dedalus-python", default=sys.executable, help="the interpreter that has Dedalus"
    )
    parser.add_argument(
        "--cases", nargs="+", choices=CASES, default=list(CASES), help="the cases to run"
    )
    parser.add_argument("--rounds", type=int, default=2, help="how often to time each program")
    parser.add_argument("--scale", type=float, default=1, help="a factor on every end time")
    args = parser.parse_args()
    if args.rounds < 1 or not args.scale > 0:
        parser.error("--rounds and --scale must be above zero")
    for python in (args.python, args.dedalus_python):
        if shutil.which(python) is None:
            parser.error(f"there is no interpreter at {python}")
    return args


def main() -> None:
    args = parse_arguments()
    cases = [CASES[name] for name in args.cases]
    pythons = {"fluidsim": args.python, "Exponax": args.python, "Dedalus": args.dedalus_python}
    # JAX starts a thread for each core that it may use, whatever the environment says.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    rows, wrong = [], []
    with tempfile.TemporaryDirectory() as scratch:
        # Importing fluidsim would otherwise make a folder for results in the home directory.
        os.environ.update(ONE_THREAD, FLUIDSIM_PATH=scratch)
        for rival in dict.fromkeys(case.rival for case in cases):
            version = installed_version(pythons[rival], rival.lower())
            if version is None:
                print(f"{rival} is skipped, because {pythons[rival]} cannot import it.\n")
                continue
            for case in (case for case in cases if case.rival == rival):
                end = case.end * args.scale
                ours, theirs = compare(case, pythons[rival], end, args.rounds, Path(scratch))
                rows.append(
                    [
                        f"{case.title}, to t = {end:g}",
                        f"{rival} {version}",
                        *(f"{report['seconds']:.3g}" for report in (ours, theirs)),
                        f"{theirs['seconds'] / ours['seconds']:.2f}",
                        *(report["steps"] for report in (ours, theirs)),
                        *(f"{report['error']:.1e}" for report in (ours, theirs)),
                    ]
                )
                if not all(report["error"] <= LARGEST_ERROR for report in (ours, theirs)):
                    wrong.append(case.title)

    if rows:
        header = ["Case", "Rival", "Whorl (s)", "Rival (s)", "Rival / Whorl"]
        header += ["Whorl's steps", "Rival's steps", "Whorl's error", "Rival's error"]
        print_table(header, rows)
    if wrong:
        sys.exit(f"An error is above {LARGEST_ERROR:.0%} in these cases: {'; '.join(wrong)}")


if __name__ == "__main__":
    main()
