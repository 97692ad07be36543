// The plugin for ParaView's earlier Catalyst API, which takes VTK objects.
#include <vtkCPDataDescription.h>
#include <vtkCPInputDataDescription.h>
#include <vtkCPProcessor.h>
#include <vtkCPPythonScriptV2Pipeline.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkRectilinearGrid.h>
#include <vtkSmartPointer.h>
#ifndef WHORL_PARAVIEW_WITHOUT_MPI
#include <vtkMPI.h>
#endif

#include <array>
#include <span>

#include "adaptor.h"

namespace {

vtkCPProcessor* processor = nullptr;

using Extent = std::array<int, 6>;

Extent extent_of(const int* first, const int* count) {
  Extent extent{};
  for (int axis = 0; axis < 3; ++axis) {
    extent[2 * axis] = first[axis];
    extent[2 * axis + 1] = first[axis] + count[axis] - 1;
  }
  return extent;
}

/// Wraps a field as a VTK array, which neither copies the values nor frees them.
vtkSmartPointer<vtkDataArray> view_of(const WhorlField& field, int type, vtkIdType tuples) {
  auto array = vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(type));
  array->SetName(field.name);
  array->SetNumberOfComponents(field.components);
  array->SetVoidArray(field.values, tuples * field.components, 1);
  return array;
}

vtkSmartPointer<vtkDataSet> image_of(const WhorlFrame& frame) {
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetOrigin(frame.origin);
  image->SetSpacing(frame.spacing);
  image->SetExtent(extent_of(frame.first, frame.count).data());
  return image;
}

vtkSmartPointer<vtkDataSet> rectilinear_grid_of(const WhorlFrame& frame) {
  const auto along = [&](const char* name, int axis) {
    return view_of({name, 1, frame.coordinates[axis]}, VTK_DOUBLE, frame.count[axis]);
  };
  auto grid = vtkSmartPointer<vtkRectilinearGrid>::New();
  grid->SetExtent(extent_of(frame.first, frame.count).data());
  grid->SetXCoordinates(along("x", 0));
  grid->SetYCoordinates(along("y", 1));
  grid->SetZCoordinates(along("z", 2));
  return grid;
}

vtkSmartPointer<vtkDataSet> data_set_of(const WhorlFrame& frame) {
  auto grid = frame.coordinates[0] == nullptr ? image_of(frame) : rectilinear_grid_of(frame);
  const int type = frame.single_precision != 0 ? VTK_FLOAT : VTK_DOUBLE;
  for (const WhorlField& field : std::span(frame.fields, frame.field_count))
    grid->GetPointData()->AddArray(view_of(field, type, grid->GetNumberOfPoints()));
  if (frame.ghost_cells != nullptr) {
    const WhorlField ghosts{vtkDataSetAttributes::GhostArrayName(), 1, frame.ghost_cells};
    grid->GetCellData()->AddArray(view_of(ghosts, VTK_UNSIGNED_CHAR, frame.cell_count));
  }
  return grid;
}

bool initialize([[maybe_unused]] MPI_Comm communicator) {
#ifdef WHORL_PARAVIEW_WITHOUT_MPI
  return processor->Initialize() != 0;
#else
  static MPI_Comm kept = communicator;  // ParaView holds on to its address
  vtkMPICommunicatorOpaqueComm opaque(&kept);
  return processor->Initialize(opaque) != 0;
#endif
}

const char* start(MPI_Comm communicator, const char* pipeline, int copies) {
  processor = vtkCPProcessor::New();
  if (!initialize(communicator)) return "ParaView could not be started";
  for (int i = 0; i < copies; ++i) {
    const vtkNew<vtkCPPythonScriptV2Pipeline> copy;
    if (!copy->Initialize(pipeline)) return "ParaView's Python modules could not be loaded";
    processor->AddPipeline(copy);
  }
  return nullptr;
}

const char* execute(const WhorlFrame* frame) {
  const vtkNew<vtkCPDataDescription> description;
  description->SetTimeData(frame->time, frame->step);
  for (const char* channel : std::span(frame->channels, frame->channel_count)) {
    description->AddInput(channel);
    vtkCPInputDataDescription* input = description->GetInputDescriptionByName(channel);
    input->SetGrid(data_set_of(*frame));
    input->SetWholeExtent(extent_of(std::array<int, 3>{}.data(), frame->whole).data());
  }
  // The result is ignored, because a script whose own trigger skips this step counts as a failure.
  processor->CoProcess(description);
  return nullptr;
}

const char* stop() {
  // The processor's Finalize() would end the scripts only after it has shut down their
  // communicator.
  for (int i = 0; i < processor->GetNumberOfPipelines(); ++i) processor->GetPipeline(i)->Finalize();
  processor->RemoveAllPipelines();
  const bool stopped = processor->Finalize() != 0;
  processor->Delete();
  return stopped ? nullptr : "ParaView did not shut down cleanly";
}

}  // namespace

const WhorlAdaptor* whorl_adaptor_3() {
  static const WhorlAdaptor adaptor{start, execute, stop};
  return &adaptor;
}
