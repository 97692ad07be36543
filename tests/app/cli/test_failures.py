"""Each failure gets one message and its own exit code, on any rank count."""

import re
import resource

import pytest


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_bad_key_is_reported_once_and_nothing_is_written(whorl, ranks):
    whorl.deck.write_text(whorl.deck.read_text().replace("viscosity", "viscocity"))
    error = whorl.run(ranks=ranks, code=2).stderr
    line = "deck.yaml:5:3: unknown key 'physics.viscocity'; did you mean 'viscosity'?\n"
    assert error.count(line) == 1
    assert not whorl.out.exists()


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("time.dt=0", "must be a number above 0"),
        ("time.steps=", "needs an end"),
        ("time.step=5", "did you mean 'steps'?"),
        ("output.snapshots.fields=[vorticty]", "did you mean 'vorticity'?"),
        ("output.snapshots.fields=[velocity, velocity]", "twice"),
        ("output.images.plane={x: 1, y: 1}", "exactly one"),
        ("output.images.plane.z=32", "must lie in the box"),
        ("output.images.range=[1, 0]", "from low to high"),
        ("output.images.colour_map=virdis", "did you mean 'viridis'?"),
        ("output.checkpoints.every_wall=30", "such as 90s"),
        ("output.statistics=3", "a block, true or false"),
        ("compute.precision=float", "double or single"),
        ("initial.velocity=[1e200*sin(y), 0, 0]", "too large"),
    ],
)
def test_bad_values_exit_2(whorl, setting, complaint):
    error = whorl.run("grid.points=[16, 14, 10]", setting, code=2).stderr
    assert complaint in error
    assert error.count("\n") == 1
    assert not whorl.out.exists()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "subcommand is required"),
        (["rnu"], "did you mean 'run'?"),
        (["deck.yaml"], "whorl run deck.yaml"),
        (["run"], "DECK is required"),
        (["run", "absent.yaml"], "cannot read absent.yaml: No such file"),
        (["run", "deck.yaml", "--ouput", "x"], "did you mean '--output'?"),
        (["--quiet", "run", "deck.yaml"], "must come after 'run'"),
        (["run", "deck.yaml", "x"], "unexpected argument 'x'"),
        (["check", "deck.yaml", "--ranks", "0"], "--ranks"),
    ],
)
def test_bad_arguments_exit_2(whorl, words, complaint):
    assert complaint in whorl.call(*words, code=2).stderr


def test_a_formula_that_fails_on_one_rank_spares_the_old_output(whorl):
    whorl.run()
    before = whorl.files()
    singular = 'initial.velocity=["z > 5.5 ? 1/x : 0", 0, 0]'
    error = whorl.run(singular, flags=["--overwrite"], ranks=3, code=2).stderr
    assert error.count("'initial.velocity' is not finite at (0, ") == 1
    assert whorl.files() == before


@pytest.mark.parametrize("side", [16384, 2**26])
def test_a_grid_that_cannot_fit_is_refused_with_its_size(whorl, side):
    error = whorl.run(f"grid.points=[{side}, {side}, {side}]", ranks=2, code=1).stderr
    assert len(re.findall(r"needs \S+ [TE]iB of memory", error)) == 1
    assert not whorl.out.exists()


@pytest.mark.parametrize("ranks", [1, 3])
def test_divergence_says_when_and_why_and_keeps_the_checkpoint(whorl, ranks):
    whorl.run()
    good = whorl.state()
    error = whorl.run("time={dt: 0.6, steps: 100}", ranks=ranks, code=3).stderr
    assert (
        len(re.findall(r"diverged at step 1\d \(t = .*time.dt = 0.6 is probably too large", error))
        == 1
    )
    assert whorl.summary()["status"] == "diverged"
    assert whorl.state() == good

    whorl.run("time.steps=20")
    whorl.run("time.steps=20", out="unbroken")
    assert whorl.column("energy") == pytest.approx(whorl.column("energy", "unbroken"), 1e-14)


@pytest.mark.parametrize("kind", ["snapshots", "images", "checkpoints"])
def test_an_output_that_cannot_be_written_stops_all_ranks(whorl, kind):
    whorl.out.mkdir()
    (whorl.out / kind).write_text("in the way")
    error = whorl.run(f"output.{kind}=true", ranks=3, code=1).stderr
    assert error.count(f"cannot create out/{kind}") == 1
    assert whorl.summary()["status"] == "failed"


def test_a_failed_write_leaves_the_earlier_checkpoint_whole(whorl):
    grid = "grid.points=[96, 96, 96]"
    whorl.run(grid, "time.steps=1")
    good = whorl.state()

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5 << 20, 5 << 20))

    error = whorl.run(grid, "time.steps=2", code=1, preexec_fn=limit_file_size).stderr
    assert "cannot write out/checkpoints/00000002.h5: File too large" in error
    assert whorl.steps_in("checkpoints") == [1]
    assert whorl.state() == good


def test_doubts_are_voiced_even_when_quiet(whorl):
    lost = whorl.run('initial.velocity=["sin(x)", 0, 0]', flags=["--quiet"]).stderr
    assert "little of 'initial.velocity' is left" in lost
    risky = whorl.run("time={dt: 1, steps: 0}", flags=["--quiet", "--overwrite"]).stderr
    assert "above this flow's CFL limit" in risky
