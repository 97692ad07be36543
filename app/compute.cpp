#include "compute.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "fftcore/simd.hpp"
#include "machine.hpp"

namespace whorl::app {
namespace {

// The same on all ranks, so that the rounding does not depend on which node a rank lands on.
void choose_instruction_set(const options::Settings& settings, const fft::Communicator& world) {
  const std::vector<fft::InstructionSet> here = fft::supported_instruction_sets();
  std::vector<std::string_view> common;
  for (int i = 0; i <= static_cast<int>(fft::InstructionSet::scalar); ++i) {
    const auto set = static_cast<fft::InstructionSet>(i);
    if (world.any(std::ranges::count(here, set) == 0)) continue;
    if (settings.is_auto("compute.simd") || settings.text("compute.simd") == name(set)) {
      return fft::use_instruction_set(set);
    }
    common.push_back(name(set));
  }
  settings.fail("compute.simd",
                fmt::format("'compute.simd' is {}, but this machine has only {}",
                            settings.text("compute.simd"), fmt::join(common, ", ")));
}

std::vector<Index> lengths_without_kernel(const Job& job) {
  std::vector<Index> lengths = job.settings.list<Index>("grid.points");
  std::erase_if(lengths, fft::has_native_kernel);
  return lengths;
}

fft::Backend choose_backend(const Job& job) {
  const std::string asked = job.settings.text("compute.backend");
  if (const std::vector<Index> odd = lengths_without_kernel(job);
      asked == "native" && !odd.empty()) {
    job.settings.fail("compute.backend",
                      fmt::format("the native backend needs sizes 2^a 3^b 5^c, which {} is not; "
                                  "use 'backend: auto'",
                                  odd.front()));
  }
  return asked == "fftw" ? fft::Backend::fftw : fft::Backend::native;
}

std::string backend_in_use(const Job& job, fft::Backend backend) {
  const std::size_t by_fftw = lengths_without_kernel(job).size();
  if (backend == fft::Backend::fftw || by_fftw == job.settings.list<Index>("grid.points").size())
    return "fftw";
  return by_fftw == 0 ? "native" : "native+fftw";
}

}  // namespace

solvers::SolverOptions resolve_compute(const Job& job, const fft::Communicator& world) {
  const options::Settings& settings = job.settings;
  const auto count_or = [&](const char* key, int automatic) {
    return settings.is_auto(key) ? automatic : static_cast<int>(settings.integer(key));
  };
  choose_instruction_set(settings, world);
  return {.single_precision = settings.text("compute.precision") == "single",
          .pipeline = {.backend = choose_backend(job),
                       .threads = count_or("compute.threads", default_threads(world)),
                       .chunks = count_or("compute.chunks", 0)}};
}

nlohmann::ordered_json describe_plan(const Job& job, const solvers::SolverOptions& options,
                                     int ranks) {
  return {{"precision", job.settings.text("compute.precision")},
          {"device", job.settings.text("compute.device")},
          {"threads", options.pipeline.threads},
          {"backend", backend_in_use(job, options.pipeline.backend)},
          {"simd", name(fft::instruction_set())},
          {"layout", "slab"},
          {"process_grid", {ranks, 1}},
          {"chunks", solvers::footprint(job.model, options, ranks, 0).chunks},
          {"exchange", "point_to_point"},
          {"transport", job.settings.text("compute.transport")},
          {"tune", false}};
}

std::string summarise_plan(const solvers::SolverOptions& options, int ranks) {
  return fmt::format("{} x {}, {} precision, {}", count_of(ranks, "rank"),
                     count_of(options.pipeline.threads, "thread"),
                     options.single_precision ? "single" : "double", name(fft::instruction_set()));
}

double expected_memory(const Job& job, const solvers::SolverOptions& options, int ranks, int rank) {
  constexpr double kLibrariesAndBuffers = 40 << 20;
  return solvers::footprint(job.model, options, ranks, rank).bytes + kLibrariesAndBuffers;
}

}  // namespace whorl::app
