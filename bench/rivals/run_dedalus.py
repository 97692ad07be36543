"""Advances 2D convection between plates without slip with Dedalus, for bench/rivals.py.

The scheme, the CFL settings and the first-order tau method are those that the manual of Dedalus 3
uses for this problem. The padded grid of Dedalus has exactly Whorl's points.
"""

import json
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import dedalus.public as d3
import numpy as np

PADDING = 3 / 2
LONGEST_STEP = 0.125
CFL = {"cadence": 10, "safety": 0.5, "threshold": 0.05, "max_change": 1.5, "min_change": 0.5}


def make_solver(problem: dict[str, Any]) -> tuple[Any, Any, Any]:
    """Returns the solver, its velocity and its temperature."""
    nx, ny = (round(points / PADDING) for points in problem["grid"]["points"])
    width, depth = problem["grid"]["length"]
    scalar = problem["physics"]["scalars"]["T"]
    axes = d3.CartesianCoordinates("x", "y")
    domain = d3.Distributor(axes, dtype=np.float64)
    along = d3.RealFourier(axes["x"], nx, bounds=(0, width), dealias=PADDING)
    across = d3.ChebyshevT(axes["y"], ny, bounds=(0, depth), dealias=PADDING)
    _, up = axes.unit_vector_fields(domain)

    velocity = domain.VectorField(axes, bases=(along, across))
    pressure, temperature = (domain.Field(bases=(along, across)) for _ in range(2))
    velocity_taus = [domain.VectorField(axes, bases=along) for _ in range(2)]
    temperature_taus = [domain.Field(bases=along) for _ in range(2)]
    gauge = domain.Field()
    system = d3.IVP([pressure, temperature, velocity, gauge, *temperature_taus, *velocity_taus])

    def lifted(tau: Any) -> Any:
        return d3.Lift(tau, across.derivative_basis(1), -1)

    def gradient(field: Any, taus: list[Any]) -> Any:
        return d3.grad(field) + up * lifted(taus[0])

    def transport(field: Any, taus: list[Any], diffusivity: float, source: Any = 0) -> None:
        diffusion = diffusivity * d3.div(gradient(field, taus))
        implicit = d3.TimeDerivative(field) - diffusion + lifted(taus[1]) - source
        system.add_equation((implicit, -(velocity @ d3.grad(field))))

    force = scalar["buoyancy"][1] * temperature * up - d3.grad(pressure)
    system.add_equation((d3.trace(gradient(velocity, velocity_taus)) + gauge, 0))
    transport(temperature, temperature_taus, scalar["diffusivity"])
    transport(velocity, velocity_taus, problem["physics"]["viscosity"], force)
    for wall, value in zip((0, depth), problem["boundaries"]["T"]["y"]):
        system.add_equation((temperature(y=wall), value))
        system.add_equation((velocity(y=wall), 0))
    system.add_equation((d3.integ(pressure), 0))
    return system.build_solver(d3.RK222), velocity, temperature


def main(folder: Path) -> None:
    problem = json.loads((folder / "problem.json").read_text())
    solver, velocity, temperature = make_solver(problem)
    fields = {"velocity": velocity, "T": temperature}
    # Dedalus orders its arrays as component, x, y, which is the reverse of Whorl's order.
    start = np.load(folder / "start.npz")
    for name, field in fields.items():
        field.change_scales(PADDING)
        field["g"] = start[name].T
    control = d3.CFL(solver, initial_dt=LONGEST_STEP, max_dt=LONGEST_STEP, **CFL)
    control.add_velocity(velocity)

    end, times = problem["end"], []
    while solver.sim_time < end * (1 - 1e-12):
        started = perf_counter()
        solver.step(min(control.compute_timestep(), end - solver.sim_time))
        times.append(perf_counter() - started)
    # The first step also plans the transforms, which is set-up, so it counts as a typical step.
    times[0] = float(np.median(times))

    for field in fields.values():
        field.change_scales(PADDING)
    np.savez(folder / "final.npz", **{name: field["g"].T for name, field in fields.items()})
    (folder / "report.json").write_text(json.dumps({"seconds": sum(times), "steps": len(times)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
