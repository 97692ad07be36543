"""Probes and particles between the walls of a Chebyshev axis, against exact solutions."""

import csv

import numpy as np
import pytest
from channels import points_of, run_quietly, write
from scipy.integrate import solve_ivp


def probe_errors(whorl, points, places, *settings, **options):
    axis = "xyz"[len(points) - 1]
    formula = f"exp({axis})*sin(3*{axis})"
    walls = {"T": {axis: [0, np.exp(2) * np.sin(6)]}}
    at = {f"p{n}": [0.3] * (len(points) - 1) + [place] for n, place in enumerate(places)}
    write(
        whorl,
        points,
        [2] * len(points),
        {"scalars": {"T": {"diffusivity": 1}}},
        {"steps": 0},
        boundaries=walls,
        initial={"T": formula},
        output={"probes": {"at": at, "fields": ["T"]}},
    )
    run_quietly(whorl, *settings, **options)
    with (whorl.out / "probes.csv").open() as file:
        row = next(csv.DictReader(file))
    found = np.array([float(row[f"{name}.T"]) for name in at])
    return np.abs(found - np.exp(places) * np.sin(3 * places))


def test_probes_are_of_fourth_order_and_nearly_exact_on_the_walls(whorl):
    places = np.linspace(0, 2, 101)
    coarse, fine = (probe_errors(whorl, [n], places) for n in (32, 64))
    assert 14 < coarse.max() / fine.max() < 18
    assert fine.max() < 6e-5
    # Lagrange's remainder, with a fourth derivative of at most 100 e^2.
    assert fine[[0, -1]].max() < 100 * np.exp(2) / 24 * points_of(64, 2)[:4].prod()
    assert probe_errors(whorl, [4, 64], places) == pytest.approx(fine, abs=1e-13)
    found = probe_errors(whorl, [4, 40, 64], places, "compute.precision=single", ranks=3)
    assert found == pytest.approx(fine, abs=1e-5)


def paths(whorl):
    return (whorl.arrays("particles", step)["unwrapped_position"] for step in (0, -1))


def channel(whorl, points, physics, end, particles, **blocks):
    """The walls are at 0 and 1."""
    length = [2 * np.pi] * (len(points) - 1) + [1]
    output = {"particles": {"every": end}}
    write(
        whorl, points, length, physics, {"end": end}, particles=particles, output=output, **blocks
    )


@pytest.mark.parametrize("precision", ["double", "single"])
def test_tracers_fill_the_volume_evenly_and_follow_the_start_of_poiseuille_flow(whorl, precision):
    groups = {"tracers": {"count": 2000}, "stuck": {"count": 5, "y": 1}}
    channel(whorl, [4, 32], {"viscosity": 0.1, "forcing": [1, 0]}, 2, groups)
    run_quietly(whorl, f"compute.precision={precision}")
    start, end = paths(whorl)
    y = start[:, 1]
    assert np.abs(np.sort(y[y < 1]) - np.linspace(0, 1, 2000)).max() < 0.04
    k = np.pi * np.arange(1, 200, 2)[:, None]
    rate = 0.1 * k**2
    exact = np.sum(4 / (k * rate) * np.sin(k * y) * (2 + np.expm1(-2 * rate) / rate), axis=0)
    assert np.abs(end[:, 0] - start[:, 0] - exact).max() < 2e-3 * exact.max()
    assert np.abs(end - start)[y == 1].max() < 1e-6


def test_tracers_keep_to_their_streamlines_on_any_ranks(whorl):
    initial = {"velocity": ["pi*sin(x)*cos(pi*z)", "0", "-cos(x)*sin(pi*z)"]}
    walls = {"velocity": {"z": "free_slip"}}
    groups = {"tracers": {"count": 200}}
    channel(whorl, [32, 1, 32], {"viscosity": 0.01}, 1, groups, initial=initial, boundaries=walls)
    run_quietly(whorl)
    start, end = paths(whorl)
    before, after = (np.sin(at[:, 0]) * np.sin(np.pi * at[:, 2]) for at in (start, end))
    assert np.abs(after - before).max() < 2e-3
    assert np.abs(end - start).max() > 1
    run_quietly(whorl, ranks=3)
    assert np.array_equal([*paths(whorl)][1], end)


def test_drops_fall_through_couette_flow_and_come_to_rest_on_the_wall(whorl):
    drops = {"count": 4, "y": [0.8, 0.9], "response_time": 0.2, "gravity": [0, -2]}
    walls = {"velocity": {"y": ["no_slip", {"velocity": [1, 0]}]}}
    initial = {"velocity": ["y", "0"]}
    flow = {"viscosity": 0.1}
    channel(whorl, [4, 24], flow, 2, {"drops": drops}, initial=initial, boundaries=walls)
    run_quietly(whorl)

    def motion(_, state):
        _, y, u, v = state
        return [u, v, (y - u) / 0.2, -v / 0.2 - 2]

    for start, end in zip(*paths(whorl)):
        exact = solve_ivp(motion, (0, 2), [*start[:2], start[1], 0], rtol=1e-9).y[:2, -1]
        assert end[:2] == pytest.approx(exact, abs=2e-3)
    run_quietly(whorl, "time.end=8")
    last = whorl.arrays("particles")
    assert not last["position"][:, 1].any()
    assert np.abs(last["velocity"]).max() < 1e-6
