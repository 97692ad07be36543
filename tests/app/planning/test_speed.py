"""What makes small, thin and awkward grids fast changes no result, and `check` gives advice."""

import json
import os

import numpy as np
import pytest

FLAME = """\
grid: {points: [512], length: 32*pi}
physics: {model: kuramoto_sivashinsky}
initial: {u: "cos(x/16)*(1 + sin(x/16))"}
time: {end: 10}
output: {snapshots: true}
"""


def advice(whorl, *settings):
    flags = [word for setting in settings for word in ("--set", setting)]
    report = json.loads(whorl.call("check", "deck.yaml", "--json", *flags).stdout)
    return {entry["setting"]: entry["speed_up"] for entry in report["faster"]}


def test_check_names_a_faster_size_with_no_fewer_points(whorl):
    found = advice(whorl, "grid.points=[47, 47, 46]")
    assert list(found) == ["grid.points=[48, 48, 48]"]
    assert 2 < found["grid.points=[48, 48, 48]"] < 5
    assert advice(whorl, "grid.points=[44, 28, 26]") == {}
    text = whorl.call("check", "deck.yaml", "--set", "grid.points=[47, 47, 46]").stdout
    assert "times with grid.points=[48, 48, 48]" in text


def test_check_names_a_cheaper_shift_and_precision(whorl):
    assert list(advice(whorl, "grid.dealias=phase_shift")) == ["grid.dealias=random_shift"]
    large = "grid.points=[256, 256, 256]"
    assert list(advice(whorl, large)) == ["compute.precision=single"]
    assert advice(whorl, large, "compute.precision=single") == {}
    assert advice(whorl, large, "time={end: 1, accuracy: 1e-8}") == {}


def test_a_small_grid_gets_one_thread_unless_more_are_asked_for(whorl):
    whorl.deck.write_text(FLAME)
    plain = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
    whorl.run(env=plain)
    whorl.run(env=plain | {"OMP_NUM_THREADS": "3"}, out="three")
    assert [whorl.summary(out)["plan"]["threads"] for out in ("out", "three")] == [1, 3]


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_long_line_has_the_same_bits_on_any_ranks_and_threads(whorl, precision):
    whorl.deck.write_text(FLAME)
    line = ("grid.points=[3072]", f"compute.precision={precision}")
    whorl.run(*line, "compute.threads=1", out="serial")
    whorl.run(*line, "compute={threads: 2, exchange: point_to_point, chunks: 2}", line[1], ranks=3)
    assert np.array_equal(
        whorl.arrays("snapshots")["u"], whorl.arrays("snapshots", out="serial")["u"]
    )


@pytest.mark.parametrize("points", [64, 200, 509, 1024])
def test_media_and_coordinates_keep_their_places_on_a_line(whorl, points):
    """The source makes exp(-t) sin(x) a solution, whether or not the line can be folded."""
    whorl.deck.write_text(f"""\
grid: {{points: [{points}]}}
physics:
  model: diffusion
  scalars:
    s:
      diffusivity: "0.001*(2 + cos(x))"
      reaction: "-s + 0.002*(1 + cos(x))*exp(-t)*sin(x)"
initial: {{s: "sin(x)"}}
time: {{end: 0.2, dt: 0.002, scheme: etdrk4}}
output: {{snapshots: true}}
""")
    whorl.run()
    x = 2 * np.pi * np.arange(points) / points
    assert np.abs(whorl.arrays("snapshots")["s"].ravel() - np.exp(-0.2) * np.sin(x)).max() < 1e-10


def test_kept_weights_follow_a_changing_step(whorl):
    """Only the small grid keeps its weights. The output times make the steps unequal."""
    whorl.deck.write_text("""\
grid: {points: [96, 96]}
physics: {model: navier_stokes, viscosity: 0.5}
initial: {velocity: ["sin(y) + cos(2*y)", "sin(3*x)"]}
time: {end: 0.011, cfl: 10, max_dt: 0.002, accuracy: false}
output: {checkpoints: false, statistics: {every: 0.005}}
""")
    whorl.run(out="small")
    whorl.run("grid.points=[1200, 1024]", out="large")
    assert np.ptp(whorl.column("dt", "small")[1:]) > 1e-4
    assert whorl.column("energy", "small") == pytest.approx(whorl.column("energy", "large"), 1e-13)
