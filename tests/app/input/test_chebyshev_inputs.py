"""Checkpoints and input files of a run with a Chebyshev axis, against exact fields and NumPy."""

import json
import re

import h5py
import numpy as np
import pytest
from channels import field, points_of, run_quietly, series_of, write

HEAT = {"scalars": {"T": {"diffusivity": 1}}}
FLOW = {"viscosity": 0.05}
NO_STEP = {"dt": 0.01, "steps": 0}
CHECKPOINT = "parent/checkpoints/00000000.h5"
SNAPSHOT = "parent/snapshots/00000000.h5"


def write_file(whorl, **datasets):
    with h5py.File(whorl.folder / "start.h5", "w") as file:
        file.update(datasets)


def heat_deck(whorl, points, initial):
    """The walls are at -1 and 1, and have the values of `temperature`."""
    walls = {"T": {"xyz"[len(points) - 1]: [-1, 1]}}
    length = [2 * np.pi] * (len(points) - 1) + [2]
    origin = [0] * (len(points) - 1) + [-1]
    write(whorl, points, length, HEAT, NO_STEP, origin, boundaries=walls, initial=initial)


def periodic(count):
    return 2 * np.pi * np.arange(count) / count


def temperature(axes):
    *along, across = np.meshgrid(*axes[::-1], indexing="ij")[::-1]
    return across + (1 - across**2) * np.exp(across) * np.cos(sum(along) + 1)


def temperature_on(points):
    return temperature([*map(periodic, points[:-1]), points_of(points[-1], 2) - 1])


def refusal(whorl, *settings):
    return whorl.run(*settings, out="refused", code=2).stderr


@pytest.mark.parametrize(
    ("across", "error"),
    [
        (points_of(21, 2) - 1, 1e-13),
        (np.cos(np.pi * np.arange(41) / 40), 1e-13),
        (np.linspace(-1, 1, 81), 1e-6),
        ((np.arange(80) + 0.5) / 40 - 1, 3e-6),
        (np.tanh(np.linspace(2, -2, 120)) / np.tanh(2), 1e-6),
    ],
    ids=["zeros", "extrema", "even", "centres", "stretched"],
)
def test_a_file_may_have_any_points_between_the_walls(whorl, across, error):
    for points in ([24], [8, 24]):
        axes = [*map(periodic, points[:-1]), across]
        write_file(whorl, T=temperature(axes), **dict(zip("xy", axes)))
        heat_deck(whorl, points, {"from": "start.h5"})
        run_quietly(whorl)
        assert np.abs(field(whorl, "T") - temperature_on(points)).max() < error


@pytest.mark.parametrize("order", ["zyx", "xyz"])
def test_interpolation_on_several_ranks_in_single_precision(whorl, order):
    axes = [periodic(6), periodic(5), np.linspace(-1, 1, 70)]
    values = temperature(axes)
    write_file(whorl, T=values if order == "zyx" else values.T, **dict(zip("xyz", axes)))
    heat_deck(whorl, [8, 6, 20], {"T": {"file": "start.h5", "axes": order}})
    log = whorl.run("compute.precision=single", ranks=3).stdout
    assert "interpolated to Chebyshev points along z" in log
    assert np.abs(field(whorl, "T") - temperature_on([8, 6, 20])).max() < 3e-6


def test_an_array_without_coordinates_must_have_the_size_of_the_grid(whorl):
    np.save(whorl.folder / "T.npy", temperature_on([8, 24]))
    heat_deck(whorl, [8, 24], {"from": "T.npy"})
    assert "on Chebyshev points along y" in whorl.run().stdout
    assert np.abs(field(whorl, "T") - temperature_on([8, 24])).max() < 1e-13
    assert "no coordinates to say where they lie" in refusal(whorl, "grid.points=[8, 30]")
    run_quietly(whorl, "grid.points=[8, 30]", "initial.allow_stretch=true")
    assert np.abs(field(whorl, "T") - temperature_on([8, 30])).max() < 1e-13


@pytest.mark.parametrize(
    ("across", "message"),
    [
        (points_of(24, 2), "has its walls at x = 0 and 2, but the box has them at -1 and 1"),
        ((np.arange(200) + 0.5) / 100, "do not end within a cell of the walls at -1 and 1"),
    ],
)
def test_a_file_of_another_box_is_refused_unless_it_may_be_stretched(whorl, across, message):
    write_file(whorl, T=temperature([across - 1]), x=across)
    heat_deck(whorl, [24], {"from": "start.h5"})
    assert message in refusal(whorl)
    run_quietly(whorl, "initial.allow_stretch=true")
    assert np.abs(field(whorl, "T") - temperature_on([24])).max() < 1e-7


@pytest.mark.parametrize("source", [CHECKPOINT, SNAPSHOT])
@pytest.mark.parametrize(("old", "new"), [([20], [33]), ([8, 6, 36], [6, 9, 20])])
def test_refinement_and_coarsening(whorl, source, old, new):
    names = "xyz"[: len(old)]
    phase = " + ".join([*names[:-1], "1"])
    heat_deck(whorl, old, {"T": f"{names[-1]} + (1 - {names[-1]}^2)*exp({names[-1]})*cos({phase})"})
    whorl.run(out="parent")
    run_quietly(whorl, f"grid.points={new}", f"initial={{from: {source}}}")
    assert np.abs(field(whorl, "T") - temperature_on(new)).max() < 1e-13


def test_a_checkpoint_holds_the_chebyshev_coefficients_that_the_manual_describes(whorl):
    heat_deck(whorl, [20], {"T": "x + (1 - x^2)*exp(x)*cos(1)"})
    whorl.run(out="parent")
    report = whorl.inspect(CHECKPOINT)
    assert (report["format_version"], report["basis"]) == (5, ["chebyshev"])
    modes = whorl.arrays("checkpoints", out="parent")["modes/T"][0].real
    modes[1:] *= np.sqrt(2)
    x = np.linspace(-1, 1, 7)
    assert np.abs(np.polynomial.chebyshev.chebval(-x, modes) - temperature([x])).max() < 1e-13
    assert "has its walls at x = -1 and 1" in refusal(
        whorl, "initial={from: parent}", "grid.length=[3]"
    )


def test_files_of_another_basis(whorl):
    write(whorl, [64], [1], HEAT, NO_STEP, initial={"T": "cos(pi*x)"})
    whorl.run(out="parent")
    for basis in ("fourier", "sine_cosine"):
        for source in (CHECKPOINT, SNAPSHOT):
            start = f"initial={{from: {source}, allow_stretch: true}}"
            assert "has a chebyshev axis along x" in refusal(whorl, f"grid.basis={basis}", start)
    whorl.run("grid.basis=sine_cosine", out="parent", flags=["--overwrite"])
    assert "start from a snapshot" in refusal(whorl, "initial={from: parent}")
    run_quietly(whorl, f"initial={{from: {SNAPSHOT}}}")
    assert np.abs(field(whorl, "T") - np.cos(np.pi * points_of(64))).max() < 3e-6


def stirred_channel(whorl, points, steps):
    noise = {"velocity": {"noise": {"rms": 0.2, "band": [0, 8]}}}
    walls = {"velocity": {"xyz"[len(points) - 1]: ["no_slip", {"velocity": [1, 0]}]}}
    time = {"steps": steps}
    write(whorl, points, [4, 3, 2][-len(points) :], FLOW, time, boundaries=walls, initial=noise)


def test_a_branch_continues_its_parent_exactly(whorl):
    stirred_channel(whorl, [12, 8, 24], 12)
    whorl.run(out="unbroken")
    whorl.run("time.steps=6", out="parent")
    branch = "initial={from: parent, keep_clock: true}"
    whorl.call("check", "deck.yaml", "--set", branch, ranks=3)
    whorl.run(branch, ranks=2)
    assert whorl.state() == whorl.state("unbroken")


def test_other_walls_need_a_branch_and_are_met_from_its_first_state(whorl):
    stirred_channel(whorl, [12, 24], 6)
    whorl.run(out="parent")
    faster = "boundaries.velocity.y=[no_slip, {velocity: [1.1, 0]}]"
    message = whorl.run(faster, "time.steps=8", out="parent", code=2).stderr
    assert "was [no_slip, {velocity: [1, 0]}] and is now [no_slip, {velocity: [1.1, 0]}]" in message
    whorl.run(faster, "initial={from: parent, keep_clock: true}")
    assert series_of(field(whorl, "velocity")[:, 3, 0])(1) == pytest.approx(1.1, abs=1e-12)


@pytest.mark.parametrize(("dimensions", "ranks"), [(2, 2), (3, 1)])
def test_the_divergence_of_a_file_is_measured_by_its_energy(whorl, dimensions, ranks):
    """The rolls have no divergence, and are orthogonal to the gradient of y^3 cos(x)."""
    axes = [*[periodic(8)] * (dimensions - 1), points_of(20)]
    x, *_, y = np.meshgrid(*axes[::-1], indexing="ij")[::-1]
    stream = np.polynomial.Polynomial([0, 0, 1, -2, 1])
    rolls = np.stack([stream.deriv()(y) * np.sin(x), -stream(y) * np.cos(x)], axis=-1)
    gradient = np.stack([-(y**3) * np.sin(x), 3 * y**2 * np.cos(x)], axis=-1)
    energies = (stream**2 + stream.deriv() ** 2).integ()(1), 1 / 7 + 9 / 5

    def write_with_share(share):
        velocity = rolls + gradient * np.sqrt(share / (1 - share) * energies[0] / energies[1])
        if dimensions == 3:
            velocity = np.insert(velocity, 1, 0, axis=-1)
        write_file(whorl, velocity=velocity, **dict(zip("xyz", axes)))

    length = [2 * np.pi] * (dimensions - 1) + [1]
    points = [12] * (dimensions - 1) + [72]
    write(whorl, points, length, FLOW, NO_STEP, initial={"from": "start.h5"})
    write_with_share(0.3)
    for command in ("run", "check"):
        message = whorl.call(command, "deck.yaml", code=2).stderr
        assert 28 <= int(re.search(r"would remove (\d+)%", message)[1]) <= 30
    write_with_share(0)
    run_quietly(whorl, ranks=ranks)
    found = series_of(field(whorl, "velocity")[..., 0, -1].reshape(72, -1)[:, 0])
    assert found(0.3) == pytest.approx(-stream(0.3), abs=1e-13)


def test_check_describes_the_walls_and_a_gpu_is_refused(whorl):
    stirred_channel(whorl, [12, 24], 6)
    report = json.loads(whorl.call("check", "deck.yaml", "--json").stdout)
    assert report["boundaries"] == {"velocity": {"y": "[no_slip, {velocity: [1, 0]}]"}}
    assert report["highest_modes"] == [3, 15]
    message = refusal(whorl, "compute.device=gpu")
    assert "'compute.device' does not work with a chebyshev axis" in message
    assert not (whorl.folder / "refused").exists()


@pytest.mark.parametrize(
    ("physics", "walls", "reason"),
    [
        (FLOW, {"velocity": {"y": {"velocity": [1e-33, 0]}}}, "velocity is about 1e-33"),
        ({**FLOW, "forcing": [1e-35, 0]}, {}, "the force is about 1e-35"),
        (HEAT, {"T": {"y": [{"gradient": 1}, "no_flux"]}}, "what the walls add to T"),
        (HEAT, {"T": {"y": {"gradient": 1}}}, None),
    ],
)
def test_single_precision_is_widened_where_it_would_fail(whorl, physics, walls, reason):
    write(whorl, [4, 16], [1, 1], physics, {"end": 1}, boundaries=walls)
    log = whorl.call("check", "deck.yaml", "--set", "compute.precision=single").stdout
    assert (reason or "single precision, ") in log
    assert ("uses double precision" in log) == bool(reason)
