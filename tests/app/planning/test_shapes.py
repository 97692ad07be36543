"""Long lines and thin grids, whose steps arrange the points in ways of their own."""

import json

import numpy as np
import pytest


def write_decay(whorl, points, rate):
    """Each point decays at a rate of its own, and so a misplaced value shows."""
    deck = {
        "grid": {"points": points},
        "physics": {
            "model": "equations",
            "fields": {"s": "real"},
            "equations": {"s": f"-({rate})*s"},
        },
        "initial": {"s": 1},
        "time": {"dt": 0.005, "steps": 4},
        "output": {"snapshots": {"precision": "double"}},
        "compute": {"threads": 1},
    }
    whorl.deck.write_text(json.dumps(deck))


@pytest.mark.parametrize(
    ("points", "rate", "ranks", "settings"),
    [
        ([32768], "sin(x) + cos(700*x)", 3, []),
        (
            [36000],
            "sin(x) + cos(700*x)",
            2,
            ["compute.exchange=point_to_point", "compute.threads=2"],
        ),
        ([20, 8, 66], "sin(x) + cos(y)/1000 + sin(2*z)", 3, []),
        ([20, 5, 67], "sin(x) + cos(y)/1000 + sin(2*z)", 4, ["compute.process_grid=[2, 2]"]),
    ],
)
def test_a_coefficient_acts_at_its_own_point(whorl, points, rate, ranks, settings):
    write_decay(whorl, points, rate)
    whorl.run(*settings, ranks=ranks)
    axes = np.meshgrid(*(2 * np.pi * np.arange(n) / n for n in points[::-1]), indexing="ij")
    names = dict(zip("xyz", axes[::-1], strict=False)) | {"sin": np.sin, "cos": np.cos}
    exact = np.exp(-0.02 * eval(rate, names))
    assert np.abs(whorl.arrays("snapshots")["s"].reshape(exact.shape) - exact).max() < 1e-9

    whorl.run(out="alone")
    assert np.array_equal(
        whorl.arrays("snapshots")["s"], whorl.arrays("snapshots", out="alone")["s"]
    )
