"""What must hold for any flow on a Chebyshev axis, tested on one that uses every term."""

import numpy as np
import pytest
from channels import field, last, run_quietly, series_of, write

WALLS = {
    "alike": {"velocity": {"z": "no_slip"}, "T": {"z": [1, 0]}},
    "unlike": {
        "velocity": {"z": [{"velocity": [0.3, 0.2, 0]}, "free_slip"]},
        "T": {"z": [1, {"gradient": -0.5}]},
    },
}


def stirred(whorl, time, walls="unlike", points=(16, 12, 24), **physics):
    scalar = {"diffusivity": 0.04, "buoyancy": [0.2, 0, 1], "mean_gradient": [0.1, 0, 0]}
    physics = {
        "viscosity": 0.05,
        "rotation": [0.1, 0.2, 0.3],
        "forcing": [0.1, 0, 0],
        "scalars": {"T": {**scalar, "reaction": "-0.1*T^2*cos(t)"}},
        **physics,
    }
    initial = {name: {"noise": {"rms": 0.3, "band": [0, 3]}} for name in ("velocity", "T")}
    write(whorl, list(points), [4, 3, 2], physics, time, boundaries=WALLS[walls], initial=initial)


@pytest.mark.parametrize("walls", WALLS)
def test_the_scheme_is_of_third_order(whorl, walls):
    """Longer steps are stiff at the walls, where the order of a Runge-Kutta scheme is lower."""
    stirred(whorl, {"end": 0.5, "dt": 0.01}, walls, mean_velocity=[0.2, 0, 0])
    run_quietly(whorl, out="settled")
    results = []
    for dt in (0.001, 0.0005, 0.00025):
        run_quietly(
            whorl,
            "initial={from: settled}",
            f"time={{end: 0.01, dt: {dt}}}",
        )
        results.append(np.concatenate([field(whorl, name).ravel() for name in ("velocity", "T")]))
    coarse, fine = (np.linalg.norm(results[n] - results[n + 1]) for n in (0, 1))
    assert 7 < coarse / fine < 9


@pytest.mark.parametrize(("precision", "rounding"), [("double", 1e-13), ("single", 1e-5)])
def test_the_divergence_and_the_conditions_hold_to_rounding(whorl, precision, rounding):
    stirred(whorl, {"end": 1})
    run_quietly(whorl, f"compute.precision={precision}")
    assert max(whorl.column("divergence")) < rounding
    for step in (0, -1):
        velocity, scalar = (field(whorl, name, step=step)[:, 3, 5] for name in ("velocity", "T"))
        u, v, w = (series_of(velocity[:, c], 2) for c in range(3))
        values = [u(0) - 0.3, v(0) - 0.2, w(0), w(2), series_of(scalar, 2)(0) - 1]
        assert np.abs(values).max() < rounding
        slopes = [u.deriv()(2), v.deriv()(2), series_of(scalar, 2).deriv()(2) + 0.5]
        assert np.abs(slopes).max() < 24**2 * rounding


def test_the_statistics_are_the_integrals_of_the_fields(whorl):
    stirred(whorl, {"end": 0.2})
    run_quietly(whorl, "output.snapshots.fields=[velocity, T, vorticity]")
    u, scalar, curl = (field(whorl, name) for name in ("velocity", "T", "vorticity"))
    nodes, weights = np.polynomial.legendre.leggauss(24)

    def at_nodes(values):
        columns = values.reshape(24, -1).T
        return np.array([series_of(column)((nodes + 1) / 2) for column in columns])

    def mean(a, b):
        return ((at_nodes(a) * at_nodes(b)) @ weights).mean() / 2

    average = mean(scalar, 1 + 0 * scalar)
    expected = {
        "energy": 1.5 * mean(u, u),
        "enstrophy": 1.5 * mean(curl, curl),
        "mean_velocity_y": mean(u[..., 1], 1 + 0 * scalar),
        "T_mean": average,
        "T_variance": mean(scalar, scalar) - average**2,
        "T_flux_x": mean(u[..., 0], scalar - average),
        "T_flux_z": mean(u[..., 2], scalar),
        "T_gradient_lower": series_of(scalar.mean((1, 2)), 2).deriv()(0),
    }
    assert {name: last(whorl, name) for name in expected} == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("held", [{}, {"mean_velocity": [0.5, -0.2, 0]}])
def test_the_energy_budget_closes(whorl, held):
    stirred(whorl, {"end": 0.3, "dt": 0.005}, points=(16, 12, 48), **held)
    run_quietly(whorl)
    assert abs(last(whorl, "budget_residual")) < 1e-4 * last(whorl, "dissipation")


def test_noise_has_its_root_mean_square_and_leaves_the_laminar_profile_alone(whorl):
    physics = {"viscosity": 0.01, "mean_velocity": [1, 0, 0]}
    write(
        whorl, [32, 24, 32], [6, 3, 2], physics, {"steps": 0}, initial={"velocity": {"noise": 0.2}}
    )
    run_quietly(whorl)
    assert last(whorl, "energy") == pytest.approx((1.2 + 0.04) / 2, rel=1e-12)
    assert last(whorl, "wall_stress_lower") == pytest.approx(0.03, rel=1e-12)


def test_a_grid_that_is_too_coarse_across_the_walls_is_reported(whorl):
    walls = {"velocity": {"z": [{"velocity": [1, 0, 0]}, "no_slip"]}}
    physics = {"viscosity": 1e-5, "rotation": [0, 0, 1]}
    write(whorl, [1, 1, 16], 1, physics, {"end": 20}, boundaries=walls)
    assert "velocity is under-resolved" in whorl.run().stderr
    run_quietly(whorl, "grid.points=[1, 1, 192]")


def test_single_precision_agrees_with_double(whorl):
    stirred(whorl, {"end": 1, "dt": 0.02}, points=(32, 12, 24))
    run_quietly(whorl)
    run_quietly(whorl, "compute.precision=single", out="single")
    assert field(whorl, "velocity", "single") == pytest.approx(field(whorl, "velocity"), abs=2e-5)


@pytest.mark.parametrize(("ranks", "layout"), [(3, "slab"), (4, "pencil")])
def test_ranks_threads_and_a_restart_change_no_bit(whorl, ranks, layout):
    stirred(whorl, {"steps": 20}, points=(32, 20, 24), mean_velocity=[0.2, 0, 0])
    run_quietly(whorl, out="whole")
    run_quietly(whorl, "time.steps=7", f"compute.layout={layout}", ranks=ranks)
    whorl.run("compute.threads=2")
    assert whorl.state() == whorl.state("whole")
    assert whorl.column("T_flux_z") == whorl.column("T_flux_z", "whole")


def test_a_line_gives_the_same_bits_on_several_ranks(whorl):
    physics = {"scalars": {"T": {"diffusivity": 0.1, "reaction": "T*(1 - T)"}}}
    write(whorl, [64], 1, physics, {"steps": 20}, initial={"T": "0.5 + 0.2*cos(pi*x)"})
    run_quietly(whorl, out="whole")
    run_quietly(whorl, "time.steps=7", ranks=3)
    whorl.run()
    assert field(whorl, "T").tobytes() == field(whorl, "T", "whole").tobytes()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("grid.basis=[chebyshev, fourier, fourier]", "only the last axis can be chebyshev"),
        ("grid.basis=[sine_cosine, fourier, chebyshev]", "[fourier, fourier, chebyshev]"),
        ("grid.points=[8, 8, 5]", "takes from 8 to 4096 points"),
        ("grid.dealias=phase_shift", "needs a periodic box"),
        ("grid.dealias=none", "'grid.dealias' does not work"),
        ("physics.viscosity=0", "must be positive with a chebyshev axis"),
        ("physics.drag=0.1", "'physics.drag' does not work with a chebyshev axis"),
        ("physics.solid.where=x < 1", "'physics.solid' does not work"),
        ("physics.magnetic.diffusivity=1", "'physics.magnetic' does not work"),
        ("physics.forcing={kind: constant_power}", "'physics.forcing.kind' does not work"),
        ("physics.scalars.T.diffusivity=1 + z", "give a number"),
        ("physics.mean_velocity=[0, 0, 1]", "must be zero along z"),
        ("boundaries.velocity.z={velocity: [0, 0, 1]}", "nothing flows through a wall"),
        ("boundaries.velocity.z=0", "must be no_slip, free_slip or {velocity: [...]}"),
        ("boundaries.T.z=no_slip", "is a condition for a vector"),
        ("initial.velocity={kind: taylor_green}", "give a formula, or random"),
        ("time.scheme=rk4", "leave it out, which gives ark3"),
    ],
)
def test_what_does_not_compose_is_refused_by_name(whorl, setting, message):
    stirred(whorl, {"steps": 1})
    assert message in whorl.run(setting, code=2).stderr
    assert not whorl.out.exists()
