"""whorl-post on runs with a Chebyshev axis: wall units, means over space, and pictures."""

import numpy as np
import pytest
from channels import points_of, write
from numpy.testing import assert_allclose
from whorl_post import RequestError, open_run, plot
from whorl_post._cli import main
from whorl_post.plot._labels import column_label
from workspace import Workspace

VISCOSITY = 0.02


def channel(whorl, points, physics, velocity, walls="no_slip", end=0.01, **output):
    """The walls are at -1 and 1."""
    others = len(points) - 1
    write(
        whorl,
        points,
        2,
        {"viscosity": VISCOSITY, **physics},
        {"end": end, "dt": 0.005},
        origin=[0] * others + [-1],
        boundaries={"velocity": {"xyz"[others]: walls}},
        initial={"velocity": velocity},
        output={"profiles": True, **output},
    )
    whorl.run()
    return open_run(whorl.out)


@pytest.fixture(scope="module")
def stirred(tmp_path_factory):
    """A mean flow that slows down, with a wave on it that is not symmetric about the centre."""
    wave = "sin(pi*x + 2*z) * (1 - z^2)^2"
    slope = "2*cos(pi*x + 2*z) * (1 - z^2)^2 - 4*z * (1 - z^2) * sin(pi*x + 2*z)"
    velocity = [
        f"3*(1 - z^8) + 0.1*(2 + z)*({slope}) + 0.1*{wave}",
        f"0.3*{wave}",
        "-0.1*pi*(2 + z)*cos(pi*x + 2*z) * (1 - z^2)^2",
    ]
    every = {"every": 0.05}
    whorl = Workspace(tmp_path_factory.mktemp("stirred"))
    forcing = {"forcing": [0.1, 0, 0]}
    return channel(whorl, [12, 4, 33], forcing, velocity, end=0.2, profiles=every, snapshots=every)


def moments_of_snapshots(run):
    """The mean and the covariances over the planes and the times from 0.05 on."""
    u = run.snapshots()["velocity"].values[1:]
    weights = np.array([1, 2, 2, 1]) / 6
    mean = np.einsum("t,tzyxi->zi", weights, u) / 48
    swing = u - mean[:, None, None]
    return mean, np.einsum("t,tzyxi,tzyxj->zij", weights, swing, swing) / 48


def test_the_reynolds_stresses_are_about_the_mean_over_planes_and_time(stirred):
    mean, covariances = moments_of_snapshots(stirred)
    found = stirred.velocity_statistics(start=0.05)
    assert found.attrs == {"start": pytest.approx(0.05), "end": pytest.approx(0.2)}
    assert_allclose(found["velocity"], mean, atol=1e-13)
    assert_allclose(found["velocity_rms"] ** 2, np.einsum("zii->zi", covariances), atol=1e-13)
    assert_allclose(found["reynolds_stress_xz"], covariances[:, 0, 2], atol=1e-13)


def test_walls_that_are_alike_are_folded(stirred):
    mean, covariances = moments_of_snapshots(stirred)
    rows = stirred.statistics().isel(time=slice(10, None))
    stress = float((rows.wall_stress_lower + rows.wall_stress_upper).integrate("time")) / 0.3
    found = stirred.wall_units(start=0.05)
    assert found.attrs["wall"] == "both"

    def folded(values, sign=1):
        return ((values + sign * values[::-1]) / 2)[:17]

    # The wave turns the stress on each wall from x by a small angle, which this leaves out.
    assert found.attrs["friction_reynolds"] == pytest.approx(stress**0.5 / VISCOSITY, rel=1e-6)
    assert_allclose(found["y_plus"], points_of(33, 2)[:17] * stress**0.5 / VISCOSITY, rtol=1e-6)
    assert_allclose(found["U_plus"], folded(mean[:, 0]) / stress**0.5, rtol=1e-5)
    for name, axis in zip("uwv", range(3)):
        variance = folded(covariances[:, axis, axis]) / stress
        assert_allclose(found[f"{name}_rms_plus"] ** 2, variance, atol=1e-3 * variance.max())
    shear = folded(covariances[:, 0, 2], -1) / stress
    assert_allclose(found["uv_plus"], shear, atol=1e-3 * abs(shear).max())


@pytest.mark.parametrize(
    ("points", "force", "walls", "height"),
    [
        ([4, 16], [0.08, 0], "no_slip", 1),
        ([4, 4, 17], [-0.048, 0.064, 0], "no_slip", 1),
        ([4, 16], [0.04, 0], ["free_slip", "no_slip"], 2),
    ],
)
def test_poiseuille_flow_in_any_direction_is_a_parabola(whorl, points, force, walls, height):
    z = "xyz"[len(points) - 1]
    shape = f"({2 * height} - 1 + {z}) * (1 - {z}) / {2 * VISCOSITY}"
    velocity = [f"{each} * {shape}" for each in force]
    found = channel(whorl, points, {"forcing": force}, velocity, walls).wall_units()
    reynolds = 0.08**0.5 * height / VISCOSITY
    assert found.attrs["friction_reynolds"] == pytest.approx(reynolds)
    y = found["y_plus"].values
    assert 0.9 * reynolds < y[-1] <= reynolds * (1 + 1e-12)
    assert_allclose(found["U_plus"], y - y**2 / (2 * reynolds), atol=1e-10)
    assert found["u_rms_plus"].max() < 1e-10


def test_couette_flow_is_measured_from_each_moving_wall(whorl):
    walls = [{"velocity": [1, 0]}, {"velocity": [5, 0]}]
    found = channel(whorl, [4, 16], {}, ["3 + 2*y", 0], walls).wall_units()
    assert found.attrs["friction_velocity"] == pytest.approx(0.2)
    assert_allclose(found["U_plus"], found["y_plus"], atol=1e-10)


def test_walls_that_differ_are_folded_only_on_request(whorl):
    walls = ["no_slip", {"velocity": [2, 0]}]
    run = channel(whorl, [4, 16], {"forcing": [0.04, 0]}, ["2 + y - y^2", 0], walls)
    with pytest.raises(RequestError, match=r"mean stresses are 0\.06 and 0\.02"):
        run.wall_units()
    upper = run.wall_units(wall="upper")
    distance = points_of(16, 2)
    assert_allclose(upper["U_plus"], (distance - distance**2) / 0.02**0.5, atol=1e-10)
    assert run.wall_units(wall="both").attrs["friction_velocity"] == pytest.approx(0.2)
    terms = plot.budget(run).axes[0].get_legend_handles_labels()[1]
    assert "work of the walls" in terms


@pytest.mark.parametrize(
    ("walls", "fields", "complaint"),
    [
        ("free_slip", "velocity", "free slip has no stress"),
        ("no_slip", "velocity", "has no mean stress"),
        ("no_slip", "vorticity", "list the velocity"),
    ],
)
def test_what_has_no_wall_units_is_refused(whorl, walls, fields, complaint):
    run = channel(whorl, [4, 16], {}, [0, 0], walls, profiles={"fields": fields})
    with pytest.raises(RequestError, match=complaint):
        run.wall_units()


def test_a_mean_over_space_has_the_quadrature_weights(stirred):
    velocity = stirred.snapshot(0)["velocity"]
    assert stirred.space_mean(velocity).values == pytest.approx([3 * 8 / 9, 0, 0], abs=1e-12)
    assert_allclose(stirred.space_mean(velocity, "xy"), stirred.profiles().velocity[0], atol=1e-13)
    with pytest.raises(RequestError, match="needs all its points"):
        stirred.space_mean(velocity.isel(z=slice(1, -1)))


def test_pictures_reach_from_wall_to_wall(stirred):
    at = points_of(33, 2) - 1
    across = plot.field(stirred, plane={"y": 0}).axes[0].collections[0].get_coordinates()[:, 0, 1]
    in_time = plot.space_time(stirred).axes[0].collections[0].get_coordinates()[0, :, 0]
    for edges in (across, in_time):
        assert_allclose(edges, [-1, *(at[1:] + at[:-1]) / 2, 1], atol=1e-4)
    assert "z = 0.189" in plot.field(stirred, plane={"z": 0.2}).axes[0].get_title()


def test_the_plot_shows_the_wall_units(stirred, tmp_path):
    found = stirred.wall_units(start=0.05, wall="lower")
    figure = plot.wall_units(stirred, start=0.05, wall="lower")
    assert [axes.get_xscale() for axes in figure.axes] == ["log"] + ["linear"] * 4
    for axes, values in zip(figure.axes, found.values()):
        assert_allclose(axes.lines[0].get_xydata().T, [found["y_plus"], values])
    words = ["wall-units", str(stirred.directory), "-o", str(tmp_path / "plus.png")]
    assert main([*words, "--quantities", "uv_plus", "--wall", "upper"]) == 0
    assert main([*words, "--quantities", "uv"]) == 2


def test_the_columns_of_walls_have_labels():
    assert column_label("wall_stress_y_upper") == r"stress $\tau_y$, upper wall"
    assert column_label("T_nusselt_flux") == r"$\mathit{Nu}$ of $T$, from the flux"
