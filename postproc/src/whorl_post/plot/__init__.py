"""Plots of runs. Each is a Matplotlib figure, made without pyplot, that you can edit or save."""

from ._animation import animate
from ._distributions import pdfs
from ._fields import field
from ._histories import budget, history
from ._joint_pdfs import joint_pdfs
from ._legends import resize
from ._profiles import profiles
from ._report import report
from ._space_time import space_time
from ._spectra import flux, spectra
from ._structure_functions import structure_functions
from ._style import style
from ._sweeps import sweep
from ._traces import probes, seismograms
from ._trajectories import particles, trajectories
from ._wall_units import wall_units

__all__ = [
    "animate",
    "budget",
    "field",
    "flux",
    "history",
    "joint_pdfs",
    "particles",
    "pdfs",
    "probes",
    "profiles",
    "report",
    "resize",
    "seismograms",
    "space_time",
    "spectra",
    "structure_functions",
    "style",
    "sweep",
    "trajectories",
    "wall_units",
]
