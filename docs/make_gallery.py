#!/usr/bin/env python3
"""Run the example decks and draw the pictures of docs/tutorial/gallery.md.

It needs the package in postproc/. It prints the processor time of each run, on one thread.
"""

import argparse
import resource
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from PIL import Image
from whorl_post import Run, open_run

ROOT = Path(__file__).resolve().parents[1]


def quantity(snapshots: xr.Dataset, field: str) -> xr.DataArray:
    """A field by its name. A vector or a complex field gives its magnitude, unless a component is
    named, as in velocity.x."""
    name, _, axis = field.partition(".")
    if f"{name}_real" in snapshots:
        return (snapshots[f"{name}_real"] ** 2 + snapshots[f"{name}_imag"] ** 2) ** 0.5
    values = snapshots[name]
    if axis:
        return values.isel(component="xyz".index(axis))
    return (values**2).sum("component") ** 0.5 if "component" in values.dims else values


def plane(axes: Axes, run: Run, field: str, colours: str, time: float | None = None) -> None:
    """Draw a field at the given time or the last. In 3D, draw the plane y = pi / 4."""
    values = quantity(run.snapshot(time), field).squeeze()
    if "z" in values.dims:
        values = values.sel(y=np.pi / 4, method="nearest")
    low, high = np.percentile(values, [0.2, 99.8])
    if colours == "RdBu_r":
        high = max(-low, high)
        low = -high
    axes.imshow(values, origin="lower", cmap=colours, vmin=low, vmax=high, interpolation="bicubic")
    axes.set_axis_off()


def between_plates(axes: Axes, run: Run, field: str, colours: str, z: float | None = None) -> None:
    """Draw a field on its Chebyshev points. In 3D, draw the plane at `z`, or else y = 0."""
    values = quantity(run.snapshot(None), field).squeeze()
    if "z" in values.dims:
        values = values.isel(y=0) if z is None else values.sel(z=z, method="nearest")
    axes.pcolormesh(values.x, values[values.dims[0]], values, cmap=colours, shading="gouraud")
    axes.set_aspect("equal")
    axes.set_axis_off()


def around_solid(
    axes: Axes, run: Run, field: str, colours: str, limit: float | None = None
) -> None:
    """Draw a field at the last time, with the solid in grey. In 3D, draw the plane z = 0.2."""
    snapshot = run.snapshot(None)
    if "z" in snapshot.dims:
        snapshot = snapshot.sel(z=0.2, method="nearest")
    values = quantity(snapshot, field).squeeze()
    low = -limit if limit else 0
    axes.imshow(values, origin="lower", cmap=colours, vmin=low, vmax=limit, interpolation="bicubic")
    axes.contourf(snapshot.solid.squeeze(), [0.5, 2], colors="0.6")
    axes.set_axis_off()


def profiles(axes: Axes, run: Run, centre_on_zero: bool = False) -> None:
    """Draw u(x) at every second snapshot, darker for later times."""
    u = run.snapshots().u[::2].load()
    if centre_on_zero:
        half = u.sizes["x"] // 2
        u = u.roll(x=half).assign_coords(x=u.x - float(u.x[half]))
    for shade, profile in zip(np.linspace(0.3, 1, len(u)), u):
        axes.plot(u.x, profile, color=plt.get_cmap("Blues")(shade))
    axes.set(xlabel="x", ylabel="u")


def space_and_time(axes: Axes, run: Run, field: str, colours: str, end: float = np.inf) -> None:
    values = quantity(run.snapshots(), field).sel(time=slice(0, end))
    axes.pcolormesh(values.x, values.time, values, cmap=colours, shading="gouraud")
    axes.set(xlabel="x", ylabel="t")


def interfaces(axes: Axes, run: Run) -> None:
    """Draw h(x) at every snapshot, darker for later times."""
    h = run.snapshots().h.load()
    for shade, profile in zip(np.linspace(0.3, 1, len(h)), h):
        axes.plot(h.x, profile, color=plt.get_cmap("Blues")(shade), lw=0.6)
    axes.set(xlabel="x", ylabel="h")


def paths(axes: Axes, run: Run) -> None:
    """Draw the paths of a few particles of each group, seen along y."""
    particles = run.particles()
    for group, colour in [("tracers", "C0"), ("drops", "C1")]:
        chosen = particles.id[particles.group == group][:8]
        position = particles.unwrapped_position.sel(id=chosen).load()
        lines = axes.plot(position.sel(axis="x"), position.sel(axis="z"), color=colour, lw=1)
        lines[0].set_label(group)
    axes.set(xlabel="x", ylabel="z")
    axes.legend()


class Picture(NamedTuple):
    deck: str
    draw: Callable[[Axes, Run], None] | None  # without it, the solver's last image is kept
    settings: tuple[str, ...] = ()


def of_field(
    deck: str, field: str, colours: str, *settings: str, time: float | None = None
) -> Picture:
    """A picture of one field. The deck is told to write snapshots of it."""
    name = field.partition(".")[0]
    snapshots = f"output.snapshots={{every: {time or 1e9}, fields: [{name}]}}"
    draw = partial(plane, field=field, colours=colours, time=time)
    return Picture(deck, draw, (*settings, snapshots))


def of_history(deck: str, field: str, colours: str, *settings: str, end: float = np.inf) -> Picture:
    """A picture of a 1D field in space and time."""
    return Picture(deck, partial(space_and_time, field=field, colours=colours, end=end), settings)


def of_plates(deck: str, field: str, colours: str, z: float | None = None) -> Picture:
    snapshots = f"output.snapshots={{every: 1e9, fields: [{field.partition('.')[0]}]}}"
    return Picture(deck, partial(between_plates, field=field, colours=colours, z=z), (snapshots,))


def coarser(viscosity: float) -> tuple[str, ...]:
    """The settings that make a 3D flow cheap: 48^3 points, a higher viscosity and a short time."""
    return "grid.points=[48,48,48]", f"physics.viscosity={viscosity}", "time.end=6"


PICTURES = [
    Picture("burgers", partial(profiles, centre_on_zero=True)),
    Picture("fisher_kpp", profiles),
    Picture("kpz", interfaces),
    of_history("kuramoto_sivashinsky", "u", "RdBu_r", "output.snapshots={every: 1}", end=150),
    of_history("kdv", "u", "magma", "output.snapshots={every: 0.005}"),
    of_history("nonlinear_schroedinger", "A", "magma"),
    Picture("particles_in_turbulence", paths),
    of_field("diffusion_2d", "concentration", "viridis"),
    of_field("allen_cahn", "phase", "RdBu_r"),
    of_field("cahn_hilliard", "c", "RdBu_r"),
    of_field("spinodal_closed_box", "c", "viridis"),
    of_field("gray_scott", "v", "viridis"),
    of_field("fitzhugh_nagumo", "u", "magma"),
    of_field("ginzburg_landau", "A_real", "RdBu_r"),
    of_field("swift_hohenberg", "u", "RdBu_r"),
    of_field("phase_field_crystal", "psi", "viridis"),
    of_field("kuramoto_sivashinsky_2d", "h", "magma"),
    of_field("gross_pitaevskii", "psi", "magma"),
    of_field("surface_quasi_geostrophy", "b", "turbo"),
    of_field("beta_plane_jets", "velocity.x", "RdBu_r"),
    of_field("two_layer_quasi_geostrophy", "q1", "RdBu_r"),
    of_field("shallow_water", "h", "RdBu_r"),
    of_field("hall_mhd", "magnetic.z", "RdBu_r"),
    of_field("effective_diffusivity", "heat", "RdBu_r"),
    of_field("porous_medium", "c", "RdBu_r"),
    of_field("heat_in_a_block", "T", "magma"),
    of_field("free_slip_convection", "T", "magma"),
    of_plates("convection_2d", "T", "magma"),
    of_plates("convection_3d", "T", "magma", z=0.9),
    of_plates("minimal_channel", "velocity.x", "magma"),
    of_plates("plane_couette", "velocity.x", "RdBu_r", z=0),
    of_field("salt_fingers", "S", "viridis"),
    of_field("seismic_layers", "velocity", "magma", time=0.9),
    of_field("orszag_tang", "current", "RdBu_r", time=1.5),
    of_field("demo", "vorticity_magnitude", "magma", time=7.5),
    of_field("shear_layer_2d", "dye", "RdBu_r", time=1.2),
    Picture("cylinder_wake", partial(around_solid, field="vorticity", colours="RdBu_r", limit=3)),
    Picture("packed_bed", partial(around_solid, field="velocity", colours="magma")),
    of_field("inverse_cascade_2d", "vorticity", "RdBu_r", "time.end=20"),
    of_field("forced_turbulence", "vorticity_magnitude", "magma", *coarser(0.011)),
    of_field("decaying_turbulence", "vorticity_magnitude", "magma", *coarser(0.02), time=1),
    of_field("rotating_stratified", "theta", "RdBu_r", *coarser(0.012)),
    of_field("scalar_mixing", "temperature", "RdBu_r", *coarser(0.018)),
    Picture(
        "taylor_green_re1600",
        None,
        # These reach about the deck's highest wavenumber, and take less time.
        (
            "grid={points: [192,192,192], dealias: random_shift}",
            "compute.precision=single",
            "time.end=8",
        ),
    ),
]


def run_deck(whorl: Path, picture: Picture, directory: Path) -> float:
    """Run the deck, and return the processor seconds that it took."""
    deck = ROOT / f"inputs/{picture.deck}.yaml"
    command = [str(whorl), "run", str(deck), "--quiet", "--output", str(directory)]
    for setting in ("compute.threads=1", *picture.settings):
        command += ["--set", setting]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("whorl", type=Path, help="the program")
    parser.add_argument("runs", type=Path, help="a new directory for the runs")
    parser.add_argument("decks", nargs="*", help="the decks to draw, by default all")
    arguments = parser.parse_args()
    plt.rcParams["font.size"] = 9
    for picture in PICTURES:
        if arguments.decks and picture.deck not in arguments.decks:
            continue
        directory = arguments.runs / picture.deck
        seconds = run_deck(arguments.whorl, picture, directory)
        print(f"{picture.deck}: {seconds:.1f} s", flush=True)
        if picture.draw is None:
            last = Image.open(max(directory.glob("images/*.png")))
            last.save(ROOT / "docs/images/taylor_green.png", optimize=True)
            continue
        figure, axes = plt.subplots(figsize=(2.8, 2.8), dpi=100, layout="constrained")
        picture.draw(axes, open_run(directory))
        path = ROOT / f"docs/images/gallery/{picture.deck}.png"
        figure.savefig(path)
        plt.close(figure)
        few_colours = Image.open(path).convert("RGB").quantize(80, Image.Quantize.MAXCOVERAGE)
        few_colours.save(path, optimize=True)


if __name__ == "__main__":
    main()
