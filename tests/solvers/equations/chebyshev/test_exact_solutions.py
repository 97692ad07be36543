"""Diffusion and laminar flows on a Chebyshev axis, against solutions in closed form."""

import itertools

import numpy as np
import pytest
from channels import field, last, points_of, run_quietly, series_of, write

TERMS = np.arange(1, 400)[:, None]


def heat(whorl, points, walls, initial, time, length=1, **scalar):
    axis = "xyz"[len(points) - 1]
    physics = {"scalars": {"T": {"diffusivity": 0.5, **scalar}}}
    write(whorl, points, length, physics, time, boundaries={"T": {axis: walls}}, initial=initial)


@pytest.mark.parametrize("points", [[24], [8, 24], [8, 6, 24]])
@pytest.mark.parametrize(
    ("lower", "upper"), list(itertools.product(["value", "gradient"], repeat=2))
)
def test_every_pair_of_conditions_gives_the_exact_decay(whorl, points, lower, upper):
    """The steady part 3 + 2 z + z^2 needs the source -1, and the wave decays on top of it."""
    z = "xyz"[len(points) - 1]
    k = np.pi / 2 * (1 if lower == upper else 1.5)
    wave = f"{'sin' if lower == 'value' else 'cos'}({k}*{z})"
    along = "*cos(pi*x)" if len(points) > 1 else ""
    walls = [
        3 if lower == "value" else {"gradient": 2},
        11 if upper == "value" else {"gradient": 6},
    ]
    initial = {"T": f"3 + 2*{z} + {z}^2 + {wave}{along}"}
    heat(whorl, points, walls, initial, {"end": 0.2, "dt": 0.001}, length=2, reaction=-1)
    run_quietly(whorl)
    at = points_of(24, 2)
    decay = np.exp(-0.1 * (k**2 + (np.pi**2 if along else 0)))
    expected = 3 + 2 * at + at**2 + decay * (np.sin if lower == "value" else np.cos)(k * at)
    assert field(whorl, "T").reshape(24, -1)[:, 0] == pytest.approx(expected, abs=1e-8)


def test_a_cold_rod_against_a_hot_wall_is_right_with_default_steps(whorl):
    heat(whorl, [48], [1, 0], {}, {"end": 0.05})
    run_quietly(whorl)
    x = points_of(48)
    waves = np.sin(np.pi * TERMS * x) * np.exp(-0.025 * (np.pi * TERMS) ** 2) / TERMS
    assert field(whorl, "T") == pytest.approx(1 - x - 2 / np.pi * waves.sum(0), abs=3e-4)
    flux = 1 + 2 * np.exp(-0.025 * (np.pi * TERMS) ** 2).sum()
    assert last(whorl, "T_gradient_lower") == pytest.approx(-flux, rel=1e-3)


def test_the_error_falls_spectrally_with_the_points(whorl):
    """The steady state is tanh(5 x) between its values at the walls."""
    errors = []
    for count in (16, 32, 64):
        walls = [0, float(np.tanh(5))]
        heat(whorl, [count], walls, {}, {"end": 20, "dt": 0.2}, reaction="25*tanh(5*x)*sech(5*x)^2")
        whorl.run(flags=["--overwrite"])
        errors.append(np.abs(field(whorl, "T") - np.tanh(5 * points_of(count))).max())
    assert errors[0] > 1e3 * errors[1]
    assert errors[2] < 1e-12


@pytest.mark.parametrize("walls", [[1, 0], [{"gradient": -1}, 0]])
def test_a_thousand_modes_lose_no_accuracy(whorl, walls):
    wave = "sin(pi*y)" if walls[0] == 1 else "cos(pi*y/2)"
    initial = {"T": f"1 - y + {wave}*cos(2*pi*x)"}
    heat(whorl, [4, 1024], walls, initial, {"end": 0.001, "dt": 1e-5})
    run_quietly(whorl)
    y = points_of(1024)
    k = np.pi if walls[0] == 1 else np.pi / 2
    shape = np.sin(k * y) if walls[0] == 1 else np.cos(k * y)
    expected = 1 - y + shape * np.exp(-0.0005 * (k**2 + 4 * np.pi**2))
    assert field(whorl, "T")[:, 0] == pytest.approx(expected, abs=1e-11)


def test_the_mean_changes_by_exactly_the_flux_through_the_walls(whorl):
    """The grid is much too coarse for the initial field."""
    heat(
        whorl, [8, 12], [{"gradient": 1}, {"gradient": 4}], {"T": "tanh(30*(y - 0.3))"}, {"end": 2}
    )
    whorl.run()
    means = np.array(whorl.column("T_mean"))
    assert means - means[0] == pytest.approx(1.5 * np.array(whorl.column("time")), abs=1e-13)


@pytest.mark.parametrize("points", [[4, 32], [4, 4, 32]])
def test_the_start_of_poiseuille_flow(whorl, points):
    physics = {"viscosity": 0.1, "forcing": [0.8] + [0] * (len(points) - 1)}
    write(whorl, points, 1, physics, {"end": 0.5})
    run_quietly(whorl)
    z, odd = points_of(32), np.pi * (2 * TERMS - 1)
    decay = np.exp(-0.05 * odd**2)
    expected = 4 * z * (1 - z) - (32 / odd**3 * np.sin(odd * z) * decay).sum(0)
    assert field(whorl, "velocity").reshape(32, -1)[:, 0] == pytest.approx(expected, abs=1e-4)
    stress = 0.4 - (3.2 / odd**2 * decay).sum()
    assert last(whorl, "wall_stress_lower") == pytest.approx(stress, rel=3e-4)
    assert last(whorl, "wall_stress_upper") == pytest.approx(stress, rel=3e-4)
    assert last(whorl, "friction_reynolds") == pytest.approx(5 * np.sqrt(stress), rel=3e-4)


@pytest.mark.parametrize(("settings", "error"), [([], 2e-3), (["time.accuracy=1e-8"], 1e-6)])
def test_the_start_of_couette_flow_along_any_direction(whorl, settings, error):
    walls = {"velocity": {"z": ["no_slip", {"velocity": [0.6, -0.8, 0]}]}}
    write(whorl, [4, 4, 48], 1, {"viscosity": 0.1}, {"end": 0.5}, boundaries=walls)
    run_quietly(whorl, *settings)
    z, k = points_of(48), np.pi * TERMS
    decay = (-1.0) ** TERMS * np.exp(-0.05 * k**2)
    profile = z + (2 / k * np.sin(k * z) * decay).sum(0)
    expected = profile[:, None] * [0.6, -0.8, 0]
    assert field(whorl, "velocity")[:, 1, 2] == pytest.approx(expected, abs=error / 5)
    stress = -0.1 * (1 + 2 * np.abs(decay).sum())
    assert last(whorl, "wall_stress_upper") == pytest.approx(0.6 * stress, rel=error)
    assert last(whorl, "wall_stress_y_upper") == pytest.approx(-0.8 * stress, rel=error)
    assert last(whorl, "wall_work") == pytest.approx(-stress, rel=error)


@pytest.mark.parametrize(("upper", "gradient"), [("no_slip", -12), ("free_slip", -3)])
def test_a_held_mean_velocity_has_the_laminar_pressure_gradient(whorl, upper, gradient):
    physics = {"viscosity": 0.1, "mean_velocity": [2, 0]}
    initial = {"velocity": ["sin(2*pi*y)^2", 0]}
    walls = {"velocity": {"y": ["no_slip", upper]}}
    write(whorl, [4, 32], 1, physics, {"end": 15}, boundaries=walls, initial=initial)
    run_quietly(whorl)
    assert whorl.column("mean_velocity_x") == pytest.approx(
        2 + 0 * np.array(whorl.column("dt")), abs=1e-14
    )
    assert last(whorl, "pressure_gradient_x") == pytest.approx(0.2 * gradient, rel=1e-9)
    assert last(whorl, "pressure_work") == pytest.approx(last(whorl, "dissipation"), rel=1e-9)


def test_rotation_gives_an_ekman_layer(whorl):
    physics = {"viscosity": 0.01, "rotation": [0, 0, 1]}
    walls = {"velocity": {"z": [{"velocity": [1, 0, 0]}, "no_slip"]}}
    write(whorl, [1, 1, 48], [10, 10, 1], physics, {"end": 200}, boundaries=walls)
    run_quietly(whorl)
    k = np.sqrt(200j)
    expected = np.sinh(k * (1 - points_of(48))) / np.sinh(k)
    velocity = field(whorl, "velocity")[:, 0, 0]
    assert velocity[:, 0] + 1j * velocity[:, 1] == pytest.approx(expected, abs=1e-8)


def test_a_vortex_between_free_slip_walls_decays_exactly_and_has_the_exact_pressure(whorl):
    """The Taylor-Green vortex, turned about the normal of the walls."""
    initial = {"velocity": ["sin(x + y)*cos(z)", "sin(x + y)*cos(z)", "-2*cos(x + y)*sin(z)"]}
    walls = {"velocity": {"z": "free_slip"}}
    time = {"end": 1, "dt": 0.01}
    length = [2 * np.pi, 2 * np.pi, np.pi]
    write(whorl, [8, 8, 36], length, {"viscosity": 0.1}, time, boundaries=walls, initial=initial)
    run_quietly(whorl, "output.snapshots.fields=[velocity, pressure, vorticity, dissipation]")
    z, y, x = np.meshgrid(points_of(36, np.pi), *[np.arange(8) * np.pi / 4] * 2, indexing="ij")
    decay = np.exp(-0.3)
    assert field(whorl, "velocity")[..., 2] == pytest.approx(
        -2 * decay * np.cos(x + y) * np.sin(z), abs=1e-9
    )
    assert field(whorl, "vorticity")[..., 0] == pytest.approx(
        3 * decay * np.sin(x + y) * np.sin(z), abs=1e-8
    )
    pressure = decay**2 * (np.cos(2 * (x + y)) / 2 + np.cos(2 * z))
    assert field(whorl, "pressure") == pytest.approx(pressure, abs=1e-8)
    assert last(whorl, "energy") == pytest.approx(0.75 * decay**2, rel=1e-8)
    assert last(whorl, "dissipation") == pytest.approx(0.45 * decay**2, rel=1e-8)
    mean = series_of(field(whorl, "dissipation").mean((1, 2))).integ(lbnd=0)(1)
    assert mean == pytest.approx(0.45 * decay**2, rel=1e-8)


@pytest.mark.parametrize(("points", "along"), [([32], "1"), ([8, 32], "cos(2*pi*x)")])
def test_default_steps_follow_a_faint_disturbance_of_a_steady_profile(whorl, points, along):
    z = "xy"[len(points) - 1]
    heat(whorl, points, [0, 1], {"T": f"{z} + 1e-3*sin(pi*{z})*{along}"}, {"end": 0.3})
    run_quietly(whorl)
    at = points_of(32)
    decay = np.exp(-0.15 * np.pi**2 * (1 if along == "1" else 5))
    left = field(whorl, "T").reshape(32, -1)[:, 0] - at
    assert left == pytest.approx(1e-3 * decay * np.sin(np.pi * at), rel=0.01)


def test_default_steps_follow_a_weak_pulsation_of_a_channel(whorl):
    """The stress is that of a Stokes layer, on top of the steady one."""
    terms = {"velocity": ["0.01*cos(10*t)", 0]}
    physics = {"viscosity": 0.01, "forcing": [0.02, 0], "terms": terms}
    initial = {"velocity": ["1 - y^2", 0]}
    write(whorl, [1, 96], 2, physics, {"end": 10}, [0, -1], initial=initial)
    run_quietly(whorl)
    time, stress = (np.array(whorl.column(name)[-20:]) for name in ("time", "wall_stress_lower"))
    size = 0.01 * np.sqrt(0.01 / 10)
    assert stress - 0.02 == pytest.approx(size * np.cos(10 * time - np.pi / 4), abs=0.02 * size)


def test_a_slot_that_is_suddenly_heated_from_the_side_settles(whorl):
    physics = {"viscosity": 1, "scalars": {"T": {"diffusivity": 1, "buoyancy": [100, 0]}}}
    write(whorl, [8, 24], [2, 1], physics, {"end": 2}, boundaries={"T": {"y": [1, 0]}})
    run_quietly(whorl)
    assert last(whorl, "wall_stress_lower") == pytest.approx(100 / 12, rel=1e-6)


def test_a_mean_gradient_drives_a_hadley_cell_only_with_its_force(whorl):
    scalar = {"diffusivity": 1, "buoyancy": [0, 100], "mean_gradient": [1, 0]}
    write(whorl, [8, 24], [2, 1], {"viscosity": 1, "scalars": {"T": scalar}}, {"end": 1})
    assert "the vector 100 G (0.5 - y)" in whorl.run().stderr
    run_quietly(whorl, "physics.forcing=[100*(0.5 - y), 0]")
    assert last(whorl, "wall_stress_lower") == pytest.approx(100 / 12, rel=1e-6)


def test_a_steady_slow_flow_takes_few_steps(whorl):
    physics = {"viscosity": 1e-6, "forcing": [1, 0]}
    write(whorl, [8, 24], [0.1, 1e-5], physics, {"end": 10})
    run_quietly(whorl)
    assert last(whorl, "mean_velocity_x") == pytest.approx(1e-4 / 12, rel=1e-9)
    assert last(whorl, "step") < 300


def test_a_fixed_step_that_is_unstable_stops_the_run(whorl):
    physics = {"viscosity": 1e-4, "mean_velocity": [1, 0]}
    write(
        whorl, [32, 32], 2, physics, {"dt": 0.2, "end": 20}, initial={"velocity": {"noise": 0.01}}
    )
    assert "time.dt = 0.2 is probably too large" in whorl.run(code=3).stderr
