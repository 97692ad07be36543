// Counts what one fixed step moves on a GPU. Usage: gpu_traffic POINTS [MIB_OF_DEVICE_MEMORY]
#include <fmt/format.h>

#include <cstdlib>
#include <cuda_double.hpp>

#include "io/deck.hpp"
#include "solvers/catalogue.hpp"
#include "solvers/solver.hpp"

namespace whorl {
namespace {

void count_one_step(const char* points, fft::Index device_memory) {
  const fft::Communicator alone(MPI_COMM_SELF);
  options::Settings settings = io::read_deck(
      fmt::format("{{grid: {{points: [{0}, {0}, {0}]}}, physics: {{model: navier_stokes, "
                  "viscosity: 0.001}}, initial: {{}}}}",
                  points),
      "gpu_traffic", {}, solvers::model_options());
  const solvers::Model model = solvers::build_model(settings);
  const fft::Execution execution{.backend = fft::Backend::cufft, .device_memory = device_memory};
  cuda_double::set_memory(std::size_t{16} << 30U);
  const fft::Plan plan =
      solvers::make_plan(model, false, execution, fft::Cluster::running(alone, execution));
  const std::unique_ptr<solvers::Solver> solver = solvers::Solver::create(model, plan, alone);

  // A step begins with the plane sweep that pace() makes.
  solver->pace();
  cuda_double::reset_counters();
  solver->step(0.001);
  solver->pace();
  const cuda_double::Counters bytes = cuda_double::counters();
  fmt::print(
      "{}, {} tiles, {} launches\ncuFFT {}\nkernels {}\ncopies and clears {}\nto the card {}\nfrom "
      "the card {}\npeak memory {}\n",
      plan.streams() ? "streamed" : "resident", plan.execution().chunks, bytes.launches, bytes.fft,
      bytes.kernel_device, bytes.within_device, bytes.to_device, bytes.to_host, bytes.peak_memory);
}

}  // namespace
}  // namespace whorl

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the message is enough
  MPI_Init(&argc, &argv);
  whorl::count_one_step(argc > 1 ? argv[1] : "64", argc > 2 ? std::atoll(argv[2]) << 20 : 0);
  MPI_Finalize();
}
