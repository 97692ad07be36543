"""The labelled outputs, against exact solutions and h5py."""

import csv
import json
import time

import h5py
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from whorl_post import RequestError, open_run


def test_statistics_keep_every_digit(flow):
    table = open_run(flow).statistics()
    with (flow / "statistics.csv").open() as file:
        rows = list(csv.DictReader(file))
    for name in rows[0]:
        assert table[name].values.tolist() == [float(row[name]) for row in rows]


def test_spectra_hold_the_exact_energy(vortex):
    spectra = open_run(vortex).spectra()
    assert spectra.step.values.tolist() == [0, 10, 20]
    assert_allclose(spectra.energy.sel(k=1), np.exp(-0.4 * spectra.time) / 4)


def test_spectra_about_an_axis(flow, vortex):
    run = open_run(flow)
    along, across = (run.spectra(part).energy[0, :3] for part in ("parallel", "perpendicular"))
    assert_allclose(along, [0.5, 0, 0.25], atol=1e-14)
    assert_allclose(across, [0.25, 0.5, 0], atol=1e-14)
    with pytest.raises(RequestError, match=r"output\.spectra\.axis"):
        open_run(vortex).spectra("parallel")


def test_structure_functions_of_sines(flow):
    for axis, amplitude in [(None, 1), ("y", 2), ("z", 3)]:
        second = open_run(flow).structure_functions(axis).dye_signed.sel(time=0, order=2)
        assert_allclose(second, amplitude**2 * (1 - np.cos(second.r)))


def test_mean_weights_uneven_times(rod):
    times = np.array([0, 0.1, 0.1 * 3, 2])
    line = xr.DataArray(5 * times, coords={"time": times})
    run = open_run(rod)
    assert run.average(line) == pytest.approx(5)
    assert run.average(line, end=0.3) == pytest.approx(0.75)
    assert run.average(line, start=1) == 10
    assert run.average(line.where(line.time < 1) * 0 + 7) == pytest.approx(7)
    with pytest.raises(RequestError, match="from 0 to 2"):
        run.average(line, 3, 4)


@pytest.mark.parametrize(("stationary", "mean"), [(True, 0.75), (False, 0.5)])
def test_mean_covers_the_stationary_part(rod, stationary, mean):
    averages = {"from": 0.5, "to": 1, "stationary": stationary}
    (rod / "run.json").write_text(json.dumps({"averages": averages}))
    run = open_run(rod)
    assert run.average(run.statistics().time) == pytest.approx(mean)


def test_means_are_those_that_whorl_reports(solver):
    force = "physics.forcing={kind: ornstein_uhlenbeck, power: 0.1}"
    run = open_run(solver.run("vortex", force, "time={end: 100}", "output={}"))
    reported = run.summary()["averages"]
    assert reported["stationary"]
    means = run.average(run.statistics())
    assert means.attrs["start"] == reported["from"]
    for name in ("energy", "dissipation", "injection", "r_lambda"):
        assert means[name] == pytest.approx(reported[name]["mean"], 1e-12)


def test_pdfs_with_changing_bins(solver, flow):
    run = open_run(solver.run("flow", "time.end=3", "output.pdfs.bins=100"))
    pdfs = run.pdfs()
    for step in pdfs.step.values:
        with h5py.File(flow / f"pdfs/{step:08}.h5") as file:
            ours = pdfs.swap_dims(time="step").sel(step=step, quantity="dye").dropna("bin")
            assert_array_equal(ours.density, file["dye/density"])
            assert_array_equal(ours.upper, file["dye/edges"][1:])

    mean = run.average(pdfs, 0, 3)
    mass = mean.density * (mean.upper - mean.lower)
    assert_allclose(mass.sum("bin"), 1)
    variances = run.statistics().dye_variance.sel(time=[0, 1, 2, 3]).values
    variance = (mass * mean.value**2).sum("bin").sel(quantity="dye")
    assert variance == pytest.approx(variances @ [1, 2, 2, 1] / 6, rel=0.02)
    alone = run.average(pdfs.density.sel(quantity="dye"), 0, 3)
    assert_allclose(alone, mean.density.sel(quantity="dye"))


def test_a_column_added_at_a_resume(solver, flow):
    run = open_run(solver.run("flow", "time.end=3", "output.statistics={extra: [flatness]}"))
    flatness = run.statistics().flatness
    assert np.isnan(flatness[0])
    assert flatness.min() < run.average(flatness, 0, 3) < flatness.max()


@pytest.mark.filterwarnings("error::whorl_post.RunWarning")
def test_a_run_that_is_going(solver):
    often = "output={spectra: {every_steps: 200}, snapshots: {every_steps: 200}}"
    with solver.start("vortex", "time={dt: 1e-5, end: 100}", often) as process:
        try:
            patience, ends = time.monotonic() + 60, set()
            while len(ends) < 3:
                assert process.poll() is None
                assert time.monotonic() < patience
                try:
                    run = open_run(solver.folder / "vortex")
                    energy, spectra, last = run.statistics().energy, run.spectra(), run.snapshot()
                except RequestError:
                    time.sleep(0.01)
                    continue
                for found in (energy, spectra.energy.sum("k")):
                    assert_allclose(found, np.exp(-0.4 * found.time) / 4)
                assert_allclose(last.velocity.max(), np.exp(-0.2 * last.time))
                ends.add(float(energy.time[-1]))
            assert run.summary()["status"] == "running"
        finally:
            process.kill()
