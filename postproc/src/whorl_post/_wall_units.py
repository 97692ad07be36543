"""The mean velocity and the Reynolds stresses across a channel, also in wall units."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, Literal

import numpy as np
import xarray as xr

from ._averages import time_mean
from ._chebyshev import ChebyshevAxis
from ._errors import RequestError, require
from ._snapshots import AXES
from ._tables import Floats

Wall = Literal["lower", "upper", "both"]
_SIDES = ("lower", "upper")
_MOST_UNLIKE = 0.1  # the relative difference of the stresses on two walls that are alike


def velocity_statistics(profiles: xr.Dataset, start: float, end: float) -> xr.Dataset:
    """The files hold the covariances within each plane. The plane's mean also varies in time."""
    if "reynolds_stress_xx" not in profiles:
        raise RequestError(
            "the profiles have no Reynolds stresses; list the velocity in output.profiles.fields"
        )
    profiles = profiles.isel(time=profiles["reynolds_stress_xx"].notnull().values.any(1))
    velocity = time_mean(profiles["velocity"], start, end)
    axes = velocity["component"].values.tolist()
    swing = {
        axis: (profiles["velocity"] - velocity).sel(component=axis, drop=True) for axis in axes
    }
    stresses = {}
    for i, j in combinations_with_replacement(axes, 2):
        name = f"reynolds_stress_{i}{j}"
        stresses[name] = time_mean(profiles[name] + swing[i] * swing[j], start, end)
    variances = np.stack([stresses[f"reynolds_stress_{axis * 2}"] for axis in axes], axis=-1)
    rms = velocity.copy(data=np.sqrt(variances))
    return xr.Dataset({"velocity": velocity, "velocity_rms": rms, **stresses}, attrs=velocity.attrs)


@dataclass(frozen=True)
class _FromWall:
    """Profiles from one wall outwards. u is along its stress, and v points away from it."""

    stress: float
    mean: Floats  # of u, relative to the wall
    covariances: Floats  # [point][u, v or w][u, v or w]


def _wall_velocities(deck: Mapping[str, Any], axis: str) -> dict[str, Floats]:
    """The velocity of each wall that has no slip."""
    given = deck.get("boundaries", {}).get("velocity", {}).get(axis, "no_slip")
    at_rest = [0] * (AXES.index(axis) + 1)
    return {
        side: np.array(condition["velocity"] if isinstance(condition, dict) else at_rest, float)
        for side, condition in zip(_SIDES, given if isinstance(given, list) else [given] * 2)
        if condition != "free_slip"
    }


def _from_wall(
    moments: xr.Dataset, columns: xr.Dataset, side: str, wall_velocity: Floats
) -> _FromWall:
    axes = moments["component"].values.tolist()
    names = [f"wall_stress_{side}", f"wall_stress_y_{side}"][: len(axes) - 1]
    stress = np.array([*(float(columns[name]) for name in names), 0])
    size = float(np.linalg.norm(stress))
    if not size > 0:
        raise RequestError(f"the {side} wall has no mean stress, and so no wall units")
    outwards = 1 if side == "lower" else -1
    frame = [stress / size, outwards * np.eye(len(axes))[-1]]
    if len(axes) == 3:
        frame.append(np.cross(frame[0], frame[1]))
    tensor = [[moments["reynolds_stress_" + "".join(sorted(i + j))] for i in axes] for j in axes]
    covariances = np.einsum("ai,bj,ijn->nab", frame, frame, np.array(tensor))
    mean = (moments["velocity"].values - wall_velocity) @ frame[0]
    return _FromWall(size, mean[::outwards], covariances[::outwards])


def wall_units(
    moments: xr.Dataset,
    statistics: xr.Dataset,
    deck: Mapping[str, Any],
    across: ChebyshevAxis,
    wall: Wall | None,
) -> xr.Dataset:
    """Scale the result of `velocity_statistics` by the mean stress over the same times."""
    holding = _wall_velocities(deck, across.name)
    if wall is not None:
        require(wall, (*_SIDES, "both"), "wall", "a channel")
    sides = list(holding if wall is None else _SIDES if wall == "both" else [wall])
    if not sides or not set(sides).issubset(holding):
        raise RequestError("a wall with free slip has no stress, and so no wall units")
    columns = time_mean(statistics, moments.attrs["start"], moments.attrs["end"])
    views = [_from_wall(moments, columns, side, holding[side]) for side in sides]
    stress = float(np.mean([view.stress for view in views]))
    if wall is None and abs(views[0].stress - views[-1].stress) > _MOST_UNLIKE * stress:
        raise RequestError(
            f"the walls are not alike, since their mean stresses are {views[0].stress:.3g} and "
            f"{views[1].stress:.3g}; choose the wall: lower, upper, or both to fold them anyway"
        )
    # The points are symmetric about the centre, so their distances from either wall are the same.
    distance = moments[across.name].values - across.origin
    kept = slice((distance.size + 1) // 2 if len(views) == 2 else None)
    speed, viscosity = stress**0.5, float(deck["physics"]["viscosity"])
    covariances = np.mean([view.covariances for view in views], axis=0) / stress
    profiles = {"U_plus": np.mean([view.mean for view in views], axis=0) / speed}
    for place, letter in enumerate("uvw"[: covariances.shape[1]]):
        profiles[f"{letter}_rms_plus"] = np.sqrt(np.maximum(covariances[:, place, place], 0))
    profiles["uv_plus"] = covariances[:, 0, 1]
    return xr.Dataset(
        {name: ("y_plus", values[kept]) for name, values in profiles.items()},
        coords={
            "y_plus": distance[kept] * speed / viscosity,
            "distance": ("y_plus", distance[kept]),
        },
        attrs={
            **moments.attrs,
            "wall": "both" if len(sides) == 2 else sides[0],
            "friction_velocity": speed,
            "friction_reynolds": speed * across.length / len(holding) / viscosity,
        },
    )
