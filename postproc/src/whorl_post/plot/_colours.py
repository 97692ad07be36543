"""The colour scales of pictures."""

import math
from collections.abc import Iterable

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .._tables import Floats
from ._labels import field_label
from ._scales import Limits, linear_ticks
from ._style import COLUMN, StyledFigure

MOST_POINTS = 1024  # along a side; a picture shows no more
_FULL_TURN = (-math.pi, math.pi)


def fitted(slices: Iterable[xr.DataArray]) -> Limits:
    """The limits that hold every finite value, symmetric about zero if there are both signs."""
    ends: list[float] = []
    cyclic = False
    for each in slices:
        cyclic = each.attrs.get("cyclic", False)
        finite = each.values[np.isfinite(each.values)]
        ends += [float(finite.min()), float(finite.max())] if finite.size else []
    if cyclic:
        return _FULL_TURN
    low, high = min(ends, default=0.0), max(ends, default=0.0)
    if high - low <= 1e-13 * abs(high):  # uniform but for rounding, as a plane wave's modulus is
        margin = abs(high) or 1
        return high - margin, high + margin
    if min(-low, high) > 0.05 * max(-low, high):  # more than an undershoot
        return -max(-low, high), max(-low, high)
    return low, high


def canvas(aspect: float = 0.85) -> Figure:
    """A figure of a column's width, for a picture whose height is `aspect` times its width."""
    return StyledFigure(COLUMN, 0.65 + 2.3 * min(max(aspect, 0.15), 1.6), layout="compressed")


def cell_edges(points: Floats) -> Floats:
    """The edges lie half way between the points, and the outer two are extrapolated.

    A parabola in the index suits even points, and ends the cells of Chebyshev points at the walls.
    """
    padded = np.pad(points, 1, "reflect", reflect_type="odd")
    edges: Floats = (padded[:-1] + padded[1:]) / 2
    if points.size > 2:
        bends = 3 / 8 * np.diff(points, 2)
        edges[0] = min(edges[0] + bends[0], points[0])
        edges[-1] = max(edges[-1] + bends[-1], points[-1])
    return edges


def colour_in(
    figure: Figure, axes: Axes, x: ArrayLike, y: ArrayLike, values: xr.DataArray, limits: Limits
) -> None:
    """Draw `values` [y][x] with a colour bar. x and y are the centres or the edges of the cells."""
    low, high = limits
    is_phase = values.attrs.get("cyclic", False) and tuple(limits) == _FULL_TURN
    palette = "twilight" if is_phase else "RdBu_r" if low == -high else "magma"
    mesh = axes.pcolormesh(x, y, values, cmap=palette, vmin=low, vmax=high, rasterized=True)
    # The bar is as high as the picture, and as wide whatever that height is.
    slenderness = 8 * (figure.get_figheight() - 0.6)
    bar = figure.colorbar(mesh, label=field_label(values.name), aspect=slenderness)
    linear_ticks(axes.xaxis, axes.yaxis, bar.ax.yaxis)
    bar.ax.yaxis.set_offset_position("left")
    if is_phase:
        bar.set_ticks([low, 0, high], labels=[r"$-\pi$", "0", r"$\pi$"])
