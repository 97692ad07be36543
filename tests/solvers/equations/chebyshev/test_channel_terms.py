"""physics.terms and forces that vary in space, with a Chebyshev axis."""

import numpy as np
import pytest
from channels import field, last, points_of, run_quietly, write
from numpy.testing import assert_allclose

PRESSURE = {"snapshots": {"every": 1e9, "precision": "double", "fields": ["velocity", "pressure"]}}


@pytest.mark.parametrize("precision", ["double", "single"])
def test_the_steady_state_of_advection_and_diffusion(whorl, precision):
    physics = {"scalars": {"T": {"diffusivity": 0.2}}, "terms": {"T": "-dx(T)"}}
    write(whorl, [32], 1, physics, {"end": 10}, boundaries={"T": {"x": [0, 1]}})
    run_quietly(whorl, f"compute.precision={precision}")
    exact = np.expm1(5 * points_of(32)) / np.expm1(5)
    assert_allclose(field(whorl, "T"), exact, rtol=0, atol=1e-5)


def test_a_made_up_solution_with_products_means_and_time(whorl):
    """The solution is y^2 + a(t) b(y) cos(x), with the mean 1/3 and the mean slope 1."""
    define = {"exact": "y^2 + cos(t)*y*(1 - y)*cos(x)"}
    term = (
        "-sin(t)*y*(1 - y)*cos(x) - 0.1*lap(exact) + exact*dy(exact) - dy(T^2/2)"
        " + T*(mean(dy(T)) - 3*mean(T)) + spectral(ky == 0, T) - 1/3 - cos(t)*cos(x)/6"
    )
    physics = {"scalars": {"T": {"diffusivity": 0.1}}, "terms": {"T": term}}
    walls, initial = {"T": {"y": [0, 1]}}, {"T": "y^2 + y*(1 - y)*cos(x)"}
    write(
        whorl,
        [16, 16],
        [2 * np.pi, 1],
        physics,
        {"end": 1},
        boundaries=walls,
        initial=initial,
        define=define,
    )
    y, x = points_of(16)[:, None], np.arange(16) * np.pi / 8
    exact = y**2 + np.cos(1) * y * (1 - y) * np.cos(x)
    run_quietly(whorl)
    assert np.abs(field(whorl, "T") - exact).max() < 1e-4
    run_quietly(whorl, "time.dt=0.002")
    assert np.abs(field(whorl, "T") - exact).max() < 1e-8


def write_flow(whorl, scalar, **physics):
    physics = {
        "viscosity": 0.05,
        "mean_velocity": [0.3, 0.1, 0],
        "scalars": {"T": {"diffusivity": 0.05, **scalar}},
        **physics,
    }
    initial = {name: {"noise": {"rms": 0.2, "band": [0, 3]}} for name in ("velocity", "T")}
    walls = {"velocity": {"z": ["no_slip", "free_slip"]}, "T": {"z": [1, 0]}}
    time = {"steps": 10, "dt": 0.002}
    write(
        whorl,
        [16, 12, 32],
        [4, 3, 2],
        physics,
        time,
        boundaries=walls,
        initial=initial,
        output=PRESSURE,
    )


def test_typed_terms_equal_the_built_in_ones(whorl):
    scalar = {"buoyancy": [0.2, 0, 1], "mean_gradient": [0.1, 0, 0]}
    write_flow(whorl, scalar, rotation=[0.1, 0.2, 0.3], forcing=[0.1, 0.2, 0])
    run_quietly(whorl, out="built_in")
    force = "[0.2, 0, 1]*(T - mean(T)) - 2*cross([0.1, 0.2, 0.3], velocity) + [0.1, 0.2, 0]"
    write_flow(whorl, {}, terms={"velocity": force, "T": "-0.1*velocity.x"})
    run_quietly(whorl)
    for name in ("velocity", "pressure"):
        assert_allclose(field(whorl, name), field(whorl, name, "built_in"), rtol=0, atol=1e-12)
    for name in ("pressure_gradient_x", "pressure_gradient_y", "pressure_work", "T_variance"):
        assert_allclose(whorl.column(name), whorl.column(name, "built_in"), rtol=0, atol=1e-13)
    work = last(whorl, "buoyancy_work", "built_in") + last(whorl, "injection", "built_in")
    assert_allclose(last(whorl, "terms_work"), work, rtol=1e-8)
    assert_allclose(
        last(whorl, "budget_residual"),
        last(whorl, "budget_residual", "built_in"),
        rtol=0,
        atol=1e-7,
    )

    run_quietly(whorl, "compute.layout=pencil", out="ranks", ranks=4)
    assert whorl.state() == whorl.state("ranks")
    assert whorl.column("terms_work") == whorl.column("terms_work", "ranks")


def test_the_work_and_the_mean_of_a_derivative_across_the_walls(whorl):
    """Both are values at the walls. The steady flow is u = 2 y, whose term is -1."""
    physics = {
        "viscosity": 0.5,
        "mean_velocity": [1, 0],
        "terms": {"velocity": "[1 - dy(velocity.x), 0]"},
    }
    walls = {"velocity": {"y": ["no_slip", {"velocity": [2, 0]}]}}
    write(whorl, [8, 32], 1, physics, {"end": 3}, boundaries=walls)
    run_quietly(whorl)
    assert_allclose(last(whorl, "pressure_gradient_x"), -1, rtol=1e-7)
    assert_allclose(last(whorl, "terms_work"), -1, rtol=1e-7)
    assert_allclose(last(whorl, "pressure_work"), 1, rtol=1e-7)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_force_that_varies_in_space(whorl, precision):
    """One part drives a parallel flow, and the pressure takes up the gradient of y^2 sin(x)."""
    physics = {"viscosity": 0.5, "forcing": ["sin(pi*y) + y^2*cos(x)", "2*y*sin(x)"]}
    write(whorl, [8, 24], [2 * np.pi, 1], physics, {"end": 5}, output=PRESSURE)
    run_quietly(whorl, f"compute.precision={precision}")
    y, x = points_of(24)[:, None], np.arange(8) * np.pi / 4
    speed = 2 / np.pi**2
    u = speed * np.sin(np.pi * y) + 0 * x
    assert_allclose(field(whorl, "velocity"), np.stack([u, 0 * u], -1), rtol=0, atol=1e-6)
    assert_allclose(field(whorl, "pressure"), y**2 * np.sin(x), rtol=0, atol=1e-5)
    assert_allclose(last(whorl, "injection"), speed / 2, rtol=1e-5)


def test_a_varying_force_against_a_held_mean(whorl):
    """The flow sin(pi y) + 6 a y (1 - y) needs the pressure gradient -12 a viscosity."""
    physics = {"viscosity": 0.5, "forcing": "[pi^2/2*sin(pi*y), 0]", "mean_velocity": [1, 0]}
    write(whorl, [8, 24], 1, physics, {"end": 2})
    run_quietly(whorl)
    assert_allclose(last(whorl, "pressure_gradient_x"), -6 * (1 - 2 / np.pi), rtol=1e-7)
    gains = last(whorl, "injection") + last(whorl, "pressure_work")
    assert_allclose(gains, last(whorl, "dissipation"), rtol=1e-7)


@pytest.mark.parametrize("term", ["0.1*lap(T)", "dz(T*dz(velocity.x))"])
def test_a_second_derivative_across_the_walls_is_refused(whorl, term):
    write_flow(whorl, {}, terms={"T": term})
    message = whorl.run(code=2).stderr
    assert "'physics.terms.T'" in message
    assert "a term of order 2 along z does not work with a chebyshev axis" in message
