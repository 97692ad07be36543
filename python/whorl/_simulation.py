"""A deck's equations and their state, with the fields as NumPy arrays."""

import numbers
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from types import MappingProxyType
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np
import numpy.typing as npt

from . import _core
from ._deck import DeckLike, PathLike, encode_path, make_deck
from ._distributed import Distributed, numeric_array, whole_number
from ._errors import InputError, WhorlWarning
from ._mpi import communicator_handle

_REAL = np.dtype(np.float64)
_COMPLEX = np.dtype(np.complex128)


@dataclass(frozen=True)
class Field:
    """Describes the array of a field on this rank."""

    dims: tuple[str, ...]
    """The names of its axes: some of z, y and x, and for a vector also component."""
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    evolved: bool
    """Whether `Simulation.set` can write it. The others are derived from the evolved fields."""


class Simulation(Distributed):
    """Takes the same steps as `whorl run`, bit for bit, but writes no output.

    An array holds physical values at this rank's points as [z, y, x, component], like a snapshot.
    It lacks the axes that the grid lacks, and a scalar has no component. On one rank it covers the
    whole grid. Every rank must make each collective call, with the same arguments but for arrays.
    """

    _core: _core.Simulation

    def __init__(
        self, deck: DeckLike, *, set: Mapping[str, Any] | None = None, comm: Any = None
    ) -> None:
        """Collective. Reads a deck, which needs no end, and sets its initial fields.

        `deck` is a path, a dict, or YAML text. `set` overrides its keys, as
        `--set` does. `comm` is an mpi4py communicator, and by default all ranks take part.
        """
        source = make_deck(deck, set)

        def warn(message: str) -> None:
            warnings.warn(source.reword(message), WhorlWarning, stacklevel=3)

        with source.rewording_errors():
            self._core = _core.Simulation(source, communicator_handle(comm), warn)
        axes = dict(zip("xyz", self._core.axes()))
        self._points = tuple(points for points, _, _ in axes.values())
        self._first = {name: first for name, (_, first, _) in axes.items()}
        self._coordinates = {name: np.array(values) for name, (_, _, values) in axes.items()}
        self._dims = tuple(reversed(axes))
        self._shape = tuple(len(self._coordinates[name]) for name in self._dims)
        self._fields = {
            name: Field(
                self._dims + ("component",) * rank,
                self._shape + (doubles // 2 if is_complex else doubles,) * rank,
                _COMPLEX if is_complex else _REAL,
                evolved,
            )
            for name, doubles, rank, is_complex, evolved in self._core.fields()
        }

    def __repr__(self) -> str:
        evolved = ", ".join(name for name, field in self._fields.items() if field.evolved)
        return f"<whorl.Simulation of {evolved} on {' x '.join(map(str, self._points))} points>"

    @property
    def time(self) -> float:
        """The simulated time."""
        return self._core.clock()[1]

    @property
    def step_count(self) -> int:
        """The number of the present step, as in the names of a run's files."""
        return self._core.clock()[0]

    @property
    def fields(self) -> Mapping[str, Field]:
        """Every field that `get` can read, by name."""
        return MappingProxyType(self._fields)

    @property
    def points(self) -> tuple[int, ...]:
        """The points of the whole grid along x, y and z, as in the deck."""
        return self._points

    @property
    def box(self) -> tuple[slice, ...]:
        """This rank's part of an array over the whole grid: `whole[sim.box]`. It may be empty."""
        return tuple(
            slice(self._first[name], self._first[name] + count)
            for name, count in zip(self._dims, self._shape)
        )

    @property
    def coordinates(self) -> dict[str, npt.NDArray[np.float64]]:
        """The coordinates of this rank's points along each axis, by its name.

        Between walls they are the centres of equal cells, so that none lies on a wall. On a
        Chebyshev axis they crowd towards the walls, so a plain mean of an array is not its average.
        """
        return {name: values.copy() for name, values in self._coordinates.items()}

    def grid(self) -> tuple[npt.NDArray[np.float64], ...]:
        """The x, y and z of this rank's points, each with the shape of a scalar field."""
        along_dims = [self._coordinates[name] for name in self._dims]
        return tuple(reversed(np.meshgrid(*along_dims, indexing="ij")))

    def step(self, count: SupportsIndex = 1) -> None:
        """Collective. Takes `count` steps, whose sizes the deck's `time` block chooses.

        Ctrl-C stops after a whole step, and leaves the simulation usable.
        """
        self._core.step(self._checked(whole_number, count, "the number of steps", 0))

    def advance_to(self, time: SupportsFloat) -> None:
        """Collective. Steps until `self.time` equals `time`, which must not lie in the past.

        After Ctrl-C, calling it again gives the same bits as an uninterrupted call.
        """
        self._core.advance_to(self._checked(_real_number, time))

    def statistics(self) -> dict[str, float]:
        """Collective. The row of statistics.csv for the present state, over the whole grid."""
        step, time = self._core.clock()
        return {"step": step, "time": time, **self._core.statistics()}

    def get(self, field: str) -> npt.NDArray[Any]:
        """Collective. Returns a field in a new array. It does not change the trajectory."""
        values = self._checked(self._empty_array, field)
        self._core.get(field, values.reshape(-1).view(_REAL))
        return values

    def evaluate(self, expression: str) -> npt.NDArray[Any]:
        """Collective. Returns the values of an expression of the fields at this rank's points.

        A vector has one further axis, and a tensor has two. It does not change the trajectory.
        """
        values, rank, is_complex = self._core.evaluate(self._checked(_text, expression))
        shape = self._shape + (len(self._dims),) * rank
        return values.view(_COMPLEX if is_complex else _REAL).reshape(shape)

    def set(self, field: str, values: npt.ArrayLike) -> None:
        """Collective. Replaces an evolved field by finite `values` of the shape that `get` returns.

        Like an initial field, it is truncated to the retained modes and projected. The time, the
        other fields, the random force and the particles stay.
        """
        self._core.set(field, self._checked(self._flat_values, field, values))

    def save_checkpoint(self, path: PathLike) -> None:
        """Collective. Writes the whole state as a checkpoint of `whorl run`."""
        self._core.save_checkpoint(self._checked(encode_path, path, "the checkpoint"))

    def load_checkpoint(self, path: PathLike) -> None:
        """Collective. Restores the state and the clock from a checkpoint of the same problem."""
        self._core.load_checkpoint(self._checked(encode_path, path, "the checkpoint"))

    def _find(self, name: str) -> Field:
        if not isinstance(name, str):
            raise InputError(
                f"the first argument must name a field, not be a {type(name).__name__}"
            )
        if name in self._fields:
            return self._fields[name]
        nearest = get_close_matches(name, self._fields, 1)
        advice = f"did you mean '{nearest[0]}'? " if nearest else ""
        raise InputError(
            f"unknown field {name!r}; {advice}the fields are {', '.join(self._fields)}, "
            "and evaluate() takes any expression of them"
        )

    def _empty_array(self, name: str) -> npt.NDArray[Any]:
        field = self._find(name)
        return np.empty(field.shape, field.dtype)

    def _flat_values(self, name: str, values: Any) -> npt.NDArray[np.float64]:
        field = self._find(name)
        # An xarray.DataArray names its axes, so their order does not matter.
        if sorted(map(str, getattr(values, "dims", ()))) == sorted(field.dims):
            values = values.transpose(*field.dims)
        what, layout = f"the array for '{name}'", f"[{', '.join(field.dims)}]"
        array = numeric_array(values, what, field.shape, field.dtype, layout)
        if hasattr(values, "coords"):
            self._require_own_coordinates(values, what)
        return np.require(array, field.dtype, ["C", "A"]).reshape(-1).view(_REAL)

    def _require_own_coordinates(self, values: Any, what: str) -> None:
        for axis in values.dims:
            if axis not in values.coords or (ours := self._coordinates.get(axis)) is None:
                continue
            theirs = np.asarray(values.coords[axis])
            # Coordinates from a file may have been rounded to single precision.
            if theirs.shape != ours.shape or not (
                theirs.dtype.kind in "iuf"
                and np.allclose(theirs, ours, 0, 1e-6 * np.abs(ours).max(initial=0))
            ):
                raise InputError(
                    f"{what} has other coordinates along {axis} than the grid; sort or interpolate "
                    "it to the simulation's coordinates, or pass its .values to ignore them"
                )


def _real_number(time: Any) -> float:
    if isinstance(time, numbers.Real) or (
        np.shape(time) == () and np.asarray(time).dtype.kind in "iuf"
    ):
        return float(time)
    raise InputError(f"the time must be a number, not {time!r}")


def _text(expression: Any) -> str:
    if not isinstance(expression, str):
        raise InputError(f"an expression must be a string, not {type(expression).__name__}")
    return expression.encode(errors="replace").decode()
