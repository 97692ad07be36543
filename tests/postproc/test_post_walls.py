"""whorl_post in a box with walls."""

import pytest
from numpy.testing import assert_allclose
from whorl_post import open_run, plot
from whorl_post.plot import _report, _report_figures


def test_pictures_reach_from_wall_to_wall(solver):
    walls = "grid.basis=sine_cosine", "grid.length=[2]", "grid.origin=[1]"
    run = open_run(solver.run("rod", *walls, "output.structure_functions=false"))
    assert float(run.snapshot().x[0]) == 1 + 1 / 32
    assert_allclose(plot.space_time(run).axes[0].get_xlim(), [1, 3])


def test_a_flow_between_walls(solver, monkeypatch):
    run = open_run(
        solver.run(
            "vortex",
            "grid={points: [8, 8, 6], length: [2*pi, pi, pi]}",
            "grid.basis=[fourier, sine_cosine, sine_cosine]",
            "particles.tracers.count=3",
            "output.images=false",
        )
    )
    axes = plot.field(run, plane={"z": 3.1415926}).axes[0]
    assert "z = 2.88" in axes.get_title()
    assert_allclose(axes.get_ylim(), [0, 3.1415926], atol=1e-6)
    with pytest.raises(Exception, match="unless it has walls"):
        plot.spectra(run, helicity=True)
    monkeypatch.setattr(_report, "SECTIONS", {"Particles": _report_figures.SECTIONS["Particles"]})
    page = plot.report(run).read_text()
    assert "Walls along" in page
    assert "y, z" in page
    assert "only along a periodic axis" in page
