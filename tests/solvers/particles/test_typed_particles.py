"""Particles that a field of typed equations carries, with the default steps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from typed_decks import refusal, solve, typed, write

TRACERS = {"tracers": {"count": 8}}


def path_ends(whorl, deck, **options):
    solve(whorl, deck, **options)
    return (whorl.arrays("particles", step)["unwrapped_position"] for step in (0, -1))


def test_a_steady_field_limits_the_steps_of_linear_equations(whorl):
    deck = typed(
        {"c": "real", "u": "solenoidal"},
        {"c": "lap(c)", "u": [0, 0]},
        {"u": ["sin(x) * cos(y)", "-cos(x) * sin(y)"]},
        [32, 32],
        particles=TRACERS,
        time={"end": 20},
    )
    start, end = path_ends(whorl, deck)

    def cells(_, point):
        return [np.sin(point[0]) * np.cos(point[1]), -np.cos(point[0]) * np.sin(point[1])]

    exact = [solve_ivp(cells, (0, 20), at[:2], rtol=1e-9, atol=1e-9).y[:, -1] for at in start]
    assert_allclose(end[:, :2], exact, atol=0.05)
    assert whorl.summary()["step"] < 1000


def test_the_steps_follow_a_named_carrier_through_rest_on_a_line(whorl):
    deck = typed(
        {"a": "vector", "u": "vector"},
        {"a": "-400*u", "u": "a"},
        {"a": ["200"]},
        [16],
        physics={"carrier": "u"},
        particles=TRACERS,
        time={"end": 2},
    )
    start, end = path_ends(whorl, deck)
    assert_allclose(end - start, np.tile([(1 - np.cos(40)) / 2, 0, 0], (8, 1)), atol=0.005)
    assert whorl.summary()["step"] < 4000


def test_typed_navier_stokes_carries_them_as_the_model_does_on_any_ranks(whorl):
    deck = typed(
        {"velocity": "solenoidal"},
        {"velocity": "0.1*lap(velocity) - dot(velocity, grad(velocity))"},
        {"velocity": ["sin(2*y)", "cos(x)"]},
        [16, 12],
        particles={**TRACERS, "drops": {"count": 3, "response_time": 0.1, "gravity": [0, -1]}},
        time={"dt": 0.05, "steps": 6},
    )
    _, end = path_ends(whorl, deck)
    _, built_in = path_ends(
        whorl, {**deck, "physics": {"model": "navier_stokes", "viscosity": 0.1}}
    )
    assert_allclose(end, built_in, atol=1e-12)

    write(whorl, {**deck, "time": {"steps": 12}})
    whorl.run(out="unbroken")
    whorl.run("time.steps=7", out="resumed")
    whorl.run(out="resumed", ranks=3)
    last = [whorl.folder / out / "particles/00000012.h5" for out in ("unbroken", "resumed")]
    assert last[0].read_bytes() == last[1].read_bytes()


@pytest.mark.parametrize(
    ("kind", "physics", "message"),
    [
        ("real", {}, "none of 'physics.fields' is a vector"),
        ("vector", {"carrier": "c"}, "'physics.carrier' must be an evolved vector field, not 'c'"),
    ],
)
def test_particles_need_a_vector(whorl, kind, physics, message):
    blocks = {"physics": physics, "particles": TRACERS, "time": {"steps": 1}}
    deck = typed({"c": "real", "u": kind}, {"c": "-c", "u": "-u"}, {"c": "1"}, [8, 8], **blocks)
    assert message in refusal(whorl, deck)


def test_default_steps_follow_a_tracer_through_the_extrema_of_its_velocity(whorl):
    whorl.deck.write_text("""\
grid: {points: [8, 8]}
physics: {model: navier_stokes, viscosity: 0, terms: {velocity: "[cos(y)*cos(t), 0]"}}
initial: {}
particles: {p: {count: 1, x: 1, y: 0}}
time: {end: 9}
output: {particles: true}
""")
    whorl.run()
    # Equal steps of the phase that the default accuracy allows would leave an error of 2.5e-3.
    x = whorl.arrays("particles")["unwrapped_position"][0, 0]
    assert x == pytest.approx(2 - np.cos(9), abs=5e-3)


def test_a_carrier_that_flows_through_a_wall_is_refused(whorl):
    whorl.deck.write_text("""\
grid: {points: [8, 8], basis: [fourier, sine_cosine]}
physics: {model: equations, fields: {v: vector}, equations: {v: "lap(v)"}}
boundaries: {v: {y: no_flux}}
initial: {v: [0, 1]}
particles: {p: {count: 1}}
time: {end: 1}
""")
    assert "v flows through a wall of y" in whorl.run(code=2).stderr
    whorl.run("boundaries.v.y=free_slip", "initial.v=[1, 0]")
