"""One HTML page about a run."""

import base64
import math
import os
import warnings
from contextlib import suppress
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from .._errors import DamagedFileError, RequestError, RunWarning, warn
from .._run import Run
from ._numbers import NOISE, is_noise, rounding_of, with_error_bar
from ._report_figures import SECTIONS, Picture
from ._runs import RunOrPath, one_run, walled_axes
from ._style import style


def _read_once(run: Run) -> Run:
    """Wrap a run so that its many small files are read once, and not for each plot."""

    class Remembered(Run):
        statistics = staticmethod(cache(run.statistics))
        spectra = staticmethod(cache(run.spectra))
        profiles = staticmethod(cache(run.profiles))
        structure_functions = staticmethod(cache(run.structure_functions))

    return Remembered(run.directory)


def _number(value: object, digits: int = 5) -> str:
    known = isinstance(value, (int, float)) and math.isfinite(value)
    return f"{value:.{digits}g}" if known else ""


def _facts(summary: dict[str, Any], deck: dict[str, Any]) -> dict[str, object]:
    physics = deck.get("physics", {})
    memory = summary.get("peak_memory_bytes")
    points = deck.get("grid", {}).get("points", ())
    facts = {
        "Model": physics.get("model"),
        "Grid": " \N{MULTIPLICATION SIGN} ".join(map(str, points)),
        "Walls along": ", ".join(walled_axes(deck)),
        "Viscosity": physics.get("viscosity"),
        "Time": _number(summary.get("time")),
        "Step": summary.get("step"),
        "Ranks": summary.get("ranks"),
        "Seconds a step": _number(summary.get("seconds_per_step"), 3),
        "Peak memory": f"{memory / 2**20:,.0f} MiB" if memory else None,
    }
    return {name: value for name, value in facts.items() if value not in (None, "")}


def _latest(run: Run) -> dict[str, float]:
    try:
        row = run.statistics().isel(time=-1)
    except RequestError as error:
        warn(str(error))
        return {}
    return {str(name): float(row[name]) for name in row}


def _statistics(
    latest: dict[str, float], averages: dict[str, Any], rounding: float
) -> list[tuple[str, str, str, str]]:
    """Return each column's name, latest value, mean and error, as text."""
    means = {
        name: float(each["mean"])
        for name, each in averages.items()
        if isinstance(each, dict) and _number(each.get("mean")) and _number(each.get("error"))
    }
    rows = []
    for name, value in latest.items():
        average = "", ""
        if name in means:
            error = averages[name]["error"]
            noise = is_noise(name, means, rounding, error)
            average = (NOISE, "") if noise else with_error_bar(means[name], error)
        rows.append((name, NOISE if is_noise(name, latest, rounding) else _number(value), *average))
    return rows


def _sections(run: Run) -> dict[str, list[Picture]]:
    sections: dict[str, list[Picture]] = {}
    for title, draw in SECTIONS.items():
        try:
            with suppress(RequestError):  # the run has no such output
                for picture in draw(run):
                    sections.setdefault(title, []).append(picture)
        except DamagedFileError as error:
            warn(f"{error}; it is left out")
    return sections


@style()
def report(run: RunOrPath, path: str | os.PathLike[str] | None = None) -> Path:
    """Writes a self-contained page, by default the run's report.html, and returns its path."""
    run = _read_once(one_run(run))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RunWarning)
        summary, deck, latest, sections = run.summary(), run.deck(), _latest(run), _sections(run)
    # Several plots read the same files, and so give the same warnings.
    distinct = {str(each.message): each for each in caught}
    for each in distinct.values():
        warnings.warn(each.message, stacklevel=2)

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(number=_number, base64=lambda png: base64.b64encode(png).decode())
    template = resources.files("whorl_post.plot").joinpath("report.html.jinja").read_text("utf-8")
    page = environment.from_string(template).render(
        name=run.directory.resolve().name,
        summary=summary,
        facts=_facts(summary, deck),
        unread=[text for text, each in distinct.items() if each.category is RunWarning],
        statistics=_statistics(latest, summary.get("averages") or {}, rounding_of(deck)),
        sections=sections,
    )
    path = run.directory / "report.html" if path is None else Path(path)
    path.write_text(page, encoding="utf-8", errors="replace")
    return path
