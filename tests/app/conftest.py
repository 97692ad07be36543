"""Runs the built program in a scratch folder."""

import csv
import json
import os
import shlex
import subprocess
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
WHORL = os.environ.get("WHORL", str(ROOT / "build/bin/whorl"))
LAUNCHER = shlex.split(os.environ.get("WHORL_LAUNCHER", "mpirun -n"))

FLOW = """\
grid:
  points: [16, 12, 10]
physics:
  model: navier_stokes
  viscosity: 0.01
initial:
  velocity: ["exp(sin(y + 1) * cos(z))", "sin(x + 2*z)", "sin(x + y) - sin(3*x)"]
time:
  dt: 0.01
  steps: 10
"""


class Workspace:
    def __init__(self, folder):
        self.folder = folder
        self.inputs = ROOT / "inputs"
        self.deck = folder / "deck.yaml"
        self.deck.write_text(FLOW)
        self.out = folder / "out"

    def command(self, *words, ranks=1):
        launcher = [*LAUNCHER, str(ranks)] if ranks > 1 else []
        return [*launcher, WHORL, *map(str, words)]

    def call(self, *words, ranks=1, code=0, **options):
        command = self.command(*words, ranks=ranks)
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def run_words(self, *settings, deck="deck.yaml", out="out", flags=()):
        sets = [word for setting in settings for word in ("--set", setting)]
        return ["run", deck, "--output", out, *sets, *flags]

    def run(self, *settings, deck="deck.yaml", out="out", flags=(), **options):
        return self.call(*self.run_words(*settings, deck=deck, out=out, flags=flags), **options)

    def summary(self, out="out"):
        return json.loads((self.folder / out / "run.json").read_text())

    def column(self, name, out="out"):
        with (self.folder / out / "statistics.csv").open() as file:
            return [float(row[name]) for row in csv.DictReader(file)]

    def steps_in(self, kind, out="out"):
        return sorted(int(path.stem) for path in (self.folder / out / kind).iterdir())

    def state(self, out="out"):
        """The bytes of the newest checkpoint's velocity."""
        with h5py.File(max((self.folder / out / "checkpoints").glob("*.h5"))) as file:
            return file["modes/velocity"][...].tobytes()

    def files(self, out="out"):
        paths = (self.folder / out).rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture
def whorl(tmp_path):
    return Workspace(tmp_path)
