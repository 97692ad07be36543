"""Plots of statistics.csv."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import xarray as xr
from matplotlib.figure import Figure

from .._complex import complex_names, parts_of
from .._errors import RequestError, require
from .._run import Run
from ._colouring import Colouring
from ._fits import Growth, draw_fits, needs_rate_panels
from ._guides import draw_slopes
from ._labels import column_label
from ._legends import legends
from ._panels import References, draw, overlay, panels
from ._runs import Runs, colouring_of, members_of, read_all, without
from ._scales import AxesOptions, Scales, set_scales
from ._style import COLOURS, style

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The terms of the energy equation, each with its place in COLOURS.
_GAINS = {
    "injection": 2,
    "terms_work": 5,
    "buoyancy_work": 3,
    "pressure_work": 8,
    "solid_work": 6,
    "wall_work": 6,
}
_LOSSES = {
    "dissipation": 1,
    "magnetic_dissipation": 7,
    "subgrid_dissipation": 9,
    "solid_dissipation": 4,
}
_TERMS = {"rate": 0, **_LOSSES, **_GAINS, "drag_loss": 4}


def own_columns(run: Run, table: xr.Dataset) -> list[str]:
    """The columns that come from the deck's output.statistics.columns."""
    statistics = run.deck().get("output", {}).get("statistics")
    asked = statistics.get("columns") if isinstance(statistics, dict) else None
    return [name for name in map(str, asked or ()) if name in table]


def field_sizes(table: xr.Dataset) -> list[str]:
    """The column of each field's variance, or of a complex field's mean square."""
    variances = [str(name)[:-9] for name in table if str(name).endswith("_variance")]
    squares = [name for name in complex_names(variances) if f"{name}_mean_square" in table]
    owners = {part: f"{name}_mean_square" for name in squares for part in parts_of(name)}
    return list(dict.fromkeys(owners.get(name, f"{name}_variance") for name in variances))


def usual_columns(tables: Sequence[tuple[Run, xr.Dataset]]) -> list[str]:
    """The energies, dissipation, variances and deck's own columns that all runs have."""
    run, table = tables[0]
    usual = {"energy", "dissipation", *field_sizes(table), *own_columns(run, table)}
    columns = [
        column
        for column in map(str, table)
        if (column in usual or column.endswith("_energy"))
        and all(column in each for _, each in tables)
    ]
    if not columns:
        raise RequestError("the runs share no energy or variance; name some columns")
    return columns


def _tables(runs: Runs, colour_by: str | None) -> tuple[list[tuple[Run, xr.Dataset]], Colouring]:
    members = without(
        members_of(runs), lambda each: each.run.summary().get("status") == "diverged", "diverged"
    )
    tables = read_all(members, Run.statistics)
    colouring = colouring_of(list(tables), colour_by)
    return [(member.run, table) for member, table in tables.items()], colouring


@style()
def history(
    runs: Runs,
    columns: str | Sequence[str] = (),
    *,
    growth: Growth = False,
    colour_by: str | None = None,
    references: References = (),
    **options: Unpack[AxesOptions],
) -> Figure:
    """A panel for each column over time.

    By default they are the energies, dissipation, variances and the deck's own columns.
    `growth` adds the fit of `growth_rate`, between two times or, if True, wherever it is best.
    References and slopes go on the first panel.
    """
    scales = Scales(**options)
    tables, colouring = _tables(runs, colour_by)
    columns = ([columns] if isinstance(columns, str) else list(columns)) or usual_columns(tables)
    own = own_columns(*tables[0])
    has_rate_panels = bool(growth) and needs_rate_panels(colouring)
    figure, every = panels(len(columns) * (2 if has_rate_panels else 1))
    all_panels, rate_panels = every, every[len(columns) :]
    every = every[: len(columns)]
    for (run, table), look in zip(tables, colouring.looks):
        span = run.stationary_span() if len(tables) == 1 and not growth else None
        line = {"label": look.label, "color": look.colour, "linestyle": look.dashes}
        for axes, column in zip(every, columns):
            require(column, table, "column", run.directory)
            draw(axes, table["time"], table[column], **line)
            if span:
                axes.axvspan(*span, color="0.92", linewidth=0, zorder=0, label="stationary")
    for axes, column in zip(every, columns):
        axes.set(xlabel="$t$", ylabel=column_label(column, column in own), xmargin=0)
    series = {
        axes: [(run, table[column]) for run, table in tables]
        for axes, column in zip(every, columns)
    }
    fits = draw_fits(series, colouring, growth, rate_panels) if growth else {}
    overlay(every[0], references)
    set_scales(every, scales, logy=bool(growth))
    draw_slopes(every[:1], scales, "t")
    legends(figure, all_panels, colouring, own=fits)
    return figure


def _conserved(table: xr.Dataset) -> str:
    """A magnetic field trades energy with the flow, so only their sum has a budget."""
    return "total_energy" if "total_energy" in table else "energy"


def budget_equation(table: xr.Dataset) -> str:
    """Write out the energy equation with the terms that this run has."""
    terms = [f"+ {name}" for name in _GAINS if name in table]
    terms += [f"- {name}" for name in _LOSSES if name in table]
    terms += ["+ residual"] if "budget_residual" in table else []
    return f"d({_conserved(table)})/dt = {' '.join(terms).removeprefix('+ ')}".replace("_", " ")


def _budget_terms(run: Run, table: xr.Dataset) -> dict[str, xr.DataArray]:
    """The rate of change, the terms that are not zero, and the residual."""
    for column in ("energy", "dissipation"):
        require(column, table, "column", run.directory)
    terms = {}
    if (count := table.sizes["time"]) > 1:
        terms["rate"] = table[_conserved(table)].differentiate("time", 2 if count > 2 else 1)
    for column in [*_TERMS, "budget_residual"][1:]:
        always = column in ("dissipation", "budget_residual")
        if column in table and (always or table[column].fillna(0).any()):
            terms[column] = table[column]
    return terms


@style()
def budget(
    runs: Runs,
    *,
    colour_by: str | None = None,
    references: References = (),
    **options: Unpack[AxesOptions],
) -> Figure:
    """The terms of the energy equation, and beside them the residual that the time steps leave.

    Several runs get a panel for each term.
    """
    scales = Scales(**options)
    tables, colouring = _tables(runs, colour_by)
    budgets = [_budget_terms(*each) for each in tables]
    is_total = any(_conserved(table) != "energy" for _, table in tables)
    labels = {name: column_label(name) for terms in budgets for name in terms}
    if "rate" in labels:
        labels["rate"] = r"$dE_\mathrm{tot}/dt$" if is_total else "$dE/dt$"
    is_lone = len(tables) == 1
    figure, every = panels(1 + ("budget_residual" in labels) if is_lone else len(labels))
    for terms, look in zip(budgets, colouring.looks):
        for name, values in terms.items():
            if is_lone and name in _TERMS:
                colour = COLOURS[_TERMS[name]]
                draw(every[0], values["time"], values, label=labels[name], color=colour)
                continue
            axes = every[-1 if is_lone else list(labels).index(name)]
            line = {"label": look.label, "color": look.colour, "linestyle": look.dashes}
            draw(axes, values["time"], values, **({"color": "0.3"} if is_lone else line))
    names = ["energy per unit time", "budget residual"] if is_lone else labels.values()
    for axes, label in zip(every, names):
        axes.set(xlabel="$t$", ylabel=label, xmargin=0)
    overlay(every[0], references)
    set_scales(every, scales)
    draw_slopes(every[:1], scales, "t")
    legends(figure, every, None if is_lone else colouring)
    return figure
