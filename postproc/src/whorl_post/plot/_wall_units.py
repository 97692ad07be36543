"""Plots of the mean velocity and the Reynolds stresses of a channel, in wall units."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._errors import require
from .._run import channel_profiles
from .._wall_units import Wall
from ._curves import curves
from ._guides import draw_slopes
from ._legends import legends
from ._panels import References, draw, overlay, panels
from ._runs import Runs
from ._scales import AxesOptions, Scales, set_scales
from ._style import style

if TYPE_CHECKING:
    from typing_extensions import Unpack

_LABELS = {
    "U_plus": "$U^+$",
    **{f"{letter}_rms_plus": rf"${letter}_\mathrm{{rms}}^+$" for letter in "uvw"},
    "uv_plus": r"$\langle u'v'\rangle^+$",
}
_KARMAN, _INTERCEPT = 0.41, 5.2  # Pope, Turbulent Flows (2000), section 7.1.4
_SUBLAYER_END, _LOG_LAYER_START = 12, 30  # the y+ at which the two guides end and begin


def _draw_law_of_the_wall(axes: Axes, low: float, high: float) -> None:
    if low < _SUBLAYER_END:
        near = np.geomspace(low, min(high, _SUBLAYER_END))
        axes.plot(near, near, ":", color="0.4", linewidth=0.8, label="$U^+ = y^+$")
    if high > _LOG_LAYER_START:
        far = np.geomspace(_LOG_LAYER_START, high)
        label = rf"$U^+ = \ln(y^+)/{_KARMAN} + {_INTERCEPT}$"
        law = np.log(far) / _KARMAN + _INTERCEPT
        axes.plot(far, law, "--", color="0.4", linewidth=0.8, label=label)


@style()
def wall_units(
    runs: Runs,
    quantities: str | Sequence[str] = (),
    *,
    wall: Wall | None = None,
    times: Sequence[float] = (),
    start: float | None = None,
    end: float | None = None,
    colour_by: str | None = None,
    references: References = (),
    **options: Unpack[AxesOptions],
) -> Figure:
    """A panel for each quantity of `Run.wall_units`, by default for all that the runs share.

    The mean velocity has a logarithmic axis, and the law of the wall beside it. References go on
    the first panel.
    """
    scales = Scales(**options)
    shown, colouring = curves(runs, channel_profiles, times, start, end, colour_by=colour_by)
    tables = [curve.run.wall_units(curve.start, curve.end, wall=wall) for curve in shown]
    names = [quantities] if isinstance(quantities, str) else list(quantities)
    names = names or [name for name in _LABELS if all(name in table for table in tables)]
    figure, every = panels(len(names))
    for axes, name in zip(every, names):
        for curve, table in zip(shown, tables):
            require(name, table, "quantity in wall units", curve.run.directory)
            draw(axes, table["y_plus"], table[name], **curve.style)
        axes.set(xlabel="$y^+$", ylabel=_LABELS[name], xmargin=0)
        if name == "U_plus":
            reach = np.concatenate([table["y_plus"].values for table in tables])
            _draw_law_of_the_wall(axes, reach.min(), reach.max())
    overlay(every[0], references)
    for axes, name in zip(every, names):
        own = scales if axes is every[0] else replace(scales, slopes=())
        set_scales([axes], own, logx=name == "U_plus")
    draw_slopes(every[:1], scales, "y^+")
    legends(figure, every, colouring)
    return figure
