"""Forced runs as a whole: adaptive steps, restarts, audits, forecasts and the example decks."""

import json
import shutil

import numpy as np
import pytest
import yaml
from workspace import FIXTURES, ROOT

INPUTS = ROOT / "inputs"
FORCED = ["physics.forcing={kind: constant_power}", "initial.velocity={kind: random, peak: 2}"]


def test_each_step_has_the_cfl_number_of_the_flow_it_starts_from(whorl):
    whorl.run(
        "time={cfl: 0.5, accuracy: false, steps: 5}",
        "physics.rotation=[0, 3, 4]",
        "output.snapshots.every_steps=1",
    )
    for step in range(5):
        speed = abs(whorl.arrays("snapshots", step)["velocity"]) @ [16, 12, 10] / (2 * np.pi)
        assert whorl.column("dt")[step + 1] == pytest.approx(0.5 / (speed.max() + 10), 1e-13)
    assert whorl.column("cfl") == pytest.approx([0.5] * 6)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_steps_land_on_every_output_time(whorl, precision):
    output = "output={spectra: {every: 1/6}, pdfs: {every: 0.1}}"
    whorl.run("time={end: 1.05, max_dt: 0.07}", output, f"compute.precision={precision}")
    times, steps = whorl.column("time"), whorl.column("dt")
    assert [times[step] for step in whorl.steps_in("spectra")] == [n / 6 for n in range(7)] + [1.05]
    assert [times[step] for step in whorl.steps_in("pdfs")] == [n / 10 for n in range(11)] + [1.05]
    assert np.diff(times) == pytest.approx(steps[1:], 1e-12)
    assert 0.01 < min(steps) < max(steps) <= 0.07
    assert max(whorl.column("cfl")) <= 0.8 + 1e-12


@pytest.mark.parametrize(
    "physics",
    [
        "forcing: {kind: kolmogorov, amplitude: 5}",
        "forcing: {kind: ornstein_uhlenbeck}",
        "scalars: {s: {diffusivity: 0.1, buoyancy: [0, 0, 5]}}",
    ],
)
def test_steps_from_rest_are_short_enough(whorl, physics):
    initial = "initial={s: sin(x)}" if "scalars" in physics else "initial={}"
    done = whorl.run(
        f"physics={{model: navier_stokes, viscosity: 0.1, {physics}}}", initial, "time={end: 3}"
    )
    assert whorl.column("dt")[1] < 0.3
    assert whorl.column("energy")[-1] > 0.01
    assert "budget" not in done.stderr


def test_a_laminar_flow_from_rest_is_exact_and_draws_no_warning(whorl):
    physics = "physics={model: navier_stokes, viscosity: 0.5, forcing: {kind: kolmogorov}}"
    assert whorl.run(physics, "initial={}", "time={end: 5}").stderr == ""
    exact = (1 - np.exp(-np.array(whorl.column("time")) / 2)) ** 2
    assert whorl.column("energy") == pytest.approx(exact, abs=1e-5)


def test_a_band_that_cannot_bear_its_force_is_named_as_the_cause(whorl):
    weak = whorl.run(FORCED[0], "initial.velocity={noise: 1e-3}", code=3)
    assert "the forced band is so weak" in weak.stderr
    drained = whorl.run(
        FORCED[1],
        "physics.forcing.kind=constant_energy",
        "physics.scalars.s={diffusivity: 0.01, buoyancy: [0, 0, 3], mean_gradient: [0, 0, -3]}",
        "time={end: 10}",
        out="drained",
        code=3,
    )
    assert "has drained its band" in drained.stderr


def test_defaults_are_isotropic_in_a_long_box(whorl):
    whorl.run(FORCED[0], "initial.velocity={kind: random}", "grid.length=[8*pi, 2*pi, 2*pi]")
    deck = yaml.safe_load((whorl.out / "deck.yaml").read_text())
    assert deck["physics"]["forcing"]["band"] == [1, 2.5]
    assert deck["initial"]["velocity"]["peak"] == 3


def test_diffusion_needs_no_step_and_set_replaces_the_decks_rule(whorl):
    heat = ["physics={model: diffusion, scalars: {s: {diffusivity: 1}}}", "initial={s: sin(x)}"]
    whorl.run(*heat, "time={end: 2}")
    assert whorl.column("s_variance")[100:] == pytest.approx([np.exp(-4) / 2], 1e-12)
    whorl.run(*heat, "time={steps: 2}", out="endless")
    assert whorl.column("s_variance", "endless")[2] == pytest.approx(np.exp(-4) / 2, 1e-12)
    whorl.run("time.cfl=0.3", out="adaptive")
    assert whorl.column("cfl", "adaptive") == pytest.approx([0.3] * 11)


@pytest.mark.parametrize(
    ("forcing", "dealias", "scheme"),
    [
        ("ornstein_uhlenbeck", "random_shift", "rk3"),
        ("constant_power", "spherical", "etdrk4"),
        ("constant_energy", "phase_shift", "rk2"),
    ],
)
def test_100_adaptive_forced_steps_equal_37_and_63(whorl, forcing, dealias, scheme):
    settings = [
        *FORCED,
        f"physics.forcing.kind={forcing}",
        "physics.scalars.s={diffusivity: 0.1, mean_gradient: [0, 0, 1], buoyancy: [0, 0, 1]}",
        f"grid.dealias={dealias}",
        f"time={{scheme: {scheme}, steps: 100}}",
        *(
            f"output.{kind}={{every: 3, at_steps: 37}}"
            for kind in ("spectra", "pdfs", "structure_functions")
        ),
    ]
    whorl.run(*settings, out="unbroken")
    whorl.run(*settings, "time.steps=37", ranks=3)
    whorl.run(*settings, ranks=2)
    whorl.assert_same_run("out", "unbroken")
    assert whorl.summary()["averages"] == whorl.summary("unbroken")["averages"]
    whorl.run(flags=["--overwrite"])
    assert not (whorl.out / "spectra").exists()


def test_a_checkpoint_of_format_2_resumes_with_its_random_force(whorl):
    (whorl.out / "checkpoints").mkdir(parents=True)
    fixture = FIXTURES / "checkpoint_format_2.h5"
    shutil.copy(fixture, whorl.out / "checkpoints/00000005.h5")
    whorl.deck.write_bytes(whorl.arrays("checkpoints")["deck"].item())
    as_it_began = ("time.steps=10", "time.accuracy=false")
    assert "Resuming" in whorl.run(*as_it_began).stdout
    whorl.run(*as_it_began, out="unbroken")
    assert whorl.column("energy") == pytest.approx(whorl.column("energy", "unbroken")[6:], 1e-12)


def test_columns_may_come_and_go_at_a_resume(whorl):
    whorl.run("time.steps=1")
    whorl.run("time.steps=2", "output.statistics.extra=flatness")
    whorl.run("time.steps=3")
    assert np.isnan(whorl.column("flatness")).tolist() == [True, True, False, True]
    assert np.isfinite(whorl.column("energy")).all()


# Left alone, the defect grows to the size of the flow in both.
@pytest.mark.parametrize(
    ("points", "force"), [([16, 15], "band: [2, 3], power: 0.3"), ([6, 6, 5], "band: [1, 1]")]
)
def test_the_plane_kx_0_stays_hermitian_for_1e5_steps(whorl, points, force):
    whorl.run(
        f"grid.points={points}",
        "physics.viscosity=0.03",
        f"physics.forcing={{kind: constant_power, {force}}}",
        FORCED[1],
        "time={scheme: rk3, steps: 100015}",
        "compute.threads=1",
        "output.statistics.every_steps=1000",
    )
    modes = whorl.arrays("checkpoints")["modes/velocity"]
    plane = modes[..., 0]
    axes = tuple(range(1, plane.ndim))
    assert abs(plane).max() > 0.01
    assert (
        abs(plane - np.roll(np.flip(plane, axes), 1, axes).conj()).max() < 1e-14 * abs(modes).max()
    )


@pytest.mark.parametrize(
    ("settings", "doubt"),
    [
        (["physics.viscosity=1e-4"], "the flow is under-resolved: kmax eta is 0."),
        (
            ["physics.scalars.s={diffusivity: 1e-4, mean_gradient: [1, 0, 0]}"],
            "s is under-resolved",
        ),
        (["physics.viscosity=2", "time={dt: 0.15, end: 3}"], "the energy budget does not close"),
    ],
)
def test_a_doubtful_run_says_so_once(whorl, settings, doubt):
    base = [*FORCED, "grid.points=[16, 16, 16]", "physics.viscosity=0.1", "time={end: 5}"]
    error = whorl.run(*base, *settings, ranks=2, flags=["--quiet"]).stderr
    assert error.count(doubt) == error.count("warning") == 1
    assert doubt in whorl.summary()["warnings"][0]


@pytest.mark.parametrize("time", ["{dt: 1, end: 100}", "{cfl: 10, accuracy: false, end: 100}"])
def test_a_forced_run_that_blows_up_exits_3(whorl, time):
    assert "is probably too large" in whorl.run(*FORCED, f"time={time}", code=3).stderr


def test_a_resolved_run_balances_and_comes_out_as_forecast(whorl):
    settings = [
        *FORCED,
        "grid.points=[32, 32, 32]",
        "physics.viscosity=0.035",
        "time={end: 100, scheme: rk3}",
    ]
    check = ["check", "deck.yaml", *(f"--set={setting}" for setting in settings)]
    forecast = json.loads(whorl.call(*check, "--json").stdout)["forecast"]
    done = whorl.run(*settings)
    averages = whorl.summary()["averages"]
    assert done.stderr == ""
    assert "where the run is stationary" in done.stdout
    assert averages["stationary"]
    assert abs(averages["dissipation"]["mean"] - 0.1) < 2 * averages["dissipation"]["error"] < 0.01
    assert forecast["r_lambda"] == pytest.approx(averages["r_lambda"]["mean"], 0.15)
    assert forecast["kmax_eta"] == pytest.approx(averages["kmax_eta"]["mean"], 0.02)

    check.append("--set=physics.viscosity=1e-3")
    assert "under-resolved" in whorl.call(*check).stdout
    forecast = json.loads(whorl.call(*check, "--json").stdout)["forecast"]
    for cure in (
        f"physics.viscosity={forecast['resolving_viscosity']}",
        f"grid.points={forecast['resolving_points']}",
    ):
        cured = json.loads(whorl.call(*check, f"--set={cure}", "--json").stdout)["forecast"]
        assert 1.499 < cured["kmax_eta"] < 1.7


PLANE = ["grid.points=[8, 8]", "initial.velocity=[sin(y), 0]"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        (["physics.forcing={kind: ornstein_uhlenbeck, correlation_time: 1e-3}"], "must be within"),
        (["physics.forcing={kind: constant_power, band: [1.1, 1.3]}"], "band' has no modes"),
        (["physics.forcing={kind: ornstein_uhlenbeck, band: [50, 60]}"], "band' has no modes"),
        (["physics.forcing={kind: constant_power, band: [2, 1]}"], "from low to high"),
        ([FORCED[0], "initial={}"], "the fluid is at rest"),
        ([FORCED[0], "initial.velocity=[1 + sin(3*y), 0, 0]"], "the fluid is at rest there"),
        (["physics.forcing={kind: kolmogorov, power: 1}"], "power' has no meaning for kolmogorov"),
        (["physics.forcing={kind: kolmogorov, wavenumber: 1.5}"], "does not fit the box"),
        (["physics.forcing={kind: abc, wavenumber: 4}"], "give it more points"),
        (["physics.forcing=[sin(5*y), 0, 0]"], "has no mode that this grid keeps"),
        (["physics.forcing=[1/x, 0, 0]"], "'physics.forcing' is not finite at (0, "),
        (["physics.forcing=abc"], "did you mean {kind: abc}?"),
        (["physics.scalars.pressure.diffusivity=1"], "'pressure' is reserved"),
        (["physics.scalars.s={diffusivity: 1, buoyancy: [0, 1]}"], "has 2 entries"),
        (["physics.scalars.s.diffusivity=1", "initial.s={kind: abc}"], "a scalar cannot be"),
        ([*PLANE, "physics.rotation=[0, 0, 1]"], "needs a 3D grid"),
        ([*PLANE, "physics.forcing={kind: abc}"], "needs a 3D grid"),
        (
            [*PLANE, "physics.scalars.s={diffusivity: 1, mean_gradient: [0, 0, 1]}"],
            "a 2D grid cannot have",
        ),
        (["grid.points=[8, 8]", "initial={}", "output.spectra.axis=z"], "no z axis"),
        (["initial.velocity={kind: random, spectrum: 2 - k}"], "is negative at k = 3"),
        (["initial.velocity={kind: random, spectrum: k, energy: 1}"], "falls too slowly"),
        (["initial.velocity={kind: random, spectrum: bachelor}"], "did you mean 'batchelor'?"),
        (["initial.velocity={kind: random, table: absent.txt}"], "absent.txt: No such file"),
        (["initial.velocity={}"], "needs 'kind', 'formula' or 'noise'"),
        (["time={dt: 1, cfl: 1, end: 1}"], "remove one of them"),
        (["output.statistics.extra=[skew]"], "unknown statistic 'skew'"),
    ],
)
def test_what_cannot_be_done_exits_2(whorl, settings, complaint):
    error = whorl.run(*settings, code=2, ranks=3 if "rest there" in complaint else 1).stderr
    assert error.count(complaint) == 1
    assert not whorl.out.exists()


@pytest.mark.parametrize("deck", sorted(INPUTS.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_example_starts(whorl, deck):
    large = yaml.safe_load(deck.read_text())["grid"]["points"] == [256] * 3
    small = ["grid.points=[48, 48, 48]"] if large else []
    assert whorl.run("time.steps=2", "output.catalyst=false", *small, deck=deck).stderr == ""
    assert whorl.summary()["step"] == 2
