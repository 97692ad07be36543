"""Snapshots, pictures, profiles and Catalyst's frames on the uneven points of a Chebyshev axis."""

import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from channels import points_of, write
from numpy.testing import assert_allclose, assert_array_equal
from pictures import Picture
from workspace import FAULTS

ONE_STEP = {"dt": 1e-4, "steps": 1}


def write_heat(whorl, points, formula, output, walls=(-1, 2)):
    """The last axis goes from -1 to 2, and the others from 0 to 2."""
    others = len(points) - 1
    write(
        whorl,
        points,
        [2] * others + [3],
        {"scalars": {"T": {"diffusivity": 1}}},
        ONE_STEP,
        origin=[0] * others + [-1],
        boundaries={"T": {"xyz"[others]: walls}},
        initial={"T": formula},
        output=output,
    )


def mesh_of_index(whorl):
    """The x, y and z of the first entry of snapshots.xdmf."""
    grid = ElementTree.parse(whorl.out / "snapshots.xdmf").find("Domain/Grid/Grid")
    assert grid.find("Topology").get("TopologyType") == "3DRectMesh"
    assert grid.find("Geometry").get("GeometryType") == "VXVYVZ"
    axes = []
    for item in grid.find("Geometry"):
        if item.get("Format") == "XML":
            axes.append(np.array(item.text.split(), float))
        else:
            path, name = item.text.split(":")
            with h5py.File(whorl.out / path) as file:
                axes.append(file[name][...])
    sizes = [str(axis.size) for axis in axes]
    assert [item.get("Dimensions") for item in grid.find("Geometry")] == sizes
    assert grid.find("Topology").get("Dimensions").split() == sizes[::-1]
    return axes


@pytest.mark.parametrize("points", [[12], [4, 12], [4, 5, 12]])
def test_default_snapshots_and_their_index_hold_the_true_coordinates(whorl, points):
    axis = "xyz"[len(points) - 1]
    write_heat(whorl, points, axis, {"snapshots": True})
    whorl.run()
    snapshot, at = whorl.arrays("snapshots", 0), points_of(12, 3) - 1
    assert_allclose(snapshot[axis], at, atol=1e-15)
    assert_allclose(snapshot["T"].reshape(12, -1)[:, 0], at, atol=1e-14)
    for name, found in zip("xyz", mesh_of_index(whorl)):
        assert_array_equal(found, snapshot.get(name, [0]))


@pytest.mark.parametrize(
    ("ends", "stride", "kept", "ranks"),
    [
        ([-0.8, 1.7], 2, [3, 5, 7, 9, 11], 3),
        ([-1, -0.999], 1, [0], 1),
        ([1.999, 2], 1, [15], 1),
        ([-0.2, -0.2], 1, [5], 1),
        ([-0.05, -0.05], 1, [6], 1),
    ],
)
def test_a_box_and_a_stride_select_the_true_planes(whorl, ends, stride, kept, ranks):
    snapshots = {"box": {"z": ends}, "stride": [1, 1, stride]}
    write_heat(whorl, [4, 5, 16], "z", {"snapshots": snapshots})
    whorl.run(ranks=ranks)
    snapshot, at = whorl.arrays("snapshots", 0), points_of(16, 3)[kept] - 1
    assert_allclose(snapshot["z"], at, atol=1e-15)
    assert_allclose(snapshot["T"][:, 2, 1], at, atol=1e-14)
    assert_array_equal(mesh_of_index(whorl)[2], snapshot["z"])


def test_a_box_between_two_planes_is_refused(whorl):
    write_heat(whorl, [16], "x", {"snapshots": {"box": {"x": [0.4, 0.6]}}})
    assert "the nearest are at 0.352974 and 0.647026" in whorl.run(code=2).stderr


def test_pictures_are_drawn_on_the_true_coordinates(whorl):
    grey = {"colour_map": "gray", "range": [-1, 2]}
    images = [{**grey, "plane": {"y": 0}}, {**grey, "plane": {"z": -0.2}}]
    write_heat(whorl, [4, 5, 16], "z", {"images": images})
    whorl.run(ranks=2)
    across = Picture(whorl.out / "images/T-y0_00000000.png").plot[::-1, 7, 0]
    assert_allclose(across, 255 * (np.arange(across.size) + 0.5) / across.size, atol=1.5)
    along = Picture(whorl.out / "images/T-z5_00000000.png").plot
    assert_allclose(along, 255 * points_of(16)[5], atol=1)


@pytest.mark.parametrize("points", [24, 1030])
def test_a_straight_profile_is_drawn_straight(whorl, points):
    write_heat(whorl, [points], "x", {"images": {"range": [-1, 2], "colour_map": "viridis"}})
    whorl.run()
    picture = Picture(min((whorl.out / "images").iterdir()))
    height, width, _ = picture.plot.shape
    rows, columns = np.nonzero(abs(picture.plot - (32, 32, 40)).max(axis=-1) < 12)
    assert np.ptp(columns) > 0.95 * width
    top = (height - len(picture.bar)) / 2
    assert_allclose(rows, top + len(picture.bar) * (1 - columns / width), atol=2.5)


@pytest.mark.parametrize(("points", "axis"), [([8, 13], "x"), ([7, 8, 12], "y")])
def test_a_profile_along_the_walls_is_the_exact_mean_across_them(whorl, points, axis):
    z = "xyz"[len(points) - 1]
    formula = f"{z} + ({z} + 1)^4 * (2 - {z}) * cos(pi*{axis})"
    write_heat(whorl, points, formula, {"profiles": {"axis": axis}})
    whorl.run()
    found = whorl.arrays("profiles", 0)
    assert_allclose(found["T"], 0.5 + 3**5 / 30 * np.cos(np.pi * found[axis]), atol=1e-13)
    if axis == "y":
        whorl.run(out="ranks", ranks=3)
        assert_array_equal(whorl.arrays("profiles", 0, "ranks")["T"], found["T"])


@pytest.mark.parametrize(("points", "ranks"), [([12, 20], 1), ([12, 10, 20], 4)])
def test_the_profile_of_a_flow_has_its_reynolds_stresses(whorl, points, ranks):
    axes = "xyz"[: len(points)]
    write(
        whorl,
        points,
        2,
        {"viscosity": 0.1, "mean_velocity": [5, 0, 0][: len(points)]},
        ONE_STEP,
        initial={"velocity": {"kind": "random"}},
        output={"profiles": True, "snapshots": True},
    )
    whorl.run(*["compute.process_grid=[2, 2]"] * (ranks == 4), ranks=ranks)
    found = whorl.arrays("profiles")
    planes = whorl.arrays("snapshots")["velocity"].reshape(20, -1, len(axes))
    assert_allclose(found.pop(axes[-1]), points_of(20, 2), atol=1e-15)
    assert_allclose(found.pop("velocity"), planes.mean(axis=1), atol=1e-13)
    covariances = np.array([np.cov(plane.T, bias=True) for plane in planes])
    assert abs(covariances).max(axis=0).min() > 1e-3
    for i, j in zip(*np.triu_indices(len(axes))):
        stress = found.pop(f"reynolds_stress_{axes[i]}{axes[j]}")
        assert_allclose(stress, covariances[:, i, j], atol=1e-13)
    assert not found


def test_a_field_may_not_take_the_name_of_a_reynolds_stress(whorl):
    physics = {"viscosity": 1, "scalars": {"reynolds_stress_xy": {"diffusivity": 1}}}
    write(whorl, [8, 16], 1, physics, ONE_STEP, output={"profiles": True})
    assert "include 'reynolds_stress_xy' already" in whorl.run(code=2).stderr


def test_catalyst_gets_a_rectilinear_grid(whorl):
    shutil.copy(Path(FAULTS).with_name("libcatalyst_double.so"), whorl.folder / "catalyst2.so")
    for name in ("script.py", "whorl_pipeline.py"):
        (whorl.folder / name).touch()
    formula = "z + (z + 1) * (2 - z) * cos(pi*x) * sin(pi*y)"
    write_heat(whorl, [8, 6, 12], formula, {"catalyst": {"scripts": "script.py"}})
    double = {"DOUBLE_PARAVIEW_HAS_MPI": "1", "DOUBLE_FRAME": "frame"}
    plugins = {"WHORL_PLUGINS": str(whorl.folder)}
    whorl.run("time.dt=1e-12", ranks=3, env={**os.environ, **double, **plugins})
    heights = set()
    for rank in range(3):
        lines = map(str.split, (whorl.folder / f"frame.{rank}").read_text().splitlines())
        node = {path.partition("/grid/data/")[2]: np.array(rest, float) for path, *rest in lines}
        at = [node[f"coordsets/points/values/{axis}"] for axis in "zyx"]
        assert_allclose(at[2], np.linspace(0, 2, 9))
        heights.update(at[0])
        z, y, x = np.meshgrid(*at, indexing="ij")
        exact = z + (z + 1) * (2 - z) * np.cos(np.pi * x) * np.sin(np.pi * y)
        assert_allclose(node["fields/T/values"], exact.ravel(), atol=1e-9)
    assert_allclose(sorted(heights), points_of(12, 3) - 1, atol=1e-15)
