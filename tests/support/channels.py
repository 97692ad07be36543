"""Decks with a Chebyshev axis, and independent solutions to compare their runs with."""

import json

import h5py
import numpy as np


def write(whorl, points, length, physics, time, origin=0, **blocks):
    """The deck writes its last state as a snapshot in double precision."""
    deck = {
        "grid": {
            "points": points,
            "length": length,
            "origin": origin,
            "basis": ["fourier"] * (len(points) - 1) + ["chebyshev"],
        },
        "physics": {"model": "navier_stokes" if "viscosity" in physics else "diffusion", **physics},
        "initial": {},
        "time": time,
        "compute": {"threads": 1},
        "output": {"snapshots": {"every": 1e9, "precision": "double"}},
        **blocks,
    }
    whorl.deck.write_text(json.dumps(deck))


def run_quietly(whorl, *settings, **options):
    warnings = whorl.run(*settings, flags=["--overwrite"], **options).stderr
    assert not warnings, warnings


def last(whorl, name, out="out"):
    return whorl.column(name, out)[-1]


def field(whorl, name, out="out", step=-1):
    """As [z][y][x], without the axes that the grid lacks, and with any components last."""
    with h5py.File(sorted((whorl.folder / out / "snapshots").glob("*.h5"))[step]) as file:
        return file[name][...]


def points_of(count, length=1):
    return length * (1 - np.cos(np.pi * (np.arange(count) + 0.5) / count)) / 2


def series_of(values, length=1):
    """The polynomial through values at the Chebyshev points."""
    count = len(values)
    return np.polynomial.Chebyshev.fit(points_of(count, length), values, count - 1, (0, length))
