"""What the bundle checks and measures."""

from __future__ import annotations

import csv
import ctypes
import json
import math
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from bundle import ROOT, FailedError, Shell, find_sanitizer

# Too little for memcheck.yaml to stay on the GPU, so that it is streamed.
SMALL_DEVICE_MEMORY = "6MiB"

TEST_PROGRAMS = ("solvers_test", "pipeline_test", "transform_test")
TARGET_RATIO = 2
BENCHMARK_ROUNDS = 3
BENCHMARK_STEPS = 10
# At 512^3, tiles from 512 MiB of each field down to 8 MiB, which can stay in the level 2 cache.
TILE_COUNTS = (2, 4, 8, 16, 32, 64, 128)
SHORT_RUN_STEPS = 4
LARGE_DEVICE_BYTES = 80e9
LARGE_GRID_POINTS = 1024

Report = dict[str, Any]


class SkippedError(Exception):
    """This machine lacks what the part needs, so the trial is incomplete."""


class NoDriverError(Exception):
    """Nothing can run on a GPU here."""


@dataclass(frozen=True)
class Finding:
    summary: str
    figures: Report = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    name: str
    weight: int  # its claim on the time that is left
    run: Callable[[Shell], Finding]


def has_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def run_baseline(shell: Shell, points: int, steps: int) -> Report:
    output = shell.run(shell.bundle.command("whole_array", points, steps))
    report: Report = json.loads(output[output.index("{") : output.rindex("}") + 1])
    return report


def summary_in(folder: Path) -> Report:
    summary: Report = json.loads((folder / "run.json").read_text())
    return summary


def basis_setting(walls: str) -> str:
    """Gives walls to the axes whose letters are in `walls`."""
    bases = ", ".join("sine_cosine" if axis in walls else "fourier" for axis in "xyz")
    return f"grid.basis=[{bases}]"


def start_programs(shell: Shell) -> Finding:
    """Needs no GPU, and so tells a broken bundle from a broken driver."""
    command = shell.bundle.command
    version = shell.run(command("whorl", "--version"))
    shell.run(command("whorl", "--version", ranks=2))
    shell.run(command("whole_array"), expected_code=2)
    for program in TEST_PROGRAMS:
        shell.run(command(program, "--gtest_list_tests"))
    return Finding(f"{version.splitlines()[0]}; every program starts", {"version": version})


def run_tests(program: str, ranks: int, placement: str, shell: Shell) -> Finding:
    variables = {} if placement == "cpu" else {"WHORL_TEST_DEVICE": placement}
    output = shell.run(shell.bundle.command(program, "--gtest_color=no", ranks=ranks), variables)

    def count(verdict: str) -> int:
        found = re.search(rf"\[ +{verdict} +\] (\d+) test", output)
        return int(found[1]) if found else 0

    passed, skipped = count("PASSED"), count("SKIPPED")
    if passed == 0:
        raise FailedError(f"no test ran, and {skipped} were skipped")
    return Finding(f"{passed} passed, {skipped} skipped", {"passed": passed, "skipped": skipped})


class Trial:
    """The parts that depend on the device, or on the size of the benchmark."""

    def __init__(self, on_gpu: bool, points: int) -> None:
        self.on_gpu = on_gpu
        self.points = points
        self.device_flags = ["--set=compute.device=gpu"] if on_gpu else []
        self.device_bytes = 0
        self.best_tiles: int | None = None

    def parts(self) -> list[Part]:
        """Lists the parts, with the most valuable first."""
        placements = ("resident", "streamed") if self.on_gpu else ("cpu",)
        tests = [
            Part(f"{program} {where} {ranks}", 2, partial(run_tests, program, ranks, where))
            for where in placements
            for ranks in (1, 2)
            for program in TEST_PROGRAMS
        ]
        parts = [
            Part("start", 1, start_programs),
            Part("card", 1, self.find_device),
            Part("verify", 2, self.verify),
            Part("benchmark", 8, self.benchmark),
            Part("tile sizes", 6, self.sweep_tile_sizes),
            Part("passes", 3, self.time_passes),
            Part("agreement", 1, self.compare_solvers),
            *(Part(f"memcheck {where}", 3, partial(self.memcheck, where)) for where in placements),
            Part("memcheck walls", 3, self.memcheck_walls),
            Part("walls", 3, self.time_walls),
            Part("large grid", 6, self.step_large_grid),
            *tests,
        ]
        only_on_gpu = ("card", "passes", "agreement")
        return [part for part in parts if self.on_gpu or part.name not in only_on_gpu]

    def find_device(self, shell: Shell) -> Finding:
        # The baseline runs first, since one that is linked with the test double needs no driver.
        try:
            report = run_baseline(shell, points=8, steps=2)
        except FailedError:
            if has_driver():
                raise
            raise NoDriverError("no NVIDIA driver: libcuda.so.1 cannot be loaded") from None
        self.device_bytes = report["device_memory_bytes"]
        return Finding(
            f"{report['device']}, {self.device_bytes / 1e9:.0f} GB",
            {"name": report["device"], "memory_bytes": self.device_bytes},
        )

    def verify(self, shell: Shell) -> Finding:
        output = shell.run(shell.bundle.command("whorl", "verify", *self.device_flags))
        return Finding(output.splitlines()[-1])

    def run_deck(
        self,
        shell: Shell,
        deck: str,
        settings: Sequence[str],
        under: Sequence[str] = (),
        variables: Mapping[str, str] = {},
    ) -> Path:
        """Returns the output directory."""
        folder = Path(tempfile.mkdtemp(dir=shell.folder))
        flags = [*self.device_flags, *(f"--set={setting}" for setting in settings)]
        whorl = shell.bundle.command("whorl", "run", ROOT / deck, "--output", folder, *flags)
        shell.run([*under, *whorl], variables)
        device = summary_in(folder)["plan"]["device"]
        if self.on_gpu and device != "gpu":
            raise FailedError(f"whorl was asked for the gpu, but ran on the {device}")
        return folder

    def run_taylor_green(self, shell: Shell, points: int, steps: int, *settings: str) -> Path:
        size = [f"grid.points={[points] * 3}", f"time.steps={steps}"]
        return self.run_deck(shell, "taylor_green.yaml", [*size, *settings])

    def time_whorl(self, shell: Shell, points: int, steps: int, *settings: str) -> Report:
        summary = summary_in(self.run_taylor_green(shell, points, steps, *settings))
        return {key: summary[key] for key in ("seconds_per_step", "plan")}

    def benchmark(self, shell: Shell) -> Finding:
        """The solvers alternate, and each keeps its best round."""
        solvers: dict[str, Callable[[Shell, int, int], Report]] = {"whorl": self.time_whorl}
        if self.on_gpu:
            solvers["whole_array"] = run_baseline
        rounds = [
            {name: solve(shell, self.points, BENCHMARK_STEPS) for name, solve in solvers.items()}
            for _ in range(BENCHMARK_ROUNDS)
        ]
        best = {name: min(found[name]["seconds_per_step"] for found in rounds) for name in solvers}
        costs = {name: 1e9 * seconds / self.points**3 for name, seconds in best.items()}
        figures: Report = {
            "points": self.points,
            "seconds_per_step": best,
            "nanoseconds_per_point_step": costs,
            "rounds": rounds,
        }
        listed = ", ".join(f"{name} {cost:.3g}" for name, cost in costs.items())
        summary = f"{self.points}^3, ns a point a step: {listed}"
        if self.on_gpu:
            ratio = best["whole_array"] / best["whorl"]
            figures.update(ratio=ratio, target_ratio=TARGET_RATIO, target_met=ratio >= TARGET_RATIO)
            verdict = "meets" if figures["target_met"] else "MISSES"
            summary += f"; ratio {ratio:.2f} {verdict} the H100 target of {TARGET_RATIO}"
        return Finding(summary, figures)

    def sweep_tile_sizes(self, shell: Shell) -> Finding:
        seconds = {}
        for tiles in TILE_COUNTS:
            if 2 * tiles > self.points:
                break
            report = self.time_whorl(shell, self.points, SHORT_RUN_STEPS, f"compute.chunks={tiles}")
            # With tiles this large a small GPU streams the grid, which is another matter.
            if not report["plan"].get("streamed"):
                seconds[tiles] = report["seconds_per_step"]
        if not seconds:
            raise SkippedError(f"{self.points}^3 does not fit the GPU; give --points")
        self.best_tiles = min(seconds, key=seconds.__getitem__)
        listed = ", ".join(f"{tiles}: {1e3 * time:.3g}" for tiles, time in seconds.items())
        figures = {"seconds_per_step": seconds, "best_tiles": self.best_tiles}
        return Finding(f"ms a step by number of tiles: {listed}", figures)

    def profile(self, shell: Shell, tiles: object) -> Report:
        """Each kind of pass, with its bandwidth as a share of that of a plain copy."""
        file = shell.folder / f"profile_{tiles}.json"
        settings = [
            f"grid.points={[self.points] * 3}",
            f"time.steps={SHORT_RUN_STEPS}",
            f"compute.chunks={tiles}",
        ]
        variables = {"WHORL_GPU_PROFILE": str(file)}
        self.run_deck(shell, "taylor_green.yaml", settings, variables=variables)
        report: Report = json.loads(file.read_text())
        if not report["passes"]:
            raise FailedError("no pass was timed")
        for found in report["passes"].values():
            rate = found["bytes"] / found["seconds"]
            found["share_of_copy_bandwidth"] = rate / report["copy_bytes_per_second"]
        return report

    def time_passes(self, shell: Shell) -> Finding:
        figures = {"default": self.profile(shell, "auto")}
        if self.best_tiles:
            figures["best"] = self.profile(shell, self.best_tiles)
        shares = ", ".join(
            f"{kind} {found['share_of_copy_bandwidth']:.0%}"
            for kind, found in figures["default"]["passes"].items()
        )
        bandwidth = figures["default"]["copy_bytes_per_second"] / 1e9
        return Finding(f"of a copy's {bandwidth:.0f} GB/s: {shares}", figures)

    def compare_solvers(self, shell: Shell) -> Finding:
        """Compares the enstrophy too, since the nonlinear term hardly changes the energy."""
        points, steps, tolerance = 32, 50, 1e-11
        baseline = run_baseline(shell, points, steps)
        folder = self.run_taylor_green(shell, points, steps, "output.statistics=true")
        *_, last_row = csv.DictReader((folder / "statistics.csv").read_text().splitlines())
        figures: Report = {}
        for mean in ("energy", "enstrophy"):
            ours, theirs = float(last_row[mean]), baseline[mean]
            if not math.isclose(ours, theirs, rel_tol=tolerance):
                raise FailedError(f"the {mean} is {ours} in whorl, but {theirs} in whole_array")
            figures[mean] = {"whorl": ours, "whole_array": theirs}
        return Finding(f"{points}^3: energy and enstrophy agree within {tolerance}", figures)

    def time_walls(self, shell: Shell) -> Finding:
        """Each run starts with the self-check, which compares its bases with the CPU's."""
        seconds = {}
        for walls in ("", "z", "xyz"):
            report = self.time_whorl(shell, self.points, SHORT_RUN_STEPS, basis_setting(walls))
            seconds[walls or "none"] = report["seconds_per_step"]
        listed = ", ".join(f"{walls}: {1e3 * time:.3g}" for walls, time in seconds.items())
        return Finding(f"ms a step by axes with walls: {listed}", {"seconds_per_step": seconds})

    def memcheck_walls(self, shell: Shell) -> Finding:
        return self.memcheck("resident", shell, walls="xy")

    def memcheck(self, placement: str, shell: Shell, walls: str = "") -> Finding:
        streamed = placement == "streamed"
        settings = [f"compute.device_memory={SMALL_DEVICE_MEMORY}"] if streamed else []
        settings.append(basis_setting(walls))
        sanitizer = find_sanitizer() if self.on_gpu else None
        if not sanitizer:
            self.run_deck(shell, "memcheck.yaml", settings)
            if not self.on_gpu:
                return Finding("the deck runs")
            raise SkippedError("compute-sanitizer was not found; set CUDA_HOME to a whole toolkit")
        under = [sanitizer, "--tool", "memcheck", "--error-exitcode", "99"]
        folder = self.run_deck(shell, "memcheck.yaml", settings, under)
        plan = summary_in(folder)["plan"]
        if plan["streamed"] != streamed:
            raise FailedError(f"the deck was not {placement}")
        return Finding("no errors", {"plan": plan})

    def step_large_grid(self, shell: Shell) -> Finding:
        """Twice the benchmark's side, so that a rehearsal shrinks both; less on a small GPU."""
        points = 2 * self.points
        if self.on_gpu and 0 < self.device_bytes < LARGE_DEVICE_BYTES:
            fitting = LARGE_GRID_POINTS * (self.device_bytes / LARGE_DEVICE_BYTES) ** (1 / 3)
            points = min(points, int(fitting) // 128 * 128)
        report = self.time_whorl(shell, points, 3, "time.scheme=rk3")
        summary = f"{points}^3 with rk3: {report['seconds_per_step']:.3g} s a step"
        return Finding(summary, {"points": points, **report})
