"""What the scripts beside this file share. In situ, a rank knows only its part of the data."""

from typing import Any

from paraview import servermanager, simple
from vtkmodules.vtkCommonCore import vtkDoubleArray
from vtkmodules.vtkParallelCore import vtkCommunicator, vtkMultiProcessController


def largest_on_any_rank(value: float) -> float:
    mine, largest = vtkDoubleArray(), vtkDoubleArray()
    mine.InsertNextValue(value)
    vtkMultiProcessController.GetGlobalController().AllReduce(mine, largest, vtkCommunicator.MAX_OP)
    return float(largest.GetValue(0))


def simulation(*fields: str) -> Any:
    grid = simple.TrivialProducer(registrationName="grid")
    grid.UpdatePipeline()
    for field in fields:
        if grid.PointData[field] is None:
            raise LookupError(f"add {field} to output.catalyst.fields")
    return grid


def corner(grid: Any) -> list[float]:
    """The whole grid's first point, which between walls lies half a cell inside the box."""
    return [-largest_on_any_rank(-end) for end in grid.GetDataInformation().GetBounds()[::2]]


def sides(grid: Any) -> list[float]:
    ends = grid.GetDataInformation().GetBounds()[1::2]
    return [largest_on_any_rank(end) - start for start, end in zip(corner(grid), ends)]


def peak(source: Any, field: str, time: float) -> float:
    """The highest value of a scalar, or magnitude of a vector."""
    source.UpdatePipeline(time)
    array = source.PointData[field]
    if array is None:
        return largest_on_any_rank(0)
    return largest_on_any_rank(array.GetRange(-1 if array.GetNumberOfComponents() > 1 else 0)[1])


def white_view(size: list[int], file_name: str) -> Any:
    """It is saved at each frame."""
    view = simple.CreateView("RenderView", ViewSize=size, OrientationAxesVisibility=0)
    view.UseColorPaletteForBackground = 0
    view.Background = [1, 1, 1]
    picture = simple.CreateExtractor("PNG", view)
    picture.Writer.FileName = file_name
    picture.Writer.ImageResolution = size
    return view


def preset_name(name: str) -> str:
    """Before ParaView 6.1, "Viridis" was "Viridis (matplotlib)", and likewise its relatives."""
    presets = servermanager.vtkSMTransferFunctionPresets.GetInstance()
    short = name.replace(" (matplotlib)", "")
    for candidate in (name, short, f"{short} (matplotlib)"):
        if presets.HasPreset(candidate):
            return candidate
    raise LookupError(f"ParaView has no colour map named '{name}'")


def colour_by_speed(shown: Any, view: Any, preset: str) -> Any:
    """Returns the colour map, which the script must scale."""
    colours = simple.GetColorTransferFunction("velocity", shown, separate=True)
    colours.AutomaticRescaleRangeMode = "Never"
    colours.ApplyPreset(preset_name(preset), True)
    shown.ColorArrayName = ["POINTS", "velocity"]
    shown.LookupTable = colours
    legend = simple.GetScalarBar(colours, view)
    legend.Title, legend.ComponentTitle = "speed", ""
    legend.TitleColor = legend.LabelColor = [0, 0, 0]
    legend.AddRangeLabels = 0
    return colours
