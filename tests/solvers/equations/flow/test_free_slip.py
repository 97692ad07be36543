"""Flows between free-slip walls, against the periodic box that holds their mirror images."""

import numpy as np
import pytest
import yaml

POINTS = {"x": 12, "y": 10, "z": 8}
SIDES = {"x": 1.5, "y": 1.0, "z": 1.25}


def smooth_vector(axes, walls, seed):
    """Formulas for a field with a divergence, whose normal components are odd about the walls."""
    random = np.random.default_rng(seed)

    def wave(axis, is_normal):
        m = random.integers(1, 3)
        if axis in walls:
            return f"{'sin' if is_normal else 'cos'}({m}*pi*{axis}/{SIDES[axis]})"
        return f"cos({2 * m}*pi*{axis}/{SIDES[axis]} + {random.uniform(0, 6)})"

    def term(component):
        chosen = [axis for axis in axes if axis == component or random.uniform() < 0.7]
        return "*".join([f"{random.uniform(0.3, 1)}", *(wave(a, a == component) for a in chosen)])

    return [" + ".join(term(component) for _ in range(3)) for component in axes]


def grids(axes, walls):
    """The grid with walls, and the doubled one, whose first points are the same."""
    factors = [2 if axis in walls else 1 for axis in axes]
    points, sides = [POINTS[a] for a in axes], [SIDES[a] for a in axes]
    basis = ["sine_cosine" if axis in walls else "fourier" for axis in axes]
    doubled = {
        "points": [f * n for f, n in zip(factors, points, strict=True)],
        "length": [f * side for f, side in zip(factors, sides, strict=True)],
        "origin": [SIDES[a] / POINTS[a] / 2 if a in walls else 0 for a in axes],
    }
    return {"points": points, "length": sides, "basis": basis}, doubled


def assert_equals_mirrored_box(whorl, axes, walls, deck, fields, ranks=1, dealias="auto", sets=()):
    deck = {"time": {"dt": 0.004, "steps": 18}, "compute": {"threads": 1}, **deck}
    deck["output"] = {"snapshots": {"every_steps": 18, "fields": fields, "precision": "double"}}
    for name, grid in zip(("walls", "doubled"), grids(axes, walls), strict=True):
        whorl.deck.write_text(yaml.safe_dump({"grid": {**grid, "dealias": dealias}, **deck}))
        is_walled = name == "walls"
        whorl.run(*(sets if is_walled else ()), out=name, ranks=ranks if is_walled else 1)
    found, doubled = (whorl.arrays("snapshots", out=name) for name in ("walls", "doubled"))
    half = tuple(slice(POINTS[axis]) for axis in reversed(axes))
    for field in fields:
        size = np.abs(doubled[field]).max()
        assert size > 1e-3
        assert np.abs(found[field] - doubled[field][half]).max() < 1e-12 * size, field


def assert_same_columns(whorl, *names):
    for name in names:
        assert whorl.column(name, "walls") == pytest.approx(whorl.column(name, "doubled"), 1e-11)


def flow(axes, walls, **physics):
    return {
        "physics": {"model": "navier_stokes", "viscosity": 0.02, **physics},
        "initial": {"velocity": smooth_vector(axes, walls, 1)},
    }


@pytest.mark.parametrize(
    ("axes", "walls", "ranks"),
    [
        *[("xy", walls, 1) for walls in ("x", "y")],
        *[("xyz", walls, 1) for walls in ("y", "z", "xy", "yz")],
        ("xy", "xy", 2),
        ("xyz", "x", 3),
        ("xyz", "xz", 2),
        ("xyz", "xyz", 4),
    ],
)
def test_a_forced_magnetic_flow(whorl, axes, walls, ranks):
    mean_field = [0 if axis in walls else 0.5 for axis in axes]
    magnetic = {"diffusivity": 0.03, "mean_field": mean_field}
    deck = flow(axes, walls, magnetic=magnetic, forcing=smooth_vector(axes, walls, 2), drag=0.1)
    deck["initial"]["magnetic"] = smooth_vector(axes, walls, 3)
    fields = ["velocity", "magnetic", "pressure", "vorticity", "q_criterion", "current"]
    pencils = ["compute.process_grid=[2, 2]"] if ranks == 4 else []
    assert_equals_mirrored_box(whorl, axes, walls, deck, fields, ranks, sets=pencils)
    assert_same_columns(whorl, "energy", "enstrophy", "injection", "cross_helicity", "cfl")


@pytest.mark.parametrize(
    ("walls", "physics", "dealias"),
    [
        ("z", {"rotation": [0, 0, 3], "mean_velocity": [1, 0.5, 0]}, "auto"),
        ("xz", {"les": {"kind": "dynamic"}}, "auto"),
        ("xyz", {"forcing": {"kind": "constant_energy", "band": [3, 7]}}, "auto"),
        ("xy", {"forcing": {"kind": "constant_power", "band": [3, 7]}}, "none"),
    ],
)
def test_further_terms(whorl, walls, physics, dealias):
    deck = flow("xyz", walls, **physics)
    assert_equals_mirrored_box(whorl, "xyz", walls, deck, ["velocity", "pressure"], 1, dealias)
    assert_same_columns(whorl, "energy", "injection")


@pytest.mark.parametrize(
    ("axes", "walls", "physics", "initial"),
    [
        ("x", "x", {"model": "burgers", "viscosity": 0.1}, {"u": "sin(pi*x/1.5)"}),
        ("x", "x", {"model": "kuramoto_sivashinsky"}, {"u": "9*sin(pi*x/1.5)"}),
        (
            "xy",
            "xy",
            {"model": "cahn_hilliard", "interface_width": 0.2},
            {"c": "0.2 + 0.5*cos(pi*x/1.5)*cos(pi*y)"},
        ),
    ],
)
def test_the_other_models(whorl, axes, walls, physics, initial):
    deck = {"physics": physics, "initial": initial}
    assert_equals_mirrored_box(whorl, axes, walls, deck, list(initial), ranks=2)
    assert_same_columns(whorl, "energy" if "u" in initial else "free_energy")


@pytest.mark.parametrize("basis", ["sine_cosine", "[sine_cosine, fourier, fourier]"])
def test_taylor_green_has_the_published_energy(whorl, basis):
    """The figures are those of spectralDNS's tests (Mortensen and Langtangen 2016)."""
    length = "pi" if basis == "sine_cosine" else "[pi, 2*pi, 2*pi]"
    whorl.run(
        f"grid={{points: [12, 24, 24], length: {length}, basis: {basis}}}",
        "physics.viscosity=0.000625",
        "initial.velocity={kind: taylor_green}",
    )
    assert whorl.column("energy")[-1] == pytest.approx(0.124953117517, abs=1e-11)
    assert whorl.column("enstrophy")[-1] == pytest.approx(0.375249930801, abs=1e-9)


def test_waves_without_the_symmetry_are_sampled(whorl):
    """The force sin(y) drives the profile whose cosine series is known."""
    whorl.run(
        "grid={points: [4, 128], length: [1, pi], basis: [fourier, sine_cosine]}",
        "physics={model: navier_stokes, viscosity: 1, drag: 1, forcing: {kind: kolmogorov}}",
        "initial={}",
        "time={end: 30}",
        "output.snapshots={fields: [velocity], precision: double}",
    )
    found = whorl.arrays("snapshots")
    y = found["y"]
    exact = np.sin(y) / 2 + np.cosh(y - np.pi / 2) / (2 * np.sinh(np.pi / 2))
    assert found["velocity"][:, 0, 0] == pytest.approx(exact, abs=1e-4)


def test_rotation_across_the_walls_gives_the_inertial_wave(whorl):
    """Rotation about x mixes sines with cosines. The frequency is 2 Omega k / |k|."""
    k, m, size = 2 * np.pi, np.pi, 1e-6
    frequency = 2 * k / np.hypot(k, m)
    whorl.run(
        "grid={points: [8, 1, 64], length: 1, basis: [fourier, fourier, sine_cosine]}",
        "physics={model: navier_stokes, viscosity: 0, rotation: [1, 0, 0]}",
        f"initial.velocity=[-{size / 2}*sin(2*pi*x)*cos(pi*z), 0, {size}*cos(2*pi*x)*sin(pi*z)]",
        "time={end: 2}",
        "output.snapshots={fields: [velocity], precision: double}",
    )
    found = whorl.arrays("snapshots")
    shape = np.outer(np.sin(m * found["z"]), np.cos(k * found["x"]))
    velocity = found["velocity"][:, 0] / size
    assert velocity[..., 2] == pytest.approx(shape * np.cos(2 * frequency), abs=1e-3)
    assert velocity[..., 1] == pytest.approx(
        2 / frequency * shape * np.sin(2 * frequency), abs=2e-2
    )


@pytest.mark.parametrize("walls", ["z", "x", "xy", "xyz"])
def test_random_fields_and_forces_fit_the_walls(whorl, walls):
    grid = {**grids("xyz", walls)[0], "points": [20, 18, 16]}
    deck = {
        "grid": grid,
        "physics": {
            "model": "navier_stokes",
            "viscosity": 0.02,
            "forcing": {"kind": "ornstein_uhlenbeck", "power": 1},
            "scalars": {"s": {"diffusivity": 0.02}},
        },
        "boundaries": {"s": {walls[0]: [0, "no_flux"]}},
        "initial": {"velocity": {"kind": "random", "peak": 6}, "s": {"noise": 0.5}},
        "time": {"steps": 3},
        "output": {
            "snapshots": {"every_steps": 3, "fields": ["velocity", "s"], "precision": "double"}
        },
    }
    whorl.deck.write_text(yaml.safe_dump(deck))
    whorl.run()
    first, last = whorl.arrays("snapshots", 0), whorl.arrays("snapshots")
    assert np.mean(first["velocity"] ** 2) * 3 / 2 == pytest.approx(0.5, 1e-6)
    assert np.mean(first["s"] ** 2) == pytest.approx(0.25, 1e-12)
    # The sums over the modes would also count any part that the points do not show.
    assert np.mean(last["velocity"] ** 2) * 3 / 2 == pytest.approx(
        whorl.column("energy")[-1], 1e-12
    )
    assert max(whorl.column("divergence")) < 1e-13


def test_a_vorticity_gives_its_flow(whorl):
    whorl.run(
        "grid={points: [8, 8], length: pi, basis: sine_cosine}",
        'initial={vorticity: "2*sin(x)*sin(y)"}',
        "output.snapshots={every_steps: 10, fields: [velocity], precision: double}",
    )
    found = whorl.arrays("snapshots", 0)
    exact = np.outer(np.cos(found["y"]), np.sin(found["x"]))
    assert found["velocity"][..., 0] == pytest.approx(exact, abs=1e-14)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("boundaries.velocity.y=no_slip", "physics.solid"),
        ("boundaries.velocity.y=[free_slip, {velocity: [1, 0, 0]}]", "asks for no slip"),
        ("boundaries.velocity.x=free_slip", "[sine_cosine, sine_cosine, fourier]"),
        ("physics.mean_velocity=[1, 1, 0]", "must be zero along y"),
        ("physics.magnetic={diffusivity: 1, mean_field: [0, 1, 0]}", "perfect conductor"),
        ("grid.dealias=spherical", "needs a periodic box"),
    ],
)
def test_what_the_walls_cannot_do_is_refused(whorl, setting, message):
    done = whorl.run("grid.basis=[fourier, sine_cosine, fourier]", setting, code=2)
    assert message in done.stderr
    assert not whorl.out.exists()
