"""whorl inspect, verify, options --json-schema, and the disk use in whorl check."""

import json
import random

import h5py
import jsonschema
import pytest
import yaml


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 4
    path.write_bytes(data)


@pytest.mark.parametrize("ranks", [1, 3])
def test_inspect_describes_a_run_and_its_files(whorl, ranks):
    whorl.run("output={snapshots: {precision: fixed16}, checkpoints: {every_steps: 4}}")
    run = whorl.inspect(ranks=ranks)
    assert (run["status"], run["step"], run["statistics_rows"]) == ("finished", 10, 11)
    assert [file["step"] for file in run["checkpoints"]] == [8, 10]
    assert run["resumes_from"] == "out/checkpoints/00000010.h5"

    checkpoint = whorl.inspect(run["resumes_from"], ranks=ranks)
    assert (checkpoint["kind"], checkpoint["points"]) == ("checkpoint", [16, 12, 10])
    assert checkpoint["fields"][0]["shape"] == [3, 7, 7, 6]
    assert checkpoint["deck"] in (whorl.out / "deck.yaml").read_text()
    text = whorl.call("inspect", "out/snapshots/00000010.h5", ranks=ranks).stdout
    assert "snapshot at step 10 (t = 0.1)" in text
    assert "velocity [10, 12, 16, 3] int16, error at most" in text
    assert "It resumes from out/checkpoints/00000010.h5" in whorl.call("inspect", "out").stdout


@pytest.mark.parametrize("kind", ["checkpoints", "snapshots"])
def test_inspect_finds_damage_and_exits_1(whorl, kind):
    whorl.run("output={snapshots: true, checkpoints: {every_steps: 4}}")
    path = whorl.out / kind / "00000010.h5"
    flip(path, path.stat().st_size // 2)
    assert whorl.inspect(path, code=1)["fields"][0]["checksum"] == "failed"
    done = whorl.call("inspect", "out", ranks=2, code=1)
    assert f"DAMAGED  out/{kind}/00000010.h5" in done.stdout
    assert done.stderr.count("the checksum of velocity fails") == 1
    path.write_bytes(path.read_bytes()[:3000])
    assert "truncated" in whorl.inspect(path, code=1)["problem"]


def test_no_flipped_bit_of_a_checkpoint_goes_unseen(whorl):
    whorl.run("grid.points=[4, 4, 4]")
    path = whorl.out / "checkpoints/00000010.h5"
    for offset in random.Random(1).sample(range(path.stat().st_size), 100):
        flip(path, offset)
        assert not whorl.inspect(path, code=1)["sound"]
        flip(path, offset)


def test_inspect_says_when_a_path_is_not_whorls(whorl):
    with h5py.File(whorl.folder / "mine.h5", "w") as file:
        file["theta"] = [1.0, 2.0]
    assert "theta [2] float64, checksum none" in whorl.call("inspect", "mine.h5").stdout
    for path, complaint in [("absent", "No such"), ("deck.yaml", "not an HDF5"), (".", "no run")]:
        assert complaint in whorl.call("inspect", path, code=2).stderr


@pytest.mark.parametrize(
    ("ranks", "compute"),
    [(1, "{}"), (3, "{precision: single}"), (4, "{process_grid: [2, 2], transport: fixed16}")],
)
def test_verify_passes_and_writes_nothing(whorl, ranks, compute):
    log = whorl.call("verify", "--set", f"compute={compute}", ranks=ranks).stdout
    assert log.count("All 10 exact solutions are reproduced") == 1
    assert list(whorl.folder.iterdir()) == [whorl.deck]


def test_verify_catches_a_transform_that_is_slightly_wrong(whorl):
    done = whorl.call("verify", env=whorl.fault("wrong_fft"), code=1)
    assert "FAILED  drifting ABC flow on 20 x 14 x 12" in done.stdout
    assert "1 of 10 exact solutions came out wrong" in done.stderr
    assert "unknown key 'time'" in whorl.call("verify", "--set", "time.dt=1", code=2).stderr


def test_the_schema_accepts_real_decks_and_no_typos(whorl):
    schema = json.loads(whorl.call("options", "--json-schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    whorl.run(
        "output={snapshots: {box: {x: [0, pi]}, deflate: 3}, images: true}", "job.walltime=1h"
    )
    for deck in [*whorl.inputs.glob("*.yaml"), whorl.deck, whorl.out / "deck.yaml"]:
        validator.validate(yaml.safe_load(deck.read_text()))
    for right, wrong in [
        ("viscosity", "viscocity"),
        ("navier_stokes", "euler"),
        ("dt: 0.01", "dt: -1"),
        ("steps: 10", "steps: 1.5"),
        ("10]", "10, 8]"),
        ("  points: [16, 12, 10]", "  length: 1"),
    ]:
        assert not validator.is_valid(yaml.safe_load(whorl.deck.read_text().replace(right, wrong)))


@pytest.mark.parametrize(
    "snapshots", ["every: 0.03", "every_steps: 5, precision: fixed16, stride: 2"]
)
def test_check_predicts_the_disk_use(whorl, snapshots):
    settings = ("grid.points=[48, 40, 64]", f"output.snapshots={{{snapshots}}}")
    flags = [f"--set={setting}" for setting in settings]
    disk = json.loads(whorl.call("check", "deck.yaml", "--json", *flags).stdout)["disk"]
    whorl.run(*settings)
    assert disk["snapshots"]["count"] == len(whorl.steps_in("snapshots"))
    assert disk["statistics"]["count"] == len(whorl.column("step"))
    for kind in ("snapshots", "checkpoints"):
        size = (whorl.out / kind / "00000010.h5").stat().st_size
        assert disk[kind]["bytes_each"] == pytest.approx(size, 0.05)
    huge = whorl.call("check", "deck.yaml", "--set=grid.points=[65536, 65536, 65536]").stdout
    assert "the output's disk has only" in huge
