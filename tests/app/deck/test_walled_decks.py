"""What the commands and the audits say about decks with walls."""

import json
import os

import jsonschema
import pytest
import yaml

DECK = """\
parameters: {hot: 1}
grid: {points: [16, 24], length: [2, 1], basis: [fourier, sine_cosine]}
physics: {model: diffusion, scalars: {T: {diffusivity: 0.1}, S: {diffusivity: 0.1}}}
boundaries: {T: {y: [hot, {gradient: 2}]}}
initial: {T: 0}
time: {dt: 0.001, steps: 2}
compute: {threads: 1}
"""
FLOW = ("physics={model: navier_stokes, viscosity: 0.1}", "boundaries=", "initial={}")


@pytest.fixture(autouse=True)
def walled_deck(whorl):
    whorl.deck.write_text(DECK)


def check(whorl, *settings, flags=(), **options):
    return whorl.call("check", "deck.yaml", *(f"--set={s}" for s in settings), *flags, **options)


def notes(whorl, *settings):
    return json.loads(check(whorl, *settings, flags=["--json"]).stdout)["notes"]


def test_check_shows_the_walls_and_the_true_size_of_a_checkpoint(whorl):
    assert (
        "  basis   fourier, sine_cosine\n"
        "  walls   T: {y: [1, {gradient: 2}]}\n"
        "          S: {y: no_flux}\n"
    ) in check(whorl).stdout
    grid = "grid={points: [200, 150], basis: sine_cosine}"
    report = json.loads(check(whorl, grid, flags=["--json"]).stdout)
    assert report["boundaries"]["T"] == {"x": "no_flux", "y": "[1, {gradient: 2}]"}
    whorl.run(grid)
    size = (whorl.out / "checkpoints/00000002.h5").stat().st_size
    assert report["disk"]["checkpoints"]["bytes_each"] == pytest.approx(size, rel=0.02)


def test_the_resolved_deck_repeats_the_run_and_fits_the_schema(whorl):
    whorl.run("boundaries.T.y.1.gradient=-hot", "boundaries.S.y=[0, 0]", "boundaries.S.y.1=3")
    whorl.run("parameters.hot=2", deck="out/deck.yaml", out="hotter")
    whorl.run("boundaries={T: {y: [2, {gradient: -2}]}, S: {y: [0, 3]}}", out="typed")
    for name in ("modes/T", "modes/S"):
        ours, theirs = (whorl.arrays("checkpoints", out=out)[name] for out in ("hotter", "typed"))
        assert ours.any()
        assert (ours == theirs).all()
    validator = jsonschema.Draft7Validator(
        json.loads(whorl.call("options", "--json-schema").stdout)
    )
    for text in (DECK, (whorl.out / "deck.yaml").read_text()):
        validator.validate(yaml.safe_load(text))
    for right, wrong in [("gradient", "slope"), ("[hot, ", "["), ("sine_cosine", "walls")]:
        assert not validator.is_valid(yaml.safe_load(DECK.replace(right, wrong)))


def test_a_huge_boundary_value_needs_double_precision(whorl):
    (note,) = notes(whorl, "compute.precision=single", "parameters.hot=1e35")
    assert "T is about 1e+35, too large for single precision" in note


def test_a_tuned_plan_is_not_used_for_other_bases(whorl):
    options = {"ranks": 2, "env": {**os.environ, "XDG_CACHE_HOME": str(whorl.folder / "cache")}}
    tune = "compute={tune: true, tune_budget: 0s, threads: 1}"
    whorl.run(tune, "grid.basis=fourier", "boundaries=", out="periodic", **options)
    assert "Timed" in whorl.run(tune, **options).stdout
    assert len(list((whorl.folder / "cache/whorl").iterdir())) == 2


def test_a_cold_block_with_a_hot_wall_runs_without_alarm(whorl):
    done = whorl.run()
    assert done.stderr == ""
    assert "Every field is resolved" in done.stdout


@pytest.mark.parametrize(
    "settings",
    [
        ("initial={T: exp(3*y), S: (y*(1 - y))^1.5}", "physics.scalars.S.diffusivity=1 + y"),
        ("grid.dealias=two_thirds", "initial={T: 1 + sin(14.5*pi*y), S: y^3 + cos(15*pi*y)}"),
        (*FLOW, "initial.velocity=[y, 0]", "physics.forcing=[y^2, 1]"),
        (*FLOW, "initial.vorticity=1 + y"),
    ],
)
def test_a_formula_need_not_be_periodic_between_walls(whorl, settings):
    assert notes(whorl, *settings) == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["initial.S=x*y"], "is not periodic along x"),
        (
            ["grid.dealias=two_thirds"],
            "'initial.T' is 0 next to the wall y = 0, which holds it at 1",
        ),
        (["grid.dealias=two_thirds", "initial={}"], "'initial.T' is 0 next to the wall y = 0"),
        (
            ["grid.dealias=two_thirds", "initial={T: 1, S: cos(18*pi*y)}"],
            "the modes up to 15 along y",
        ),
        ([*FLOW, "initial.velocity=[1, 0.5]"], "wall y = 0, where its y component reaches 0.5"),
    ],
)
def test_a_formula_that_contradicts_the_grid_gets_one_warning(whorl, settings, words):
    (note,) = notes(whorl, *settings)
    assert words in note


@pytest.mark.parametrize(
    ("setting", "words", "ranks"),
    [
        ("initial.S=cos(40*pi*y)", "varies too fast along y for 24 points", 1),
        ("grid.basis=legendre", "sine_cosine if it has walls", 1),
        ("grid.basis=[periodic, walls]", "fourier if it is periodic", 1),
        ("grid.basis=[sine_cosine]", "give each axis its basis", 1),
        ("boundaries.T=0", "name the field and then the axis", 1),
        ("boundaries={y: {T: 0}}", "has the axis before the field; write {T: {y: ...}}", 1),
        ("boundaries.T={top: 0, bottom: 1}", "as in {y: [lower, upper]}", 1),
        ("boundaries.T.y={top: 0, bottom: 1}", "list the two walls as [lower, upper]", 1),
        ("boundaries.T.y=Dirichlet", "write just the number", 1),
        ("boundaries.T.y=[0, insulated]", "write no_flux for an insulated wall", 3),
        ("boundaries.T.y=periodic", "periodic where 'grid.basis' is fourier", 1),
        ("boundaries.T.y=sin(x)", "the same all over its wall", 1),
        ("boundaries.T.y=[1]", "or two as [lower, upper]", 1),
        ("boundaries.T.y=[1, null]", "is empty; give a scalar a number", 1),
        ("boundaries.T.x=0", "'grid.basis: [sine_cosine, sine_cosine]'", 3),
        ("boundaries.velocity.y=no_slip", "line the wall with 'physics.solid'", 1),
        ("boundaries.Temp.y=0", "names no evolved field", 1),
    ],
)
def test_a_bad_wall_gets_one_message_with_the_remedy(whorl, setting, words, ranks):
    assert whorl.run(setting, ranks=ranks, code=2).stderr.count(words) == 1
    assert not whorl.out.exists()
