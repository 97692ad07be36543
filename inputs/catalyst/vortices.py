"""Draws isosurfaces of the Q-criterion, coloured by speed. Needs velocity and q_criterion."""

from typing import Any

from drawing import colour_by_speed, corner, peak, sides, simulation, white_view
from paraview import simple

LEVEL = 0.03  # of the highest Q, so that it follows the flow as it evolves

grid = simulation("velocity", "q_criterion")
surface = simple.Contour(Input=grid, ContourBy=["POINTS", "q_criterion"])
x, y, z = sides(grid)
xc, yc, zc = (start + side / 2 for start, side in zip(corner(grid), (x, y, z)))
box = simple.Box(XLength=x, YLength=y, ZLength=z, Center=[xc, yc, zc])

view = white_view([1000, 900], "vortices_{timestep:08d}.png")
simple.Show(box, view, Representation="Outline", AmbientColor=[0.5, 0.5, 0.5])
shown = simple.Show(surface, view, Specular=0.4, SpecularPower=40, Ambient=0.15)
colours = colour_by_speed(shown, view, "Plasma")

reach = max(x, y, z)
view.CameraFocalPoint = [xc, yc, zc - 0.07 * z]
view.CameraPosition = [xc + 2.4 * reach, yc - 1.5 * reach, zc + 1.2 * reach]
view.CameraViewUp = [0, 0, 1]


def catalyst_execute(info: Any) -> None:
    surface.Isosurfaces = [LEVEL * peak(grid, "q_criterion", info.time)]
    colours.RescaleTransferFunction(0, peak(grid, "velocity", info.time))
