"""Parse the command line. Each option's `dest` is a keyword of the function that receives it."""

import argparse
import re
from fractions import Fraction
from pathlib import Path
from typing import Any, NoReturn

from ._errors import RequestError
from ._version import VERSION


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # argparse's own pattern would take -1e-3 and -5/3 for options.
        self._negative_number_matcher = re.compile(r"-\.?[0-9]")

    def error(self, message: str) -> NoReturn:
        raise RequestError(f"{message}; see '{self.prog} --help'")


def number(text: str) -> float:
    """Parse a number or a fraction, such as the exponent 5/3."""
    try:
        return float(Fraction(text))
    except (OverflowError, ZeroDivisionError) as error:
        raise ValueError(text) from error


def plane(text: str) -> dict[str, float]:
    axis, place = text.split("=")
    return {axis: number(place)}


def reference(text: str) -> tuple[str, tuple[int, int]]:
    if found := re.fullmatch(r"(.+):([0-9]+),([0-9]+)", text):
        return found[1], (int(found[2]), int(found[3]))
    return text, (1, 2)


def slope(text: str) -> float | tuple[float, float, float]:
    power, _, ends = text.partition(":")
    if not ends:
        return number(power)
    low, high = map(number, ends.split(","))
    return number(power), low, high


def setting(text: str) -> tuple[str, str]:
    key, value = text.split("=", 1)
    return key, value


def letters(text: str) -> str:
    text = text.lower().replace(",", "")
    if not re.fullmatch("[xyzct]+", text) or len(set(text)) < len(text):
        raise argparse.ArgumentTypeError(
            f"'{text}' must consist of the letters x, y, z, c and t, each at most once"
        )
    return text


def sizes(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9][0-9]*( *[,x] *[1-9][0-9]*)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of sizes, such as 400,400,200")
    return [int(size) for size in re.split("[,x]", text)]


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def _option(help: str, metavar: str | tuple[str, str] | None = None, **more: Any) -> dict[str, Any]:
    return {"help": help, **({"metavar": metavar} if metavar else {}), **more}


_NAMES = {"nargs": "+", "action": "extend"}
_OPTIONS = {
    "columns": _option(
        "the columns of statistics.csv to plot, one in each panel", "NAME", **_NAMES
    ),
    "quantities": _option(
        "the quantities to plot, one in each panel; by default all", "NAME", **_NAMES
    ),
    "standardise": _option(
        "scale each quantity to zero mean and unit variance", action="store_true"
    ),
    "scalar": _option(
        "show the variance of this scalar or other field instead of the energy", "NAME"
    ),
    "helicity": _option(
        "show the magnitude of the helicity spectrum, with rings where it is negative",
        action="store_true",
    ),
    "pair": _option(
        "the quantities on the horizontal and vertical axis; by default each pair that was written",
        ("FIRST", "SECOND"),
        nargs=2,
    ),
    "part": _option(
        "use the wavenumber perpendicular or parallel to the deck's output.spectra.axis",
        choices=["perpendicular", "parallel"],
    ),
    "compensate": _option(
        "multiply the spectrum by k^P, where P is for example 5/3", "P", type=number
    ),
    "kolmogorov": _option(
        "scale k and E(k) by the Kolmogorov length and the dissipation", action="store_true"
    ),
    "table": _option("the dataset to plot; by default velocity_longitudinal_absolute", "NAME"),
    "orders": _option(
        "the orders of the moments to plot; by default 2 3 4 6", "P", type=int, **_NAMES
    ),
    "axis": _option(
        "the axis along which the increments or profiles were taken; by default the first axis "
        "of the increments, and the axis of the newest profile",
        choices=["x", "y", "z"],
    ),
    "wall": _option(
        "the wall from which y+ counts; both folds the two halves of the channel together, which "
        "is the default if the walls are alike",
        choices=["lower", "upper", "both"],
    ),
    "times": _option(
        "show the outputs nearest to these simulated times", "T", type=number, **_NAMES
    ),
    "start": _option("show a time average that begins at this simulated time", "T", type=number),
    "end": _option("show a time average that ends at this simulated time", "T", type=number),
    "reference": _option(
        "overlay columns X and Y of a text table, by default 1 and 2; may be repeated",
        "FILE[:X,Y]",
        type=reference,
        action="append",
        dest="references",
    ),
    "field": _option(
        "the field to show; by default a picture shows the vorticity, else the velocity, else "
        "the first field, and a plot of lines shows all fields",
        "NAME",
        dest="name",
    ),
    "time": _option(
        "show the snapshot nearest to this time; by default the newest", "T", type=number
    ),
    "plane": _option(
        "the plane of a 3D run to show, such as y=3.14; by default the lowest z",
        "AXIS=VALUE",
        type=plane,
    ),
    "component": _option(
        "show this component of a vector instead of its magnitude, or the phase of a "
        "complex field instead of its modulus",
        choices=["x", "y", "z", "modulus", "phase"],
    ),
    "source": _option(
        "the output to show; by default the snapshots if they are 1D, and otherwise the profiles",
        choices=["snapshots", "profiles"],
    ),
    "between": _option(
        "show only the outputs between these simulated times", ("T1", "T2"), type=number, nargs=2
    ),
    "limits": _option(
        "the values at the ends of the colour scale", ("LOW", "HIGH"), type=number, nargs=2
    ),
    "group": _option("the group of particles to show; by default all groups", "NAME"),
    "count": _option(
        "the number of particles to show from each group; by default 10", "N", type=int
    ),
    "fps": _option("the number of frames per second; by default 10", "N", type=int),
    "animate source": _option(
        "what to animate: a slice of the snapshots, the solver's images or Catalyst's frames; by "
        "default the first of these that the run has. For pictures, --field names the series",
        choices=["snapshots", "images", "catalyst"],
    ),
    "structure-functions compensate": _option(
        "divide by (epsilon r)^(p/3), and by default show the third order with the 4/5 law",
        action="store_true",
    ),
    "growth": _option(
        "fit exponential growth or decay, between two times or else where it fits best",
        "T",
        type=number,
        nargs="*",
    ),
    "no-bands": _option(
        "do not shade the standard error of a time average", action="store_false", dest="bands"
    ),
    "colour-by": _option(
        "colour the runs by this key of their decks, such as physics.viscosity, or by their names "
        "if it is 'run'; by default the first varied key, or the one key in which many runs differ",
        "KEY",
    ),
    "sweep colour-by": _option(
        "draw a curve for each value of this key; by default the second varied key", "KEY"
    ),
    "against": _option("the varied key on the horizontal axis; by default the first", "KEY"),
    "where": _option(
        "show only those runs of a sweep in which a varied key has this value; may be repeated",
        "KEY=VALUE",
        type=setting,
        action="append",
    ),
    **{
        f"log{axis}": _option(
            f"make the {which} axis logarithmic, or not", action=argparse.BooleanOptionalAction
        )
        for axis, which in (("x", "horizontal"), ("y", "vertical"))
    },
    **{
        f"{axis}lim": _option(
            f"the ends of the {which} axis", ("LOW", "HIGH"), type=number, nargs=2
        )
        for axis, which in (("x", "horizontal"), ("y", "vertical"))
    },
    "slope": _option(
        "draw a line of slope P, such as -5/3, beside the data on logarithmic axes, from X1 to X2 "
        "or else where it fits best; may be repeated",
        "P[:X1,X2]",
        type=slope,
        action="append",
        dest="slopes",
    ),
    "size": _option(
        "the size of the figure in inches; by default it is 3.4 wide, or 7 with several panels",
        ("WIDTH", "HEIGHT"),
        type=number,
        nargs=2,
    ),
}
_CONVERT_OPTIONS = {
    "dataset": _option(
        "convert only this array or group, and may be repeated; for a file whose one array has "
        "no name, the name to give it",
        "NAME",
        action="append",
        dest="datasets",
    ),
    "axes": _option(
        "a letter for each dimension: x, y, z, c (component) or t (time), in the order in which "
        "the program that wrote the array indexes it, or for raw binary in the order of --shape; "
        "repeat it for arrays with other numbers of dimensions",
        "LETTERS",
        type=letters,
        action="append",
    ),
    "channel": _option(
        "the colour channel to take from a TIFF image, counted from 0", "N", type=count
    ),
    "shape": _option(
        "the shape of a raw binary file, whose first axis varies fastest", "NX,NY,NZ", type=sizes
    ),
    "dtype": _option(
        "the number type of a raw binary file, such as uint8, int16 or float32", "TYPE"
    ),
    "byte-order": _option(
        "the byte order of a raw binary file; by default little", choices=["little", "big"]
    ),
    "offset": _option("the size of the header to skip in a raw binary file", "BYTES", type=count),
    "overwrite": _option("replace OUT.h5 if it exists", action="store_true"),
}
_AXES = "logx logy xlim ylim slope"
_OVERLAY = f"colour-by where reference {_AXES}"
_WHEN = f"times start end {_OVERLAY}"
_SLICE = "field plane component limits"
_COMMANDS = {
    "report": ("an HTML page with a run's statistics and plots", ""),
    "history": ("a plot of statistics over time", f"columns growth {_OVERLAY}"),
    "budget": ("a plot of the terms of the energy equation", _OVERLAY),
    "spectra": (
        "a plot of spectra",
        f"scalar helicity part compensate kolmogorov no-bands {_WHEN}",
    ),
    "flux": ("a plot of the flux through each wavenumber", f"scalar part no-bands {_WHEN}"),
    "pdfs": ("a plot of probability densities", f"quantities standardise {_WHEN}"),
    "structure-functions": (
        "a plot of structure functions",
        f"table orders axis compensate no-bands {_WHEN}",
    ),
    "profiles": ("a plot of fields averaged over all axes but one", f"field axis no-bands {_WHEN}"),
    "wall-units": (
        "a plot of a channel's mean velocity and Reynolds stresses in wall units",
        f"quantities wall {_WHEN}",
    ),
    "joint-pdfs": ("a picture of joint probability densities", "pair times start end"),
    "space-time": (
        "a picture of a 1D field or a profile against position and time",
        "field component limits source between",
    ),
    "slice": ("a picture of one plane of a snapshot", f"{_SLICE} time {_AXES}"),
    "animate": ("a GIF or MP4 of snapshots, images or Catalyst's frames", f"{_SLICE} fps source"),
    "trajectories": ("a plot of the paths of some particles", "group count"),
    "particles": (
        "a plot of fields along the paths of some particles",
        f"field group count {_AXES}",
    ),
    "probes": ("a plot of the fields at the probes over time", f"field {_AXES}"),
    "seismograms": ("a plot of the receivers' velocities, as a record section", ""),
    "sweep": (
        "a plot of statistics against a key that a sweep varies",
        f"columns against growth {_OVERLAY}",
    ),
}
OF_SWEEPS = [name for name, (_, options) in _COMMANDS.items() if "where" in options]


def parse(words: list[str] | None) -> dict[str, Any]:
    """Return only the options that were given, so that the functions' own defaults apply."""
    parser = _Parser(prog="whorl-post", description="Plots and reports on the runs of Whorl.")
    version = f"whorl-post {VERSION}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (purpose, options) in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=purpose,
            description=f"Writes {purpose}.",
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        runs: str | int = "+" if name in OF_SWEEPS and name != "sweep" else 1
        owner = "a sweep" if name == "sweep" else "a run" if runs == 1 else "a run or a sweep"
        command.add_argument("runs", nargs=runs, metavar="DIR", help=f"the output of {owner}")
        output = f"{name}.png"
        output = {"report": "DIR/report.html", "animate": "animation.gif"}.get(name, output)
        command.add_argument(
            "-o",
            "--output",
            metavar="FILE",
            default=None if name == "report" else output,
            help=f"the file to write; by default {output}",
        )
        for option in options.split() + ([] if name in ("report", "animate") else ["size"]):
            keywords = _OPTIONS.get(f"{name} {option}") or _OPTIONS[option]
            command.add_argument(f"--{option}", **keywords)
    command = commands.add_parser(
        "convert",
        help="an HDF5 file for the solver, from netCDF, MATLAB, TIFF, NumPy or raw arrays",
        description="Writes another program's arrays as HDF5 with named dimensions.",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    command.add_argument("origin", type=Path, metavar="IN", help="a file, or a folder of TIFFs")
    command.add_argument("target", type=Path, metavar="OUT.h5", help="the file to write")
    for option, keywords in _CONVERT_OPTIONS.items():
        command.add_argument(f"--{option}", **keywords)
    given = vars(parser.parse_args(words))
    if "growth" in given:
        if len(given["growth"]) not in (0, 2):
            raise RequestError("--growth takes two times, or none")
        given["growth"] = tuple(given["growth"]) or True
    return given
