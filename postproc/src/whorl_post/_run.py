"""A run's output directory."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import xarray as xr

from ._averages import Data, time_error, time_mean
from ._chebyshev import ChebyshevAxis, chebyshev_axis, space_mean
from ._errors import RequestError, damaged
from ._joint_pdfs import read_joint_pdfs
from ._particles import read_particles
from ._probes import read_probes
from ._profiles import read_profiles
from ._records import read_deck, read_series, read_summary
from ._snapshots import lazy_snapshot, lazy_snapshots, read_headers, read_nearest
from ._tables import read_pdfs, read_spectra, read_structure_functions
from ._wall_units import Wall, velocity_statistics, wall_units

Part = Literal["perpendicular", "parallel"]
_OUTPUTS = (
    "run.json",
    "statistics.csv",
    "spectra",
    "pdfs",
    "profiles",
    "structure_functions",
    "snapshots",
    "particles",
    "probes.csv",
    "seismograms.csv",
)


@dataclass(frozen=True)
class Run:
    """A run's output, from `open_run`. Nothing is cached, so each call reads the present files."""

    directory: Path

    def summary(self) -> dict[str, Any]:
        """The content of run.json."""
        return read_summary(self.directory / "run.json")

    def deck(self) -> dict[str, Any]:
        """The deck, with every default filled in."""
        return read_deck(self.directory / "run.json")

    def statistics(self) -> xr.Dataset:
        """Each column of statistics.csv over `time`."""
        return read_series(self.directory / "statistics.csv", "output.statistics")

    def spectra(self, part: Part | None = None, *, heights: bool = False) -> xr.Dataset:
        """Spectra, transfers and fluxes over `time, k`.

        k is |k| by default. With `part`, it is the wavenumber perpendicular or parallel to the
        deck's output.spectra.axis. With a Chebyshev axis, k lies along the walls, and
        `heights` gives the spectra at output.spectra.heights, over `time, height, k`.
        """
        return read_spectra(self.directory / "spectra", part, heights)

    def pdfs(self) -> xr.Dataset:
        """`density` over `time, quantity, bin`, with each bin's `lower`, `upper` and `value`."""
        return read_pdfs(self.directory / "pdfs")

    def joint_pdfs(self, pair: Sequence[str] | None = None) -> xr.Dataset:
        """`density` over `time, first_bin, second_bin` for two quantities, in either order.

        By default they are the first pair in the files. The coordinates `first` and `second` name
        them, and the bins have `first_lower`, `first_upper`, `first_value` and so on.
        """
        return read_joint_pdfs(self.directory / "pdfs", pair)

    def profiles(self, axis: str | None = None) -> xr.Dataset:
        """Each field's mean over the other axes, over `time`, the axis and any `component`.

        `axis` is needed only if it changed at a restart. By default it is the newest file's.
        """
        return read_profiles(self.directory / "profiles", axis)

    def structure_functions(self, axis: str | None = None) -> xr.Dataset:
        """Moments over `time, order, r` of the increments along an axis, by default the first."""
        return read_structure_functions(self.directory / "structure_functions", axis)

    def snapshots(self) -> xr.Dataset:
        """The fields over `time, z, y, x, component`, read only when they are indexed.

        Snapshots with another box or stride than the newest are left out, with a warning.
        """
        return lazy_snapshots(read_headers(self.directory / "snapshots"))

    def snapshot(self, time: float | None = None) -> xr.Dataset:
        """The snapshot nearest to a time, by default the newest, read only when it is indexed."""
        return lazy_snapshot(read_nearest(self.directory / "snapshots", time))

    def particles(self) -> xr.Dataset:
        """Positions and velocities over `time, id, axis`, read only when they are indexed.

        The deck's output.particles.fields are there too, a scalar without `axis`. The coordinate
        `group` names each particle's group.
        """
        return read_particles(self.directory / "particles")

    def probes(self) -> xr.Dataset:
        """Each probed field over `time, site`, and a vector also over `component`."""
        return read_probes(self.directory / "probes.csv", "output.probes")

    def seismograms(self) -> xr.Dataset:
        """The receivers' `velocity` over `time, site, component`."""
        return read_probes(self.directory / "seismograms.csv", "physics.receivers")

    def stationary_span(self) -> tuple[float, float] | None:
        """The times between which Whorl found the run stationary, if it did."""
        averages = self.summary().get("averages")
        try:
            if not averages or not averages["stationary"]:
                return None
            return float(averages["from"]), float(averages["to"])
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(self.directory / "run.json", "its averages have no span") from error

    def average(self, data: Data, start: float | None = None, end: float | None = None) -> Data:
        """The time-weighted mean of any of this run's outputs, or of a part of one.

        With neither `start` nor `end` it covers the stationary span, if any, or else all times.
        The result's attributes `start` and `end` are the times of the first and last sample used.
        """
        return time_mean(data, *span_to_average(self, start, end))

    def standard_error(
        self, data: Data, start: float | None = None, end: float | None = None
    ) -> Data:
        """The standard error of `average`, which allows for the samples' correlation in time."""
        return time_error(data, *span_to_average(self, start, end))

    def space_mean(self, data: Data, axes: Iterable[str] | None = None) -> Data:
        """The mean of snapshots or profiles over some of x, y and z, by default all that they have.

        Across a Chebyshev axis, where xarray's own `mean` is wrong, it uses quadrature weights.
        """
        return space_mean(data, axes, self.deck())

    def velocity_statistics(
        self, start: float | None = None, end: float | None = None
    ) -> xr.Dataset:
        """The mean `velocity`, `velocity_rms`, `reynolds_stress_xx` and so on across a channel.

        The means are over the planes, and over the times that `average` uses.
        """
        return velocity_statistics(channel_profiles(self), *span_to_average(self, start, end))

    def wall_units(
        self, start: float | None = None, end: float | None = None, *, wall: Wall | None = None
    ) -> xr.Dataset:
        """`U_plus`, `u_rms_plus`, `v_rms_plus`, `w_rms_plus` and `uv_plus` over `y_plus`.

        These are `velocity_statistics` in wall units: u is along the mean stress on the wall, and
        v points away from the wall. By default, two walls that are alike are folded together.
        """
        moments = self.velocity_statistics(start, end)
        return wall_units(moments, self.statistics(), self.deck(), _channel_axis(self), wall)


def _channel_axis(run: Run) -> ChebyshevAxis:
    if (across := chebyshev_axis(run.deck())) is None:
        raise RequestError(f"{run.directory} is not a channel: its grid has no chebyshev axis")
    return across


def channel_profiles(run: Run) -> xr.Dataset:
    return run.profiles(_channel_axis(run).name)


def span_to_average(run: Run, start: float | None, end: float | None) -> tuple[float, float]:
    if start is None and end is None and (span := run.stationary_span()):
        return span
    return -math.inf if start is None else start, math.inf if end is None else end


def holds_run(path: Path) -> bool:
    return any((path / name).exists() for name in _OUTPUTS)


def holds_sweep(path: Path) -> bool:
    return (path / "sweep.json").is_file()


def open_run(directory: str | os.PathLike[str]) -> Run:
    """Opens an output directory, whose run may still be going."""
    path = Path(directory).expanduser()
    if not path.is_dir():
        raise RequestError(f"{path} is not a directory; name a run's output directory")
    if holds_sweep(path):
        raise RequestError(
            f"{path} holds a sweep; open it with open_sweep, or name one of its runs, such as "
            f"{path / '0000'}"
        )
    if not holds_run(path):
        raise RequestError(f"{path} holds no run: it has no run.json, and no other output")
    return Run(path.absolute())
