"""Stacks the small HDF5 outputs along time: spectra, PDFs and structure functions."""

from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import numpy.typing as npt
import xarray as xr

from ._errors import RequestError
from ._step_files import read_coordinate, read_each

Floats = npt.NDArray[np.float64]


def stack(folder: Path, read: Callable[[h5py.File], xr.Dataset | None], what: str) -> xr.Dataset:
    """Stack the tables of the files for which `read` returns one."""

    def dated(file: h5py.File) -> xr.Dataset | None:
        table = read(file)
        when = {name: file.attrs[name] for name in ("time", "step")}
        return None if table is None else table.assign_coords(when)

    tables = [table for table in read_each(folder, dated) if table is not None]
    if not tables:
        raise RequestError(f"{folder.parent} has no {what}")
    return xr.concat(tables, "time", data_vars="all", coords="all", compat="equals", join="outer")


def _tables_in(group: h5py.Group, *dims: str) -> xr.Dataset:
    """The last dimension's own dataset becomes its coordinate."""
    names = [name for name in group if name != dims[-1] and isinstance(group[name], h5py.Dataset)]
    coords = {dims[-1]: read_coordinate(group, dims[-1])}
    return xr.Dataset({name: (dims, group[name][...]) for name in names}, coords=coords)


def _read_spectra_at_heights(folder: Path, part: str | None) -> xr.Dataset:
    def read(file: h5py.File) -> xr.Dataset | None:
        group = file.get(f"heights/{part}" if part else "heights")
        if not isinstance(group, h5py.Group):
            return None
        coords = {name: read_coordinate(group, name) for name in ("height", "k")}
        names = [n for n in group if n not in coords and isinstance(group[n], h5py.Dataset)]
        return xr.Dataset({n: (("height", "k"), group[n][...]) for n in names}, coords=coords)

    keys = "output.spectra.heights" + (" with output.spectra.axis" if part else "")
    return stack(folder, read, f"such spectra at heights; {keys} adds them")


def read_spectra(folder: Path, part: str | None, heights: bool = False) -> xr.Dataset:
    if heights:
        return _read_spectra_at_heights(folder, part)

    def read(file: h5py.File) -> xr.Dataset | None:
        group = file.get(part or "/")
        return _tables_in(group, "k") if isinstance(group, h5py.Group) else None

    what = f"'{part}' spectra; output.spectra.axis adds perpendicular and parallel ones"
    return stack(folder, read, what)


def read_structure_functions(folder: Path, axis: str | None) -> xr.Dataset:
    def read(file: h5py.File) -> xr.Dataset | None:
        nonlocal axis
        axis = axis or min(file)
        if axis not in file:
            return None
        table = _tables_in(file[axis], "order", "r")
        orders = np.arange(1, table.sizes["order"] + 1)
        return table.assign_coords(order=orders).assign_attrs(axis=axis)

    return stack(folder, read, f"structure functions along {axis}")


def pdf_table(quantities: list[str], edges: Floats, density: Floats) -> xr.Dataset:
    dims = ("quantity", "bin")
    lower, upper = edges[:, :-1], edges[:, 1:]
    coords = {
        "quantity": quantities,
        "bin": np.arange(lower.shape[1]),
        "lower": (dims, lower),
        "upper": (dims, upper),
        "value": (dims, (lower + upper) / 2),
    }
    return xr.Dataset({"density": (dims, density)}, coords=coords)


def read_pdfs(folder: Path) -> xr.Dataset:
    def read(file: h5py.File) -> xr.Dataset | None:
        # joint/ holds the joint PDFs, and also the PDF of a scalar that has this name.
        has_own = isinstance(file.get("joint/edges"), h5py.Dataset)
        names = [name for name in file if name != "joint" or has_own]
        if len(file) and not names:
            return None
        edges, density = (
            np.stack([file[name][part][...] for name in names]) for part in ("edges", "density")
        )
        return pdf_table(names, edges, density)

    return stack(folder, read, "PDFs")
