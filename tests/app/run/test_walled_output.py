"""Probes, particles and every kind of output in boxes with walls."""

import csv
import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import Picture
from workspace import FAULTS, ROOT

ON_DOUBLE = os.environ.get("WHORL_ON_DOUBLE", str(ROOT / "build/tests/gpu/whorl_on_double"))

# Each scalar has its conditions, its lift, and modes of the parity that they give it.
SCALARS = {
    "a": ({}, "0*x", "cos(pi*x) * cos(2*pi*y) * cos(pi*z)"),
    "b": ({"x": 2, "y": 2, "z": 2}, "2 + 0*x", "sin(2*pi*x) * sin(pi*y) * sin(pi*z)"),
    "c": ({"y": [1, {"gradient": 3}]}, "1 + 3*y", "cos(pi*x) * sin(3*pi*y/2) * cos(pi*z)"),
    "d": (
        {"x": ["no_flux", 0], "z": [0, "no_flux"]},
        "0*x",
        "cos(3*pi*x/2) * cos(pi*y) * sin(pi*z/2)",
    ),
    "e": ({"z": [{"gradient": 1}, {"gradient": 3}]}, "z + z*z", "cos(pi*x) * cos(pi*z)"),
}


def value_of(formula, x, y=0, z=0):
    return eval(formula, {"sin": np.sin, "cos": np.cos, "pi": np.pi, "x": x, "y": y, "z": z})


def write_deck(whorl, **blocks):
    whorl.deck.write_text(json.dumps({"compute": {"threads": 1}, **blocks}))


def write_heat(whorl, points, output, **blocks):
    write_deck(
        whorl,
        grid={"points": points, "length": [1, 1, 1], "basis": "sine_cosine"},
        physics={"model": "diffusion", "scalars": {name: {"diffusivity": 0.1} for name in SCALARS}},
        boundaries={name: walls for name, (walls, _, _) in SCALARS.items() if walls},
        initial={name: f"{lift} + {modes}" for name, (_, lift, modes) in SCALARS.items()},
        time={"dt": 0.01, "steps": 1},
        output=output,
        **blocks,
    )


def first_probes(whorl, field, count, out="out"):
    with (whorl.folder / out / "probes.csv").open() as file:
        row = next(csv.DictReader(file))
    return np.array([float(row[f"{i}.{field}"]) for i in range(count)])


def test_probes_are_of_fourth_order_up_to_the_walls_and_exact_on_them(whorl):
    side = [0, 0.004, 0.41, 0.97, 1]
    mostly_near_walls = np.random.default_rng(1).beta(0.5, 0.5, (3, 500))
    x, y, z = at = np.hstack(
        [np.reshape(np.meshgrid(side, side, side), (3, -1)), mostly_near_walls]
    )
    np.save(whorl.folder / "at.npy", at.T)
    exact = {name: value_of(f"{lift} + {modes}", *at) for name, (_, lift, modes) in SCALARS.items()}
    exact["mixed"] = exact["c"] + exact["d"]
    probes = {"file": "at.npy", "fields": list(exact)}
    write_heat(whorl, [16, 20, 12], {"probes": probes}, define={"mixed": "c + d"})
    whorl.run(out="coarse")
    whorl.run("grid.points=[32, 40, 24]")
    whorl.run("grid.points=[32, 40, 24]", out="ranks", ranks=3)
    assert (whorl.folder / "ranks/probes.csv").read_text() == (whorl.out / "probes.csv").read_text()
    found = {name: first_probes(whorl, name, x.size) for name in exact}
    for name, values in exact.items():
        coarse = abs(first_probes(whorl, name, x.size, "coarse") - values).max()
        fine = abs(found[name] - values).max()
        # Along each axis the error is up to 3/128 (k h)^4, or 35/128 (k h)^4 if one-sided.
        assert fine < (5e-4 if name == "mixed" else 5e-5), name
        assert coarse > 11 * fine, name
    assert_array_equal(found["b"][np.isin(at, [0, 1]).any(axis=0)], 2)
    assert_array_equal(found["c"][y == 0], 1)
    assert_array_equal(found["d"][(x == 1) | (z == 0)], 0)


def test_a_gpu_interpolates_as_the_cpu_does(whorl):
    np.save(whorl.folder / "at.npy", np.random.default_rng(1).beta(0.2, 0.2, (50, 3)))
    fields = [*SCALARS, "square"]
    probes = {"file": "at.npy", "fields": fields}
    write_heat(whorl, [8, 10, 6], {"probes": probes}, define={"square": "d^2"})
    whorl.run(out="cpu")
    whorl.program = ON_DOUBLE
    whorl.run("compute.device=gpu", ranks=2)
    for name in fields:
        on_cpu = first_probes(whorl, name, 50, "cpu")
        assert_allclose(first_probes(whorl, name, 50), on_cpu, atol=1e-12)


@pytest.mark.parametrize("points", [2, 3, 4])
def test_probes_mirror_an_axis_of_few_points(whorl, points):
    at = np.linspace(0, 1, 9)
    np.save(whorl.folder / "at.npy", np.column_stack([0 * at, at]))
    write_deck(
        whorl,
        grid={"points": [4, points], "length": [1, 1], "basis": ["fourier", "sine_cosine"]},
        physics={"model": "diffusion", "scalars": {"s": {"diffusivity": 1}}},
        boundaries={"s": {"y": [0, "no_flux"]}},
        initial={"s": "sin(pi*y/2)"},
        time={"dt": 0.01, "steps": 1},
        output={"probes": {"file": "at.npy"}},
    )
    whorl.run()
    bound = 3 / 128 * (np.pi / 2 / points) ** 4
    assert_allclose(first_probes(whorl, "s", 9), np.sin(np.pi * at / 2), atol=bound)


def write_vortex(whorl, starts, **groups):
    """The Taylor-Green vortex, which is steady without viscosity, in a box with free slip."""
    np.save(whorl.folder / "start.npy", starts)
    write_deck(
        whorl,
        grid={"points": [32, 32], "length": ["pi", "pi"], "basis": "sine_cosine"},
        physics={"model": "navier_stokes", "viscosity": 0},
        initial={"velocity": ["sin(x) * cos(y)", "-cos(x) * sin(y)"]},
        particles={name: {"file": "start.npy", **group} for name, group in groups.items()},
        time={"dt": 0.01, "steps": 300},
        output={
            "particles": {"fields": ["vorticity", "q_criterion", "pressure"]},
            "statistics": False,
        },
    )


def test_tracers_follow_the_walls_and_the_streamlines_beside_them(whorl):
    starts = np.array([[0.3, 0], [np.pi, 0.2], [2.9, np.pi], [0, 3], [0.4, 0.01], [3.13, 0.5]])
    write_vortex(whorl, starts, tracers={})
    whorl.run()
    found = whorl.arrays("particles")
    x, y, _ = found["position"].T
    assert [y[0], x[1], y[2], x[3]] == [0, np.pi, np.pi, 0]
    along = 2 * np.arctan(np.tan(np.array([0.3, 0.2, 2.9, 3]) / 2) * np.exp([3, 3, -3, -3]))
    assert_allclose([x[0], y[1], x[2], y[3]], along, atol=1e-4)
    assert_allclose(np.sin(x) * np.sin(y), np.sin(starts).prod(axis=1), rtol=1e-3, atol=1e-15)
    assert_allclose(found["vorticity"], 2 * np.sin(x) * np.sin(y), rtol=1e-4, atol=1e-15)
    assert_allclose(found["pressure"], (np.cos(2 * x) + np.cos(2 * y)) / 4, atol=2e-5)
    # This one has no known parity, and so a one-sided stencil.
    assert_allclose(found["q_criterion"], -np.cos(x + y) * np.cos(x - y), atol=3e-4)
    assert_array_equal(found["unwrapped_position"], found["position"])


def test_heavy_particles_rebound_as_in_the_mirrored_box_on_any_ranks_and_after_a_restart(whorl):
    starts = np.random.default_rng(1).uniform(0.1, 3, (40, 2))
    write_vortex(whorl, starts, heavy={"response_time": 3})
    whorl.run()
    whorl.run(
        "grid={points: [64, 64], length: [2*pi, 2*pi], origin: [pi/64, pi/64]}", out="mirrored"
    )
    found, mirrored = whorl.arrays("particles"), whorl.arrays("particles", out="mirrored")
    beyond = mirrored["unwrapped_position"]
    assert (np.sin(beyond) < 0).sum() > 10
    assert_allclose(found["position"], np.arccos(np.cos(beyond)), atol=1e-10)
    assert_allclose(found["velocity"], mirrored["velocity"] * np.sign(np.sin(beyond)), atol=1e-10)

    whorl.run("time.steps=200", "output.checkpoints=true", out="resumed", ranks=3)
    whorl.run("output.checkpoints=true", out="resumed")
    for name, values in whorl.arrays("particles", out="resumed").items():
        assert_array_equal(values, found[name])


def test_falling_particles_bounce_without_gaining_energy_and_come_to_rest(whorl):
    falling = {"count": 1, "y": 1, "gravity": [0, -2]}
    write_deck(
        whorl,
        grid={"points": [8, 8], "length": [1, 2], "basis": ["fourier", "sine_cosine"]},
        physics={"model": "navier_stokes", "viscosity": 0.1},
        initial={"velocity": [1, 0]},
        particles={
            "ball": {**falling, "response_time": 1e9},
            "sand": {**falling, "response_time": 0.2},
            "bubble": {**falling, "response_time": 0.001, "gravity": [0, 500]},
        },
        time={"dt": 0.07, "steps": 80},
    )
    whorl.run()
    found = whorl.arrays("particles")
    # The ball lands at t = 1, 3 and 5, and would be at the top again at t = 6.
    assert_allclose(found["position"][0, 1], 1 - 0.4**2, atol=1e-5)
    assert_allclose(found["velocity"][0, 1], 0.8, atol=1e-5)
    assert found["position"][1:, 1].tolist() == [0, 2]
    assert found["velocity"][1:, 1].tolist() == [0, 0]
    assert_allclose(found["unwrapped_position"][:, 0] - found["position"][:, 0], 5.5, atol=0.51)


def test_snapshots_profiles_and_densities_hold_whole_values_at_the_centres_of_the_cells(whorl):
    box = {"x": [0, 0], "y": [0.25, 1], "z": [0.99, 1]}
    snapshots = {"box": box, "stride": [1, 2, 1], "precision": "double"}
    write_heat(whorl, [8, 12, 10], {"snapshots": snapshots, "profiles": True, "pdfs": True})
    whorl.run(ranks=3)
    snapshot = whorl.arrays("snapshots", 0)
    assert_allclose(snapshot["x"], [0.5 / 8])
    assert_allclose(snapshot["y"], np.arange(3.5, 12, 2) / 12)
    assert_allclose(snapshot["z"], [0.95])
    profiles, pdfs = whorl.arrays("profiles", 0), whorl.arrays("pdfs", 0)
    z, y, x = np.meshgrid(*((np.arange(n) + 0.5) / n for n in (10, 12, 8)), indexing="ij")
    assert_allclose(profiles["z"], z[:, 0, 0])
    for name, (_, lift, modes) in SCALARS.items():
        whole = value_of(f"{lift} + {modes}", x, y, z)
        assert_allclose(snapshot[name], whole[-1:, 3::2, :1], atol=1e-13)
        assert_allclose(profiles[name], whole.mean(axis=(1, 2)), atol=1e-13)
        assert_allclose(pdfs[f"{name}/edges"][[0, -1]], [whole.min(), whole.max()], atol=1e-13)
    geometry = ElementTree.parse(whorl.out / "snapshots.xdmf").find(".//Geometry")
    origin, spacing = (np.array(item.text.split(), float) for item in geometry)
    assert_allclose(origin, [0.95, 3.5 / 12, 0.5 / 8])
    assert_allclose(spacing[1], 2 / 12)


def test_a_picture_of_a_wall_shows_the_nearest_plane_and_does_not_wrap(whorl):
    image = {"field": "s", "plane": {"x": 1}, "colour_map": "gray", "range": [0, 4]}
    write_deck(
        whorl,
        grid={"points": [8, 8, 8], "length": [1, 1, 1], "basis": "sine_cosine"},
        physics={"model": "diffusion", "scalars": {"s": {"diffusivity": 1}}},
        boundaries={"s": {"x": {"gradient": 1}, "y": {"gradient": 2}, "z": {"gradient": 1}}},
        initial={"s": "x + 2*y + z"},
        time={"dt": 0.01, "steps": 1},
        output={"images": [image]},
    )
    whorl.run()
    grey = Picture(whorl.out / "images/s-x7_00000000.png").plot[::-1, :, 0]
    z, y = np.meshgrid(*((np.arange(n) + 0.5) / n for n in grey.shape), indexing="ij")
    exact = 2 * y.clip(1 / 16, 15 / 16) + z.clip(1 / 16, 15 / 16) + 15 / 16
    assert_allclose(grey, 255 * exact / 4, atol=2.5)


def test_each_quarter_wave_has_a_shell_of_its_own(whorl):
    waves = " + ".join(f"sin({2 * m + 1}*pi*x/1.4)" for m in range(30))
    write_deck(
        whorl,
        grid={"points": [48], "length": [0.7], "basis": "sine_cosine"},
        physics={"model": "diffusion", "scalars": {"s": {"diffusivity": 1}}},
        boundaries={"s": {"x": [5, "no_flux"]}},
        initial={"s": f"5 + {waves}"},
        time={"dt": 0.01, "steps": 1},
        output={"spectra": True},
    )
    whorl.run()
    found = whorl.arrays("spectra", 0)
    assert_allclose(found["k"][1], np.pi / 0.7)
    shells = np.arange(len(found["k"]))
    expected = np.where((shells >= 1) & (shells <= 30), 0.5, 0)
    assert_allclose(found["s_variance"] * found["k"][1], expected, atol=1e-12)


@pytest.mark.parametrize(("basis", "axes"), [("sff", "yz"), ("fss", "x"), ("ssf", "z")])
def test_spectra_and_structure_functions_of_a_flow(whorl, basis, axes):
    bases = [{"s": "sine_cosine", "f": "fourier"}[letter] for letter in basis]
    output = {"spectra": {"axis": "x"}, "snapshots": {"precision": "double"}}
    write_deck(
        whorl,
        grid={"points": [10, 12, 16], "length": [2, 3, 4], "basis": bases},
        physics={"model": "navier_stokes", "viscosity": 0.01},
        initial={"velocity": {"kind": "random"}},
        time={"dt": 0.01, "steps": 1},
        output={**output, "structure_functions": True},
    )
    whorl.run()
    velocity, spectra = whorl.arrays("snapshots")["velocity"], whorl.arrays("spectra")
    assert "helicity" not in spectra
    for group in ("", "parallel/", "perpendicular/"):
        energy = spectra[group + "energy"].sum() * spectra[group + "k"][1]
        assert_allclose(energy, 1.5 * (velocity**2).mean())
        assert abs(spectra[group + "flux"][-1]) < 1e-12 * abs(spectra[group + "flux"]).max()
    found = whorl.arrays("structure_functions")
    assert {name[0] for name in found} == set(axes)
    for name in axes:
        axis = "xyz".index(name)
        along = velocity[..., axis]
        cells = np.rint(found[f"{name}/r"] / found[f"{name}/r"][0]).astype(int)
        fourth = [((np.roll(along, -r, 2 - axis) - along) ** 4).mean() for r in cells]
        assert_allclose(found[f"{name}/velocity_longitudinal"][3], fourth)


@pytest.mark.parametrize(
    ("request_", "complaint"),
    [("true", "needs a periodic axis"), ("{axes: y}", "would cross its walls")],
)
def test_structure_functions_across_walls_are_refused(whorl, request_, complaint):
    write_heat(whorl, [8, 8, 8], {})
    assert complaint in whorl.run(f"output.structure_functions={request_}", code=2).stderr
    assert not whorl.out.exists()


@pytest.mark.parametrize("ranks", [1, 3])
def test_catalyst_gets_a_grid_that_is_closed_only_along_periodic_axes(whorl, ranks):
    shutil.copy(Path(FAULTS).with_name("libcatalyst_double.so"), whorl.folder / "catalyst2.so")
    for name in ("script.py", "whorl_pipeline.py"):
        (whorl.folder / name).touch()
    formula = "z + cos(pi*x) * cos(pi*y/3) * sin(pi*z)"
    write_deck(
        whorl,
        grid={
            "points": [8, 6, 3],
            "length": [2, 3, 1],
            "basis": ["fourier", "sine_cosine", "sine_cosine"],
        },
        physics={"model": "diffusion", "scalars": {"s": {"diffusivity": 0}}},
        boundaries={"s": {"z": [0, 1]}},
        initial={"s": formula},
        time={"dt": 0.01, "steps": 1},
        output={"catalyst": {"scripts": "script.py"}},
    )
    double = {"DOUBLE_PARAVIEW_HAS_MPI": "1", "DOUBLE_FRAME": "frame"}
    whorl.run(ranks=ranks, env={**os.environ, **double, "WHORL_PLUGINS": str(whorl.folder)})
    owned = 0
    for rank in range(ranks):
        lines = map(str.split, (whorl.folder / f"frame.{rank}").read_text().splitlines())
        node = {path.partition("/grid/data/")[2]: np.array(rest, float) for path, *rest in lines}
        z, y, x = (
            node[f"coordsets/points/origin/{axis}"]
            + node[f"coordsets/points/spacing/d{axis}"]
            * np.arange(*node[f"coordsets/points/dims/{index}"])
            for axis, index in ("zk", "yj", "xi")
        )
        assert_allclose(x, np.linspace(0, 2, 9))
        assert_allclose(y, np.linspace(0.25, 2.75, 6))
        assert 0.16 < z[0] < z[-1] < 0.84
        exact = value_of(formula, *reversed(np.meshgrid(z, y, x, indexing="ij")))
        assert_allclose(node["fields/s/values"], exact.ravel(), atol=1e-13)
        owned += 8 * 5 * (len(z) - 1) - node.get("fields/vtkGhostType/values", np.zeros(1)).sum()
    assert owned == 8 * 5 * 2
