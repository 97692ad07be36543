"""Whorl's distributed FFT, for NumPy arrays."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from . import _core
from ._distributed import Distributed, numeric_array, whole_number
from ._errors import InputError
from ._mpi import communicator_handle

__all__ = ["Transform"]

_CLASSES = {
    "float32": _core.Float32Transform,
    "float64": _core.Float64Transform,
    "complex64": _core.Complex64Transform,
    "complex128": _core.Complex128Transform,
}
# Each list is in the order of its enumeration in <whorl/fft.hpp>.
_WORDS = {
    "truncation": ("none", "two_thirds"),
    "order": ("transposed", "restored"),
    "backend": ("auto", "native", "fftw", "cufft"),
    "layout": ("auto", "slab", "pencil"),
    "series": ("fourier", "cosine", "sine", "quarter_cosine", "quarter_sine"),
}


class _Portion:
    """This rank's points or modes, and their order in memory."""

    def __init__(
        self, axes: Sequence[tuple[int, int, int]], batch: int | None, dtype: np.dtype[Any]
    ) -> None:
        self.box = tuple(slice(begin, end) for begin, end, _ in reversed(axes))
        shape = [end - begin for begin, end, _ in reversed(axes)]
        strides = [stride for _, _, stride in reversed(axes)]
        names = list("zyx"[-len(axes) :])
        if batch is not None:
            names.insert(0, "batch")
            strides.insert(0, max(strides) + 1)  # only their order matters
            shape.insert(0, batch)
        self.shape = tuple(shape)
        self.dtype = dtype
        self._layout = f"[{', '.join(names)}]"
        self._slowest_first = sorted(range(len(shape)), key=lambda axis: -strides[axis])

    def empty(self) -> npt.NDArray[Any]:
        in_memory = np.empty([self.shape[axis] for axis in self._slowest_first], self.dtype)
        return in_memory.transpose(np.argsort(self._slowest_first))

    def flat(self, values: npt.ArrayLike, what: str) -> npt.NDArray[Any]:
        """The values in the order of memory. It is a view of an array from empty()."""
        array = numeric_array(values, what, self.shape, self.dtype, self._layout)
        return np.require(array.transpose(self._slowest_first), self.dtype, ["C", "A"]).reshape(-1)


class Transform(Distributed):
    """Transforms a real or complex field between its points and its Fourier, sine or cosine modes.

    Both kinds of array are indexed as [z, y, x], without the axes that the grid lacks, and hold
    this rank's part. A field is the plain sum of its modes, so on one rank `forward` equals
    `numpy.fft.rfftn(field, norm="forward")`, or `fftn` for a complex field.
    """

    _core: "_core._Transform"

    def __init__(
        self,
        points: Sequence[int],
        dtype: npt.DTypeLike = np.float64,
        *,
        comm: Any = None,
        batch: int | None = None,
        truncation: Literal["none", "two_thirds"] = "none",
        order: Literal["transposed", "restored"] = "transposed",
        backend: Literal["auto", "native", "fftw", "cufft"] = "auto",
        layout: Literal["auto", "slab", "pencil"] = "auto",
        threads: int = 1,
        series: str | Sequence[str] = "fourier",
    ) -> None:
        """Collective. `points` has the sizes of the whole grid along x, y and z, as in a deck.

        With `batch`, each array has a first axis of that many fields. `order="restored"` divides
        the modes among the ranks as the points are, at the cost of a further exchange.

        `series` is one word for all axes, or one for each of x, y and z. A real field between walls
        is a "cosine" or "sine" series, or a "quarter_cosine" or "quarter_sine" one if it vanishes
        only at the upper or the lower wall. Their modes stand for sqrt(2) cos(kx) and
        i sqrt(2) sin(kx), so a derivative multiplies them by ik. <whorl/fft.hpp> has the details.
        """
        kind = np.dtype(dtype)
        if kind.name not in _CLASSES:
            raise InputError(f"dtype must be one of {', '.join(_CLASSES)}, not {kind.name}")
        if np.ndim(points) != 1 or not 1 <= len(points) <= 3:
            raise InputError(f"points must be a list of one to three integers, not {points!r}")
        sizes = [whole_number(size, "a number of points", 1) for size in points]
        self._series = _for_each_axis("series", series, len(sizes))
        absent = ["fourier"] * (3 - len(sizes))
        options = _core.TransformOptions(
            _position("truncation", truncation),
            _position("order", order),
            _position("backend", backend),
            _position("layout", layout),
            whole_number(threads, "threads", 1, 1024),
            [_position("series", word) for word in self._series + absent],
        )
        fields = 1 if batch is None else whole_number(batch, "batch", 1)
        self._core = _CLASSES[kind.name](sizes, options, fields, communicator_handle(comm))
        of_points, of_modes, numbers = self._core.describe()
        self._points = _Portion(of_points, batch, np.dtype(kind.name))
        self._modes = _Portion(of_modes, batch, np.result_type(kind.name, np.complex64))
        self._numbers = numbers

    @property
    def points_box(self) -> tuple[slice, ...]:
        """This rank's part of an array of all points, as [z, y, x]. It may be empty."""
        return self._points.box

    @property
    def modes_box(self) -> tuple[slice, ...]:
        """This rank's part of an array of all retained modes, as [z, y, x]. It may be empty."""
        return self._modes.box

    @property
    def points_shape(self) -> tuple[int, ...]:
        """The shape of the array that `forward` takes on this rank."""
        return self._points.shape

    @property
    def modes_shape(self) -> tuple[int, ...]:
        """The shape of the array that `backward` takes on this rank."""
        return self._modes.shape

    def mode_numbers(self) -> tuple[npt.NDArray[np.int64], ...]:
        """The signed numbers of this rank's modes along x, y and z, shaped to broadcast with them.

        A Nyquist mode counts as +N/2. A real field has only the modes from 0 upwards along its
        first periodic axis, and along axes with walls.
        """
        return tuple(
            np.array(numbers, np.int64).reshape((-1,) + (1,) * axis)
            for axis, numbers in enumerate(self._numbers)
        )

    def wavenumbers(self, lengths: float | Sequence[float]) -> tuple[npt.NDArray[np.float64], ...]:
        """The wavenumbers of mode_numbers(), given one length for all axes or one for each."""
        sides = numeric_array(
            _for_each_axis("lengths", lengths, len(self._series)),
            "lengths",
            (len(self._series),),
            np.dtype(np.float64),
            "[axis]",
        )
        if not np.all((sides > 0) & np.isfinite(sides)):
            raise InputError(f"lengths must be positive and finite, not {lengths!r}")
        return tuple(
            np.pi / side * (2 * m if word == "fourier" else m + word.startswith("quarter") / 2)
            for m, word, side in zip(self.mode_numbers(), self._series, sides, strict=True)
        )

    def forward(self, values: npt.ArrayLike) -> npt.NDArray[Any]:
        """Collective. Returns the modes of a field, divided by the number of points."""
        source = self._checked(self._points.flat, values, "the array of points")
        modes = self._checked(self._modes.empty)
        self._core.forward(source, self._modes.flat(modes, "the result"))
        return modes

    def backward(self, modes: npt.ArrayLike) -> npt.NDArray[Any]:
        """Collective. Returns the sum of the modes at the points, without scaling."""
        source = self._checked(self._modes.flat, modes, "the array of modes")
        values = self._checked(self._points.empty)
        self._core.backward(source, self._points.flat(values, "the result"))
        return values


def _for_each_axis(option: str, given: Any, axes: int) -> list[Any]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(given) if is_list else [given] * axes
    if len(values) != axes:
        raise InputError(f"{option} has {len(values)} entries, but points has {axes}")
    return values


def _position(option: str, word: str) -> int:
    if word not in _WORDS[option]:
        raise InputError(f"{option} must be one of {', '.join(_WORDS[option])}, not {word!r}")
    return _WORDS[option].index(word)
