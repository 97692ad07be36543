"""The extension module, whose sources are in python/src. Its arrays are flat and contiguous."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ._deck import Deck
from ._run import Monitor

version: str
mpi_version: str | None  # None in a build without MPI

class DistributedObject:
    @property
    def rank(self) -> int: ...
    @property
    def ranks(self) -> int: ...
    def close(self) -> None: ...
    def refuse_together(self, problem: str, /) -> None: ...

class Simulation(DistributedObject):
    def __init__(
        self, deck: Deck, communicator: int | None, warn: Callable[[str], None]
    ) -> None: ...
    def step(self, count: int, /) -> None: ...
    def advance_to(self, time: float, /) -> None: ...
    def clock(self) -> tuple[int, float]: ...
    def statistics(self) -> dict[str, float]: ...
    def fields(self) -> list[tuple[str, int, int, bool, bool]]:
        """The name, the doubles for each point, the rank, and whether it is complex and evolved."""
    def axes(self) -> list[tuple[int, int, list[float]]]:
        """From x to z: the points of the grid, and this rank's first index and coordinates."""
    def get(self, field: str, values: npt.NDArray[np.float64], /) -> None: ...
    def set(self, field: str, values: npt.NDArray[np.float64], /) -> None: ...
    def evaluate(self, expression: str, /) -> tuple[npt.NDArray[np.float64], int, bool]:
        """The values, their rank, and whether they are complex."""
    def save_checkpoint(self, path: bytes, /) -> None: ...
    def load_checkpoint(self, path: bytes, /) -> None: ...

def run(
    deck: Deck, output: bytes | None, overwrite: bool, communicator: int | None, monitor: Monitor
) -> tuple[bytes, str, str, bool]:
    """The directory, what stopped the run, a message about that, and whether this is rank 0."""

class TransformOptions:
    def __init__(
        self,
        truncation: int,
        order: int,
        backend: int,
        layout: int,
        threads: int,
        series: Sequence[int],
        /,
    ) -> None: ...

_Portion = list[tuple[int, int, int]]  # from x to z: the first index, the end and the stride

class _Transform(DistributedObject):
    def __init__(
        self, points: Sequence[int], options: TransformOptions, batch: int, communicator: int | None
    ) -> None: ...
    def describe(self) -> tuple[_Portion, _Portion, list[list[int]]]:
        """This rank's points, its modes, and the numbers of those along each axis."""
    def forward(self, points: npt.NDArray[Any], modes: npt.NDArray[Any], /) -> None: ...
    def backward(self, modes: npt.NDArray[Any], points: npt.NDArray[Any], /) -> None: ...

class Float32Transform(_Transform): ...
class Float64Transform(_Transform): ...
class Complex64Transform(_Transform): ...
class Complex128Transform(_Transform): ...
