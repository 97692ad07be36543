"""Checkpoints and input files between walls, against direct sums and exact fields."""

import json
import re

import h5py
import numpy as np
import pytest
from workspace import ROOT

NAMES = ("a", "b", "c", "d")
# Between them, the four scalars have each pair of conditions along the leading axis.
PAIRS = ([{"gradient": 1}, {"gradient": -2}], [1, 3], [{"gradient": 2}, -1], [2, {"gradient": 1}])


def write_deck(whorl, points, walls, **blocks):
    """`walls` names the axes that have them, such as "xz". The box is 2 long on every side."""
    axes = "xyz"[: len(points)]
    deck = {
        "grid": {
            "points": points,
            "length": 2,
            "origin": -1,
            "basis": ["sine_cosine" if axis in walls else "fourier" for axis in axes],
        },
        "physics": {"model": "diffusion", "scalars": {name: {"diffusivity": 1} for name in NAMES}},
        "boundaries": {name: {walls[-1]: pair} for name, pair in zip(NAMES, PAIRS)},
        "initial": {"from": "start.h5"},
        "time": {"dt": 0.01, "steps": 0},
        "output": {"snapshots": True, "statistics": False},
        "compute": {"threads": 1},
    }
    whorl.deck.write_text(json.dumps(deck | blocks))


def write_file(whorl, name="start.h5", **datasets):
    with h5py.File(whorl.folder / name, "w") as file:
        file.update(datasets)


def centres(n):
    return (np.arange(n) + 0.5) * 2 / n


def is_value(condition):
    return not isinstance(condition, dict)


def lift(pair, s):
    """The polynomial of lowest degree that meets the conditions, at distances s from the wall."""
    rows = [[1, at, at**2] if is_value(c) else [0, 1, 2 * at] for c, at in zip(pair, (0, 2))]
    numbers = [c if is_value(c) else c["gradient"] for c in pair]
    rows.append([0, 0, 1] if any(map(is_value, pair)) else [1, 0, 0])
    return np.polynomial.polynomial.polyval(s, np.linalg.solve(rows, [*numbers, 0]))


def series(pair, s, count):
    """The first functions that meet the conditions with zeros, as [point][function]."""
    lower, upper = map(is_value, pair)
    waves = np.arange(count) + (lower + upper) / 2
    return (np.sin if lower else np.cos)(np.pi / 2 * np.outer(s, waves))


def interpolated(values, points, walls, pair):
    """Fits each axis's functions to the values, and sums those that both grids have."""
    values = values.T
    for axis, new in enumerate(points):
        values = np.moveaxis(values, axis, -1)
        old = values.shape[-1]
        if "xyz"[axis] in walls:
            own = pair if "xyz"[axis] == walls[-1] else [{"gradient": 0}] * 2
            shared = min(old, new)
            fit = np.linalg.inv(series(own, centres(old), old))[:shared]
            values = (values - lift(own, centres(old))) @ (
                series(own, centres(new), shared) @ fit
            ).T
            values = values + lift(own, centres(new))
        else:
            most = min(old // 2, new // 2 if new == old else (new - 1) // 2)
            m = np.arange(-most, most + 1)
            apart = 2 * np.pi * np.subtract.outer(np.arange(new) / new, np.arange(old) / old)
            weight = np.where(2 * abs(m) == old, 0.5, 1) / old
            values = values @ (np.cos(apart[..., None] * m) @ weight).T
        values = np.moveaxis(values, -1, axis)
    return values.T


def read_as_documented(*arguments):
    page = (ROOT / "docs/reference/files.md").read_text()
    (code,) = (block for block in re.findall(r"```python\n(.*?)```", page, re.S) if "idst" in block)
    names = {}
    exec(code, names)
    return names["read_field"](*arguments)


@pytest.mark.parametrize(
    ("old", "new", "walls", "ranks"),
    [
        ([12], [19], "x", 1),
        ([8, 40], [14, 6], "y", 1),
        ([40, 6], [9, 10], "x", 3),
        ([6, 4, 8], [8, 7, 10], "x", 1),
        ([6, 8, 4], [5, 12, 6], "xy", 1),
        ([6, 8, 5], [8, 6, 5], "xyz", 1),
    ],
)
def test_noise_is_refined_and_coarsened_from_any_kind_of_file(whorl, old, new, walls, ranks):
    noise = dict(zip(NAMES, np.random.default_rng(1).normal(size=[4, *old[::-1]])))
    write_file(whorl, **noise)
    write_deck(whorl, old, walls)
    whorl.run(out="parent")
    checkpoint = whorl.folder / "parent/checkpoints/00000000.h5"
    for name in NAMES:
        assert read_as_documented(checkpoint, name) == pytest.approx(noise[name], abs=1e-13)
    for out, source in enumerate([checkpoint, "parent/snapshots/00000000.h5"]):
        whorl.run(f"grid.points={new}", f"initial.from={source}", out=str(out), ranks=ranks)
        found = whorl.arrays("snapshots", out=str(out))
        for name, pair in zip(NAMES, PAIRS):
            expected = interpolated(noise[name], new, walls, pair)
            assert found[name] == pytest.approx(expected, abs=1e-12)


def test_the_whole_value_carries_over_to_other_conditions(whorl):
    noise = dict(zip(NAMES, np.random.default_rng(2).normal(size=[4, 6, 10])))
    write_file(whorl, **noise)
    write_deck(whorl, [10, 6], "x")
    whorl.run(out="parent")
    others = {"a": {"x": 5}, "b": {"x": [7, 3]}, "c": {"x": "no_flux"}, "d": {"x": PAIRS[2]}}
    changes = (f"boundaries={json.dumps(others)}", "initial.from=parent")
    for out, points, ranks in [("same", [10, 6], 1), ("fine", [36, 8], 3)]:
        whorl.run(*changes, f"grid.points={points}", out=out, ranks=ranks)
        found = whorl.arrays("snapshots", out=out)
        for name, pair in zip(NAMES, PAIRS):
            expected = interpolated(noise[name], points, "x", pair)
            assert found[name] == pytest.approx(expected, abs=1e-12)
    # A stretched field keeps its values, although its gradients at the walls change.
    whorl.run("initial={from: parent, allow_stretch: true}", "grid.length=3")
    for name in NAMES:
        assert whorl.arrays("snapshots")[name] == pytest.approx(noise[name], abs=1e-12)


@pytest.mark.parametrize(("order", "ranks"), [("zyx", 1), ("xzy", 3)])
def test_points_on_the_walls_are_interpolated_exactly(whorl, order, ranks):
    def fields(x, y, z):
        return {
            name: lift(pair, z)[:, None, None]
            + np.einsum(
                "z,y,x->zyx", series(pair, z, 6).sum(1), np.cos(2 * np.pi * y), np.sin(np.pi * x)
            )
            for name, pair in zip(NAMES, PAIRS)
        }

    x, y, z = np.arange(6) / 3, np.linspace(0, 2, 38), np.linspace(2, 0, 9)
    stored = {name: np.einsum(f"zyx->{order}", f) for name, f in fields(x, y, z).items()}
    write_file(whorl, x=x - 1, y=y - 1, z=z - 1, **stored)
    initial = {name: {"file": "start.h5", "axes": order} for name in NAMES}
    write_deck(whorl, [8, 10, 12], "yz", initial=initial)
    assert "with points on the walls along y, z" in whorl.run(ranks=ranks).stdout
    for name, exact in fields(np.arange(8) / 4, centres(10), centres(12)).items():
        assert whorl.arrays("snapshots")[name] == pytest.approx(exact, abs=1e-12)


def test_a_single_point_between_walls_is_a_uniform_field(whorl):
    write_file(whorl, **dict.fromkeys(NAMES, np.arange(4.0)[None, :]))
    write_deck(whorl, [4, 6], "y")
    whorl.run()
    for name in NAMES:
        assert whorl.arrays("snapshots")[name] == pytest.approx(
            np.tile(range(4), (6, 1)), abs=1e-13
        )


FLOW = {"physics": {"model": "navier_stokes", "viscosity": 0.01}, "boundaries": {}}


def cell(x, y):
    """The components of a flow that slips along all four walls, and its vorticity."""
    x, y = np.pi * x[None, :], np.pi / 2 * y[:, None]
    return np.sin(x) * np.cos(y), -2 * np.cos(x) * np.sin(y), 2.5 * np.pi * np.sin(x) * np.sin(y)


def test_a_staggered_velocity_and_a_vorticity_give_the_same_flow(whorl):
    faces, middles = np.linspace(0, 2, 11), centres(10)
    with h5py.File(whorl.folder / "start.h5", "w") as file:
        for c, (name, x, y) in enumerate(
            [("u", faces, middles), ("v", middles, faces), ("w", faces, faces)]
        ):
            file.update({f"{name}/{name}": cell(x, y)[c], f"{name}/x": x - 1, f"{name}/y": y - 1})
    write_deck(whorl, [12, 16], "xy", **FLOW)
    exact = np.stack(cell(centres(12), centres(16))[:2], axis=-1)
    for field, dataset in [("velocity", "[u/u, v/v]"), ("vorticity", "w/w")]:
        whorl.run(f"initial={{{field}: {{file: start.h5, dataset: {dataset}}}}}", out=field)
        assert whorl.arrays("snapshots", out=field)["velocity"] == pytest.approx(exact, abs=1e-13)


def test_a_velocity_through_a_wall_or_with_swapped_axes_is_refused(whorl):
    write_deck(whorl, [12, 12], "xy", **FLOW)
    flow = np.stack(cell(centres(12), centres(12))[:2], axis=-1)
    write_file(whorl, velocity=flow + np.array([0, 1]))
    assert "does not pass through the walls" in whorl.call("check", whorl.deck, code=2).stderr
    write_file(whorl, velocity=flow.transpose(1, 0, 2))
    assert "axes: xyc" in whorl.run(code=2).stderr


def test_points_that_fit_no_walls_are_refused(whorl):
    write_deck(whorl, [8], "x")
    for count, x, words in [
        (8, {"x": np.arange(8) / 4 - 1}, "'grid.origin: [-1.125]' and 'grid.length: [2]'"),
        (9, {}, "no coordinates to say whether they include the walls"),
    ]:
        write_file(whorl, **x, **dict.fromkeys(NAMES, np.arange(count) ** 2.0))
        assert words in whorl.run(code=2).stderr
    whorl.run("initial.allow_stretch=true", "grid.points=[9]", "output.snapshots.stride=[3]")
    for source, setting, words in [
        ("out", "grid.origin=0", "move the walls with 'grid.origin: [-1]'"),
        (
            "out",
            "grid.basis=fourier",
            "has walls along x, but 'grid.basis' makes that axis periodic",
        ),
        ("out/snapshots/00000000.h5", "seed=1", "has only 3 of the 9 points between the walls"),
    ]:
        done = whorl.run(f"initial.from={source}", "boundaries=", setting, out="branch", code=2)
        assert words in done.stderr


def test_a_medium_is_read_at_the_centres_of_the_cells(whorl):
    def run(medium, **options):
        physics = f"physics.scalars={{a: {{diffusivity: {medium}}}}}"
        return whorl.run(physics, "boundaries=", "initial={a: x}", "time.steps=2", **options)

    write_deck(whorl, [8], "x")
    x = centres(8)[::-1] - 1
    write_file(whorl, x=x, k=0.1 + x / 16)
    run("{file: start.h5}")
    run("0.1 + x/16", out="formula")
    assert whorl.arrays("snapshots")["a"] == pytest.approx(
        whorl.arrays("snapshots", out="formula")["a"], abs=1e-14
    )
    write_file(whorl, x=np.linspace(-1, 1, 8), k=0.1 + x / 16)
    assert "a medium is never interpolated" in run("{file: start.h5}", out="new", code=2).stderr


@pytest.mark.parametrize(("walls", "precision"), [("yz", "double"), ("xyz", "single")])
def test_a_forced_flow_resumes_and_branches_bit_for_bit(whorl, walls, precision):
    forcing = {"kind": "ornstein_uhlenbeck", "band": [1, 5], "power": 0.1, "correlation_time": 0.5}
    write_deck(
        whorl,
        [36, 10, 8],
        walls,
        physics=FLOW["physics"] | {"forcing": forcing},
        boundaries={},
        initial={"velocity": {"noise": 0.5}},
        time={"dt": 0.01, "steps": 4},
        compute={"threads": 1, "precision": precision},
    )
    whorl.run(out="whole")
    whorl.run("time.steps=2")
    whorl.run("initial={from: out, keep_clock: true}", out="branch")
    whorl.run(ranks=3)
    assert whorl.state() == whorl.state("whole") == whorl.state("branch")
    found = read_as_documented(whorl.out / "checkpoints/00000004.h5", "velocity", 2)
    assert found == pytest.approx(whorl.arrays("snapshots")["velocity"][..., 2], abs=1e-5)


def test_other_walls_make_another_problem(whorl):
    write_deck(whorl, [8, 6], "y", initial={"a": 1}, boundaries={"a": {"y": 1}})
    whorl.run("time.steps=1")
    for settings, words in [
        (["boundaries.a.y=[1, 2]"], "'boundaries.a.y' was 1 and is now [1, 2]"),
        (["boundaries.b.y.gradient=2"], "'boundaries.b.y' was no_flux and is now {gradient: 2}"),
        (["grid.basis=fourier", "boundaries="], "'grid.basis' was [fourier,sine_cosine]"),
    ]:
        assert words in whorl.run("time.steps=2", *settings, code=2).stderr
    same = "boundaries={a: {y: [1, 2/2]}, b: {y: {gradient: 0}}}"
    assert "Resuming" in whorl.run("time.steps=2", same).stdout
    # Releases without walls refuse any format above 3.
    report = whorl.inspect("out/checkpoints/00000002.h5")
    assert (report["format_version"], report["basis"]) == (4, ["fourier", "sine_cosine"])
    whorl.run("grid.basis=fourier", "boundaries=", out="periodic")
    assert whorl.inspect("periodic/checkpoints/00000000.h5")["format_version"] == 3
