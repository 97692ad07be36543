"""Advances a periodic problem with the fixed steps of Exponax, for bench/rivals.py.

The problem gives either the number of `steps`, or a `ladder` on which to search for that number.
"""

import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import exponax
import jax
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Problem = dict[str, Any]


def make_stepper(problem: Problem, dt: float) -> Any:
    physics, points = problem["physics"], problem["grid"]["points"]
    shape = (len(points), problem["grid"]["length"][0], points[0], dt)

    def options(degree: int) -> dict[str, float]:
        """Keeps exactly Whorl's modes. The default mask may keep one fewer, at the same cost."""
        highest = (points[0] - 1) // (degree + 1)
        return {"order": 4, "dealiasing_fraction": (highest + 1.5) / (points[0] // 2)}

    if physics["model"] == "kuramoto_sivashinsky":
        return exponax.stepper.KuramotoSivashinskyConservative(*shape, **options(2))
    if physics["model"] == "navier_stokes":
        viscosity = physics["viscosity"]
        return exponax.stepper.NavierStokesVorticity(*shape, diffusivity=viscosity, **options(2))
    return exponax.stepper.reaction.GrayScott(
        *shape,
        diffusivity_1=physics["scalars"]["u"]["diffusivity"],
        diffusivity_2=physics["scalars"]["v"]["diffusivity"],
        feed_rate=problem["parameters"]["feed"],
        kill_rate=problem["parameters"]["kill"],
        **options(3),
    )


def compile_run(problem: Problem, start: Array, steps: int) -> Callable[[], Array]:
    """Compiles all steps into one loop, which stays in Fourier space."""
    stepper = exponax.RepeatedStepper(make_stepper(problem, problem["end"] / steps), steps)
    state = jax.numpy.asarray(start)
    compiled = jax.jit(lambda fields: stepper(fields)).lower(state).compile()
    return lambda: np.asarray(compiled(state))


def climb_ladder(problem: Problem, start: Array, reference: Array) -> tuple[int, Array]:
    """Finds the fewest steps, as a power of two, that meet the error, and the fields after them."""
    ladder = problem["ladder"]

    def attempt(steps: int) -> tuple[bool, Array]:
        final = compile_run(problem, start, steps)()
        errors = (np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in zip(final, reference))
        return all(error <= ladder["error"] for error in errors), final

    steps = 2 ** int(math.log2(ladder["near"]))
    met, final = attempt(steps)
    while met and steps > 1:
        still_met, coarser = attempt(steps // 2)
        if not still_met:
            break
        steps, final = steps // 2, coarser
    while not met:
        steps *= 2
        if steps > 8 * ladder["near"]:
            sys.exit("Exponax misses Whorl's error at every step, so the problems must differ.")
        met, final = attempt(steps)
    return steps, final


def main(folder: Path) -> None:
    jax.config.update("jax_enable_x64", True)
    # The timed rounds load the loop that the search on the ladder has compiled.
    jax.config.update("jax_compilation_cache_dir", str(folder / "compiled"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    problem = json.loads((folder / "problem.json").read_text())
    names = list(np.load(folder / "start.npz"))

    def read(file: str) -> Array:
        # Exponax has x as its slowest axis, so it sees the mirror image of Whorl's fields. That is
        # wanted, because its vorticity also has the opposite sign.
        return np.stack([np.load(folder / file)[name] for name in names])

    start = read("start.npz")
    if "ladder" in problem:
        steps, final = climb_ladder(problem, start, read("reference.npz"))
        report: dict[str, float] = {"steps": steps}
    else:
        advance = compile_run(problem, start, problem["steps"])
        # A brief run is repeated, because the first call also pays for some set-up.
        times: list[float] = []
        while sum(times) < 0.5:
            started = perf_counter()
            final = advance()
            times.append(perf_counter() - started)
        report = {"seconds": min(times), "steps": problem["steps"]}

    np.savez(folder / "final.npz", **dict(zip(names, final)))
    (folder / "report.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
