"""Typed equations, physics.terms and the expressions of outputs, between walls."""

import csv

import numpy as np
import pytest
from typed_decks import check, distance, refusal, solve, typed

WALLS = {"basis": "sine_cosine"}
CHANNEL = {"basis": ["fourier", "sine_cosine"]}
ZERO_ON_ALL = {"x": 0, "y": 0}


def centres(count, length=1):
    return (np.arange(count) + 0.5) * length / count


def mirrored(deck, copies=2):
    """The periodic box that holds a deck's box and its mirror images, on the same points."""
    grid = deck["grid"]
    has_walls = np.broadcast_to(grid["basis"], len(grid["points"])) == "sine_cosine"
    factors = np.where(has_walls, copies, 1)
    lengths = np.broadcast_to(grid["length"], factors.shape)
    larger = {
        "points": (factors * grid["points"]).tolist(),
        "length": (factors * lengths).tolist(),
        "origin": (has_walls * lengths / grid["points"] / 2).tolist(),
    }
    return {name: block for name, block in {**deck, "grid": larger}.items() if name != "boundaries"}


def assert_equals_its_mirrored_box(whorl, deck, ranks=1, copies=2):
    deck = {**deck, "time": {"dt": 0.01, "steps": 20}}
    found = solve(whorl, deck, ranks=ranks)
    expected = solve(whorl, mirrored(deck, copies), out="periodic")
    fields = set(found) - {"x", "y", "z"}
    assert fields
    for name in fields:
        part = expected[name][tuple(slice(count) for count in found[name].shape)]
        assert distance(found[name], part) < 1e-12, name


def test_patterns_and_waves_equal_their_mirrored_box(whorl):
    deck = typed(
        {"u": "real", "A": "complex", "h": "real", "v": "vector", "q": "real"},
        {
            "u": "0.3*u - spectral((1 - k^2)^2, u) - u^3 + mean(u^2)*u",
            "A": "A + (1 + 0.5*i)*lap(A) - (1 - i)*abs(A)^2*A + 0.3*A*inv_lap(abs(A)^2)",
            "h": "-div((1 + h)*v)",
            "v": "-grad(h) - dot(v, grad(v)) + 0.1*lap(v)",
            "q": "-dot(curl(inv_lap(q)), grad(q)) + 0.01*div((2 + cos(x))*grad(q))",
        },
        {
            "u": "cos(x)*cos(2*y) + 0.3*cos(3*x)",
            "A": "sin(x)*cos(y) + i*sin(2*x)",
            "h": "0.2*cos(x)*cos(y)",
            "v": ["0.3*sin(2*x)", "0.1*cos(x)*sin(y)"],
            "q": "sin(x)*sin(y) + sin(2*x)*sin(3*y)",
        },
        [18, 15],
        np.pi,
        grid=WALLS,
        boundaries={"A": {"x": 0}, "q": ZERO_ON_ALL},
    )
    assert_equals_its_mirrored_box(whorl, deck, ranks=3)


def test_navier_stokes_equals_its_mirrored_box_and_takes_eight_transforms(whorl):
    deck = typed(
        {"v": "solenoidal"},
        {"v": "cross(v, curl(v)) + 0.01*lap(v)"},
        {"v": "curl([sin(y)*sin(z), sin(x)*cos(2*y + 1)*sin(z), sin(2*x)*sin(y)*cos(z)])"},
        [8, 12, 10],
        [np.pi, 2 * np.pi, np.pi],
        grid={"basis": ["sine_cosine", "fourier", "sine_cosine"]},
    )
    assert_equals_its_mirrored_box(whorl, deck)
    assert check(whorl, {**deck, "time": {"end": 1}})["transforms_per_stage"] == 8


def test_quarter_waves_equal_a_box_of_four_images(whorl):
    deck = typed(
        {"u": "real", "w": "real", "s": "real"},
        {"u": "dx(w) - u^3", "w": "dx(u) + 0.1*lap(w) + s*dx(s*u)", "s": "0.1*lap(s) + dx(u*w)"},
        {"u": "sin(x/2) + 0.3*sin(3*x/2)", "w": "cos(5*x/2)", "s": "cos(x)"},
        [48],
        np.pi,
        grid=WALLS,
        boundaries={"u": {"x": [0, "no_flux"]}, "w": {"x": ["no_flux", 0]}},
    )
    assert_equals_its_mirrored_box(whorl, deck, copies=4)


def test_terms_in_a_flow_equal_their_mirrored_box(whorl):
    deck = {
        "grid": {"points": [16, 12], "length": [2 * np.pi, np.pi], **CHANNEL},
        "physics": {
            "model": "navier_stokes",
            "viscosity": 0.02,
            "mean_velocity": [0.5, 0],
            "terms": {
                "velocity": "-0.3*(2 + cos(y))*velocity + [cos(2*y), 0] - 1e-3*lap(lap(velocity))"
            },
        },
        "initial": {"velocity": "curl(sin(x)*sin(y) + 0.5*cos(2*x)*sin(2*y))"},
        "output": {
            "snapshots": {"every": 9, "precision": "double", "fields": ["velocity", "pressure"]}
        },
    }
    assert_equals_its_mirrored_box(whorl, deck)
    for name in ("terms_work", "pressure_gradient_x"):
        assert whorl.column(name) == pytest.approx(whorl.column(name, "periodic"), abs=1e-12)


def test_the_heat_equation_is_exact_for_every_pair_of_conditions(whorl):
    # Each has its conditions, the polynomial that meets them, and a wave, on 1 < x < 3.
    cases = {
        "a": ([1, 3], "x", "sin", np.pi),
        "b": ([2, {"gradient": 0.5}], "1.5 + x/2", "sin", 3 * np.pi / 4),
        "c": ([{"gradient": -1}, 0], "3 - x", "cos", np.pi / 4),
        "d": ([{"gradient": 2}, {"gradient": 6}], "x**2 + 2*t", "cos", np.pi / 2),
    }
    exact = {
        name: f"{polynomial} + {wave}({k}*(x - 1))*exp(-{k**2}*t)"
        for name, (_, polynomial, wave, k) in cases.items()
    }
    columns = {"slope": "mean(dx(c))", "square": "mean(b^2)", "moment": "mean(d*(x - 2)^2)"}
    deck = typed(
        dict.fromkeys(cases, "real"),
        {name: f"lap({name})" for name in cases},
        {name: text.replace("**", "^").replace("*t", "*0") for name, text in exact.items()},
        [16],
        2,
        grid={**WALLS, "origin": 1},
        boundaries={name: {"x": case[0]} for name, case in cases.items()},
        time={"end": 0.2},
        output={"statistics": {"columns": columns}},
    )
    found = solve(whorl, deck)

    def value(name, x):
        return eval(exact[name], {**vars(np), "x": x, "t": 0.2})

    nodes, weights = np.polynomial.legendre.leggauss(40)
    for name in cases:
        assert distance(found[name], value(name, 1 + centres(16, 2))) < 1e-13, name
        values = value(name, 2 + nodes)
        mean = weights @ values / 2
        assert whorl.column(f"{name}_mean")[-1] == pytest.approx(mean, rel=1e-12)
        variance = weights @ (values - mean) ** 2 / 2
        assert whorl.column(f"{name}_variance")[-1] == pytest.approx(variance, rel=1e-12)
    expected = {
        "slope": (value("c", 3) - value("c", 1)) / 2,
        "square": weights @ value("b", 2 + nodes) ** 2 / 2,
        "moment": weights @ (value("d", 2 + nodes) * nodes**2) / 2,
    }
    assert {name: whorl.column(name)[-1] for name in columns} == pytest.approx(expected, rel=1e-12)


def test_terms_of_another_parity_converge_at_second_order(whorl):
    # Each has its equation, its conditions and its steady state.
    cases = {
        "advected": ("lap(u) - 3*dx(u)", [0, 1], lambda x: np.expm1(3 * x) / np.expm1(3)),
        "heated": ("lap(u) + 2", 0, lambda x: x * (1 - x)),
        "layered": (
            "div(2*grad(u) - x*grad(u))",
            [{"gradient": 1}, 0],
            lambda x: -2 * np.log(2 - x),
        ),
        "shock": ("lap(u) - dx(u^2/2)", [0, "-2*tanh(1)"], lambda x: -2 * np.tanh(x)),
        "porous": ("lap((1 + u/2)^2)", [0, 1], lambda x: 2 * np.sqrt(1 + 1.25 * x) - 2),
        "open": (
            "lap(u) - dx(u^2/2)",
            [{"gradient": -2}, "-2*tanh(1)"],
            lambda x: -2 * np.tanh(x),
        ),
    }
    errors = []
    for points in (24, 48):
        deck = typed(
            dict.fromkeys(cases, "real"),
            {name: case[0].replace("u", name) for name, case in cases.items()},
            {},
            [points],
            1,
            grid=WALLS,
            boundaries={name: {"x": case[1]} for name, case in cases.items()},
            time={"end": 12},
        )
        found = solve(whorl, deck)
        exact = {name: case[2](centres(points)) for name, case in cases.items()}
        errors.append({name: distance(found[name], exact[name]) for name in cases})
    for name in cases:
        assert errors[1][name] < min(1e-3, errors[0][name] / 3.3), (name, errors)
    assert "projected(-3*dx(advected))" in check(whorl, deck)["split"]["advected"]["explicit"]


def test_stommels_gyre(whorl):
    drag, errors = 0.2, []
    rates = np.roots([drag, 1, -drag * np.pi**2])
    shares = np.linalg.solve([[1, 1], np.exp(rates)], [1, 1])
    for points in (48, 96):
        deck = typed(
            {"q": "real"},
            {"q": f"-dx(psi) - {drag}*q - sin(pi*y)"},
            {},
            [points, 6],
            1,
            grid=WALLS,
            define={"psi": "inv_lap(q)"},
            boundaries={"q": ZERO_ON_ALL},
            time={"end": 100},
            output={"snapshots": {"every": 100, "fields": ["psi"]}},
        )
        along = 1 - np.exp(np.outer(centres(points), rates)) @ shares
        exact = np.outer(np.sin(np.pi * centres(6)), along) / (drag * np.pi**2)
        errors.append(distance(solve(whorl, deck)["psi"], exact))
    assert errors[1] < min(1e-3, errors[0] / 3.3), errors


def convection(rayleigh, amplitude, end, advection="dot(v, grad(T))"):
    return typed(
        {"v": "solenoidal", "T": "real"},
        {
            "v": f"-dot(v, grad(v)) + 6.8*lap(v) + [0, 6.8*{rayleigh}*T]",
            "T": f"lap(T) - {advection}",
        },
        {"T": f"1 - y + {amplitude}*cos(pi*x/sqrt(2))*sin(pi*y)"},
        [32, 24],
        ["2*sqrt(2)", 1],
        grid=CHANNEL,
        boundaries={"T": {"y": [1, 0]}},
        time={"end": end},
        output={"statistics": {"columns": {"nusselt": "1 + mean(v.y*T)"}}},
    )


@pytest.mark.parametrize("advection", ["dot(v, grad(T))", "div(v*T)"])
def test_convection_grows_at_the_rate_of_linear_theory(whorl, advection):
    solve(whorl, convection(700, 1e-7, 1, advection))
    squared = 1.5 * np.pi**2
    rate = np.roots([1, 7.8 * squared, 6.8 * (squared**2 - 700 / 3)]).max()
    time, energy = whorl.column("time"), whorl.column("v_variance")
    assert np.log(energy[-1] / energy[-2]) / 2 / (time[-1] - time[-2]) == pytest.approx(rate, 1e-6)


def test_veronis_nusselt_number(whorl):
    deck = convection(13.5 * np.pi**4, 0.1, 2)
    solve(whorl, deck)
    assert whorl.column("nusselt")[-1] == pytest.approx(2.142362, rel=1e-4)
    # The default steps hover at the limit of stability. Short ones reach the steady state itself.
    solve(whorl, deck, "time.dt=0.004")
    assert whorl.column("nusselt")[-1] == pytest.approx(2.142362, rel=1e-6)


def test_pfhub_benchmark_1b(whorl):
    whorl.run("output.images=false", deck=whorl.inputs / "spinodal_closed_box.yaml")
    energy = dict(zip(whorl.column("time"), whorl.column("free_energy"), strict=True))
    found = [energy[time] for time in (0, 10, 20, 100)]
    assert found == pytest.approx([319.043, 304.12, 209.43, 129.89], rel=1e-3)
    assert np.ptp(whorl.column("u_mean")) < 1e-15


def test_inv_lap_of_a_field_with_boundary_values_vanishes_at_the_walls(whorl):
    deck = typed(
        {"q": "real"},
        {"q": 0},
        {"q": "1 + x"},
        [64],
        1,
        grid=WALLS,
        boundaries={"q": {"x": [1, 2]}},
        define={"psi": "inv_lap(q)"},
        time={"steps": 1, "dt": 1},
        output={"snapshots": {"every": 9, "fields": ["psi"]}},
    )
    x = centres(64)
    assert distance(solve(whorl, deck)["psi"], x**2 / 2 + x**3 / 6 - 2 * x / 3) < 5e-4


def test_expressions_in_outputs(whorl):
    place = [0.7, 0.01]
    defines = {
        "mixed": "a + b + dy(a)",
        "flux": "dy(y*a*b)",
        "solved": "inv_lap(a*b)",
        "square": "b^2",
        "average": "spectral(ky == 0, a + b^2 + b*cos(y)*cos(x) + b)",
    }
    deck = typed(
        {"a": "real", "b": "real"},
        {"a": 0, "b": 0},
        {"a": "cos(y)*cos(x)", "b": "sin(y)"},
        [32, 48],
        [2 * np.pi, np.pi],
        grid=CHANNEL,
        boundaries={"b": {"y": 0}},
        define=defines,
        time={"steps": 1, "dt": 1},
        output={
            "snapshots": {"every": 9, "fields": list(defines), "precision": "double"},
            "probes": {"at": {"p": place}, "fields": list(defines)},
            "spectra": {"every": 9, "fields": ["square"]},
            "statistics": {
                "columns": {
                    "exact": "mean((b - mean(b))^2)",
                    "at_points": "mean(b^3)",
                    "peak": "highest(mixed)",
                }
            },
        },
    )

    def exact(x, y):
        return {
            "mixed": (np.cos(y) - np.sin(y)) * np.cos(x) + np.sin(y),
            "flux": np.cos(x) * (np.sin(2 * y) / 2 + y * np.cos(2 * y)),
            "solved": -np.cos(x) * np.sin(2 * y) / 10,
            "square": np.sin(y) ** 2 + 0 * x,
            "average": 0.5 + np.sin(centres(48, np.pi)).mean() + 0 * x * y,
        }

    found = solve(whorl, deck)
    expected = exact(np.arange(32) * np.pi / 16, centres(48, np.pi)[:, None])
    for name in defines:
        assert distance(found[name], expected[name]) < 1e-13, name
    assert whorl.column("exact")[0] == pytest.approx(0.5 - 4 / np.pi**2, rel=1e-13)
    assert whorl.column("at_points")[0] == pytest.approx(4 / 3 / np.pi, rel=1e-5)
    assert whorl.column("peak")[0] == pytest.approx(expected["mixed"].max(), rel=1e-13)
    assert whorl.arrays("spectra")["square_variance"][:4] == pytest.approx([0, 0, 1 / 8, 0])
    with (whorl.out / "probes.csv").open() as file:
        row = next(csv.DictReader(file))
    for name, value in exact(*place).items():
        assert float(row[f"p.{name}"]) == pytest.approx(value, abs=1e-4), name


@pytest.mark.parametrize("second_axis", ["fourier", "sine_cosine"])
def test_noise_gives_each_mode_its_variance(whorl, second_axis):
    conditions = {"even": "no_flux", "odd": 0, "quarter": [0, "no_flux"]}
    deck = typed(
        dict.fromkeys(conditions, "real"),
        {name: f"lap({name}) - {name}" for name in conditions},
        {},
        [12, 10],
        10,
        grid={"basis": ["sine_cosine", second_axis]},
        physics={"noise": dict.fromkeys(conditions, 0.5)},
        boundaries={name: {"x": condition} for name, condition in conditions.items()},
        time={"dt": 5, "steps": 1000},
        output={"statistics": {"every_steps": 1}},
    )
    last = solve(whorl, deck)
    across = {"even": np.arange(12), "odd": np.arange(1, 12), "quarter": np.arange(12) + 0.5}
    along = 2 * np.arange(-4, 5) if second_axis == "fourier" else np.arange(10)
    for name, numbers in across.items():
        squared = (np.pi / 10) ** 2 * np.add.outer(numbers**2, along**2)
        squares = np.square(whorl.column(f"{name}_mean")) + whorl.column(f"{name}_variance")
        assert squares[1:].mean() == pytest.approx(np.sum(0.25 / 200 / (1 + squared)), rel=0.02)
        # The points have the mean square of the modes only if those have the field's symmetry.
        assert np.mean(last[name] ** 2) == pytest.approx(squares[-1], rel=1e-12)


@pytest.mark.parametrize(
    ("equation", "words"),
    [
        ("-6*u*dx(u) - dx(dx(dx(u)))", "dx(dx(dx(u))) is of order 3 along x"),
        ("-dx(u)", "dx(u) carries a field through the walls along x"),
        ("lap(u) + inv_lap(u + dx(u))", "different conditions at the walls along x"),
        ("lap(u) + inv_lap(x*u)", "no term inside 'inv_lap' is even or odd"),
        ("lap(u) + spectral(k, u + x)", "its argument has boundary values"),
        ("spectral(exp(i*kx), u)", "must be even or odd in kx"),
        ("lap((x < 1 ? 1 : 2)*u)", "has a jump or a root"),
    ],
)
def test_what_the_walls_do_not_determine_is_refused(whorl, equation, words):
    deck = typed({"u": "real"}, {"u": equation}, {}, [16], 2, grid=WALLS, time={"end": 1})
    message = refusal(whorl, deck)
    assert words in message
    assert "physics.equations.u" in message
