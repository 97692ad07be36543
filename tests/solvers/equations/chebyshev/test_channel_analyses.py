"""Densities, moments and spectra with a Chebyshev axis, against numpy."""

import numpy as np
import pytest
from channel_outputs import (
    GAUSS_PLACES,
    GAUSS_WEIGHTS,
    HEIGHT,
    LOWER,
    at,
    derivative,
    first,
    mean_across,
    volume_mean,
    write_state,
)
from numpy.testing import assert_allclose

HEIGHTS = np.array([1, 1.3, 2.9, 4])


def write_analyses(whorl, dimensions, precision="double"):
    output = {"pdfs": {"bins": 7, "joint": [["T", "slope"]]}}
    if dimensions > 1:
        output["spectra"] = {"fields": ["slope"], "heights": HEIGHTS[::-1].tolist()}
        output["structure_functions"] = True
        output["statistics"] = {"extra": ["skewness", "flatness"], "columns": {"c": "mean(T^3)"}}
    if dimensions == 3:
        output["spectra"]["axis"] = "x"
    define = {"slope": f"d{'xyz'[dimensions - 1]}(T)"}
    output["snapshots"] = {"fields": ["T", "slope", "velocity"][: dimensions + 1]}
    write_state(whorl, dimensions, output, precision, define=define)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_densities_and_moments_are_weighted_by_volume(whorl, dimensions):
    write_analyses(whorl, dimensions)
    whorl.run()
    t, slope = first(whorl, "T"), first(whorl, "slope")
    weights = np.repeat(mean_across(np.eye(len(t))) / t[0].size, t[0].size)
    pdfs = whorl.arrays("pdfs", 0)
    density, edges = np.histogram(t.ravel(), 7, weights=weights, density=True)
    assert_allclose(pdfs["T/edges"], edges, rtol=0, atol=1e-14)
    assert_allclose(pdfs["T/density"], density, rtol=1e-12)
    joint = np.histogram2d(t.ravel(), slope.ravel(), 7, weights=weights, density=True)[0]
    assert_allclose(pdfs["joint/T/slope/density"], joint, rtol=1e-11)
    if dimensions == 1:
        return

    tables = whorl.arrays("structure_functions", 0)
    for n, r in enumerate(tables["x/r"]):
        increment = np.roll(t, -round(r * 18 / (2 * np.pi)), axis=-1) - t
        moments = [weights @ np.abs(increment.ravel()) ** p for p in range(1, 7)]
        assert_allclose(tables["x/T_absolute"][:, n], moments, rtol=1e-12)
    stretching = derivative(first(whorl, "velocity")[..., -1])  # and minus that along x
    square, fourth = (2 / dimensions * volume_mean(stretching**p) for p in (2, 4))
    assert_allclose(whorl.column("flatness")[0], fourth / square**2, rtol=1e-11)


def shells_of(planes, axes):
    """Sums the squared modes of each plane by their rounded wavenumber along some axes."""
    planes = planes.reshape(len(planes), -1, planes.shape[-1])
    power = np.abs(np.fft.fft2(planes, norm="forward")) ** 2
    ky, kx = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in planes.shape[1:]), indexing="ij")
    shell = np.rint(np.hypot(kx * ("x" in axes), ky * ("y" in axes))).astype(int).ravel()
    return np.array([np.bincount(shell, plane.ravel()) for plane in power])


@pytest.mark.parametrize(("dimensions", "precision"), [(2, "double"), (3, "double"), (3, "single")])
def test_spectra_along_the_walls(whorl, dimensions, precision):
    write_analyses(whorl, dimensions, precision)
    whorl.run()
    spectra = whorl.arrays("spectra", 0)
    assert not [name for name in spectra if "flux" in name or "transfer" in name]
    tolerance = {"rtol": 0, "atol": 1e-12 if precision == "double" else 1e-5}
    velocity = np.moveaxis(first(whorl, "velocity"), -1, 0) / np.sqrt(2)
    places = 2 * (HEIGHTS - LOWER) / HEIGHT - 1
    groups = {"": "xy", "parallel/": "x", "perpendicular/": "y"} if dimensions == 3 else {"": "x"}
    for group, axes in groups.items():
        count = len(spectra[group + "k"])
        assert_allclose(spectra[group + "k"], np.arange(count))
        assert spectra[f"heights/{group}height"].tolist() == HEIGHTS.tolist()
        for name in ("energy", "T_variance", "slope_variance"):
            in_volume = in_planes = 0
            for part in velocity if name == "energy" else [first(whorl, name.split("_")[0])]:
                inside, planes = at(GAUSS_PLACES, part), at(places, part)
                if name != "energy":
                    inside -= volume_mean(part)
                    planes -= planes.mean(axis=tuple(range(1, dimensions)), keepdims=True)
                in_volume += GAUSS_WEIGHTS / 2 @ shells_of(inside, axes)
                in_planes += shells_of(planes, axes)
            assert_allclose(spectra[group + name], in_volume[:count], **tolerance)
            assert_allclose(spectra[f"heights/{group}{name}"], in_planes[:, :count], **tolerance)
    assert_allclose(spectra["energy"].sum(), whorl.column("energy")[0], rtol=1e-13)


@pytest.mark.parametrize(("dimensions", "ranks", "layout"), [(2, 3, "slab"), (3, 4, "pencil")])
def test_ranks_and_threads_change_no_bit(whorl, dimensions, ranks, layout):
    write_analyses(whorl, dimensions)
    whorl.run("compute.threads=2", out="threads")
    whorl.run(f"compute.layout={layout}", ranks=ranks)
    for kind in ("spectra", "pdfs", "structure_functions"):
        np.testing.assert_equal(whorl.arrays(kind), whorl.arrays(kind, out="threads"))
    for name in ("skewness", "c"):
        assert whorl.column(name) == whorl.column(name, "threads")


@pytest.mark.parametrize(
    ("dimensions", "spectra", "message"),
    [
        (1, True, "a line has no axis along its walls"),
        (2, {"axis": "x"}, "'output.spectra.axis' does not work with a chebyshev axis"),
        (3, {"axis": "z"}, "name x or y"),
        (3, {"heights": [0.5]}, "has 0.5, but z runs from 1 to 4"),
        (3, {"heights": [2, 2]}, "has 2 twice"),
    ],
)
def test_spectra_without_a_meaning_are_refused(whorl, dimensions, spectra, message):
    write_state(whorl, dimensions, {"spectra": spectra})
    assert message in whorl.run(code=2).stderr


def test_heights_need_a_chebyshev_axis(whorl):
    assert "needs a chebyshev axis" in whorl.run("output.spectra.heights=1", code=2).stderr
