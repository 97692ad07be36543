#include "app/deck/compute.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/common/console.hpp"
#include "app/common/machine.hpp"
#include "fftcore/src/simd/simd.hpp"
#include "options/src/byte_size.hpp"

namespace whorl::app {
namespace {

using fft::Index;
using options::Settings;
using options::Type;
using Words = std::vector<std::string>;

// Each list is in the order of the corresponding enumeration in fft.
const Words kBackends{"auto", "native", "fftw"};
const Words kLayouts{"auto", "slab", "pencil"};
const Words kExchanges{"auto", "shared_memory", "point_to_point", "alltoall", "two_level"};
const Words kTransports{"native", "float32", "half", "scaled_half", "fixed16"};

template <class Enum>
Enum read_word(const Settings& settings, const char* key, const Words& words) {
  return static_cast<Enum>(std::ranges::find(words, settings.text(key)) - words.begin());
}

template <class Enum>
const std::string& word_for(Enum value, const Words& words) {
  return words.at(static_cast<std::size_t>(value));
}

// All ranks use the same instruction set, so that rounding does not depend on a rank's node.
void choose_instruction_set(const Settings& settings, const fft::Communicator& world) {
  const std::vector<fft::InstructionSet> here = fft::supported_instruction_sets();
  std::vector<std::string_view> common;
  for (int i = 0; i <= static_cast<int>(fft::InstructionSet::scalar); ++i) {
    const auto set = static_cast<fft::InstructionSet>(i);
    if (world.any(std::ranges::count(here, set) == 0)) continue;
    if (settings.is_auto("compute.simd") || settings.text("compute.simd") == name(set))
      return fft::use_instruction_set(set);
    common.push_back(name(set));
  }
  settings.fail("compute.simd",
                fmt::format("'compute.simd' is {}, but this machine supports only {}",
                            settings.text("compute.simd"), fmt::join(common, ", ")));
}

fft::Backend read_backend(const Settings& settings) try {
  const auto asked = read_word<fft::Backend>(settings, "compute.backend", kBackends);
  return fft::choose_backend(asked);
} catch (const std::invalid_argument& error) {
  settings.fail("compute.backend", fmt::format("{}; use 'backend: auto'", error.what()));
}

void configure_for_gpu(const Settings& settings, fft::Execution& execution) {
  const auto allow_only = [&](const std::string& key, const Words& allowed) {
    if (std::ranges::count(allowed, settings.text(key)) > 0) return;
    settings.fail(key, fmt::format("'{}' is {}, but 'compute.device: gpu' supports only {}", key,
                                   settings.text(key), fmt::join(allowed, " and ")));
  };
  allow_only("compute.backend", {"auto"});
  allow_only("compute.exchange", {"auto", "point_to_point"});
  allow_only("compute.transport", {"native"});
  execution.backend = fft::Backend::cufft;
  const double limit = options::parse_byte_size(settings.text("compute.device_memory")).value_or(0);
  execution.device_memory = static_cast<Index>(std::min(limit, 0x1p62));
}

std::string backend_name(fft::Backend backend) {
  return backend == fft::Backend::cufft ? "cufft" : word_for(backend, kBackends);
}

std::string processor_of(const fft::Plan& plan) {
  if (!plan.on_gpu()) return std::string(name(fft::instruction_set()));
  const fft::gpu::Devices& devices = plan.cluster().devices;
  return fmt::format("{} {}{}", plan.streams() ? "streamed through" : "resident on",
                     devices.name.empty() ? "a GPU" : devices.name,
                     devices.direct_mpi && plan.cluster().ranks() > 1 ? ", CUDA-aware MPI" : "");
}

}  // namespace

options::OptionTable compute_options() {
  const auto choice = [](const std::string& name, const Words& words, const std::string& help) {
    return options::Option{.key = "compute." + name,
                           .type = Type::word,
                           .words = words,
                           .default_value = words.front(),
                           .help = help};
  };
  const auto count = [](const std::string& name, double most, const std::string& help,
                        options::ListSize list = {}) {
    return options::Option{.key = "compute." + name,
                           .type = Type::integer,
                           .list = list,
                           .bounds = {1, most},
                           .words = {"auto"},
                           .default_value = "auto",
                           .help = help};
  };
  return {
      choice("precision", {"double", "single"},
             "The floating-point precision of the fields. single halves their memory. The "
             "simulated time and all sums over the grid are in double precision either way."),
      choice("device", {"cpu", "gpu"},
             "Where the time steps are computed. With gpu, each MPI rank uses one NVIDIA GPU; that "
             "needs a build of Whorl with CUDA, and a grid with no chebyshev axis."),
      {.key = "compute.device_memory",
       .type = Type::byte_size,
       .words = {"auto"},
       .default_value = "auto",
       .help = "With device: gpu, the most GPU memory that one rank may use. auto divides the "
               "GPU's free memory among the ranks that share it. A grid that needs more is kept in "
               "host memory and streamed through the GPU, which is slower."},
      count("threads", 1024,
            "The number of threads of each MPI rank. auto is OMP_NUM_THREADS if that is set, and "
            "otherwise the rank's share of the cores that it may run on, but at most one for every "
            "2048 of its grid points."),
      choice("backend", kBackends,
             "The code that computes the one-dimensional FFTs on the CPU. native is Whorl's own, "
             "and is what auto chooses. fftw is the FFTW library, which a build may leave out. "
             "Both take any number of points."),
      choice("simd", {"auto", "avx512", "avx2", "sse4", "neon", "scalar"},
             "The CPU's vector instruction set. auto is the widest that the processors of all "
             "ranks support. The choice changes results only by rounding."),
      choice("layout", kLayouts,
             "How a 3D grid is divided among the ranks. slab divides one axis, and pencil two, "
             "which allows more ranks but takes a second transpose. auto uses slabs as long as "
             "they give the ranks about equal work. The choice does not change the results."),
      count("process_grid", 1 << 22,
            "The ranks as a grid of [process rows, process columns], whose product must be the "
            "number of ranks. One process column gives slabs, and more give pencils. auto chooses "
            "them to suit compute.layout.",
            {2, 2}),
      count("chunks", 4096,
            "The number of parts in which each transpose between ranks is sent, so that one part "
            "travels while the next is computed. auto aims at parts of about 2 MiB on slabs, and "
            "smaller ones on pencils."),
      choice(
          "exchange", kExchanges,
          "How ranks exchange data in a transpose. point_to_point sends a message to each rank, "
          "and alltoall uses one MPI collective for each chunk. shared_memory sends messages only "
          "between nodes; the ranks on one node share an MPI window and copy nothing. two_level "
          "does the same, and also merges all messages between two nodes into one. auto is "
          "shared_memory, or point_to_point for a lossy compute.transport on a single node; if the "
          "messages between nodes are short, it also times two_level and takes the faster."),
      choice("transport", kTransports,
             "The number format of the messages that ranks exchange during a step. native is "
             "exact, and the others lose precision to save bandwidth. float32 sends 32-bit floats. "
             "half sends 16-bit floats, and stops the run if a value exceeds 65504. scaled_half "
             "and fixed16 send 16-bit floats and 16-bit integers with a scale for each small block "
             "of values, and so have no such limit."),
      count("ranks_per_node", 1 << 22,
            "Treats each node as several smaller ones of at most this many ranks, for example to "
            "keep shared memory within one socket. auto uses the real nodes. For 'whorl check "
            "--ranks', it is the number of ranks on each node of the machine to plan for."),
      {.key = "compute.tune",
       .type = Type::boolean,
       .default_value = "false",
       .help =
           "Whether to time trial steps before the run, to find the fastest layout, process_grid, "
           "exchange and chunks. Only the keys that are auto are tuned. The result is cached in "
           "~/.cache/whorl (or under XDG_CACHE_HOME) for later runs of the same kind."},
      {.key = "compute.tune_budget",
       .type = Type::duration,
       .default_value = "60s",
       .help = "Roughly the most wall-clock time to spend on trial steps, both for compute.tune "
               "and for timing the exchanges under exchange: auto."},
  };
}

int automatic_threads(int cores, const fft::Grid& grid, int ranks) {
  // With less work than this, a thread takes longer to start than it saves.
  constexpr double kPointsForAThread = 2048;
  if (threads_in_environment()) return cores;
  return static_cast<int>(
      std::clamp<double>(grid.total_points() / ranks / kPointsForAThread, 1, cores));
}

fft::Execution read_execution(const Settings& settings, const fft::Grid& grid, int ranks,
                              const fft::Communicator& world) {
  const auto count_or = [&](const char* key, int automatic) {
    return settings.is_auto(key) ? automatic : static_cast<int>(settings.integer(key));
  };
  choose_instruction_set(settings, world);
  fft::Execution execution{
      .backend = wants_gpu(settings) ? fft::Backend::automatic : read_backend(settings),
      .threads =
          count_or("compute.threads", automatic_threads(default_threads(world), grid, ranks)),
      .layout = read_word<fft::Layout>(settings, "compute.layout", kLayouts),
      .chunks = count_or("compute.chunks", 0),
      .exchange = read_word<fft::Exchange>(settings, "compute.exchange", kExchanges),
      .transport = read_word<fft::Transport>(settings, "compute.transport", kTransports),
      .ranks_per_node = count_or("compute.ranks_per_node", 0)};
  if (wants_gpu(settings)) configure_for_gpu(settings, execution);
  if (!settings.is_auto("compute.process_grid")) {
    std::ranges::copy(settings.list<Index>("compute.process_grid"), execution.process_grid.begin());
  }
  try {
    fft::check_execution(execution, ranks);
  } catch (const std::invalid_argument& error) {
    settings.fail("compute.process_grid", error.what());
  }
  if (grid.total_points() > fft::Grid::kMostPoints) {
    throw fft::CollectiveError(
        fmt::format("one field on this grid needs {} of memory, more than any machine has",
                    format_bytes(sizeof(float) * grid.total_points())));
  }
  return execution;
}

bool wants_gpu(const Settings& settings) { return settings.text("compute.device") == "gpu"; }

bool wants_single_precision(const Settings& settings) {
  return settings.text("compute.precision") == "single";
}

nlohmann::ordered_json describe_plan(const Settings& settings, const fft::Plan& plan) {
  const fft::Execution& execution = plan.execution();
  nlohmann::ordered_json description{
      {"precision", settings.text("compute.precision")},
      {"device", settings.text("compute.device")},
      {"device_memory", plan.on_gpu() ? static_cast<Index>(device_memory(plan)) : 0},
      {"threads", execution.threads},
      {"backend", backend_name(execution.backend)},
      {"simd", name(fft::instruction_set())},
      {"layout", word_for(execution.layout, kLayouts)},
      {"process_grid", execution.process_grid},
      {"chunks", execution.chunks},
      {"exchange", word_for(execution.exchange, kExchanges)},
      {"transport", word_for(execution.transport, kTransports)},
      {"ranks_per_node", execution.ranks_per_node},
      {"tune", settings.enabled("compute.tune")},
      {"tune_budget", settings.text("compute.tune_budget")}};
  if (!plan.on_gpu()) return description;
  description["streamed"] = plan.streams();
  description["card"] = plan.cluster().devices.name;
  description["cuda_aware_mpi"] = plan.cluster().devices.direct_mpi;
  return description;
}

double device_memory(const fft::Plan& plan) {
  return std::ranges::max(plan.loads({}), {}, &fft::RankLoad::device_memory).device_memory;
}

std::string summarise_plan(const fft::Plan& plan) {
  const fft::Execution& execution = plan.execution();
  Words parts{count_of(plan.cluster().ranks(), "rank") + " x " +
              count_of(execution.threads, "thread")};
  if (plan.cluster().ranks() > 1) {
    parts.push_back(plan.pencils()
                        ? fmt::format("{} pencils", fmt::join(execution.process_grid, " x "))
                        : "slabs");
    parts.push_back(word_for(execution.exchange, kExchanges));
    parts.push_back(count_of(execution.chunks, "chunk"));
    if (execution.transport != fft::Transport::native)
      parts.push_back(word_for(execution.transport, kTransports));
  } else if (plan.on_gpu()) {
    parts.push_back(count_of(execution.chunks, "chunk"));
  }
  return fmt::format("{}, {} precision, {}", fmt::join(parts, ", "),
                     plan.single_precision() ? "single" : "double", processor_of(plan));
}

}  // namespace whorl::app
