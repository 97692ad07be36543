"""A Simulation on the uneven points of a Chebyshev axis."""

import numpy as np
import pytest
import whorl
import xarray as xr
from channels import points_of
from numpy.testing import assert_allclose

DECK = {
    "grid": {
        "points": [8, 24],
        "length": ["2*pi", 2],
        "origin": [0, -1],
        "basis": ["fourier", "chebyshev"],
    },
    "physics": {"model": "navier_stokes", "viscosity": 0.1, "scalars": {"T": {"diffusivity": 1}}},
    "boundaries": {"T": {"y": [-1, 1]}},
    "initial": {},
    "time": {"dt": 0.001},
    "compute": {"threads": 1},
}


def test_fields_are_set_and_read_at_the_true_coordinates():
    sim = whorl.Simulation(DECK)
    assert_allclose(sim.coordinates["y"], points_of(24, 2) - 1, atol=1e-15)
    x, y = sim.grid()
    velocity = np.stack([(1 - y**2) * (1 - 4 * y * np.sin(x)), -((1 - y**2) ** 2) * np.cos(x)], -1)
    sim.set("velocity", velocity)
    assert_allclose(sim.get("velocity"), velocity, atol=1e-13)
    vorticity = 2 * y + ((1 - y**2) ** 2 + 4 - 12 * y**2) * np.sin(x)
    assert_allclose(sim.get("vorticity"), vorticity, atol=1e-11)
    assert sim.statistics()["mean_velocity_x"] == pytest.approx(2 / 3)


def test_a_scalar_that_was_set_decays_towards_its_values_at_the_walls():
    sim = whorl.Simulation(DECK)
    _, y = sim.grid()
    sim.set("T", y + np.sin(np.pi * y))
    sim.advance_to(0.05)
    assert_allclose(sim.get("T"), y + np.sin(np.pi * y) * np.exp(-0.05 * np.pi**2), atol=1e-7)


def test_an_array_on_even_points_is_refused():
    even = xr.DataArray(np.zeros((24, 8)), {"y": (np.arange(24) + 0.5) / 12 - 1}, ("y", "x"))
    with pytest.raises(whorl.InputError, match="other coordinates along y"):
        whorl.Simulation(DECK).set("T", even)
