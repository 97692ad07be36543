"""The audits of a run with a Chebyshev axis warn of mistakes, and not of ordinary starts."""

import pytest
from channels import run_quietly, write

CONVECTION = {"viscosity": 0.01, "scalars": {"T": {"diffusivity": 0.01, "buoyancy": [0, 1]}}}
HOT_FLOOR = {"T": {"y": [1, 0]}}


def check(whorl, initial, code=0):
    write(whorl, [16, 48], [2, 1], CONVECTION, {"end": 1}, boundaries=HOT_FLOOR, initial=initial)
    done = whorl.call("check", "deck.yaml", code=code)
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("initial", "note"),
    [
        ({"T": "exp(-y/0.01)"}, None),
        ({"T": "1 - y + exp(-((y - 0.5)/0.02)^2)"}, "the modes up to 31 along y miss it"),
        ({"T": "y"}, "'initial.T' is 0 next to the wall y = 0, which holds it at 1"),
        ({"velocity": ["1 - y^2", "0"]}, "the x component of 'initial.velocity' is 1 next to"),
        ({"velocity": ["0", "sin(pi*x)"]}, "passes through the wall y = 0"),
        ({"velocity": ["1", "0"], "T": "0.01*sin(pi*x)*sin(pi*y)"}, None),
    ],
)
def test_formulas_are_judged_on_the_chebyshev_points(whorl, initial, note):
    log = check(whorl, initial)
    assert note in log if note else "  note  " not in log


def test_an_aliased_formula_is_refused(whorl):
    assert "varies too fast along y" in check(whorl, {"T": "1 - y + sin(44*pi*y)"}, code=2)


@pytest.mark.parametrize(
    ("start", "precision"),
    [({"noise": 0.01}, "single"), ({"formula": 0, "noise": 0.01}, "double"), (0, "single")],
)
def test_convection_starts_without_an_alarm(whorl, start, precision):
    time = {"end": 15}
    write(whorl, [32, 32], [2, 1], CONVECTION, time, boundaries=HOT_FLOOR, initial={"T": start})
    run_quietly(whorl, f"compute.precision={precision}")


@pytest.mark.parametrize("time", [{}, {"dt": 0.02}, {"accuracy": False, "max_dt": 0.05}])
@pytest.mark.parametrize(
    ("physics", "wall"),
    [
        ({"forcing": [1, 0]}, "no_slip"),
        ({"mean_velocity": [1, 0]}, "no_slip"),
        ({}, {"velocity": [1, 0]}),
    ],
)
def test_a_driven_flow_may_gain_energy_from_rest(whorl, physics, wall, time):
    walls = {"velocity": {"y": ["no_slip", wall]}}
    write(
        whorl, [4, 48], [2, 1], {"viscosity": 0.01, **physics}, {"end": 2, **time}, boundaries=walls
    )
    run_quietly(whorl)
    assert whorl.column("energy")[-1] > 0.01


def test_a_step_that_is_too_long_still_stops_the_run(whorl):
    initial = {"T": {"noise": 0.1}}
    time = {"end": 100, "dt": 1}
    write(whorl, [32, 32], [2, 1], CONVECTION, time, boundaries=HOT_FLOOR, initial=initial)
    assert "time.dt = 1 is probably too large" in whorl.run(code=3).stderr
