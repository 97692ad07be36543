"""Pictures of a 1D field, or of a profile, against position and time."""

from contextlib import suppress
from typing import Literal

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from .._averages import indices_between
from .._complex import stored_names
from .._errors import DamagedFileError, RequestError, require, warn
from .._run import Run
from .._snapshots import AXES, read_nearest
from .._tables import Floats
from ._colours import MOST_POINTS, canvas, cell_edges, colour_in, fitted
from ._labels import number
from ._quantities import one_quantity, usual_field
from ._runs import RunOrPath, one_run
from ._scales import Limits, checked
from ._style import style

Source = Literal["snapshots", "profiles"]
_GAP = 4  # an interval is a gap if it is this many times as long as any of the nearby ones
_NEARBY = 3  # intervals on either side


def has_lines(run: Run) -> bool:
    """Whether the newest snapshot extends along one axis: a 1D grid, or a box that is a line."""
    with suppress(RequestError):  # it has no snapshots
        header = read_nearest(run.directory / "snapshots", None)
        return sum(len(points) > 1 for points in header.coordinates.values()) == 1
    return False


def _usual_source(run: Run) -> Source:
    if has_lines(run):
        return "snapshots"
    if not (run.directory / "profiles").is_dir():
        raise RequestError(
            f"{run.directory} has neither 1D snapshots nor profiles; "
            "the deck's output.snapshots and output.profiles turn them on"
        )
    return "profiles"


def read_lines(run: Run, source: Source) -> xr.Dataset:
    """The fields over time and one axis. Snapshots are not read until they are indexed."""
    if source == "profiles":
        return run.profiles()
    snapshots = run.snapshots()
    flat = [axis for axis in AXES if snapshots.sizes.get(axis) == 1]
    snapshots = snapshots.squeeze(flat)
    if sum(axis in snapshots.dims for axis in AXES) != 1:
        raise RequestError(f"the snapshots of {run.directory} are not along one axis")
    return snapshots


def _thinned(data: xr.Dataset, axis: str) -> xr.Dataset:
    """Keep what a picture can show. Times are dropped only where they are crowded."""
    times = data["time"].values
    if times.size > MOST_POINTS:
        wanted = np.linspace(times[0], times[-1], MOST_POINTS)
        places = np.interp(wanted, times, np.arange(times.size)).round().astype(int)
        data = data.isel(time=np.unique(places))
    return data.thin({axis: -(-data.sizes[axis] // MOST_POINTS)})


def _loaded(data: xr.Dataset) -> xr.Dataset:
    """Read one time after another, so that a damaged file costs only its own row."""
    fields = {name: np.full(field.shape, np.nan) for name, field in data.items()}
    failures = []
    for name, rows in fields.items():
        for place, row in enumerate(rows):
            try:
                row[...] = data.variables[name][place].values
            except DamagedFileError as error:
                failures.append(error)
    if len(failures) == len(fields) * data.sizes["time"]:
        raise failures[-1]
    for failure in failures:
        warn(f"{failure}; it is left out")
    return data.copy(data=fields)


def rows_in_time(times: Floats) -> tuple[Floats, list[int | None]]:
    """The edges of the picture's rows, and the output that each row shows, or None for a gap.

    An output reaches half way to its neighbours. Beside a gap, it reaches only as far as the
    outputs nearby do.
    """
    intervals = np.diff(times)
    edges = [times[0]]
    shown: list[int | None] = [0]
    for place, interval in enumerate(intervals):
        before = intervals[max(0, place - _NEARBY) : place]
        nearby = np.append(before, intervals[place + 1 : place + 1 + _NEARBY])
        if nearby.size >= _NEARBY and interval > _GAP * nearby.max():
            edges += [times[place] + nearby.max() / 2, times[place + 1] - nearby.max() / 2]
            shown.append(None)
        else:
            edges.append(times[place] + interval / 2)
        shown.append(place + 1)
    return np.append(edges, times[-1]), shown


def read_rows(data: xr.Dataset, name: str, where: object) -> xr.Dataset:
    """Read the one or two stored parts of a field of `read_lines`, thinned for a picture."""
    data = data[stored_names(name, data, "field", where)]
    if data.sizes["time"] < 2:
        raise RequestError("a space-time plot needs the outputs of two times or more")
    return _loaded(_thinned(data, next(axis for axis in AXES if axis in data.dims)))


def diagram(values: xr.DataArray, source: Source, limits: Limits | None = None) -> Figure:
    """Draw an array over time and one axis."""
    limits = checked(limits or fitted([values]))
    times, points = (values[dim].values for dim in values.dims)
    edges, shown = rows_in_time(times)
    rows = values.isel(time=[place or 0 for place in shown])
    rows.values[[place is None for place in shown]] = np.nan
    figure = canvas()
    axes = figure.add_subplot(facecolor="0.7")
    colour_in(figure, axes, cell_edges(points), edges, rows, limits)
    axes.set(xlabel=f"${values.dims[1]}$", ylabel="$t$")
    cut = [axis for axis in AXES if axis in values.coords and axis not in values.dims]
    title = ", ".join(f"${axis} = {number(float(values[axis]), 6)}$" for axis in cut)
    if source == "profiles":
        title = f"profile along ${values.dims[1]}$"
    axes.set_title(title)
    intervals = np.diff(times)
    if intervals.max() > max(1.5 * intervals.min(), intervals.sum() / 100):  # visibly uneven
        at_right = axes.get_yaxis_transform()
        axes.hlines(times, 1, 1.015, "0.2", linewidth=0.5, transform=at_right, clip_on=False)
    return figure


@style()
def space_time(
    run: RunOrPath,
    name: str | None = None,
    *,
    source: Source | None = None,
    component: str | None = None,
    limits: Limits | None = None,
    between: tuple[float, float] | None = None,
) -> Figure:
    """A field against position and time, from the snapshots if they are 1D, or else the profiles.

    `component` is as for `field`. Each output is drawn at its own time. If the times are uneven,
    ticks on the right mark them, and a long gap between two outputs is left grey.
    """
    run = one_run(run)
    source = source or _usual_source(run)
    require(source, ("snapshots", "profiles"), "source", "a space-time plot")
    data = read_lines(run, source)
    if between is not None:
        data = data.isel(time=indices_between(data["time"].values, *between))
    name = name or usual_field(data)
    rows = read_rows(data, name, run.directory / source)
    return diagram(one_quantity(rows, name, component), source, limits)
