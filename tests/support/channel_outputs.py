"""A polynomial state between Chebyshev walls, and the calculus to check its outputs with."""

import numpy as np
from channels import field, points_of, write
from numpy.polynomial import chebyshev, legendre

POINTS = {1: [24], 2: [18, 24], 3: [18, 16, 24]}
LOWER, HEIGHT = 1, 3
PLACES = 2 * points_of(24) - 1
TO_SERIES = np.linalg.inv(chebyshev.chebvander(PLACES, 23))
GAUSS_PLACES, GAUSS_WEIGHTS = legendre.leggauss(48)


def write_state(whorl, dimensions, output, precision="double", **blocks):
    """The state meets its conditions, and the grid resolves a product of two of its fields."""
    across = "xyz"[dimensions - 1]
    s = f"(({across} - {LOWER})*2/{HEIGHT} - 1)"
    x, phase = [("1", "1"), ("x", "x"), ("x", "x + 2*y")][dimensions - 1]
    physics = {"scalars": {"T": {"diffusivity": 0.1}}}
    initial = {"T": f"(1 - {s})/2 + (1 - {s}^2)*({s} + {s}^2*sin({x}) + cos({phase} + 1))"}
    if dimensions > 1:
        physics["viscosity"] = 0.1
        u = f"(1 - {s}^2)*(1 + {s}/2 - 8/{HEIGHT}*{s}*sin({phase}))"
        w = f"-(1 - {s}^2)^2*cos({phase})"
        initial["velocity"] = [u, w] if dimensions == 2 else [u, f"(1 - {s}^2)*cos(2*x)", w]
    snapshots = {"every": 1e9, "precision": "double", **output.pop("snapshots", {})}
    write(
        whorl,
        POINTS[dimensions],
        [2 * np.pi] * (dimensions - 1) + [HEIGHT],
        physics,
        {"steps": 1},
        origin=[0] * (dimensions - 1) + [LOWER],
        boundaries={"T": {across: [1, 0]}},
        initial=initial,
        compute={"threads": 1, "precision": precision},
        output={"snapshots": snapshots, **output},
        **blocks,
    )


def first(whorl, name):
    return field(whorl, name, step=0)


def at(places, values, derivatives=0):
    """Evaluates the polynomial along the first axis at places from -1 to 1."""
    series = chebyshev.chebder(np.tensordot(TO_SERIES, values, 1), derivatives, 2 / HEIGHT)
    return np.tensordot(chebyshev.chebvander(places, len(series) - 1), series, 1)


def derivative(values, order=1):
    return at(PLACES, values, order)


def mean_across(values):
    return np.tensordot(GAUSS_WEIGHTS / 2, at(GAUSS_PLACES, values), 1)


def volume_mean(values):
    return mean_across(values).mean()
