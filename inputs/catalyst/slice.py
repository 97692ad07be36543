"""Draws the speed on a plane of constant z, or on the whole of a 2D grid. Needs velocity."""

from typing import Any

from drawing import colour_by_speed, corner, peak, sides, simulation, white_view
from paraview import simple

HEIGHT = 1 / 8  # of the plane, as a share of the box

plane = grid = simulation("velocity")
x0, y0, z0 = corner(grid)
x, y, z = sides(grid)
if z > 0:
    plane = simple.Slice(Input=grid)
    plane.SliceType.Origin = [x0, y0, z0 + HEIGHT * z]
    plane.SliceType.Normal = [0, 0, 1]

view = white_view([1000, 800], "slice_{timestep:08d}.png")
shown = simple.Show(plane, view, Representation="Surface", Ambient=1, Diffuse=0)
colours = colour_by_speed(shown, view, "Viridis")

view.CameraParallelProjection = 1
view.CameraParallelScale = 0.53 * max(x, y)
view.CameraFocalPoint = [x0 + 0.58 * x, y0 + y / 2, z0]
view.CameraPosition = [x0 + 0.58 * x, y0 + y / 2, z0 + z + x]
view.CameraViewUp = [0, 1, 0]


def catalyst_execute(info: Any) -> None:
    colours.RescaleTransferFunction(0, peak(plane, "velocity", info.time))
