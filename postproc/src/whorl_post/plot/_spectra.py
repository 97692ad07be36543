"""Plots over the wavenumber."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._complex import complex_names, stored_names
from .._errors import RequestError, require
from .._run import Part, Run
from ._colouring import entry
from ._curves import Curve, curves, statistics_of
from ._guides import draw_slopes, exponent
from ._labels import field_label, field_symbol
from ._legends import legends
from ._panels import References, band, draw, overlay, panels
from ._runs import Runs
from ._scales import AxesOptions, Scales, set_scales
from ._style import style

if TYPE_CHECKING:
    from typing_extensions import Unpack

_INSTANTS = 6
_SUBSCRIPTS = {None: "", "perpendicular": r"_\perp", "parallel": r"_\parallel"}


def fields_with(table: xr.Dataset, what: str) -> list[str]:
    """The fields that have a dataset NAME_`what`."""
    ending = f"_{what}"
    return [str(each).removesuffix(ending) for each in table if str(each).endswith(ending)]


def _read(run: Run, part: Part | None, scalar: str | None, name: str) -> xr.Dataset:
    """Return the spectrum `name` as `values`, and any magnetic one as `magnetic`, without k = 0."""
    table = run.spectra(part).isel(k=slice(1, None))
    if "velocity_squared" in table:  # of elastic waves
        table["energy"] = table["velocity_squared"] / 2
    if name == "flux" and "flux" not in table and not fields_with(table, "flux"):
        raise RequestError(f"{run.directory} has no flux, which a Chebyshev axis does not give")
    fields = fields_with(table, "variance")
    if scalar:
        what = "variance" if name == "energy" else name
        parts = [f"{each}_{what}" for each in stored_names(scalar, fields, "scalar", run.directory)]
        if any(each not in table for each in parts):
            raise RequestError(f"{run.directory} has no flux of {scalar}, which it does not evolve")
        return xr.Dataset({"values": table[parts].to_dataarray().sum("variable", skipna=False)})
    if name == "helicity" and name not in table:
        raise RequestError(
            f"{run.directory} has no helicity spectrum, which a 3D flow writes unless it has walls"
        )
    if name not in table:
        known = ", ".join(fields + complex_names(fields))
        raise RequestError(f"{run.directory} has no flow; name one of its scalars: {known}")
    columns = {"values": name, "magnetic": f"magnetic_{name}"}
    return xr.Dataset({label: table[each] for label, each in columns.items() if each in table})


def _draw_signed(axes: Axes, k: xr.DataArray, values: xr.DataArray, line: dict[str, Any]) -> None:
    """Draw the magnitude, with a ring around each value that is negative."""
    draw(axes, k, abs(values).where(values != 0), **line)
    negative = values.values < 0
    axes.scatter(
        k[negative], -values[negative], 14, "white", edgecolors=line["color"], lw=0.8, zorder=3
    )


def _panels(shown: list[Curve]) -> tuple[Figure, dict[str, Axes]]:
    """A magnetic field gets a panel beside the flow's."""
    figure, every = panels(1 + any("magnetic" in curve.data for curve in shown))
    return figure, dict(zip(("values", "magnetic"), every))


def _kolmogorov_units(curve: Curve) -> tuple[float, float]:
    """Return the units of k and of E(k) at the curve's time, or over its span."""
    row = statistics_of(curve)
    require("kolmogorov_scale", row, "column", curve.run.directory)
    dissipation, eta = row["dissipation"] - row.get("drag_loss", 0), row["kolmogorov_scale"]
    if not (dissipation > 0 and eta > 0):
        raise RequestError(f"{curve.run.directory} has no Kolmogorov scale at t = {curve.start:g}")
    return 1 / eta, dissipation ** (2 / 3) * eta ** (5 / 3)


def _symbol(letter: str, panel: str, scalar: str | None, wave: str) -> tuple[str, str]:
    """The symbol of a spectrum or a flux, and the words that must follow it."""
    owner = "b" if panel == "magnetic" else scalar and field_symbol(scalar)
    if owner:
        return f"{letter}_{{{owner}}}({wave})", ""
    return f"{letter}({wave})", f" of {field_label(scalar)}" if scalar else ""


@style()
def spectra(
    runs: Runs,
    *,
    scalar: str | None = None,
    helicity: bool = False,
    part: Part | None = None,
    compensate: float = 0,
    kolmogorov: bool = False,
    times: Sequence[float] = (),
    start: float | None = None,
    end: float | None = None,
    bands: bool = True,
    colour_by: str | None = None,
    references: References = (),
    **options: Unpack[AxesOptions],
) -> Figure:
    """The spectrum of the energy, or of a field's variance, times k to the power `compensate`.

    `scalar` names any field that has a spectrum, and a complex one shows the sum over its parts.
    `helicity` shows the magnitude of the helicity spectrum, with rings where it is negative.
    References and slopes are compensated too. With `kolmogorov` the axes are in Kolmogorov's
    units, which references must be in already. `bands` shades the standard error of a time mean.
    """
    if kolmogorov and scalar:
        raise RequestError("Kolmogorov's units are for the energy spectrum, not a scalar's")
    if helicity and (kolmogorov or scalar):
        raise RequestError("the helicity spectrum takes neither a scalar nor Kolmogorov's units")
    name = "helicity" if helicity else "energy"
    scales = Scales(**options)
    shown, colouring = curves(
        runs,
        lambda run: _read(run, part, scalar, name),
        times,
        start,
        end,
        instants=_INSTANTS,
        colour_by=colour_by,
        bands=bands,
    )
    figure, every = _panels(shown)
    for curve in shown:
        for panel, values in curve.data.items():
            axes = every[str(panel)]
            k_unit, unit = _kolmogorov_units(curve) if kolmogorov and values.any() else (1, 1)
            k = values["k"] / k_unit
            factor = k**compensate / unit
            if helicity:
                _draw_signed(axes, k, values * factor, curve.style)
            else:
                draw(axes, k, (values * factor).where(values > 0), **curve.style)
            if curve.error is not None:
                size, error = abs(values * factor).where(values != 0), curve.error[panel] * factor
                band(axes, k, size, error, curve.style["color"], positive=True)
    if helicity:
        colouring.notes.append(entry("$H < 0$", dashes="none", marker="o", markerfacecolor="white"))
    positive = [each.isel({each.dims[0]: each[each.dims[0]].values > 0}) for each in references]
    overlay(
        every["values"],
        [(each * each[each.dims[0]] ** compensate).rename(each.name) for each in positive],
    )
    wave = f"k{_SUBSCRIPTS[part]}"
    x = rf"{wave}\eta" if kolmogorov else wave
    base = f"({x})" if kolmogorov else x
    set_scales(list(every.values()), scales, logx=True, logy=True, decades=5 if compensate else 12)
    for panel, axes in every.items():
        symbol, words = _symbol("H" if helicity else "E", panel, scalar, wave)
        label = symbol = f"|{symbol}|" if helicity else symbol
        if kolmogorov:
            label = rf"{label}\,/\,(\varepsilon^{{2/3}}\eta^{{5/3}})"
        if compensate:
            label = rf"{base}^{{{exponent(compensate)}}}\,{label}"
        if compensate == 5 / 3 and kolmogorov:
            label = rf"\varepsilon^{{-2/3}}\,{wave}^{{5/3}}\,{symbol}"
        axes.set(xlabel=f"${x}$", ylabel=f"${label}${words}")
        if panel == "values" or axes.get_yscale() == "log":
            draw_slopes([axes], scales, wave, compensate, symbol)
    legends(figure, list(every.values()), colouring)
    return figure


@style()
def flux(
    runs: Runs,
    *,
    scalar: str | None = None,
    part: Part | None = None,
    times: Sequence[float] = (),
    start: float | None = None,
    end: float | None = None,
    bands: bool = True,
    colour_by: str | None = None,
    references: References = (),
    **options: Unpack[AxesOptions],
) -> Figure:
    """The flux of energy, or of a scalar's variance, towards small scales."""
    scales = Scales(**options)
    shown, colouring = curves(
        runs,
        lambda run: _read(run, part, scalar, "flux"),
        times,
        start,
        end,
        instants=_INSTANTS,
        colour_by=colour_by,
        bands=bands,
    )
    figure, every = _panels(shown)
    for curve in shown:
        for panel, values in curve.data.items():
            axes = every[str(panel)]
            draw(axes, values["k"], values, **curve.style)
            if curve.error is not None:
                band(axes, values["k"], values, curve.error[panel], curve.style["color"])
    overlay(every["values"], references)
    wave = f"k{_SUBSCRIPTS[part]}"
    for panel, axes in every.items():
        symbol, words = _symbol(r"\Pi", panel, scalar, wave)
        axes.set(xlabel=f"${wave}$", ylabel=f"${symbol}${words}")
    set_scales(list(every.values()), scales, logx=True, decades=12)
    draw_slopes([every["values"]], scales, wave)
    legends(figure, list(every.values()), colouring)
    return figure
