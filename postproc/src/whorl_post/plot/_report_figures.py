"""Chooses the report's pictures from what a run has written."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure
from PIL import Image, UnidentifiedImageError

from .._complex import stored_names, whole_names
from .._errors import DamagedFileError, damaged, warn
from .._particles import MOTION
from .._run import Run
from .._snapshots import read_headers
from ._animation import picture_series
from ._distributions import pdfs
from ._fields import picture, read_slice
from ._histories import budget, budget_equation, field_sizes, history, own_columns
from ._joint_pdfs import joint_pdfs
from ._numbers import is_noise, rounding_of
from ._profiles import profiles
from ._quantities import all_quantities, peak_of
from ._runs import walled_axes
from ._space_time import Source, diagram, has_lines, read_lines, read_rows
from ._spectra import fields_with, flux, spectra
from ._structure_functions import structure_functions
from ._style import PAGE
from ._traces import probes, seismograms
from ._trajectories import particles, trajectories
from ._wall_units import wall_units

_HEADLINE = ("energy", "dissipation", "enstrophy", "r_lambda", "kmax_eta", "integral_scale")
_OF_MODELS = ("magnetic_energy", "subgrid_dissipation", "kinetic_energy", "free_energy")
_EXTRA = ("skewness", "flatness", "peak_vorticity", "steepest_slope")
_OF_WALLS = "friction_reynolds|.+_nusselt_(lower|upper|flux)"
_DRIVING = ("injection", "pressure_work", "wall_work")


@dataclass(frozen=True)
class Picture:
    caption: str
    png: bytes
    size: str  # the CSS class that sets its width


def _rendered(caption: str, figure: Figure) -> Picture:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=200)
    return Picture(caption, png.getvalue(), "whole" if figure.get_figwidth() >= PAGE else "half")


def _histories(run: Run) -> Iterator[Picture]:
    table = run.statistics()
    if table.sizes["time"] == 1:
        return  # a single row needs no plot
    own = own_columns(run, table)
    table = table.drop_vars(own)  # whatever their names, they are not the model's
    peaks = {str(name): peak_of(table[name]) for name in table}
    deck = run.deck()
    rounding = rounding_of(deck)
    telling = [name for name in peaks if peaks[name] and not is_noise(name, peaks, rounding)]
    if columns := [name for name in _HEADLINE + _OF_MODELS + _EXTRA if name in telling]:
        yield _rendered("Statistics of the whole box.", history(run, columns))
    if "energy" in table and "dissipation" in table:
        yield _rendered(f"The energy budget: {budget_equation(table)}.", budget(run))
    if columns := [name for name in telling if re.fullmatch(_OF_WALLS, name)]:
        yield _rendered("The friction and the transport at the walls.", history(run, columns))
    if deck.get("physics", {}).get("model") == "equations":
        sizes = field_sizes(table)
        means = [name for name in telling if re.fullmatch(".+_mean(_[xyz])?", name)]
        caption = "Each field's variance or mean square, and the means that are not zero."
        yield _rendered(caption, history(run, sizes + means))
    elif scalars := fields_with(table, "variance"):
        columns = [f"{name}_{what}" for name in scalars for what in ("variance", "dissipation")]
        columns = [column for column in columns if column in table]
        rates = (
            ", and the rate at which diffusion removes it" if len(columns) > len(scalars) else ""
        )
        yield _rendered(f"Each scalar's variance{rates}.", history(run, columns))
    if own:
        yield _rendered("The deck's own columns.", history(run, own))


def _spectra(run: Run) -> Iterator[Picture]:
    table = run.spectra()
    flow = "energy" in table
    if flow:
        yield _rendered("The energy spectrum.", spectra(run))
        caption = "The compensated spectrum, on which a k^(-5/3) range is level."
        yield _rendered(caption, spectra(run, compensate=5 / 3))
        if "flux" in table:
            yield _rendered("The flux of energy, positive towards small scales.", flux(run))
        asked = run.deck().get("output", {}).get("spectra")
        if isinstance(asked, dict) and "axis" in asked:
            across, along = spectra(run, part="perpendicular"), spectra(run, part="parallel")
            yield _rendered(f"The energy spectrum perpendicular to {asked['axis']}.", across)
            yield _rendered(f"The energy spectrum parallel to {asked['axis']}.", along)
    if flow and "helicity" in table:
        bound = (2 * table["k"] * table["energy"]).max()  # |H(k)| cannot exceed 2 k E(k)
        if abs(table["helicity"]).max() > rounding_of(run.deck()) * bound:
            caption = "The magnitude of the helicity spectrum, with rings where it is negative."
            yield _rendered(caption, spectra(run, helicity=True))
    if "velocity_squared" in table:
        yield _rendered("The spectrum of half the squared velocity.", spectra(run))
    fields = fields_with(table, "variance")
    for name in whole_names(fields):
        parts = stored_names(name, fields, "spectrum of", run.directory)
        if any(peak_of(table[f"{part}_variance"]) for part in parts):
            yield _rendered(f"The spectrum of {name}.", spectra(run, scalar=name))
        if flow and f"{name}_flux" in table and table[f"{name}_flux"].any():
            yield _rendered(f"The flux of the variance of {name}.", flux(run, scalar=name))


def _pdfs(run: Run) -> Iterator[Picture]:
    yield _rendered("Probability densities over the box.", pdfs(run))
    yield _rendered("Joint probability densities over the box.", joint_pdfs(run))


def _space_time(run: Run, source: Source) -> Iterator[Picture]:
    if source == "snapshots" and not has_lines(run):
        return
    data = read_lines(run, source)
    rounding = rounding_of(run.deck())
    for name in whole_names(data):
        if re.fullmatch("reynolds_stress_[xyz]{2}", name):
            continue
        views = all_quantities(read_rows(data, name, run.directory), name, "field", run.directory)
        peaks = {label: peak_of(each) for label, each in views.items()}
        for label, values in views.items():
            # The mean of one component of a vector is often only rounding noise.
            if name not in data or peaks[label] > rounding * max(peaks.values()):
                owner = "The profile of " if source == "profiles" else ""
                yield _rendered(f"{owner}{label} over time.", diagram(values, source))


def _profiles(run: Run) -> Iterator[Picture]:
    yield _rendered("The mean of each field over the other axes.", profiles(run))
    yield from _space_time(run, "profiles")


def _wall_units(run: Run) -> Iterator[Picture]:
    table = run.statistics()
    # Without a mean flow along the walls, as in convection, the mean stress is only noise.
    if "friction_reynolds" in table and any(peak_of(table[n]) for n in _DRIVING if n in table):
        caption = "The mean velocity and the Reynolds stresses in wall units."
        yield _rendered(caption, wall_units(run))


def _structure_functions(run: Run) -> Iterator[Picture]:
    tables = run.structure_functions()
    for name in map(str, tables):
        if name.endswith("_absolute") and tables[name].any():
            caption = f"Moments of the absolute increments along {tables.attrs['axis']}."
            yield _rendered(caption, structure_functions(run, name))


def _particles(run: Run) -> Iterator[Picture]:
    caption = "The paths of a few particles, which go on beyond the periodic box."
    if walled_axes(run.deck()):
        caption = "The paths of a few particles, which leave the box only along a periodic axis."
    yield _rendered(caption, trajectories(run))
    if any(name not in MOTION for name in run.particles()):
        yield _rendered("The fields along those paths.", particles(run))


def _probes(run: Run) -> Iterator[Picture]:
    yield _rendered("The fields at the probes' sites.", probes(run))


def _seismograms(run: Run) -> Iterator[Picture]:
    yield _rendered("The velocity at each receiver, divided by its own peak.", seismograms(run))


def _slices(run: Run) -> Iterator[Picture]:
    for header in reversed(read_headers(run.directory / "snapshots")):
        try:
            slices = []
            for name in whole_names(header.shapes):
                slices.append(read_slice(header, name))
                shape = header.shapes.get(name) or header.shapes[f"{name}_real"]
                if name not in header.shapes and len(shape) == len(header.coordinates):
                    slices.append(read_slice(header, name, component="phase"))
        except DamagedFileError as error:
            warn(f"{error}; it is left out")
            continue
        for values in slices:
            yield _rendered(f"{values.name} at step {header.step}.", picture(values))
        return


def _images(run: Run) -> Iterator[Picture]:
    for name, files in picture_series(run.directory / "images").items():
        for step, path in dict.fromkeys(files[(len(files) - 1) * third // 3] for third in range(4)):
            try:
                png = path.read_bytes()
                Image.open(io.BytesIO(png), formats=["PNG"]).load()
            except (OSError, SyntaxError, ValueError) as error:
                cause = "it is not a PNG" if isinstance(error, UnidentifiedImageError) else error
                warn(f"{damaged(path, cause)}; it is left out")
                continue
            yield Picture(f"{name} at step {step}." if name else f"Step {step}.", png, "half")


SECTIONS: dict[str, Callable[[Run], Iterator[Picture]]] = {
    "Histories": _histories,
    "Spectra": _spectra,
    "PDFs": _pdfs,
    "Profiles": _profiles,
    "Wall units": _wall_units,
    "Structure functions": _structure_functions,
    "Particles": _particles,
    "Probes": _probes,
    "Seismograms": _seismograms,
    "Space-time": partial(_space_time, source="snapshots"),
    "Slices": _slices,
    "Images": _images,
}
