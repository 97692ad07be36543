// Stands in for libcatalyst and ParaView. It runs no script. If DOUBLE_PARAVIEW_HAS_MPI is set, it
// duplicates the communicator as vtkMPIController does, and otherwise ignores it. If DOUBLE_FRAME
// is set, each rank writes the numbers of its latest frame to that path, followed by a dot and the
// rank. Each line has a node's path and its values.
#include <catalyst.h>
#include <mpi.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

struct conduit_node {
  MPI_Fint communicator = 0;
  std::map<std::string, std::vector<double>> numbers;
};

conduit_node* conduit_node_create() { return new conduit_node; }
void conduit_node_destroy(conduit_node* node) { delete node; }

void conduit_node_set_path_int64(conduit_node* node, const char* path, conduit_int64 value) {
  node->numbers[path] = {static_cast<double>(value)};
  if (std::string_view(path) == "catalyst/mpi_comm")
    node->communicator = static_cast<MPI_Fint>(value);
}

void conduit_node_set_path_char8_str(conduit_node*, const char*, const char*) {}
void conduit_node_set_path_float64(conduit_node* node, const char* path, double value) {
  node->numbers[path] = {value};
}
void conduit_node_set_path_external_uint8_ptr(conduit_node* node, const char* path,
                                              std::uint8_t* values, conduit_index_t count) {
  node->numbers[path].assign(values, values + count);
}
void conduit_node_set_path_external_float32_ptr_detailed(conduit_node*, const char*, float*,
                                                         conduit_index_t, conduit_index_t,
                                                         conduit_index_t, conduit_index_t,
                                                         conduit_index_t) {}
void conduit_node_set_path_external_float64_ptr_detailed(conduit_node* node, const char* path,
                                                         double* values, conduit_index_t count,
                                                         conduit_index_t offset,
                                                         conduit_index_t stride,
                                                         conduit_index_t bytes, conduit_index_t) {
  std::vector<double>& numbers = node->numbers[path];
  for (conduit_index_t i = 0; i < count; ++i)
    numbers.push_back(values[(offset + i * stride) / bytes]);
}

catalyst_status catalyst_execute(const conduit_node* node) {
  const char* const stem = std::getenv("DOUBLE_FRAME");
  if (stem == nullptr) return catalyst_status_ok;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::ofstream file(std::string(stem) + "." + std::to_string(rank));
  file.precision(17);
  for (const auto& [path, values] : node->numbers) {
    file << path;
    for (const double value : values) file << ' ' << value;
    file << '\n';
  }
  return catalyst_status_ok;
}

catalyst_status catalyst_finalize(const conduit_node*) { return catalyst_status_ok; }

catalyst_status catalyst_initialize(const conduit_node* node) {
  if (std::getenv("DOUBLE_PARAVIEW_HAS_MPI") != nullptr) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_Comm_f2c(node->communicator), &copy);
    MPI_Comm_free(&copy);
  }
  return catalyst_status_ok;
}
