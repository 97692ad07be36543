"""Scalars between walls: conduction, media and convection, with any conditions."""

import itertools
import json

import numpy as np
import pytest
from numpy import pi
from numpy.polynomial import Polynomial
from scipy import fft, linalg, special
from voxel_diffusion import gaussian_medium

WALLS, PERIODIC = "sine_cosine", "fourier"


def run(whorl, grid, physics, boundaries, initial, time, *settings, out="out", **options):
    """Runs a deck that must raise no alarm. Returns its last fields, as [z][y][x]."""
    fields = [*physics["scalars"], *(["velocity", "pressure"] if "viscosity" in physics else [])]
    deck = {
        "grid": {"length": 1, "basis": WALLS, **grid},
        "physics": {"model": "navier_stokes" if "viscosity" in physics else "diffusion", **physics},
        **({"boundaries": boundaries} if boundaries else {}),
        "initial": initial,
        "time": time,
        "compute": {"threads": 1},
        "output": {"snapshots": {"every": 1e9, "fields": fields, "precision": "double"}},
    }
    whorl.deck.write_text(json.dumps(deck))
    whorl.run(*settings, out=out, flags=["--overwrite"], **options)
    assert whorl.summary(out)["warnings"] == []
    found = {name.split("/")[-1]: a for name, a in whorl.arrays("snapshots", out=out).items()}
    return {name: np.squeeze(found[name]) for name in fields}


def conduct(whorl, points, scalar, walls, time, *settings, initial="0", **options):
    deck = {"points": points}, {"scalars": {"T": scalar}}, {"T": walls}, {"T": initial}, time
    return run(whorl, *deck, *settings, **options)["T"]


def last(whorl, name, out="out"):
    return whorl.column(name, out)[-1]


def centres(points):
    return (np.arange(points) + 0.5) / points


def orders(errors):
    errors = np.abs(errors)
    return np.log2(errors[:-1] / errors[1:])


def exact_heat(lower, upper, length, diffusivity, time):
    """A polynomial that meets the conditions, the rise of its level, and one decaying mode."""
    fixed = [isinstance(wall, float) for wall in (lower, upper)]
    given = [
        wall if is_fixed else 0 if wall == "no_flux" else wall["gradient"]
        for wall, is_fixed in zip((lower, upper), fixed, strict=True)
    ]
    rows = [
        [1, x, x * x] if is_fixed else [0, 1, 2 * x]
        for x, is_fixed in zip((0, length), fixed, strict=True)
    ]
    rows.append([0, 0, 1] if any(fixed) else [1, 0, 0])
    profile = Polynomial(np.linalg.solve(rows, [*given, 0]))
    k = (2 if fixed[0] == fixed[1] else 1.5) * pi / length
    phase = -pi / 2 if fixed[0] else 0
    a, b, c = map(float, profile.coef)
    formula = f"{a} + {b}*X + {c}*X^2 + cos({k}*X + {phase})"
    size = np.exp(-diffusivity * k * k * time)
    return (
        formula,
        lambda x: profile(x) + 2 * c * diffusivity * time + size * np.cos(k * x + phase),
        lambda x: profile.deriv()(x) - size * k * np.sin(k * x + phase),
    )


@pytest.mark.parametrize("axis", range(3))
def test_every_pair_of_conditions_gives_the_exact_solution(whorl, axis):
    length, diffusivity, end, name = 1.5, 0.1, 0.3, "xyz"[axis]
    lowers, uppers = [2.0, "no_flux", {"gradient": 0.7}], [-1.0, "no_flux", {"gradient": -0.4}]
    pairs = {f"s{n}": pair for n, pair in enumerate(itertools.product(lowers, uppers))}
    exact = {s: exact_heat(*pair, length, diffusivity, end) for s, pair in pairs.items()}
    basis = [WALLS] * 3 if axis == 1 else [WALLS if a == axis else PERIODIC for a in range(3)]
    fields = run(
        whorl,
        {"points": [8, 8, 8], "length": length, "origin": -1, "basis": basis},
        {"scalars": {s: {"diffusivity": diffusivity} for s in pairs}},
        {s: {name: list(pair)} for s, pair in pairs.items()},
        {s: exact[s][0].replace("X", f"({name} + 1)") for s in pairs},
        {"end": end},
    )
    nodes, weights = np.polynomial.legendre.leggauss(30)
    nodes, weights = length * (nodes + 1) / 2, weights / 2
    for s, (_, value, slope) in exact.items():
        along = np.moveaxis(fields[s], 2 - axis, -1)
        assert abs(along - value(length * centres(8))).max() < 1e-12, pairs[s]
        mean = weights @ value(nodes)
        expected = {
            "mean": mean,
            "variance": weights @ (value(nodes) - mean) ** 2,
            "dissipation": 2 * diffusivity * weights @ slope(nodes) ** 2,
        }
        if pairs[s] != ("no_flux", "no_flux"):
            expected |= {"gradient_lower": slope(0), "gradient_upper": slope(length)}
        for column, figure in expected.items():
            assert last(whorl, f"{s}_{column}") == pytest.approx(figure, abs=1e-11), pairs[s]


def test_a_reaction_sees_the_whole_value_and_the_wall_gradient_is_of_second_order(whorl):
    """A fin that loses heat along its length, from a hot root to an insulated tip."""
    fin = {"diffusivity": 1, "reaction": "-4*T"}
    errors = []
    for points in (24, 48, 96):
        found = conduct(whorl, [points], fin, {"x": [1, "no_flux"]}, {"end": 5}, initial="1")
        exact = np.cosh(2 * (1 - centres(points))) / np.cosh(2)
        errors.append([abs(found - exact).max(), last(whorl, "T_gradient_lower") + 2 * np.tanh(2)])
    assert orders(errors).min() > 1.8
    assert np.abs(errors[-1] / np.array([1, 2 * np.tanh(2)])).max() < 3e-4


def hot_sided_plate(x, y):
    n = np.arange(1, 400, 2)[:, None, None] * pi
    decay = (np.exp(-n * x) - np.exp(-n * (2 - x))) / (1 - np.exp(-2 * n))
    return (4 / n * np.sin(n * y) * decay).sum(0)


@pytest.mark.parametrize("diffusivity", [1, "1 + 0*x*y"], ids=["uniform", "medium"])
def test_a_plate_with_one_hot_side_converges_at_second_order(whorl, diffusivity):
    errors = []
    time = {"end": 3} if diffusivity == 1 else {"scheme": "implicit", "dt": 100, "steps": 4}
    for points in (32, 64):
        walls = {"x": [1, 0], "y": 0}
        found = conduct(whorl, [points] * 2, {"diffusivity": diffusivity}, walls, time)
        x = centres(points)
        errors.append(abs(found - hot_sided_plate(x, x[:, None]))[:, x > 0.25].max())
        assert last(whorl, "T_mean") == pytest.approx(0.25, abs=1e-8)
        assert last(whorl, "T_variance") == pytest.approx(found.var(), abs=1e-12)
    assert orders(errors) > 1.8
    assert errors[-1] < 2e-4


def test_heat_that_enters_beside_cold_walls_is_all_dissipated(whorl):
    """In the steady state, <|grad T|^2> is the flux times the temperature of the heated wall."""
    walls = {"x": 0, "y": [{"gradient": -1}, "no_flux"]}
    conduct(whorl, [48, 48], {"diffusivity": 1}, walls, {"end": 3})
    n = np.arange(1, 2000, 2) * pi
    exact = 2 * np.sum(8 / n**3 / np.tanh(n))
    assert last(whorl, "T_dissipation") == pytest.approx(exact, rel=2e-3)
    assert last(whorl, "T_mean") == pytest.approx(1 / 12, rel=2e-3)
    assert last(whorl, "T_gradient_lower") == -1


LONG_STEPS = {"scheme": "implicit", "dt": 1000, "steps": 4}


@pytest.mark.parametrize("time", [LONG_STEPS, {"end": 8}], ids=["implicit", "explicit"])
def test_a_layered_wall_is_exact(whorl, time):
    layers = {"diffusivity": "x < 0.25 ? 2 : x < 0.625 ? 0.5 : 1"}
    resistance = np.interp(centres(8), [0, 0.25, 0.625, 1], [0, 0.125, 0.875, 1.25])
    found = conduct(whorl, [8], layers, {"x": [3, 1]}, time)
    assert found == pytest.approx(3 - 2 * resistance / 1.25, abs=1e-5)
    assert last(whorl, "T_effective_diffusivity") == pytest.approx(1 / 1.25, rel=1e-5)
    assert last(whorl, "T_dissipation") == pytest.approx(2 * 4 / 1.25, rel=1e-5)
    found = conduct(whorl, [8], layers, {"x": [3, {"gradient": -1}]}, time)
    assert found == pytest.approx(3 - resistance, abs=1e-4)


def test_a_porous_block_between_two_values_is_its_mirrored_periodic_box(whorl):
    rock = gaussian_medium([10, 8, 12], 1, 0.7)
    np.save(whorl.folder / "rock.npy", rock)
    np.save(whorl.folder / "mirrored.npy", np.pad(rock, [(0, 0), (0, 8), (0, 12)], "symmetric"))
    time = {"dt": 0.01, "steps": 3, "tolerance": 1e-12}
    block = (
        {"points": [12, 8, 10], "basis": [WALLS, WALLS, PERIODIC]},
        {"scalars": {"T": {"diffusivity": {"file": "rock.npy"}}}},
        {"T": {"x": [1, 0]}},
        {"T": "1 - x"},
        time,
    )
    found = run(whorl, *block)["T"]
    assert (run(whorl, *block, out="ranks", ranks=3)["T"] == found).all()
    scalar = {"diffusivity": {"file": "mirrored.npy"}, "mean_gradient": [-1, 0, 0]}
    grid = {"points": [24, 16, 10], "length": [2, 2, 1], "basis": PERIODIC}
    mirrored = run(whorl, grid, {"scalars": {"T": scalar}}, {}, {}, time, out="mirror")["T"]
    assert abs(found - (1 - centres(12)) - mirrored[:, :8, :12]).max() < 1e-10
    column = "T_effective_diffusivity"
    assert last(whorl, column) == pytest.approx(last(whorl, column, "mirror"), rel=1e-10)


def test_a_smooth_medium_converges_with_values_and_with_gradients(whorl):
    """The steady flux through exp(x) is uniform, so that T is linear in exp(-x)."""
    walls = {
        "values": [1, 1 / np.e],
        "mixed": [{"gradient": -1}, 1 / np.e],
        "gradients": [{"gradient": -1}, {"gradient": -1 / np.e}],
    }
    errors = []
    for points in (16, 32):
        fields = run(
            whorl,
            {"points": [points]},
            {"scalars": {name: {"diffusivity": "exp(x)"} for name in walls}},
            {name: {"x": pair} for name, pair in walls.items()},
            dict.fromkeys(walls, "1 - exp(-1)"),
            {"scheme": "implicit", "end": 10},
        )
        errors.append([abs(fields[name] - np.exp(-centres(points))).max() for name in walls])
        for name in walls:
            assert last(whorl, f"{name}_dissipation") == pytest.approx(2 - 2 / np.e, rel=5e-3)
    assert orders(errors).min() > 1.8
    assert max(errors[-1]) < 5e-4


@pytest.mark.parametrize(
    ("dimensions", "extra"), [(2, {}), (3, {"les": {"kind": "smagorinsky"}})], ids=["2D", "3D"]
)
def test_scalars_in_a_flow_are_those_of_the_mirrored_box(whorl, dimensions, extra):
    """The walls across y hold T at two values. In 3D there are insulated walls across x too."""

    def up(size):
        return [0, size, 0][:dimensions]

    side = "cos(pi*x)*(1 + sin(2*pi*z))" if dimensions == 3 else "sin(2*pi*x + 1)"
    waves = f"0.3*sin(pi*y)*{side} + 0.1*sin(2*pi*y)*cos(2*pi*x)"
    dye = {"diffusivity": 0.05, "reaction": "dye*(1 - dye)"}
    initial = {"dye": f"0.5 + 0.2*cos(pi*y)*{side}", "T": waves}
    heat = {"diffusivity": 0.1, "buoyancy": up(-30)}
    walled = [dimensions == 3, True, False][:dimensions]
    time = {"dt": 0.005, "steps": 12}
    deck = (
        {"points": [12] * dimensions, "basis": [WALLS if w else PERIODIC for w in walled]},
        {"viscosity": 0.1, "scalars": {"T": heat, "dye": dye}, **extra},
        {"T": {"y": [3, 1]}},
        {**initial, "T": f"3 - 2*y + {waves}"},
        time,
    )
    found = run(whorl, *deck, ranks=3)
    grid = {
        "points": [12 * (1 + w) for w in walled],
        "length": [1 + w for w in walled],
        "origin": [w / 24 for w in walled],
        "basis": PERIODIC,
    }
    physics = {**deck[1], "scalars": {"T": {**heat, "mean_gradient": up(-2)}, "dye": dye}}
    mirrored = run(whorl, grid, physics, {}, initial, time, out="mirror")
    found["T"] -= (3 - 2 * centres(12))[:, None]
    for name, values in found.items():
        assert abs(values).max() > 0.01
        assert abs(values - mirrored[name][(slice(12),) * dimensions]).max() < 1e-12, name
    for name in ("T_flux_y", "buoyancy_work", "potential_energy", "budget_residual", "dye_mean"):
        assert last(whorl, name) == pytest.approx(last(whorl, name, "mirror"), abs=1e-12), name
    with_lift = last(whorl, "T_dissipation", "mirror") + 2 * 0.1 * 4
    assert last(whorl, "T_dissipation") == pytest.approx(with_lift, abs=1e-12)
    flux_x = (found["velocity"][..., 0] * (found["T"] + (1 - 2 * centres(12))[:, None])).mean()
    assert last(whorl, "T_flux_x") == pytest.approx(flux_x, rel=0.02, abs=1e-12)


ONSET = 27 * pi**4 / 4


def convect(whorl, points, rayleigh, prandtl, size, end, walls=(1, 0), *settings):
    heat = {"diffusivity": 1, "buoyancy": [0, prandtl * rayleigh]}
    run(
        whorl,
        {"points": points, "length": [8**0.5, 1], "basis": [PERIODIC, WALLS]},
        {"viscosity": prandtl, "scalars": {"T": heat}},
        {"T": {"y": list(walls)}},
        {"T": f"1 - y + {size}*sin(pi*y)^3*cos(pi*x/sqrt(2))"},
        {"end": end},
        *settings,
    )


def growth_rate(whorl):
    energy, time = whorl.column("energy"), whorl.column("time")
    return np.log(energy[-1] / energy[-3]) / (time[-1] - time[-3]) / 2


def test_the_onset_of_convection(whorl):
    rates = []
    for rayleigh in (656, 659):
        convect(whorl, [8, 12], rayleigh, 1, 1e-6, 1)
        rates.append(growth_rate(whorl))
    assert 656 - 3 * rates[0] / (rates[1] - rates[0]) == pytest.approx(657.511364, rel=1e-5)


@pytest.mark.parametrize(("multiple", "nusselt"), [(2, 2.142362), (10, 4.243532)])
def test_the_nusselt_numbers_of_veronis(whorl, multiple, nusselt):
    convect(whorl, [48, 24], multiple * ONSET, 6.8, 0.3, 1.2)
    assert 1 + last(whorl, "T_flux_y") == pytest.approx(nusselt, rel=1e-4)
    assert last(whorl, "T_dissipation") / 2 == pytest.approx(nusselt, rel=1e-4)
    for wall in ("lower", "upper"):
        assert -last(whorl, f"T_gradient_{wall}") == pytest.approx(nusselt, rel=1e-3)


def chebyshev_growth_rate(rayleigh, fixed, n=24):
    """Of free-slip convection at Pr 1, by collocation. `fixed` says which walls hold a value."""
    y = np.cos(pi * np.arange(n) / (n - 1))[::-1]
    basis = np.polynomial.chebyshev.chebvander(y, n - 1)
    d = 2 * basis[:, :-1] @ np.polynomial.chebyshev.chebder(np.eye(n)) @ np.linalg.inv(basis)
    one, zero, k2 = np.eye(n), np.zeros((n, n)), pi**2 / 2
    lap = d @ d - k2 * one
    # The unknowns are w, its Laplacian, and the temperature.
    a = np.block([[lap, -one, zero], [zero, lap, -k2 * rayleigh * one], [one, zero, lap]])
    b = linalg.block_diag(zero, one, one)
    for row, is_fixed in zip((0, n - 1), fixed, strict=True):
        for block in range(3):
            at = block * n + row
            a[at] = b[at] = 0
            a[at, block * n : (block + 1) * n] = (one if block < 2 or is_fixed else d)[row]
    rates = linalg.eigvals(a, b)
    return rates[abs(rates) < 1e3].real.max()


@pytest.mark.parametrize("walls", [({"gradient": -1},) * 2, ({"gradient": -1}, 0)])
def test_convection_from_a_wall_with_a_given_flux_converges_at_second_order(whorl, walls):
    exact = chebyshev_growth_rate(700, [wall == 0 for wall in walls])
    errors = []
    for points in (16, 32):
        convect(whorl, [8, points], 700, 1, 1e-8, 0.7, walls, "time.dt=0.005")
        errors.append(growth_rate(whorl) - exact)
        residual = last(whorl, "budget_residual") / last(whorl, "buoyancy_work")
        assert abs(residual) < 1e-4
    assert orders(errors) > 1.8
    assert abs(errors[-1]) < 3e-3 * exact


def side_heated_cavity(n, rayleigh, end):
    """The energy and the upward heat flux, by finite differences in the vorticity at Pr 1."""
    x = np.linspace(0, 1, n + 1)
    weights = np.r_[0.5, np.ones(n - 1), 0.5] / n
    decay = (2 * n * np.sin(pi * x[1:-1] / 2)) ** 2

    def slopes(f, parities):
        """The first and the second derivatives, with mirror images beyond the walls."""
        found = []
        for axis, parity in zip((1, 0), parities, strict=True):
            g = np.moveaxis(f, axis, 0)
            g = np.concatenate([parity * g[1:2], g, parity * g[-2:-1]])
            pair = (g[2:] - g[:-2]) * n / 2, (g[2:] - 2 * g[1:-1] + g[:-2]) * n * n
            found.append([np.moveaxis(one, 0, axis) for one in pair])
        return found[0][0], found[1][0], found[0][1] + found[1][1]

    def velocity(vorticity):
        modes = fft.dstn(vorticity[1:-1, 1:-1], 1) / (decay + decay[:, None])
        along_x, along_y, _ = slopes(np.pad(fft.idstn(modes, 1), 1), (-1, -1))
        return along_y, -along_x

    def rates(state):
        u, v = velocity(state[0])
        wx, wy, w_lap = slopes(state[0], (-1, -1))
        tx, ty, t_lap = slopes(state[1], (-1, 1))
        spin = w_lap - u * wx - v * wy + rayleigh * (tx - 1)
        return np.array([np.pad(spin[1:-1, 1:-1], 1), t_lap - u * (tx - 1) - v * ty])

    state = np.zeros((2, n + 1, n + 1))
    steps = round(5 * end * n * n)
    for _ in range(steps):
        state += end / steps * rates(state + end / steps / 2 * rates(state))
    u, v = velocity(state[0])
    return np.array([weights @ f @ weights for f in ((u * u + v * v) / 2, v * (state[1] - x))])


def test_a_cavity_that_is_heated_from_the_side(whorl):
    exact = (4 * side_heated_cavity(40, 3000, 0.05) - side_heated_cavity(20, 3000, 0.05)) / 3
    errors = []
    for points in (16, 32):
        physics = {"viscosity": 1, "scalars": {"T": {"diffusivity": 1, "buoyancy": [0, 3000]}}}
        walls, time = {"T": {"x": [1, 0]}}, {"end": 0.05, "dt": 5e-4}
        run(whorl, {"points": [points] * 2}, physics, walls, {"T": "1 - x"}, time)
        errors.append(np.array([last(whorl, "energy"), last(whorl, "T_flux_y")]) / exact - 1)
        assert last(whorl, "buoyancy_work") == pytest.approx(3000 * last(whorl, "T_flux_y"))
    assert orders(errors).min() > 1.7
    assert np.abs(errors[-1]).max() < 3e-3


def test_eddies_carry_no_heat_through_a_wall_with_a_given_gradient(whorl):
    heat = {"diffusivity": 0.02, "buoyancy": [0, 1]}
    run(
        whorl,
        {"points": [16, 16], "basis": [PERIODIC, WALLS]},
        {"viscosity": 0.01, "scalars": {"T": heat}, "les": {"kind": "smagorinsky"}},
        {"T": {"y": [{"gradient": -2}, "no_flux"]}},
        {"T": "(1 - y)^2", "velocity": ["sin(2*pi*x)*cos(pi*y)", "-2*cos(2*pi*x)*sin(pi*y)"]},
        {"end": 0.2},
    )
    mean = whorl.column("T_mean")
    assert mean[-1] - mean[0] == pytest.approx(0.02 * 2 * 0.2, rel=1e-10)


def test_the_values_at_the_walls_belong_to_the_bounds(whorl):
    """A cold block whose wall is suddenly hot leaves its initial range, and raises no alarm."""
    found = conduct(whorl, [32], {"diffusivity": "1 + 0*x"}, {"x": [1, "no_flux"]}, {"end": 0.01})
    assert found == pytest.approx(special.erfc(centres(32) / 0.2), abs=5e-3)
    assert whorl.summary()["resolved"] == {"T": True}


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("physics.scalars.T.mean_gradient=[1, 0]", "under 'boundaries.T'"),
        ("grid.dealias=two_thirds", "leave 'grid.dealias' out"),
        ("physics.terms.T=dx(T)", "it differentiates T"),
        ("physics={model: navier_stokes, viscosity: 1, scalars: {T: {diffusivity: 1}}}", "no_flux"),
    ],
)
def test_what_cannot_be_solved_is_refused(whorl, setting, complaint):
    assert (
        complaint in whorl.run(setting, deck=whorl.inputs / "heat_in_a_block.yaml", code=2).stderr
    )


def test_the_heat_through_a_wall_of_a_graded_medium_is_exact(whorl):
    conduct(
        whorl, [32], {"diffusivity": "0.05 + x"}, {"x": [{"gradient": -1}, "no_flux"]}, {"end": 0.1}
    )
    first, *_, final = whorl.column("T_mean")
    assert final - first == pytest.approx(0.05 * 0.1, 1e-9)


def test_single_precision_does_not_round_away_the_heat_through_a_wall(whorl):
    whorl.run(
        "grid={points: [32], length: 1, basis: sine_cosine}",
        "physics={model: diffusion, scalars: {T: {diffusivity: 1 + x}}}",
        "boundaries.T.x=[{gradient: -0.1}, no_flux]",
        "initial={T: 300}",
        "time={end: 0.1}",
        "compute={precision: single, threads: 1}",
    )
    first, *_, final = whorl.column("T_mean")
    assert final - first == pytest.approx(0.01, 1e-6)
    assert "uses double precision" in whorl.summary()["warnings"][0]


def test_probes_hold_near_the_cold_walls_of_a_plate_with_one_hot_side(whorl):
    heights = [0, 0.002, 0.01, 0.05]
    at = ", ".join(f"p{i}: [0.2, {y}]" for i, y in enumerate(heights))
    probes = f"output.probes={{at: {{{at}}}}}"
    conduct(whorl, [48, 48], {"diffusivity": 1}, {"x": [1, 0], "y": 0}, {"end": 2}, probes)
    found = np.loadtxt(whorl.out / "probes.csv", delimiter=",", skiprows=1)[-1, -len(heights) :]
    k = pi * np.arange(1, 100, 2)
    exact = np.sin(np.outer(heights, k)) @ (4 / k * np.sinh(0.8 * k) / np.sinh(k))
    assert found == pytest.approx(exact, abs=2e-3)


def test_the_level_of_a_buoyant_scalar_does_not_shorten_the_steps(whorl):
    physics = {"viscosity": 1, "scalars": {"T": {"diffusivity": 1, "buoyancy": [0, 5000]}}}
    steps = []
    for level in (0, 300):
        initial = {"T": f"{level} + cos(pi*y) + 0.1*cos(pi*x)"}
        run(whorl, {"points": [24, 24]}, physics, {}, initial, {"end": 0.02})
        steps.append(whorl.summary()["step"])
    assert steps[1] <= 1.1 * steps[0]
