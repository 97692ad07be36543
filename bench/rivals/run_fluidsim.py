"""Advances a periodic 3D flow with the defaults of fluidsim, for bench/rivals.py."""

import json
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from fluidsim.solvers.ns3d.solver import Simul


def main(folder: Path) -> None:
    problem = json.loads((folder / "problem.json").read_text())
    params = Simul.create_default_params()
    params.oper.nx, params.oper.ny, params.oper.nz = problem["grid"]["points"]
    params.oper.Lx, params.oper.Ly, params.oper.Lz = problem["grid"]["length"]
    params.nu_2 = problem["physics"]["viscosity"]
    params.output.HAS_TO_SAVE = False
    simulation = Simul(params)

    names = ["vx", "vy", "vz"]
    velocity = np.load(folder / "start.npz")["velocity"]
    for axis, name in enumerate(names):
        simulation.state.state_phys.set_var(name, velocity[..., axis])
    simulation.state.statespect_from_statephys()

    # The loop of fluidsim would overshoot the end. This one does the same work, without output.
    stepper, end = simulation.time_stepping, problem["end"]
    started = perf_counter()
    while stepper.t < end * (1 - 1e-12):
        stepper.compute_time_increment_CLF()
        stepper.deltat = min(stepper.deltat, end - stepper.t)
        stepper.one_time_step_computation()
        stepper.t += stepper.deltat
        stepper.it += 1
    seconds = perf_counter() - started

    velocity = np.stack([simulation.state.get_var(name) for name in names], axis=-1)
    np.savez(folder / "final.npz", velocity=velocity)
    (folder / "report.json").write_text(json.dumps({"seconds": seconds, "steps": stepper.it}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
