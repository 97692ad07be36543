"""Pictures of slices through snapshots."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt
import xarray as xr
from matplotlib.figure import Figure

from .._complex import stored_names
from .._errors import RequestError
from .._run import Run
from .._snapshots import AXES, Header, lazy_snapshot, nearest, read_headers
from ._colours import MOST_POINTS, canvas, cell_edges, colour_in, fitted
from ._guides import draw_slopes
from ._labels import field_label, joined, typeset_number, when
from ._quantities import one_quantity, usual_field
from ._runs import RunOrPath, one_run
from ._scales import AxesOptions, Limits, Scales, checked, linear_ticks, set_scales
from ._style import style

if TYPE_CHECKING:
    from typing_extensions import Unpack

Plane = Mapping[str, float]


def holding(run: Run, name: str | None) -> tuple[str, list[Header]]:
    headers = read_headers(run.directory / "snapshots")
    name = name or usual_field(headers[-1].shapes)
    fields = sorted({each for header in headers for each in header.shapes})
    parts = set(stored_names(name, fields, "field", run.directory))
    if not (found := [header for header in headers if parts.issubset(header.shapes)]):
        raise RequestError(f"no snapshot of {run.directory} has both parts of {name}")
    return name, found


def _label(coordinate: float, stored: npt.NDArray[np.float64], digits: int) -> str:
    """Format a coordinate, with more digits the further the points lie from zero."""
    sides_away = abs(stored[0]) / (stored[-1] - stored[0] or 1)
    return f"{coordinate:.{digits + int(math.log10(max(1, sides_away)))}g}"


def read_slice(
    header: Header, name: str, plane: Plane | None = None, component: str | None = None
) -> xr.DataArray:
    """Reads a plane, or all of a 1D or 2D field, thinned to what a picture can show."""
    values = lazy_snapshot(header)[stored_names(name, header.shapes, "field", header.path)]
    if plane and (len(header.coordinates) < 3 or len(plane) > 1 or min(plane) not in AXES):
        raise RequestError("a plane is one value of x, y or z, in a 3D run")
    if len(header.coordinates) == 3:
        # A sub-box may be a plane already.
        flat = [axis for axis in header.coordinates if values.sizes[axis] == 1]
        axis = min(plane) if plane else flat[0] if flat else "z"
        stored = header.coordinates[axis]
        place = plane[axis] if plane else stored[0]
        below, above = 1.01 * np.diff(stored)[[0, -1]] if len(stored) > 1 else [math.inf] * 2
        if plane and not stored[0] - below <= place <= stored[-1] + above:
            low, high = (_label(end, stored, 6) for end in stored[[0, -1]])
            raise RequestError(f"the snapshots have {axis} from {low} to {high}")
        values = values.sel({axis: place}, method="nearest")
        values[axis].attrs["label"] = _label(float(values[axis]), stored, 4)
    if len(header.coordinates) > 1:
        axes = [axis for axis in AXES if axis in values.dims]
        values = values.thin({axis: math.ceil(values.sizes[axis] / MOST_POINTS) for axis in axes})
    return one_quantity(values, name, component)


def draw_slice(figure: Figure, values: xr.DataArray, limits: Limits) -> None:
    low, high = limits
    axes = figure.add_subplot()
    cut = [axis for axis in AXES if axis in values.coords and axis not in values.dims]
    place = [f"${axis} = {typeset_number(values[axis].attrs['label'])}$" for axis in cut]
    axes.set_title(joined(when(float(values["time"])), *place))
    if min(values.shape) == 1 and values.size > 1:
        values = values.squeeze()
    if values.ndim == 1:
        margin = (high - low) / 20
        axes.plot(values[values.dims[0]], values)
        axes.set(xlabel=f"${values.dims[0]}$", ylabel=field_label(values.name), xmargin=0)
        axes.set_ylim(low - margin, high + margin)
        axes.tick_params(which="both", direction="in", top=True, right=True)
        linear_ticks(axes.xaxis, axes.yaxis)
        return
    rows, columns = values.dims
    x, y = (cell_edges(values[dim].values) for dim in (columns, rows))
    colour_in(figure, axes, x, y, values, limits)
    axes.set(xlabel=f"${columns}$", ylabel=f"${rows}$", aspect="equal")


def canvas_for(values: xr.DataArray) -> Figure:
    sides = [np.ptp(values[dim].values) for dim in values.dims if values.sizes[dim] > 1]
    return canvas(sides[0] / sides[1]) if len(sides) == 2 else canvas()


def picture(values: xr.DataArray, limits: Limits | None = None) -> Figure:
    figure = canvas_for(values)
    draw_slice(figure, values, checked(limits or fitted([values])))
    return figure


@style()
def field(
    run: RunOrPath,
    name: str | None = None,
    *,
    time: float | None = None,
    plane: Plane | None = None,
    component: str | None = None,
    limits: Limits | None = None,
    **options: Unpack[AxesOptions],
) -> Figure:
    """A slice of the snapshot nearest to a time, by default the newest.

    `plane` is like {"z": 0}, and by default the lowest z. A vector shows its magnitude, or the
    `component` "x", "y" or "z". A complex field shows its modulus, or the `component` "phase".
    A 1D field is a curve, and takes the options of the other plots of curves.
    """
    name, headers = holding(one_run(run), name)
    values = read_slice(nearest(headers, time), name, plane, component)
    figure = picture(values, limits)
    scales, axes = Scales(**options), figure.axes[0]
    if axes.lines:
        set_scales([axes], replace(scales, ylim=scales.ylim or limits))
        draw_slopes([axes], scales, axes.get_xlabel().strip("$"))
    elif scales.logx or scales.logy or scales.slopes:
        raise RequestError("logarithmic axes and slopes are for a 1D field, not for a picture")
    else:
        axes.set(xlim=scales.xlim or axes.get_xlim(), ylim=scales.ylim or axes.get_ylim())
    return figure
