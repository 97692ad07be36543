"""`compute.device: gpu`, in the program as it is built and as it is linked with the test double."""

import argparse
import importlib
import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from expression_outputs import COLUMNS, flow_deck
from typed_decks import write
from workspace import ROOT

ON_DOUBLE = os.environ.get("WHORL_ON_DOUBLE", str(ROOT / "build/tests/gpu/whorl_on_double"))
BASELINE = os.environ.get("WHORL_BASELINE", str(ROOT / "build/tests/gpu/whole_array_on_double"))
HAS_CUDA = os.environ.get("WHORL_HAS_CUDA", "ON") == "ON"
GPU = "compute.device=gpu"

EVERY_OUTPUT = """\
grid: {points: [40, 36, 32]}
physics:
  model: navier_stokes
  viscosity: 0.05
  forcing: {kind: ornstein_uhlenbeck}
  scalars: {dye: {diffusivity: 0.05, mean_gradient: [0, 0, 1], buoyancy: [0, 0, 1]}}
initial: {velocity: {kind: random}, dye: sin(x) * cos(2*z)}
time: {cfl: 0.5, steps: 2}
output:
  statistics: {every_steps: 1, extra: [skewness, peak_vorticity]}
  spectra: {every_steps: 2}
  pdfs: {every_steps: 2}
  profiles: {axis: y, fields: [velocity, pressure, q_criterion]}
  snapshots: {every_steps: 2, fields: [velocity, pressure, q_criterion], precision: double}
  images: {every_steps: 2, field: vorticity_magnitude}
"""


@pytest.fixture
def doubled(whorl):
    whorl.program = ON_DOUBLE
    return whorl


def environment(**controls):
    return {**os.environ, **{f"CUDA_DOUBLE_{name}": str(value) for name, value in controls.items()}}


def sized(whorl, *settings, flags=(), **options):
    sets = [f"--set={setting}" for setting in (GPU, *settings)]
    return json.loads(whorl.call("check", "deck.yaml", "--json", *sets, *flags, **options).stdout)


def assert_close(whorl, kind, out, other):
    found, expected = whorl.arrays(kind, out=out), whorl.arrays(kind, out=other)
    numeric = [name for name in expected if expected[name].dtype.kind in "fc"]
    assert numeric
    for name in numeric:
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-9, atol=1e-11, err_msg=name)


@pytest.mark.parametrize("ranks", [1, 4])
def test_expressions_in_output_are_as_on_the_cpu(doubled, ranks):
    write(doubled, flow_deck())
    doubled.run(out="cpu")
    pencils = ["compute.layout=pencil", "compute.process_grid=[2, 2]"] if ranks > 1 else []
    doubled.run(GPU, *pencils, ranks=ranks)
    for kind in ("snapshots", "spectra", "pdfs"):
        assert_close(doubled, kind, "out", "cpu")
    for name in COLUMNS:
        found, expected = doubled.column(name), doubled.column(name, "cpu")
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-11, err_msg=name)


def test_the_program_needs_no_cuda_library_and_says_what_it_was_built_with(whorl):
    assert "libcu" not in subprocess.check_output(["ldd", whorl.program], text=True).replace(
        "libcurl", ""
    )
    assert ("cuFFT" in whorl.call("--version").stdout) == HAS_CUDA


@pytest.mark.skipif(Path("/dev/nvidiactl").exists(), reason="this machine has a driver")
@pytest.mark.parametrize("ranks", [1, 3])
def test_without_a_driver_a_run_ends_with_the_reason_and_check_still_sizes_it(whorl, ranks):
    error = whorl.run(GPU, ranks=ranks, code=1).stderr
    assert error.count("no NVIDIA driver" if HAS_CUDA else "built without CUDA") == 1
    assert not (whorl.out / "run.json").exists()
    assert any("no GPU was found" in note for note in sized(whorl, ranks=ranks)["notes"])


@pytest.mark.parametrize(
    ("ranks", "settings", "streamed"),
    [
        (1, [], False),
        (4, ["compute.process_grid=[2, 2]"], False),
        (1, ["compute.device_memory=6MiB"], True),
    ],
)
def test_every_output_is_the_cpus(doubled, ranks, settings, streamed):
    doubled.deck.write_text(EVERY_OUTPUT)
    doubled.run(out="cpu")
    assert "agrees with the CPU" in doubled.run(GPU, *settings, ranks=ranks).stdout
    plan = doubled.summary()["plan"]
    assert (plan["device"], plan["backend"], plan["streamed"]) == ("gpu", "cufft", streamed)
    for kind in ("spectra", "pdfs", "profiles", "snapshots", "checkpoints"):
        assert_close(doubled, kind, "out", "cpu")
    for column in ("time", "injection", "dye_flux_z", "skewness", "peak_vorticity"):
        assert doubled.column(column) == pytest.approx(doubled.column(column, "cpu"), abs=1e-11)
    images = [sorted(doubled.folder.glob(f"{out}/images/*.png")) for out in ("out", "cpu")]
    assert images[0][-1].read_bytes() == images[1][-1].read_bytes()


@pytest.mark.parametrize(
    ("walls", "ranks", "settings"),
    [("z", 1, []), ("xy", 4, ["compute.process_grid=[2, 2]"]), ("xyz", 1, [])],
)
def test_a_flow_between_walls_is_the_cpus(doubled, walls, ranks, settings):
    bases = ", ".join("sine_cosine" if axis in walls else "fourier" for axis in "xyz")
    doubled.deck.write_text(f"""
grid: {{points: [28, 18, 10], basis: [{bases}]}}
physics:
  model: navier_stokes
  viscosity: 0.05
  forcing: {{kind: ornstein_uhlenbeck}}
  scalars: {{dye: {{diffusivity: 0.05}}}}
boundaries: {{dye: {{{walls[-1]}: [1, no_flux]}}}}
initial: {{velocity: {{kind: random}}, dye: "1 + sin(x) * sin(y/4) * sin(z/4)"}}
time: {{scheme: rk2, cfl: 0.5, steps: 2}}
output:
  statistics: {{every_steps: 1}}
  spectra: {{every_steps: 2}}
  snapshots: {{every_steps: 2, fields: [velocity, pressure, dye], precision: double}}
""")
    doubled.run(out="cpu")
    assert "for this deck's model" in doubled.run(GPU, *settings, ranks=ranks).stdout
    for kind in ("spectra", "snapshots", "checkpoints"):
        assert_close(doubled, kind, "out", "cpu")
    for column in ("time", "energy", "injection", "dye_variance"):
        assert doubled.column(column) == pytest.approx(doubled.column(column, "cpu"), abs=1e-11)


def test_the_self_check_tries_the_transforms_between_walls(doubled):
    failing = environment(SKIP="UnmixAliases")
    error = doubled.run(GPU, "grid.basis=sine_cosine", code=1, env=failing).stderr
    assert "one small step of a test flow differs" in error


def test_a_typed_field_carries_particles_and_is_sampled_as_on_the_cpu(doubled):
    doubled.deck.write_text("""
grid: {points: [24, 20]}
physics:
  model: equations
  fields: {c: real, u: solenoidal}
  equations: {c: "-dot(u, grad(c))", u: "-dot(u, grad(u))"}
initial: {c: "sin(x + y)", u: ["sin(2*y)", "cos(x)"]}
particles: {tracers: {count: 9}}
time: {dt: 0.01, steps: 3}
output: {particles: {fields: [c, u]}, profiles: {axis: x}}
""")
    doubled.run(out="cpu")
    doubled.run(GPU)
    for kind in ("particles", "profiles"):
        assert_close(doubled, kind, "out", "cpu")


@pytest.mark.parametrize(
    "terms",
    [
        "-0.1*velocity + [sin(t)*sin(y), 0, 0]",
        "-2*cross([0, 0, 1], velocity) + [0, 0, dx(velocity.y)] - (1 + cos(x))*velocity",
    ],
)
def test_typed_terms_in_a_flow_are_the_cpus(doubled, terms):
    settings = [
        f'physics.terms.velocity="{terms}"',
        "physics.mean_velocity=[1, 0, 0]",
        "time.steps=3",
        "output.snapshots={every_steps: 3, fields: [velocity, pressure], precision: double}",
    ]
    doubled.run(*settings, out="cpu")
    doubled.run(GPU, *settings)
    assert_close(doubled, "snapshots", "out", "cpu")
    for column in ("terms_work", "pressure_gradient_x"):
        assert doubled.column(column) == pytest.approx(doubled.column(column, "cpu"), abs=1e-11)


def test_checkpoints_move_between_cpu_and_gpu(doubled):
    doubled.run("time.steps=9", out="cpu")
    doubled.run("time.steps=3")
    doubled.run("time.steps=6", GPU, ranks=2)
    assert "00000006.h5" in doubled.run("time.steps=9", ranks=3).stdout
    assert_close(doubled, "checkpoints", "out", "cpu")


def test_a_resumed_run_is_the_unbroken_one_bit_for_bit(doubled):
    doubled.run(GPU, "time.steps=20", out="unbroken")
    doubled.run(GPU, "time.steps=7")
    doubled.run(GPU, "time.steps=20")
    assert doubled.state() == doubled.state("unbroken")


@pytest.mark.parametrize("precision", ["double", "single"])
def test_the_self_check_stops_a_gpu_that_is_slightly_wrong(doubled, precision):
    settings = [GPU, f"compute.precision={precision}"]
    error = doubled.run(*settings, ranks=2, code=1, env=environment(CORRUPT=1)).stderr
    assert error.count("failed its self-check") == 1
    assert not (doubled.out / "run.json").exists()
    doubled.run(*settings, ranks=2)


@pytest.mark.parametrize(
    ("deck", "kernel"),
    [("burgers", "BurgersFlux"), ("orszag_tang", "Induction"), ("gray_scott", "InterpretAtPoint")],
)
def test_the_self_check_tries_the_kernels_of_the_decks_own_model(doubled, deck, kernel):
    path = doubled.inputs / f"{deck}.yaml"
    error = doubled.run(GPU, deck=path, code=1, env=environment(SKIP=kernel)).stderr
    assert "one small step of this deck's model differs" in error
    assert not (doubled.out / "run.json").exists()


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize(
    "physics",
    [
        "physics: {model: diffusion, scalars: {u: {diffusivity: 0.1, reaction: 'u > 0'}}}",
        "physics: {model: diffusion, scalars: {u: {diffusivity: {file: medium.h5, dataset: d}}}}",
    ],
)
def test_the_self_check_passes_a_switch_at_rest_and_a_medium_in_a_file(doubled, physics, precision):
    with h5py.File(doubled.folder / "medium.h5", "w") as file:
        file["d"] = np.broadcast_to(2 + np.sin(np.arange(96) * np.pi / 48), (80, 96))
    doubled.deck.write_text(
        f"grid: {{points: [96, 80]}}\n{physics}\ninitial: {{u: sin(x)}}\n"
        "time: {dt: 1e-4, steps: 1}\n"
    )
    said = doubled.run(GPU, f"compute.precision={precision}", ranks=2).stdout
    assert "for this deck's model" in said


@pytest.mark.parametrize(
    ("controls", "remedy"),
    [
        ({"DRIVER": 12080}, "build Whorl with the CUDA 12.8 toolkit"),
        ({"LAUNCH_ERROR": 209, "CAPABILITY": 75}, "CUDAARCHS=75 in the environment"),
        ({"LAUNCH_ERROR": 209, "CAPABILITY": 70}, "and with CUDA 12"),
        ({"LAUNCH_ERROR": 222, "CAPABILITY": 100}, "or update the driver to one for CUDA 13.0"),
    ],
)
def test_an_unsupported_gpu_or_driver_is_reported_with_its_remedy(doubled, controls, remedy):
    assert remedy in doubled.run(GPU, code=1, env=environment(**controls)).stderr


def test_the_profile_has_each_kind_of_pass_of_the_steps_and_changes_no_bit(doubled):
    file = doubled.folder / "profile.json"
    profiled = {**environment(MEMORY=1 << 26), "WHORL_GPU_PROFILE": str(file)}
    doubled.run(GPU, "compute.chunks=1", env=profiled)
    doubled.run(GPU, "compute.chunks=1", out="plain")
    assert doubled.state() == doubled.state("plain")
    report = json.loads(file.read_text())
    assert report["copy_bytes_per_second"] > 0
    assert len(report["passes"]) == 7
    products = report["passes"]["point kernels"]
    assert (products["calls"], products["bytes"]) == (40, 40 * 8 * 16 * 12 * 10 * 8)
    assert all(found["seconds"] > 0 for found in report["passes"].values())


@pytest.mark.parametrize(
    ("call", "count", "status"),
    [
        ("cufftMakePlanMany64", 2, "CUFFT_"),
        ("cudaMalloc", 40, "cudaError"),
        ("cufftExecZ2Z", 2000, "CUFFT_EXEC_FAILED"),
        ("cudaLaunchKernelEx", 3000, "cudaErrorLaunchFailure"),
    ],
)
def test_a_call_that_fails_is_named_with_its_status(doubled, call, count, status):
    failing = environment(FAIL=f"{call}:{count}")
    error = doubled.run(GPU, "time.steps=100", ranks=2, code=1, env=failing).stderr
    assert call in error
    assert f"failed with {status}" in error


def test_no_gpu_is_reported_once(doubled):
    error = doubled.run(GPU, ranks=2, code=1, env=environment(DEVICES=0)).stderr
    assert error.count("cudaErrorNoDevice") == 1


@pytest.mark.parametrize(
    "setting",
    [
        "compute.backend=fftw",
        "compute.exchange=alltoall",
        "compute.transport=half",
        "compute.device_memory=40",
    ],
)
def test_what_a_gpu_lacks_is_refused_by_name(whorl, setting):
    assert f"'{setting.split('=')[0]}'" in whorl.run(GPU, setting, code=2).stderr


def test_ranks_take_different_gpus_and_otherwise_share_ones_memory(doubled):
    def streams(gpus):
        controls = environment(DEVICES=gpus, MEMORY=2 << 30)
        report = sized(doubled, "grid.points=[384, 384, 384]", ranks=2, env=controls)
        return report["plan"]["streamed"]

    assert streams(gpus=1)
    assert not streams(gpus=2)


def test_check_fits_the_grid_to_the_gpu(whorl):
    cube = "grid.points=[1024, 1024, 1024]"
    resident = sized(whorl, cube, "compute.device_memory=80GB")
    assert not resident["plan"]["streamed"]
    assert 30e9 < resident["device_memory_bytes_per_rank"] < 40e9
    streamed = sized(whorl, cube, "compute.device_memory=16GB")
    assert streamed["plan"]["streamed"]
    assert streamed["device_memory_bytes_per_rank"] < 16e9
    assert streamed["memory_bytes"] > resident["memory_bytes"] + 30e9
    shared = sized(whorl, cube, "compute.device_memory=16GB", flags=["--ranks=8"])
    assert not shared["plan"]["streamed"]
    words = ["check", "deck.yaml", f"--set={GPU}", f"--set={cube}"]
    assert "device  about 3" in whorl.call(*words).stdout
    assert "even streamed" in whorl.call(*words, "--set=compute.device_memory=50MB", code=1).stderr


def test_1024_cubed_with_error_control_stays_on_one_gpu_with_large_tiles(whorl):
    whorl.deck.write_text(
        "grid: {points: [1024, 1024, 1024]}\nphysics: {model: navier_stokes, viscosity: 1e-4}\n"
        "initial: {velocity: {kind: random}}\ntime: {end: 1}\n"
    )
    report = sized(whorl, "compute.device_memory=80GB")
    assert not report["plan"]["streamed"]
    assert report["plan"]["chunks"] == 64
    assert 42e9 < report["device_memory_bytes_per_rank"] < 50e9


def test_verify_and_bench_run_on_the_gpu(doubled):
    assert "All 9 exact solutions" in doubled.call("verify", f"--set={GPU}").stdout
    bench = ["bench", "fft", "--points=24,20,18", "--json", "--ordered", f"--set={GPU}"]
    report = json.loads(doubled.call(*bench, ranks=2).stdout)
    assert report["plan"]["backend"] == "cufft"
    assert report["round_trip_error"] < 1e-14


def test_the_baseline_in_the_benchmark_solves_the_same_problem(whorl):
    baseline = json.loads(subprocess.check_output([BASELINE, "16", "100"]))
    settings = ["grid.points=[16, 16, 16]", "time.steps=100", "output.statistics=true"]
    whorl.run(*settings, deck=ROOT / "bench/gpu/taylor_green.yaml")
    for mean in ("energy", "enstrophy"):
        assert baseline[mean] == pytest.approx(whorl.column(mean)[-1], rel=1e-12)


@pytest.mark.parametrize("lacks_a_tool", [False, True])
def test_the_bundle_fails_if_a_part_is_skipped(tmp_path, monkeypatch, lacks_a_tool):
    monkeypatch.syspath_prepend(ROOT / "bench/gpu")
    run, parts = importlib.import_module("run"), importlib.import_module("parts")

    def check(_shell):
        if lacks_a_tool:
            raise parts.SkippedError("no such tool")
        return parts.Finding("fine")

    arguments = argparse.Namespace(device="gpu", points=8, seconds=60, own_glibc=False)
    monkeypatch.setattr(run, "parse_arguments", lambda: arguments)
    monkeypatch.setattr(run.signal, "signal", lambda *_: None)
    monkeypatch.setattr(parts.Trial, "parts", lambda _: [parts.Part("check", 1, check)])
    monkeypatch.setenv("OUT", str(tmp_path))
    assert run.main() == (1 if lacks_a_tool else 0)
    assert json.loads((tmp_path / "results.json").read_text())["succeeded"] != lacks_a_tool
