"""`physics.solid`, against exact flows and published drags, under the default penalty."""

import json
import math

import h5py
import numpy as np
import pytest


def write(whorl, points, physics, end, length=1, **blocks):
    deck = {
        "grid": {"points": points, "length": length},
        "physics": {"model": "navier_stokes", "viscosity": 1, **physics},
        "initial": {},
        "time": {"end": end},
        "compute": {"threads": 1},
        **blocks,
    }
    whorl.deck.write_text(json.dumps(deck))


def last(whorl, name, out="out"):
    return whorl.column(name, out)[-1]


def snapshot_of(*fields):
    return {"snapshots": {"every": 1e9, "fields": fields}}


def run_quietly(whorl, *settings, **options):
    assert whorl.run(*settings, **options).stderr == ""


CYLINDER = "(x - 0.5)^2 + (y - 0.5)^2 < 0.1/pi"


@pytest.mark.parametrize(("low", "high"), [(0.25, 0.75), (0.2571, 0.7802), (0, 0.6113)])
def test_poiseuille_flow_between_slabs_at_any_offset(whorl, low, high):
    solid = {"where": f"y < {low} || y > {high}"}
    write(whorl, [1, 96], {"mean_velocity": [1, 0], "solid": solid}, 0.06)
    run_quietly(whorl)
    # Walls that are out of place by a tenth of a cell would change this by 1% or more.
    assert last(whorl, "permeability") == pytest.approx((high - low) ** 3 / 12, rel=0.009)
    assert last(whorl, "porosity") == pytest.approx(high - low, abs=1e-5)


# At the higher speeds, the penalty time follows the speed, and the mask is raised to a power.
@pytest.mark.parametrize("speed", [1, 200, 600])
def test_couette_flow_has_the_exact_stress_at_any_cell_reynolds_number(whorl, speed):
    solid = {
        "where": "abs(y - 0.253) < 0.1 || abs(y - 0.753) < 0.1",
        "velocity": [f"y < 0.5 ? -{speed} : {speed}", 0],
    }
    write(whorl, [1, 64], {"solid": solid}, 0.04)
    run_quietly(whorl)
    # Each of two gaps takes the power stress * 2 speed. A tenth of a cell would be 1%.
    assert last(whorl, "solid_work") == pytest.approx(2 * (2 * speed) ** 2 / 0.3, rel=0.005)
    losses = last(whorl, "dissipation") + last(whorl, "solid_dissipation")
    assert losses == pytest.approx(last(whorl, "solid_work"), rel=1e-4)


@pytest.mark.parametrize("factor", ["1", "(1 - exp(-1000*t))"])
def test_a_velocity_may_switch_right_at_the_surface(whorl, factor):
    solid = {"where": "y < 0.125 || y > 0.875", "velocity": [f"y > 0.875 ? {factor} : 0", 0]}
    write(whorl, [1, 64], {"solid": solid}, 0.6)
    run_quietly(whorl, "grid.basis=[fourier, sine_cosine]")
    assert last(whorl, "mean_velocity_x") == pytest.approx(0.5, abs=1e-4)
    assert last(whorl, "solid_work") == pytest.approx(1 / 0.75, rel=0.005)


def test_taylor_couette_flow(whorl):
    inner, outer = 0.2, 0.43
    solid = {
        "where": f"r < {inner} || r > {outer}",
        "velocity": "r < 0.3 ? [0.5 - y, x - 0.5] : [0, 0]",
    }
    define = {"r": "sqrt((x - 0.5)^2 + (y - 0.5)^2)"}
    output = snapshot_of("velocity")
    write(whorl, [48, 48], {"solid": solid}, 0.05, define=define, output=output)
    run_quietly(whorl)
    fields = whorl.arrays("snapshots")
    b = inner**2 * outer**2 / (outer**2 - inner**2)
    r = np.arange(12, 19) / 48
    along_x = fields["velocity"][24, 36:43, 1]
    assert along_x == pytest.approx(b * (1 / r - r / outer**2), abs=0.015 * inner)
    assert last(whorl, "solid_work") == pytest.approx(4 * math.pi * b, rel=0.04)


def test_the_drag_of_an_array_of_cylinders_converges_at_second_order(whorl):
    physics = {"mean_velocity": [1e-3, 0], "solid": {"where": CYLINDER}}
    write(whorl, [24, 24], physics, 0.1)
    errors = []
    for points in (24, 48):
        out = f"on_{points}"
        run_quietly(whorl, f"grid.points=[{points},{points}]", out=out)
        force = last(whorl, "solid_force_x", out)
        errors.append(force / 1e-3 / 24.83 - 1)  # Sangani and Acrivos (1982)
        assert last(whorl, "pressure_gradient_x", out) == pytest.approx(-force)
        assert last(whorl, "mean_velocity_x", out) == 1e-3
        assert last(whorl, "permeability", out) == pytest.approx(1e-3 / force)
        assert abs(last(whorl, "budget_residual", out)) < 1e-4 * last(whorl, "pressure_work", out)
    assert abs(errors[1]) < 0.035
    assert 3.3 < errors[0] / errors[1] < 4.7


def test_a_slab_across_a_force_takes_all_of_it_through_the_pressure(whorl):
    physics = {"forcing": [0, 3], "solid": {"where": "y < 0.25"}}
    write(whorl, [1, 64], physics, 0.005, length=[2, 1], output=snapshot_of("pressure"))
    run_quietly(whorl)
    assert last(whorl, "solid_force_y") == pytest.approx(3 * 2, rel=1e-4)
    assert last(whorl, "permeability") == pytest.approx(
        last(whorl, "penalty_time") / 0.25, rel=1e-4
    )
    pressure = whorl.arrays("snapshots")["pressure"][:, 0]
    assert pressure[56] - pressure[24] == pytest.approx(3 * 0.5, rel=0.01)


def test_a_body_holds_a_fast_flow_with_no_viscosity_to_speak_of(whorl):
    physics = {
        "viscosity": 0,
        "les": {"kind": "smagorinsky"},
        "mean_velocity": [1, 0],
        "solid": {"where": CYLINDER},
    }
    write(whorl, [48, 48], physics, 0.5, output=snapshot_of("velocity"))
    run_quietly(whorl)
    assert np.abs(whorl.arrays("snapshots")["velocity"][21:28, 21:28]).max() < 0.08
    assert last(whorl, "penalty_time") == pytest.approx(
        1 / (4 * 48 * math.sqrt(2 * last(whorl, "energy")))
    )


def test_an_oscillating_plate_drives_the_stokes_layer(whorl):
    solid = {"where": "abs(y - 0.5) < 0.1", "velocity": ["sin(200*t)", 0]}
    write(whorl, [1, 96], {"solid": solid}, 0.1, output=snapshot_of("velocity"))
    run_quietly(whorl)
    y = np.arange(62, 96) / 96
    k = np.sqrt(200j)
    exact = (np.exp(20j) * np.cosh(k * (1 - y)) / np.cosh(0.4 * k)).imag
    # Add the transient, which is its slowest mode by then.
    rate = (math.pi / 0.8) ** 2
    slowest = 4 / math.pi * 200 * rate / (200**2 + rate**2) * math.exp(-0.1 * rate)
    exact += slowest * np.cos(math.pi * (1 - y) / 0.8)
    assert whorl.arrays("snapshots")["velocity"][62:, 0, 0] == pytest.approx(exact, abs=0.015)


def test_an_insulated_scalar_stays_in_the_fluid_and_does_not_react_in_the_solid(whorl):
    scalars = {"c": {"diffusivity": 1}, "made": {"diffusivity": 1, "reaction": 1}}
    physics = {"scalars": scalars, "solid": {"where": "y < 0.2 || y > 0.8"}}
    initial = {"c": "exp(-((y - 0.45)/0.05)^2)"}
    write(whorl, [1, 64], physics, 0.15, initial=initial, output=snapshot_of("c", "made"))
    run_quietly(whorl)
    fields = whorl.arrays("snapshots")
    total = 0.05 * math.sqrt(math.pi)
    assert last(whorl, "c_mean") == pytest.approx(total, rel=1e-10)
    # The fluid's capacity is too large by less than a cell at each wall.
    assert fields["c"][15:50].mean() == pytest.approx(total / 0.6, rel=2 / (0.6 * 64))
    assert abs(np.roll(fields["c"], 8)[:17].mean()) < 0.01 * total / 0.6
    assert last(whorl, "made_mean") == pytest.approx(0.15 * 0.6, rel=1e-4)


def test_a_flow_does_not_carry_an_insulated_scalar_into_the_solid(whorl):
    physics = {
        "viscosity": 0.05,
        "mean_velocity": [1, 0],
        "scalars": {"c": {"diffusivity": 0.01}},
        "solid": {"where": CYLINDER},
    }
    initial = {"c": "exp(8*(cos(2*pi*x) - 1))"}
    write(whorl, [32, 32], physics, 4, initial=initial, output=snapshot_of("c"))
    run_quietly(whorl)
    total = whorl.column("c_mean")[0]
    assert last(whorl, "c_mean") == pytest.approx(total, rel=1e-10)
    # By now the fluid that leaks through this coarse body has passed through it about twice.
    assert abs(whorl.arrays("snapshots")["c"][13:20, 13:20].mean()) < 0.15 * total


def test_a_solid_holds_a_scalar_at_its_value(whorl):
    solid = {
        "where": "abs(y - 0.253) < 0.1 || abs(y - 0.753) < 0.1",
        "scalars": {"T": "y < 0.5 ? 1 : 3", "cooled": 0},
    }
    scalars = {"T": {"diffusivity": 2}, "cooled": {"diffusivity": 2, "reaction": 1}}
    write(whorl, [1, 64], {"scalars": scalars, "solid": solid}, 0.04, output=snapshot_of("T"))
    run_quietly(whorl)
    y = np.arange(26, 39) / 64
    exact = 1 + 2 * (y - 0.353) / 0.3
    assert whorl.arrays("snapshots")["T"][26:39, 0] == pytest.approx(exact, abs=0.005)
    assert last(whorl, "cooled_from_solid") == pytest.approx(-0.6, rel=1e-3)


def write_image(whorl, image):
    with h5py.File(whorl.folder / "rock.h5", "w") as file:
        file["rock"] = image.astype(np.uint8)


IMAGE = {"file": "rock.h5", "labels": {"7": 0, "255": 1}}


def test_an_image_gives_the_mask_of_its_voxels_and_a_restart_notices_a_change(whorl):
    y, x = np.mgrid[:20, :16]
    write_image(whorl, np.where((y >= 17) | (y < 3) | (x == 99), 255, 7))
    output = {**snapshot_of("solid"), "statistics": {"columns": {"share": "mean(solid)"}}}
    write(whorl, [16, 20], {"solid": {"where": IMAGE}}, 1e-3, length=[0.8, 1], output=output)
    whorl.run()
    whorl.run("physics.solid.where=y < 0.125 || y > 0.825", out="formula")
    mask = whorl.arrays("snapshots")["solid"]
    assert mask == pytest.approx(whorl.arrays("snapshots", out="formula")["solid"], abs=2e-4)
    assert last(whorl, "share") == pytest.approx(0.3)
    write_image(whorl, np.where(y >= 17, 255, 7))
    assert "rock.h5" in whorl.run("time.end=2e-3", code=2).stderr


def test_three_ranks_and_a_restart_give_the_same_bits(whorl):
    solid = {
        "where": "x^2 + (y - 0.4)^2 + (z - 0.9)^2 < 0.1",
        "velocity": [0, "t*z", 0],
        "scalars": {"T": 1},
    }
    scalars = {"T": {"diffusivity": 0.01, "buoyancy": [0, 0, 1]}, "c": {"diffusivity": 0.01}}
    physics = {"viscosity": 0.01, "mean_velocity": [1, 0, 0], "scalars": scalars, "solid": solid}
    write(whorl, [16, 12, 10], physics, 0, initial={"c": "sin(2*pi*x)"}, time={"steps": 8})
    whorl.run()
    whorl.run("time.steps=4", out="parts", ranks=3)
    whorl.run(out="parts", ranks=3)
    assert whorl.state("parts") == whorl.state()
    for name in ("solid_force_z", "T_from_solid", "c_variance"):
        assert whorl.column(name, "parts") == whorl.column(name)
    whorl.run("compute.precision=single", out="single")
    force = last(whorl, "solid_force_x")
    assert last(whorl, "solid_force_x", "single") == pytest.approx(force, rel=1e-3)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("physics.solid.where=x > -1", "fills the whole box, and leaves no fluid"),
        ("physics.solid.where=x > 2", "covers no grid point"),
        ("physics.solid.where=x < t", "a solid cannot change its place"),
        ("physics.solid.where=x - 0.5", "it compares nothing"),
        ("physics.solid.where={file: rock.h5}", "map the image with 'labels'"),
        ("physics.solid.velocity=velocity", "but no field"),
        ("physics.solid.scalars={T: 1}", "'T', which is not one of 'physics.scalars'"),
        ("time.dt=0.01", "the longest step that is stable with this solid"),
        ("grid.dealias=phase_shift", "'physics.solid.where' is known only at its points"),
        (
            "physics={model: diffusion, scalars: {c: {diffusivity: 1}}, solid: {where: x < 0.5}}",
            "give a solid a diffusivity of zero",
        ),
    ],
)
def test_bad_solids_are_refused(whorl, setting, message):
    write_image(whorl, 255 * np.eye(16))
    write(whorl, [16, 16], {"solid": {"where": CYLINDER}}, 1)
    assert message in whorl.call("check", "deck.yaml", "--set", setting, code=2).stderr


def test_a_run_on_several_ranks_refuses_a_solid_that_fills_the_box(whorl):
    write(whorl, [16, 16], {"solid": {"where": "x + y > -1"}}, 1)
    assert whorl.run(ranks=2, code=2).stderr.count("fills the whole box") == 1
    assert not whorl.out.exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["physics.solid.velocity=[0, sin(t)]"], "runs into the upper wall of y"),
        (["boundaries.T.y=[0, 1]"], "the solid covers the upper wall and insulates T"),
        (["boundaries.T.y=[1, no_flux]"], None),
        (["boundaries.T.y=[0, 1]", "physics.solid.scalars.T=1"], None),
        (["physics.solid.velocity=[2*cos(2*pi*x)*cos(pi*y), 4*sin(2*pi*x)*sin(pi*y)]"], None),
    ],
)
def test_a_solid_may_not_contradict_a_wall(whorl, settings, message):
    physics = {"solid": {"where": "y > 0.8"}, "scalars": {"T": {"diffusivity": 1}}}
    write(whorl, [16, 16], physics, 1e-3)
    basis = "grid.basis=[fourier, sine_cosine]"
    result = whorl.run(basis, *settings, ranks=2, code=2 if message else 0)
    assert result.stderr.count(message or "error") == (1 if message else 0)


def test_a_force_across_the_walls_drives_no_flow_and_has_no_permeability(whorl):
    write(whorl, [16, 16], {"solid": {"where": CYLINDER}, "forcing": [0, 1]}, 0.02)
    run_quietly(whorl, "grid.basis=[fourier, sine_cosine]")
    assert last(whorl, "energy") < 1e-30
    assert "permeability" not in (whorl.out / "statistics.csv").read_text()


def test_check_knows_the_steps_that_the_penalty_takes(whorl):
    write(whorl, [32, 32], {"solid": {"where": CYLINDER}, "mean_velocity": [0.01, 0]}, 0.2)
    predicted = json.loads(whorl.call("check", "deck.yaml", "--json").stdout)["steps"]
    run_quietly(whorl)
    assert predicted == pytest.approx(last(whorl, "step"), rel=0.15)


@pytest.mark.parametrize("diffusivity", [0, 0.1])
def test_a_term_may_not_carry_an_insulated_scalar_into_the_solid(whorl, diffusivity):
    whorl.deck.write_text(f"""\
grid: {{points: [8, 64], length: [1, 2]}}
physics:
  model: navier_stokes
  viscosity: 0.1
  scalars: {{T: {{diffusivity: {diffusivity}}}}}
  solid: {{where: "y > 1"}}
  terms: {{T: "-1e-4*lap(lap(T))"}}
initial: {{T: "y < 1 ? 1 : 0"}}
time: {{steps: 2}}
""")
    assert "would carry it into the solid that insulates it" in whorl.run(code=2).stderr
    whorl.run("physics.terms.T=-T")
