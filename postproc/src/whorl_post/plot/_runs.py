"""Finds the runs that a plot overlays, and the keys in which they differ."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from .._errors import RequestError, warn
from .._records import parse_deck
from .._run import Run, holds_sweep, open_run
from .._sweep import Sweep, open_sweep
from .._sweep._values import as_number, is_number
from ._colouring import Colouring, by_key, by_name, settings
from ._labels import joined, literal

RunOrPath = Run | str | os.PathLike[str]
Runs = RunOrPath | Sweep | Iterable[RunOrPath | Sweep]
Content = TypeVar("Content")
_MANY = 3  # runs, from which on the one key in which they differ names them
_MOST_LISTED = 5  # runs in a warning


@dataclass(frozen=True, eq=False)
class Member:
    run: Run
    varied: Mapping[str, Any] | None = None  # the values of its sweep's keys, if it came with one
    status: str | None = None  # in its sweep's table


def one_run(run: RunOrPath) -> Run:
    if isinstance(run, Sweep):
        raise RequestError(f"this plot shows one run; choose one of {run.directory} with run()")
    return run if isinstance(run, Run) else open_run(run)


def walled_axes(deck: Mapping[str, Any]) -> list[str]:
    """The axes that have walls. The deck of a run names the basis of each axis, or of none."""
    bases = deck.get("grid", {}).get("basis", ())
    return [axis for axis, basis in zip("xyz", bases) if basis != "fourier"]


def members_of(runs: Runs) -> list[Member]:
    members = []
    for each in [runs] if isinstance(runs, (Run, Sweep, str, os.PathLike)) else runs:
        if isinstance(each, (str, os.PathLike)) and holds_sweep(Path(each).expanduser()):
            each = open_sweep(each)
        if isinstance(each, Sweep):
            table = each.table()
            status = dict(zip(table["run"].values.flat, table["status"].values.flat))
            members += [Member(run, at, status[run.directory.name]) for at, run in each.items()]
        else:
            members.append(Member(one_run(each)))
    if not members:
        raise RequestError("there are no runs to plot")
    return members


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def without(members: list[Member], is_unfit: Callable[[Member], bool], why: str) -> list[Member]:
    """Leave out some runs of a sweep, unless none would remain. A run that is named stays."""
    unfit = [each for each in members if each.varied is not None and is_unfit(each)]
    if not unfit or len(unfit) == len(members):
        return members
    warn(f"runs that {why} are left out: {listed([each.run.directory.name for each in unfit])}")
    return [each for each in members if each not in unfit]


def read_all(members: list[Member], read: Callable[[Run], Content]) -> dict[Member, Content]:
    """Read each run's data. A run of a sweep may lack it, as long as another has it."""
    contents = {}
    failures = []
    for member in members:
        try:
            contents[member] = read(member.run)
        except RequestError as error:
            if member.varied is None:
                raise
            failures.append(error)
    if not contents:
        raise failures[0]
    if failures:
        more = f", as are {len(failures) - 1} more" if failures[1:] else ""
        warn(f"a run is left out{more}: {failures[0]}")
    return contents


def _flat(block: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in block.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _differing_keys(members: list[Member]) -> list[str]:
    """Compare deck.yaml, in which a formula such as 1/Re is the same whatever its value."""
    paths = [member.run.directory / "deck.yaml" for member in members]
    if not all(path.is_file() for path in paths):
        return []
    decks = [dict(_flat(parse_deck(path.read_bytes(), path))) for path in paths]
    keys = dict.fromkeys(key for deck in decks for key in deck if key != "output.directory")
    differing = [key for key in keys if any(deck.get(key) != decks[0].get(key) for deck in decks)]
    of_problem = [key for key in differing if key.split(".")[0] not in ("output", "compute", "job")]
    return of_problem or differing


def _value(member: Member, key: str) -> Any:
    """A key's value in a run, or None. The deck has the number that a formula stands for."""
    swept = (member.varied or {}).get(key)
    if is_number(swept):
        return swept
    value: Any = member.run.deck()
    for name in key.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value if swept is None or is_number(as_number(value)) else swept


def _names(members: list[Member]) -> list[str]:
    """Enough of each run's path to tell it from the others. A lone run needs no name."""
    paths = [member.run.directory for member in members]
    shared = os.path.commonpath([path.parent for path in paths])
    return [literal(path.relative_to(shared)) for path in paths] if paths[1:] else [""]


def colouring_of(members: list[Member], colour_by: str | None) -> Colouring:
    """Colour the runs by a deck key, or by their names if `colour_by` is "run" or no key fits."""
    first = members[0].varied or {}
    varied = []
    if all((each.varied or {}).keys() == first.keys() for each in members):
        varied = [key for key in first if len({(each.varied or {})[key] for each in members}) > 1]
    key = colour_by
    if key is None and varied:
        key = varied[0]
    elif key is None and len(members) >= _MANY and len(keys := _differing_keys(members)) == 1:
        key = keys[0]
    if key in (None, "run"):
        return by_name(_names(members), "run")
    assert key is not None
    if len(ending := [each for each in first if each.endswith(f".{key}")]) == 1:
        key = ending[0]
    values = [_value(member, key) for member in members]
    if all(value is None for value in values):
        known = ", ".join(varied or _differing_keys(members))
        hint = f"; they differ in {known}" if known else ""
        raise RequestError(f"the decks have no key '{key}' to colour by{hint}")
    others = [
        settings(other, [_value(member, other) for member in members])
        for other in varied
        if other != key
    ]
    folders = [member.run.directory.parent for member in members]
    if varied and len(set(folders)) > 1:  # several sweeps
        others.append([literal(folder.name) for folder in folders])
    elif not varied and len(set(settings(key, values))) < len(values):
        others.append(_names(members))
    return by_key(key, values, [joined(*each) for each in zip(*others)])
