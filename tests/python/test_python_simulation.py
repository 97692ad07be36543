"""whorl.Simulation on one rank: its arrays, its decks and its errors."""

import copy
import json
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import whorl
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from python_decks import CHAOS, HEAT, TURBULENCE, state_in

pytestmark = pytest.mark.filterwarnings("ignore::whorl.WhorlWarning")


@pytest.mark.parametrize("precision", ["double", "single"])
def test_it_equals_the_command_bit_for_bit(workspace, precision):
    workspace.deck.write_text(json.dumps(TURBULENCE))
    workspace.run(f"compute.precision={precision}")
    simulation = whorl.Simulation(TURBULENCE, set={"compute.precision": precision})
    simulation.step()
    simulation.get("pressure")
    simulation.evaluate("dot(vorticity, grad(c))")
    simulation.step(2)
    simulation.advance_to(0.5)
    simulation.save_checkpoint("state.h5")
    assert state_in("state.h5") == state_in(max(Path("out/checkpoints").glob("*.h5")))
    row = simulation.statistics()
    assert row == {name: workspace.column(name)[-1] for name in row}
    assert set(row) == set(Path("out/statistics.csv").read_text().split()[0].split(","))
    snapshot = whorl.open_run("out").snapshot()
    for name, field in snapshot.items():
        assert simulation.fields[name].dims == field.dims
        assert_allclose(simulation.get(name), field, atol=1e-6)


def test_a_beltrami_flow_that_is_set_decays_exactly():
    deck = {
        "grid": {"points": [16, 12, 10], "origin": [1, 2, 3]},
        "physics": {"model": "navier_stokes", "viscosity": 0.1},
        "initial": {},
    }
    simulation = whorl.Simulation(deck)
    x, y, z = simulation.grid()
    assert (x[0, 0, 1], y[0, 0, 1], z[0, 0, 1]) == pytest.approx((1 + np.pi / 8, 2, 3))
    flow = np.stack([np.sin(z) + np.cos(y), np.sin(x) + np.cos(z), np.sin(y) + np.cos(x)], axis=-1)
    simulation.set("velocity", flow)
    simulation.advance_to(2)
    exact = flow * np.exp(-0.2)
    assert simulation.time == 2
    assert_allclose(simulation.get("velocity"), exact, atol=1e-12)
    assert_allclose(simulation.get("vorticity"), exact, atol=1e-12)
    assert_allclose(simulation.evaluate("dot(velocity, velocity)"), (exact**2).sum(-1), atol=1e-12)
    gradient = simulation.evaluate("grad(velocity)")
    assert_allclose(gradient[..., 2, 0], np.cos(z) * np.exp(-0.2), atol=1e-12)
    assert simulation.statistics()["energy"] == pytest.approx(1.5 * np.exp(-0.4), rel=1e-12)


def test_a_complex_field_is_a_complex_array():
    deck = {
        "grid": {"points": [32]},
        "physics": {
            "model": "equations",
            "fields": {"A": "complex"},
            "equations": {"A": "i*lap(A) + i*abs(A)^2*A"},
        },
        "initial": {"A": 1 - 2j},
    }
    simulation = whorl.Simulation(deck)
    assert_allclose(simulation.get("A"), 1 - 2j)
    (x,) = simulation.grid()
    simulation.set("A", 0.5 * np.exp(2j * x))
    simulation.advance_to(1)
    exact = 0.5 * np.exp(2j * x - 3.75j)
    assert_allclose(simulation.get("A"), exact, atol=1e-4)
    assert_allclose(simulation.evaluate("dx(A)"), 2j * exact, atol=2e-4)


def unaligned(array):
    copied = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    copied[...] = array
    return copied


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        np.ma.masked_invalid,
        unaligned,
        lambda a: a.astype(np.float32),
        lambda a: a.astype(">f8"),
        lambda a: np.broadcast_to(a, a.shape),
        lambda a: a[::-1].copy()[::-1],
        lambda a: xr.DataArray(a.T, dims=("x", "y")),
    ],
)
def test_any_kind_of_array_can_be_set(convert):
    simulation = whorl.Simulation(HEAT, set={"grid.points": [12, 12]})
    x, y = simulation.grid()
    wanted = np.cos(x) + 2 * np.sin(2 * y)
    simulation.set("c", convert(wanted))
    assert_allclose(simulation.get("c"), wanted, atol=1e-6)


GOOD = np.zeros((12, 16))


def labelled(simulation):
    return xr.DataArray(GOOD, dims=("y", "x"), coords=simulation.coordinates)


def test_a_snapshot_can_be_set(tmp_path):
    run = whorl.run(HEAT, tmp_path, set={"time.end": 1, "output.snapshots": {"every": 1}})
    simulation = whorl.Simulation(json.dumps(HEAT))
    simulation.set("c", run.snapshot()["c"])
    assert simulation.statistics()["c_variance"] == pytest.approx(np.exp(-1) / 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.set("c", GOOD.T), r"shape \(12, 16\), as \[y, x\], not \(16, 12\)"),
        (lambda s: s.set("c", GOOD.ravel()), "must have the shape"),
        (lambda s: s.set("c", GOOD + np.nan), "not finite"),
        (lambda s: s.set("c", GOOD + 1j), "must be real"),
        (lambda s: s.set("c", np.ma.masked_all((12, 16))), "masked"),
        (lambda s: s.set("c", "sin(x)"), "must hold numbers"),
        (lambda s: s.set("c", [[1], [1, 2]]), "not an array"),
        (lambda s: s.set("C", GOOD), "unknown field 'C'; .*the fields are c"),
        (lambda s: s.set(GOOD, "c"), "must name a field"),
        (lambda s: s.set("c", labelled(s).sortby("x", ascending=False)), "coordinates along x"),
        (lambda s: s.evaluate("c +"), "cannot evaluate"),
        (lambda s: s.evaluate("\ud800\0"), "cannot evaluate"),
        (lambda s: s.evaluate(1), "must be a string"),
        (lambda s: s.step(-1), "at least 0"),
        (lambda s: s.step(1.5), "must be an integer"),
        (lambda s: s.step(10**30), "at most"),
        (lambda s: s.advance_to(-1), "cannot advance"),
        (lambda s: s.advance_to(np.nan), "cannot advance"),
        (lambda s: s.advance_to("1"), "must be a number"),
        (lambda s: s.load_checkpoint("/no/such/file.h5"), "file.h5"),
        (lambda s: s.load_checkpoint(b"/no/\xff.h5"), r"\\xff\.h5"),
        (lambda s: s.save_checkpoint("a\0b"), "null character"),
    ],
)
def test_bad_input_raises_and_leaves_it_usable(call, message):
    simulation = whorl.Simulation(HEAT)
    with pytest.raises(whorl.InputError, match=message):
        call(simulation)
    simulation.advance_to(1)
    x, y = simulation.grid()
    assert_allclose(simulation.get("c"), np.exp(-0.5) * np.sin(x + 2 * y), atol=1e-12)


def test_an_error_in_a_deck_has_the_message_of_the_command(workspace):
    workspace.deck.write_text(workspace.deck.read_text().replace("viscosity", "viscocity"))
    printed = workspace.run(code=2).stderr.strip()
    with pytest.raises(whorl.InputError, match=f"^{re.escape(printed)}$"):
        whorl.Simulation("deck.yaml")
    with pytest.raises(ValueError, match=r"^deck:5:3: unknown key 'physics.viscocity'"):
        whorl.Simulation(workspace.deck.read_text())


def nested_in_itself():
    block = {}
    block["grid"] = block
    return block


@pytest.mark.parametrize(
    ("deck", "message"),
    [
        ({**HEAT, "grid": {"point": [8]}}, "^deck: unknown key 'grid.point'; did you mean"),
        ({**HEAT, "initial": {"c": GOOD}}, r"'initial.c' is an array .*Simulation.set"),
        ({**HEAT, "initial": {"c": np.sin}}, "'initial.c' is of type ufunc"),
        ({**HEAT, "time": {"dt": np.inf}}, "'time.dt' is inf"),
        ({**HEAT, "seed": range(10**9)}, "more than 20000 values"),
        (nested_in_itself(), "levels of nesting"),
        ("absent.yaml", "absent.yaml"),
        (None, "must be a path"),
    ],
)
def test_a_bad_deck_is_refused(deck, message):
    with pytest.raises(whorl.InputError, match=message):
        whorl.Simulation(deck)


def test_a_dict_keeps_every_digit_of_any_kind_of_number(workspace):
    np.save("caf\u00e9: #1.npy", np.ones((12, 16)))
    overrides = {
        "grid.points": np.array([16, 12]),
        "grid.length": (np.float64(0.1) + 0.2, Fraction(1, 3)),
        "initial.c": {"file": Path("caf\u00e9: #1.npy")},
        "time.dt": np.float32(2**-20),
    }
    simulation = whorl.Simulation(HEAT, set=overrides)
    simulation.step(np.int8(2))
    assert (simulation.step_count, simulation.time) == (2, 2**-19)
    assert simulation.coordinates["x"][1] == (0.1 + 0.2) / 16
    assert_allclose(simulation.get("c"), 1)


def test_a_grid_beyond_the_memory_is_an_exception():
    with pytest.raises(whorl.MachineError, match="memory"):
        whorl.Simulation(TURBULENCE, set={"grid.points": [8192] * 3})


def test_a_checkpoint_brings_it_back_from_a_divergence(tmp_path):
    simulation = whorl.Simulation(CHAOS, set={"time.dt": 0.25})
    simulation.save_checkpoint(tmp_path / "start.h5")
    simulation.step(10)
    expected = simulation.get("u")
    simulation.set("u", 1e6 * expected)
    with pytest.raises(whorl.DivergenceError):
        simulation.step(100)
    simulation.load_checkpoint(tmp_path / "start.h5")
    simulation.step(10)
    assert_array_equal(simulation.get("u"), expected)


def test_a_warning_of_the_solver_points_at_the_caller():
    deck = {**CHAOS, "physics": {"model": "burgers", "viscosity": 0.001}}
    simulation = whorl.Simulation(deck)
    with pytest.warns(whorl.WhorlWarning, match="resol") as caught:
        simulation.advance_to(5)
    assert caught[0].filename == __file__


def test_it_cannot_be_used_once_closed_and_cannot_be_copied():
    with whorl.Simulation(HEAT) as simulation:
        with pytest.raises(TypeError, match="cannot be copied"):
            copy.copy(simulation)
        values = simulation.evaluate("2 + 0*c")
    simulation.close()
    with pytest.raises(whorl.InputError, match="closed"):
        simulation.step()
    assert_array_equal(values, 2)


@pytest.mark.parametrize("along_x", ["fourier", "sine_cosine"])
def test_fields_between_walls_are_whole_values_at_the_centres_of_the_cells(along_x):
    grid = {"points": [12, 8], "length": [2, 1], "origin": [0, 3]}
    simulation = whorl.Simulation(
        {
            "grid": {**grid, "basis": [along_x, "sine_cosine"]},
            "physics": {"model": "diffusion", "scalars": {"T": {"diffusivity": 0.1}}},
            "boundaries": {"T": {"y": [1, {"gradient": 2}]}},
            "initial": {},
            "time": {"dt": 0.1},
        }
    )
    x, y = simulation.grid()
    assert_allclose(x[0], (np.arange(12) + 0.5 * (along_x != "fourier")) / 6)
    assert_allclose(y[:, 0], 3 + (np.arange(8) + 0.5) / 8)
    steady, wave = 1 + 2 * (y - 3), np.cos(np.pi * x) * np.sin(1.5 * np.pi * (y - 3))
    simulation.set("T", xr.DataArray(steady + wave, simulation.coordinates, ("y", "x")).T)
    assert_allclose(simulation.get("T"), steady + wave, atol=1e-13)
    simulation.advance_to(0.3)
    exact = steady + wave * np.exp(-0.03 * 3.25 * np.pi**2)
    assert_allclose(simulation.get("T"), exact, atol=1e-13)
    assert_allclose(simulation.evaluate("T^2"), exact**2, atol=1e-12)
    with pytest.raises(whorl.InputError, match="too large"):
        simulation.set("T", 1e300 * wave)
    assert_allclose(simulation.get("T"), exact, atol=1e-13)
