// The plugin for Catalyst 2, which takes a description of the grid in Conduit's Mesh Blueprint.
#include <catalyst.h>

#include <cstdlib>
#include <memory>
#include <span>
#include <string>

#include "adaptor.h"

namespace {

/// A Conduit node whose entries are set by path. It points to arrays, and does not copy them.
class Tree {
 public:
  conduit_node* root() const { return root_.get(); }

  void text(const std::string& path, const std::string& value) const {
    conduit_node_set_path_char8_str(root(), path.c_str(), value.c_str());
  }
  void integer(const std::string& path, conduit_int64 value) const {
    conduit_node_set_path_int64(root(), path.c_str(), value);
  }
  void number(const std::string& path, double value) const {
    conduit_node_set_path_float64(root(), path.c_str(), value);
  }
  void numbers(const std::string& path, double* values, int count) const {
    conduit_node_set_path_external_float64_ptr_detailed(root(), path.c_str(), values, count, 0,
                                                        sizeof(double), sizeof(double),
                                                        CONDUIT_ENDIANNESS_DEFAULT_ID);
  }
  void component(const std::string& path, const WhorlFrame& frame, const WhorlField& field,
                 int index) const {
    const auto refer = [&]<class T>(auto set, T* values) {
      set(root(), path.c_str(), values,
          conduit_index_t{frame.count[0]} * frame.count[1] * frame.count[2], index * sizeof(T),
          field.components * sizeof(T), sizeof(T), CONDUIT_ENDIANNESS_DEFAULT_ID);
    };
    if (frame.single_precision != 0) {
      refer(conduit_node_set_path_external_float32_ptr_detailed, static_cast<float*>(field.values));
    } else {
      refer(conduit_node_set_path_external_float64_ptr_detailed,
            static_cast<double*>(field.values));
    }
  }

 private:
  std::unique_ptr<conduit_node, void (*)(conduit_node*)> root_{conduit_node_create(),
                                                               conduit_node_destroy};
};

void describe_mesh(const Tree& tree, const std::string& mesh, const WhorlFrame& frame) {
  const std::string points = mesh + "/coordsets/points";
  const bool is_uniform = frame.coordinates[0] == nullptr;
  const std::string type = is_uniform ? "uniform" : "rectilinear";
  tree.text(points + "/type", type);
  for (int axis = 0; axis < 3; ++axis) {
    if (!is_uniform) {
      tree.numbers(points + "/values/" + "xyz"[axis], frame.coordinates[axis], frame.count[axis]);
      continue;
    }
    tree.integer(points + "/dims/" + "ijk"[axis], frame.count[axis]);
    tree.number(points + "/origin/" + "xyz"[axis],
                frame.origin[axis] + frame.first[axis] * frame.spacing[axis]);
    tree.number(points + "/spacing/d" + "xyz"[axis], frame.spacing[axis]);
  }
  tree.text(mesh + "/topologies/box/type", type);
  tree.text(mesh + "/topologies/box/coordset", "points");

  const auto add_field = [&](const std::string& name, const std::string& association) {
    const std::string field = mesh + "/fields/" + name;
    tree.text(field + "/association", association);
    tree.text(field + "/topology", "box");
    return field + "/values";
  };
  for (const WhorlField& field : std::span(frame.fields, frame.field_count)) {
    const std::string values = add_field(field.name, "vertex");
    for (int c = 0; c < field.components; ++c)
      tree.component(field.components == 1 ? values : values + "/" + "xyz"[c], frame, field, c);
  }
  if (frame.ghost_cells != nullptr) {
    conduit_node_set_path_external_uint8_ptr(tree.root(),
                                             add_field("vtkGhostType", "element").c_str(),
                                             frame.ghost_cells, frame.cell_count);
  }
}

// ParaView keeps pointers into the latest frame's description.
std::unique_ptr<Tree> latest;

const char* start(MPI_Comm communicator, const char* pipeline, int copies) {
  const Tree tree;
  // By default libcatalyst would load its stub, which reports success and does nothing.
  const char* named = std::getenv("CATALYST_IMPLEMENTATION_NAME");
  tree.text("catalyst_load/implementation", named != nullptr && *named != 0 ? named : "paraview");
  tree.integer("catalyst/mpi_comm", MPI_Comm_c2f(communicator));
  for (int i = 0; i < copies; ++i) tree.text("catalyst/scripts/copy" + std::to_string(i), pipeline);
  if (catalyst_initialize(tree.root()) == catalyst_status_ok) return nullptr;
  return "libcatalyst could not load ParaView; set CATALYST_IMPLEMENTATION_PATHS to the folder "
         "that holds libcatalyst-paraview.so";
}

const char* execute(const WhorlFrame* frame) {
  latest = std::make_unique<Tree>();
  latest->integer("catalyst/state/timestep", frame->step);
  latest->number("catalyst/state/time", frame->time);
  for (const std::string name : std::span(frame->channels, frame->channel_count)) {
    latest->text("catalyst/channels/" + name + "/type", "mesh");
    describe_mesh(*latest, "catalyst/channels/" + name + "/data", *frame);
  }
  return catalyst_execute(latest->root()) == catalyst_status_ok ? nullptr
                                                                : "libcatalyst refused the frame";
}

const char* stop() {
  const bool stopped = catalyst_finalize(Tree().root()) == catalyst_status_ok;
  return stopped ? nullptr : "ParaView did not shut down cleanly";
}

}  // namespace

const WhorlAdaptor* whorl_adaptor_3() {
  static const WhorlAdaptor adaptor{start, execute, stop};
  return &adaptor;
}
