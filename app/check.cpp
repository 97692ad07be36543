// whorl check
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compute.hpp"
#include "console.hpp"
#include "machine.hpp"

namespace whorl::app {
namespace {

// Neighbouring ranks differ little, so a sample stands for a very large number of them.
double total_memory(const Job& job, const solvers::SolverOptions& options, int ranks) {
  const Index samples = std::min(ranks, 64);
  double sum = 0;
  for (Index i = 0; i < samples; ++i)
    sum += expected_memory(job, options, ranks, static_cast<int>(i * ranks / samples));
  return sum * ranks / static_cast<double>(samples);
}

std::vector<std::string> advice(const Job& job, const solvers::SolverOptions& options, int ranks,
                                double memory) {
  std::vector<std::string> notes;
  if (const double available = available_memory(); memory > available) {
    notes.push_back(
        fmt::format("this machine alone has only {} available", format_bytes(available)));
  }
  const solvers::Footprint last = solvers::footprint(job.model, options, ranks, ranks - 1);
  if (fft::volume(last.points) == 0 || fft::volume(last.modes) == 0) {
    notes.emplace_back(
        "some ranks would be idle for part of each step; use fewer ranks with more threads");
  }
  for (const Index points : job.settings.list<Index>("grid.points")) {
    if (fft::has_native_kernel(points)) continue;
    Index faster = points;
    while (!fft::has_native_kernel(faster)) ++faster;
    notes.push_back(
        fmt::format("{} points have no native kernel; {} would be faster", points, faster));
    break;
  }
  return notes;
}

}  // namespace

void check(const CheckArguments& arguments, const fft::Communicator& world) {
  const Job job = load_job(arguments.deck, std::nullopt, world);
  const solvers::SolverOptions options = resolve_compute(job, world);
  if (!world.is_root()) return;

  const int ranks = arguments.ranks.value_or(world.size());
  const fft::Grid& grid = job.model.domain.grid;
  std::vector<Index> highest(grid.dimensions());
  for (int axis = 0; axis < grid.dimensions(); ++axis) highest[axis] = grid.highest_mode(axis);
  const Index steps = Clock(job.span).steps_left();
  const double memory = total_memory(job, options, ranks);
  const double largest_rank = expected_memory(job, options, ranks, 0);
  const std::vector<std::string> notes = advice(job, options, ranks, memory);

  const Console console(world);
  if (arguments.json) {
    const auto whole = [](double bytes) {
      return static_cast<std::uint64_t>(std::min(bytes, 0x1p63));
    };
    const nlohmann::ordered_json report{{"model", job.settings.text("physics.model")},
                                        {"points", job.settings.list<Index>("grid.points")},
                                        {"highest_modes", highest},
                                        {"steps", steps},
                                        {"ranks", ranks},
                                        {"memory_bytes", whole(memory)},
                                        {"memory_bytes_per_rank", whole(largest_rank)},
                                        {"plan", describe_plan(job, options, ranks)},
                                        {"notes", notes}};
    return console.say(report.dump(2));
  }
  console.say(fmt::format("{} is valid: {}", arguments.deck.path, job.title()));
  console.say(fmt::format("  modes   up to {} ({})", fmt::join(highest, ", "),
                          job.settings.text("grid.dealias")));
  console.say(fmt::format("  time    {} of {:g}", count_of(steps, "step"), job.span.dt));
  console.say(fmt::format("  plan    {}", summarise_plan(options, ranks)));
  console.say(
      fmt::format("  memory  about {}{}", format_bytes(memory),
                  ranks > 1 ? fmt::format(", at most {} a rank", format_bytes(largest_rank)) : ""));
  console.say(fmt::format("  output  {}", job.directory.string()));
  for (const std::string& note : notes) console.say("  note    " + note);
}

}  // namespace whorl::app
