"""The pressure where a force pushes against a free-slip wall, against exact hydrostatics."""

import csv
import json

import numpy as np
import pytest

PI = np.pi


def write_deck(whorl, grid, physics, on_wall, **blocks):
    """The first row of probes.csv has the pressure and its gradient at a point on a wall."""
    deck = {
        "grid": {"length": 1, **grid},
        "physics": {"model": "navier_stokes", "viscosity": 0.1, **physics},
        "initial": {"velocity": [0] * len(grid["points"])},
        "define": {"slope": "grad(pressure)"},
        "time": {"dt": 1e-9, "steps": 1},
        "compute": {"threads": 1},
        "output": {
            "snapshots": {"fields": ["pressure", "slope"], "precision": "double"},
            "probes": {"at": {"wall": on_wall}, "fields": ["pressure", "slope"]},
            "statistics": {"columns": {"level": "mean(pressure)", "twice": "2*energy"}},
        },
    }
    whorl.deck.write_text(json.dumps(deck | blocks))


def errors(whorl, grid, exact, on_wall):
    """The largest errors of the pressure and of its gradient, in the box and at the probe."""
    points = grid["points"]
    bases = grid["basis"] if isinstance(grid["basis"], list) else [grid["basis"]] * len(points)
    origin = grid.get("origin", [0] * len(points))
    axes = [
        start + (np.arange(n) + (basis != "fourier") / 2) / n
        for n, basis, start in zip(points, bases, origin, strict=True)
    ]

    def with_gradient(position):
        steps = 1e-30j * np.eye(len(points))
        shifted = ([x + h for x, h in zip(position, step, strict=True)] for step in steps)
        return np.stack([exact(*position), *(exact(*at).imag / 1e-30 for at in shifted)], axis=-1)

    inside = with_gradient(np.meshgrid(*axes[::-1], indexing="ij")[::-1])
    fields = whorl.arrays("snapshots")
    found = np.concatenate([fields["pressure"].reshape(*points[::-1], 1), fields["slope"]], axis=-1)
    row = next(csv.DictReader((whorl.out / "probes.csv").read_text().splitlines()))
    probed = [float(value) for name, value in row.items() if "wall" in name]
    misses = np.vstack(
        [(found - inside).reshape(-1, len(points) + 1), probed - with_gradient(np.array(on_wall))]
    )
    assert np.abs(whorl.column("level")).max() < 1e-12
    assert whorl.column("twice") == pytest.approx(2 * np.array(whorl.column("energy")))
    return np.abs(misses[:, 0]).max(), np.abs(misses[:, 1:]).max()


CHANNEL = {"points": [4, 32], "basis": ["fourier", "sine_cosine"]}
SCALAR = {"scalars": {"T": {"diffusivity": 0.1, "buoyancy": [0, 2]}}}


@pytest.mark.parametrize(
    ("grid", "physics", "blocks", "exact"),
    [
        (CHANNEL, {"forcing": [0, -1]}, {}, lambda x, y: 0.5 - y),
        (CHANNEL, {"forcing": "[0, -1]"}, {}, lambda x, y: 0.5 - y),
        (
            CHANNEL | {"origin": [0, -1]},
            {"terms": {"velocity": [0, 3]}},
            {},
            lambda x, y: 3 * y + 1.5,
        ),
        (
            CHANNEL,
            SCALAR,
            {"initial": {"T": "7 + cos(pi*y)"}},
            lambda x, y: 2 * np.sin(PI * y) / PI - 4 / PI**2,
        ),
        (
            {"points": [4, 32, 4], "basis": ["fourier", "sine_cosine", "fourier"]},
            {"rotation": [0, 0, 0.5]},
            {"initial": {"velocity": ["1 + cos(pi*y)", 0, 0]}},
            lambda x, y, z: 0.5 - y - np.sin(PI * y) / PI + 2 / PI**2,
        ),
    ],
    ids=["gravity", "as one vector", "typed", "buoyancy", "rotation"],
)
def test_a_balanced_force(whorl, grid, physics, blocks, exact):
    on_wall = [0.3, 0.0, 0.5][: len(grid["points"])]
    write_deck(whorl, grid, physics, on_wall, **blocks)
    whorl.run()
    of_pressure, of_gradient = errors(whorl, grid, exact, on_wall)
    # A force that is uniform across the walls gains two orders. Cosines alone miss by 1e-2 and 1.
    is_uniform = not blocks
    assert of_pressure < (1e-5 if is_uniform else 1e-4)
    assert of_gradient < (1e-3 if is_uniform else 1e-2)


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_gradient_converges_on_the_walls_of_a_closed_box(whorl, ranks):
    def exact(x, y):
        return np.exp(x) * np.sin(2 * y + 1) - (np.e - 1) * (np.cos(1) - np.cos(3)) / 2

    found = []
    for n in (32, 64):
        grid = {"points": [n, n], "basis": "sine_cosine"}
        write_deck(whorl, grid, {"forcing": "grad(exp(x) * sin(2*y + 1))"}, [0.4, 1.0])
        whorl.run(ranks=ranks, flags=["--overwrite"])
        found.append(errors(whorl, grid, exact, [0.4, 1.0]))
    assert found[1][0] < min(1e-5, found[0][0] / 3.5)
    assert found[1][1] < min(3e-3, found[0][1] / 1.8)


@pytest.mark.parametrize(
    ("term", "potential"),
    [
        ("grad(sin(velocity.y))", "sin(velocity.y)"),
        ("grad(velocity.y*exp(y))", "velocity.y*exp(y)"),
    ],
)
def test_a_term_with_a_derivative_outside_its_product(whorl, term, potential):
    """The pressure is that of the Taylor-Green vortex, plus the term's potential."""
    vortex = ["sin(pi*x)*cos(pi*y)", "-cos(pi*x)*sin(pi*y)"]
    miss = f"pressure - (cos(2*pi*x) + cos(2*pi*y))/4 - ({potential} - mean({potential}))"
    columns = {"of_pressure": "highest(abs(miss))", "of_gradient": "highest(abs(grad(miss)))"}
    grid = CHANNEL | {"points": [32, 64], "length": [2, 1]}
    blocks = {"define": {"miss": miss}, "output": {"statistics": {"columns": columns}}}
    write_deck(
        whorl, grid, {"terms": {"velocity": term}}, [], initial={"velocity": vortex}, **blocks
    )
    whorl.run()
    assert whorl.column("of_pressure")[0] < 3e-5
    assert whorl.column("of_gradient")[0] < 1e-2


def test_a_named_force_in_single_precision(whorl):
    """The pressure is harmonic, and its gradient on the walls is the force (sin y, 0)."""
    grid = {"points": [256, 32], "length": [1, "2*pi"], "basis": ["sine_cosine", "fourier"]}
    exact = "sin(y)*sinh(x - 0.5)/cosh(0.5)"
    output = {"statistics": {"columns": {"miss": f"highest(abs(pressure - {exact}))"}}}
    write_deck(whorl, grid, {"forcing": {"kind": "kolmogorov"}}, [], output=output)
    whorl.run("compute.precision=single")
    assert whorl.column("miss")[0] < 1e-6


@pytest.mark.parametrize("operator", ["inv_lap(pressure)", "spectral(exp(-k), 2*pressure + 1)"])
def test_a_nonlocal_operator_names_the_pressure_that_it_refuses(whorl, operator):
    output = {"statistics": {"columns": {"smooth": f"highest({operator})"}}}
    grid = CHANNEL | {"points": [8, 8]}
    write_deck(whorl, grid, {"terms": {"velocity": "[0, y]"}}, [], output=output)
    assert "the pressure balances a force on a wall" in whorl.run(code=2).stderr
