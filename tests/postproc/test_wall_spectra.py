"""whorl_post reads the spectra of a run with a Chebyshev axis."""

import pytest
from channel_outputs import write_state
from numpy.testing import assert_array_equal
from whorl_post import RequestError, open_run, plot


def test_spectra_at_heights(whorl):
    write_state(whorl, 3, {"spectra": {"axis": "x", "heights": [3, 1.5]}})
    whorl.run()
    run, written = open_run(whorl.out), whorl.arrays("spectra")
    assert_array_equal(run.spectra().energy[-1], written["energy"])
    for part, group in ((None, "heights"), ("parallel", "heights/parallel")):
        table = run.spectra(part, heights=True)
        assert table.T_variance.dims == ("time", "height", "k")
        assert_array_equal(table.energy.sel(height=3)[-1], written[f"{group}/energy"][1])
    with pytest.raises(RequestError, match="has no flux, which a Chebyshev axis does not give"):
        plot.flux(run)
