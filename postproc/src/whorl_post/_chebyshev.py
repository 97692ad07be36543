"""The Chebyshev axis of a run, and means over space that allow for its uneven points."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from ._averages import Data
from ._errors import RequestError, require
from ._snapshots import AXES


@dataclass(frozen=True)
class ChebyshevAxis:
    name: str
    origin: float
    length: float

    def weights(self, coordinates: xr.DataArray) -> xr.DataArray:
        """Fejer's first quadrature rule, which needs all the points. The weights sum to one."""
        count = coordinates.size
        angles = np.pi * (np.arange(count) + 0.5) / count
        points = self.origin + self.length * np.sin(angles / 2) ** 2
        if not np.allclose(coordinates, points, rtol=1e-14, atol=1e-9 * self.length):
            raise RequestError(
                f"a mean across the chebyshev axis {self.name} needs all its points, in order"
            )
        orders = np.arange(1, (count + 1) // 2)
        sums = np.cos(2 * np.outer(angles, orders)) @ (1 / (4 * orders**2 - 1))
        return xr.DataArray((1 - 2 * sums) / count, dims=self.name)


def chebyshev_axis(deck: Mapping[str, Any]) -> ChebyshevAxis | None:
    grid = deck.get("grid", {})
    if "chebyshev" not in grid.get("basis", ()):
        return None
    origin, length = (float(np.ravel(grid.get(key, 0))[-1]) for key in ("origin", "length"))
    return ChebyshevAxis(AXES[len(grid["points"]) - 1], origin, length)


def space_mean(data: Data, axes: Iterable[str] | None, deck: Mapping[str, Any]) -> Data:
    if "grid" not in deck:
        raise RequestError("a mean over space needs the run's deck, which is in run.json")
    held = [axis for axis in AXES if axis in data.dims]
    chosen = held if axes is None else list(axes)
    for axis in chosen:
        require(axis, held, "axis", "the data")
    across = chebyshev_axis(deck)
    if across and across.name in chosen:
        return data.weighted(across.weights(data[across.name])).mean(chosen, skipna=False)
    return data.mean(chosen, skipna=False)
