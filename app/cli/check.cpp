// `whorl check` validates a deck, and estimates what its run will need.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/audits/formula_audit.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/trial_start.hpp"
#include "app/common/console.hpp"
#include "app/common/machine.hpp"
#include "app/deck/boundary_text.hpp"
#include "app/deck/compute.hpp"
#include "app/deck/job.hpp"
#include "app/input/initial_file.hpp"
#include "app/input/input_files.hpp"
#include "app/input/medium_files.hpp"
#include "app/input/point_files.hpp"
#include "app/planning/disk_use.hpp"
#include "app/planning/planner.hpp"
#include "app/planning/sizing.hpp"
#include "app/planning/speed_advice.hpp"
#include "app/restart/directory_rule.hpp"
#include "app/restart/output_directory.hpp"
#include "io/src/directory/run_lock.hpp"
#include "solvers/src/solver/solver.hpp"

namespace whorl::app {
namespace {

// If `ranks` is not the present count, this plans for nodes like this one, with a rank on each
// core.
fft::Plan plan_for(Job& job, int ranks, const fft::Communicator& world) {
  fft::Execution execution = read_execution(job.settings, job.model.domain.grid, ranks, world);
  fft::Cluster cluster = fft::Cluster::of(world, execution.ranks_per_node);
  if (ranks != world.size()) {
    const int cores = usable_cores();
    const int ranks_per_node =
        std::min(ranks, execution.ranks_per_node > 0 ? execution.ranks_per_node : cores);
    cluster = fft::Cluster::hypothetical(ranks, ranks_per_node);
    if (job.settings.is_auto("compute.threads"))
      execution.threads =
          automatic_threads(threads_in_environment().value_or(std::max(1, cores / ranks_per_node)),
                            job.model.domain.grid, ranks);
  } else if (wants_gpu(job.settings)) {
    try {
      cluster.devices = fft::gpu::Devices::open(world);
    } catch (const fft::CollectiveError& reason) {
      // This is only a note, since a login node seldom has a GPU.
      job.model.warnings.push_back(std::string("here ") + reason.what());
    }
  }
  return solvers::make_plan(job.model, wants_single_precision(job.settings), execution, cluster);
}

std::uint64_t whole_bytes(double bytes) {
  return static_cast<std::uint64_t>(std::min(bytes, 0x1p63));
}

double total_disk_use(const Job& job) {
  double bytes = 0;
  for (const DiskUse& use : disk_use(job)) bytes += use.bytes();
  return bytes;
}

std::string describe_disk_use(const Job& job) {
  std::string text = "about " + format_bytes(total_disk_use(job));
  for (const DiskUse& use : disk_use(job)) {
    text += fmt::format("\n            {}: {} x {}", use.output, use.count,
                        format_bytes(use.bytes_each));
    if (use.output == "snapshots" && job.snapshots && job.snapshots->options.deflate > 0)
      text += ", before deflate";
  }
  return text;
}

std::vector<std::string> collect_notes(const Job& job, const fft::Plan& plan,
                                       const Sizing& sizing) {
  constexpr double kPoorBalance = 1.5;
  std::vector<std::string> notes = job.model.warnings;
  if (const double available = available_memory(); sizing.memory.total() > available) {
    notes.push_back(
        fmt::format("this machine alone has only {} available", format_bytes(available)));
  }
  if (const auto room = free_disk_space(job); room && total_disk_use(job) > *room)
    notes.push_back(fmt::format("the output's disk has only {} free", format_bytes(*room)));
  if (sizing.work.most() > kPoorBalance)
    notes.emplace_back("the ranks are poorly balanced; use fewer, with more threads each");
  try {
    if (job.catalyst) io::find_catalyst_adaptor(job.catalyst->options.adaptor);
  } catch (const std::runtime_error& missing) {
    notes.emplace_back(missing.what());
  }
  if (plan.on_gpu() && plan.cluster().devices.name.empty() && plan.execution().device_memory == 0)
    notes.emplace_back(
        "no GPU was found to plan for; give the size of its memory as 'compute.device_memory'");
  if (!plan.note().empty()) notes.push_back(plan.note());
  if (job.settings.enabled("compute.tune")) notes.emplace_back("this is the plan before tuning");
  return notes;
}

std::vector<Index> highest_modes(const fft::Grid& grid) {
  std::vector<Index> highest(grid.dimensions());
  for (int axis = 0; axis < grid.dimensions(); ++axis) highest[axis] = grid.highest_mode(axis);
  return highest;
}

std::optional<solvers::Forecast> forecast_for(const Job& job) {
  return job.model.audit_rules.forecast ? job.model.audit_rules.forecast(job.model) : std::nullopt;
}

nlohmann::ordered_json forecast_as_json(const Job& job) {
  const std::optional<solvers::Forecast> forecast = forecast_for(job);
  if (!forecast) return nullptr;
  return {{"injection", forecast->power},
          {"r_lambda", forecast->r_lambda ? nlohmann::ordered_json(*forecast->r_lambda) : nullptr},
          {"kmax_eta", forecast->kmax_eta},
          {"resolving_viscosity", forecast->resolving_viscosity},
          {"resolving_points", forecast->resolving_points}};
}

std::string forecast_as_text(const Job& job) {
  const std::optional<solvers::Forecast> forecast = forecast_for(job);
  if (!forecast)
    return job.model.equations.forcing
               ? "\n  expect  no forecast, since the deck does not give the flow's energy"
               : "";
  std::string text = fmt::format("\n  expect  an injection of about {:.2g}, ", forecast->power);
  if (forecast->r_lambda) text += fmt::format("R_lambda {:.0f}, ", *forecast->r_lambda);
  text += fmt::format("kmax eta {:.2f}: {}\n          kmax eta {} takes a viscosity of {:.2g}",
                      forecast->kmax_eta, forecast->kmax_eta < 1 ? "under-resolved" : "resolved",
                      solvers::Forecast::kWellResolved, forecast->resolving_viscosity);
  if (forecast->resolving_points.empty()) return text;
  return text + fmt::format(", or {} points", fmt::join(forecast->resolving_points, " x "));
}

std::string steps_as_text(const Job& job) {
  const TimeSpan& span = job.span;
  const std::string steps = count_of(Clock(span).steps_left(), "step");
  if (!span.cfl) return fmt::format("{} of {:g}", steps, span.dt);
  const std::string accuracy =
      job.model.time_scheme.accuracy
          ? fmt::format("an error of {:g} a step", *job.model.time_scheme.accuracy)
          : "";
  if (job.model.time_scheme.accuracy && job.model.timestep_rules.speeds.empty())
    return "as many steps as " + accuracy + " takes";
  return fmt::format("{}CFL {:g}; at unit speed, {} of {:.2g}",
                     accuracy.empty() ? "" : accuracy + ", and at most ", *span.cfl, steps,
                     span.dt);
}

std::string split_as_text(const solvers::Model& model) {
  if (model.equations.typed_splits.empty()) return "";
  std::string text;
  for (const solvers::TypedSplit& split : model.equations.typed_splits) {
    text += fmt::format("\n  d({})/dt\n    linear, exact  {}\n    explicit       {}",
                        split.component, split.linear, split.explicit_part);
  }
  return text + fmt::format("\n  stage   {} transforms", solvers::transforms_per_stage(model));
}

/// Each field's conditions by axis, as a deck would give them.
nlohmann::ordered_json boundaries_as_json(const options::Settings& settings) {
  auto fields = nlohmann::ordered_json::object();
  for (const std::string& name : settings.names_in("boundaries")) {
    for (const std::string axis : {"x", "y", "z"}) {
      const std::string key = fmt::format("boundaries.{}.{}", name, axis);
      if (settings.has(key)) fields[name][axis] = describe_boundary(settings, key);
    }
  }
  return fields;
}

/// Returns whole lines, and none for a periodic box.
std::string walls_as_text(const Job& job) {
  if (!job.model.domain.grid.has_walls()) return "";
  std::string text =
      fmt::format("  basis   {}\n", fmt::join(job.settings.list<std::string>("grid.basis"), ", "));
  const nlohmann::ordered_json fields = boundaries_as_json(job.settings);
  std::string label = "walls";
  for (const auto& field : fields.items()) {
    std::vector<std::string> axes;
    for (const auto& axis : field.value().items())
      axes.push_back(axis.key() + ": " + axis.value().get<std::string>());
    text += fmt::format("  {:<8}{}: {{{}}}\n", label, field.key(), fmt::join(axes, ", "));
    label.clear();
  }
  return text;
}

std::string as_json(const Job& job, const fft::Plan& plan, const Sizing& sizing) {
  nlohmann::ordered_json report{
      {"model", job.settings.text("physics.model")},
      {"points", job.settings.list<Index>("grid.points")},
      {"basis", job.settings.list<std::string>("grid.basis")},
      {"boundaries", boundaries_as_json(job.settings)},
      {"highest_modes", highest_modes(plan.grid())},
      {"steps", Clock(job.span).steps_left()},
      {"steps_are_a_guess", job.span.cfl && job.span.end},
      {"forecast", forecast_as_json(job)},
      {"ranks", plan.cluster().ranks()},
      {"memory_bytes", whole_bytes(sizing.memory.total())},
      {"memory_bytes_per_rank", static_cast<std::uint64_t>(sizing.memory.most())},
      {"device_memory_bytes_per_rank", whole_bytes(sizing.device.most())},
      {"disk_bytes", whole_bytes(total_disk_use(job))},
      {"disk", nlohmann::ordered_json::object()},
      {"load_imbalance", sizing.work.most()},
      {"plan", describe_plan(job.settings, plan)},
      {"notes", collect_notes(job, plan, sizing)}};
  report["faster"] = nlohmann::ordered_json::array();
  for (const SpeedAdvice& advice : speed_advice(job, plan))
    report["faster"].push_back({{"setting", advice.setting}, {"speed_up", advice.speed_up}});
  report["transforms_per_stage"] = solvers::transforms_per_stage(job.model);
  for (const solvers::TypedSplit& split : job.model.equations.typed_splits)
    report["split"][split.component] = {{"linear", split.linear},
                                        {"explicit", split.explicit_part}};
  for (const DiskUse& use : disk_use(job))
    report["disk"][use.output] = {{"count", use.count},
                                  {"bytes_each", whole_bytes(use.bytes_each)}};
  for (const RankQuantity* quantity : sizing.all())
    report["by_rank"][quantity->key] = quantity->values;
  return report.dump(2);
}

std::string as_text(const Job& job, const fft::Plan& plan, const Sizing& sizing) {
  std::string text =
      walls_as_text(job) +
      fmt::format(
          "  modes   up to {} ({})\n  time    {}{}\n  plan    {}\n  memory  about {}{}\n  output  "
          "{}\n  disk    {}",
          fmt::join(highest_modes(plan.grid()), ", "), job.settings.text("grid.dealias"),
          steps_as_text(job), forecast_as_text(job), summarise_plan(plan),
          format_bytes(sizing.memory.total()),
          plan.on_gpu()
              ? "\n  device  about " + format_bytes(sizing.device.most()) + " for each rank"
              : "",
          job.directory.string(), describe_disk_use(job));
  text += split_as_text(job.model);
  for (const std::string& note : collect_notes(job, plan, sizing)) text += "\n  note    " + note;
  for (const SpeedAdvice& advice : speed_advice(job, plan)) {
    text += fmt::format("\n  faster  about {:.2g} times with {}, {}", advice.speed_up,
                        advice.setting, advice.price);
  }
  if (plan.cluster().ranks() == 1) return text;
  constexpr std::string_view kRow = "\n  {:<28}{:>11}{:>11}{:>11}";
  text += '\n';
  text += fmt::format(kRow, fmt::format("each rank, at {} a node", plan.execution().ranks_per_node),
                      "least", "mean", "most");
  for (const RankQuantity* quantity : sizing.all()) {
    text += fmt::format(kRow, quantity->label, quantity->format(std::ranges::min(quantity->values)),
                        quantity->format(quantity->mean()), quantity->format(quantity->most()));
  }
  return text;
}

/// Adds notes about the directory to the job's warnings. Returns true if the job would not make its
/// initial fields, because the run there has finished or has a checkpoint.
bool check_directory(Job& job, const DirectoryRule& rule, const fft::Communicator& world) {
  std::vector<std::string>& notes = job.model.warnings;
  const std::string directory = job.directory.string();
  std::ranges::copy(rule.warnings(), std::back_inserter(notes));
  const auto add_gaps = [&](const std::vector<SeriesGap>& gaps) {
    for (const SeriesGap& gap : gaps) notes.push_back(gap.describe());
  };
  if (const std::optional<Instant> end = rule.already_finished()) {
    notes.push_back(fmt::format("{} has already finished, at {}", directory, describe(*end)));
    add_gaps(rule.series_gaps_at_end());
    return true;
  }
  world.on_root([&] {
    io::require_creatable_directory(job.directory);
    if (io::RunLock::is_held(io::RunDirectory(job.directory).lock()))
      notes.push_back(directory + " is in use by a run");
  });
  if (rule.record().checkpoints.empty()) return false;
  const std::optional<io::CheckpointHeader>& header = rule.record().newest_header;
  if (!header) {
    throw fft::CollectiveError(directory +
                               " has no valid checkpoint left, so start over with --overwrite");
  }
  rule.require_resumable(rule.record().newest_step, *header);
  job.branch_at(header->branch);
  notes.push_back(fmt::format("{} has a checkpoint at {}", directory, describe(header->now)));
  add_gaps(rule.series_gaps(*header));
  return true;
}

}  // namespace

void check(const CheckArguments& arguments, const fft::Communicator& world) {
  Job job = load_job_for_directory(arguments.deck, arguments.directory, world);
  RunRecord record = RunRecord::read(job.directory, arguments.directory.overwrite, world);
  read_media(job, record.deck_that_ran(), /*may_sample=*/true, world, Console(world));
  check_medium_values(job, world);
  read_point_files(job, record.deck_to_continue(), world);
  const DirectoryRule rule(job, std::move(record), world);
  const bool resumes = check_directory(job, rule, world);
  std::ranges::copy(audit_formulas(job, resumes, world).warnings,
                    std::back_inserter(job.model.warnings));
  if (starts_from_files(job.settings) && !resumes)
    job.branch_at({InitialFile(job, world, Console(world), InitialFile::Use::check).instant()});
  const fft::Plan plan = plan_for(job, arguments.ranks.value_or(world.size()), world);
  if (!resumes) run_trial_start(job, world);
  if (!world.is_root()) return;
  const Sizing sizing(job, plan);
  Console(world).say(arguments.json ? as_json(job, plan, sizing)
                                    : fmt::format("{} is valid: {}\n{}", arguments.deck.path,
                                                  job.title(), as_text(job, plan, sizing)));
}

}  // namespace whorl::app
